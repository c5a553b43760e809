package shape

import (
	"encoding/binary"
	"math/bits"
)

// The sieve turns text into planes of one bit a byte. It asks only which values
// the two halves of a byte have, because a vector unit looks up 32 such halves
// in one instruction. It may pick a place where no anchor is, never the reverse.

// A byteTest tells which of eight buckets admit a byte: those that admit both its halves.
type byteTest struct{ low, high [16]uint8 }

func (t *byteTest) admit(bucket int, c byte) {
	t.low[c&15] |= 1 << bucket
	t.high[c>>4] |= 1 << bucket
}

func (t *byteTest) buckets(c int) uint8 { return t.low[c&15] & t.high[c>>4] }

// A gramTest passes a place if one bucket admits each of the bytes there.
type gramTest [gramSize]byteTest

// A sieve's layout is known to asm/generate.go.
type sieve struct {
	literals, prefixes gramTest
	classes            byteTest
}

// The buckets of sieve.classes, ordered so that each plane is a comparison.
const (
	escapeClasses = 0b0000_0011
	wordClasses   = 0b1110_0000
	digitClasses  = 0b1000_0000
)

func (s *sieve) fill(literals, prefixes []anchor) {
	s.literals.fill(literals, &literalGroups)
	s.prefixes.fill(prefixes, &prefixGroups)
	for bucket, class := range [8]string{
		`\`, "%", "$+-./", ":=", "_|~", "ABCDEFGHIJKLMNOa", "PQRSTUVWXYZp", "0123456789",
	} {
		for i := range len(class) {
			s.classes.admit(bucket, class[i])
		}
	}
}

func (t *gramTest) fill(anchors []anchor, groups *grouping) {
	for _, a := range anchors {
		bucket := groups.bucket(a)
		for k := range t {
			if k >= len(a.text) {
				for half := range byte(16) {
					t[k].admit(bucket, half<<4|half) // any byte at all
				}
				continue
			}
			t[k].admit(bucket, a.text[k])
			t[k].admit(bucket, a.otherCase(k))
		}
	}
}

// sift runs the rules at the places that the sieve picks, and at every place
// too near an edge of the text for the sieve. It gives up on seeing a colour code.
func (s *scan) sift() {
	t := loadTables()
	done := s.tryEverywhere(t, 0, min(marginBefore, len(s.text)))
	if len(s.text)-done >= blockSize+marginAfter {
		done = s.siftBlocks(t, done)
	}
	if !s.mustStrip() {
		s.tryEverywhere(t, done, len(s.text))
	}
}

// tryEverywhere does without the sieve between from and to, and returns to.
func (s *scan) tryEverywhere(t *tables, from, to int) int {
	for i := from; i < to; i++ {
		s.tryAnchors(&t.literals, i)
		if base62.Has(s.text[i]) && s.startsWord(i) {
			s.tryAnchors(&t.prefixes, i)
			s.try(i, (*scan).figure)
		} else if s.text[i] == '.' || s.text[i] == '-' {
			s.try(i, (*scan).figure)
		}
	}
	return to
}

func (s *scan) siftBlocks(t *tables, done int) int {
	var p planes
	var places [batchSize + blockSize]uint16
	for !s.mustStrip() {
		size := min(batchSize, (len(s.text)-done-marginAfter)/blockSize*blockSize)
		if size == 0 {
			break
		}
		t.fillPlanes(&p, s.text[done-marginBefore:done+size+marginAfter])
		text := s.text[done:]
		for _, i := range t.literals.keep(text, list(places[:], p[planeLiteral][marginBefore/8:], size)) {
			s.tryAnchors(&t.literals, done+int(i))
		}
		for _, i := range t.prefixes.keep(text, list(places[:], p[planeVendor][:], size)) {
			s.tryAnchors(&t.prefixes, done+int(i))
		}
		for _, i := range list(places[:], p[planeFigure][:], size) {
			s.try(done+int(i), (*scan).figure)
		}
		done += size
	}
	return done
}

// list returns the places of the first size bits that are set in a plane. Whether
// a word has any is a matter of chance, and a branch on that would be
// mispredicted, so the words that do are gathered without one.
func list(places []uint16, plane []byte, size int) []uint16 {
	const batchWords = batchSize / 64
	all := (*[batchSize / 8]byte)(plane)
	var used [batchWords]uint8
	count := uint(0)
	for i := range uint(size+63) / 64 {
		word := binary.LittleEndian.Uint64(all[i%batchWords*8:])
		used[count%batchWords] = uint8(i)
		if word != 0 {
			count++ // compiled as a conditional move
		}
	}
	n := 0
	for _, i := range used[:count] {
		word, base := binary.LittleEndian.Uint64(all[uint(i)%batchWords*8:]), uint16(i)*64
		// For the same reason places are written four at a time. Those too many are written over.
		at := n
		for n += bits.OnesCount64(word); word != 0; at += 4 {
			four := places[at : at+4]
			four[0], word = base+uint16(bits.TrailingZeros64(word)), word&(word-1)
			four[1], word = base+uint16(bits.TrailingZeros64(word)), word&(word-1)
			four[2], word = base+uint16(bits.TrailingZeros64(word)), word&(word-1)
			four[3], word = base+uint16(bits.TrailingZeros64(word)), word&(word-1)
		}
	}
	for n > 0 && int(places[n-1]) >= size {
		n--
	}
	return places[:n]
}
