package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// A bar is how secret a value has to look. The surer the context, the lower it is.
type bar int

const (
	barWords     bar = iota // anything that is no placeholder: DB_PASSWORD=correct-horse
	barChosen               // what a person would make up: password: "Tr0ub4dor&3"
	barGenerated            // what only a machine would: token = "f3a9…"
	barLong                 // the same, and too long for a short commit or an id
)

// barFor says how secret the value of a secret-sounding name has to look.
func (s *scan) barFor(at extent, how link, v value) (needs bar, ok bool) {
	name, text := s.text[at.start:at.end], s.text[v.start:v.end]
	var (
		isVariable = chars.Of(name)&lower == 0
		isPassword = chars.ContainsFold(name, "pass") || chars.ContainsFold(name, "pw") || chars.ContainsFold(name, "secret")
	)
	switch {
	case v.spaced:
		// Only a variable's value is sure to be no message or label.
		return barWords, how == linkTight && isVariable && (isPassword || chars.ContainsFold(name, "mnemonic") || chars.ContainsFold(name, "phrase"))
	case (len(text) == 40 || len(text) == 16) && (digit | upperHex).Spans(text) && s.follows(at.end, "GPG", "gpg", "PGP", "pgp", "signingkey"):
		return 0, false // a fingerprint, as in many images' environment and in git's settings
	case s.at(at.start-1) == '/' && hex.Spans(text) && s.follows(at.start, "checksum"):
		return 0, false // Helm's digest of a secret
	case s.at(at.start-1) == ':' && s.follows(at.end, "arn:"), how == linkTag && s.char(v.after).r != '<':
		return 0, false
	case how == linkRemote && !v.quoted && !s.endsLine(v):
		return 0, false
	case how == linkRemote, how == linkSpace:
		return s.barForNeighbour(at, how, text, isPassword), true
	case how == linkTight && isVariable && (v.quoted || v.end == v.after) && !echoesName(text):
		return barForVariable(text, isPassword), true
	case (v.quoted || isPassword || how == linkTag || s.endsLine(v)) && secret.Scrambled(text):
		return barChosen, true
	case !isPassword || echoesName(text):
		return barGenerated, true
	case !v.quoted && how == linkLoose && !s.endsLine(v), how == linkTight && !v.quoted && secret.Identifier(text) && containsByte(",)", s.at(v.end)):
		return barGenerated, true // code goes on after it
	case !chars.ContainsFold(name, "pass") || chars.ContainsFold(text, "pass"):
		return barChosen, true
	case isPhrase(text), isVariable && !v.quoted && s.at(at.end) == ':' && lower.Spans(text):
		return barWords, true
	}
	return barChosen, true
}

// barForNeighbour is for text that only stands next to a name, and may be prose or another name.
func (s *scan) barForNeighbour(at extent, how link, text []byte, isPassword bool) bar {
	name := s.text[at.start:at.end]
	isFlag := how == linkSpace && s.isFlag(at)
	isVariable := chars.Of(name)&lower == 0 && len(name) > len("SECRET") // and no shouted word
	switch {
	case isPassword && (isFlag || how == linkSpace && s.followsLogin(at.start)):
		return barChosen
	case chars.ContainsFold(name, "pass") && isMadeUp(text) && !echoesName(text) && (isVariable || s.has(at.end, " is ") || s.at(at.end) == ':'):
		return barChosen
	case !isFlag && !isVariable:
		return barLong
	case secret.Scrambled(text):
		return barChosen
	case !isFlag && chars.Of(text)&(underscore|dot) != 0:
		return barLong
	}
	return barGenerated
}

// barForVariable is for NAME=value, which is no code. A key or a token can still be given by a label, as in SSH_KEY=id_ed25519.
func barForVariable(text []byte, isPassword bool) bar {
	switch has := chars.Of(text); {
	case isPassword, len(text) >= 16 && has&(underscore|dot) == 0:
		return barWords
	case has&(underscore|dot|dash) != 0 && (len(text) < 16 || secret.WordShare(text) >= 70):
		return barGenerated
	}
	return barChosen
}

// isMadeUp reports whether text has what password rules ask for, and prose and constants lack.
func isMadeUp(text []byte) bool {
	has := chars.Of(text)
	return has.MixesCases() && has&digit != 0
}

// isPhrase reports whether text is three or more words joined by dashes, as password managers make them.
func isPhrase(text []byte) bool {
	return len(text) >= 16 && bytes.Count(text, []byte("-")) >= 2 && (base62 | dash).Spans(text)
}

// followsLogin reports whether a name at i is in a .netrc entry or a Dockerfile's ENV.
func (s *scan) followsLogin(i int) bool {
	before := s.text[max(0, i-maxName):i]
	return bytes.Contains(before, []byte("login ")) || bytes.HasSuffix(before, []byte("ENV "))
}

// echoesName reports whether a value is itself the name of a secret, as in password = new_password2.
func echoesName(text []byte) bool {
	if text = bytes.TrimLeft(text, "@&*:"); !secret.Identifier(text) || secret.WordShare(text) < 40 {
		return false
	}
	// SuperSecret123 is a password; superSecret and SUPER_SECRET are variables.
	isTitle := upper.Has(text[0]) && chars.Of(text)&lower != 0 && digit.Has(text[len(text)-1])
	return !isTitle && secret.Sounds(text) && (chars.Of(text).MixesCases() || chars.Of(text)&(underscore|dot) != 0)
}
