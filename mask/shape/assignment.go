package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// shortStem is assignment for PAT and SK, which are far more often the start of a longer word.
func (s *scan) shortStem(stem int) {
	end := stem + len("Sk")
	if s.text[stem] != 'S' {
		end++
	}
	if !lower.Has(s.at(end)) {
		s.assignment(stem)
	}
}

// assignment is the rule for a secret-sounding name and the value given to it. stem is inside the name.
func (s *scan) assignment(stem int) {
	const longestPrefix = 16 // of a string, such as SecretStr("
	end := s.skip(stem, dotted, maxName)
	if end == s.lastName && !s.starved {
		return // a second stem of the same name
	}
	s.lastName = end
	s.comparedBefore(stem, end)
	at, how := s.separator(end)
	if how == none || at-stem > maxReach-longestPrefix {
		return
	}
	if how == spaced && s.isProse(at) {
		return
	}
	if how != block && !s.mayBeValue(at) {
		return
	}
	name := extent{s.wordStart(end, dotted, maxName), end}
	switch {
	case s.endsChain(name.start):
	case bytes.HasSuffix(s.of(name), []byte("ookie")) && how == loose:
		s.cookies(stem, at)
	case namesSession(s.of(name)):
		s.sessionCookie(name, at, how)
	default:
		s.valueOf(stem, name, at, how)
	}
}

// valueOf judges what a name is given at i, if the name sounds secret or may.
func (s *scan) valueOf(stem int, name extent, i int, how separator) {
	if s.at(name.end) == '(' {
		name, how = s.withoutEquals(name, how)
	}
	doubt := secret.Certain
	if !s.namesSecret(name) {
		isNeighbour, isArgument := how == spaced && !s.isFlag(name), how == remote && s.at(name.end) != ':'
		isVague := isNeighbour || isArgument
		if doubt = secret.MaySound(s.of(name)); doubt == secret.Plain || isVague && doubt != secret.MayBePassword {
			return
		}
	}
	switch how {
	case listed:
		if !s.isOption(name) {
			return
		}
		how = compared
	case block:
		s.blockScalar(name, i, doubt)
		return
	}
	i = s.skipStringPrefix(i)
	if after, ok := s.schemeOf(name, how, i); ok {
		s.credentials(after)
		return
	}
	p := s.pairAt(name, how, i)
	s.assigned(p, doubt)
	if !p.quoted || p.after-stem > maxReach/2 {
		return
	}
	if after, ok := s.literal(p.after, " -> "); ok { // a change in a Terraform plan
		s.assigned(pair{name, how, s.value(after)}, doubt)
	}
}

// pairAt reads a name's value, which ends where the syntax round it says.
func (s *scan) pairAt(name extent, how separator, i int) pair {
	if how == encoded {
		return pair{name, loose, s.encodedValue(i)}
	}
	p := pair{name, how, s.value(i)}
	switch {
	case p.quoted && chars.ContainsFold(s.of(name), "userpwd"):
		p.start += bytes.IndexByte(s.of(p.extent), ':') + 1
	case p.quoted:
	case s.endsWith(name.start, "${") && s.at(name.end) == ':': // a default, in a shell or in Spring
		if p.value = s.upTo(s.word(s.skip(name.end+1, dash|equals, 1)), '}'); s.at(p.end) == '}' {
			p.how, p.quoted = loose, true
		}
	case how == tight && s.inQuery(name.start):
		p.value = s.upTo(p.value, '&')
	case namesPassword(s.of(name)) && s.followsUserAndSlash(name.start):
		p.start += bytes.IndexByte(s.of(p.extent), '/') + 1 // id/pw: ann/secret
	}
	return p
}

func (s *scan) followsUserAndSlash(i int) bool {
	return s.at(i-1) == '/' && containsAnyFold(s.text[max(0, i-len("account/")):i], "id/", "user/", "account/")
}

func (s *scan) assigned(p pair, doubt secret.Doubt) {
	switch {
	case p.end <= p.start, s.isUserToo(p):
	case doubt == secret.Certain:
		s.judge(p.value, s.thresholdFor(p))
	default:
		s.judge(p.value, s.thresholdInDoubt(p, doubt))
	}
}

// isUserToo reports whether a worded password is also the user or the database of the lines just above it.
func (s *scan) isUserToo(p pair) bool {
	const longestWord, longestLabel = 24, 10
	word := s.of(p.extent)
	if len(word) < minSecret || len(word) > longestWord || !(lower36 | dash | underscore).Spans(word) {
		return false
	}
	from := max(0, p.name.start-maxFollow)
	at := bytes.Index(s.text[from:p.name.start], word)
	if at < 0 || base64URL.Has(s.at(from+at+len(word))) || base64URL.Has(s.at(from+at-1)) {
		return false
	}
	label := bytes.TrimRight(s.text[max(from, from+at-2*longestLabel):from+at], " \t:=\\\"'")
	label = label[max(0, len(label)-longestLabel):]
	isAccount := containsAnyFold(label, "user", "name", "database") || hasSuffixFold(label, "db")
	return isAccount && !namesPassword(label) && secret.Worded(word)
}

// endsChain reports whether the name at i comes after a=b=c=d=. No syntax nests
// that deep, and text that is all such names is read once and not once for each.
func (s *scan) endsChain(i int) bool {
	const deepest = 3
	if s.at(i-1) != '=' {
		return false
	}
	chain := s.text[s.skipBack(i, padded, maxName):i]
	return bytes.Count(chain, []byte("=")) > deepest && !bytes.Contains(chain, []byte("==")) // a banner is none
}

// mayBeValue is a quick test that spares most of source code the judging of a name.
func (s *scan) mayBeValue(i int) bool {
	end := s.skip(i, base62|underscore, minSecret)
	if end == i+minSecret || end == len(s.text) {
		return true
	}
	if c := s.at(end); c != ' ' {
		return c > ' ' && (end == i || !containsByte(",;)}", c))
	}
	_, isScheme := s.scheme(i)
	return isScheme
}

// isProse reports whether a plain word is at i, and the sentence goes on.
func (s *scan) isProse(i int) bool {
	const longestWord = 11
	end := s.skip(i, lower, longestWord)
	if end == i || s.at(end) != ' ' {
		return false
	}
	_, isScheme := s.scheme(i)
	return !isScheme
}

// skipStringPrefix skips what a language puts before a string's quote.
func (s *scan) skipStringPrefix(i int) int {
	for _, prefix := range [...]string{"b", "r", "u", "N", "L", "$", "@", "[", "[]byte(", "SecretStr("} {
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
