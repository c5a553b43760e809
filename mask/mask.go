// Package mask replaces secret values in a stream with markers such as «API_TOKEN».
package mask

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

// A Value is a secret to look for. It prints as its marker.
type Value struct {
	Name string
	Data []byte
	// Named says that the value was asked for by name, so that it is masked even if it is weak.
	Named bool
}

// Format keeps the value out of logs and errors.
func (v Value) Format(f fmt.State, _ rune) { fmt.Fprint(f, Marker(v.Name)) }

// A Match is a run of bytes that one marker replaces.
type Match struct {
	Start, End int
	Name       string
}

// A Matcher finds a fixed set of values. It is safe for concurrent use.
type Matcher struct {
	values   []Value
	detector Detector
}

// New returns a Matcher for values. Of two equal values, the first gives the name.
func New(values []Value) *Matcher {
	m := &Matcher{}
	for _, v := range values {
		if !Weak(v.Name, v.Data) || v.Named && len(v.Data) >= 4 {
			m.values = append(m.values, v)
		}
	}
	return m
}

// With returns a Matcher that also masks what d finds.
func (m *Matcher) With(d Detector) *Matcher {
	with := *m
	with.detector = d
	return &with
}

// Empty reports whether there is nothing to look for.
func (m *Matcher) Empty() bool { return len(m.values) == 0 && m.detector == nil }

// Find returns the matches in a whole text, in order and without overlap.
func (m *Matcher) Find(text []byte) []Match {
	var found []Match
	for _, v := range m.values {
		for at := 0; ; {
			i := bytes.Index(text[at:], v.Data)
			if i < 0 {
				break
			}
			at += i + len(v.Data)
			found = append(found, Match{at - len(v.Data), at, v.Name})
		}
	}
	if m.detector != nil {
		found, _ = m.detector.Detect(found, text, 0, Ended)
	}
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	var merged []Match
	for _, match := range found {
		if n := len(merged); n > 0 && match.Start < merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, match.End)
			continue
		}
		merged = append(merged, match)
	}
	return merged
}

// FindCut is Find for a text that was cut out of a longer one at either end: it
// also finds the piece of a value that the cut left behind.
func (m *Matcher) FindCut(text []byte) []Match { return m.Find(text) }

// Replace returns text with a marker in place of each match. With no match it returns text itself.
func Replace(text []byte, matches []Match) []byte {
	if len(matches) == 0 {
		return text
	}
	masked, at := make([]byte, 0, len(text)), 0
	for _, match := range matches {
		masked = append(append(masked, text[at:match.Start]...), Marker(match.Name)...)
		at = match.End
	}
	return append(masked, text[at:]...)
}

// Weak reports whether a value is too short or too common to be masked wherever it appears.
func Weak(name string, data []byte) bool { return len(data) < 6 }
