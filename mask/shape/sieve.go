package shape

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

func (s *sieve) fill(literals, prefixes *buckets) {
	s.literals.fill(literals)
	s.prefixes.fill(prefixes)
	for bucket, class := range [8]string{`\`, "%", "$+-./", ":=", "_|~", "ABCDEFGHIJKLMNOa", "PQRSTUVWXYZp", "0123456789"} {
		for i := range len(class) {
			s.classes.admit(bucket, class[i])
		}
	}
}

func (t *gramTest) fill(buckets *buckets) {
	for bucket, anchors := range buckets {
		for _, a := range anchors {
			for k := range t {
				switch {
				case k >= len(a.text):
					for half := range byte(16) {
						t[k].admit(bucket, half<<4|half) // any byte at all
					}
				case a.anyCase && letter.Has(a.text[k]):
					t[k].admit(bucket, a.text[k]^0x20)
					fallthrough
				default:
					t[k].admit(bucket, a.text[k])
				}
			}
		}
	}
}
