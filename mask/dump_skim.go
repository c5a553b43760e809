package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// pendingList is how much of a list that runs into the end of the text is read, for a match that may have begun.
	pendingList = 4 << 10
	// longestList is how much is read before a known stretch: the longest whole part, in 0x and commas.
	longestList = len("0xNN, ") * maxWhole
	// skimWidth is how much text is split into numbers at a step, and skimBatch how many are looked up at once.
	skimWidth = 64
	skimBatch = 1 << 10
	// widestByte is the most that a list has for one byte.
	widestByte = len("0xNN")
)

// skimList goes through a list of bytes with no offsets, and reports whether the index knows a stretch of them.
// Source code and data are full of such lists, and reading them in earnest takes many times as long.
// It returns where to read from, or else where the list ends.
func (d *dumpReader) skimList(start int) (end int, likely bool) {
	k, goesOn := &d.skimmer, true
	k.numbers = k.numbers[:0]
	for i := range k.readings {
		k.readings[i] = k.readings[i][:0]
	}
	for end = start; goesOn; {
		if end+skimWidth+widestByte > len(d.text) {
			// More of the list may follow, and make a match of its end.
			if k.mayMatch(d.index) {
				return max(start, end-longestList), true
			}
			return max(start, end-pendingList), true
		}
		var metOtherDump bool
		from := end
		end, goesOn, metOtherDump = k.read(d.text, from)
		isDue := !goesOn || metOtherDump || len(k.numbers) >= skimBatch
		if isDue && k.mayMatch(d.index) {
			return max(start, end-longestList), true
		}
		if metOtherDump {
			return from, true
		}
	}
	return end, false
}

// A skimmer reads a list in several notations at once.
// The widths of numbers are a matter of chance, so it has hardly a branch that depends on one.
type skimmer struct {
	// numbers have been read, and not yet looked up.
	numbers []skimmed
	// readings are the projections of the latest bytes in each notation.
	readings [skimmedLanes][]byte
	runs     runFinder
}

// A skimmed is a number, with a lane of 16 bits for its value in each notation. Over 0xff it is no byte in that one.
type skimmed uint64

const (
	hexLane = iota
	decimalLane
	octalLane
	skimmedLanes

	// notAByte is a lane's value that stays one when four are added.
	notAByte = 0x1000
	// What a number has beside its digits is counted above the lanes.
	minusSign  skimmed = 1 << 48
	prefixSign skimmed = 1 << 56
	tooWide    skimmed = notAByte * (1 | 1<<16 | 1<<32)
)

// digitValues holds what a byte adds to a number at each place from its left. Zeros fill up a narrow one.
var digitValues = lazy[[widestByte][256]skimmed]{fill: func(table *[widestByte][256]skimmed) {
	for place := range table {
		for lane, base := range [skimmedLanes]int{16, 10, 8} {
			weight := [widestByte]int{base * base * base, base * base, base, 1}[place]
			for _, c := range []byte("0123456789abcdefABCDEF") {
				value := hexDigit(c) * weight
				if hexDigit(c) >= base || lane == octalLane && place == 0 {
					value = notAByte
				}
				table[place][c] += skimmed(min(value, notAByte)) << (16 * lane)
			}
		}
		table[place]['-'] = minusSign | notAByte<<(16*octalLane)
		table[place]['x'] = prefixSign | tooWide&^notAByte
	}
	table[widestByte-byteDigits][0] = notAByte << (16 * octalLane) // a byte has all its digits in octal
}}

