package shape

import (
	"bytes"

	"github.com/sec/sec/internal/secretname"
)

const maxName = 64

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

// mayNameSecret reports whether a name would sound secret if it were written as a
// variable. Such a name, like acme_key, is in doubt: source code has many.
func (s *scan) mayNameSecret(e extent) bool {
	name, variable := s.text[e.start:e.end], s.sample[:0]
	for word := range words(name) {
		variable = append(variable, '_')
		for _, c := range word {
			variable = append(variable, c&^0x20)
		}
	}
	return secretname.Sounds(variable) || bytes.EqualFold(name, []byte("key"))
}

// settlesDoubt reports whether a random value makes a secret of a name that is in doubt.
func (s *scan) settlesDoubt(name extent, v value) bool {
	text := s.sampleOf(v.extent)
	if n := s.text[name.start:name.end]; containsFold(n, "pass") || containsFold(n, "pw") {
		return true
	}
	// Under other keys lie hashes and ids, which have letters of one case.
	isMixed := 8*min(upper.count(text), lower.count(text)) >= len(text) && digit.count(text) > 0
	return len(text) >= 20 && (isMixed && wordShare(text) < 35 || s.inQuery(name.start))
}

// isFlag reports whether a name is a command's option.
func (s *scan) isFlag(name extent) bool {
	return s.text[name.start] == '-' && name.end-name.start > 2 && (s.text[name.start+1] == '-' || s.at(name.start-1) == ' ')
}

// inQuery reports whether the name at i is a parameter in a URL.
func (s *scan) inQuery(i int) bool {
	return s.at(i-1) == '?' || s.at(i-1) == '&' && s.at(i-2) != '&'
}
