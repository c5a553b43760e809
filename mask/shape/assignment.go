package shape

import "bytes"

// shortStem is assignment for PAT and SK, which are far more often the start of a longer word.
func (s *scan) shortStem(stem int) {
	if end := s.skip(stem+2, letter, 2); end <= stem+3 || lower.has(s.text[stem+1]) && alphabetOf(s.text[stem+2:end])&upper != 0 {
		s.assignment(stem)
	}
}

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
	name := extent{s.wordStart(end, dotted, maxName), end}
	if bytes.HasSuffix(s.text[name.start:end], []byte("ookie")) && how == linkLoose {
		s.cookies(stem, at)
		return
	}
	sure := s.namesSecret(name)
	if !sure && (how == linkSpace && !s.isFlag(name) || how == linkRemote && s.at(end) != ':' || !s.mayNameSecret(name)) || s.endsChain(name.start) {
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
	if how == linkTight && !v.quoted && s.inQuery(name.start) {
		v = s.parameter(v)
	}
	if needs, ok := s.barFor(name, how, v); ok && sure {
		s.judge(v, needs)
	} else if ok && s.settlesDoubt(name, v) {
		s.judge(v, max(needs, barGenerated))
	}
}

// endsChain reports whether the name at i comes after a=b=c=d=. No syntax nests
// that deep, and text that is all such names is read once and not once for each.
func (s *scan) endsChain(i int) bool {
	return s.at(i-1) == '=' && bytes.Count(s.text[s.skipBack(i, padded, maxName):i], []byte("=")) >= 4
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