// read takes in the whole numbers of skimWidth bytes, and returns where it stopped and whether the list goes on.
// metOtherDump says that it ran into what is no list of bytes, but may be a dump.
func (k *skimmer) read(text []byte, at int) (end int, goesOn, metOtherDump bool) {
	window := (*[skimWidth + widestByte]byte)(text[at:])
	inNumbers, length := splitList((*[skimWidth]byte)(window[:]))
	starts, ends := inNumbers&^(inNumbers<<1), inNumbers<<1&^inNumbers
	metOtherDump = hasDashedBytes(window[:], inNumbers) || hasCellsOfDigits(text, at, starts&(ends>>1))
	values, numbers := digitValues.get(), k.numbers
	for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
		from, to := bits.TrailingZeros64(starts)&63, bits.TrailingZeros64(ends)&63
		width := to - from
		digits := binary.LittleEndian.Uint32(window[from:]) << (8 * (widestByte - width) & 31)
		n := values[0][byte(digits)] + values[1][byte(digits>>8)] + values[2][byte(digits>>16)] + values[3][digits>>24]
		if width > widestByte {
			n = tooWide
		}
		if window[to] == ' ' && width >= minOffsetDigits && n < minusSign {
			// It is an offset or a word of a dump, if another number follows.
			k.numbers = numbers
			return at + from, false, metOtherDump || hexDigits.has(window[to+1])
		}
		numbers = append(numbers, n)
	}
	switch k.numbers = numbers; {
	case length < skimWidth && blankEscapeLength(window[length:]) > 0:
		return at + length + blankEscapeLength(window[length:]), true, metOtherDump
	case length < skimWidth:
		return at + length, false, metOtherDump
	case starts == 1:
		return at + skimWidth - 2*widestByte, true, metOtherDump // what is left of it is too wide still
	}
	return at + bits.TrailingZeros64(starts), true, metOtherDump
}

// hasDashedBytes reports whether one of the numbers of a window starts as 4C-71-39 does,
// or is long enough, with enough dashes, to hold a match.
func hasDashedBytes(window []byte, inNumbers uint64) bool {
	two := inNumbers & (inNumbers >> 1)
	six := two & (two >> 2) & (two >> 4)
	for wide := six &^ (inNumbers << 1); wide != 0; wide &= wide - 1 {
		start := bits.TrailingZeros64(wide)
		number := window[start : start+bits.TrailingZeros64(^(inNumbers>>start))]
		mayHoldMatch := len(number) >= signLength && bytes.Count(number, []byte("-")) >= minStrong-1
		if mayHoldMatch || number[2] == '-' && number[5] == '-' {
			return true
		}
	}
	return false
}

// hasCellsOfDigits reports whether numbers of one digit, which have a bit each from an offset on, are cells of od -c.
func hasCellsOfDigits(text []byte, at int, singles uint64) bool {
	three := singles & (singles >> cellWidth) & (singles >> (2 * cellWidth))
	return three != 0 && inCells(text, at+bits.TrailingZeros64(three)+cellWidth)
}

// splitList returns a bit for each byte that is in a number, and the length of the list with which window starts.
func splitList(window *[skimWidth]byte) (inNumbers uint64, length int) {
	table, others := byteClasses.get(), uint64(0)
	for at := 0; at < skimWidth && others == 0; at += classWidth {
		classes := table.classesOf((*[classWidth]byte)(window[at:]))
		inNumbers |= classes.of(numberClass) << (at & 63)
		others |= (classes.of(listClass) ^ (1<<classWidth - 1)) << (at & 63)
	}
	return inNumbers & (others - 1) &^ others, bits.TrailingZeros64(others)
}

// mayMatch looks up the numbers that have been read, after the last few of those before.
func (k *skimmer) mayMatch(x *index) bool {
	if len(k.numbers)+len(k.readings[hexLane])+len(k.readings[decimalLane])+len(k.readings[octalLane]) < stemShown {
		return false
	}
	for lane, chars := range k.readings {
		chars = slices.Delete(chars, 0, max(0, len(chars)-maxShown))
		chars = appendLane(chars, k.numbers, lane)
		if k.readings[lane] = chars; len(chars) < stemShown {
			continue
		}
		for _, t := range x.tiers() {
			k.runs.find(t, chars)
			if slices.ContainsFunc(k.runs.found, func(run span) bool { return t.hasAnchor(chars, run) }) {
				return true
			}
		}
	}
	k.numbers = k.numbers[:0]
	return false
}

// appendLane appends the bytes that numbers are in one notation, if a projection keeps them.
func appendLane(chars []byte, numbers []skimmed, lane int) []byte {
	chars = slices.Grow(chars, len(numbers)+blockSize)
	room, n, counts, shift := chars[:cap(chars)], len(chars), keptCounts.get(), 16*lane&63
	for _, number := range numbers {
		value := uint16(number >> shift)
		if lane == decimalLane && number&(prefixSign-minusSign) != 0 {
			value = 0x100 - value
		}
		room[n] = byte(value)
		n += int(counts[byte(value)] & bitIf(value <= 0xff, 1))
	}
	return room[:n]
}
