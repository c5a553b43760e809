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
	if bytes.HasSuffix(name, []byte("ookie")) && how == linkLoose {
		s.cookies(stem, at)
		return
	}
	if !s.namesSecret(extent{end - len(name), end}) {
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

// namesSecret asks the judge of names, with whatever the text before a name adds to it.
func (s *scan) namesSecret(e extent) bool {
	switch name, before := s.text[e.start:e.end], s.at(e.start-1); {
	case before == ';' && bytes.EqualFold(name, []byte("pwd")):
		return true // in a connection string it is not the working directory
	case before == ' ' && bytes.EqualFold(name, []byte("key")):
		e.start = s.wordStart(e.start-1, letter, 16) // a label, such as API key
	}
	return secretname.Sounds(s.text[e.start:e.end])
}
