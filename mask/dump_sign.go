package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// This file spots where a dump may be, which has to cost next to nothing in other text.

const (
	// signLength is how many digits and separators the shortest list has that can hold a match.
	signLength = 16
	// signStride is how much the portable code judges at a step: such a list has all of one step.
	signStride = 8
)

// firstSign returns the offset of the next sign of a dump before to, or else to.
// On a terminal, xxd, jq and Node colour each number, so there a row that follows a colour code is a sign too.
func (d *dumpReader) firstSign(to int, coloured bool) int {
	for at := max(d.read, d.sampled); coloured && at < to; at++ {
		skipped := bytes.IndexByte(d.text[at:to], escape)
		if skipped < 0 {
			break
		}
		at = d.pastColours(at + skipped)
		if at < len(d.text) && d.readRow(at) {
			if len(d.row.numbers) >= minCells || d.row.offset {
				return d.firstPlainSign(min(at, to))
			}
			at = d.row.end - 1
		}
	}
	return d.firstPlainSign(to)
}

// firstPlainSign returns the offset of the next sign before to that needs no colours, or else to.
func (d *dumpReader) firstPlainSign(to int) int {
	for limit := min(to, len(d.text)-8); d.sampled < limit; {
		sign := nextSign(d.text, d.sampled, limit)
		if sign >= limit {
			d.sampled = max(d.sampled, limit-signLength)
			break
		}
		at, likely := d.confirmSign(sign)
		if likely || inCells(d.text, at-signStride) { // octal cells may have passed for a list
			return max(sign, at)
		}
		// A list may begin straight after what ended the look.
		d.sampled = max(sign+1, min(sign+signStride, at), at-signStride)
	}
	return to
}

// highestInCell is the highest byte that follows the space with which a cell of od -c starts: that of \377.
const highestInCell = '3'

// startsCells reports whether text starts with four cells of od -c: the middle two not blank, and not all in octal.
func startsCells(text *[minCells * cellWidth]byte) bool {
	padded := false
	for at := 0; at < len(text); at += cellWidth {
		if text[at] != ' ' || text[at+1] > highestInCell {
			return false
		}
		padded = padded || text[at+1] == ' '
	}
	if !padded || text[2*cellWidth-1] <= ' ' || text[3*cellWidth-1] <= ' ' {
		return false
	}
	for cell := range slices.Chunk(text[:], cellWidth) {
		shown := bytes.TrimLeft(cell, " ")
		if _, ok := characterCell(shown); !ok && string(shown) != restOfRune && isASCII(shown) {
			return false
		}
	}
	return true
}

// inCells reports whether one of the eight bytes at an offset ends the second of four cells.
func inCells(text []byte, at int) bool {
	const before = 2*cellWidth - 1
	first := max(0, at-before)
	if first+signStride+signLength > len(text) {
		return false // the end of a text is read anyway
	}
	window := (*[signStride + signLength]byte)(text[first:])
	unlikeSpaces := func(at int) uint64 { return binary.LittleEndian.Uint64(window[at:]) ^ ' '*everyByte }
	starts := unlikeSpaces(0) | unlikeSpaces(cellWidth) | unlikeSpaces(2*cellWidth) | unlikeSpaces(3*cellWidth)
	likely := bytesBetween(starts, 0, 0) &^ bytesBetween(unlikeSpaces(before), 0, 0)
	for ; likely != 0; likely &= likely - 1 {
		if startsCells((*[signLength]byte)(window[bits.TrailingZeros64(likely)/8:])) {
			return true
		}
	}
	return false
}

// inList is what rows and lists of numbers are made of.
var inList = byteSet{
	hexDigits[0] | breakBits | 1<<' ' | 1<<'\t' | 1<<',' | 1<<'-' | 1<<'\'',
	hexDigits[1] | 1<<('x'-64),
}

// The classes of bytes that tell a list.
const (
	listClass   = iota
	numberClass // what a list has but its separators; outside listClass, what \n and \t are made of
	digitClass  // a decimal digit; with signClass, an x
	signClass   // a dash or a colon

	classWidth = 16
)

// classes has, for each class, a lane with a bit for each of classWidth bytes.
type classes uint64

func (c classes) of(class int) uint64 { return uint64(uint16(c >> (classWidth * class))) }

// A classTable holds the classes of a byte at each of four places.
type classTable [4][256]classes

var byteClasses = lazy[classTable]{fill: func(table *classTable) {
	for i := range 256 {
		c := byte(i)
		inNumber := inList.has(c) && c >= '-'
		for class, is := range [...]bool{
			listClass: inList.has(c), numberClass: inNumber || isInBlankEscape(c),
			digitClass: digits.has(c) || c == 'x', signClass: c == '-' || c == ':' || c == 'x',
		} {
			for place := range table {
				table[place][c] |= classes(bitIf(is, 1)) << (classWidth*class + place)
			}
		}
	}
}}

