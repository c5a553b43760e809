package mask

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sec/sec/internal/secret"
)

// addCredentials adds the passwords in a URL, a connection string or user:password.
// It reports whether text is a URL or a connection string, and so mostly public.
func (p *parts) addCredentials(text []byte) (structured bool) {
	if !bytes.ContainsAny(text, ":=") {
		return false
	}
	_, authority, isURL := bytes.Cut(text, []byte("://"))
	if !isURL {
		authority = text
	}
	userinfo := authority
	if at := bytes.LastIndexByte(authority, '@'); at >= 0 {
		userinfo = authority[:at]
	} else if isURL {
		userinfo = nil
	}
	if user, password, ok := bytes.Cut(userinfo, []byte(":")); ok {
		if readableUser, _ := readable(user); isURL || readableUser && len(password) >= minEncoded && !isSmallNumber(password) {
			p.addPassword(password)
		}
	}
	assignments, secrets := 0, 0
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&? ", r) }) {
		if name, value, ok := bytes.Cut(field, []byte("=")); ok {
			assignments++
			if secret.Sounds(string(name)) || bytes.EqualFold(name, []byte("pwd")) || string(name) == "sig" || string(name) == "key" {
				secrets++
				p.addPassword(bytes.Trim(value, `"'`))
			}
		}
	}
	return isURL || assignments > 1 && secrets > 0
}

// addPassword adds a password as it is written, and as a client would decode it.
func (p *parts) addPassword(written []byte) {
	passwords := [][]byte{written}
	if decoded, err := url.PathUnescape(string(written)); err == nil && decoded != string(written) {
		passwords = append(passwords, []byte(decoded))
	}
	for _, password := range passwords {
		if !weakAnywhere(password) {
			*p = append(*p, part{data: password, secret: true})
			p.addOpaque(len(*p) - 1)
		}
	}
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
		if token = bytes.TrimLeft(token, "/"); len(token) >= minFragment && !isSetting(append([]byte("/"), token...)) {
			p.addRandom(randomRuns(token))
		}
	}
}
