package mask

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// This file reads the rows of od -c, od -a and hexdump -c, which have a cell for each character.

// cellWidth is that of each byte in a row of od -c.
const cellWidth = 4

// A cellLayout tells the rows of characters from those in octal that od may put between them.
type cellLayout struct {
	column   int
	noOffset bool
}

// isUnder reports whether a row goes on from the one above. The first row has before it whatever else began its line.
func (l cellLayout) isUnder(above cellLayout, cells cellTally) bool {
	hasMovedLeft := l.column <= macOSOffsetWidth && l.column < above.column
	return l == above || hasMovedLeft && cells.all > 0 && !cells.mayBeNumbers()
}

// A cellTally counts the cells of a row that are not blank.
type cellTally struct {
	// spacedOut have one character, and noNumber anything but digits.
	all, spacedOut, noNumber int
}

func (t cellTally) mayBeNumbers() bool { return t.noNumber == 0 && t.spacedOut < min(minCells, t.all) }

// readCharacters decodes the row of cells, if any, that ends the line which starts at an offset. It returns the text
// from there to the next line. A row that may as well be one of numbers is decoded too, but is not ok.
func (d *dumpReader) readCharacters(line int) (row span, ok bool) {
	one := &d.decodings[len(notations)]
	start := len(one.bytes)
	goesOn := start > 0
	label := d.labelAt(line, goesOn)
	for at := range d.cellStarts(line, label) {
		if !d.mayStartRow(at) {
			continue
		}
		end, cells := d.readRowOfCells(one, at, 0)
		// Beside -td1, od spaces the cells out to the width of those numbers.
		isBrokenOff := at < end && end < at+maxCells*cellWidth && d.lineEndAt(end) == 0
		if isBrokenOff && bytes.HasPrefix(d.text[at+cellWidth:], []byte("  ")) {
			one.truncate(start)
			end, cells = d.readRowOfCells(one, at, 1)
		}
		if end == len(d.text) && cells.all > 0 {
			d.unfinished = min(d.unfinished, at)
		}
		layout, mayBeNumbers := cellLayout{at - line, label[0] == ' '}, cells.mayBeNumbers()
		endsOtherRow := mayBeNumbers && at-line >= cellWidth && d.text[at-cellWidth] == ' '
		aligned := goesOn && end > at && layout.isUnder(d.cellLayout, cells)
		switch next := d.lineEndAt(end); {
		case next > 0 && (aligned || cells.all >= minCells && !endsOtherRow):
			d.cellLayout = layout
			return span{at, next}, !mayBeNumbers
		case next > 0 && cells.spacedOut > 0 && d.isRowAfterOffset(at, end): // however many of its cells are blank
			d.cellLayout = layout
			return span{at, next}, cells.noNumber > 0
		case end-at >= maxCells*cellWidth && cells.all >= minCells && !mayBeNumbers:
			d.cellLayout = cellLayout{noOffset: true} // the rest of a very long row is read as the next
			return span{at, end}, true
		}
		one.truncate(start)
		if cells.all >= maxCells {
			break // too long a row, wherever it starts
		}
	}
	return span{}, false
}

// isRowAfterOffset reports whether the cells from start to end are several, and follow od's own offset.
func (d *dumpReader) isRowAfterOffset(start, end int) bool {
	label := bytes.TrimSuffix(d.text[:start], []byte(" ")) // as on macOS
	hasOffset := len(label) >= odOffsetDigits && consistsOf(label[len(label)-odOffsetDigits:], digits)
	return hasOffset && end-start >= minCells*cellWidth
}

// readRowOfCells is readCells, and goes past a column of text, or to the end of the text if that cuts a line break.
func (d *dumpReader) readRowOfCells(one *decoding, at, gap int) (end int, cells cellTally) {
	start := len(one.bytes)
	end, cells = d.readCells(one, at, gap)
	if end = d.pastTextOfCells(end, one.bytes[start:], one.cells[start:]); d.endsAmidLineBreak(end) {
		end = len(d.text)
	}
	return end, cells
}

// mayStartRow spares the words of other dumps a reading: a cell starts with a space, and does not end amid a word.
func (d *dumpReader) mayStartRow(at int) bool {
	end := at + cellWidth
	if end >= len(d.text) {
		return true
	}
	endsAmidWord := alnums.has(d.text[end-1]) && alnums.has(d.text[end])
	return d.text[at] == ' ' && !endsAmidWord
}

// labelAt returns the start of a line, as far as its cells may begin. That is past a
// long margin only if cells show there, did in the row that it goes on from, or are yet to come.
func (d *dumpReader) labelAt(line int, goesOn bool) []byte {
	const usual = 64
	label := d.lineUpTo(line, maxMargin+usual)
	isUnderLateCells := goesOn && d.cellLayout.column >= usual-cellWidth
	if isUnderLateCells || line+len(label) == len(d.text) {
		return label
	}
	for at := usual; at < len(label); at += signStride {
		if inCells(d.text, line+at) {
			return label
		}
	}
	return label[:min(len(label), usual)]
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
		if d.isBlankOffsetOfMacOS(line, blanks) && !yield(line+macOSOffsetWidth) {
			return
		}
		for i, c := range label {
			afterWord := i == 0 || label[i-1] != ' '
			if c != ' ' || !afterWord {
				continue
			}
			// The od of macOS has a space more after its offset.
			if i > 0 && !yield(line+i+1) || !yield(line+i) || i == 0 && !yield(line+1) {
				return
			}
			// The row above is no guide if there is a margin, or if it starts a JSON string.
			padding := len(label) - len(bytes.TrimLeft(label[i:], " ")) - (cellWidth - 1)
			if d.column.end > 0 && padding > i+1 && !yield(line+padding) {
				return
			}
		}
	}
}

