package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// A threshold is how secret a value has to look. The surer the context, the lower it is.
type threshold int

const (
	anyWords  threshold = iota // anything that is no placeholder: DB_PASSWORD=correct-horse
	chosen                     // what a person would make up: password: "Tr0ub4dor&3"
	generated                  // what only a machine would: token = "f3a9…"
	lengthy                    // the same, and too long for a short commit or an id
	never
)

const (
	// minLengthy is the length from which a random value is no short commit or id.
	minLengthy = 20
	// minPhrase is the length from which words are a passphrase, and no label.
	minPhrase = 16
)

// A pair is a name and the value that is given to it.
type pair struct {
	name extent
	how  separator
	value
}

// thresholdFor says how secret the value of a secret-sounding name has to look.
func (s *scan) thresholdFor(p pair) threshold {
	name, text := s.of(p.name), s.of(p.extent)
	isPassword := namesPassword(name)
	isVariable := p.how == tight && isCapitals(name)
	switch {
	case p.spaced:
		// Only a variable's value is sure to be no message or label.
		if isVariable && (isPassword || containsAnyFold(name, "mnemonic", "phrase")) {
			return anyWords
		}
		return never
	case s.isIdentifierByContext(p), !s.isGivenWhole(p):
		return never
	case p.how == remote, p.how == spaced:
		return s.thresholdForNeighbour(p)
	case isVariable && p.isWhole() && !echoesName(text):
		return thresholdForVariable(text, isPassword)
	case s.standsAlone(p) && secret.Scrambled(text), isPassword && isPasswordLike(text):
		return chosen
	case !isPassword, echoesName(text), s.codeGoesOn(p):
		return generated
	case !chars.ContainsFold(name, "pass"), chars.ContainsFold(text, "pass"):
		return chosen
	case isPhrase(text), s.isVariableInYAML(p) && lower.Spans(text):
		return anyWords
	}
	return chosen
}

// isGivenWhole reports whether the value is all that the separator gives, and not the start of an expression.
func (s *scan) isGivenWhole(p pair) bool {
	switch p.how {
	case tagged:
		return s.char(p.after).r == '<'
	case compared:
		return p.quoted
	case remote:
		return p.quoted || s.endsLine(p.value)
	default:
		return true
	}
}

// isVariableInYAML recognises NAME: value, as in a compose file.
func (s *scan) isVariableInYAML(p pair) bool {
	return isCapitals(s.of(p.name)) && !p.quoted && s.at(p.name.end) == ':'
}

// isWhole reports whether the value is in quotes, or has no punctuation after it.
func (v value) isWhole() bool { return v.quoted || v.end == v.after }

// standsAlone reports whether a value is set apart from any code round it.
func (s *scan) standsAlone(p pair) bool {
	return p.quoted || p.how == tagged || s.endsLine(p.value)
}

// codeGoesOn reports whether a value without quotes is a part of an expression or a call.
func (s *scan) codeGoesOn(p pair) bool {
	if p.quoted {
		return false
	}
	if p.how == tight {
		return secret.Identifier(s.of(p.extent)) && containsByte(",)", s.at(p.end))
	}
	return p.how == loose && !s.endsLine(p.value)
}

// isIdentifierByContext reports whether what is round a pair shows its value to be a fingerprint, a digest or an id.
func (s *scan) isIdentifierByContext(p pair) bool {
	const fingerprint, keyID = 40, 16
	name, text := s.of(p.name), s.of(p.extent)
	if (len(text) == fingerprint || len(text) == keyID) && (digit | upperHex).Spans(text) {
		if s.follows(p.name.end, "GPG", "gpg", "PGP", "pgp", "signingkey") {
			return true // as in many images' environment and in git's settings
		}
	}
	switch s.at(p.name.start - 1) {
	case '/':
		return hex.Spans(text) && s.follows(p.name.start, "checksum") // Helm's digest of a secret
	case ':':
		return s.follows(p.name.end, "arn:")
	case '?':
		if string(name) == "key" {
			return s.follows(p.name.start, "docs.google.com/", "spreadsheets.google.com/") // a document's id
		}
	}
	// AWS's and Google's APIs take a token that makes a request idempotent. Vault's client_token is a secret.
	isRequest := containsAnyFold(name, "clienttoken", "client-token") ||
		secret.UUID(text) && containsAnyFold(name, "requesttoken", "request-token", "request_token")
	return isRequest && !isCapitals(name)
}

