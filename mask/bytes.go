package mask

// A byteSet is a constant set of ASCII bytes, a bit each, so that none is built at start-up.
type byteSet struct{ low, high uint64 }

func (s byteSet) has(c byte) bool { return (s.low>>c|s.high>>(c-64))&1 != 0 }

const escape = 0x1b

var (
	// introducers begin an escape or a colour code.
	introducers = byteSet{1<<'%' | 1<<'&' | 1<<escape, 1 << ('\\' - 64)}
	// quoting is what a shell may put between the bytes of a word.
	quoting = byteSet{1<<'"' | 1<<'\'' | 1<<'$', 1 << ('\\' - 64)}
	// blanks indent a line. A plus sign is a space in a query string.
	blanks = byteSet{1<<' ' | 1<<'\t' | 1<<'+', 0}
	// dropped is all that may be put between the bytes of a form, colons in hex included.
	dropped = byteSet{quoting.low | blanks.low | 1<<'\n' | 1<<'\r' | 1<<':', quoting.high}
	// ambiguous bytes may stand for more than themselves even where they equal a form's.
	ambiguous = byteSet{introducers.low | blanks.low, introducers.high}

	digits  = byteSet{0x3ff << '0', 0}
	lowers  = byteSet{0, (1<<26 - 1) << ('a' - 64)}
	uppers  = byteSet{0, (1<<26 - 1) << ('A' - 64)}
	letters = byteSet{0, lowers.high | uppers.high}
	alnums  = byteSet{digits.low, letters.high}
)

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func isWordByte(c byte) bool { return alnums.has(c) || c == '_' }

// isBlankEscape reports whether a backslash and c stand for white space.
func isBlankEscape(c byte) bool { return c == 'n' || c == 'r' || c == 't' }

// hexDigit returns the value of a hex digit in either case, or -1.
func hexDigit(c byte) int {
	switch {
	case digits.has(c):
		return int(c - '0')
	case c|0x20 >= 'a' && c|0x20 <= 'f':
		return int(c|0x20-'a') + 10
	}
	return -1
}

// base64Digit returns the value of a digit of either base64 alphabet, or -1.
func base64Digit(c byte) int {
	switch {
	case uppers.has(c):
		return int(c - 'A')
	case lowers.has(c):
		return int(c-'a') + 26
	case digits.has(c):
		return int(c-'0') + 52
	case c == '+' || c == '-':
		return 62
	case c == '/' || c == '_':
		return 63
	}
	return -1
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