// macOSOffsetWidth is where the cells start in a row from the od of macOS, also if blanks take the offset's place.
const macOSOffsetWidth = 8

// isBlankOffsetOfMacOS reports whether the blanks with which a line starts are that, and not two cells.
// Such a row is filled up to sixteen cells, unless the end of the text has been trimmed.
func (d *dumpReader) isBlankOffsetOfMacOS(line, blanks int) bool {
	const cellsInRow = 16
	if blanks <= macOSOffsetWidth {
		return false
	}
	one := &d.decodings[len(notations)]
	start := len(one.bytes)
	d.readCells(one, line+macOSOffsetWidth, 0)
	isFull := len(one.bytes)-start == cellsInRow
	one.truncate(start)
	return isFull || start > 0 && d.cellLayout == cellLayout{macOSOffsetWidth, true}
}

// readCells decodes cells from an offset, with gap spaces between them, for as long as there are any.
func (d *dumpReader) readCells(one *decoding, at, gap int) (end int, cells cellTally) {
	limit := min(len(d.text), at+maxCells*cellWidth)
	for row := at; at < limit && d.text[at] == ' '; {
		if at > row {
			at += gap
		}
		if at+cellWidth > len(d.text) {
			return len(d.text), cells
		}
		shown := d.shownInCell(at)
		text := d.text[shown.start:shown.end]
		value, ok := characterCell(text)
		isUnpaddedRune := shown.start == at+1 && len(text) == cellWidth-1 && !isASCII(text) // od pads those
		switch {
		case string(text) == restOfRune:
			value = d.nextOfRune(one.cells)
		case isUnpaddedRune:
			return at, cells
		case !utf8.FullRune(text) && len(text) > 0 && shown.end == len(d.text):
			cells.all++
			return len(d.text), cells
		case !ok:
			return at, cells
		case value == '\\' && shown.end < len(d.text):
			value, shown.end = d.cellInJSON(text, shown.end)
		}
		if len(text) > 0 {
			cells.all++
			cells.spacedOut += int(bitIf(len(text) == 1, 1))
			cells.noNumber += int(bitIf(!digits.has(text[0]), 1))
		}
		one.bytes = append(one.bytes, value)
		shown.start, at = min(shown.start, shown.end-1), shown.end
		one.cells = append(one.cells, cell{number: shown, row: row, offset: true})
	}
	return at, cells
}

// restOfRune fills the cells of a character's later bytes in the od of macOS, which shows the character in the first.
const restOfRune = "**"

// shownInCell returns the cell at an offset without its padding. A character beyond ASCII may take more or less room.
func (d *dumpReader) shownInCell(at int) span {
	start := at + 1
	for start < at+cellWidth && d.text[start] == ' ' {
		start++
	}
	if unpadded := start == at+1; unpadded || start == len(d.text) || d.text[start] < utf8.RuneSelf {
		return span{start, at + cellWidth}
	}
	if !utf8.FullRune(d.text[start:]) {
		return span{start, len(d.text)}
	}
	_, size := utf8.DecodeRune(d.text[start:])
	return span{start, start + size}
}

// nextOfRune returns the byte that a restOfRune stands for after some cells.
func (d *dumpReader) nextOfRune(cells []cell) byte {
	place := 1
	for _, c := range slices.Backward(cells[max(0, len(cells)-2*utf8.UTFMax):]) {
		switch shown := d.text[c.number.start:c.number.end]; {
		case string(shown) == restOfRune:
			place++
		case place < len(shown):
			return shown[place]
		}
	}
	return utf8.RuneSelf
}

// cellInJSON returns the byte and the end of a cell that seems to show a backslash and to end at an offset.
// In a JSON string that may be the first half of an escape.
func (d *dumpReader) cellInJSON(shown []byte, end int) (byte, int) {
	// A string within a string has two backslashes more.
	for _, more := range [...]string{`\\`, ""} {
		last := end + len(more)
		if last >= len(d.text) || string(d.text[end:last]) != more {
			continue
		}
		switch next := d.text[last]; {
		case len(shown) == 1 && (next == '"' || next == '\\'):
			return next, last + 1
		case len(shown) == 2 && alnums.has(next):
			return readUnit([]byte{'\\', next}, 0, 1).ascii(), last + 1
		}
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
	if shown[0] >= utf8.RuneSelf {
		return shown[0], utf8.Valid(shown)
	}
	if shown[0] == '\\' {
		u := readUnit(shown, 0, 1)
		return u.ascii(), u.end == len(shown)
	}
	if len(shown) == 3 && consistsOf(shown, digits) {
		octal, err := strconv.ParseUint(string(shown), 8, 8)
		hasOwnCell := ' ' <= octal && octal <= '~'
		return byte(octal), err == nil && !hasOwnCell
	}
	if string(shown) == "del" {
		return 0x7f, true
	}
	const width = 3
	for i := 0; i < len(controlNames) && lowers.has(shown[0]); i += width {
		if strings.TrimPrefix(controlNames[i:i+width], " ") == string(shown) {
			return byte(i / width), true
		}
	}
	return 0, false
}
