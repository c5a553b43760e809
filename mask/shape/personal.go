package shape

import (
	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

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

// isAnnounced reports whether a word shortly before i says that a number of this kind follows.
func (s *scan) isAnnounced(i int, kind string) bool {
	before := s.text[max(0, i-48):i]
	var inside, whole []string
	switch kind {
	case kindCard:
		inside = []string{"credit", "amex", "mastercard", "cardn", "ccnum", "카드"}
		whole = []string{"card", "cards", "cc", "pan", "visa", "debit"}
	case kindSSN:
		inside, whole = []string{"social sec", "socialsec", "social_sec", "social-sec"}, []string{"ssn", "ssns"}
	case kindRRN:
		inside, whole = []string{"resident", "jumin", "주민"}, []string{"rrn"}
	case kindPhone:
		inside, whole = []string{"phone", "mobile", "전화"}, []string{"tel", "cell", "fax"}
	}
	for _, part := range inside {
		if chars.ContainsFold(before, part) {
			return true
		}
	}
	for _, name := range whole {
		if !chars.ContainsFold(before, name) {
			continue
		}
		for word := range secret.Words(s.decode(nil, extent{i - len(before), i})) {
			if len(word) == len(name) && chars.ContainsFold(word, name) {
				return true
			}
		}
	}
	return false
}
