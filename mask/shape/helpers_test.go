package shape

import (
	b64 "encoding/base64"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/mask"
)

func testKey() []byte { return []byte("a key for tests") }

var plain = New(testKey, Options{})

func find(d *Detector, text []byte) []mask.Match {
	found, _ := d.Detect(nil, text, 0, mask.Ended)
	return found
}

var suffixes = regexp.MustCompile(`:[0-9a-f]{8}»`)

// masked returns text with markers in it, less their suffixes.
func masked(d *Detector, text string) string {
	matches := mask.New(nil).With(d).Find([]byte(text))
	return suffixes.ReplaceAllString(string(mask.Replace([]byte(text), matches)), "»")
}

// stream shows text to d as the contract of mask.Detector says, in the steps that next gives.
func stream(d *Detector, text []byte, next func() (size int, flow mask.Flow)) (all []mask.Match) {
	for decided, end := 0, 0; ; {
		size, flow := next()
		if end += size; end > len(text) {
			end, flow = len(text), mask.Ended
		}
		start, before := max(0, decided-mask.Lookbehind), len(all)
		var undecided int
		all, undecided = d.Detect(all, text[start:end], decided-start, flow)
		earliest := max(decided, end-mask.MaxHold)
		if flow == mask.Ended {
			earliest = end
		}
		if start+undecided < earliest || start+undecided > end {
			panic("undecided is out of bounds")
		}
		for i := before; i < len(all); i++ {
			all[i].Start += start
			all[i].End += start
		}
		if decided = start + undecided; flow == mask.Ended {
			return all
		}
	}
}

// A generator makes up credentials, so that none is committed.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func (g generator) bytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(g.Uint32())
	}
	return data
}

func (g generator) text(a chars.Set, n int) string {
	var text []byte
	for len(text) < n {
		if c := byte(g.IntN(128)); a.Has(c) {
			text = append(text, c)
		}
	}
	return string(text)
}

var fields = regexp.MustCompile(`\{([adhlsuBHUP])(\d+)\}`)

// expand fills in a template: {a36} is 36 letters and digits, and so on.
func (g generator) expand(template string) string {
	template = strings.ReplaceAll(template, "{uuid}", "{h8}-{h4}-4{h3}-a{h3}-{h12}")
	return fields.ReplaceAllStringFunc(template, func(field string) string {
		n, _ := strconv.Atoi(field[2 : len(field)-1])
		switch field[1] {
		case 'B': // n bytes in base64
			return b64.StdEncoding.EncodeToString(g.bytes(n))
		case 'P': // what a password manager makes
			password := []byte(g.text(base62, n))
			for range 3 {
				password[g.IntN(n)] = "!@#$%^&*"[g.IntN(8)]
			}
			return string(password)
		}
		return g.text(map[byte]chars.Set{
			'a': base62, 'd': digit, 'h': digit | lowerHex, 'l': lower36, 's': base62 | plus | slash,
			'u': base64URL, 'H': digit | upperHex, 'U': upper36,
		}[field[1]], n)
	})
}
