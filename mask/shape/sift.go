package shape

import (
	"encoding/binary"
	"math/bits"
)

// The planes are read 64 bits at a time: some bits of what comes before, the
// places to judge, and enough of what follows to see a long word.
const (
	stepBefore = 8
	stepSize   = 40
	stepBits   = (1<<stepSize - 1) << stepBefore
)

// sift runs the rules at the places that the sieve picks, and at every place
// too near an edge of the text for the sieve. It gives up on seeing a colour code.
func (s *scan) sift() {
	t := loadTables()
	var p planes
	done := s.tryEverywhere(t, 0, min(stepBefore, len(s.text)))
	for !s.coloured || s.colours != nil {
		base := done - stepBefore
		size := min(planeBits, (len(s.text)-base-gramSize)/blockSize*blockSize)
		if base < 0 || size < 64 {
			s.tryEverywhere(t, done, len(s.text))
			return
		}
		t.sieve.classify(&p, s.text[base:base+size+gramSize])
		for step := 0; step+64 <= size; step += stepSize {
			literals, prefixes, numbers := p.anchors(step / 8)
			for all := (literals | prefixes | numbers) & stepBits; all != 0; all &= all - 1 {
				bit, i := all&-all, base+step+bits.TrailingZeros64(all)
				if literals&bit != 0 {
					s.tryAnchors(&t.literals, i)
				}
				if prefixes&bit != 0 {
					s.tryAnchors(&t.prefixes, i)
				}
				if numbers&bit != 0 {
					s.try(i, (*scan).number)
				}
			}
			done += stepSize
		}
	}
}

// tryEverywhere does without the sieve between from and to, and returns to.
func (s *scan) tryEverywhere(t *tables, from, to int) int {
	for i := from; i < to; i++ {
		s.tryAnchors(&t.literals, i)
		if base62.has(s.text[i]) && s.startsWord(i) {
			s.tryAnchors(&t.prefixes, i)
			s.try(i, (*scan).number)
		}
	}
	return to
}

// anchors combines the 64 bits of each plane that start at byte at.
func (p *planes) anchors(at int) (literals, prefixes, numbers uint64) {
	load := func(plane int) uint64 { return binary.LittleEndian.Uint64(p[plane][at:]) }
	word, escape := load(planeWord), load(planeEscape)
	starts := word & (^word<<1 | escape<<2 | escape<<3 | escape<<6)

	long := load(planeToken) // becomes: 15 bytes of a token start here
	long &= long >> 1
	long &= long >> 2
	long &= long >> 4
	long &= long >> 7

	one := load(planeDigit)
	two := one & (one >> 1)
	four := two & (two >> 2)
	grouped := two & (two >> 1) & (four>>5 | four>>7) // 4111 1111, 123-45-6789, 900101-1234567, but no date
	iban := ^one & (word &^ one >> 1) & (two >> 2) & (word >> 5)
	return load(planeLiteral), starts & long & load(planePrefix), starts & (grouped | iban)
}
