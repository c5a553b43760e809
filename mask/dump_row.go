package mask

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// minCells is how many numbers make a row with no other sign of one.
	minCells = 4
	// maxCells is where a long list is cut into rows.
	maxCells = 512
	// byteDigits is the widest that a byte is in a list.
	byteDigits = 3
	// maxWordDigits is the widest number in a row that has no offset: 64 bits in hex.
	maxWordDigits = 16
	// minOffsetDigits is the width of the narrowest offset, and usualOffsetDigits tells one from a word of two bytes.
	minOffsetDigits   = 4
	usualOffsetDigits = 6
	odOffsetDigits    = 7
	// maxPadding is the most spaces that od puts before a number.
	maxPadding = 21
	// maxMistaken is how many words at the start of a column of text can be taken for numbers.
	maxMistaken = 12
)

// A number is a word of hex digits, perhaps with a sign or 0x before it.
type number struct {
	span
	digits             int
	negative, prefixed bool
}

// A row is a run of numbers with only separators between them.
type row struct {
	numbers []number
	// offset says that one comes before them, and listed that commas part them.
	offset, listed bool
	// padded says that a comma has several spaces after it.
	padded bool
	// continues says that it is more of a list that was too long for one row.
	continues bool
	// end is where the separators after the last number end.
	end int
	// decodeRow sets these: where the first number's padding starts, and how many bytes each is if they are decimal.
	start, decimalSize int
}

var startsNumber = byteSet{hexDigits[0] | 1<<'-', hexDigits[1]}

// readRow reads the run of numbers that starts at an offset into d.row, without the offset before it.
func (d *dumpReader) readRow(at int) bool {
	r := &d.row
	start := d.pastIndex(at)
	indexed := start > at
	if !indexed && !startsNumber.has(d.text[at]) {
		return false
	}
	r.continues = len(r.numbers) == maxCells && at == r.end
	r.numbers, r.listed, r.padded = r.numbers[:0], false, false
	for len(r.numbers) < maxCells {
		n, ok := d.numberAt(start)
		if !ok || r.listed && !d.continuesList(r.numbers[0], n) {
			break
		}
		r.numbers = append(r.numbers, n)
		at = d.pastSeparators(n)
		if start = at; r.listed {
			start = d.pastIndex(at)
		}
		if at == n.end {
			break
		}
	}
	if len(r.numbers) == 0 || indexed && len(r.numbers) > 1 && !r.listed {
		return false
	}
	if r.end = at; d.isCutShort(at) || start > at && d.isCutShort(start) {
		r.end = len(d.text)
	}
	belowOffset := r.offset && d.column.end > 0
	if r.offset = d.followsOffset(r.numbers[0].start); !r.offset && !r.listed && !d.isSetRight() {
		d.dropOffset(belowOffset)
	}
	return true
}

// continuesList reports whether n can be in one list with first. A dump may follow a line that ends with a comma.
func (d *dumpReader) continuesList(first, n number) bool {
	isWord := n.digits > byteDigits && n.end < len(d.text) && d.text[n.end] == ' '
	return n.prefixed == first.prefixed && d.exceedsByte(n) == d.exceedsByte(first) && !isWord && !d.isDashed(n)
}

// exceedsByte reports whether n, as a number of a list, is too large for one.
func (d *dumpReader) exceedsByte(n number) bool {
	return n.digits > byteDigits || n.digits == byteDigits && string(d.text[n.end-byteDigits:n.end]) > "255"
}

// isDashed reports whether n is a byte with a dash after it, as in 4C-71-39.
func (d *dumpReader) isDashed(n number) bool {
	return n.digits == 2 && n.end+1 < len(d.text) && d.text[n.end] == '-'
}

// isCutShort reports whether the text from an offset on is the start of a number, or of what lies between two.
func (d *dumpReader) isCutShort(at int) bool {
	rest := d.text[at:]
	if len(rest) > 0 && rest[0] == escape {
		return readUnit(rest, 0, 1).open
	}
	return len(rest) <= len("-0x") && consistsOf(rest, inList) || d.endsAmidLineBreak(at)
}

// dropOffset takes the offset off d.row, if its width tells one from the numbers after it.
// belowOffset says that the row above had one.
func (d *dumpReader) dropOffset(belowOffset bool) {
	const wordsInRow = 8
	r := &d.row
	// In od -Ax it is as wide as a word, so only its place tells. An indented row is the one above in another format.
	isIndented := bytes.HasSuffix(d.text[:r.numbers[0].start], []byte("  "))
	hasPlace := len(r.numbers) == 1+wordsInRow || belowOffset && !isIndented
	// A log's time may come before the offset.
	for i := range min(3, len(r.numbers)-1) {
		own, next := r.numbers[i].digits, r.numbers[i+1].digits
		if own > maxWordDigits || d.text[r.numbers[i].end] != ' ' {
			break
		}
		// A small decimal word can be as wide as any offset, but spaces fill it up.
		beforePadding := own > usualOffsetDigits && bytes.HasPrefix(d.text[r.numbers[i].end:], []byte("    "))
		isLikeAWord := i == 0 && next == own && (own == usualOffsetDigits || beforePadding)
		// No word in hex or octal has the digits of od's own offset, and none in decimal starts with a zero.
		isOwnOffset := own == odOffsetDigits && d.text[r.numbers[i].start] == '0'
		if isOffsetBefore(own, next) || isLikeAWord && (hasPlace || isOwnOffset) {
			r.numbers, r.offset = slices.Delete(r.numbers, 0, i+1), true
			break
		}
	}
}

