package mask

import (
	"bytes"
	"iter"
	"strings"
)

// This file reads the rows of od -c, od -a and hexdump -c, which have a cell for each character.

// cellWidth is that of each byte in a row of od -c.
const cellWidth = 4

// A cellLayout tells the rows of characters from those in octal that od may put between them.
type cellLayout struct {
	column   int
	noOffset bool
}

// readCharacters decodes the line that starts at an offset if it is a row of cells, and returns the start of the next.
func (d *dumpReader) readCharacters(line int) (next int, ok bool) {
	const widestLabel = 64
	one := &d.decodings[len(notations)]
	start, label := len(one.bytes), d.text[line:min(len(d.text), line+widestLabel)]
	if end := bytes.IndexByte(label, '\n'); end >= 0 {
		label = label[:end]
	}
	goesOn := start > 0
	if !goesOn && !bytes.Contains(label, []byte("   ")) {
		return 0, false
	}
	for at := range d.cellStarts(line, label) {
		end, spacedOut := d.readCells(one, at)
		end = d.pastTextOfCells(end, one.bytes[start:], one.cells[start:])
		if end == len(d.text) && spacedOut > 0 {
			d.unfinished = min(d.unfinished, at)
		}
		layout := cellLayout{at - line, label[0] == ' '}
		aligned := goesOn && layout == d.cellLayout && end > at
		if next = d.lineEndAt(end); next > 0 && (aligned || spacedOut >= minCells) {
			d.cellLayout = layout
			return next, true
		}
		one.bytes, one.cells = one.bytes[:start], one.cells[:start]
	}
	return 0, false
}

// pastTextOfCells returns the end of the column of text that od's z puts after the cells of data, if it has.
func (d *dumpReader) pastTextOfCells(at int, data []byte, cells []cell) int {
	const opening = "  >"
	if len(data) == 0 || !bytes.HasPrefix(d.text[at:], []byte(opening)) {
		return at
	}
	// Blank cells fill up the last row.
	end, ok := d.readAsText(at+len(opening), bytes.TrimRight(data, " "), cells)
	if !ok {
		return at
	}
	end = len(d.text) - len(bytes.TrimLeft(d.text[end:], " "))
	return min(end+len("<"), len(d.text))
}

// cellStarts yields where the cells may begin in a line that starts with label.
func (d *dumpReader) cellStarts(line int, label []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		// Under a row in another format, blanks take the offset's place.
		blanks := len(label) - len(bytes.TrimLeft(label, " "))
		if under := d.column.end - cellWidth; 0 < under && under < blanks && !yield(line+under) {
			return
		}
		for i, c := range label {
			afterWord := i == 0 || label[i-1] != ' '
			if c == ' ' && afterWord && !yield(line+i) {
				return
			}
		}
	}
}

// lineEndAt returns the start of the next line if the line or the text ends at an offset, or else 0.
func (d *dumpReader) lineEndAt(at int) int {
	if at == len(d.text) {
		return at
	}
	return d.lineBreakAt(at)
}

// readCells decodes cells from an offset for as long as there are any. spacedOut counts those of one character.
func (d *dumpReader) readCells(one *decoding, at int) (end, spacedOut int) {
	limit := min(len(d.text), at+maxCells*cellWidth)
	for row := at; at < limit && d.text[at] == ' '; {
		if at+cellWidth > len(d.text) {
			return len(d.text), spacedOut
		}
		shown := bytes.TrimLeft(d.text[at:at+cellWidth], " ")
		value, ok := characterCell(shown)
		if !ok {
			break
		}
		if len(shown) == 1 {
			spacedOut++
		}
		end := at + cellWidth
		if value == '\\' && end < len(d.text) {
			value, end = d.cellInJSON(shown, end)
		}
		one.bytes = append(one.bytes, value)
		start := at + cellWidth - max(1, len(shown))
		one.cells = append(one.cells, cell{number: span{start, end}, row: row, offset: true})
		at = end
	}
	return at, spacedOut
}

// cellInJSON returns the byte and the end of a cell that seems to show a backslash and to end at an offset.
// In a JSON string that may be the first half of an escape.
func (d *dumpReader) cellInJSON(shown []byte, end int) (byte, int) {
	switch next := d.text[end]; {
	case len(shown) == 1 && (next == '"' || next == '\\'):
		return next, end + 1
	case len(shown) == 2 && alnums.has(next):
		return readUnit([]byte{'\\', next}, 0, 1).ascii(), end + 1
	}
	return '\\', end
}

// controlNames are what od -a calls the bytes from zero to the space.
const controlNames = "nulsohstxetxeotenqackbel bs ht nl vt ff cr so si" +
	"dledc1dc2dc3dc4naksynetbcan emsubesc fs gs rs us sp"

// characterCell returns the byte that a cell shows, given without its padding.
func characterCell(shown []byte) (value byte, ok bool) {
	switch len(shown) {
	case 0:
		return ' ', true
	case 1:
		return shown[0], shown[0] > ' '
	}
	if shown[0] == '\\' {
		u := readUnit(shown, 0, 1)
		return u.ascii(), u.end == len(shown)
	}
	if len(shown) == 3 && consistsOf(shown, digits) {
		u := readUnit(append([]byte{'\\'}, shown...), 0, 1)
		return u.ascii(), u.end == 4
	}
	const width = 3
	for i := 0; i < len(controlNames) && lowers.has(shown[0]); i += width {
		if strings.TrimPrefix(controlNames[i:i+width], " ") == string(shown) {
			return byte(i / width), true
		}
	}
	return 0, false
}
