//go:build !purego

package mask

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C asm . -out ../kernel_amd64.s -stubs ../kernel_amd64.go -pkg mask

var (
	hasBitInstructions = cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
	hasVectors         = cpu.X86.HasAVX2 && hasBitInstructions
)

// copyPlain is copyPortably, a block at a time.
func (p *projection) copyPlain(text []byte, at, to int, stopAtEscapes bool) int {
	if !hasVectors {
		return p.copyPortably(text, at, to, stopAtEscapes)
	}
	// The kernel looks at the byte before a block and the byte after it.
	if at == 0 {
		if at = p.copyPortably(text, 0, min(to, 1), stopAtEscapes); at == 0 {
			return 0
		}
	}
	if limit := min(to, len(text)-blockSize); at < limit {
		p.marks = slices.Grow(p.marks, (limit-at)/blockSize+1)
		var stopMask uint32
		if stopAtEscapes {
			stopMask = ^stopMask
		}
		chars, marks := p.chars[:cap(p.chars)], p.marks[:cap(p.marks)]
		offset, charCount, markBytes := projectBlocks(&text[p.base], at-p.base, limit-p.base, stopMask,
			&chars[0], len(p.chars), &marks[len(p.marks)].offset)
		p.chars, p.marks = chars[:charCount], marks[:len(p.marks)+markBytes/int(unsafe.Sizeof(mark{}))]
		if at = p.base + offset; at < limit {
			return at
		}
	}
	return p.copyPortably(text, at, to, stopAtEscapes)
}

const (
	// A probe is eight grams that are ready to be looked up: the index of each one's word, and then its bits.
	probeGrams, probeWords = 8, 16
	// maxProbes is how many are made at once. They stay in the first cache.
	maxProbes = 64
)

// sample is samplePortably, eight grams at a time.
func (s *gramSet) sample(found []uint32, chars []byte, count, stride int) []uint32 {
	const loaded, worthProbing = 16, 4 // the kernels load sixteen bytes at a time
	total := min(count, cap(chars)-loaded) / (probeGrams * stride)
	if fits := stride+s.length <= loaded; !hasVectors || total < worthProbing || !fits {
		return s.samplePortably(found, chars, 0, count, stride)
	}
	// A probe that lay across two lines of the cache would be slower to write.
	var room [(maxProbes + 1) * probeWords]uint32
	probes := room[-uintptr(unsafe.Pointer(&room))/4%probeWords:]
	pick := s.picking(stride)
	for done := 0; done < total; done += maxProbes {
		at, n := done*probeGrams*stride, min(maxProbes, total-done)
		if s.exact {
			hashExact(&probes[0], n, &chars[at], s.shift)
		} else {
			hashFolded(&probes[0], n, &chars[at], stride, &pick, s.shift)
		}
		var hits [maxProbes]byte
		lookUp(&probes[0], n, &s.words[0], &hits[0])
		found = appendHits(found, &hits, at, stride)
	}
	return s.samplePortably(found, chars, total*probeGrams*stride, count, stride)
}

// picking returns the shuffle that moves the first four bytes of two grams to the front of sixteen,
// and the last four behind them.
func (s *gramSet) picking(stride int) (pick [16]byte) {
	for i := range 8 {
		pick[i] = byte(i/4*stride + i%4)
		if pick[8+i] = pick[i] + byte(s.length-4); s.length == 4 {
			pick[8+i] = 0x80 // a zero
		}
	}
	return pick
}

// appendHits appends an offset for each bit of hits, which stand for grams from at on, stride apart.
func appendHits(found []uint32, hits *[maxProbes]byte, at, stride int) []uint32 {
	for i := 0; i < maxProbes; i += 8 {
		for word := binary.LittleEndian.Uint64(hits[i:]); word != 0; word &= word - 1 {
			found = append(found, uint32(at+(probeGrams*i+bits.TrailingZeros64(word))*stride))
		}
	}
	return found
}

// nextSign does the job of nextSignPortably a block at a time. The two differ in their false alarms.
func nextSign(text []byte, at, to int) int {
	const readsBefore = 3
	if at < readsBefore {
		if sign := nextSignPortably(text, at, min(to, signStride+1)); sign < min(to, signStride+1) {
			return sign
		}
	}
	if limit := min(to, len(text)-blockSize); hasVectors && max(at, readsBefore) < limit {
		sign := signInBlocks(text, max(at, readsBefore), limit)
		if sign < limit {
			return max(at, sign) // a cell may seem to begin just before
		}
		at = max(at, limit-signLength)
	}
	return nextSignPortably(text, at, to)
}

// signInBlocks is findSign, run only round the blocks that could lie in a dump.
// Where those follow closely, as in a log's times, it runs for ever longer.
func signInBlocks(text []byte, at, limit int) int {
	const shortestLook, skipReadsBefore = 2 * blockSize, 8
	for look := shortestLook; ; {
		likely := at
		if at >= skipReadsBefore {
			likely = skipUnlikeBlocks(&text[0], at, limit)
		}
		if likely >= limit {
			return limit
		}
		if look *= 4; likely-at > 2*shortestLook {
			look = shortestLook
		}
		end := min(limit, likely+look)
		if sign := findSign(&text[0], max(at, likely-blockSize), end); sign < end || end == limit {
			return sign
		}
		at = end - signLength
	}
}