// thresholdForNeighbour is for text that only stands next to a name, and may be prose or another name.
func (s *scan) thresholdForNeighbour(p pair) threshold {
	name, text := s.of(p.name), s.of(p.extent)
	isFlag := p.how == spaced && s.isFlag(p.name)
	isVariable := isCapitals(name) && len(name) > len("SECRET") // and no shouted word
	isNoCode := p.quoted || secret.Scrambled(text)
	isLogin := p.how == spaced && s.followsLogin(p.name.start)
	announces := isVariable || s.has(p.name.end, " is ") || s.at(p.name.end) == ':'
	isTold := announces && chars.ContainsFold(name, "pass")
	switch {
	case namesPassword(name) && (isFlag || isLogin):
		return chosen
	case isTold && isMadeUp(text) && !echoesName(text):
		return chosen
	case containsAnyFold(name, "pass", "pw") && isNoCode && isPasswordLike(text):
		return chosen
	case !isFlag && !isVariable:
		return lengthy
	case secret.Scrambled(text):
		return chosen
	case !isFlag && chars.Of(text).HasAny(underscore|dot):
		return lengthy
	}
	return generated
}

// thresholdForVariable is for NAME=value, which is no code. A key or a token can
// still be given by a label, as in SSH_KEY=id_ed25519.
func thresholdForVariable(text []byte, isPassword bool) threshold {
	switch has, isLong := chars.Of(text), len(text) >= minPhrase; {
	case isPassword, isLong && !has.HasAny(underscore|dot):
		return anyWords
	case has.HasAny(underscore|dot|dash) && (!isLong || secret.WordShare(text) >= secret.AllWords):
		return generated
	}
	return chosen
}

func isCapitals(name []byte) bool { return !chars.Of(name).HasAny(lower) }

func namesPassword(name []byte) bool { return containsAnyFold(name, "pass", "pw", "psw", "secret") }

// isMadeUp reports whether text has what password rules ask for, and prose and constants lack.
func isMadeUp(text []byte) bool {
	has := chars.Of(text)
	return has.MixesCases() && has.HasAny(digit)
}

// isPasswordLike reports whether text could be a password, and hardly a name in code.
func isPasswordLike(text []byte) bool {
	const shortest = 8
	switch {
	case len(text) < shortest, isCode(text):
		return false
	case secret.Scrambled(text):
		return true
	case !isMadeUp(text), secret.Technical(text):
		return false
	}
	for i := 1; i < len(text); i++ {
		if digit.Has(text[i-1]) && lower.Has(text[i]) {
			return true // in a name, a capital or an underscore follows a number
		}
	}
	return secret.Random(text)
}

// isPhrase reports whether text is three or more words joined by dashes, as password managers make them.
func isPhrase(text []byte) bool {
	return len(text) >= minPhrase && bytes.Count(text, []byte("-")) >= 2 && (base62 | dash).Spans(text)
}

// followsLogin reports whether a name at i is in a .netrc entry, a Dockerfile's ENV or what makes an account.
func (s *scan) followsLogin(i int) bool {
	before := s.text[max(0, i-maxName):i]
	return bytes.Contains(before, []byte("login ")) || bytes.HasSuffix(before, []byte("ENV ")) ||
		containsAnyFold(before, "create role ", "alter role ", "create user ", "alter user ", "mysqladmin ")
}

// echoesName reports whether a value is itself the name of a secret, as in password = new_password2.
func echoesName(text []byte) bool {
	if text = bytes.TrimLeft(text, "@&*:"); !secret.Identifier(text) || secret.WordShare(text) < secret.SomeWords {
		return false
	}
	// SuperSecret123 is a password; superSecret and SUPER_SECRET are variables.
	has := chars.Of(text)
	isTitle := upper.Has(text[0]) && has.HasAny(lower) && digit.Has(text[len(text)-1])
	isSpeltAsName := has.MixesCases() || has.HasAny(underscore|dot)
	return !isTitle && isSpeltAsName && secret.Sounds(text)
}
