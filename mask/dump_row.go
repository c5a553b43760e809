package mask

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// minCells is how many numbers make a row with no other sign of one.
	minCells = 4
	// maxCells is where a long list is cut into rows.
	maxCells = 512
	// maxWordDigits is the widest number in a row that has no offset: 64 bits in hex.
	maxWordDigits = 16
	// minOffsetDigits is the width of the narrowest offset, and usualOffsetDigits tells one from a word of two bytes.
	minOffsetDigits   = 4
	usualOffsetDigits = 6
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
	// end is where the separators after the last number end.
	end int
}

// A notation is a way of writing bytes as numbers.
type notation struct {
	base int
	// littleEndian says that a number of several bytes shows the last one first.
	littleEndian bool
}

// notations are all tried on each row, as 101 may be in any of them. Rows of characters have a decoding after these.
var notations = [...]notation{{16, false}, {16, true}, {10, true}, {8, true}, {2, false}}

// readLine decodes the rows in the line that starts at an offset, and returns the start of the next.
// It stops early in a line that goes on for long with no row, or with very many.
func (d *dumpReader) readLine(line int) (next int, hasRow bool) {
	if end, ok := d.readCharacters(line); ok {
		return end, true
	}
	text, above := d.text, d.column
	at, lastRow, continues := line, line, false
	for afterWord := at > 0 && alnums.has(text[at-1]) && d.lineBreakAt(at-2) == 0; at < len(text); {
		if end := d.lineBreakAt(at); end > 0 {
			return end, hasRow
		}
		if at-lastRow > maxMargin && !afterWord || hasRow && d.full() {
			return at, hasRow
		}
		if end := d.pastColours(at); end > at {
			at, afterWord = end, false
			continue
		}
		if afterWord || !d.readRow(at) {
			at, afterWord = at+1, joinsWord.has(text[at])
			continue
		}
		r := &d.row
		first := r.numbers[0]
		aligned := above.end > 0 && (first.start-line == above.start || first.end-line == above.end)
		at, afterWord = r.numbers[len(r.numbers)-1].end, true
		if continues || aligned || d.isRow(line) {
			continues = len(r.numbers) == maxCells
			at, afterWord = d.decodeRow(), !continues
			lastRow, hasRow, d.column = at, true, span{first.start - line, first.end - line}
		} else if r.end < len(text) {
			continue
		}
		if r.end == len(text) || !d.lineEndsAfter(at) {
			d.unfinished = first.start
		}
	}
	return at, hasRow
}

// joinsWord are the bytes after which digits are no number of their own.
var joinsWord = byteSet{digitBits | 1<<'.' | 1<<'/' | 1<<':', wordBytes[1]}

// lineEndsAfter reports whether the text goes on for a line break, or a margin's length, past an offset.
func (d *dumpReader) lineEndsAfter(at int) bool {
	rest := d.text[at:]
	return len(rest) > maxMargin || bytes.IndexByte(rest, '\n') >= 0
}

// isRow reports whether the numbers just read, in the line that starts at an offset, are surely a row.
func (d *dumpReader) isRow(line int) bool {
	r := &d.row
	first, count := r.numbers[0], len(r.numbers)
	if r.offset || count >= minCells || count >= 2 && count*first.digits >= maxWordDigits {
		return true
	}
	// Some programs print a byte or two to a line.
	alone := len(bytes.TrimLeft(d.text[line:first.start], " \t")) == 0
	return alone && first.digits <= 3 && (r.end == len(d.text) || strings.IndexByte("\r\n\\]})", d.text[r.end]) >= 0)
}

// readRow reads the run of numbers that starts at an offset into d.row, without the offset before it.
func (d *dumpReader) readRow(at int) bool {
	r := &d.row
	r.numbers, r.listed, r.padded = r.numbers[:0], false, false
	for len(r.numbers) < maxCells {
		n, ok := d.numberAt(at)
		if !ok {
			break
		}
		r.numbers = append(r.numbers, n)
		if at = d.pastSeparators(n); at == n.end {
			break
		}
	}
	if len(r.numbers) == 0 {
		return false
	}
	if r.end = at; len(d.text)-at <= len("-0x") && consistsOf(d.text[at:], inList) {
		r.end = len(d.text) // a number is on its way
	}
	if r.offset = d.followsOffset(r.numbers[0].start); r.offset || r.listed {
		return true
	}
	// A log's time may come before the offset.
	for i := range min(3, len(r.numbers)-1) {
		own, next := r.numbers[i].digits, r.numbers[i+1].digits
		if own > maxWordDigits || d.text[r.numbers[i].end] != ' ' {
			break
		}
		if own >= usualOffsetDigits && own != next || own >= minOffsetDigits && next <= 2 {
			r.numbers, r.offset = slices.Delete(r.numbers, 0, i+1), true
			break
		}
	}
	return true
}

