package mask

import (
	"encoding/binary"
	"sync"
)

// This file has the inner loops for processors without the vector code. They have no branch that depends on a byte.

// A pairTable has an entry for any two neighbouring bytes, at their value as a little-endian number.
type pairTable [1 << 16]uint8

// oncePairTable returns a function that builds a table on its first call.
// It works out one row for each sort of second byte, and copies that for the others of the sort.
func oncePairTable(sortOf func(second byte) uint8, entry func(first, second byte) uint8) func() *pairTable {
	return sync.OnceValue(func() *pairTable {
		table := new(pairTable)
		var rows [256][]uint8
		for second := range 256 {
			row, sort := table[second<<8:][:256], sortOf(byte(second))
			if copy(row, rows[sort]) > 0 {
				continue
			}
			for first := range row {
				row[first] = entry(byte(first), byte(second))
			}
			rows[sort] = row
		}
		return table
	})
}

func bitIf(condition bool, bit uint8) uint8 {
	if condition {
		return bit
	}
	return 0
}

// A byte's role depends on the byte before it. Roles are added up, so the two counts lie apart.
const (
	keptRole = 1
	// suspectRole says that the byte, or the one before it, may need more than keeping or dropping.
	suspectRole = 2 * blockSize
)

var roles = oncePairTable(
	func(c byte) uint8 {
		return bitIf(dropped.has(c), 1) | bitIf(isBlankEscape(c), 2) | bitIf(needsDecoding(c), 4) |
			bitIf(mayIntroduce('%', c), 8) | bitIf(mayIntroduce('&', c), 16)
	},
	role)

func role(before, c byte) uint8 {
	suspect := before == '\\' && needsDecoding(c) || mayIntroduce(before, c)
	return bitIf(isKept([]byte{before, c}, 1), keptRole) | bitIf(suspect, suspectRole)
}

// packBlocks projects whole blocks of text[at:to] up to the first with a suspect byte, and returns where it stopped.
// It looks at the byte before each block, and at the one after.
func (p *projection) packBlocks(text []byte, at, to int, stopAtEscapes bool) int {
	table, chars, n := roles(), p.chars[:cap(p.chars)], len(p.chars)
	for to = min(to, len(text)-1); at+blockSize <= to; at += blockSize {
		block := (*[1 + blockSize + 1]byte)(text[at-1:])
		sum := packBlock(table, (*[suspectRole]byte)(chars[n:]), block)
		if stopAtEscapes && sum >= suspectRole {
			break
		}
		p.marks = append(p.marks, mark{uint32(at - p.base), uint32(n), uncounted})
		n += int(sum % suspectRole)
	}
	p.chars = chars[:n]
	return at
}

// packBlock copies the kept bytes of a block, given with a byte on each side, and returns the sum of their roles.
func packBlock(table *pairTable, chars *[suspectRole]byte, block *[1 + blockSize + 1]byte) (sum uint) {
	for at := 0; at < blockSize; at += 8 {
		eight := (*[9]byte)(block[at:])
		chars[sum%suspectRole], sum = eight[1], sum+uint(table[binary.LittleEndian.Uint16(eight[0:])])
		chars[sum%suspectRole], sum = eight[2], sum+uint(table[binary.LittleEndian.Uint16(eight[1:])])
		chars[sum%suspectRole], sum = eight[3], sum+uint(table[binary.LittleEndian.Uint16(eight[2:])])
		chars[sum%suspectRole], sum = eight[4], sum+uint(table[binary.LittleEndian.Uint16(eight[3:])])
		chars[sum%suspectRole], sum = eight[5], sum+uint(table[binary.LittleEndian.Uint16(eight[4:])])
		chars[sum%suspectRole], sum = eight[6], sum+uint(table[binary.LittleEndian.Uint16(eight[5:])])
		chars[sum%suspectRole], sum = eight[7], sum+uint(table[binary.LittleEndian.Uint16(eight[6:])])
		chars[sum%suspectRole], sum = eight[8], sum+uint(table[binary.LittleEndian.Uint16(eight[7:])])
	}
	return sum + uint(table[binary.LittleEndian.Uint16(block[blockSize:])]&suspectRole)
}

// copyPortably projects text[at:to] up to the first byte that may be escaped, and returns its offset.
func (p *projection) copyPortably(text []byte, at, to int, stopAtEscapes bool) int {
	for at < to {
		if at > 0 && to-at >= blockSize {
			at = p.packBlocks(text, at, to, stopAtEscapes)
		}
		end := min(to, at+blockSize)
		if at = p.copyBytes(text, at, end, stopAtEscapes); at < end {
			break
		}
	}
	return at
}

// copyBytes is copyPortably for a block or less, a byte at a time.
func (p *projection) copyBytes(text []byte, from, to int, stopAtEscapes bool) (at int) {
	table, before := roles(), uint16(0)
	if from > 0 {
		before = uint16(text[from-1])
	}
	chars, n, kept := p.chars[:cap(p.chars)], len(p.chars), uint32(0)
	for at = from; at < to; at++ {
		c := text[at]
		role := table[before|uint16(c)<<8]
		if stopAtEscapes && (role >= suspectRole || introducers.has(c)) && mayBeEscaped(text, at) {
			break
		}
		chars[n] = c
		n, kept, before = n+int(role&keptRole), kept|uint32(role&keptRole)<<(at-from), uint16(c)
	}
	p.marks = append(p.marks, mark{uint32(from - p.base), uint32(len(p.chars)), kept})
	p.chars = chars[:n]
	return at
}

// samplePortably appends to found each offset from at to count, stride apart, at which a gram of the set may start.
func (s *gramSet) samplePortably(found []uint32, chars []byte, at, count, stride int) []uint32 {
	chars = chars[:cap(chars)]
	for ; at < count; at += stride {
		if s.exact {
			at = s.skipExact(chars, at, count)
		} else {
			at = s.skipFolded(chars, at, count, stride)
		}
		if at < count && s.hasAt(chars, at) {
			found = append(found, uint32(at))
		}
	}
	return found
}

// skipFolded returns the first offset from at, stride apart, whose gram has its bits in the set, or one past count.
func (s *gramSet) skipFolded(chars []byte, at, count, stride int) int {
	words, keep, shift := s.words, s.keep, s.shift&31
	for ; at < count; at += stride {
		hash := foldedHash(binary.LittleEndian.Uint64(chars[at:at+8]), keep)
		if word := words[hash>>shift]; word>>(hash&31)&(word>>(hash>>5&31))&(word>>(hash>>10&31))&1 != 0 {
			break
		}
	}
	return at
}

// skipExact skips the grams of an exact set that are surely absent, eight bytes at a time.
func (s *gramSet) skipExact(chars []byte, at, count int) int {
	words, shift := s.words, s.shift&31
	present := func(gram uint32) bool {
		hash := exactHash(gram)
		word := words[hash>>shift]
		return word&(1<<(hash&31)) != 0 && word&(1<<(hash>>3&31)) != 0
	}
	for ; at+8 < count; at += 8 {
		ten := (*[10]byte)(chars[at : at+10])
		switch {
		case present(binary.LittleEndian.Uint32(ten[0:])):
			return at
		case present(binary.LittleEndian.Uint32(ten[2:])):
			return at + 2
		case present(binary.LittleEndian.Uint32(ten[4:])):
			return at + 4
		case present(binary.LittleEndian.Uint32(ten[6:])):
			return at + 6
		}
	}
	return at
}
