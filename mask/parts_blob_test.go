package mask

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestABlob(t *testing.T) {
	noise := make([]byte, 2*minBlob)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	encoded := base64.StdEncoding.AppendEncode(nil, noise)
	wrapped := bytes.Join(slices.Collect(slices.Chunk(encoded, 76)), []byte("\n"))
	for name, value := range map[string][]byte{"binary": noise, "base64": encoded, "wrapped": wrapped} {
		if n := len(partsOf(value)); n > 2 {
			t.Errorf("%s has %d parts", name, n)
		}
		m := New([]Value{{Name: "BLOB", Data: value}})
		for _, shown := range [][]byte{value, value[1010:1030], noise[5000:5020], encoded[8000:8400]} {
			if got := m.Masked("(" + string(shown) + ")"); got != "(«BLOB»)" {
				t.Errorf("%s: %d bytes of it become %.60q", name, len(shown), got)
			}
		}
	}
	// What an archive shares with other text is no fragment, wherever it lies.
	for _, public := range []string{"src/main/resources", string(make([]byte, 20))} {
		for at := 1000; at < 1000+minPublicRun; at++ {
			if isNoise(slices.Concat(noise[:at], []byte("\x00"+public+"\x00"), noise[at:2000])) {
				t.Errorf("%q at %d is taken for noise", public, at)
			}
		}
	}
}
