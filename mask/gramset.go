package mask

import (
	"encoding/binary"
	"math/bits"
)

// A gramSet is a Bloom filter of short strings of one length, compared without
// case. The three bits of a gram lie in one word, so a look-up is one load.
type gramSet struct {
	words []uint32
	// keep selects a gram's bytes among eight.
	keep   uint64
	length int
	shift  uint32
}

// The vector code has these too.
const (
	foldCase       = 0x2020202020202020
	lowMultiplier  = 0x9e3779b1
	highMultiplier = 0x85ebca6b
)

// newGramSet makes room for count grams. Small sets get more room, since it costs them no cache.
func newGramSet(length, count int) gramSet {
	const minWords, gramsPerWord = 1 << 12, 2
	logWords := bits.Len(uint(max(minWords, count/gramsPerWord) - 1))
	return gramSet{words: make([]uint32, 1<<logWords), keep: ^uint64(0) >> (64 - 8*length), length: length, shift: uint32(32 - logWords)}
}

// hash hashes the gram at an offset. chars needs gramPadding bytes of capacity past its end.
func (s *gramSet) hash(chars []byte, at int) uint32 {
	gram := (binary.LittleEndian.Uint64(chars[at:at+8]) | foldCase) & s.keep
	return uint32(gram)*lowMultiplier + uint32(gram>>32)*highMultiplier
}

func bitsOf(hash uint32) uint32 { return 1<<(hash&31) | 1<<(hash>>5&31) | 1<<(hash>>10&31) }

func (s *gramSet) add(hash uint32) { s.words[hash>>(s.shift&31)] |= bitsOf(hash) }

func (s *gramSet) has(hash uint32) bool { return bitsOf(hash)&^s.words[hash>>(s.shift&31)] == 0 }

// samplePortably appends to found each offset from at to count, stride apart, at which a gram of the set may start.
func (s *gramSet) samplePortably(found []uint32, chars []byte, at, count, stride int) []uint32 {
	for ; at < count; at += stride {
		if s.has(s.hash(chars, at)) {
			found = append(found, uint32(at))
		}
	}
	return found
}
