package shape

import "strings"

const maxCardDigits = 19

// issuers lists the ranges of first four digits that card networks use, and their numbers' lengths.
var issuers = [...]struct{ first, last, shortest, longest int }{
	{2200, 2204, 16, 19}, // Mir
	{2221, 2720, 16, 16}, // Mastercard
	{3000, 3059, 14, 16}, // Diners Club
	{3400, 3499, 15, 15}, // American Express
	{3528, 3589, 16, 19}, // JCB
	{3600, 3699, 14, 16}, // Diners Club
	{3700, 3799, 15, 15}, // American Express
	{3800, 3999, 14, 16}, // Diners Club
	{4000, 4999, 13, 19}, // Visa
	{5000, 5899, 16, 16}, // Mastercard, Maestro
	{6011, 6011, 16, 19}, // Discover
	{6200, 6599, 16, 19}, // UnionPay, Discover, RuPay
}

// isIssued reports whether a card's number can start with digits, of which there are four or more.
func isIssued(digits []byte) bool {
	start := decimal(digits[:4])
	for _, issuer := range &issuers {
		if start >= issuer.first && start <= issuer.last && len(digits) <= issuer.longest {
			return true
		}
	}
	return false
}

func isCard(digits []byte) bool {
	start := decimal(digits[:4])
	for _, issuer := range &issuers {
		if start >= issuer.first && start <= issuer.last {
			fits := len(digits) >= issuer.shortest && len(digits) <= issuer.longest
			return fits && passesLuhn(digits) && !isTestCard(digits)
		}
	}
	return false
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		n := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			n = 2*n%10 + 2*n/10
		}
		sum += n
	}
	return sum%10 == 0
}

// isTestCard recognises the numbers that payment providers publish. Most are
// patterns, such as 4242… and 4000 0000 0000 …, that a real number is too unlikely to have.
func isTestCard(digits []byte) bool {
	switch string(digits) {
	case "378282246310005", "371449635398431", "378734493671000", "30569309025904", "38520000023237", "36227206271667",
		"3056930009020004", "3566002020360505", "3530111333300000", "4012888888881881", "4000056655665556",
		"5105105105105100", "5200828282828210", "2223003122003222", "6011000990139424", "6011981111111113",
		"5425233430109903", "4917610000000000", "4444333322221111", "5555341244441115", "2223000048400011":
		return true
	}
	repeats := 0
	for i := 2; i < len(digits); i++ {
		if digits[i] == digits[i-2] {
			repeats++
		}
	}
	return repeats >= 9 || strings.Contains(string(digits), "000000") || string(digits[:6]) == "400000"
}

// ibanLengths gives the length of an IBAN in each country that has them.
const ibanLengths = "" +
	"AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 " +
	"EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 " +
	"KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 " +
	"PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 " +
	"UA29 VA22 VG24 XK20 YE30"

// iban is the rule for an IBAN, in one piece or in groups of four.
func (s *scan) iban(start int) {
	if !upper.Has(s.at(start+1)) || s.skip(start+2, digit, 2) < start+4 || !s.startsWord(start) {
		return
	}
	country := strings.Index(ibanLengths, string(s.text[start:start+2]))
	if country < 0 {
		return
	}
	length, end := decimal([]byte(ibanLengths[country+2:country+4])), start
	account := s.sample[:0]
	for len(account) < length {
		if len(account)%4 == 0 && s.at(end) == ' ' {
			end++
		}
		if !upper36.Has(s.at(end)) {
			return
		}
		account, end = append(account, s.text[end]), end+1
		if len(account) > 6 {
			s.likely = start
		}
	}
	if !(base62 | plus).Has(s.at(end)) && passesMod97(account) && !isExampleIBAN(account) {
		s.report(kindIBAN, extent{start, end})
	}
}

func passesMod97(account []byte) bool {
	rest := 0
	for i := range account {
		if c := account[(i+4)%len(account)]; digit.Has(c) {
			rest = (10*rest + int(c-'0')) % 97
		} else {
			rest = (100*rest + int(c-'A') + 10) % 97
		}
	}
	return rest == 1
}

// isExampleIBAN recognises the examples of the IBAN registry that documentation uses most.
func isExampleIBAN(account []byte) bool {
	switch string(account) {
	case "DE89370400440532013000", "GB82WEST12345698765432", "GB29NWBK60161331926819", "GB33BUKB20201555555555",
		"FR1420041010050500013M02606", "FR7630006000011234567890189", "NL91ABNA0417164300", "BE68539007547034",
		"ES9121000418450200051332", "IT60X0542811101000000123456", "CH9300762011623852957", "AT611904300234573201",
		"IE29AIBK93115212345678", "NO9386011117947", "PL61109010140000071219812874", "SE4550000000058398257466",
		"DK5000400440116243", "FI2112345600000785", "PT50000201231234567890154", "LU280019400644750000":
		return true
	}
	return false
}
