package mask

import (
	"encoding/binary"
	"math/bits"
)

// A gramSet is a Bloom filter of short strings of one length, compared without
// case. Both bits of a gram lie in one word, so a look-up is one load.
type gramSet struct {
	words []uint64
	// multiplier hashes eight bytes. It is shifted so that those past the gram fall out of the product.
	multiplier uint64
	shift      uint64
}

const (
	foldCase = 0x2020202020202020
	// The two bits of a gram are chosen by the six bits of its hash at these places.
	firstBitAt, secondBitAt = 32, 38
)

// newGramSet makes room for count grams. Small sets get more room, since it costs them no cache.
func newGramSet(length, count int) gramSet {
	const minWords, gramsPerWord = 1 << 11, 4
	logWords := bits.Len(uint(max(minWords, count/gramsPerWord) - 1))
	return gramSet{
		words:      make([]uint64, 1<<logWords),
		multiplier: uint64(0x9e3779b97f4a7c15) << (64 - 8*length),
		shift:      uint64(64 - logWords),
	}
}

// hash hashes the gram at an offset. chars needs gramPadding bytes of capacity past its end.
func (s *gramSet) hash(chars []byte, at int) uint64 {
	return (binary.LittleEndian.Uint64(chars[at:at+8]) | foldCase) * s.multiplier
}

func bitsOf(hash uint64) uint64 { return 1<<(hash>>firstBitAt&63) | 1<<(hash>>secondBitAt&63) }

func (s *gramSet) add(hash uint64) { s.words[hash>>(s.shift&63)] |= bitsOf(hash) }

func (s *gramSet) has(hash uint64) bool { return bitsOf(hash)&^s.words[hash>>(s.shift&63)] == 0 }

// samplePortably appends to found each offset below count, stride apart, at which a gram of the set may start.
func (s *gramSet) samplePortably(found []uint32, chars []byte, count, stride int) []uint32 {
	for at := 0; at < count; at += stride {
		if s.has(s.hash(chars, at)) {
			found = append(found, uint32(at))
		}
	}
	return found
}
