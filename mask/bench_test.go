package mask

import (
	"fmt"
	"io"
	"testing"

	"github.com/sec/sec/internal/corpus"
)

func named(data []string) []Value {
	values := make([]Value, len(data))
	for i, d := range data {
		values[i] = Value{Name: fmt.Sprintf("SECRET_%d", i), Data: []byte(d)}
	}
	return values
}

var stores = []struct {
	name   string
	values func(int) []string
	count  int
}{
	{"tokens", corpus.Tokens, 17}, {"tokens", corpus.Tokens, 1000}, {"tokens", corpus.Tokens, 10000},
	{"mixed", corpus.Mixed, 17}, {"mixed", corpus.Mixed, 1000},
}

// BenchmarkFind times the matcher alone, on one core. probes/ times the binary.
func BenchmarkFind(b *testing.B) {
	for _, kind := range []string{"base64", "go", "json", "log", "csv", "escapes", "matches", "near-matches"} {
		for _, store := range stores {
			b.Run(fmt.Sprintf("%s/%s=%d", kind, store.name, store.count), func(b *testing.B) {
				values := store.values(store.count)
				text, err := corpus.Text(kind, 64<<20, values)
				if err != nil {
					b.Fatal(err)
				}
				m := New(named(values))
				m.wholeIndex(false)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					m.Find(text)
				}
			})
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for _, store := range stores {
		b.Run(fmt.Sprintf("%s=%d", store.name, store.count), func(b *testing.B) {
			values := named(store.values(store.count))
			b.ReportAllocs()
			for b.Loop() {
				New(values).wholeIndex(false).tails()
			}
		})
	}
}

func BenchmarkWriteLines(b *testing.B) {
	w := NewWriter(io.Discard, New(named(corpus.Tokens(17))))
	line := []byte("2027-01-02 09:00:00 INFO request served in 12 ms\n")
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		_, _ = w.Write(line)
	}
}

// BenchmarkShortText times what a hook does: one new Matcher, and one short result that may have been cut.
func BenchmarkShortText(b *testing.B) {
	text, err := corpus.Text("go", 2<<10, nil)
	if err != nil {
		b.Fatal(err)
	}
	for _, store := range stores {
		b.Run(fmt.Sprintf("%s=%d", store.name, store.count), func(b *testing.B) {
			values := named(store.values(store.count))
			for b.Loop() {
				New(values).FindCut(text, AtEnd)
			}
		})
	}
}