func (t *classTable) classesOf(text *[classWidth]byte) classes {
	four := func(c []byte) classes { return t[0][c[0]] | t[1][c[1]] | t[2][c[2]] | t[3][c[3]] }
	return four(text[0:]) | four(text[4:])<<4 | four(text[8:])<<8 | four(text[12:])<<12
}

// digitsEnd returns where the hex digits end that go on at an offset, with any x among them.
func digitsEnd(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		inNumber := bytesBetween(word, '0', '9') | bytesBetween(word|foldCase, 'a', 'f') | bytesBetween(word, 'x', 'x')
		if others := inNumber ^ topBits; others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for at < len(text) && inList.has(text[at]) && text[at] > '-' {
		at++
	}
	return at
}

// confirmSign looks round a sign for several numbers in a row, or an offset before one.
// It returns where to read from, or else how far it looked.
func (d *dumpReader) confirmSign(sign int) (end int, likely bool) {
	const before = 24
	if inCells(d.text, sign) || inCells(d.text, sign+signStride) {
		return sign, true
	}
	if d.indexNear(sign) {
		return sign, true
	}
	return d.confirmList(sign, d.listStart(sign, max(0, sign-before)))
}

// confirmList is confirmSign for the numbers from start on.
func (d *dumpReader) confirmList(sign, start int) (end int, likely bool) {
	const after = 512
	text := d.text
	afterColon := start > 0 && text[start-1] == ':' && text[start] == ' '
	if afterColon && d.followsOffset(start+1) {
		return sign, true
	}
	var run numberRun
	if start > 0 && wordBytes.has(text[start-1]) {
		run.width = maxWordDigits // a number that begins within a word counts for nothing
	}
	beforeSpace := 0 // the width of the last number, if a space ended it
	skims := d.index != nil && len(d.index.blind) == 0
	for end = start; end < min(len(text), sign+after); end++ {
		c := text[end]
		if !inList.has(c) {
			n := blankEscapeLength(text[end:])
			if n == 0 {
				break
			}
			c, end = '\n', end+n-1
		}
		if c > '-' {
			next := digitsEnd(text, end)
			run.width, end = run.width+next-end, next-1
			continue
		}
		if run.width == 0 {
			continue
		}
		isPrefixedWord := run.width == len("0x")+maxWordDigits && end-run.width >= start && text[end-run.width+1] == 'x'
		if isPrefixedWord { // as gdb shows eight bytes
			run.width = maxWordDigits
		}
		width := min(run.width, end-start)
		if c != ',' && isOffsetBefore(beforeSpace, width) && !isWidthOfATime(beforeSpace) {
			return sign, true
		}
		beforeSpace = width * int(bitIf(c == ' ', 1))
		run.endNumber(c)
		// Only a plain list can be skimmed: not one after an offset, nor hex with dashes.
		plain := c == ',' || run.wideWidth == 0 && !run.dashed
		switch isList := c == ',' || run.narrow >= minStrong-1; {
		case isList && skims && plain:
			if end, likely = d.skimList(start); likely || end > sign {
				return end, likely
			}
			// A wide number has ended the list short of the sign. It may be an offset, or come before another list.
			if end == start {
				end = digitsEnd(text, start) + 1
			}
			return d.confirmList(sign, end)
		case isList, run.wideDigits >= 2*minStrong && run.wideDigits > run.wideWidth:
			return sign, true
		}
	}
	return end, bytes.HasPrefix(text[end:], []byte(": ")) && d.followsOffset(end+2)
}

// isWidthOfATime reports whether so many digits are likely the seconds or milliseconds with which a log's lines start.
func isWidthOfATime(width int) bool { return width == 10 || width == 13 }

// listStart returns where the bytes of a list begin that go on to an offset, or about limit.
func (d *dumpReader) listStart(at, limit int) int {
	for ; at > limit; at-- {
		switch {
		case at > 2 && blankEscapeLength(d.text[at-3:at]) == len(`\\n`):
			at -= 2
		case at > 1 && blankEscapeLength(d.text[at-2:at]) > 0:
			at--
		case !inList.has(d.text[at-1]):
			return at
		}
	}
	return at
}

// A numberRun counts the numbers in a row that could be one dump's: narrow ones, or wide ones of one width in one line.
type numberRun struct {
	// width is that of the number being read.
	width                         int
	narrow, wideDigits, wideWidth int
	dashed                        bool
}

func (r *numberRun) endNumber(separator byte) {
	width := r.width
	switch r.width = 0; {
	case width > maxWordDigits, separator == '-' && width > 2:
		*r = numberRun{}
	case width <= byteDigits:
		r.narrow, r.wideDigits, r.dashed = r.narrow+1, 0, r.dashed || separator == '-'
	case width == r.wideWidth && r.wideDigits > 0:
		r.wideDigits += width
	default:
		r.narrow, r.wideDigits, r.wideWidth = 0, width, width
	}
	if isBreak(separator) && r.wideDigits == width {
		r.wideDigits = 0
	}
}
