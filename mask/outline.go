package mask

import (
	"bytes"
	"slices"
)

// An outline is what a form looks like in a projection.
type outline struct {
	form  int
	chars []byte
	// ends holds the offset in the form at which each character ends. It is nil if nothing was dropped.
	ends []uint32
	// least is how many consecutive characters of it any match is sure to show.
	least int
}

// minOutline bounds how dense sampling gets for a fragment: one with fewer
// characters left is nearly all quotes and blanks, and so not random.
const minOutline = 4

// appendOutlines appends each way in which a form may project. Most have one.
func appendOutlines(outlines []outline, forms []form, id int) []outline {
	f := &forms[id]
	text := f.text[f.first:f.last]
	first := len(outlines)
	add := func(o outline) {
		if !slices.ContainsFunc(outlines[first:], func(other outline) bool { return bytes.Equal(o.chars, other.chars) }) {
			o.form = id
			o.measure(f)
			outlines = append(outlines, o)
		}
	}
	add(filtered(text))
	switch {
	case f.encoding == inBase64 && (!f.plain || bytes.IndexByte(text, '/') >= 0):
		urlSafe := append(make([]byte, 0, len(text)+gramPadding), text...)
		for i, c := range urlSafe {
			if c == '+' || c == '/' {
				urlSafe[i] = "-_"[base64Digit(c)-62]
			}
		}
		add(outline{chars: urlSafe})
	case !f.plain && !f.large && containsAny(text, introducers):
		// What looks like an escape in a value is decoded too, by the layers that its printing leaves over.
		for depth := range maxDepth + 1 {
			add(projected(text, depth))
		}
	}
	return outlines
}

func filtered(text []byte) outline {
	if !containsAny(text, dropped) {
		return outline{chars: text}
	}
	chars, ends, n := make([]byte, len(text)+gramPadding), make([]uint32, len(text)), 0
	for i, c := range text {
		if chars[n], ends[n] = c, uint32(i+1); !dropped.has(c) {
			n++
		}
	}
	return outline{chars: chars[:n], ends: ends[:n]}
}

func projected(text []byte, depth int) outline {
	var p projection
	p.project(text, 0, len(text), depth)
	o := outline{chars: p.chars, ends: make([]uint32, len(p.chars))}
	for i := range o.ends {
		o.ends[i] = uint32(p.endOf(i))
	}
	return o
}

// endOf returns the offset in the form's text[first:last] at which character i ends.
func (o *outline) endOf(i int) int {
	if o.ends == nil {
		return i + 1
	}
	return int(o.ends[i])
}

// measure sets least. A backslash just before a match may hide its first character.
func (o *outline) measure(f *form) {
	if f.fragment == 0 {
		if len(o.chars) > 1 && isBlankEscape(o.chars[0]) {
			o.dropFirst()
		}
		o.least = len(o.chars)
		return
	}
	// A fragment that fits between two characters shows only those in between.
	o.least = min(f.fragment, len(o.chars))
	for before, start := -1, 0; before < len(o.ends) && o.ends != nil; before++ {
		if before >= 0 {
			start = int(o.ends[before])
		}
		for ; o.least > 0 && before+o.least <= len(o.ends); o.least-- {
			end := f.last - f.first
			if after := before + o.least; after < len(o.ends) {
				end = int(o.ends[after]) - 1
			}
			if end-start < f.fragment {
				break
			}
		}
	}
	o.least = min(len(o.chars), max(minOutline, o.least-1))
}

func (o *outline) dropFirst() {
	if o.ends == nil {
		o.ends = make([]uint32, len(o.chars))
		for i := range o.ends {
			o.ends[i] = uint32(i + 1)
		}
	}
	o.chars, o.ends = o.chars[1:], o.ends[1:]
}
