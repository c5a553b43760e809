package shape

// The kinds of personal identifiers.
const (
	kindCard  = "card-number"
	kindIBAN  = "iban"
	kindSSN   = "us-ssn"
	kindRRN   = "kr-rrn"
	kindEmail = "email"
	kindPhone = "phone"
)

func isPersonal(kind string) bool {
	switch kind {
	case kindCard, kindIBAN, kindSSN, kindRRN, kindEmail, kindPhone:
		return true
	}
	return false
}

// A figure is a number as it is written: groups of digits with one kind of separator.
type figure struct {
	digits    [maxCardDigits]byte
	count     int
	layout    int // the groups' lengths, two decimal places each: 30204 for 123-45-6789
	separator byte
	end       int
}

// number is the rule for everything that starts with a group of digits.
func (s *scan) number(start int) {
	end := s.skip(start, digit, maxCardDigits+1)
	if end-start < 3 || !s.startsWord(start) || s.continuesNumber(start) {
		return
	}
	if s.at(end) == ':' {
		anyTelegramToken.match(s, end)
	}
	// Each group may be the last: an expiry date can follow a card's number.
	f := figure{separator: s.at(end)}
	for group := start; end > group && f.count+end-group <= maxCardDigits && f.layout < 1e8; end = s.skip(group, digit, maxCardDigits+1) {
		f.count += copy(f.digits[f.count:], s.text[group:end])
		f.layout, f.end = 100*f.layout+end-group, end
		if kind := s.identify(&f, start); kind != "" {
			s.report(kind, extent{start, end})
		}
		if s.at(end) != f.separator || f.separator != ' ' && f.separator != '-' {
			break
		}
		group = end + 1
	}
	if s.starved && (f.separator != 0 && end-start >= 9 && s.at(start+4) == f.separator && s.at(start+9) == f.separator && isIssued(f.digits[:f.count]) || f.layout == 302 && f.separator == '-' ||
		s.isAnnounced(start, kindCard) || s.isAnnounced(start, kindSSN) || s.isAnnounced(start, kindRRN)) {
		s.likely = start
	}
}

// identify returns the kind of identifier that f is, if any. Digits that are
// not grouped in the identifier's own way need a word before them to say so.
func (s *scan) identify(f *figure, start int) (kind string) {
	digits, grouped := f.digits[:f.count], false
	switch {
	case f.count < 9 || !s.endsNumber(f):
		return ""
	case f.layout == 9 || f.layout == 3_02_04:
		if isSSN(digits) {
			kind, grouped = kindSSN, f.layout != 9 && f.separator == '-'
		}
	case (f.layout == 6_07 || f.layout == 13) && isRRN(digits):
		kind, grouped = kindRRN, f.layout != 13 && f.separator == '-'
	case f.layout == f.count, f.layout == 4_04_04_04, f.layout == 4_06_05, f.layout == 4_06_04, f.layout == 4_04_04_04_03:
		if isCard(digits) {
			kind, grouped = kindCard, f.layout != f.count
		}
	}
	if kind == "" || !grouped && !s.isAnnounced(start, kind) {
		return ""
	}
	return kind
}

// continuesNumber reports whether the digits at i are the later part of a decimal, an id or a row of like numbers.
func (s *scan) continuesNumber(i int) bool {
	switch s.at(i - 1) {
	case '.':
		return digit.has(s.at(i - 2))
	case '-', '_':
		return base62.has(s.at(i-2)) && !s.escapeEndsAt(i-1) && hex.spans(s.text[max(0, i-5):i-1])
	case ' ':
		return i-1-s.skipBack(i-1, digit, 5) == 4 && s.at(i-6) == ' ' && digit.has(s.at(i-7))
	}
	return false
}

func (s *scan) endsNumber(f *figure) bool {
	switch next := s.at(f.end); next {
	case '.':
		return !digit.has(s.at(f.end + 1))
	case '-':
		return !base62.has(s.at(f.end + 1))
	case ' ':
		return f.separator != ' ' || f.layout == f.count || s.skip(f.end+1, digit, 4) < f.end+5
	default:
		return !(base62 | underscore).has(next)
	}
}

// isAnnounced reports whether a word shortly before i says that a number of this kind follows.
func (s *scan) isAnnounced(i int, kind string) bool {
	before := s.text[max(0, i-48):i]
	var inside, whole []string
	switch kind {
	case kindCard:
		inside, whole = []string{"credit", "amex", "mastercard", "cardn", "ccnum", "카드"}, []string{"card", "cards", "cc", "pan", "visa", "debit"}
	case kindSSN:
		inside, whole = []string{"social sec", "socialsec", "social_sec", "social-sec"}, []string{"ssn", "ssns"}
	case kindRRN:
		inside, whole = []string{"resident", "jumin", "주민"}, []string{"rrn"}
	case kindPhone:
		inside, whole = []string{"phone", "mobile", "전화"}, []string{"tel", "cell", "fax"}
	}
	for _, part := range inside {
		if containsFold(before, part) {
			return true
		}
	}
	for _, name := range whole {
		if !containsFold(before, name) {
			continue
		}
		for word := range words(s.decode(nil, extent{i - len(before), i})) {
			if len(word) == len(name) && containsFold(word, name) {
				return true
			}
		}
	}
	return false
}
