package mask

import (
	"bytes"
	"encoding/binary"
	"sync"
)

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

// skipUnlikeDumps is the quick half of nextSignPortably.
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
