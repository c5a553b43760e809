package shape

import (
	"bytes"

	"github.com/sec/sec/internal/secretname"
)

const maxName = 64

// assignment is the rule for a secret-sounding name and the value given to it. stem is inside the name.
func (s *scan) assignment(stem int) {
	end := s.skip(stem, dotted, maxName)
	if end == s.lastName && !s.starved {
		return // a second stem of the same name
	}
	s.lastName = end
	at, how := s.link(end)
	if how == linkNone || at-stem > maxReach-16 || !s.mayBeValue(at) {
		return
	}
	name := s.text[s.wordStart(end, dotted, maxName):end]
	if !secretname.Sounds(name) && !s.isConnectionPassword(name, end) {
		return
	}
	if after, ok := s.scheme(at); ok {
		s.credentials(after)
		return
	}
	v := s.value(s.skipStringPrefix(at))
	if v.spaced {
		if after, ok := s.scheme(v.start); ok {
			s.credentials(after)
			return
		}
	}
	if needs, ok := s.barFor(name, end, how, v); ok {
		s.judge(v, needs)
	}
}

// mayBeValue is a quick test that spares most of source code the judging of a name.
func (s *scan) mayBeValue(i int) bool {
	end := s.skip(i, base62|underscore, minSecret)
	if end == i+minSecret || end == len(s.text) {
		return true
	}
	_, isScheme := s.scheme(i)
	c := s.at(end)
	return isScheme || c > ' ' && (end == i || c != ',' && c != ';' && c != ')' && c != '}')
}

// skipStringPrefix skips what a language puts before a string's quote.
func (s *scan) skipStringPrefix(i int) int {
	for _, prefix := range [...]string{"b", "r", "u", "$", "@", "[]byte("} {
		if s.has(i, prefix) && isQuote(s.char(i+len(prefix)).r) {
			return i + len(prefix)
		}
	}
	return i
}

// isConnectionPassword recognises ODBC's ;PWD=, which by its name alone is the working directory.
func (s *scan) isConnectionPassword(name []byte, end int) bool {
	return len(name) == 3 && s.at(end-4) == ';' && bytes.EqualFold(name, []byte("pwd"))
}

// barFor says how secret the value of a secret-sounding name has to look.
func (s *scan) barFor(name []byte, nameEnd int, how link, v value) (needs bar, ok bool) {
	text := s.text[v.start:v.end]
	var (
		isFlag     = name[0] == '-' && len(name) > 2 && (name[1] == '-' || s.at(nameEnd-len(name)-1) == ' ')
		isVariable = alphabetOf(name)&lower == 0
		isPassword = containsFold(name, "pass") || containsFold(name, "pw") || containsFold(name, "secret")
	)
	switch {
	case v.spaced:
		// Only a variable's value is sure to be no message or label.
		return barWords, how == linkTight && isVariable && (isPassword || containsFold(name, "mnemonic") || containsFold(name, "phrase"))
	case containsFold(name, "gpg") && len(text) == 40 && (digit | upperHex).spans(text):
		return 0, false // a fingerprint, as in many images' environment
	case s.at(nameEnd-len(name)-1) == ':' && s.follows(nameEnd, "arn:"), how == linkTag && s.char(v.after).r != '<':
		return 0, false
	case how == linkRemote:
		return barLong, v.quoted || s.endsLine(v)
	case how == linkSpace && isFlag && isPassword:
		return barChosen, true
	case how == linkSpace && isFlag:
		return barGenerated, true
	case how == linkSpace && isPassword && s.followsLogin(nameEnd-len(name)):
		return barChosen, true
	case how == linkSpace:
		return barLong, true
	case how == linkTight && isVariable && (v.quoted || v.end == v.after) && !echoesName(text):
		if isPassword {
			return barWords, true
		}
		return barChosen, true
	case !isPassword || echoesName(text):
		return barGenerated, true
	case !v.quoted && how == linkLoose && !s.endsLine(v), how == linkTight && !v.quoted && isIdentifier(text) && containsByte(",)", s.at(v.end)):
		return barGenerated, true // code goes on after it
	case containsFold(name, "pass") && !containsFold(text, "pass") && (isPhrase(text) || isVariable && !v.quoted && s.at(nameEnd) == ':' && lower.spans(text)):
		return barWords, true
	}
	return barChosen, true
}

// isPhrase reports whether text is three or more words joined by dashes, as password managers make them.
func isPhrase(text []byte) bool {
	return len(text) >= 16 && bytes.Count(text, []byte("-")) >= 2 && (base62 | dash).spans(text)
}

// followsLogin reports whether a name at i is in a .netrc entry or a Dockerfile's ENV.
func (s *scan) followsLogin(i int) bool {
	before := s.text[max(0, i-maxName):i]
	return bytes.Contains(before, []byte("login ")) || bytes.HasSuffix(before, []byte("ENV "))
}

// echoesName reports whether a value is itself the name of a secret, as in password = new_password2.
func echoesName(text []byte) bool {
	if !isIdentifier(text) || wordShare(text) < 60 {
		return false
	}
	// SuperSecret123 is a password; superSecret and SUPER_SECRET are variables.
	isTitle := upper.has(text[0]) && alphabetOf(text)&lower != 0 && digit.has(text[len(text)-1])
	return !isTitle && secretname.Sounds(text) && (alphabetOf(text).mixesCases() || alphabetOf(text)&(underscore|dot) != 0)
}

func isIdentifier(text []byte) bool {
	return len(text) > 0 && !digit.has(text[0]) && (base62 | underscore | dot).spans(text)
}

// containsFold reports whether text has word, which is in small letters, in either case.
func containsFold(text []byte, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		k := 0
		for k < len(word) && toLower(text[i+k]) == word[k] {
			k++
		}
		if k == len(word) {
			return true
		}
	}
	return false
}
