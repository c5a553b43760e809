package mask

import (
	"encoding/binary"
	"slices"
)

// This file projects text on processors without the vector code. It takes
// two bytes at a step from tables, and has no branch that depends on a byte.

// A packing has the tables for projecting a pair of bytes, taken as a little-endian number.
type packing struct {
	// standIns says what to xor the second byte with so that it can be judged alone: it
	// becomes a space if the first makes it vanish, and an escape if the two are suspect.
	standIns [1 << 16]uint8
	// doubles has a count in the low half, and what the pair projects to in the high half.
	doubles [1 << 16]uint32
}

// A block's counts are added up. A character counts one, and each of these more than a block can have of the last.
const (
	// suspect is counted for a pair with a byte that may need more than keeping or dropping.
	suspect = 2 * blockSize
	// leads is counted for a pair whose second byte bears on the next.
	leads = suspect * blockSize
)

var (
	waryPacking = lazy[packing]{fill: func(t *packing) { t.fill(true) }}
	// rawPacking suspects nothing.
	rawPacking = lazy[packing]{fill: func(t *packing) { t.fill(false) }}
	// keptCounts has 1 for each byte that is not dropped.
	keptCounts = lazy[[256]uint8]{fill: func(table *[256]uint8) {
		for c := range table {
			table[c] = bitIf(!dropped.has(byte(c)), 1)
		}
	}}
)

func (t *packing) fill(wary bool) {
	counts := keptCounts.get()
	for c := range 256 {
		for _, before := range []byte{'\\', '%', '&', escape} {
			switch pair := []byte{before, byte(c)}; {
			case hasBlankEscape(pair):
				t.standIns[c<<8|int(before)] = pair[1] ^ ' '
			case !wary:
			case before == '\\' && needsDecoding(pair[1]), mayIntroduce(before, pair[1]):
				t.standIns[c<<8|int(before)] = pair[1] ^ escape
			}
		}
	}
	var led [256]uint32
	for c := range led {
		led[c] = leads * uint32(bitIf(c == '\\' || wary && introducers.has(byte(c)), 1))
	}
	for pair := range t.doubles {
		first, second := byte(pair), byte(pair>>8)^t.standIns[pair]
		chars := uint32(first*counts[first]) | uint32(second)<<(8*counts[first]&8)
		if t.doubles[pair] = chars<<16 + uint32(counts[first]+counts[second]) + led[pair>>8]; wary {
			t.doubles[pair] += uint32(bitIf(first == escape || second == escape, suspect))
		}
	}
}

// after returns the entry of doubles for the last two of three bytes.
func (t *packing) after(three []byte) uint32 {
	return t.doubles[uint(binary.LittleEndian.Uint16(three[1:]))^uint(t.standIns[binary.LittleEndian.Uint16(three)])]
}

// worthPacking is the length of text from which building the tables pays.
const worthPacking = 16 << 10

// packingRoom lets any byte serve as an index, with no check.
const packingRoom = 256 + 1

// put writes an entry of doubles after the characters that count has, and adds it to count.
// Only the low half of the sum means anything.
func put(room *[packingRoom]byte, count, packed uint32) uint32 {
	at, sum := uint8(count), count+packed
	binary.LittleEndian.PutUint16(room[at:], uint16(packed>>16))
	return sum
}

// copyPortably projects text[at:to] up to the first byte that may be escaped, and returns its offset.
func (p *projection) copyPortably(text []byte, at, to int, stopAtEscapes bool) int {
	// A block is read with the byte before it and the one after.
	last := min(to, len(text)-1) - blockSize
	for at < to {
		end := min(to, at+blockSize)
		switch {
		case len(text) < worthPacking, at == 0, at > last:
			at = p.copyBytes(text, at, end, stopAtEscapes)
		case !stopAtEscapes:
			at = p.copyBlocks(rawPacking.get(), text, at, last)
		default:
			// Escapes come in company, so the first block is not packed in one go.
			t := waryPacking.get()
			if at = p.copyPairs(t, text, at); at == end {
				at = p.copyBlocks(t, text, at, last)
			}
		}
		if at < end {
			break
		}
	}
	return at
}

// copyBlocks projects the blocks from at to last, up to the first with a suspect byte, and returns where it stopped.
func (p *projection) copyBlocks(t *packing, text []byte, at, last int) int {
	p.marks = slices.Grow(p.marks, max(0, last-at)/blockSize+1)
	for calm := true; calm && at <= last; {
		if at, calm = p.copyLedBlocks(t, text, at, last); calm {
			at = p.copyCalmBlocks(t, text, at, last)
		}
	}
	return at
}

