package mask

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	// blockSize is how many bytes of text one mark can describe.
	blockSize = 32
	// gramPadding lets a gram be loaded as eight bytes wherever it starts.
	gramPadding = 8
)

// A projection is a stretch of text with its escapes decoded and the dropped
// bytes left out, and the way back from each character to the text.
type projection struct {
	text  []byte
	chars []byte
	marks []mark
	// base is the offset in the text that the marks count from.
	base int
	// escapes are the stretches of text in which something was decoded, and layered those with two layers.
	escapes, layered []span
	// coloured says that there was a colour code.
	coloured bool
	// cursor is the mark after the one that source used last.
	cursor int
	// copyBlocks takes a byte at a step up to the offset singlyUntil. wait is how far ahead it last set that.
	singlyUntil, wait int
}

// A mark says where the characters from index on came from: from the bytes
// after offset whose bits are set in kept, or else from an escape that ends at offset.
type mark struct{ offset, index, kept uint32 }

// uncounted stands for the kept bits of a whole block, where they were not worth noting.
const uncounted = ^uint32(0)

type span struct{ start, end int }

// escapeMargin is how far round an escape the text is also read as it stands.
const escapeMargin = 64

// project fills p from text[from:to], through depth layers of escapes. It
// returns where it stopped, which is past to if an escape runs on.
func (p *projection) project(text []byte, from, to, depth int) int {
	p.text, p.base, p.marks, p.cursor = text, from, p.marks[:0], 0
	p.escapes, p.layered, p.coloured, p.singlyUntil = p.escapes[:0], p.layered[:0], false, 0
	// No escape is shorter than what it stands for, and a block is written whole.
	p.chars = slices.Grow(p.chars[:0], to-from+maxEscape+packingRoom)
	at := from
	for at < to {
		if at = p.copyPlain(text, at, to, depth > 0); at < to {
			at = p.copyEscapes(text, at, to, depth)
		}
		// One escape often follows another.
		for at < to && depth > 0 && introducers.has(text[at]) && text[at-1] != '\\' {
			at = p.copyEscapes(text, at, to, depth)
		}
	}
	return at
}

// mayBeEscaped reports whether text[at] needs more than keeping or dropping.
func mayBeEscaped(text []byte, at int) bool {
	if at > 0 && text[at-1] == '\\' && needsDecoding(text[at]) {
		return true
	}
	return mayIntroduce(text[at], text[min(at+1, len(text)-1)])
}

// needsDecoding reports whether a backslash and c are more than dropped.
// The commonest escapes are not: \n, \r and \t vanish, and so do \" and \\.
func needsDecoding(c byte) bool {
	if interruptsEscape := isBreak(c) || c == 0; interruptsEscape {
		return true
	}
	return !dropped.has(c) && !isBlankEscape(c)
}

// mayIntroduce reports whether c and next can begin an escape that has no backslash.
func mayIntroduce(c, next byte) bool {
	switch c {
	case '%':
		return !formatVerbs.has(next)
	case '&':
		return next != ' ' && next != '&'
	}
	return c == escape
}

// formatVerbs often follow a percent sign, and begin no escape.
var formatVerbs = byteSet{
	1<<' ' | 1<<'.' | 1<<'-',
	1<<('s'-64) | 1<<('v'-64) | 1<<('q'-64) | 1<<('w'-64) | 1<<('T'-64) | 1<<('x'-64),
}

func isKept(text []byte, at int) bool {
	escapedBlank := at > 0 && text[at-1] == '\\' && isBlankEscape(text[at])
	return !dropped.has(text[at]) && !escapedBlank
}

// shownCount returns how many bytes of text a projection that decodes nothing keeps.
func shownCount(text []byte) (n int) {
	for at := range text {
		n += int(bitIf(isKept(text, at), 1))
	}
	return n
}

// copyEscapes projects the escape that text[at] is part of, and perhaps more of its kind, and returns where it stopped.
func (p *projection) copyEscapes(text []byte, at, to, depth int) int {
	start := at - int(bitIf(at > 0 && text[at-1] == '\\', 1))
	if text[start] == '%' || text[start] == '\\' {
		if end := p.copyHexEscapes(text, start, to); end > start {
			return end
		}
	}
	return p.decode(text, at, depth)
}

// decode projects the escape that text[at] is part of, or else that byte, and returns its end.
func (p *projection) decode(text []byte, at, depth int) int {
	start, u := at-1, unit{}
	if at > 0 && text[start] == '\\' {
		u = readUnit(text, start, depth)
	}
	if u.end <= at {
		start, u = at, readUnit(text, at, depth)
	}
	p.marks = append(p.marks, mark{offset: uint32(u.end - p.base), index: uint32(len(p.chars))})
	if !dropped.has(u.ascii()) {
		p.chars = u.appendTo(p.chars)
	}
	if u.end-start > 1 {
		p.escapes, p.coloured = appendNear(p.escapes, span{start, u.end}), p.coloured || u.kind == colourUnit
	}
	if u.layers > 1 {
		p.layered = appendNear(p.layered, span{start, u.end})
	}
	return u.end
}

