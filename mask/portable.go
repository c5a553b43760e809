package mask

import (
	"encoding/binary"
	"math"
	"sync"
)

// This file has the inner loops for processors without the vector code. They take
// two bytes at a step from tables, and have no branch that depends on a byte.

// standIns holds, for any two bytes as a little-endian number, what to xor the second with so that it can
// be judged alone: it becomes a space if the first makes it vanish, and an escape if the two are suspect.
var standIns = sync.OnceValue(func() *[1 << 16]uint8 {
	table := new([1 << 16]uint8)
	for _, before := range []byte{'\\', '%', '&', escape} {
		for c := range 256 {
			pair := []byte{before, byte(c)}
			switch {
			case before == '\\' && needsDecoding(pair[1]), mayIntroduce(before, pair[1]):
				table[c<<8|int(before)] = pair[1] ^ escape
			case hasBlankEscape(pair):
				table[c<<8|int(before)] = pair[1] ^ ' '
			}
		}
	}
	return table
})

// A block's counts are added up, so each of these is more than a block can have of the one before.
const (
	// suspect is counted for a byte that may need more than keeping or dropping.
	suspect = 1 << 8
	// leads is counted for two bytes of which the second bears on the next.
	leads = suspect * 2 * blockSize
)

// singles holds what a byte projects to in the low half, and how many characters that is in the high half.
var singles = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for c := range uint32(256) {
		if c == escape {
			table[c] = suspect << 16
		} else if !dropped.has(byte(c)) {
			table[c] = 1<<16 | c
		}
	}
	return table
})

// doubles is the same for two bytes.
var doubles = sync.OnceValue(func() *[1 << 16]uint32 {
	table, singles, standIns := new([1 << 16]uint32), singles(), standIns()
	for pair := range table {
		first, second := singles[pair&0xff], singles[byte(pair>>8)^standIns[pair]]
		table[pair] = first + second&^0xff + second&0xff<<(first>>16&1*8)
		if introducers.has(byte(pair >> 8)) {
			table[pair] += leads << 16
		}
	}
	return table
})

// worthDoubles is the length of text from which building that table pays.
const worthDoubles = 16 << 10

// packingRoom lets any byte serve as an index, with no check.
const packingRoom = 256 + 1

// copyPortably projects text[at:to] up to the first byte that may be escaped, and returns its offset.
func (p *projection) copyPortably(text []byte, at, to int, stopAtEscapes bool) int {
	for at < to {
		if inBlocks := len(text) >= worthDoubles && to-at > blockSize; inBlocks && at > 0 {
			at = p.copyBlocks(text, at, to)
		}
		end := min(to, at+blockSize)
		if at = p.copyBytes(text, at, end, stopAtEscapes); at < end {
			break
		}
	}
	return at
}

// copyBlocks projects whole blocks of text[at:to] up to the first with a suspect byte, and returns where it stopped.
// It looks at the byte before each block, and at the one after.
func (p *projection) copyBlocks(text []byte, at, to int) int {
	doubles, standIns := doubles(), standIns()
	chars, n, marks := p.chars[:cap(p.chars)], len(p.chars), p.marks
	// Backslashes come in company, so after one the quicker way is not tried for some blocks.
	const calmAfter = 4
	calm := calmAfter
	for to = min(to, len(text)-1); at+blockSize <= to; at += blockSize {
		block := (*[1 + blockSize + 1]byte)(text[at-1:])
		room, count := (*[packingRoom]byte)(chars[n:]), uint32(leads)
		if calm++; calm >= calmAfter && !introducers.has(block[0]) {
			count = packAlone(room, block, doubles)
		}
		if count >= leads {
			if count = pack(room, block, doubles, standIns); count >= leads {
				count, calm = count%leads, 0
			}
		}
		if count >= suspect || mayIntroduce(block[blockSize], block[blockSize+1]) {
			break
		}
		marks = append(marks, mark{uint32(at - p.base), uint32(n), uncounted})
		n += int(count)
	}
	p.chars, p.marks = chars[:n], marks
	return at
}

