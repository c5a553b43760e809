package shape

import (
	"bytes"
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
	if length >= f.min && (isCutOff || length <= f.max && s.endsToken(end, f.prefix)) && !s.isSample(extent{body, end}) {
		s.report(f.kind, extent{start, end})
		if f.kind == kindAWS {
			if !s.starved {
				s.likely = len(s.text) // the id is whole, whatever follows it
			}
			s.awsSecret(end)
		}
	}
}

// awsSecret is the rule for a secret key straight after its id, as in the console's CSV file. It has no shape of its own.
func (s *scan) awsSecret(idEnd int) {
	const length = 40
	c := s.char(idEnd)
	if c.r != ',' && c.r != ':' && c.r != ' ' && c.r != '\t' && c.r != '\n' {
		return
	}
	if end, n := s.skipEscaped(c.next, base64&^equals, length+1); n == length && chars.Of(s.text[c.next:end]).MixesCases() {
		s.judge(value{extent: extent{c.next, end}}, barLong)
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
	const deep = 48
	if !s.startsWord(i) {
		return false
	}
	mayEndPath := body&slash == 0 && s.at(i-1) == '/'
	if isFaint(prefix) {
		if s.continuesBlock(i, prefix) {
			return false
		}
		body |= anyBase64 &^ equals
	}
	from := s.skipBack(i, body, deep)
	for from > i-deep && s.at(from-1) == '\\' && body.HasRune(s.char(from-1).r) {
		from = s.skipBack(from-1-escapeDepth(s.text[:from-1]), body, deep)
	}
	if before := s.text[from:i]; isFaint(prefix) && len(before) >= deep/4 && s.at(i-1) != '/' && chars.Of(before).MixesCases() && !s.escapeEndsAt(i) {
		return len(before) < deep && secret.WordShare(before) >= 40
	}
	return from > i-deep || mayEndPath && secret.WordShare(s.text[from:i]) >= 40
}

// continuesBlock reports whether i starts a line of wrapped base64: one as wide as the line above, which is no token of its kind.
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

// endsToken reports whether a token can end at i. After the faintest prefixes, no more base64 may follow.
func (s *scan) endsToken(i int, prefix string) bool {
	next := s.at(i)
	isAllLetters := base62.Spans([]byte(prefix))
	if !isFaint(prefix) || len(prefix) == 4 && !isAllLetters {
		return true
	}
	return !(base64URL | plus | equals).Has(next) && (next != '/' || !isAllLetters || s.skip(i+1, base62, 8) < i+9)
}

// isFaint reports whether a prefix is short enough to turn up by chance in base64.
func isFaint(prefix string) bool {
	return len(prefix) <= 4 && prefix[len(prefix)-1] != '.' || strings.HasPrefix(prefix, "AAAA") // zeros
}

// expectToken marks a token that the text ends in as worth a wait, unless it reads as a word so far.
func (s *scan) expectToken(start int, prefix string, body extent) {
	needs := 0
	if len(prefix) < 3 {
		needs = 10
	} else if base62.Has(prefix[len(prefix)-1]) {
		needs = 1
	}
	if length := body.end - body.start; s.flow == mask.Idle && length >= needs && (s.starved || length >= 8) && (length < 6 || !s.isSample(body)) {
		s.likely = start
	}
}

// isSample reports whether a token's body is one from documentation: words, or a filler such as xxxx.
func (s *scan) isSample(body extent) bool {
	text := s.text[body.start:min(body.end, body.start+maxSample)]
	if bytes.Contains(text, []byte(secret.BoundMark)) {
		return true
	}
	return secret.Filler(text) || bytes.HasSuffix(text, []byte("EXAMPLE")) || secret.WordShare(text) >= 70 && !secret.Sequence(text)
}
