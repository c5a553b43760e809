package mask

import "encoding/binary"

// A byteSet is a constant set of bytes, a bit each, so that none is built at start-up.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]&(1<<(c&63)) != 0 }

const (
	escape = 0x1b
	// caseBit is all that a lower-case letter has over its capital.
	caseBit = 0x20
	// everyByte times a byte has that byte eight times.
	everyByte = 0x0101010101010101
	topBits   = 0x80 * everyByte
)

// The sets that others are made of, as their first or second word.
const (
	introducerBits = 1<<'%' | 1<<'&' | 1<<escape
	quoteBits      = 1<<'"' | 1<<'\'' | 1<<'$'
	blankBits      = 1<<' ' | 1<<'\t' | 1<<'+'
	breakBits      = 1<<'\n' | 1<<'\r'
	digitBits      = 0x3ff << '0'
	backslashBit   = 1 << ('\\' - 64)
	lowerBits      = (1<<26 - 1) << ('a' - 64)
	upperBits      = (1<<26 - 1) << ('A' - 64)
)

var (
	// introducers begin an escape or a colour code.
	introducers = byteSet{introducerBits, backslashBit}
	// quoting is what a shell may put between the bytes of a word.
	quoting = byteSet{quoteBits, backslashBit}
	// blanks indent a line. A plus sign is a space in a query string.
	blanks = byteSet{blankBits}
	// dropped is all that may be put between the bytes of a form, colons in hex and the zeros of UTF-16 included.
	dropped = byteSet{quoteBits | blankBits | breakBits | 1<<':' | 1<<0, backslashBit}
	// ambiguous bytes may stand for more than themselves even where they equal a form's.
	ambiguous = byteSet{introducerBits | blankBits, backslashBit}

	digits  = byteSet{digitBits}
	lowers  = byteSet{0, lowerBits}
	uppers  = byteSet{0, upperBits}
	letters = byteSet{0, lowerBits | upperBits}
	alnums  = byteSet{digitBits, lowerBits | upperBits}

	wordBytes = byteSet{digitBits, lowerBits | upperBits | 1<<('_'-64)}
	hexDigits = byteSet{digitBits, 0x3f<<('a'-64) | 0x3f<<('A'-64)}
)

// bytesBetween returns the top bit of each byte of word that lies from low to high, which are ASCII.
func bytesBetween(word uint64, low, high byte) uint64 {
	ascii := word &^ topBits
	return (ascii + uint64(0x80-low)*everyByte) &^ (ascii + uint64(0x7f-high)*everyByte) &^ word & topBits
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// isBlankEscape reports whether a backslash and c stand for white space.
func isBlankEscape(c byte) bool { return c == 'n' || c == 'r' || c == 't' }

func isInBlankEscape(c byte) bool { return c == '\\' || isBlankEscape(c) }

// blankEscapeLength returns that of the \n, \r or \t with which text starts, or 0.
// In a string within a string it has two backslashes.
func blankEscapeLength(text []byte) int {
	switch {
	case len(text) < 2 || text[0] != '\\':
	case isBlankEscape(text[1]):
		return len(`\n`)
	case len(text) > 2 && text[1] == '\\' && isBlankEscape(text[2]):
		return len(`\\n`)
	}
	return 0
}

// hexDigit returns the value of a hex digit in either case, or -1.
func hexDigit(c byte) int { return int(hexValues[c]) - 1 }

// hexValues has each digit's value plus one. Digits and letters come in no order that a processor could predict.
var hexValues = [256]uint8{
	'0': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	'A': 11, 12, 13, 14, 15, 16,
	'a': 11, 12, 13, 14, 15, 16,
}

// base64Digit returns the value of a digit of either base64 alphabet, or -1.
func base64Digit(c byte) int { return int(base64Digits[c]) - 1 }

// base64Digits has each digit's value plus one. Tests on ranges would be mispredicted at every other digit.
var base64Digits = [256]uint8{
	'A': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
	'a': 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52,
	'0': 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
	'+': 63, '-': 63, '/': 64, '_': 64,
}

func bitIf(condition bool, bit uint8) uint8 {
	if condition {
		return bit
	}
	return 0
}

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		seen |= uint64(c)
	}
	return seen&topBits == 0
}

// keptCount returns how many bytes of text a projection keeps, escapes aside.
func keptCount(text []byte) (n int) {
	for _, c := range text {
		if !dropped.has(c) {
			n++
		}
	}
	return n
}

func containsAny(text []byte, set byteSet) bool {
	for _, c := range text {
		if set.has(c) {
			return true
		}
	}
	return false
}

func consistsOf(text []byte, set byteSet) bool {
	for _, c := range text {
		if !set.has(c) {
			return false
		}
	}
	return true
}
