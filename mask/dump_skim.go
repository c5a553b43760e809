package mask

import "sync"

const (
	// pendingList is how much of a list that runs into the end of the text is read, for a match that may have begun.
	pendingList = 4 << 10
	// longestList is how much is read before a known stretch: the longest whole part, in 0x and commas.
	longestList = len("0xNN, ") * maxWhole
)

// skimList goes through a list of bytes with no offsets, and reports whether the index knows a stretch of them.
// Source code and data are full of such lists, and reading them in earnest takes many times as long.
// It returns where to read from, or else where the list ends.
func (d *dumpReader) skimList(start int) (end int, likely bool) {
	var readings listReadings
	text, values := d.text, listValues()
	for end = start; end < len(text); {
		n, from := skimmed{}, end
		for ; end < len(text) && values[text[end]] < listSeparator; end++ {
			digit := values[text[end]]
			n.hex, n.decimal, n.seen = n.hex<<4|int(digit&15), n.decimal*10+int(digit&15), n.seen|digit
		}
		n.width = end - from
		inCommas := end < len(text) && (text[end] == ',' || text[end] == '\'')
		if end < len(text) && text[end] == ' ' && n.isOffset() {
			return from, false
		}
		if n.width > 0 && readings.add(d.index, n, inCommas) {
			return max(start, end-longestList), true
		}
		for end < len(text) && values[text[end]] == listSeparator {
			end++
		}
		if hasBlankEscape(text[end:]) {
			end += 2
		} else if end < len(text) && values[text[end]] > listSeparator {
			break
		}
	}
	// More of the list may follow, and make a match of its end.
	if end+1 >= len(text) {
		return max(start, end-pendingList), true
	}
	return end, false
}

// A skimmed is a number of a list, read as hex and as decimal at once.
type skimmed struct {
	hex, decimal, width int
	// seen has the bits of all its bytes in listValues.
	seen uint8
}

func (n skimmed) isOffset() bool {
	return n.width > len("0xNN") || n.width == minOffsetDigits && n.seen&(listMinus|listPrefix) == 0
}

// listReadings follow a list in each notation.
type listReadings struct{ hex, decimal, octal skimmer }

// add takes in a number, and reports whether a match may end with it.
func (r *listReadings) add(x *index, n skimmed, inCommas bool) bool {
	if n.hex <= 0xff && r.hex.add(x, byte(n.hex)) {
		return true
	}
	if n.seen&(listLetter|listPrefix) != 0 {
		return false
	}
	if n.seen&listMinus != 0 {
		n.decimal = -n.decimal
	}
	if n.decimal <= 0xff && r.decimal.add(x, byte(n.decimal)) {
		return true
	}
	inOctal := n.hex>>8<<6 | n.hex>>4&7<<3 | n.hex&7
	return !inCommas && n.width == byteDigits && r.octal.add(x, byte(inOctal))
}

// What a byte is in a list, beside a digit's value in the low four bits.
const (
	listLetter    = 0x10
	listMinus     = 0x20
	listPrefix    = 0x40
	listSeparator = 0x80
)

var listValues = sync.OnceValue(func() (values *[256]uint8) {
	values = new([256]uint8)
	for c := range values {
		switch digit := hexDigit(byte(c)); {
		case digit >= 0:
			values[c] = uint8(digit) | bitIf(digit >= 10, listLetter)
		case c == 'x':
			values[c] = listPrefix
		case c == '-':
			values[c] = listMinus
		default:
			values[c] = listSeparator | bitIf(!inList.has(byte(c)), 1)
		}
	}
	return values
})

// A skimmer looks up the grams of a projection that comes a byte at a time.
type skimmer struct {
	// last holds the latest eight characters, the newest in the top byte.
	last uint64
	// longRun counts the grams in a row that the long tier has.
	longRun int
}

// add takes in a byte, and reports whether a match may end with it.
func (k *skimmer) add(x *index, c byte) bool {
	if dropped.has(c) {
		return false
	}
	k.last = k.last>>8 | uint64(c)<<56
	if x.short.grams.has(exactHash(uint32(k.last>>32))) && k.endsShortBlock(&x.short) {
		return true
	}
	if x.vast.stride > 0 && x.vast.hasAnchor(x.vast.grams.hashLast(k.last)) {
		return true
	}
	if k.longRun++; !x.long.grams.has(x.long.grams.hashLast(k.last)) {
		k.longRun = 0
	}
	return k.longRun >= x.long.stride
}

// endsShortBlock reports, given that the tier has the latest gram, whether it is a stem's or the second of a block.
func (k *skimmer) endsShortBlock(t *tier) bool {
	latest, previous := exactHash(uint32(k.last>>32)), exactHash(uint32(k.last>>24))
	if t.hasAnchor(latest) {
		return t.grams.isStem(latest) || t.grams.has(previous)
	}
	return t.hasAnchor(previous)
}