// copyHexEscapes is decode's short cut through a run of %NN, \xNN and \uNNNN, as in a URL or in JSON.
func (p *projection) copyHexEscapes(text []byte, from, to int) (end int) {
	for end = from; end < to && end+longestHexEscape <= len(text); {
		value, length := hexEscape((*[longestHexEscape]byte)(text[end : end+longestHexEscape]))
		if length == 0 {
			break
		}
		end += length
		p.marks = append(p.marks, mark{offset: uint32(end - p.base), index: uint32(len(p.chars))})
		if isRune := length >= len(`\uNNNN`); isRune && value >= utf8.RuneSelf {
			p.chars = utf8.AppendRune(p.chars, value)
			continue
		}
		// Whether it is dropped is a matter of chance, so no branch decides that.
		n := len(p.chars)
		p.chars = append(p.chars, byte(value))
		p.chars = p.chars[:n+int(bitIf(!dropped.has(byte(value)), 1))]
	}
	if end > from {
		p.escapes = appendNear(p.escapes, span{from, end})
	}
	return end
}

// longestHexEscape has the second backslash that a string within a string gets.
const longestHexEscape = len(`\\uNNNN`)

// hexEscape returns the value and the length of the escape with which text starts. The length is 0 if there is
// none, or if it may be the outer of two layers.
func hexEscape(text *[longestHexEscape]byte) (value rune, length int) {
	two := func(at int) rune { return rune(hexDigit(text[at])<<4 | hexDigit(text[at+1])) }
	switch {
	case text[0] == '%':
		value, length = two(1), len("%NN")
	case string(text[:2]) == `\x`:
		value, length = two(2), len(`\xNN`)
	case string(text[:3]) == `\\x`:
		value, length = two(3), len(`\\xNN`)
	case string(text[:2]) == `\u`:
		value, length = two(2)<<8|two(4), len(`\uNNNN`)
	case string(text[:3]) == `\\u`:
		value, length = two(3)<<8|two(5), len(`\\uNNNN`)
	}
	if !utf8.ValidRune(value) || value <= 0xff && introducers.has(byte(value)) {
		return 0, 0
	}
	return value, length
}

// appendNear appends a stretch of escapes, or joins it to the last if their margins would meet.
func appendNear(stretches []span, next span) []span {
	if n := len(stretches); n > 0 && next.start-stretches[n-1].end <= 2*escapeMargin {
		stretches[n-1].end = next.end
		return stretches
	}
	return append(stretches, next)
}

// layers returns how deep the deepest escape was.
func (p *projection) layers() int { return min(1, len(p.escapes)) + min(1, len(p.layered)) }

// source returns the offset in the text at which character i ends, and how many
// more characters the same escape gave.
func (p *projection) source(i int) (end, following int) {
	// Callers mostly move a little at a time.
	next := max(1, min(p.cursor, len(p.marks)))
	for int(p.marks[next-1].index) > i {
		next--
	}
	for next < len(p.marks) && int(p.marks[next].index) <= i {
		next++
	}
	p.cursor = next
	m, last := p.marks[next-1], len(p.chars)
	if next < len(p.marks) {
		last = int(p.marks[next].index)
	}
	if m.kept == 0 {
		return p.base + int(m.offset), last - i - 1
	}
	if m.kept == uncounted && last-int(m.index) < blockSize {
		m.kept = keptBits(p.text, p.base+int(m.offset))
		p.marks[next-1] = m
	}
	return p.base + int(m.offset) + nthBit(m.kept, i-int(m.index)) + 1, 0
}

// nthBit returns the place of the set bit that has n others below it.
func nthBit(set uint32, n int) (place int) {
	for width := blockSize / 2; width > 0; width /= 2 {
		further := place + width
		place += width * int(bitIf(bits.OnesCount32(set&(1<<(further&31)-1)) <= n, 1))
	}
	return place
}

// keptBits returns a bit for each kept byte of the block at an offset.
func keptBits(text []byte, at int) (kept uint32) {
	for i := range blockSize {
		kept |= uint32(bitIf(isKept(text, at+i), 1)) << i
	}
	return kept
}

// endsInEscape reports whether an escape lies at or after the last character.
func (p *projection) endsInEscape() bool {
	return len(p.escapes) > 0 && p.escapes[len(p.escapes)-1].end >= p.endOf(len(p.chars)-1)
}

// endOf returns the offset in the text at which character i ends; for -1, where the projection began.
func (p *projection) endOf(i int) int {
	if i < 0 {
		return p.base
	}
	end, _ := p.source(i)
	return end
}
