package mask

import (
	"bytes"
	"iter"
	"slices"
)

// An outline is what a form looks like in a projection.
type outline struct {
	chars []byte
	// drops are the offsets, in order, of the bytes of the form's text[first:last] that left no character.
	drops []uint32
	// cursor counts the drops before the character that endOf was last asked about.
	cursor int
}

// An outliner makes outlines in memory that it uses again.
type outliner struct {
	outline
	projection projection
}

// outlines yields each way in which a form may project. Most have one. An outline is valid until the next.
func (m *outliner) outlines(f *form) iter.Seq[*outline] {
	return func(yield func(*outline) bool) {
		text := f.text[f.first:f.last]
		first := m.filtered
		if f.encoding == inBase64 || f.encoding == inHex {
			first = m.withoutPluses
		}
		if !yield(first(text)) {
			return
		}
		if f.encoding == inBase64 && (!f.plain || bytes.IndexByte(text, '/') >= 0) {
			yield(m.urlSafe(text))
			return
		}
		if !f.mayHoldEscapes() {
			return
		}
		// What looks like an escape in a value is decoded too, by the layers that its printing leaves over.
		for depth := range maxDepth + 1 {
			length := len(m.chars)
			if o := m.projected(text, depth); len(o.chars) != length && !yield(o) {
				return
			}
		}
	}
}

// mayHoldEscapes reports whether f has bytes that a projection could take for an escape.
// In a large form they are too few to matter.
func (f *form) mayHoldEscapes() bool { return !f.plain && !f.large && containsAny(f.text, introducers) }

func (m *outliner) reset(length int) {
	m.chars, m.drops, m.cursor = slices.Grow(m.chars[:0], length+gramPadding)[:length], m.drops[:0], 0
}

func (m *outliner) filtered(text []byte) *outline {
	m.reset(len(text))
	chars, n := m.chars, 0
	for i, c := range text {
		if dropped.has(c) {
			m.drops = append(m.drops, uint32(i))
			continue
		}
		chars[n] = c
		n++
	}
	m.chars = chars[:n]
	return &m.outline
}

// withoutPluses is filtered for base64 and hex, of which nothing else is dropped.
func (m *outliner) withoutPluses(text []byte) *outline {
	m.reset(len(text))
	m.chars = m.chars[:0]
	for at := 0; ; at++ {
		stretch, _, found := bytes.Cut(text[at:], []byte("+"))
		if m.chars, at = append(m.chars, stretch...), at+len(stretch); !found {
			return &m.outline
		}
		m.drops = append(m.drops, uint32(at))
	}
}

func (m *outliner) urlSafe(text []byte) *outline {
	m.reset(len(text))
	for i, c := range text {
		switch c {
		case '+':
			c = '-'
		case '/':
			c = '_'
		}
		m.chars[i] = c
	}
	return &m.outline
}

func (m *outliner) projected(text []byte, depth int) *outline {
	p := &m.projection
	p.project(text, 0, len(text), depth)
	m.reset(len(p.chars))
	copy(m.chars, p.chars)
	at := 0
	for i := range len(p.chars) + 1 {
		next := len(text)
		if i < len(p.chars) {
			end, following := p.source(i)
			next = end - following - 1
		}
		for ; at < next; at++ {
			m.drops = append(m.drops, uint32(at))
		}
		at++
	}
	return &m.outline
}

// endOf returns the offset in the form's text[first:last] at which character i ends.
func (o *outline) endOf(i int) int {
	// Callers mostly move a little at a time.
	for o.cursor > 0 && int(o.drops[o.cursor-1])-(o.cursor-1) > i {
		o.cursor--
	}
	for o.cursor < len(o.drops) && int(o.drops[o.cursor])-o.cursor <= i {
		o.cursor++
	}
	return i + o.cursor + 1
}

// charsUpTo is charsBefore for an offset near the character that endOf was last asked about.
func (o *outline) charsUpTo(offset int) int {
	drops := o.cursor
	for drops < len(o.drops) && int(o.drops[drops]) < offset {
		drops++
	}
	return min(offset-drops, len(o.chars))
}

// charsBefore returns how many characters the bytes before an offset in text[first:last] give.
func (o *outline) charsBefore(offset int) int {
	offset = max(0, min(offset, len(o.chars)+len(o.drops)))
	drops, _ := slices.BinarySearch(o.drops, uint32(offset))
	return offset - drops
}

// measure returns how many characters any window consecutive bytes are sure to show, but no fewer than
// floor. It calls sparse with the characters of each stretch in which a window may show fewer than that.
func (o *outline) measure(window, floor int, sparse func(chars span)) (least int) {
	// A backslash just before a match may hide its first character.
	shown := window - 1
	least, stretch, last := shown, span{}, 0
	finish := func() {
		if stretch.end > 0 {
			sparse(span{o.charsBefore(stretch.start), o.charsBefore(stretch.end)})
		}
	}
	if shown < floor {
		sparse(span{0, len(o.chars)})
		return floor
	}
	for first, drop := range o.drops {
		for last < len(o.drops) && int(o.drops[last]-drop) < window {
			last++
		}
		if least = min(least, shown-(last-first)); shown-(last-first) >= floor {
			continue
		}
		if start := int(drop) - window; stretch.end == 0 || start > stretch.end {
			finish()
			stretch.start = start
		}
		stretch.end = int(drop) + window
	}
	finish()
	return max(least, floor)
}

// firstSure returns the first character that a match of the whole is sure to show: n after a backslash is not.
func (o *outline) firstSure() int {
	if len(o.chars) > 0 && isBlankEscape(o.chars[0]) {
		return 1
	}
	return 0
}
