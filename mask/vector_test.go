package mask

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// awkwardText returns letters and digits, with more or fewer of the bytes that a projection treats apart.
func awkwardText(rng *rand.Rand) []byte {
	awkward := []byte("ab1nrtux \t\r\n\"'$\\\\:+%&\x1b[;/\x00\x8a\xff")
	text := []byte(fillIn(rng, random(rng.IntN(400<<rng.IntN(3)))))
	for range rng.IntN(len(text)/(1+rng.IntN(1<<rng.IntN(9))) + 1) {
		text[rng.IntN(len(text))] = pick(rng, append(awkward, byte(rng.IntN(256))))
	}
	return text
}

// The vector code and the portable code are each held to a loop that takes one byte at a time.
func TestProjectionsAgreeWithAPlainLoop(t *testing.T) {
	long := make([]byte, 1<<17) // the portable code has another way for a long text
	for seed := range seeds(4**rounds, nil) {
		rng := seeded(seed)
		text := awkwardText(rng)
		from := rng.IntN(len(text) + 1)
		to, stop := from+rng.IntN(len(text)-from+1), rng.IntN(2) == 0
		if rng.IntN(2) == 0 {
			copy(long, text)
			text = long
		}
		var want []byte
		var ends []int
		end := from
		for ; end < to && (!stop || !mayBeEscaped(text, end)); end++ {
			if isKept(text, end) {
				want, ends = append(want, text[end]), append(ends, end+1)
			}
		}
		for _, copier := range []func(*projection, []byte, int, int, bool) int{
			(*projection).copyPlain, (*projection).copyPortably,
		} {
			p := projection{text: text, base: from, chars: make([]byte, 0, to+packingRoom)}
			if got := copier(&p, text, from, to, stop); got != end || !bytes.Equal(p.chars, want) {
				t.Fatalf("seed %d: %q\nstopped at %d with %q\nwant %d with %q",
					seed, text[from:to], got, p.chars, end, want)
			}
			for i := range want {
				if p.endOf(i) != ends[i] {
					t.Fatalf("seed %d: character %d ends at %d, want %d", seed, i, p.endOf(i), ends[i])
				}
			}
		}
	}
}

func TestHexEscapesAgreeWithTheFullReader(t *testing.T) {
	starts := []string{"%", `\x`, `\\x`, `\u00`, `\\u00`, `\u20`, `\ud8`, `\`, "", "\n"}
	for seed := range seeds(*rounds, nil) {
		rng := seeded(seed)
		var text []byte
		for range rng.IntN(40) {
			text = fmt.Appendf(text, pick(rng, []string{"%s%02x", "%s%02X", "%s%c"}), pick(rng, starts), rng.IntN(256))
		}
		for at := range len(text) - longestHexEscape + 1 {
			value, length := hexEscape((*[longestHexEscape]byte)(text[at:]))
			if length == 0 {
				continue
			}
			start := at + bytes.LastIndexAny(text[at:at+length], `%\`)
			for depth := 1; depth <= maxDepth; depth++ {
				if u := readUnit(text, start, depth); u.value != value || u.end != at+length || u.layers != 1 {
					t.Fatalf("seed %d: %q is %#x in %d bytes, want %+v", seed, text[at:], value, length, u)
				}
			}
		}
	}
}

func TestSamplingAgreesWithAPlainLoop(t *testing.T) {
	for seed := range seeds(*rounds, nil) {
		rng := seeded(seed)
		chars := slices.Grow(awkwardText(rng), gramPadding)
		set, stride := newGramSet(4+rng.IntN(5), 1<<rng.IntN(16)), 1+rng.IntN(12)
		if rng.IntN(2) == 0 {
			set, stride = newExactSet(1<<rng.IntN(16), 0), shortStride
		}
		count := len(chars) - set.length + 1
		added := map[uint32]bool{}
		for at := 0; at < count; at += 1 + rng.IntN(5) {
			if set.exact && rng.IntN(50) == 0 {
				set.addStem(append(chars[at:at+3:at+3], byte(rng.Uint32())), 0)
			} else {
				set.addAll(chars[at : at+set.length])
			}
			added[uint32(at)] = true
		}
		var want []uint32
		for at := 0; at < count; at += stride {
			if set.hasAt(chars, at) {
				want = append(want, uint32(at))
			}
		}
		fast, portable := set.sample(nil, chars, count, stride), set.samplePortably(nil, chars, 0, count, stride)
		// The table of halves rules out some of the set's false positives.
		ruledOut := func(at uint32) bool { return set.halves != nil && !added[at] && !slices.Contains(portable, at) }
		if want = slices.DeleteFunc(want, ruledOut); !slices.Equal(fast, want) || !slices.Equal(portable, want) {
			t.Fatalf("seed %d: sampled %v, and portably %v; want %v", seed, fast, portable, want)
		}
	}
}

func TestScansByWordsAgreeWithAPlainLoop(t *testing.T) {
	for seed := range seeds(*rounds, nil) {
		rng := seeded(seed)
		text := make([]byte, 1+rng.IntN(100))
		for i := range text {
			if text[i] = pick(rng, []byte("09afAFx")); rng.IntN(12) == 0 {
				text[i] = pick(rng, append([]byte("/:@G`gXwy\",}|\xe2\x94\xb0\x10"), byte(rng.IntN(256))))
			}
		}
		s, limit := search{text: text}, rng.IntN(len(text))
		for at := limit + 1; at <= len(text); at++ {
			end, border := at, at-1
			for end < len(text) && (hexDigits.has(text[end]) || text[end] == 'x') {
				end++
			}
			for border > limit && !s.borderAt(border) {
				border--
			}
			if got := digitsEnd(text, at); got != end {
				t.Fatalf("seed %d: the digits from %d of %q end at %d, want %d", seed, at, text, got, end)
			}
			if got := s.borderBefore(at, limit); got != border {
				t.Fatalf("seed %d: the border before %d of %q is at %d, want %d", seed, at, text, got, border)
			}
		}
	}
}
