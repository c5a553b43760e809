package shape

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
		endsHost := password.end-start >= minSecret && containsByte("/?,<", byte(c.r))
		startsNextURL := c.r == ':' && s.char(c.next).r == '/'
		if c.r <= ' ' || isQuote(c.r) || c.r == '«' || endsHost || startsNextURL {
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
		s.judge(value{extent: extent{start, at}}, barWords)
	}
}

// signature is the rule for the sig= of a shared access signature.
func (s *scan) signature(at int) {
	if s.startsWord(at) && s.follows(at, "sv=", "sr=", "se=") {
		s.judge(s.word(at+len("sig=")), barLong)
	}
}
