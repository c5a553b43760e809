// Package corpus makes the values and texts that the benchmarks run on.
package corpus

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

func generator(seed byte) (*rand.Rand, *rand.ChaCha8) {
	source := rand.NewChaCha8([32]byte{seed})
	return rand.New(source), source
}

func alphanumeric(rng *rand.Rand, n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

func base64Lines(source *rand.ChaCha8, size, width int) []byte {
	raw := make([]byte, size*3/4)
	_, _ = source.Read(raw) // never fails
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, raw), width))
	return append(bytes.Join(lines, []byte("\n")), '\n')
}

// Tokens returns n made-up API tokens of 32 to 56 bytes, many with the same prefix.
func Tokens(n int) []string {
	rng, _ := generator(1)
	tokens := make([]string, n)
	for i := range tokens {
		tokens[i] = []string{"tok_", "demo_live_", "", "dk-"}[i%4] + alphanumeric(rng, 32+rng.IntN(15))
	}
	return tokens
}

// Mixed returns n values as a real store has them: tokens, 8-byte passwords, URLs and a 4 KB key in 17.
func Mixed(n int) []string {
	rng, source := generator(2)
	values := Tokens(n)
	for i := range values {
		switch i % 17 {
		case 1:
			values[i] = "-----BEGIN DEMO KEY-----\n" + string(base64Lines(source, 4096, 64)) + "-----END DEMO KEY-----"
		case 2, 3:
			values[i] = alphanumeric(rng, 8)
		case 4, 5:
			values[i] = "postgres://app:" + alphanumeric(rng, 20) + "@db.example.com:5432/shop"
		}
	}
	return values
}

// goSource is the Go distribution's own source, which every machine that builds sec has.
var goSource = sync.OnceValues(func() (source []byte, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	sources := filepath.Join(strings.TrimSpace(string(root)), "src") + "/"
	err = filepath.WalkDir(sources, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.Contains(path, "testdata") {
			return err
		}
		content, err := os.ReadFile(path)
		source = append(source, content...)
		return err
	})
	return source, err
})

// Text returns size bytes of one kind of output, in whole lines where it has lines.
// The kinds "matches" and "near-matches" are made from values.
func Text(kind string, size int, values []string) ([]byte, error) {
	rng, random := generator(3)
	if kind == "base64" {
		return base64Lines(random, size, 76)[:size], nil
	}
	source, err := goSource()
	if err != nil {
		return nil, err
	}
	excerpt := func(most int) []byte {
		at := rng.IntN(len(source) - most)
		return source[at : at+rng.IntN(most)]
	}
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	lines.SetEscapeHTML(false)
	for text.Len() < size {
		switch kind {
		case "go":
			text.Write(source)
		case "json": // as in an agent's transcript
			err = lines.Encode(map[string]any{
				"uuid": fmt.Sprintf("%016x%016x", rng.Uint64(), rng.Uint64()), "type": "user",
				"timestamp": "2027-01-02T09:00:00.000Z",
				"message":   map[string]any{"role": "user", "content": string(excerpt(4000))},
			})
		case "log":
			fmt.Fprintf(&text, "2027-01-02 09:%02d:%02d INFO [worker-%d] request %08x served in %d ms\n",
				rng.IntN(60), rng.IntN(60), rng.IntN(9), rng.Uint32(), rng.IntN(900))
		case "csv":
			fmt.Fprintf(&text, "%d,%d,%d,%d\n", rng.IntN(1e6), rng.IntN(1e4), rng.IntN(300), rng.IntN(10))
		case "escapes":
			query := url.QueryEscape(string(excerpt(120)))
			fmt.Fprintf(&text, "\x1b[32mGET\x1b[0m /search?q=%s \x1b[1m200\x1b[0m\n", query)
		case "matches":
			fmt.Fprintf(&text, "Authorization: Bearer %s\n", values[rng.IntN(len(values))])
		case "near-matches":
			value := values[rng.IntN(len(values))]
			fmt.Fprintf(&text, "!%s! ", value[max(1, len(value)-16):len(value)-1])
		default:
			err = fmt.Errorf("no text of kind %q", kind)
		}
		if err != nil {
			return nil, err
		}
	}
	return text.Bytes()[:bytes.LastIndexAny(text.Bytes()[:size], "\n!")+1], nil
}
