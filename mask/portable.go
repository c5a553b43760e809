package mask

import (
	"encoding/binary"
	"slices"
)

// This file projects text on processors without the vector code. Within a block it has no branch that
// depends on a byte: each is written, and a table says how far to move on.

// A packing has tables for any two bytes, at their value as a little-endian number.
type packing struct {
	// steps has 1 if the second byte is kept, and says if either may need more than keeping or dropping.
	steps [1 << 16]uint8
	// doubles projects both bytes, if the one before has no bearing on them. It has their characters in the
	// low half, and their count in the top byte. That is suspect also if they bear on the next byte.
	doubles [1 << 16]uint32
}

const (
	// suspect is more than the characters of a block can add up to.
	suspect = 2 * blockSize
	// A step has one of these if its second byte may be escaped by the first, or its first may begin another escape.
	secondEscaped, firstIntroduces = suspect, 2 * suspect
	// packingRoom lets any sum of a block's steps serve as an index, with no check.
	packingRoom = blockSize << 8
	// worthPacking is the length of text from which building the tables pays.
	worthPacking = 16 << 10
)

var (
	waryPacking = lazy[packing]{fill: func(t *packing) { t.fill(true) }}
	// rawPacking suspects no escape.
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
		second := byte(c)
		leads := bitIf(second == '\\' || wary && introducers.has(second), suspect)
		for before := range 256 {
			first, step := byte(before), counts[second]
			if introducers.has(first) {
				step = bitIf(isKept([]byte{first, second}, 1), 1) |
					bitIf(wary && first == '\\' && needsDecoding(second), secondEscaped) |
					bitIf(wary && mayIntroduce(first, second), firstIntroduces)
			}
			chars := uint32(first*counts[first]) | uint32(second)<<(8*counts[first]&8)
			t.steps[c<<8|before], t.doubles[c<<8|before] = step, chars|uint32(counts[first]+step|leads)<<24
		}
	}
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
			if at = p.copyToEscape(t, text, at); at == end {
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
// It takes two bytes at a step where it can, and tries that less often the sooner it fails.
func (p *projection) copyBlocks(t *packing, text []byte, at, last int) int {
	const worthTrying, longestWait = 4 * blockSize, 64 * blockSize
	for at <= last {
		if from := at; at >= p.singlyUntil && text[at-1] != '\\' {
			if at = p.pack(t, text, at, last, true); at-from >= worthTrying {
				p.wait = 0
			} else {
				p.wait = min(2*p.wait+blockSize, longestWait)
			}
			p.singlyUntil = at + p.wait
		}
		until := min(last, max(at, p.singlyUntil))
		if at = p.pack(t, text, at, until, false); at <= until {
			break
		}
	}
	return at
}

// pack is copyBlocks with one size of step. If doubly, that is two bytes, and
// it also stops at the first block in which a byte bears on the next step.
func (p *projection) pack(t *packing, text []byte, at, last int, doubly bool) int {
	p.marks = slices.Grow(p.marks, max(0, last-at)/blockSize+1)
	marks, chars := p.marks[:cap(p.marks)], p.chars[:cap(p.chars)]
	m, n := len(p.marks), len(p.chars)
	for ; at <= last; at += blockSize {
		b, room := (*[1 + blockSize + 1]byte)(text[at-1:at+blockSize+1]), (*[packingRoom]byte)(chars[n:n+packingRoom])
		count, step := uint(0), uint8(0)
		// The callers add to count, since the compiler puts a no-op on a line that has nothing but inlined calls.
		putDouble := func(pair uint16) (kept uint) {
			double := t.doubles[pair]
			room[count], room[count+1] = byte(double), byte(double>>8)
			return uint(double >> 24)
		}
		putEight := func(eight []byte) {
			count += putDouble(binary.LittleEndian.Uint16(eight[0:]))
			count += putDouble(binary.LittleEndian.Uint16(eight[2:]))
			count += putDouble(binary.LittleEndian.Uint16(eight[4:]))
			count += putDouble(binary.LittleEndian.Uint16(eight[6:]))
		}
		// One load gives a byte, and the step of the next.
		putSingle := func(pair uint16) (kept uint) {
			room[count], kept, step = byte(pair), uint(step), t.steps[pair]
			return kept
		}
		putFour := func(five []byte) {
			count += putSingle(binary.LittleEndian.Uint16(five[0:]))
			count += putSingle(binary.LittleEndian.Uint16(five[1:]))
			count += putSingle(binary.LittleEndian.Uint16(five[2:]))
			count += putSingle(binary.LittleEndian.Uint16(five[3:]))
		}
		if doubly {
			putEight(b[1:])
			putEight(b[9:])
			putEight(b[17:])
			putEight(b[25:])
		} else {
			step = t.steps[binary.LittleEndian.Uint16(b[:])]
			putFour(b[1:])
			putFour(b[5:])
			putFour(b[9:])
			putFour(b[13:])
			putFour(b[17:])
			putFour(b[21:])
			putFour(b[25:])
			putFour(b[29:])
		}
		if count|uint(step) >= suspect {
			break
		}
		marks[m] = mark{uint32(at - p.base), uint32(n), uncounted}
		m, n = m+1, n+int(count)
	}
	p.marks, p.chars = p.marks[:m], p.chars[:n]
	return at
}

// copyToEscape projects the block at an offset up to the first byte that may be escaped, and returns where it stopped.
func (p *projection) copyToEscape(t *packing, text []byte, at int) int {
	n := len(p.chars)
	b, room := (*[1 + blockSize + 1]byte)(text[at-1:]), (*[packingRoom]byte)(p.chars[n:n+packingRoom])
	done, count, step := 0, uint8(0), t.steps[binary.LittleEndian.Uint16(b[:])]&^firstIntroduces
	for ; done < blockSize && step < suspect; done++ {
		pair := binary.LittleEndian.Uint16(b[done+1 : done+3])
		next := t.steps[pair]
		if next >= firstIntroduces {
			break
		}
		room[count] = byte(pair)
		count, step = count+step, next
	}
	p.marks, p.chars = append(p.marks, mark{uint32(at - p.base), uint32(n), uncounted}), p.chars[:n+int(count)]
	return at + done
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
