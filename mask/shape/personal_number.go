package shape

import (
	"slices"

	"github.com/sec/sec/internal/chars"
)

// A numeral is a number as it is written: groups of digits with one kind of separator.
type numeral struct {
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
	switch s.at(end) {
	case ':':
		anyTelegramToken.match(s, end)
	case '|':
		facebookAppToken.match(s, end)
	}
	// Each group may be the last: an expiry date can follow a card's number.
	f := numeral{separator: s.at(end)}
	const fiveGroups = 1_00_00_00_00
	for group := start; end > group && f.count+end-group <= maxCardDigits && f.layout < fiveGroups; {
		f.count += copy(f.digits[f.count:], s.text[group:end])
		f.layout, f.end = 100*f.layout+end-group, end
		if kind := s.identify(&f, start); kind != "" {
			s.report(kind, extent{start, end})
		}
		if s.at(end) != f.separator || f.separator != ' ' && f.separator != '-' {
			break
		}
		group = end + 1
		end = s.skip(group, digit, maxCardDigits+1)
	}
	if s.starved && s.mayBecomeIdentifier(&f, start) {
		s.likely = start
	}
}

// mayBecomeIdentifier reports whether a number that the text ends in is worth a wait.
func (s *scan) mayBecomeIdentifier(f *numeral, start int) bool {
	hasTwoGroups := f.count >= 8 && s.at(start+4) == f.separator && s.at(start+9) == f.separator
	startsCard := hasTwoGroups && isIssued(f.digits[:f.count])
	startsSSN := f.separator == '-' && s.at(start+3) == '-' && s.at(start+6) == '-'
	isAnnounced := s.isAnnounced(start, kindCard) || s.isAnnounced(start, kindSSN) || s.isAnnounced(start, kindRRN)
	return startsCard || startsSSN || isAnnounced
}

// identify returns the kind of identifier that f is, if any. Digits that are
// not grouped in the identifier's own way need a word before them to say so.
func (s *scan) identify(f *numeral, start int) (kind string) {
	digits, grouped := f.digits[:f.count], false
	switch {
	case f.count < 9 || !s.endsNumber(f.end):
		return ""
	case f.layout == 9 || f.layout == 3_02_04:
		if isSSN(digits) {
			kind, grouped = kindSSN, f.layout != 9 && f.separator == '-'
		}
	case (f.layout == 6_07 || f.layout == 13) && isRRN(digits):
		kind, grouped = kindRRN, f.layout != 13 && f.separator == '-'
	case slices.Contains([]int{f.count, 4_04_04_04, 4_06_05, 4_06_04, 4_04_04_04_03}, f.layout):
		if isCard(digits) {
			kind, grouped = kindCard, f.layout != f.count && (f.separator == '-' || !s.inRow(extent{start, f.end}))
		}
	}
	if kind == "" || !grouped && !s.isAnnounced(start, kind) {
		return ""
	}
	return kind
}

// continuesNumber reports whether the digits at i are the later part of a decimal or an id.
func (s *scan) continuesNumber(i int) bool {
	switch s.at(i - 1) {
	case '.':
		return digit.Has(s.at(i - 2))
	case '-', '_':
		return base62.Has(s.at(i-2)) && !s.escapeEndsAt(i-1) && hex.Spans(s.text[max(0, i-5):i-1])
	}
	return false
}

func (s *scan) endsNumber(end int) bool {
	switch next := s.at(end); next {
	case '.':
		return !digit.Has(s.at(end + 1))
	case '-':
		return !base62.Has(s.at(end + 1))
	default:
		return !(base62 | underscore).Has(next)
	}
}

// inRow reports whether a group like a number's own stands next to it, as in a hex dump or a table of code points.
func (s *scan) inRow(e extent) bool {
	isGroup := func(start, end int) bool {
		return end-start >= 4 && end-start <= 5 && chars.Of(s.text[start:end])&digit != 0
	}
	isAfterGroup := s.at(e.start-1) == ' ' && isGroup(s.skipBack(e.start-1, hex, 6), e.start-1)
	return isAfterGroup || s.at(e.end) == ' ' && isGroup(e.end+1, s.skip(e.end+1, hex, 6))
}
