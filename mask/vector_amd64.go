//go:build !purego

package mask

import (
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

// sample is samplePortably, eight grams at a time.
func (s *gramSet) sample(found []uint32, chars []byte, count, stride int) []uint32 {
	if hasVectors && s.exact {
		return s.sampleExact(found, chars, count)
	}
	// The kernel loads sixteen bytes for each two grams.
	batches := min(count, cap(chars)-16) / (8 * stride)
	if fits := stride+s.length <= 16; !hasVectors || batches <= 0 || !fits {
		return s.samplePortably(found, chars, 0, count, stride)
	}
	// pick moves the first four bytes of two grams to the front of the sixteen, and the last four behind them.
	var pick [16]byte
	for i := range 8 {
		pick[i] = byte(i/4*stride + i%4)
		if pick[8+i] = pick[i] + byte(s.length-4); s.length == 4 {
			pick[8+i] = 0x80 // a zero
		}
	}
	found = slices.Grow(found, 8*batches)
	n := sampleGrams(&chars[0], batches, stride, &pick, &s.words[0], s.shift, &found[:cap(found)][len(found)])
	return s.samplePortably(found[:len(found)+n], chars, 8*batches*stride, count, stride)
}

// sampleExact is sample for an exact set, whose stride is two.
func (s *gramSet) sampleExact(found []uint32, chars []byte, count int) []uint32 {
	blocks := max(0, count/blockSize)
	if blocks > 0 {
		found = slices.Grow(found, count/shortStride+1)
		n := sampleExact(&chars[0], blocks, &s.words[0], s.shift, &found[:cap(found)][len(found)])
		found = found[:len(found)+n]
	}
	return s.samplePortably(found, chars, blocks*blockSize, count, shortStride)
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
		sign := findSign(&text[0], max(at, readsBefore), limit)
		if sign < limit {
			return max(at, sign) // a cell may seem to begin just before
		}
		at = max(at, limit-signLength)
	}
	return nextSignPortably(text, at, to)
}
