package shape

import (
	"bytes"
	"slices"
)

// E-mail addresses and phone numbers are off by default, so they have passes of their own and cost the sieve nothing.

func (s *scan) emails() {
	for i := 0; ; i++ {
		n := bytes.IndexByte(s.text[i:], '@')
		if n < 0 {
			return
		}
		i += n
		s.try(i, (*scan).email)
	}
}

func (s *scan) email(at int) {
	start := s.wordStart(at, dotted|plus|percent, 64)
	for start < at && !base62.Has(s.text[start]) {
		start++
	}
	end := s.skip(at+1, base62|dash|dot, 253)
	inURL := s.at(start-1) == ':' && s.follows(start, "://")
	if start == at || s.at(start-1) == '/' || inURL {
		return // a package's scope, or a URL's user
	}
	domain := bytes.TrimRight(s.text[at+1:end], ".-")
	top := domain[bytes.LastIndexByte(domain, '.')+1:]
	isDomain := len(top) < len(domain) && len(top) >= 2 && letter.Spans(top)
	if !isDomain || string(s.text[start:at]) == "git" || isNoMailDomain(domain, top) {
		return
	}
	s.likely = start
	s.report(kindEmail, extent{start, at + 1 + len(domain)})
}

// isNoMailDomain recognises the domains reserved for examples, and file names such as icon@2x.png.
func isNoMailDomain(domain, top []byte) bool {
	switch string(top) {
	case "example", "test", "invalid", "localhost", "local",
		"png", "jpg", "svg", "webp", "gif", "js", "ts", "json", "css", "service":
		return true
	}
	rest := domain[:len(domain)-len(top)-1]
	return string(rest[bytes.LastIndexByte(rest, '.')+1:]) == "example"
}

func (s *scan) phones() {
	for i, c := range s.text {
		if containsByte("+(", c) || digit.Has(c) && !digit.Has(s.at(i-1)) {
			s.try(i, (*scan).phone)
		}
	}
}

// phone is the rule for an international number, for the usual groupings of
// North American and Korean ones, and for any number that is called a phone's.
func (s *scan) phone(start int) {
	const fewestDigits, withCountry, mostDigits, sevenGroups = 9, 11, 15, 1e12
	first := s.text[start]
	if !s.startsWord(start) || s.continuesNumber(start) {
		return
	}
	count, layout, end, spaces := 0, 0, start, true
	for i := s.skip(start, plus, 1); count <= mostDigits && layout < sevenGroups; {
		if s.at(i) == '(' {
			i++
		}
		group := s.skip(i, digit, mostDigits+1)
		if group == i {
			break
		}
		count, layout, end = count+group-i, 100*layout+group-i, group
		if i = group; s.at(i) == ')' {
			i++
		}
		if c := s.at(i); c == ' ' || c == '-' || c == '.' {
			i++
			spaces = spaces && (c == ' ' || !digit.Has(s.at(i)))
		}
	}
	goesOn := base62.Has(s.at(end)) || s.at(end) == ':'
	if count < fewestDigits || count > mostDigits || goesOn {
		return
	}
	isAmerican := layout == 3_03_04 || layout == 1_03_03_04
	isKorean := first == '0' && slices.Contains([]int{3_04_04, 2_04_04, 2_03_04}, layout)
	isPunctuated := !spaces || first == '('
	isNational := (isAmerican || isKorean) && isPunctuated
	// In a diff a plus starts the line, and in code it is a sign.
	hasCountry := first == '+' && s.at(start+1) != '0' && !bytes.Contains(s.text[start:end], []byte("."))
	isNoSum := layout != count || count >= withCountry && !s.startsLine(start)
	isInternational := hasCountry && isNoSum
	if isNational || isInternational || s.isAnnounced(start, kindPhone) {
		s.likely = start
		s.report(kindPhone, extent{start, end})
	}
}
