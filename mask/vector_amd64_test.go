//go:build !purego

package mask

import (
	"strings"
	"testing"
)

func TestSkippingBlocksLosesNoSign(t *testing.T) {
	if !hasVectors {
		t.Skip("needs AVX2")
	}
	found := 0
	for seed := range seeds(4**rounds, nil) {
		rng := seeded(seed)
		var made strings.Builder
		for range 30 {
			word := pick(rng, []string{"7", "AC-", "ef", " ", "#   ", "0x", ", ", "00000010:", "ghijklm"})
			made.WriteString(strings.Repeat(word, 1+rng.IntN(4)) + strings.Repeat("z", rng.IntN(2)*rng.IntN(90)))
		}
		text, limit := []byte(made.String()+strings.Repeat("z", 2*blockSize)), made.Len()+signLength
		for at := 3; at < limit; at += 1 + rng.IntN(40) {
			got, want := min(limit, signInBlocks(text, at, limit)), min(limit, findSign(&text[0], at, limit))
			// Of two signs that overlap, either may be seen first. One that seems to begin before at is none.
			if want >= at && got > want+signLength {
				t.Fatalf("seed %d: from %d the sign is at %d, want %d in %q", seed, at, got, want, text)
			}
			found += int(bitIf(want < limit, 1))
		}
	}
	if found == 0 {
		t.Error("no text had a sign")
	}
}