// copyLedBlocks is copyBlocks until it is calm: for some blocks no pair has led into the next.
func (p *projection) copyLedBlocks(t *packing, text []byte, at, last int) (end int, calm bool) {
	const calmAfter = 8
	for calmBlocks := 0; at <= last; at += blockSize {
		b, room, count := (*[1 + blockSize + 1]byte)(text[at-1:at+blockSize+1]), p.room(), uint32(0)
		putPair := func(three []byte) { count = put(room, count, t.after(three)) }
		putEight := func(nine []byte) {
			putPair(nine[0:])
			putPair(nine[2:])
			putPair(nine[4:])
			putPair(nine[6:])
		}
		putEight(b[0:])
		putEight(b[8:])
		putEight(b[16:])
		putEight(b[24:])
		if count%leads >= suspect || t.introduces(b[blockSize:]) {
			break
		}
		p.keepBlock(at, count)
		if calmBlocks++; uint16(count) >= leads {
			calmBlocks = 0
		}
		if calmBlocks == calmAfter {
			return at + blockSize, true
		}
	}
	return at, false
}

// introduces reports whether two bytes are a suspect percent sign or ampersand, and what follows it.
func (t *packing) introduces(two []byte) bool {
	return two[0]-'%' <= '&'-'%' && t.doubles[binary.LittleEndian.Uint16(two)]%leads >= suspect
}

// copyCalmBlocks is copyBlocks for as long as no pair leads into the next, which saves a look-up in two.
func (p *projection) copyCalmBlocks(t *packing, text []byte, at, last int) int {
	for ; at <= last; at += blockSize {
		b, room, count := (*[blockSize]byte)(text[at:at+blockSize]), p.room(), uint32(0)
		putPair := func(two []byte) { count = put(room, count, t.doubles[binary.LittleEndian.Uint16(two)]) }
		putEight := func(eight []byte) {
			putPair(eight[0:])
			putPair(eight[2:])
			putPair(eight[4:])
			putPair(eight[6:])
		}
		putEight(b[0:])
		putEight(b[8:])
		putEight(b[16:])
		putEight(b[24:])
		if uint16(count) >= suspect {
			break
		}
		p.keepBlock(at, count)
	}
	return at
}

// copyPairs projects the block at an offset up to the first byte that may be escaped, and returns where it stopped.
func (p *projection) copyPairs(t *packing, text []byte, at int) int {
	b, room := (*[1 + blockSize + 1]byte)(text[at-1:]), p.room()
	done, count := 0, uint32(0)
	for ; done < blockSize; done += 2 {
		packed := t.after(b[done : done+3])
		if packed%leads >= suspect || t.introduces(b[done+2:]) {
			// An introducer before the block has been dealt with, and so may have raised a false alarm.
			if mayBeEscaped(text, at+done) {
				break
			}
			if mayBeEscaped(text, at+done+1) {
				count = put(room, count, uint32(bitIf(isKept(text, at+done), 1))|uint32(b[done+1])<<16)
				done++
				break
			}
			packed = t.doubles[binary.LittleEndian.Uint16(b[done+1:])]
		}
		count = put(room, count, packed)
	}
	p.marks = slices.Grow(p.marks, 1)
	p.keepBlock(at, count)
	return at + done
}

func (p *projection) room() *[packingRoom]byte {
	n := len(p.chars)
	return (*[packingRoom]byte)(p.chars[n : n+packingRoom])
}

// keepBlock takes in the characters that count has, which are from the block at an offset. The marks have room.
func (p *projection) keepBlock(at int, count uint32) {
	n := len(p.marks)
	p.marks = p.marks[:n+1]
	p.marks[n] = mark{uint32(at - p.base), uint32(len(p.chars)), uncounted}
	p.chars = p.chars[:len(p.chars)+int(uint8(count))]
}

// copyBytes is copyPortably for a block or less, a byte at a time.
func (p *projection) copyBytes(text []byte, from, to int, stopAtEscapes bool) (at int) {
	counts, chars, n, kept := keptCounts.get(), p.chars[:cap(p.chars)], len(p.chars), uint32(0)
	escaped := from > 0 && text[from-1] == '\\'
	for at = from; at < to; at++ {
		c := text[at]
		count := counts[c]
		if escaped || introducers.has(c) {
			if stopAtEscapes && mayBeEscaped(text, at) {
				break
			}
			count, escaped = bitIf(isKept(text, at), 1), c == '\\'
		}
		chars[n] = c
		n, kept = n+int(count), kept|uint32(count)<<((at-from)&31)
	}
	p.marks = append(p.marks, mark{uint32(from - p.base), uint32(len(p.chars)), kept})
	p.chars = chars[:n]
	return at
}