// pack copies the kept bytes of a block, which comes with a byte on each side, and returns their count.
func pack(chars *[packingRoom]byte, block *[1 + blockSize + 1]byte, doubles *[1 << 16]uint32, standIns *[1 << 16]uint8,
) (count uint32) {
	put := func(three []byte) {
		standIn := standIns[binary.LittleEndian.Uint16(three)]
		packed := doubles[binary.LittleEndian.Uint16(three[1:])^uint16(standIn)]
		binary.LittleEndian.PutUint16(chars[uint8(count):], uint16(packed))
		count += packed >> 16
	}
	for at := 0; at < blockSize; at += 16 {
		half := (*[1 + 16]byte)(block[at:])
		put(half[0:])
		put(half[2:])
		put(half[4:])
		put(half[6:])
		put(half[8:])
		put(half[10:])
		put(half[12:])
		put(half[14:])
	}
	return count
}

// packAlone is pack for a block in which no pair leads into the next.
func packAlone(chars *[packingRoom]byte, block *[1 + blockSize + 1]byte, doubles *[1 << 16]uint32) (count uint32) {
	put := func(two []byte) {
		packed := doubles[binary.LittleEndian.Uint16(two)]
		binary.LittleEndian.PutUint16(chars[uint8(count):], uint16(packed))
		count += packed >> 16
	}
	for at := 1; at < blockSize; at += 16 {
		half := (*[16]byte)(block[at:])
		put(half[0:])
		put(half[2:])
		put(half[4:])
		put(half[6:])
		put(half[8:])
		put(half[10:])
		put(half[12:])
		put(half[14:])
	}
	return count
}

// copyBytes is copyPortably for a block or less, a byte at a time.
func (p *projection) copyBytes(text []byte, from, to int, stopAtEscapes bool) (at int) {
	singles, standIns, before := singles(), standIns(), uint16(0)
	if from > 0 {
		before = uint16(text[from-1])
	}
	chars, n, kept := p.chars[:cap(p.chars)], len(p.chars), uint32(0)
	for at = from; at < to; at++ {
		c := text[at]
		count := singles[c^standIns[before|uint16(c)<<8]] >> 16
		if count == suspect || c == '%' || c == '&' {
			if stopAtEscapes && mayBeEscaped(text, at) {
				break
			}
			count = uint32(bitIf(isKept(text, at), 1))
		}
		chars[n] = c
		n, kept, before = n+int(count), kept|count<<(at-from), uint16(c)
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
		if foldedBits(hash)&^words[hash>>shift] == 0 {
			break
		}
	}
	return at
}

// skipExact skips the grams of an exact set whose first three bytes begin none, eight bytes at a time.
func (s *gramSet) skipExact(chars []byte, at, count int) int {
	stems := s.stems
	if stems == nil {
		return s.skipExactWords(chars, at, count)
	}
	for ; at+8 < count; at += 8 {
		ten := (*[10]byte)(chars[at : at+10])
		switch {
		case stems[stemHash(ten[0:])]:
			return at
		case stems[stemHash(ten[2:])]:
			return at + 2
		case stems[stemHash(ten[4:])]:
			return at + 4
		case stems[stemHash(ten[6:])]:
			return at + 6
		}
	}
	return at
}

func stemHash(gram []byte) uint16 {
	return uint16(binary.LittleEndian.Uint32(gram) * (lowMultiplier << 8 & math.MaxUint32) >> 16)
}

// skipExactWords is skipExact for a set with so many stems that the words themselves must be asked.
func (s *gramSet) skipExactWords(chars []byte, at, count int) int {
	words, shift := s.words, s.shift&31
	present := func(gram []byte) bool {
		hash := exactHash(binary.LittleEndian.Uint32(gram))
		return exactBits(hash)&^words[hash>>shift] == 0
	}
	for at < count && !present(chars[at:at+4]) {
		at += shortStride
	}
	return at
}
