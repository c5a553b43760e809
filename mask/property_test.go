package mask

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

var (
	rounds    = flag.Int("rounds", 1500, "how many seeds each property is tried with; the twin gets a twentieth")
	firstSeed = flag.Uint64("seed", 0, "the first of them")
)

// seeds yields those that have failed before, and then n in a row.
func seeds(n int, hard []uint64) iter.Seq[uint64] {
	all := slices.Clone(hard)
	for i := range uint64(n) {
		all = append(all, *firstSeed+i)
	}
	return slices.Values(all)
}

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }

// printed returns text encoded, and then escaped with or without wrapping before or after, and how.
func printed(rng *rand.Rand, text string) (out string, how []string) {
	apply := func(p printer) { out, how = p.print(out), append(how, p.name) }
	wrapWith := func(gaps []string) {
		gap, width := pick(rng, gaps), 5+rng.IntN(70)
		apply(printer{"wrapped with " + gap, func(s string) string { return wrap(s, width, gap) }})
	}
	out = text
	apply(pick(rng, encoders))
	layers, wrapping := rng.IntN(3), rng.IntN(3)
	if wrapping == 1 && layers < 2 {
		wrapWith(append(lineBreaks, colours...)) // a colour code is a layer of its own
	} else if wrapping == 1 {
		wrapWith(lineBreaks)
	}
	for range layers {
		apply(pick(rng, escapers))
	}
	if wrapping == 2 {
		wrapWith(append(lineBreaks, colours[0]))
	}
	return out, how
}

func randomSizes(rng *rand.Rand) func() int {
	most := 1 << rng.IntN(8)
	return func() int { return 1 + rng.IntN(most) }
}

// However a value is printed, one marker takes its place and the text round it survives.
func TestEveryPrintingIsMasked(t *testing.T) {
	hard := []uint64{2460, 3454, 3774, 17281, 17940, 27949, 33006, 45002, 48464, 49062, 49217}
	for seed := range seeds(*rounds, hard) {
		rng := seeded(seed)
		value := fillIn(rng, pick(rng, templates))
		text, how := printed(rng, value)
		m := matcherOf(value)
		got := masked(m, "before ("+text+") after")
		if got != "before («T») after" {
			t.Errorf("seed %d, %q of %q:\n%q\nbecame %q", seed, how, value, text, got)
		}
	}
}

// A layout has the same masked form whatever the value's random characters are, so nothing of them is left.
func TestEveryLayoutIsMasked(t *testing.T) {
	hard := []uint64{15, 43, 317, 598, 1102, 2075, 6615, 8207, 55664, 103996, 122729, 176613, 248172}
	// In these a row's edge is taken for a like character nearby: a margin's is masked, or a last row of one shows.
	knownFailures := []uint64{98227, 116005, 131647}
	for seed := range seeds(*rounds/2, append(hard, knownFailures...)) {
		template := pick(seeded(seed), templates[:9])
		var shown, hidden [2]string
		var how string
		for i := range shown {
			value := fillIn(seeded(seed<<1|uint64(i)), template)
			shown[i], how = layOut(seeded(^seed), value)
			shown[i] += strings.Repeat("\nand so on", 20)
			// In UTF-16, a zero at the edge may go with either neighbour.
			hidden[i] = strings.ReplaceAll(masked(matcherOf(value), shown[i]), "\x00", "")
		}
		if how == "another case" && len(template) < minAnyCase {
			continue
		}
		if isKnown := slices.Contains(knownFailures, seed); isKnown && hidden[0] == hidden[1] {
			t.Errorf("seed %d is no known failure any more", seed)
		} else if !isKnown && (shown[0] == shown[1] || hidden[0] != hidden[1]) {
			t.Errorf("seed %d, %s:\n%q\n%q\nbecame\n%q\n%q", seed, how, shown[0], shown[1], hidden[0], hidden[1])
		}
	}
}

