package shape

import (
	"bytes"
	"regexp"

	"github.com/sec/sec/mask"
)

// maxPatternHold is how much of an unfinished line waits for a pattern,
// and so the longest match that is sure to be found.
const maxPatternHold = 1024

// A Pattern is a shape of the user's own. A match holds no line break and no double quote.
type Pattern struct {
	Name   string
	Regexp *regexp.Regexp
}

func (s *scan) pattern(p Pattern) {
	prefix, _ := p.Regexp.LiteralPrefix()
	first := max(0, s.from-maxReach)
	if !bytes.Contains(s.text[first:], []byte(prefix)) {
		first = max(first, len(s.text)-maxPatternHold)
	}
	line := extent{first, first}
	for next := first; next <= len(s.text); {
		line.start = next
		line.end, next = s.lineEnd(next)
		if text := s.text[line.start:line.end]; bytes.Contains(text, []byte(prefix)) {
			s.patternInLine(p, line)
		}
	}
	held := max(line.start, len(s.text)-maxPatternHold)
	switch s.flow {
	case mask.Flowing:
		s.undecided = min(s.undecided, held)
	case mask.Idle:
		word := held + bytes.LastIndexAny(s.text[held:], " \t") + 1
		if n := bytes.Index(s.text[word:], []byte(prefix)); len(prefix) >= 3 && n >= 0 {
			s.undecided = min(s.undecided, word+n)
		}
	}
}

// lineEnd returns where the line at i ends and the next starts. An escaped line break counts.
func (s *scan) lineEnd(i int) (end, next int) {
	for {
		n := bytes.IndexAny(s.text[i:], "\n\r\\")
		if n < 0 {
			return len(s.text), len(s.text) + 1
		}
		c := s.char(i + n)
		if c.r == '\n' || c.r == '\r' {
			return i + n, c.next
		}
		i = c.next
	}
}

// patternInLine reports p's matches, fitted to whole escapes. A match ends at a
// double quote, which may close a string, and the search goes on after it.
func (s *scan) patternInLine(p Pattern, line extent) {
	for i := line.start; i < line.end; {
		field := i
		for i < line.end && s.char(i).r != '"' {
			i = s.char(i).next
		}
		at := field
		boundary := func(offset int) int {
			for at < field+offset {
				at = s.char(at).next
			}
			return at
		}
		for _, match := range p.Regexp.FindAllIndex(s.text[field:min(i, line.end)], -1) {
			if e := (extent{boundary(match[0]), boundary(match[1])}); e.end > e.start {
				s.report(p.Name, e)
			}
		}
		i = s.char(i).next
	}
}
