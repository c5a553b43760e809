package shape

import "github.com/sec/sec/internal/secret"

// isSSN reports whether nine digits are a US social security number that can have been issued.
func isSSN(digits []byte) bool {
	switch string(digits) {
	case "123456789", "078051120", "219099999": // the stock example, and two from advertisements
		return false
	}
	area, group, serial := string(digits[:3]), string(digits[3:5]), string(digits[5:])
	isArea := area != "000" && area != "666" && area[0] != '9'
	isNumbered := group != "00" && serial != "0000"
	return isArea && isNumbered && !secret.Filler(digits)
}

// isRRN reports whether 13 digits are a Korean resident registration number: a
// date of birth, a digit for century and sex, and a check digit.
func isRRN(digits []byte) bool {
	month, day := decimal(digits[2:4]), decimal(digits[4:6])
	days := [...]int{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	isMonth, isCentury := month >= 1 && month <= len(days), digits[6] >= '1' && digits[6] <= '8'
	isDate := isMonth && day >= 1 && day <= days[month-1]
	if !isDate || !isCentury {
		return false
	}
	sum := 0
	for i, c := range digits[:12] {
		sum += int(c-'0') * (2 + i%8)
	}
	check := decimal(digits[12:])
	isForeigner := digits[6] >= '5'
	return check == (11-sum%11)%10 || isForeigner && check == (13-sum%11)%10
}

func decimal(digits []byte) (n int) {
	for _, c := range digits {
		n = 10*n + int(c-'0')
	}
	return n
}
