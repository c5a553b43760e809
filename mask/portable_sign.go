package mask

import (
	"encoding/binary"
	"math/bits"
)

// nextSignPortably returns the first offset from at where a dump may be, or one at or past to.
// It samples eight bytes in signStride, and looks closely only round those that could lie in a dump.
func nextSignPortably(text []byte, at, to int) int {
	kinds := pairKinds.get()
	for from := at; at < to; at += signStride {
		if at = skipUnlikeDumps(kinds, text, at, to); at >= to {
			break
		}
		if looksSpacedOut(binary.LittleEndian.Uint64(text[at:])) {
			break
		}
		start := at - signStride
		if start < 0 || start+2*classWidth > len(text) {
			break
		}
		if signs := listSigns((*[2 * classWidth]byte)(text[start:])); signs != 0 {
			return max(from, start+bits.TrailingZeros64(signs))
		}
	}
	return at
}

// skipUnlikeDumps is the quick half of nextSignPortably.
func skipUnlikeDumps(kinds *[1 << 16]uint8, text []byte, at, to int) int {
	// These have a bit for each outcome of all that fits eight bytes of numbers, or of spaced characters.
	const (
		numbers = 1<<bothInRow | 1<<(bothInRow|hasSpace)
		spaced  = 1<<hasSpace | 1<<(hasSpace|noDigit) | 1<<(hasSpace|noDigit|bothInRow)
	)
	pair := func(two []byte) uint8 { return kinds[binary.LittleEndian.Uint16(two)] }
	mayBeDump := func(eight []byte) bool {
		all := pair(eight[0:]) & pair(eight[2:]) & pair(eight[4:]) & pair(eight[6:])
		return (numbers|spaced)&(uint32(1)<<(all&31)) != 0
	}
	for ; at+3*signStride < to; at += 4 * signStride {
		four := (*[3*signStride + 8]byte)(text[at : at+3*signStride+8])
		switch {
		case mayBeDump(four[0:]):
			return at
		case mayBeDump(four[signStride:]):
			return at + signStride
		case mayBeDump(four[2*signStride:]):
			return at + 2*signStride
		case mayBeDump(four[3*signStride:]):
			return at + 3*signStride
		}
	}
	for at < to && !mayBeDump(text[at:at+8]) {
		at += signStride
	}
	return at
}

// listSigns returns a bit for each digit that starts signLength bytes of a list, or an offset of eight and a colon.
func listSigns(text *[2 * classWidth]byte) uint64 {
	first, second := classesOf((*[classWidth]byte)(text[:])), classesOf((*[classWidth]byte)(text[classWidth:]))
	of := func(class int) uint64 { return first.of(class) | second.of(class)<<classWidth }
	run, digits, colons := of(listClass), of(digitClass), of(signClass)&^of(listClass)
	// The dash after a year is no part of a list: logs are full of dates.
	inNumbers := of(numberClass) &^ of(signClass)
	run &^= of(signClass) & (inNumbers << 1) & (inNumbers << 3)
	run &= run >> 1
	run &= run >> 2
	run &= run >> 4
	return digits & run & ((run | colons&(digits<<6)) >> 8)
}

// What two neighbouring bytes may have in common with a dump.
const (
	bothInRow = 1 << iota
	noDigit
	hasSpace
	bothSpaces
)

// pairKinds holds that for any two bytes, at their value as a little-endian number.
var pairKinds = lazy[[1 << 16]uint8]{fill: func(table *[1 << 16]uint8) {
	// The second byte matters only by its sort, so most rows are copies.
	var rows [8][]uint8
	for second := range 256 {
		b := byte(second)
		row, sort := table[second<<8:][:256], bitIf(isInRow(b), 1)|bitIf(digits.has(b), 2)|bitIf(b == ' ', 4)
		if copy(row, rows[sort]) == 0 {
			for first := range row {
				row[first] = kindOfPair(byte(first), b)
			}
			rows[sort] = row
		}
	}
}}

// isInRow reports whether c can be in a list, or in the offset before one.
func isInRow(c byte) bool { return inList.has(c) || c == ':' }

func kindOfPair(a, b byte) uint8 {
	return bitIf(isInRow(a) && isInRow(b), bothInRow) |
		bitIf(!digits.has(a) && !digits.has(b), noDigit) |
		bitIf(a == ' ' || b == ' ', hasSpace) |
		bitIf(a == ' ' && b == ' ', bothSpaces)
}
