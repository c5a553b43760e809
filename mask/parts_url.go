package mask

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sec/sec/internal/secret"
)

// addCredentials adds the passwords in a URL, a connection string or user:password.
// It reports whether text is a URL or a connection string, and so mostly public.
func (p *parts) addCredentials(text []byte) (structured bool) {
	for _, password := range secret.Passwords(string(text)) {
		structured = structured || !password.Guessed
		if password.GivenAway {
			continue
		}
		for _, reading := range password.Readings() {
			if data := []byte(reading); !secret.Weak(data) {
				*p = append(*p, part{data: data, secret: true})
				p.addOpaque(len(*p) - 1)
			}
		}
	}
	return structured || bytes.Contains(text, []byte("://"))
}

// addTokens adds the long random-looking words of a text that is otherwise public,
// such as the last segment of a webhook's URL. A host name is public however it looks.
func (p *parts) addTokens(text []byte) {
	if scheme, rest, ok := bytes.Cut(text, []byte("://")); ok {
		host := bytes.LastIndexByte(rest, '@') + 1
		path := host + len(rest[host:]) - len(bytes.TrimLeftFunc(rest[host:], func(r rune) bool { return !strings.ContainsRune("/?; ", r) }))
		text = slices.Concat(scheme, []byte(" "), rest[:host], rest[path:])
	}
	inToken := func(r rune) bool { return r < utf8.RuneSelf && base64Digit(byte(r)) >= 0 }
	for token := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !inToken(r) }) {
		if token = bytes.TrimLeft(token, "/"); len(token) >= minFragment && !secret.ReadsAsSetting(append([]byte("/"), token...)) {
			p.addRandom(randomRuns(token))
		}
	}
}
