package mask

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestBoilerplateIsFoundAtAnyOffset(t *testing.T) {
	for _, known := range boilerplate {
		for before := range 300 {
			for _, after := range []int{0, 1, 300} {
				text := []byte(strings.Repeat("7", before) + known + strings.Repeat("7", after))
				if got := boilerplateIn(slices.Clip(text)); !slices.Equal(got, []span{{before, before + len(known)}}) {
					t.Fatalf("%s at %d: found %v", known, before, got)
				}
			}
		}
	}
}

func TestLongTextsAreFoundAtAnyOffset(t *testing.T) {
	const text = "fourteen bytes"
	for before := range 30 {
		for between := 1; between < 30; between++ {
			data := strings.Repeat("\xff", before) + text + strings.Repeat("\x00", between) + text
			want := []span{{before, before + len(text)}, {len(data) - len(text), len(data)}}
			if got := slices.Collect(longTexts([]byte(data))); !slices.Equal(got, want) {
				t.Fatalf("%q has %v", data, got)
			}
		}
	}
}

func TestDigitsAreCountedAcrossLines(t *testing.T) {
	for _, lineBreak := range lineBreaks {
		text := []byte(wrap(b64(randomBytes(seeded(1), 100)), 21, lineBreak))
		n := 0
		for at, c := range text {
			if bytes.IndexByte([]byte("= \t\r\n"), c) >= 0 {
				continue
			}
			if n++; pastDigits(text, n) != at+1 {
				t.Fatalf("%d digits of %q end at %d", n, text, pastDigits(text, n))
			}
		}
	}
}
