package mask

import "slices"

// A notation is a way of writing bytes as numbers.
type notation struct {
	base int
	// littleEndian says that a number of several bytes shows the last one first.
	littleEndian bool
}

// notations are all tried on each row, as 101 may be in any of them. Rows of characters have a decoding after these.
var notations = [...]notation{{16, false}, {16, true}, {10, true}, {8, true}, {2, false}}

// decodeRow adds d.row to each decoding whose notation it fits, and returns where it ends, with its column of text.
func (d *dumpReader) decodeRow() (end int) {
	r := &d.row
	r.start, r.decimalSize = d.spacesBefore(r.numbers[0].start), d.decimalSize()
	end = r.numbers[len(r.numbers)-1].end
	for i, how := range notations {
		one := &d.decodings[i]
		// The two orders differ only for wide numbers. A dump's last row may have none.
		if narrow := r.numbers[0].digits <= 2 && len(one.bytes) == 0; narrow && how == (notation{16, true}) {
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
		} else if count < len(r.numbers) && r.numbers[count].end < len(d.text) {
			one.truncate(start)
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
		one.cells = append(one.cells, cell{number: shown, row: d.row.start, offset: d.row.offset})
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
	var value uint64
	for _, c := range d.text[n.end-n.digits : n.end] {
		if hexDigit(c) >= how.base {
			return false
		}
		value = value*uint64(how.base) + uint64(hexDigit(c))
	}
	if value>>(8*size) != 0 {
		return false
	}
	if n.negative {
		value = -value
	}
	if how.base == 10 {
		n.start = d.withPadding(n, decimalWidth(size))
	}
	for i := range size {
		add(int(value>>(8*i)), n.span)
	}
	return true
}

// withPadding returns where n starts if it is set to the right in a width. The padding tells how large it is.
func (d *dumpReader) withPadding(n number, width int) (start int) {
	if d.row.listed && !d.row.padded {
		return n.start
	}
	return min(n.start, max(n.end-width, d.spacesBefore(n.start)+1))
}

// size returns how many bytes n stands for as a number of r, or 0 if it cannot be in this notation.
func (how notation) size(n number, r *row) int {
	const bits = 8
	switch {
	case n.prefixed && how.base != 16, n.negative && how.base != 10:
		return 0
	case how.base == 16:
		return n.sizeInHex(r)
	case how.base == 10 && n.digits <= decimalWidth(r.decimalSize):
		return r.decimalSize
	case how.base == 8 && !r.listed:
		return r.wordSize(func(size int) bool { return n.digits == octalWidth(size) })
	case how.base == 2 && n.digits == bits:
		return 1
	}
	return 0
}

// wordSize returns the least size of r's words that fits, or 0. With no offset, wider ones show no sign of a dump.
func (r *row) wordSize(fits func(size int) bool) int {
	for size := 1; size <= 4 || size == 8 && r.offset; size *= 2 {
		if fits(size) {
			return size
		}
	}
	return 0
}

// octalWidth and decimalWidth return the most digits that a word of so many bytes has.
func octalWidth(size int) int   { return (8*size + 2) / 3 }
func decimalWidth(size int) int { return (5*size + 1) / 2 }

// decimalSize returns how many bytes each number of d.row stands for in decimal, or 0 if they are too wide.
func (d *dumpReader) decimalSize() int {
	r := &d.row
	if r.listed && !r.offset {
		return 1
	}
	telling := r.numbers[0]
	if !r.listed && d.isSetRight() {
		telling = slices.MaxFunc(r.numbers, func(a, b number) int { return a.digits - b.digits })
	}
	return r.wordSize(func(size int) bool { return telling.digits <= decimalWidth(size) })
}

func (n number) sizeInHex(r *row) int {
	switch {
	case n.digits == 2, n.digits == 1 && (n.prefixed || r.listed):
		return 1
	case n.digits%2 == 1, r.listed, n.digits > maxWordDigits && !r.offset:
		return 0
	}
	return n.digits / 2
}
