package shape

import "math/bits"

// The sieve turns text into planes of one bit a byte. It asks only which values
// the two halves of a byte have, because a vector unit looks up 32 such halves
// in one instruction. It may pick a place where no anchor is, never the reverse.

const (
	planeLiteral = iota // a literal anchor may start here
	planeWord           // a letter or a digit
	planeDigit
	planeToken  // a character that a token can have, or an escape in it
	planePrefix // a vendor's prefix may start here
	planeEscape // \ or %
	planeCount

	blockSize = 32
	planeBits = 127 * blockSize // a whole number of steps
)

type planes [planeCount][512]byte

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
	s.literals.fill(literals)
	s.prefixes.fill(prefixes)
	for bucket, class := range [8]string{`\`, "%", "$+-./", ":=", "_|~", "ABCDEFGHIJKLMNOa", "PQRSTUVWXYZp", "0123456789"} {
		for i := range len(class) {
			s.classes.admit(bucket, class[i])
		}
	}
}

// halves is the set of bytes that one bucket admits at one place, as sets of low and high halves.
type halves struct{ low, high uint16 }

type bucket [gramSize]halves

func bucketOf(a anchor) (b bucket) {
	for k := range b {
		if k >= len(a.text) {
			b[k] = halves{0xffff, 0xffff}
			continue
		}
		c := a.text[k]
		b[k] = halves{1 << (c & 15), 1 << (c >> 4)}
		if a.anyCase && letter.has(c) {
			b[k].high |= 1 << ((c ^ 0x20) >> 4)
		}
	}
	return b
}

func (b bucket) with(other bucket) bucket {
	for k := range b {
		b[k].low |= other[k].low
		b[k].high |= other[k].high
	}
	return b
}

// cost estimates how often a bucket passes ordinary text, which is mostly small letters and spaces.
func (b *bucket) cost() int {
	const small, punctuation, ascii = 0b1100_0000, 0b0000_0100, 0xff
	cost := 1
	for _, h := range b {
		weight := bits.OnesCount16(h.high&ascii) + 7*bits.OnesCount16(h.high&small) + 2*bits.OnesCount16(h.high&punctuation)
		cost *= weight * bits.OnesCount16(h.low)
	}
	return cost
}

// fill puts each anchor in the bucket where it lets the least more text pass, short anchors first.
func (t *gramTest) fill(anchors []anchor) {
	var buckets [8]bucket
	var costs [8]int
	for size := 1; size <= gramSize; size++ {
		for _, a := range anchors {
			if min(len(a.text), gramSize) != size {
				continue
			}
			own := bucketOf(a)
			best, least := 0, 0
			for i := range buckets {
				grown := buckets[i].with(own)
				if more := grown.cost() - costs[i]; i == 0 || more < least {
					best, least = i, more
				}
			}
			buckets[best] = buckets[best].with(own)
			costs[best] += least
		}
	}
	for i, b := range buckets {
		for k, h := range b {
			for half := range 16 {
				t[k].low[half] |= uint8(h.low>>half&1) << i
				t[k].high[half] |= uint8(h.high>>half&1) << i
			}
		}
	}
}
