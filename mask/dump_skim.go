package mask

import "sync"

// pendingList is how much of a list that runs into the end of the text is read, for a match that may have begun.
const pendingList = 4 << 10

// skimList goes through a list with commas, and reports whether the index knows a stretch of its bytes.
// Source code is full of such tables, and reading them in earnest takes several times as long.
// It returns where to read from, or else where the list ends.
func (d *dumpReader) skimList(start int) (end int, likely bool) {
	var inHex, inDecimal skimmer
	text, values := d.text, listValues()
	for end = start; end < len(text); {
		number, hex, decimal, seen := end, 0, 0, uint8(0)
		for ; end < len(text) && values[text[end]] < listSeparator; end++ {
			digit := values[text[end]]
			hex, decimal, seen = hex<<4|int(digit&15), decimal*10+int(digit&15), seen|digit|listDigit
		}
		if seen&listMinus != 0 {
			decimal = -decimal
		}
		if seen != 0 && hex <= 0xff && inHex.add(d.index, byte(hex)) {
			return start, true
		}
		if seen&^listMinus&^15 == listDigit && decimal <= 0xff && inDecimal.add(d.index, byte(decimal)) {
			return start, true
		}
		if end < len(text) && text[end] == ' ' && end-number > len("0xNN") {
			return number, false // an offset: the list is over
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

// What a byte is in a list, beside a digit's value in the low four bits.
const (
	listDigit     = 0x10
	listMinus     = 0x20
	listNoDecimal = 0x40
	listSeparator = 0x80
)

var listValues = sync.OnceValue(func() (values *[256]uint8) {
	values = new([256]uint8)
	for c := range values {
		switch digit := hexDigit(byte(c)); {
		case digit >= 0:
			values[c] = uint8(digit) | bitIf(digit >= 10, listNoDecimal)
		case c == 'x':
			values[c] = listNoDecimal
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
	if x.short.hasAnchor(exactHash(uint32(k.last >> 32))) {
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