// chunkReader returns text in reads of the given sizes.
type chunkReader struct {
	text string
	size func() int
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), r.size())], r.text)
	r.text = r.text[n:]
	return n, nil
}

// Blocks that are searched ahead, out of order, give what one pass gives, wherever their joints fall.
func TestReadFromAgreesWithFind(t *testing.T) {
	for seed := range uint64(*rounds / 150) {
		rng := seeded(seed)
		m, text := scene(seed, seed%2 == 1)
		if seed%5 == 0 {
			key := keyOf(rng, 3*joint)
			m, text = matcherOf(key), key
		}
		text += strings.Repeat(".", rng.IntN(joint))
		text = strings.Repeat(text, 1+(200<<10)/len(text))
		synctest.Test(t, func(t *testing.T) {
			var out bytes.Buffer
			w := NewWriter(&out, m)
			n, err := w.ReadFrom(&chunkReader{text, func() int { return 1 + rng.IntN(3*minBlock) }})
			err = errors.Join(err, w.Close())
			if err != nil || n != int64(len(text)) || out.String() != masked(m, text) {
				t.Errorf("seed %d: read %d of %d bytes, error %v, and the output differs", seed, n, len(text), err)
			}
		})
	}
}

// A match is found wherever it lies against the search's chunks, in dense text and in sparse.
func TestChunkBoundaries(t *testing.T) {
	value := fillIn(seeded(1), random(40))
	m := matcherOf(value)
	for _, filler := range []string{"-", " ", "%41", "\x1b[0m"} {
		sparse := wrap(value, 1, "\n"+strings.Repeat(" ", 200))
		for _, text := range []string{value[9:25], sparse, eachByte("%%%02x")(value[:16])} {
			for shift := range 70 {
				before := strings.Repeat(filler, (chunkSize-shift*len(text)/60)/len(filler)) + "("
				if got := masked(m, before+text+")"); got != before+"«T»)" {
					t.Fatalf("%q at %d: got …%.80q", filler, len(before), got[len(before):])
				}
			}
		}
	}
}

// FuzzMask holds that no value or text upsets the mask, that a value is found in
// any surroundings, and that a stream loses none of the text.
func FuzzMask(f *testing.F) {
	for i, template := range templates {
		f.Add([]byte(fillIn(seeded(uint64(i)), template)), []byte("100%"), []byte("\\n\x1b[0m"), uint8(i))
	}
	for i, p := range slices.Concat(dumpers, recoders) {
		f.Add([]byte(token), []byte(p.print(token)), []byte(underMargin(token, 9, margins[i%len(margins)])), uint8(i))
	}
	f.Add([]byte(`$$$$""""::::`), []byte(`\`), []byte(`%4`), uint8(1))
	f.Fuzz(func(t *testing.T, value, before, after []byte, size uint8) {
		m := New([]Value{{Name: "SECRET", Data: value}})
		text := slices.Concat(before, value, after)
		matches := m.Find(text)
		sought := len(withoutLineBreaks(bytes.TrimSpace(value))) >= minSureHex && !m.Empty() && !Weak("SECRET", value)
		if sought && !bytes.Contains(before, []byte(markerOpen)) && len(matches) == 0 {
			t.Errorf("%q is not found in %q", value, text)
		}
		m.find(text, m.shortlisted(text, AtStart|AtEnd), AtStart|AtEnd)
		var seen bytes.Buffer
		s := stream{matcher: m}
		visit := func(piece []byte, _ string, _ bool) error { _, err := seen.Write(piece); return err }
		for chunk := range slices.Chunk(text, 1+int(size)) {
			s.grow(copy(s.room(len(chunk)), chunk))
			_ = s.advance(Flowing, visit)
			if size%2 == 1 {
				_ = s.advance(Idle, visit)
			}
		}
		if _ = s.advance(Ended, visit); !bytes.Equal(seen.Bytes(), text) {
			t.Errorf("the stream turned %q into %q", text, &seen)
		}
	})
}
