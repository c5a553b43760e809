package mask

import (
	"bytes"
	"encoding/binary"
	"sync"
)

// This file spots where a dump may be, which has to cost next to nothing in other text.

// signStride is how far apart the text is sampled. The shortest list that can hold
// a match has eight bytes of digits and separators at some multiple of it.
const (
	signStride = 10
	signLength = 16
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

// everyByte times a byte has that byte eight times.
const everyByte = 0x0101010101010101

// nextSignPortably returns the first offset from at, signStride apart,
// whose eight bytes could lie in a dump, or one at or past to.
func nextSignPortably(text []byte, at, to int) int {
	kinds := pairKinds()
	for ; at < to; at += signStride {
		if at = skipUnlikeDumps(kinds, text, at, to); at >= to {
			break
		}
		if looksSpacedOut(binary.LittleEndian.Uint64(text[at:])) || inLongRun(kinds, text, at) {
			break
		}
	}
	return at
}

func skipUnlikeDumps(kinds *[1 << 16]uint8, text []byte, at, to int) int {
	// These have a bit for each outcome of all that fits eight bytes of numbers, or of spaced characters.
	const (
		numbers = 1<<bothInList | 1<<(bothInList|hasSpace) | 1<<(bothInList|hasSpace|bothSpaces)
		spaced  = 1<<hasSpace | 1<<(hasSpace|noDigit) | 1<<(hasSpace|noDigit|bothInList)
	)
	pair := func(two []byte) uint16 { return binary.LittleEndian.Uint16(two) }
	for ; at < to; at += signStride {
		eight := (*[8]byte)(text[at : at+8])
		all := kinds[pair(eight[0:])] & kinds[pair(eight[2:])] & kinds[pair(eight[4:])] & kinds[pair(eight[6:])]
		if (numbers|spaced)&(uint32(1)<<(all%firstInList)) != 0 {
			break
		}
	}
	return at
}

// inLongRun reports whether eight bytes of a list at an offset lie among signLength of them, or end an offset.
func inLongRun(kinds *[1 << 16]uint8, text []byte, at int) bool {
	start, end := at, at
	for end < len(text) && end-start < signLength && kinds[text[end]]&firstInList != 0 {
		end++
	}
	for start > 0 && end-start < signLength && kinds[text[start-1]]&firstInList != 0 {
		start--
	}
	afterOffset := start > 0 && text[start-1] == ':' && text[start] == ' '
	beforeColon := bytes.HasPrefix(text[end:], []byte(": "))
	atOffset := afterOffset || beforeColon
	return end-start == signLength || atOffset && end-at >= 8
}

// What two neighbouring bytes may have in common with a dump.
const (
	bothInList = 1 << iota
	noDigit
	hasSpace
	bothSpaces
	firstInList
)

// pairKinds holds that for any two bytes, at their value as a little-endian number.
var pairKinds = sync.OnceValue(func() *[1 << 16]uint8 {
	table := new([1 << 16]uint8)
	// The second byte matters only by its sort, so most rows are copies.
	var rows [8][]uint8
	for second := range 256 {
		b := byte(second)
		row, sort := table[second<<8:][:256], bitIf(inList.has(b), 1)|bitIf(digits.has(b), 2)|bitIf(b == ' ', 4)
		if copy(row, rows[sort]) == 0 {
			for first := range row {
				row[first] = kindOfPair(byte(first), b)
			}
			rows[sort] = row
		}
	}
	return table
})

func kindOfPair(a, b byte) uint8 {
	return bitIf(inList.has(a), firstInList) |
		bitIf(inList.has(a) && inList.has(b), bothInList) |
		bitIf(!digits.has(a) && !digits.has(b), noDigit) |
		bitIf(a == ' ' || b == ' ', hasSpace) |
		bitIf(a == ' ' && b == ' ', bothSpaces)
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
