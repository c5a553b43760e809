package shape

import (
	"bytes"
	b64 "encoding/base64"

	"github.com/sec/sec/internal/secret"
)

// scheme reads the word that starts an Authorization header's value, and the space after it.
func (s *scan) scheme(i int) (after int, ok bool) {
	for _, scheme := range [...]string{
		"bearer ", "basic ", "token ", "bot ", "apikey ", "api-key ", "key ", "oauth ", "ssws ", "negotiate ", "ntlm ",
	} {
		if s.hasFold(i, scheme) {
			return s.skipBlanks(i + len(scheme)), true
		}
	}
	return 0, false
}

// schemeOf is scheme for a name's value, in quotes or not. In the header itself any word is one.
func (s *scan) schemeOf(name extent, how separator, i int) (after int, ok bool) {
	if c := s.char(i); isQuote(c.r) {
		i = c.next
	}
	if after, ok := s.scheme(i); ok || how != loose || !bytes.HasSuffix(s.of(name), []byte("uthorization")) {
		return after, ok
	}
	const longestScheme = 20
	end := s.skip(i, letter|dash, longestScheme)
	return end + 1, end > i && s.at(end) == ' ' && base62.Has(s.at(end+1))
}

// credentials judges what follows a scheme.
func (s *scan) credentials(i int) {
	v := s.word(i)
	password, isLogin := basicPassword(s.sampleOf(v.extent))
	if !isLogin {
		needs := generated
		if secret.Scrambled(s.sampleOf(v.extent)) {
			needs = chosen
		}
		s.judge(v, needs)
		return
	}
	if s.likely = v.start; !isStandIn(password) && !secret.Common(password) && !isDocumented(s.of(v.extent)) {
		s.report(kindSecret, v.extent)
	}
}

// basicPassword returns the password of user:password in base64.
func basicPassword(encoded []byte) (password []byte, ok bool) {
	login, err := b64.StdEncoding.AppendDecode(nil, encoded)
	_, password, _ = bytes.Cut(login, []byte(":"))
	return password, err == nil && len(password) > 0 && isPrintable(login)
}

// cookies is the rule for the value of a Cookie or Set-Cookie header.
func (s *scan) cookies(anchor, i int) {
	if c := s.char(i); isQuote(c.r) {
		i = c.next
	}
	for i-anchor < maxReach-maxName {
		end := s.skip(i, dotted, maxName-1)
		if s.at(end) != '=' {
			return
		}
		name, v := s.text[i:end], s.word(end+1)
		if containsAnyFold(name, "sess", "sid") {
			s.judge(v, generated)
		}
		i = s.skipBlanks(v.after)
	}
}

// sessionCookie judges a session cookie outside its header, as in a command or in curl's jar.
func (s *scan) sessionCookie(name extent, i int, how separator) {
	isInJar := how == spaced && s.char(name.end).r == '\t'
	if v := s.value(i); (how == tight || isInJar) && !secret.UUID(s.of(v.extent)) {
		s.judge(s.upTo(v, '&'), lengthy)
	} else if secret.Sounds(s.of(name)) {
		s.valueOf(name.start, name, i, how)
	}
}