// isSetRight reports whether spaces, and no zeros, fill all of d.row's numbers up to one width.
// od's decimal words are set so, and an offset is not. On macOS the first has more spaces.
func (d *dumpReader) isSetRight() bool {
	first := d.row.numbers[0]
	end := d.spacesBefore(first.start)
	width := first.end - end
	if len(d.row.numbers) > 1 && d.row.numbers[1].end-first.end < width {
		width = d.row.numbers[1].end - first.end
		end = first.end - width
	}
	for _, n := range d.row.numbers {
		hasZeros := n.digits > 1 && d.text[n.start] == '0'
		if n.end-end != width || n.start <= end || hasZeros {
			return false
		}
		end = n.end
	}
	return true
}

// spacesBefore returns where the spaces start that end at an offset, as far as they could pad a number.
func (d *dumpReader) spacesBefore(end int) (start int) {
	earliest := max(0, end-maxPadding)
	return earliest + len(bytes.TrimRight(d.text[earliest:end], " "))
}

// isOffsetBefore reports whether the widths of two numbers, with spaces between them, say that the first is an offset.
func isOffsetBefore(own, next int) bool {
	if own < minOffsetDigits || own > maxWordDigits {
		return false
	}
	beforeBytes := next <= 2
	return beforeBytes || own >= usualOffsetDigits && own != next
}

// followsOffset reports whether "0010: " or "0010 - " lies just before an offset, with or without more blanks.
func (d *dumpReader) followsOffset(at int) bool {
	const furthest = 48
	if bytes.HasPrefix(d.text[at:], []byte("0x")) {
		return false // a key and a value in source code
	}
	before := d.text[max(0, at-furthest):at]
	if colour := bytes.LastIndexByte(before, escape); colour >= 0 && d.pastColours(at-len(before)+colour) == at {
		before = before[:colour]
	}
	label := bytes.TrimRight(before, " ")
	if len(label) == len(before) {
		return false
	}
	label, ok := bytes.CutSuffix(label, []byte(":"))
	if !ok {
		label, ok = bytes.CutSuffix(label, []byte(" -"))
	}
	return ok && len(label) >= minOffsetDigits && consistsOf(label[len(label)-minOffsetDigits:], hexDigits)
}

func (d *dumpReader) numberAt(start int) (n number, ok bool) {
	text, at := d.text, start
	if n.negative = at < len(text) && text[at] == '-'; n.negative {
		at++
	}
	if n.prefixed = at+2 < len(text) && text[at] == '0' && text[at+1]|caseBit == 'x'; n.prefixed {
		at += 2
	}
	for at < len(text) && hexDigits.has(text[at]) {
		at, n.digits = at+1, n.digits+1
	}
	n.span = span{start, at}
	if at < len(text) && (wordBytes.has(text[at]) || text[at] == ':') {
		return n, false
	}
	return n, n.digits > 0
}

// pastSeparators returns the end of what parts n from the next number of its row. A list goes on in the next line.
func (d *dumpReader) pastSeparators(n number) int {
	text, at, comma := d.text, n.end, false
	if d.isDashed(n) {
		return at + 1
	}
	for at < min(len(text), n.end+maxMargin) {
		switch c := text[at]; {
		case c == ' ', (c == '\'' || c == '\t') && n.prefixed:
			at++
		case comma && (c == '\t' || isBreak(c)):
			at++
		case c == ',' && !comma:
			at, comma, d.row.listed = at+1, true, true
			d.row.padded = d.row.padded || bytes.HasPrefix(text[at:], []byte("  "))
		case comma && blankEscapeLength(text[at:]) > 0:
			at += blankEscapeLength(text[at:])
		case c == escape && d.pastColours(at) > at:
			at = d.pastColours(at)
		default:
			return at
		}
	}
	return at
}

// onlySeparators reports whether text[from:to] has no number, offset or character of a dump in it.
func (d *dumpReader) onlySeparators(from, to int) bool {
	for at := from; at < to; at++ {
		if at = d.pastColours(at); at >= to {
			break
		}
		if n := blankEscapeLength(d.text[at:]); n > 0 {
			at += n - 1
		} else if strings.IndexByte(" \t\r\n,-'", d.text[at]) < 0 {
			return false
		}
	}
	return true
}

func (d *dumpReader) pastColours(at int) int {
	for at < len(d.text) && d.text[at] == escape {
		u := readUnit(d.text, at, 1)
		if u.kind != colourUnit {
			break
		}
		at = u.end
	}
	return at
}
