package shape

import (
	"bytes"
	b64 "encoding/base64"
)

// The rules for places where a protocol or a program puts a credential.

// scheme reads the word that starts an Authorization header's value, and the space after it.
func (s *scan) scheme(i int) (after int, ok bool) {
	for _, scheme := range [...]string{"bearer ", "basic ", "token ", "bot ", "apikey ", "api-key ", "key ", "oauth ", "ssws ", "negotiate ", "ntlm "} {
		if s.hasFold(i, scheme) {
			return s.skipBlanks(i + len(scheme)), true
		}
	}
	return 0, false
}

// credentials judges what follows a scheme.
func (s *scan) credentials(i int) {
	v := s.word(i)
	login, err := b64.StdEncoding.DecodeString(string(s.sampleOf(v.extent)))
	_, password, _ := bytes.Cut(login, []byte(":"))
	if err != nil || len(password) == 0 || bytes.ContainsFunc(login, func(r rune) bool { return r < ' ' || r > '~' }) {
		s.judge(v, barGenerated)
		return
	}
	if s.likely = v.start; !isPlaceholder(password) {
		s.report(kindSecret, v.extent)
	}
}

// urlPassword is the rule for scheme://user:password@host, at the first colon.
func (s *scan) urlPassword(colon int) {
	user, ok := s.literal(colon, "://")
	if !ok {
		return
	}
	userEnd, _ := s.skipEscaped(user, dotted|percent|plus|tilde|dollar, 128)
	if s.at(userEnd) == '@' {
		host := s.skip(userEnd+1, dotted, 64)
		if s.at(host) != ':' || s.isPort(host+1) {
			s.judge(value{extent: extent{user, userEnd}}, barLong) // a token in place of the user
			return
		}
		userEnd = host // the user is an e-mail address
	}
	if s.at(userEnd) != ':' || s.isPort(userEnd+1) {
		return
	}
	if userEnd-user >= 20 && s.has(userEnd, ":x-oauth-basic@") {
		s.judge(value{extent: extent{user, userEnd}}, barLong)
		return
	}
	if password, ok := s.passwordBeforeHost(userEnd + 1); ok {
		s.judge(value{extent: password}, barWords)
	}
}

func (s *scan) isPort(i int) bool {
	end := s.skip(i, digit, 6)
	next := s.char(end).r
	return end > i && (next <= ' ' || next == '/' || next == '?' || next == ',' || isQuote(next))
}

// passwordBeforeHost reads up to the last @ before the path. People paste
// passwords in unescaped, so an @ or a slash may be part of one.
func (s *scan) passwordBeforeHost(start int) (password extent, ok bool) {
	for i := start; i-start < maxValue; {
		i = s.skip(i, base64URL, maxValue)
		c := s.char(i)
		if c.r <= ' ' || isQuote(c.r) || c.r == '«' || password.end-start >= minSecret && containsByte("/?,<", byte(c.r)) || c.r == ':' && s.char(c.next).r == '/' {
			break
		}
		if c.r == '@' && (base62|dollar).has(s.at(c.next)) || c.r == '@' && containsByte("[{/", s.at(c.next)) {
			password, ok = extent{start, i}, true
		}
		if i > start {
			s.likely = start
		}
		i = c.next
	}
	if s.starved && base62.has(s.at(start)) {
		s.likely = start
	}
	return password, ok
}

// dsnPassword is the rule for user:password@tcp(host), as Go's MySQL driver has it.
func (s *scan) dsnPassword(at int) {
	start := at
	for at-start < maxLead-len("@tcp") && s.at(start-1) > ' ' && !containsByte(":\"'`\\", s.at(start-1)) {
		start--
	}
	if s.has(at, "@tcp(") && s.at(start-1) == ':' {
		s.judge(value{extent: extent{start, at}}, barWords)
	}
}

// signature is the rule for the sig= of a shared access signature.
func (s *scan) signature(at int) {
	if s.startsWord(at) && s.follows(at, "sv=", "sr=", "se=") {
		s.judge(s.word(at+len("sig=")), barLong)
	}
}

// userFlag is the rule for curl's -u user:password.
func (s *scan) userFlag(at int) {
	i := at + len(" -u ")
	if s.at(at) == '-' {
		if i = at + len("--user "); !s.has(at, "--user") || s.at(i-1) != ' ' && s.at(i-1) != '=' {
			return
		}
	}
	v := s.value(i)
	if colon := bytes.IndexByte(s.text[v.start:v.end], ':'); colon >= 0 && colon < maxName && !v.spaced {
		v.start += colon + 1
		needs := barGenerated
		if s.follows(at, "curl") {
			needs = barChosen
		}
		s.judge(v, needs)
	}
}

// passwordFlag is the rule for -p, in the programs where it does not mean a port or parents.
func (s *scan) passwordFlag(at int) {
	i := at + len(" -p")
	if s.at(i) == ' ' && s.follows(at, "sshpass", " login", "mongo") {
		s.judge(s.value(i+1), barChosen)
	} else if s.at(i) != ' ' && s.follows(at, "mysql", "mariadb", "sshpass") {
		s.judge(s.value(i), barChosen)
	}
}

// follows reports whether one of the words is shortly before i, on the same line.
func (s *scan) follows(i int, words ...string) bool {
	before := s.text[max(0, i-160):i]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	if n := bytes.LastIndex(before, []byte(`\n`)); n >= 0 {
		before = before[n+2:]
	}
	for _, word := range words {
		if bytes.Contains(before, []byte(word)) {
			return true
		}
	}
	return false
}
