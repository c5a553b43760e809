package mask

import (
	"encoding/base64"
	"encoding/hex"
	"flag"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/sec/sec/internal/corpus"
)

var noiseSize = flag.Int("noise", 32, "how many megabytes of each kind of random data must stay unchanged")

func TestNoiseIsUnchangedInBoundedMemory(t *testing.T) {
	m := New(named(corpus.Mixed(1000)))
	for kind, encode := range map[string]func(room, data []byte) []byte{
		"random bytes": func(_, data []byte) []byte { return data },
		"hex":          hex.AppendEncode,
		"base64":       base64.StdEncoding.AppendEncode,
		"base64 in lines": func(room, data []byte) []byte {
			for line := range slices.Chunk(data, base64LineBytes) {
				room = append(base64.StdEncoding.AppendEncode(room, line), '\n')
			}
			return room
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			in, out := crc32.NewIEEE(), crc32.NewIEEE()
			w := NewWriter(out, m)
			source, block := rand.NewChaCha8([32]byte{7}), make([]byte, base64LineBytes<<10)
			var text []byte
			for written := 0; written < *noiseSize<<20; written += len(text) {
				_, _ = source.Read(block)
				text = encode(text[:0], block)
				_, _ = io.MultiWriter(in, w).Write(text)
			}
			if err := w.Close(); err != nil || in.Sum32() != out.Sum32() {
				t.Errorf("%s changed: masked %q, error %v", kind, w.Names(), err)
			}
			if size := cap(w.stream.window); size > 2*(readSize+maxCarry) {
				t.Errorf("%s: a window of %d bytes", kind, size)
			}
		})
	}
}

func TestSourceCodeIsUnchanged(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the Go distribution")
	}
	source, err := corpus.Text("go", 96<<20, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range New(named(corpus.Mixed(1000))).Find(source) {
		t.Errorf("%q is taken for %s", source[match.Start:match.End], match.Name)
	}
}
