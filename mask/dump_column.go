package mask

import (
	"bytes"
	"unicode/utf8"
)

// This file ties the column of text at the right of a dump to the numbers at its left.

// findColumn looks after the row's first count numbers, which gave the bytes from start on, for the same
// bytes as text. That text may begin with what was taken for more numbers: those bytes are then removed.
func (d *dumpReader) findColumn(one *decoding, start, count int) (end int, ok bool) {
	length := len(one.bytes)
	for kept := count; kept > max(0, count-maxMistaken); kept-- {
		last := d.row.numbers[kept-1]
		for one.cells[length-1].number.end > last.end {
			length--
		}
		if end, ok = d.readColumn(last.end, one.bytes[start:length], one.cells[start:length]); ok {
			one.truncate(length)
			return end, true
		}
		if d.row.listed && !d.row.offset {
			break
		}
	}
	for i := start; i < len(one.cells); i++ {
		one.cells[i].char = span{}
	}
	return 0, false
}

// readColumn reports whether blanks and then data as text follow an offset, and notes where each byte is shown.
func (d *dumpReader) readColumn(from int, data []byte, cells []cell) (end int, ok bool) {
	at := d.pastColours(from)
	blanksFrom := at
	for at < len(d.text) && d.text[at] == ' ' {
		at = d.pastColours(at + 1)
	}
	if at == blanksFrom || at == len(d.text) {
		return 0, false
	}
	// The text's own leading spaces have gone with the blanks.
	spaces := len(data) - len(bytes.TrimLeft(data, " "))
	if end, ok = d.readAsText(at, data[spaces:], cells[spaces:]); ok && spaces < len(data) {
		return end, true
	}
	if c := d.text[at]; c == '|' || c == '>' {
		at++
	}
	return d.readAsText(at, data, cells)
}

// readAsText reports whether the text at an offset shows data a character a byte, as far as the text goes.
func (d *dumpReader) readAsText(at int, data []byte, cells []cell) (end int, ok bool) {
	end, ok = d.readThrough(1, at, data, cells)
	if !ok && bytes.IndexByte(d.text[at:end], '\\') >= 0 {
		return d.readThrough(maxDepth, at, data, cells)
	}
	return end, ok
}

// readThrough is readAsText for up to so many layers of JSON string. If it fails, it returns how far it looked.
func (d *dumpReader) readThrough(depth, at int, data []byte, cells []cell) (end int, ok bool) {
	for i := range data {
		if at = d.pastColours(at); at == len(d.text) {
			cells[i].char = span{}
			continue
		}
		width, ok := d.shownAs(at, depth, data[i:])
		if !ok {
			return at + 1, false
		}
		cells[i].char = span{at, at + width}
		at += width
	}
	rest := bytes.TrimLeft(d.text[d.pastColours(at):], " ")
	return at, len(rest) == 0 || afterColumn.has(rest[0])
}

// shownAs returns how many bytes of the text at an offset show data[0], if they do.
func (d *dumpReader) shownAs(at, depth int, data []byte) (width int, ok bool) {
	c, want := d.text[at], data[0]
	if c == '\\' {
		// In a JSON string a quote or a backslash is escaped. Two backslashes may also be just that.
		u, mayBeBare := readUnit(d.text, at, depth), depth == 1 && bytes.HasPrefix(data, []byte(`\\`))
		if u.ascii() == want && !mayBeBare && u.end > at+1 {
			return u.end - at, true
		}
	}
	switch {
	case want == ' ' && d.lineBreakAt(at) > 0:
		return 0, true // trailing spaces have been trimmed
	case want == ' ':
		return 1, c == ' ' || c == '.'
	case want > ' ' && want < 0x7f:
		return 1, c == want
	case c >= utf8.RuneSelf:
		_, width = utf8.DecodeRune(d.text[at:])
		return width, true
	case c == '<' && want == 0:
		return 0, true // od fills up a last word
	}
	return 1, c == '.'
}

// afterColumn is what may close a column of text: a bracket, the line, or the JSON string round it.
var afterColumn = byteSet{breakBits | 1<<'<' | 1<<'"', backslashBit | 1<<('|'-64)}
