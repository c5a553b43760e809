package shape

import (
	"bytes"
	"strings"

	"github.com/sec/sec/internal/secret"
)

const longestPort = 5

// urlPassword is the rule for scheme://user:password@host, at the first colon.
func (s *scan) urlPassword(colon int) {
	user, ok := s.literal(colon, "://")
	if !ok {
		return
	}
	userEnd, _ := s.skipEscaped(user, dotted|percent|plus|tilde|dollar, 2*maxName)
	if s.at(userEnd) == '@' {
		host := s.skip(userEnd+1, dotted, maxName)
		if s.at(host) != ':' || s.isPort(host+1) {
			s.judge(value{extent: extent{user, userEnd}}, lengthy) // a token in place of the user
			return
		}
		userEnd = host // the user is an e-mail address
	}
	if s.at(userEnd) != ':' || s.isPort(userEnd+1) {
		return
	}
	if userEnd-user >= minLengthy && s.has(userEnd, ":x-oauth-basic@") {
		s.judge(value{extent: extent{user, userEnd}}, lengthy)
		return
	}
	if password, ok := s.passwordBeforeHost(userEnd + 1); ok && !s.isGivenAway(extent{user, userEnd}, password) {
		s.judge(value{extent: password}, anyWords)
	}
}

// isGivenAway reports whether a worded password is also its URL's user, host or database.
func (s *scan) isGivenAway(user, password extent) bool {
	word := s.of(password)
	if len(word) > maxName || !base64URL.Spans(word) || !secret.Worded(word) {
		return false
	}
	end, _ := s.skipEscaped(password.end+1, dotted|slash, maxName)
	if s.at(end) == ':' {
		end, _ = s.skipEscaped(end+1, dotted|slash, maxName)
	}
	return secret.HasWord(string(s.of(user))+string(s.text[password.end:end]), string(word))
}

func (s *scan) isPort(i int) bool {
	end := s.skip(i, digit, longestPort+1)
	next := s.char(end).r
	return end > i && (next <= ' ' || strings.ContainsRune("/?,\"'`", next))
}

// passwordBeforeHost reads up to the last @ before the path. People paste
// passwords in unescaped, so an @ or a slash may be part of one.
func (s *scan) passwordBeforeHost(start int) (password extent, ok bool) {
	for i := start; i-start < maxValue; {
		i = s.skip(i, base64URL, maxValue)
		c := s.char(i)
		endsText := c.r <= ' ' || isQuote(c.r) || c.r == '«'
		endsHost := password.end-start >= minSecret && containsByte("/?,<", byte(c.r))
		startsNextURL := c.r == ':' && s.char(c.next).r == '/'
		if endsText || endsHost || startsNextURL {
			break
		}
		if host := s.at(c.next); c.r == '@' && (base62.Has(host) || containsByte("$[{/", host)) {
			password, ok = extent{start, i}, true
		}
		if i > start {
			s.likely = start
		}
		i = c.next
	}
	if s.starved && base62.Has(s.at(start)) {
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
		if user := (extent{s.skipBack(start-1, dotted, maxName), start - 1}); !s.isGivenAway(user, extent{start, at}) {
			s.judge(value{extent: extent{start, at}}, anyWords)
		}
	}
}

// pgpassLine is the rule for host:port:database:user:password, at the colon before the port.
func (s *scan) pgpassLine(i int) {
	for range 3 { // the port, the database and the user
		end := s.skip(i+1, dotted, maxName/2)
		if end == i+1 && s.at(end) == '*' {
			end++
		}
		if end == i+1 || s.at(end) != ':' {
			return
		}
		i = end
	}
	if v := s.word(i + 1); s.endsLine(v) && bytes.IndexByte(s.of(v.extent), ':') < 0 {
		s.judge(v, chosen)
	}
}

// signature is the rule for the sig= of a shared access signature.
func (s *scan) signature(at int) {
	if s.startsWord(at) && s.follows(at, "sv=", "sr=", "se=") {
		s.judge(s.word(at+len("sig=")), lengthy)
	}
}

// webhook is the rule for the path of an incoming webhook, which is all that a sender needs, at the end of
// hook/ or hooks/.
func (s *scan) webhook(at int) {
	const mostSegments = 3
	start, ok := s.literal(at+len("ook"), "/")
	if !ok || !s.has(at-1, "hook") && !s.has(at-2, "hooks") {
		return
	}
	if !s.follows(at, "://", `:\/`) || s.follows(at, "://api.", "github.com") {
		return
	}
	path, isSecret := extent{start, start}, false
	for i, n := start, 0; ok && n < mostSegments && i-at < maxReach/2; n++ {
		end := s.skip(i, base64URL, maxSample)
		if end == i {
			break
		}
		path.end, isSecret = end, isSecret || clears(s.text[i:end], lengthy)
		i, ok = s.literal(end, "/")
	}
	if isSecret {
		s.report(kindWebhook, path)
	}
}
