package jsonmask

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sec/sec/mask"
)

// An Edit puts a marker in place of the bytes of a match.
type Edit struct {
	mask.Match
	// IsNumber says that it replaces a number, so that the marker needs quotes.
	IsNumber bool
}

func (e Edit) marker() []byte {
	quoted := quote(mask.Marker(e.Name))
	if e.IsNumber {
		return quoted
	}
	return quoted[1 : len(quoted)-1]
}

// Padded returns the marker at exactly the length that e replaces: with spaces after it, or with its name cut short.
func (e Edit) Padded() []byte {
	room := e.End - e.Start
	marker := e.marker()
	for len(marker) > room && e.Name != "" {
		_, last := utf8.DecodeLastRuneInString(e.Name)
		e.Name = e.Name[:len(e.Name)-last]
		marker = e.marker()
	}
	switch {
	case len(marker) <= room:
	case e.IsNumber:
		marker = []byte("0")
	default:
		marker = nil
	}
	return append(marker, bytes.Repeat([]byte(" "), room-len(marker))...)
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // the only error is for invalid UTF-8, which it replaces
	return quoted
}

// apply returns doc with the edits made.
func apply(doc []byte, edits []Edit) []byte {
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	out, at := make([]byte, 0, len(doc)+len(doc)/16), 0
	for _, e := range edits {
		out, at = append(append(out, doc[at:e.Start]...), e.marker()...), e.End
	}
	return append(out, doc[at:]...)
}

// A measure says how far an escape, which takes size bytes to write r, advances the offsets of matches.
type measure func(r rune, size int) int

func decodedLength(r rune, _ int) int    { return utf8.RuneLen(r) }
func writtenLength(_ rune, size int) int { return size }

// appendEdits widens matches, which are counted from the start of l, to what
// can be replaced: all of a number, or whole characters and escapes of a string.
func (l literal) appendEdits(edits []Edit, doc []byte, matches []mask.Match, length measure) []Edit {
	if l.isNumber && len(matches) > 0 {
		return append(edits, Edit{mask.Match{Start: l.start, End: l.end, Name: matches[0].Name}, true})
	}
	at, offset := l.start, 0 // one place, in doc and as the matches count
	next := func() (size, advance int) {
		if doc[at] == '\\' {
			r, size := readEscape(doc[at:l.end])
			return size, length(r, size)
		}
		_, size = utf8.DecodeRune(doc[at:l.end])
		return size, size
	}
	for _, match := range matches {
		start := at
		for offset < match.End {
			size, advance := next()
			if at, offset = at+size, offset+advance; offset <= match.Start {
				start = at
			}
		}
		if start < at {
			edits = append(edits, Edit{Match: mask.Match{Start: start, End: at, Name: match.Name}})
		}
	}
	return edits
}

// within returns the parts of sorted matches that lie in the size bytes at offset, counted from there.
func within(matches []mask.Match, offset, size int) (parts []mask.Match) {
	for _, match := range matches {
		if match.Start >= offset+size {
			break
		}
		match.Start, match.End = max(match.Start-offset, 0), min(match.End-offset, size)
		if match.Start < match.End {
			parts = append(parts, match)
		}
	}
	return parts
}

// endingAfter drops the sorted matches that end at offset or before.
func endingAfter(matches []mask.Match, offset int) []mask.Match {
	for len(matches) > 0 && matches[0].End <= offset {
		matches = matches[1:]
	}
	return matches
}
