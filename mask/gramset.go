package mask

import (
	"encoding/binary"
	"math/bits"
)

// A gramSet is a Bloom filter of short strings of one length. The bits of a gram lie in one word, so
// a look-up is one load.
//
// There are two sorts. An ordinary set compares grams without case. An exact set holds grams of four
// bytes as they are, and picks the word by the first three, so that it can also hold any gram that starts so.
type gramSet struct {
	words []uint32
	// keep selects a gram's bytes among eight.
	keep   uint64
	length int
	shift  uint32
	exact  bool
	// stems says of a sparse exact set which first three bytes it has. It is for the portable code.
	stems *[1 << 16]bool
}

// The vector code has these too.
const (
	foldCase       = 0x2020202020202020
	lowMultiplier  = 0x9e3779b1
	highMultiplier = 0x85ebca6b
	exactLength    = 4
)

// newGramSet makes room for count grams. Small sets get more room, since it costs them no cache, and huge ones less.
func newGramSet(length, count int) gramSet {
	const minWords, roomyWords = 1 << 12, 1 << 20
	s := gramSet{keep: ^uint64(0) >> (64 - 8*length), length: length}
	s.allocate(max(minWords, min(count/2, roomyWords), count/4))
	return s
}

// newExactSet makes room for count grams, and for stems that each fill a word.
func newExactSet(count, stems int) gramSet {
	const minWords, maxWords, wordsPerStem = 1 << 12, 1 << 17, 256
	s := gramSet{length: exactLength, exact: true}
	s.allocate(min(maxWords, max(minWords, count, wordsPerStem*stems)))
	if sparse := count < len(s.stems)/32; sparse && !hasVectors {
		s.stems = new([1 << 16]bool)
	}
	return s
}

func (s *gramSet) allocate(words int) {
	logWords := bits.Len(uint(words - 1))
	s.words, s.shift = make([]uint32, 1<<logWords), uint32(32-logWords)
}

// hash hashes the gram at an offset. chars needs gramPadding bytes of capacity past its end.
func (s *gramSet) hash(chars []byte, at int) uint32 {
	if s.exact {
		return exactHash(binary.LittleEndian.Uint32(chars[at : at+4]))
	}
	return foldedHash(binary.LittleEndian.Uint64(chars[at:at+8]), s.keep)
}

func foldedHash(gram, keep uint64) uint32 {
	gram = (gram | foldCase) & keep
	return uint32(gram)*lowMultiplier + uint32(gram>>32)*highMultiplier
}

// exactHash leaves only its lowest byte to depend on the gram's last.
func exactHash(gram uint32) uint32 { return bits.RotateLeft32(gram*lowMultiplier, 8) }

func (s *gramSet) bitsOf(hash uint32) uint32 {
	if s.exact {
		return exactBits(hash)
	}
	return foldedBits(hash)
}

func exactBits(hash uint32) uint32 { return 1<<(hash&31) | 1<<(hash>>3&31) }

func foldedBits(hash uint32) uint32 { return 1<<(hash&31) | 1<<(hash>>5&31) | 1<<(hash>>10&31) }

// addExact sets bits in the word of an exact set's gram.
func (s *gramSet) addExact(hash, bits uint32) {
	if s.words[hash>>(s.shift&31)] |= bits; s.stems != nil {
		s.stems[hash>>16] = true
	}
}

// addAll adds each gram of chars.
func (s *gramSet) addAll(chars []byte) {
	if s.exact {
		for at := 0; at+s.length <= len(chars); at++ {
			hash := s.hash(chars, at)
			s.addExact(hash, s.bitsOf(hash))
		}
		return
	}
	// With nothing else in the loop, the processor waits for many words at once.
	words, keep, shift := s.words, s.keep, s.shift&31
	for at := range len(chars) - s.length + 1 {
		hash := foldedHash(binary.LittleEndian.Uint64(chars[at:at+8]), keep)
		words[hash>>shift] |= foldedBits(hash)
	}
}

// addHash adds a gram to an ordinary set.
func (s *gramSet) addHash(hash uint32) { s.words[hash>>(s.shift&31)] |= foldedBits(hash) }

// addStem adds, to an exact set, every gram that shares its first three bytes with the one hashed.
func (s *gramSet) addStem(hash uint32) { s.addExact(hash, ^uint32(0)) }

func (s *gramSet) isStem(hash uint32) bool { return s.words[hash>>(s.shift&31)] == ^uint32(0) }

func (s *gramSet) has(hash uint32) bool { return s.bitsOf(hash)&^s.words[hash>>(s.shift&31)] == 0 }

// hasAt reports whether the gram at an offset may be in the set.
func (s *gramSet) hasAt(chars []byte, at int) bool { return s.has(s.hash(chars, at)) }

// hashLast hashes, for an ordinary set, the gram at the top of eight bytes.
func (s *gramSet) hashLast(eight uint64) uint32 {
	return foldedHash(eight>>((64-8*s.length)&63), s.keep)
}

// runAround returns the consecutive offsets, below count, at which grams of the set may start, given one of them.
func (s *gramSet) runAround(chars []byte, at, count int) span {
	run := span{at, at + 1}
	for run.end < count && s.hasAt(chars, run.end) {
		run.end++
	}
	for run.start > 0 && s.hasAt(chars, run.start-1) {
		run.start--
	}
	return run
}
