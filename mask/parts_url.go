package mask

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/sec/sec/internal/secret"
)

// addCredentials adds the passwords in a URL, a connection string or user:password.
// It reports whether text is a URL or a connection string, and so mostly public.
func (p *parts) addCredentials(text []byte) (structured bool) {
	return p.addPasswords(text) || bytes.Contains(text, []byte("://"))
}

// addPasswords reports whether it is sure of a password.
func (p *parts) addPasswords(text []byte) (sure bool) {
	for _, password := range secret.Passwords(string(text)) {
		sure = sure || !password.Guessed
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
	return sure
}

// addTokens adds the long random-looking words of a text that is otherwise public,
// such as the last segment of a webhook's URL. A host name is public however it looks.
func (p *parts) addTokens(text []byte) {
	if scheme, rest, ok := bytes.Cut(text, []byte("://")); ok {
		host, path := bytes.LastIndexByte(rest, '@')+1, len(rest)
		if i := bytes.IndexAny(rest[host:], "/?; "); i >= 0 {
			path = host + i
		}
		text = slices.Concat(scheme, []byte(" "), rest[:host], rest[path:])
	}
	inToken := func(r rune) bool { return r < utf8.RuneSelf && base64Digit(byte(r)) >= 0 }
	for token := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !inToken(r) }) {
		token = bytes.TrimLeft(token, "/")
		if len(token) >= minFragment && !secret.ReadsAsSetting(append([]byte("/"), token...)) {
			p.addRandom(token)
		}
	}
}
