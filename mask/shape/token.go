package shape

import (
	"strings"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// match reports a token of this format at start.
func (f *format) match(s *scan, start int) {
	body, ok := s.literal(start, f.prefix)
	if !ok || !s.startsToken(start, f.prefix, f.body) {
		return
	}
	end, length := s.skipEscaped(body, f.body, f.max+1)
	s.expectToken(start, f.prefix, extent{body, end})
	for ; length > 0 && s.text[end-1] == '.'; length-- {
		end-- // the end of a sentence
	}
	isCutOff := f.max == long && end-body >= maxValue
	isWhole := isCutOff || length <= f.max && s.endsToken(end, f.prefix)
	if length < f.min || !isWhole || s.isSample(extent{body, end}) {
		return
	}
	if isFaint(f.prefix) && s.isName(start, extent{body, end}) {
		return
	}
	s.report(f.kind, extent{start, end})
	if f.kind == kindAWS {
		if !s.starved {
			s.likely = len(s.text) // the id is whole, whatever follows it
		}
		s.awsSecret(end)
	}
}

// isName reports whether what has a short prefix at start is the name of something, as sk-ecdsa-sha2-nistp256 is,
// or a page's title and id, as in /Billing-API-3F9A….
func (s *scan) isName(start int, body extent) bool {
	text := s.text[body.start:min(body.end, body.start+maxSample)]
	switch has := chars.Of(text); {
	case has.HasAny(dash|underscore|dot) && !has.HasAny(upper):
		return !secret.Generated(text)
	case upper.Spans(text) && len(text) > maxName:
		return true // a gene or a protein
	}
	isTitle := s.has(start, "API-") || s.has(start, "key-")
	return isTitle && containsByte("/-", s.at(start-1)) && s.follows(start, "://", `:\/`)
}

// awsSecret is the rule for a secret key straight after its id, as in the console's CSV file.
// It has no shape of its own.
func (s *scan) awsSecret(idEnd int) {
	const length = 40
	c := s.char(idEnd)
	if !strings.ContainsRune(",: \t\n", c.r) {
		return
	}
	end, n := s.skipEscaped(c.next, base64&^equals, length+1)
	if n == length && chars.Of(s.text[c.next:end]).MixesCases() {
		s.judge(value{extent: extent{c.next, end}}, lengthy)
	}
}

// literal returns the end of text if it is at i, where its punctuation may be escaped.
func (s *scan) literal(i int, text string) (end int, ok bool) {
	for k := range len(text) {
		if s.at(i) == text[k] {
			i++
			continue
		}
		c := s.char(i)
		if c.r != rune(text[k]) || base62.Has(text[k]) {
			return 0, false
		}
		i = c.next
	}
	return i, true
}

// startsToken reports whether a prefix at i starts a token, and is not a chance
// run of letters deep in encoded data. Text that is all prefixes is therefore
// read once and not once for each.
func (s *scan) startsToken(i int, prefix string, body chars.Set) bool {
	const deep, shallow = 48, 12
	if !s.startsWord(i) {
		return false
	}
	afterSlash, faint := s.at(i-1) == '/', isFaint(prefix)
	mayEndPath := afterSlash && !body.HasAny(slash)
	if faint {
		if s.continuesBlock(i, prefix) {
			return false
		}
		body |= anyBase64 &^ equals
	}
	from := s.skipBack(i, body, deep)
	for from > i-deep && s.at(from-1) == '\\' && body.HasRune(s.char(from-1).r) {
		from = s.skipBack(from-1-escapeDepth(s.text[:from-1]), body, deep)
	}
	before := s.text[from:i]
	if faint && !afterSlash && len(before) >= shallow {
		if chars.Of(before).MixesCases() && !s.escapeEndsAt(i) {
			return len(before) < deep && secret.WordShare(before) >= secret.SomeWords
		}
	}
	return len(before) < deep || mayEndPath && secret.WordShare(before) >= secret.SomeWords
}

// endsToken reports whether a token can end at i. After the faintest prefixes, no more base64 may follow.
func (s *scan) endsToken(i int, prefix string) bool {
	const longestSegment = 8
	next := s.at(i)
	isAllLetters := base62.Spans([]byte(prefix))
	switch {
	case !isFaint(prefix), len(prefix) == longestFaint && !isAllLetters:
		return true
	case next == '/' && isAllLetters:
		return s.skip(i+1, base62, longestSegment) <= i+longestSegment
	}
	return !(base64URL | plus | equals).Has(next)
}

// expectToken marks a token that the text ends in as worth a wait, unless it reads as a word so far.
func (s *scan) expectToken(start int, prefix string, body extent) {
	const afterTwoLetters, enoughToTell, enoughToWait = 10, 6, 8
	needs, length := 0, body.end-body.start
	if len(prefix) <= len("SK") {
		needs = afterTwoLetters
	} else if base62.Has(prefix[len(prefix)-1]) {
		needs = 1
	}
	if s.flow != mask.Idle || length < needs {
		return
	}
	mayGoOn := s.starved || length >= enoughToWait
	if mayGoOn && (length < enoughToTell || !s.isSample(body)) {
		s.likely = start
	}
}

// continuesBlock reports whether i starts a line of wrapped base64: one as wide
// as the line above, which is no token of its kind.
func (s *scan) continuesBlock(i int, prefix string) bool {
	const narrowest, widest = 60, 128
	if !s.startsLine(i) {
		return false
	}
	end := i - 1 - escapeDepth(s.text[:i-1])
	above := s.wordStart(end, anyBase64&^equals, widest)
	width := end - above
	return width >= narrowest && !s.has(above, prefix) && s.skip(i, anyBase64, width+1) == i+width
}

const longestFaint = 4

// isFaint reports whether a prefix is short enough to turn up by chance in base64.
func isFaint(prefix string) bool {
	return len(prefix) <= longestFaint && prefix[len(prefix)-1] != '.' || strings.HasPrefix(prefix, "AAAA") // zeros
}
