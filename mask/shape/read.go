package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
)

// Rules read ahead only through the methods here, which notice the end of the text.

// of returns a run of the text.
func (s *scan) of(e extent) []byte { return s.text[e.start:e.end] }

// endsWith reports whether literal is just before i.
func (s *scan) endsWith(i int, literal string) bool {
	return i >= len(literal) && s.has(i-len(literal), literal)
}

// at returns the byte at i, or 0 outside the text.
func (s *scan) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	s.starved = s.starved || i > 0
	return 0
}

// has reports whether literal is at i.
func (s *scan) has(i int, literal string) bool {
	for k := range len(literal) {
		if s.at(i+k) != literal[k] {
			return false
		}
	}
	return true
}

// hasFold is has in either case, for a literal in small letters.
func (s *scan) hasFold(i int, literal string) bool {
	for k := range len(literal) {
		if chars.ToLower(s.at(i+k)) != literal[k] {
			return false
		}
	}
	return true
}

// skip returns the end of the run of a's bytes at i, which it reads up to limit bytes of.
func (s *scan) skip(i int, a chars.Set, limit int) int {
	stop := min(i+limit, len(s.text))
	end := i + a.Span(s.text[min(i, stop):stop])
	s.starved = s.starved || end >= len(s.text)
	return end
}

// skipBack returns the start of the run of a's bytes that ends at i, which it reads up to limit bytes of.
func (s *scan) skipBack(i int, a chars.Set, limit int) int {
	for stop := max(0, i-limit); i > stop && a.Has(s.text[i-1]); {
		i--
	}
	return i
}

// skipEscaped is skip for characters that may be escaped, as JSON writers do to / + and =.
// It also returns how many it read.
func (s *scan) skipEscaped(i int, a chars.Set, limit int) (end, count int) {
	for start := i; ; count++ {
		end = s.skip(i, a, min(limit-count, start+maxValue-i))
		if count += end - i; count >= limit || end-start >= maxValue || s.at(end) != '\\' {
			return end, count
		}
		c := s.char(end)
		if !a.HasRune(c.r) {
			return end, count
		}
		if i = c.next; i-start >= maxValue {
			return i, count + 1
		}
	}
}

// skipBlanks returns the end of the spaces and tabs at i, escaped or not.
func (s *scan) skipBlanks(i int) int {
	const widestColumn = 48
	end, _ := s.skipEscaped(i, blank, widestColumn)
	return end
}

// startsWord reports whether no letter or digit is before i, but for one that ends an escape.
func (s *scan) startsWord(i int) bool {
	if !base62.Has(s.at(i - 1)) {
		// The n of \n starts nothing.
		return s.at(i-1) != '\\' || s.char(i-1).next == i
	}
	return s.escapeEndsAt(i)
}

// startsLine reports whether a line break, raw or escaped, ends at i.
func (s *scan) startsLine(i int) bool {
	return s.at(i-1) == '\n' || s.at(i-1) == 'n' && s.at(i-2) == '\\'
}

// escapeEndsAt recognises \n, \r, \t, %3D and \u003d before i.
func (s *scan) escapeEndsAt(i int) bool {
	switch last := s.at(i - 1); {
	case s.at(i-2) == '\\':
		return last == 'n' || last == 'r' || last == 't'
	case s.at(i-3) == '%':
		return hex.Spans(s.text[i-2 : i])
	}
	return s.at(i-6) == '\\' && s.at(i-5) == 'u' && hex.Spans(s.text[i-4:i])
}

// wordStart returns where the run of a's bytes that ends at i starts, less what
// belongs to an escape. A run longer than limit is reported as somewhat longer.
func (s *scan) wordStart(i int, a chars.Set, limit int) int {
	start := s.skipBack(i, a, limit+len(`\u003d`))
	if s.at(start-1) == 'u' && s.at(start-2) == '\\' {
		start--
	}
	switch before := s.at(start - 1); {
	case before == '\\':
		return min(i, s.char(start-1).next)
	case before == '%' && start+2 <= i && hex.Spans(s.text[start:start+2]):
		if s.has(start, "25") && start+len("253D") <= i { // encoded twice
			return start + len("253D")
		}
		return start + len("3D")
	}
	return start
}

// follows reports whether one of the words is shortly before i, on the same line.
func (s *scan) follows(i int, words ...string) bool {
	before := s.text[max(0, i-maxFollow):i]
	for _, word := range words {
		for _, rest, ok := bytes.Cut(before, []byte(word)); ok; _, rest, ok = bytes.Cut(rest, []byte(word)) {
			if bytes.IndexByte(rest, '\n') < 0 && !bytes.Contains(rest, []byte(`\n`)) {
				return true
			}
		}
	}
	return false
}
