package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
)

// shortStem is assignment for PAT and SK, which are far more often the start of a longer word.
func (s *scan) shortStem(stem int) {
	end := stem + len("sk")
	if chars.ToLower(s.text[stem]) == 'p' {
		end++
	}
	if !lower.Has(s.at(end)) {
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
	if s.endsChain(name.start) {
		return
	}
	if bytes.HasSuffix(s.text[name.start:end], []byte("ookie")) && how == linkLoose {
		s.cookies(stem, at)
		return
	}
	sure := s.namesSecret(name)
	isVague := how == linkSpace && !s.isFlag(name) || how == linkRemote && s.at(end) != ':'
	if !sure && (isVague || !s.mayNameSecret(name)) {
		return
	}
	at = s.skipStringPrefix(at)
	if after, ok := s.schemeOf(name, how, at); ok {
		s.credentials(after)
		return
	}
	v := s.value(at)
	if how == linkTight && !v.quoted && s.inQuery(name.start) {
		v = s.parameter(v)
	}
	s.assigned(name, how, v, sure)
	if !v.quoted || v.after-stem > maxReach/2 {
		return
	}
	if after, ok := s.literal(v.after, " -> "); ok { // a change in a Terraform plan
		s.assigned(name, how, s.value(after), sure)
	}
}

// assigned judges the value of a name that is sure to sound secret, or else in doubt.
func (s *scan) assigned(name extent, how link, v value, sure bool) {
	if needs, ok := s.barFor(name, how, v); ok && sure {
		s.judge(v, needs)
	} else if ok && s.settlesDoubt(name, how, v) {
		s.judge(v, max(needs, barGenerated))
	}
}

// endsChain reports whether the name at i comes after a=b=c=d=. No syntax nests
// that deep, and text that is all such names is read once and not once for each.
func (s *scan) endsChain(i int) bool {
	if s.at(i-1) != '=' {
		return false
	}
	chain := s.text[s.skipBack(i, padded, maxName):i]
	return bytes.Count(chain, []byte("=")) >= 4 && !bytes.Contains(chain, []byte("==")) // a banner is none
}

// mayBeValue is a quick test that spares most of source code the judging of a name.
func (s *scan) mayBeValue(i int) bool {
	end := s.skip(i, base62|underscore, minSecret)
	if end == i+minSecret || end == len(s.text) {
		return true
	}
	if c := s.at(end); c != ' ' {
		return c > ' ' && (end == i || c != ',' && c != ';' && c != ')' && c != '}')
	}
	_, isScheme := s.scheme(i)
	return isScheme
}

// skipStringPrefix skips what a language puts before a string's quote.
func (s *scan) skipStringPrefix(i int) int {
	for _, prefix := range [...]string{"b", "r", "u", "$", "@", "[", "[]byte(", "SecretStr("} {
		if s.has(i, prefix) && isQuote(s.char(i+len(prefix)).r) {
			return i + len(prefix)
		}
	}
	if first := s.char(i); isQuote(first.r) {
		if second := s.char(first.next); second.r == first.r && s.char(second.next).r == first.r {
			return second.next
		}
	}
	return i
}
