package mask

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// nextSignPortably returns the first offset from at where a dump may be, or one at or past to.
// It takes eight bytes at a step, and looks closely only round those that could lie in a dump.
func nextSignPortably(text []byte, at, to int) int {
	kinds, classes := pairKinds.get(), byteClasses.get()
	for from, looked := at, -1; at < to; at += signStride {
		if at = skipUnlikeDumps(kinds, text, at, to); at >= to {
			break
		}
		kind := kindOfEight(kinds, text[at:])
		if kind&(bothInCells|noSpace) == bothInCells && inCells(text, at) {
			break
		}
		if at <= looked || kind&noDigit != 0 || kind&(bothInList|bothAtOffset) == 0 {
			continue
		}
		start := at - signStride
		if start < 0 || start+2*classWidth > len(text) {
			break
		}
		if signs := classes.listSigns((*[2 * classWidth]byte)(text[start:])); signs != 0 {
			return max(from, start+bits.TrailingZeros64(signs))
		}
		looked = at + signStride // that look took in the next step too
	}
	return at
}

// skipUnlikeDumps is the quick half of nextSignPortably.
func skipUnlikeDumps(kinds *[1 << 16]uint8, text []byte, at, to int) int {
	// These have a bit for each kind of eight bytes that fits numbers, or cells.
	const (
		numbers = 1<<bothInList | 1<<bothAtOffset | 1<<(bothInList|bothAtOffset)
		cells   = 1<<bothInCells | numbers<<bothInCells
		likely  = numbers | cells | cells<<noDigit | (numbers|numbers<<bothInCells)<<noSpace
	)
	mayBeDump := func(eight []byte) bool { return likely&(uint64(1)<<(kindOfEight(kinds, eight)&63)) != 0 }
	for ; at+3*signStride < to; at += 4 * signStride {
		four := (*[4 * signStride]byte)(text[at : at+4*signStride])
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

// kindOfEight returns what all the pairs of eight bytes have in common with a dump.
func kindOfEight(kinds *[1 << 16]uint8, eight []byte) uint8 {
	return kinds[binary.LittleEndian.Uint16(eight[0:])] & kinds[binary.LittleEndian.Uint16(eight[2:])] &
		kinds[binary.LittleEndian.Uint16(eight[4:])] & kinds[binary.LittleEndian.Uint16(eight[6:])]
}

// listSigns returns a bit for each digit that starts signLength bytes of a list, or an offset of eight and a colon,
// or that follows an index.
func (t *classTable) listSigns(text *[2 * classWidth]byte) uint64 {
	first, second := t.classesOf((*[classWidth]byte)(text[:])), t.classesOf((*[classWidth]byte)(text[classWidth:]))
	of := func(class int) uint64 { return first.of(class) | second.of(class)<<classWidth }
	digits, exes := of(digitClass)&^of(signClass), of(digitClass)&of(signClass)
	colons, dashes := of(signClass)&^of(listClass), of(signClass)&of(listClass)&^exes
	inNumbers := of(numberClass) &^ dashes
	inDigits := inNumbers & of(listClass)
	// The dash after a year is no part of a list: logs are full of dates.
	run := eightOf((of(listClass) | of(numberClass)) &^ (dashes & (inDigits << 1) & (inNumbers << 3)))
	// A wide number with no separator before it is a hash or an ID, and no word of a dump.
	wide, afterSeparator := eightOf(inDigits), (of(listClass)&^inDigits)<<1
	inHash := wide & (wide >> 8) &^ afterSeparator
	// A colon between a number and 0x ends a key in source code.
	colons &^= (inDigits << 1) & (exes >> 3)
	return digits&run&(run>>8&^inHash|colons&(digits<<6)>>8) | indexSigns(digits, colons)
}

// eightOf returns those bits of a set that start eight in a row.
func eightOf(set uint64) uint64 {
	set &= set >> 1
	set &= set >> 2
	return set & (set >> 4)
}

// What two neighbouring bytes may have in common with a dump.
const (
	bothInList = 1 << iota
	bothAtOffset
	noDigit
	bothInCells
	bothSpaces
	noSpace
)

// pairKinds holds that for any two bytes, at their value as a little-endian number.
var pairKinds = lazy[[1 << 16]uint8]{fill: func(table *[1 << 16]uint8) {
	// The second byte matters only by its sort, so most rows are copies.
	rows := map[[4]uint8][]uint8{}
	for second := range 256 {
		b := byte(second)
		row := table[second<<8:][:256]
		sort := [...]uint8{kindOfPair('0', b), kindOfPair(' ', b), kindOfPair('\\', b), kindOfPair('*', b)}
		if copy(row, rows[sort]) == 0 {
			for first := range row {
				row[first] = kindOfPair(byte(first), b)
			}
			rows[sort] = row
		}
	}
}}

// atOffset is what an offset or an index, its colon and a short row after it are made of.
var atOffset = byteSet{hexDigits[0] | breakBits | quoteBits | 1<<' ' | 1<<':' | 1<<',' | 1<<'-', hexDigits[1]}

func kindOfPair(a, b byte) uint8 {
	bothIn := func(set *byteSet) bool {
		if a == '\\' {
			return isInBlankEscape(b) || b == '"' && set.has(b)
		}
		isSecond := set.has(b) || isInBlankEscape(b)
		return (set.has(a) || isBlankEscape(a)) && isSecond
	}
	// A digit before an escape would let every run of \xNN pass.
	// A list with no commas has no x either, and is at least bothAtOffset.
	digitBeforeEscape := hexDigits.has(a) && b == '\\'
	isInOneCell := digits.has(a) && digits.has(b) || a == '\\' && strings.IndexByte("0abfnrtv", b) >= 0 ||
		a == '*' && b == '*'
	return bitIf(bothIn(&inList) && !digitBeforeEscape, bothInList) |
		bitIf(bothIn(&atOffset), bothAtOffset) |
		bitIf(!digits.has(a) && !digits.has(b), noDigit) |
		bitIf(a == ' ' || b == ' ' || isInOneCell, bothInCells) |
		bitIf(a == ' ' && b == ' ', bothSpaces) | bitIf(a != ' ' && b != ' ', noSpace)
}
