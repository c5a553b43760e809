package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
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
	return secret.Sounds(s.text[e.start:e.end])
}

// mayNameSecret reports whether a name would sound secret as a variable (acme_key),
// or with API in front (KEY_2, TOKEN_BILLING). Source code has many such names, so they are in doubt.
func (s *scan) mayNameSecret(e extent) bool {
	name, variable := s.text[e.start:e.end], append(s.sample[:0], "API"...)
	for word := range secret.Words(bytes.TrimPrefix(name, []byte("MY_"))) {
		variable = append(variable, '_')
		for _, c := range word {
			variable = append(variable, c&^0x20)
		}
	}
	isKeyOrVariable := string(variable) == "API_KEY" || chars.Of(name)&lower == 0 && !chars.ContainsFold(name, "addr")
	return secret.Sounds(variable[len("API"):]) || isKeyOrVariable && secret.Sounds(variable)
}

// settlesDoubt reports whether a random value makes a secret of a name that is in doubt.
func (s *scan) settlesDoubt(at extent, how link, v value) bool {
	name, text := s.text[at.start:at.end], s.sampleOf(v.extent)
	switch {
	case chars.Of(name)&lower != 0 && (chars.ContainsFold(name, "pass") || chars.ContainsFold(name, "pw")):
		return true
	case len(text) < 20:
		return false
	case how == linkTight && (chars.Of(name)&lower == 0 || s.inQuery(at.start)):
		return true
	}
	// Elsewhere hashes and ids lie under such names, and they have letters of one case.
	return 8*min(upper.Count(text), lower.Count(text)) >= len(text) && digit.Count(text) > 0 && secret.WordShare(text) < 35
}

// isFlag reports whether a name is a command's option.
func (s *scan) isFlag(name extent) bool {
	return s.text[name.start] == '-' && name.end-name.start > 2 && (s.text[name.start+1] == '-' || s.at(name.start-1) == ' ')
}

// inQuery reports whether the name at i is a parameter in a URL.
func (s *scan) inQuery(i int) bool {
	return s.at(i-1) == '?' || s.at(i-1) == '&' && s.at(i-2) != '&' || s.has(i-len(`\u0026`), `\u0026`)
}
