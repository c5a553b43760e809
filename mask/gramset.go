package mask

import (
	"encoding/binary"
	"math/bits"
)

// A gramSet is a Bloom filter of short strings of one length. The bits of a gram lie in one word, so
// a look-up is one load.
//
// There are two sorts. An ordinary set compares grams of four to eight bytes without case. An exact set holds grams
// of four bytes as they are, and picks the word by the first three, so that it can also hold any gram that starts so.
type gramSet struct {
	words []uint32
	// multiplier hashes an ordinary gram: its first four bytes times hashMultiplier, plus its last four.
	multiplier uint64
	length     int
	// shift turns a hash into the number of a word.
	shift uint32
	exact bool
	// halves is a quicker test for an exact set with few grams.
	halves *halfTable
}

// The vector code has these too.
const (
	foldCase       = 0x2020202020202020
	hashMultiplier = 0x9e3779b1
	exactLength    = 4
)

// Up to roomyWords, room costs less in the cache than it saves in false hits.
const minWords, roomyWords = 1 << 12, 1 << 20

// newGramSet makes room for count grams. Small sets get more room, since it costs them no cache, and huge ones less.
func newGramSet(length, count int) gramSet {
	return ordinarySet(length, max(minWords, min(count/2, roomyWords), count/4))
}

// newRunSet is newGramSet for a set in which only runs of grams count. A huge one can be wrong about one gram in ten.
func newRunSet(length, count int) gramSet {
	return ordinarySet(length, max(minWords, min(count/2, roomyWords), count/16))
}

func ordinarySet(length, words int) gramSet {
	s := gramSet{multiplier: hashMultiplier << 32, length: length}
	if length > 4 {
		s.multiplier |= 1 << (64 - 8*length)
	}
	s.allocate(words)
	return s
}

// newExactSet makes room for count grams, and for stems that each fill a word.
func newExactSet(count, stems int) gramSet {
	const maxWords, wordsPerStem = 1 << 17, 256
	s := gramSet{length: exactLength, exact: true}
	s.allocate(min(maxWords, max(minWords, 4*count, wordsPerStem*stems)))
	if count <= maxHalved && !hasVectors {
		s.halves = &halfTable{links: new([1 << 16]uint32)}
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
	return foldedHash(binary.LittleEndian.Uint64(chars[at:at+8]), s.multiplier)
}

func foldedHash(gram, multiplier uint64) uint32 { return uint32((gram | foldCase) * multiplier >> 32) }

// exactHash leaves only its lowest byte to depend on the gram's last.
func exactHash(gram uint32) uint32 { return bits.RotateLeft32(gram*hashMultiplier, 8) }

func (s *gramSet) bitsOf(hash uint32) uint32 {
	if s.exact {
		return exactBits(hash)
	}
	return foldedBits(hash)
}

// exactBits are two bits that a hash's lowest byte picks. An ordinary gram has these and one more.
func exactBits(hash uint32) uint32 { return 1<<(hash&31) | 1<<(hash>>3&31) }

func foldedBits(hash uint32) uint32 { return exactBits(hash) | thirdBit(hash) }

func thirdBit(hash uint32) uint32 { return 1 << (hash >> 8 & 31) }

// firstBits holds exactBits for each byte.
var firstBits = lazy[[256]uint32]{fill: func(table *[256]uint32) {
	for low := range table {
		table[low] = exactBits(uint32(low))
	}
}}

// addAll adds each gram of chars.
func (s *gramSet) addAll(chars []byte) {
	if s.halves != nil {
		s.halves.addAll(chars)
	}
	if s.exact || len(chars) < s.length {
		for at := range len(chars) - s.length + 1 {
			s.addHash(s.hash(chars, at))
		}
		return
	}
	// With nothing else in the loop, the processor waits for many words at once.
	words, multiplier, shift, firstBits := s.words, s.multiplier, s.shift&31, firstBits.get()
	for rest := chars[:len(chars)+gramPadding-s.length]; len(rest) >= gramPadding; rest = rest[1:] {
		hash := foldedHash(binary.LittleEndian.Uint64(rest), multiplier)
		words[hash>>shift] |= firstBits[uint8(hash)] | thirdBit(hash)
	}
}

func (s *gramSet) addHash(hash uint32) { s.words[hash>>(s.shift&31)] |= s.bitsOf(hash) }

// addStem adds, to an exact set, every gram that shares its first three bytes with the one at an offset.
func (s *gramSet) addStem(chars []byte, at int) {
	if s.words[s.hash(chars, at)>>(s.shift&31)] = ^uint32(0); s.halves != nil {
		s.halves.addStem(chars[at:])
	}
}

func (s *gramSet) has(hash uint32) bool { return s.bitsOf(hash)&^s.words[hash>>(s.shift&31)] == 0 }

// hasAt reports whether the gram at an offset may be in the set.
func (s *gramSet) hasAt(chars []byte, at int) bool { return s.has(s.hash(chars, at)) }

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