// followsOffset reports whether "0010: " or "0010 - " lies just before an offset, with or without more blanks.
func (d *dumpReader) followsOffset(at int) bool {
	const furthest = 48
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
	if n.digits == 2 && at+1 < len(text) && text[at] == '-' {
		return at + 1
	}
	for at < min(len(text), n.end+maxMargin) {
		switch c := text[at]; {
		case c == ' ', comma && (c == '\t' || isBreak(c)):
			at++
		case c == ',' && !comma:
			at, comma, d.row.listed = at+1, true, true
			d.row.padded = d.row.padded || bytes.HasPrefix(text[at:], []byte("  "))
		case comma && c == '\\' && at+1 < len(text) && isBlankEscape(text[at+1]):
			at += 2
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
		if c := d.text[at]; c == '\\' && isBlankEscape(d.text[at+1]) {
			at++
		} else if strings.IndexByte(" \t\r\n,-", c) < 0 {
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

// lineBreakAt returns the end of the line break that starts at an offset, as it is or in JSON, or 0.
func (d *dumpReader) lineBreakAt(at int) (end int) {
	if at < 0 || d.text[at] != '\n' && d.text[at] != '\r' && d.text[at] != '\\' {
		return 0
	}
	for _, lineBreak := range [...]string{"\n", "\r\n", `\n`, `\r\n`} {
		if bytes.HasPrefix(d.text[at:], []byte(lineBreak)) {
			return at + len(lineBreak)
		}
	}
	return 0
}

// decodeRow adds d.row to each decoding whose notation it fits, and returns where it ends, with its column of text.
func (d *dumpReader) decodeRow() (end int) {
	r := &d.row
	end = r.numbers[len(r.numbers)-1].end
	for i, how := range notations {
		one := &d.decodings[i]
		// The two orders differ only for wide numbers. A dump's last row may have none.
		if how.base == 16 && how.littleEndian && r.numbers[0].digits <= 2 && len(one.bytes) == 0 {
			continue
		}
		start, count := len(one.bytes), 0
		for count < len(r.numbers) && d.decodeNumber(one, how, r.numbers[count]) {
			count++
		}
		if count == 0 {
			continue
		}
		if columnEnd, ok := d.findColumn(one, start, count); ok {
			end = max(end, columnEnd)
		} else if count < len(r.numbers) {
			one.bytes, one.cells = one.bytes[:start], one.cells[:start]
		}
	}
	return end
}

// decodeNumber appends the bytes that n stands for in a notation, if it fits that.
func (d *dumpReader) decodeNumber(one *decoding, how notation, n number) bool {
	size := how.size(n, &d.row)
	if size == 0 {
		return false
	}
	add := func(value int, shown span) {
		one.bytes = append(one.bytes, byte(value))
		one.cells = append(one.cells, cell{number: shown, row: d.row.numbers[0].start, offset: d.row.offset})
	}
	if how.base == 16 && size > 1 {
		for i := range size {
			if how.littleEndian {
				i = size - 1 - i
			}
			at := n.end - n.digits + 2*i
			add(hexDigit(d.text[at])<<4|hexDigit(d.text[at+1]), span{at, at + 2})
		}
		return true
	}
	value := 0
	for _, c := range d.text[n.end-n.digits : n.end] {
		if hexDigit(c) >= how.base {
			return false
		}
		value = value*how.base + hexDigit(c)
	}
	if value >= 1<<(8*size) {
		return false
	}
	if n.negative {
		value = -value
	}
	if how.base == 10 {
		n.start = d.withPadding(n, 1+2*size)
	}
	for i := range size {
		add(value>>(8*i), n.span)
	}
	return true
}

// withPadding returns where n starts if it is set to the right in a width. The padding tells how large it is.
func (d *dumpReader) withPadding(n number, width int) (start int) {
	if d.row.listed && !d.row.padded {
		return n.start
	}
	for start = n.start; n.end-start < width && bytes.HasSuffix(d.text[:start], []byte("  ")); {
		start--
	}
	return start
}

// size returns how many bytes n stands for as a number of r, or 0 if it cannot be in this notation.
func (how notation) size(n number, r *row) int {
	if n.prefixed && how.base != 16 || n.negative && how.base != 10 {
		return 0
	}
	const bits, octalByte, octalWord, decimalByte, decimalWord = 8, 3, 6, 3, 5
	switch how.base {
	case 16:
		if n.digits == 2 || n.digits == 1 && (n.prefixed || r.listed) {
			return 1
		}
		if wide := n.digits > maxWordDigits && !r.offset; n.digits%2 == 0 && !wide && !r.listed {
			return n.digits / 2
		}
	case 10:
		if inWords := r.offset && r.numbers[0].digits > decimalByte; inWords && n.digits <= decimalWord {
			return 2
		}
		if n.digits <= decimalByte {
			return 1
		}
	case 8:
		if !r.listed && (n.digits == octalByte || n.digits == octalWord) {
			return n.digits / octalByte
		}
	case 2:
		if n.digits == bits {
			return 1
		}
	}
	return 0
}

// findColumn looks after the row's first count numbers, which gave the bytes from start on, for the same
// bytes as text. That text may begin with what was taken for more numbers: those bytes are then removed.
func (d *dumpReader) findColumn(one *decoding, start, count int) (end int, ok bool) {
	length := len(one.bytes)
	for kept := count; kept > max(0, count-maxMistaken); kept-- {
		last := d.row.numbers[kept-1]
		for one.cells[length-1].number.end > last.end {
			length--
		}
		if end, ok = d.readColumn(last.end, one.bytes[start:length], one.cells[start:length]); ok {
			one.bytes, one.cells = one.bytes[:length], one.cells[:length]
			return end, true
		}
		if d.row.listed && !d.row.offset {
			break
		}
	}
	for i := start; i < len(one.cells); i++ {
		one.cells[i].char = span{}
	}
	return 0, false
}

// readColumn reports whether blanks and then data as text follow an offset, and notes where each byte is shown.
func (d *dumpReader) readColumn(from int, data []byte, cells []cell) (end int, ok bool) {
	at := d.pastColours(from)
	blanksFrom := at
	for at < len(d.text) && d.text[at] == ' ' {
		at = d.pastColours(at + 1)
	}
	if at == blanksFrom || at == len(d.text) {
		return 0, false
	}
	// The text's own leading spaces have gone with the blanks.
	spaces := len(data) - len(bytes.TrimLeft(data, " "))
	if end, ok = d.readAsText(at, data[spaces:], cells[spaces:]); ok && spaces < len(data) {
		return end, true
	}
	if c := d.text[at]; c == '|' || c == '>' {
		at++
	}
	return d.readAsText(at, data, cells)
}

// readAsText reports whether the text at an offset shows data a character a byte, as far as the text goes.
func (d *dumpReader) readAsText(at int, data []byte, cells []cell) (end int, ok bool) {
	for i, want := range data {
		if at = d.pastColours(at); at == len(d.text) {
			cells[i].char = span{}
			continue
		}
		c, width := d.text[at], 1
		inJSON := c == '\\' && (want != '\\' || bytes.HasPrefix(d.text[at+1:], []byte(`\`)) && !bytes.HasPrefix(data[i+1:], []byte(`\`)))
		if u := readUnit(d.text, at, 1); inJSON && u.ascii() == want {
			c, width = want, u.end-at
		}
		switch printable := want >= ' ' && want < 0x7f; {
		case c == want && printable, c == '.' && (!printable || want == ' '):
		case c >= utf8.RuneSelf && !printable:
			_, width = utf8.DecodeRune(d.text[at:])
		case want == ' ' && d.lineBreakAt(at) > 0, c == '<' && i == len(data)-1 && want == 0:
			width = 0 // trailing spaces may have been trimmed, and od pads a last word
		default:
			return 0, false
		}
		cells[i].char = span{at, at + width}
		at += width
	}
	rest := bytes.TrimLeft(d.text[d.pastColours(at):], " ")
	return at, len(rest) == 0 || afterColumn.has(rest[0])
}

// afterColumn is what may close a column of text: a bracket, the line, or the JSON string round it.
var afterColumn = byteSet{breakBits | 1<<'<' | 1<<'"', backslashBit | 1<<('|'-64)}

// cellWidth is that of each byte in a row of od -c.
const cellWidth = 4

// readCharacters decodes the line that starts at an offset if it is a row of od -c or od -a, and returns the start of the next.
func (d *dumpReader) readCharacters(line int) (next int, ok bool) {
	const widestLabel = 64
	one := &d.decodings[len(notations)]
	start, label := len(one.bytes), d.text[line:min(len(d.text), line+widestLabel)]
	if end := bytes.IndexByte(label, '\n'); end >= 0 {
		label = label[:end]
	}
	// The cells begin with the line, or after an offset or a margin.
	for at := line; at < line+len(label); at++ {
		if d.text[at] != ' ' || at > line && d.text[at-1] == ' ' {
			continue
		}
		end, spacedOut := d.readCells(one, at)
		if next = d.lineEndAt(end); next > 0 && spacedOut > 0 {
			if d.column.end > 0 || len(one.bytes)-start >= minCells || end == len(d.text) || next == len(d.text) && at-line >= minOffsetDigits {
				if d.column = (span{at - line, at - line + cellWidth}); end == len(d.text) {
					d.unfinished = at
				}
				return next, true
			}
		}
		one.bytes, one.cells = one.bytes[:start], one.cells[:start]
	}
	return 0, false
}

// lineEndAt returns the start of the next line if the line or the text ends at an offset, or else 0.
func (d *dumpReader) lineEndAt(at int) int {
	if at == len(d.text) {
		return at
	}
	return d.lineBreakAt(at)
}

// readCells decodes cells from an offset for as long as there are any. spacedOut counts those of one character.
func (d *dumpReader) readCells(one *decoding, at int) (end, spacedOut int) {
	for row := at; at < len(d.text) && d.text[at] == ' '; {
		if at+cellWidth > len(d.text) {
			return len(d.text), spacedOut
		}
		shown := bytes.TrimLeft(d.text[at:at+cellWidth], " ")
		value, ok := characterCell(shown)
		if !ok {
			break
		}
		if len(shown) == 1 {
			spacedOut++
		}
		end := at + cellWidth
		if value == '\\' && end < len(d.text) {
			value, end = d.cellInJSON(shown, end)
		}
		one.bytes = append(one.bytes, value)
		one.cells = append(one.cells, cell{number: span{at + cellWidth - max(1, len(shown)), end}, row: row, offset: true})
		at = end
	}
	return at, spacedOut
}

// cellInJSON returns the byte and the end of a cell that seems to show a backslash and to end at an offset.
// In a JSON string that may be the first half of an escape.
func (d *dumpReader) cellInJSON(shown []byte, end int) (byte, int) {
	switch next := d.text[end]; {
	case len(shown) == 1 && (next == '"' || next == '\\'):
		return next, end + 1
	case len(shown) == 2 && alnums.has(next):
		return readUnit([]byte{'\\', next}, 0, 1).ascii(), end + 1
	}
	return '\\', end
}

// controlNames are what od -a calls the bytes from zero to the space.
const controlNames = "nulsohstxetxeotenqackbel bs ht nl vt ff cr so sidledc1dc2dc3dc4naksynetbcan emsubesc fs gs rs us sp"

// characterCell returns the byte that a cell shows, given without its padding.
func characterCell(shown []byte) (value byte, ok bool) {
	switch len(shown) {
	case 0:
		return ' ', true
	case 1:
		return shown[0], shown[0] > ' '
	}
	if shown[0] == '\\' {
		u := readUnit(shown, 0, 1)
		return u.ascii(), u.end == len(shown)
	}
	if len(shown) == 3 && consistsOf(shown, digits) {
		u := readUnit(append([]byte{'\\'}, shown...), 0, 1)
		return u.ascii(), u.end == 4
	}
	for name := range slices.Chunk([]byte(controlNames), 3) {
		if bytes.Equal(bytes.TrimLeft(name, " "), shown) {
			return value, true
		}
		value++
	}
	return 0, false
}
