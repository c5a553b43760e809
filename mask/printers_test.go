package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"unicode/utf16"
)

// A printer is a way in which programs show text. These share no code with the mask.
type printer struct {
	name  string
	print func(string) string
}

func eachByte(format string) func(string) string {
	return func(s string) string {
		var out strings.Builder
		for _, c := range []byte(s) {
			fmt.Fprintf(&out, format, c)
		}
		return out.String()
	}
}

func eachRune(escape func(rune) string) func(string) string {
	return func(s string) string {
		var out strings.Builder
		for _, r := range s {
			out.WriteString(escape(r))
		}
		return out.String()
	}
}

func asUTF16(r rune) (escaped string) {
	for _, half := range utf16.AppendRune(nil, r) {
		escaped += fmt.Sprintf(`\u%04x`, half)
	}
	return escaped
}

func inJSON(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted[1 : len(quoted)-1])
}

var escapers = []printer{
	{"query", url.QueryEscape},
	{"path", url.PathEscape},
	{"percent on every byte", eachByte("%%%02x")},
	{"JSON", inJSON},
	{"ASCII JSON with slashes", func(s string) string {
		return eachRune(func(r rune) string {
			if r > 0x7e {
				return asUTF16(r)
			}
			return strings.ReplaceAll(string(r), "/", `\/`)
		})(inJSON(s))
	}},
	{"unicode escapes", eachRune(asUTF16)},
	{"hex escapes", eachByte(`\x%02X`)},
	{"octal escapes", eachByte(`\%03o`)},
	{"HTML", html.EscapeString},
	{"decimal entities", eachRune(func(r rune) string { return fmt.Sprintf("&#%d;", r) })},
	{"hex entities", eachRune(func(r rune) string { return fmt.Sprintf("&#x%X;", r) })},
	{"single quotes", strings.NewReplacer(`'`, `'\''`).Replace},
	{"shlex", strings.NewReplacer(`'`, `'"'"'`).Replace},
	{"printf %q", eachRune(func(r rune) string {
		if strings.ContainsRune(" !\"#$&'()*;<>?[\\]^`{|}", r) {
			return `\` + string(r)
		}
		return string(r)
	})},
}

func wrap(s string, width int, between string) string {
	var out strings.Builder
	for i := 0; len(s) > 0; i++ {
		n := min(width, len(s))
		for n < len(s) && s[n]&0xc0 == 0x80 {
			n++
		}
		if i > 0 {
			out.WriteString(between)
		}
		out.WriteString(s[:n])
		s = s[n:]
	}
	return out.String()
}

func hexWith(separator string) func(string) string {
	return func(s string) string { return wrap(hex.EncodeToString([]byte(s)), 2, separator) }
}

var encoders = []printer{
	{"as it is", func(s string) string { return s }},
	{"base64", func(s string) string { return base64.RawStdEncoding.EncodeToString([]byte(s)) }},
	{"URL-safe base64", func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }},
	{"hex", hexWith("")},
	{"spaced hex", hexWith(" ")},
	{"upper-case hex with colons", func(s string) string { return strings.ToUpper(hexWith(":")(s)) }},
}

var lineBreaks = []string{"\n", "\r\n", "\n    ", "\r\n\t\t"}

var colours = []string{"\x1b[0m", "\x1b[01;31m\x1b[K", "\x1b[m\n  \x1b[38;5;208m"}

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// fillIn puts a random letter or digit in place of each ~.
func fillIn(rng *rand.Rand, template string) string {
	return strings.Map(func(r rune) rune {
		if r == '~' {
			return rune(alphanumeric[rng.IntN(len(alphanumeric))])
		}
		return r
	}, template)
}

func random(n int) string { return strings.Repeat("~", n) }

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

var templates = []string{
	"tok_" + random(36),
	random(8),
	random(13),
	`~~~@~~/~~:~+~~"~&~~%z~\q~'~<~$~ ~~`,
	`~~~%41~~\n~~~&amp;~~~~~~~~~~~~~`,
	"~~~~pä~~ß~~密码~~😀~~~",
	"~~~~~~~~+~~~~~/~~~~~~~~~~~~+~~~~~~~~/~~~",
	"postgres://app:" + random(12) + "@db.example.com:5432/shop",
	`{"type":"service_account","client_secret":"` + random(32) + `"}`,
	"-----BEGIN DEMO KEY-----\n" + random(64) + "\n" + random(64) + "\n" + random(12) + "\n-----END DEMO KEY-----",
}

func keyOf(rng *rand.Rand, size int) string {
	return "-----BEGIN DEMO KEY-----\n" + wrap(fillIn(rng, random(size)), 64, "\n") + "\n-----END DEMO KEY-----"
}

func matcherOf(value string) *Matcher { return New([]Value{{Name: "T", Data: []byte(value)}}) }

func masked(m *Matcher, text string) string {
	return string(Replace([]byte(text), m.Find([]byte(text))))
}

// streamed masks text as a stream that arrives in writes of the given sizes, and is never quiet.
func streamed(m *Matcher, text string, size func() int) string {
	var out bytes.Buffer
	s := stream{matcher: m}
	visit := func(text []byte, name string, continued bool) error {
		if name == "" {
			out.Write(text)
		} else if !continued {
			out.WriteString(Marker(name))
		}
		return nil
	}
	for len(text) > 0 {
		n := copy(s.room(min(size(), len(text))), text)
		s.grow(n)
		_ = s.advance(Flowing, visit)
		text = text[n:]
	}
	_ = s.advance(Ended, visit)
	return out.String()
}
