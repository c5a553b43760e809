package mask

import (
	"bytes"
	"encoding/binary"
)

// This file spots where a dump may be, which has to cost next to nothing in other text.

const (
	// signLength is how many digits and separators the shortest list has that can hold a match.
	signLength = 16
	// signStride is how far apart the portable code samples: such a list has eight bytes at some multiple of it.
	signStride = 10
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
		if likely {
			return max(sign, at)
		}
		d.sampled = max(sign+8, at-signStride)
	}
	return to
}

// looksSpacedOut reports whether eight bytes are two characters with three spaces to each, as in od -c.
func looksSpacedOut(word uint64) bool {
	const low, high = 0x7f * everyByte, 0x80 * everyByte
	other := word ^ ' '*everyByte
	other = (other&low + low | other) & high
	half := uint32(other)
	return half == uint32(other>>32) && half != 0 && half&(half-1) == 0
}

func (d *dumpReader) spacedOutAt(at int) bool {
	return at >= 0 && at+8 <= len(d.text) && looksSpacedOut(binary.LittleEndian.Uint64(d.text[at:]))
}

// inList is what rows and lists of numbers are made of.
var inList = byteSet{
	hexDigits[0] | breakBits | 1<<' ' | 1<<'\t' | 1<<',' | 1<<'-' | 1<<'\'',
	hexDigits[1] | 1<<('x'-64),
}

// confirmSign looks round a sign for several numbers in a row, or an offset before one.
// It returns where to read from, or else how far it looked.
func (d *dumpReader) confirmSign(sign int) (end int, likely bool) {
	const before, after = 24, 512
	if d.spacedOutAt(sign) && (d.spacedOutAt(sign+cellWidth) || d.spacedOutAt(sign-cellWidth)) {
		return sign, true
	}
	text, start := d.text, sign
	values := listValues()
	for start > max(0, sign-before) && values[text[start-1]] <= listSeparator {
		start--
	}
	afterColon := start > 0 && text[start-1] == ':' && text[start] == ' '
	if afterColon && d.followsOffset(start+1) {
		return sign, true
	}
	var run numberRun
	if start > 0 && wordBytes.has(text[start-1]) {
		run.width = maxWordDigits // a number that begins within a word counts for nothing
	}
	skims := d.index != nil && len(d.index.blind) == 0
	for end = start; end < min(len(text), sign+after) && values[text[end]] <= listSeparator; end++ {
		c := text[end]
		if c > '-' {
			run.width++
			continue
		}
		if run.width == 0 {
			continue
		}
		run.endNumber(c)
		// Only a plain list can be skimmed: not one after an offset, nor hex with dashes.
		plain := c == ',' || run.wideWidth == 0 && !run.dashed
		switch isList := c == ',' || run.narrow >= minStrong-1; {
		case isList && skims && plain:
			return d.skimList(start)
		case isList, run.wideDigits >= 2*minStrong && run.wideDigits > run.wideWidth:
			return sign, true
		}
	}
	return end, bytes.HasPrefix(text[end:], []byte(": ")) && d.followsOffset(end+2)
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
