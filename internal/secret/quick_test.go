package secret

import (
	"math/rand/v2"
	"testing"
)

func madeOf(rng *rand.Rand, pieces ...string) (text []byte) {
	for range rng.IntN(10) {
		text = append(text, pieces[rng.IntN(len(pieces))]...)
	}
	return text
}

func TestMayHavePhraseMissesNone(t *testing.T) {
	rng, found := rand.New(rand.NewPCG(1, 0)), 0
	for range 50_000 {
		text := madeOf(rng, "secret", "Key", "TOKEN", "ID", "x", "Q", "7", "2024", "-", "/", "_", " ", "+", "\xff")
		for start, end := range Phrases(text) {
			if found++; !MayHavePhrase(text, end-start) {
				t.Fatalf("%q is missed in %q", text[start:end], text)
			}
		}
	}
	if found < 10_000 || MayHavePhrase([]byte("Zq3vN8xW2mK7pE9i/XYzabcdefghijklmn"), 14) {
		t.Errorf("noise passes, or %d phrases were too few", found)
	}
}

func TestWhatLacksPasswordsHasNone(t *testing.T) {
	rng, lacking, having := rand.New(rand.NewPCG(2, 0)), 0, 0
	for range 50_000 {
		text := madeOf(rng, "machine a ", "password ", "pwd", "K7vq2Lm9", "=", "=", "\n", "\r\n", ":", "@", "/", " ")
		lacks, has := LacksPasswords(text), len(Passwords(string(text))) > 0
		switch {
		case lacks && has:
			t.Fatalf("%q has one", text)
		case lacks:
			lacking++
		case has:
			having++
		}
	}
	if min(lacking, having) < 500 {
		t.Errorf("%d texts lack one, and %d have one", lacking, having)
	}
}
