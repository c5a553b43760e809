package shape

import (
	"bytes"
	"slices"
	"sort"

	"github.com/sec/sec/internal/chars"
)

// Colour codes can come between any two bytes: grep puts them round whatever it
// matched. So a window that has some is scanned as a copy without them.

const (
	escapeByte = 0x1b
	maxColour  = 48
)

// colours lists the codes that were taken out of a text, in order.
type colours []colour

type colour struct {
	at      int // where it was, in the stripped text
	removed int // its length and that of all before it
}

// colourLength returns the length of the colour code that text starts with, raw
// or escaped for JSON, and whether text ends before that can be told.
func colourLength(text []byte) (length int, cut bool) {
	text = text[:min(len(text), maxColour)]
	i, rest := 1, "["
	if text[0] == '\\' {
		i, rest = len(text)-len(bytes.TrimLeft(text, `\`)), "u001b["
	}
	for ; rest != "" && i < len(text) && chars.ToLower(text[i]) == rest[0]; rest = rest[1:] {
		i++
	}
	for rest == "" && i < len(text) && containsByte("0123456789;:", text[i]) {
		i++
	}
	if i == len(text) {
		return 0, i < maxColour
	}
	if rest == "" && (text[i] == 'm' || text[i] == 'K') {
		return i + 1, false
	}
	return 0, false
}

// noteColour checks for a colour code at an escape byte, or at the 001b of its JSON form.
func (s *scan) noteColour(i int) {
	if s.text[i] != escapeByte {
		i -= len(`\u`)
	}
	if c := s.at(i); c == escapeByte || c == '\\' {
		length, _ := colourLength(s.text[i:])
		s.coloured = s.coloured || length > 0
	}
}

// mustStrip reports whether the scan is to be abandoned for one without colour codes.
func (s *scan) mustStrip() bool { return s.coloured && len(s.colours) == 0 }

// cutColour returns how many bytes at the end of text may be the start of a colour code.
func cutColour(text []byte) int {
	for i := max(0, len(text)-maxColour); i < len(text); i++ {
		if text[i] == escapeByte || text[i] == '\\' {
			if _, cut := colourLength(text[i:]); cut {
				return len(text) - i
			}
		}
	}
	return 0
}

func (s *scan) stripColours() {
	rawMark, escapedMark := []byte{escapeByte}, []byte(`\u001`)
	text, stripped, copied := s.text, slices.Grow(s.stripped, len(s.text)), 0
	next := func(from int, mark []byte) int {
		if i := bytes.Index(text[from:], mark); i >= 0 {
			return from + i
		}
		return len(text)
	}
	raw, escaped := next(0, rawMark), next(0, escapedMark)
	for min(raw, escaped) < len(text) {
		start := min(raw, escaped)
		if start == raw {
			raw = next(raw+1, rawMark)
		} else {
			escaped = next(escaped+1, escapedMark)
			start -= escapeDepth(text[copied:start])
		}
		if length, _ := colourLength(text[start:]); length > 0 {
			stripped = append(stripped, text[copied:start]...)
			copied = start + length
			s.colours = append(s.colours, colour{len(stripped), copied - len(stripped)})
		}
	}
	s.stripped = append(stripped, text[copied:]...)
	s.text = s.stripped
}

// escapeDepth returns how many backslashes at the end of text belong to the one that follows it.
func escapeDepth(text []byte) int {
	text = text[max(0, len(text)-maxSlashes):]
	return len(text) - len(bytes.TrimRight(text, `\`))
}

// restore returns where a run of the stripped text is in the window. Codes at either edge stay outside it.
func (c colours) restore(e extent) (start, end int) {
	return e.start + c.removedUpTo(e.start), e.end + c.removedUpTo(e.end-1)
}

func (c colours) removedUpTo(at int) int {
	if n := sort.Search(len(c), func(i int) bool { return c[i].at > at }); n > 0 {
		return c[n-1].removed
	}
	return 0
}

// strip returns where an offset of the window is in the stripped text.
func (c colours) strip(offset int) int {
	n := sort.Search(len(c), func(i int) bool { return c[i].at+c[i].removed > offset })
	if n > 0 {
		offset -= c[n-1].removed
	}
	if n < len(c) {
		return min(offset, c[n].at)
	}
	return offset
}
