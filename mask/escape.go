package mask

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxDepth is how many layers of escapes are seen through.
	maxDepth = 2
	// maxEscape bounds the text of one escape, with its layers and any line break inside it.
	maxEscape = 128
	// maxEntityName is longer than the name of any entity that an encoder writes.
	maxEntityName = 16
)

type unitKind uint8

const (
	byteUnit   unitKind = iota
	runeUnit            // a code point past ASCII, which stands for its UTF-8
	colourUnit          // an ANSI code, which stands for nothing
	noUnit              // the text has ended
)

// A unit is one reading of the text from some offset to end: a literal byte, or an escape.
type unit struct {
	end   int
	value rune
	kind  unitKind
	// The compiler keeps a struct in registers only if it has at most four fields.
	unitNotes
}

type unitNotes struct {
	// open says that more text could change the reading.
	open bool
	// layers counts the escapes that were undone, one within another.
	layers uint8
}

// ascii returns the byte that u stands for, or one that is in no byteSet.
func (u unit) ascii() byte {
	if u.kind != byteUnit {
		return 0xff
	}
	return byte(u.value)
}

func (u unit) appendTo(decoded []byte) []byte {
	switch u.kind {
	case byteUnit:
		return append(decoded, byte(u.value))
	case runeUnit:
		return utf8.AppendRune(decoded, u.value)
	}
	return decoded
}

// readUnit reads the text at an offset through up to depth layers of escapes. Each
// layer is read from the units of the one outside it, so any two kinds combine.
func readUnit(text []byte, at, depth int) unit {
	if at >= len(text) {
		return unit{end: at, kind: noUnit, unitNotes: unitNotes{open: true}}
	}
	first := unit{end: at + 1, value: rune(text[at])}
	var r escapeReader
	r.text, r.limit = text, at+maxEscape
	for ; r.depth < depth && introducers.has(first.ascii()); r.depth++ {
		r.at, r.inColour = first.end, false
		decoded, ok := r.escape(first.ascii())
		if ok {
			decoded.end, decoded.layers = r.at, first.layers+1
			first = decoded
		}
		if ok && r.interrupted {
			first.layers = uint8(r.depth + 1)
		}
		if first.open = r.open; !ok && !r.interrupted {
			break // a deeper layer would read the same bytes
		}
	}
	return first
}

// An escapeReader parses what follows an introducer.
type escapeReader struct {
	text      []byte
	at, limit int
	depth     int
	open      bool
	inColour  bool
	// interrupted says that something other than plain bytes was read.
	interrupted bool
}

// next returns the next byte of an escape, or 0xff. Wrapping and colouring know
// nothing of escapes, so line breaks and colour codes inside one are passed over, like the zeros of UTF-16.
func (r *escapeReader) next() byte {
	if r.at < len(r.text) && r.at < r.limit && !interruptions.has(r.text[r.at]) {
		r.at++
		return r.text[r.at-1]
	}
	return r.nextPastInterruption()
}

var interruptions = byteSet{introducerBits | breakBits | 1<<0, backslashBit}

func (r *escapeReader) nextPastInterruption() byte {
	r.interrupted = true
	for indenting, breakEscaped := false, false; r.at < r.limit; {
		u := readUnit(r.text, r.at, r.depth)
		c, escaped := u.ascii(), u.end > r.at+1
		r.at, r.open = u.end, r.open || u.open
		// What escaped a line's indentation would have escaped its break too.
		likeBreak := breakEscaped || !escaped
		isIndentation := indenting && likeBreak && blanks.has(c)
		switch {
		case isBreak(c):
			indenting, breakEscaped = true, breakEscaped || escaped
		case u.kind == colourUnit, isIndentation:
		case c == 0 && !escaped:
		case c == escape && r.skipColour():
		case r.at > r.limit:
			return 0xff
		default:
			return c
		}
	}
	return 0xff
}

// accept consumes the next byte if it is want.
func (r *escapeReader) accept(want byte) bool {
	before := r.at
	if r.next() == want {
		return true
	}
	r.at = before
	return false
}

// number consumes from least to most digits.
func (r *escapeReader) number(base, least, most int) (value rune, ok bool) {
	for n := range most {
		before, digit := r.at, -1
		if before < len(r.text) {
			digit, r.at = hexDigit(r.text[before]), before+1
		}
		if digit < 0 {
			r.at = before
			digit = hexDigit(r.next())
		}
		if digit < 0 || digit >= base {
			r.at = before
			return value, n >= least
		}
		value = value*rune(base) + rune(digit)
	}
	return value, true
}

func (r *escapeReader) escape(introducer byte) (unit, bool) {
	switch introducer {
	case '%':
		before := r.at
		if value, ok := r.number(16, 2, 2); ok || r.at != before || !r.accept('u') {
			return asByte(value, ok)
		}
		return r.utf16('%')
	case '\\':
		return r.backslash()
	case '&':
		return r.entity()
	}
	return r.control()
}

func (r *escapeReader) backslash() (unit, bool) {
	before := r.at
	switch c := r.next(); {
	case c == 'x':
		digits := r.at
		if value, ok := r.number(16, 2, 2); ok || r.at != digits || !r.accept('{') {
			return asByte(value, ok)
		}
		return r.terminated(16, '}')
	case c == 'u':
		if r.accept('{') {
			return r.terminated(16, '}')
		}
		return r.utf16('\\')
	case c == 'U':
		return asRune(r.number(16, 8, 8))
	case c >= '0' && c <= '7':
		r.at = before
		return asByte(r.number(8, 1, 3))
	case letters.has(c):
		if i := strings.IndexByte("nrtabfveE", c); i >= 0 {
			return unit{value: rune("\n\r\t\a\b\f\v\x1b\x1b"[i])}, true
		}
	case c >= ' ' && c < 0x7f && !digits.has(c):
		return unit{value: rune(c)}, true
	}
	return unit{}, false
}

// utf16 reads four hex digits, and the escape after them if they begin a surrogate pair.
func (r *escapeReader) utf16(introducer byte) (unit, bool) {
	high, ok := r.number(16, 4, 4)
	if !ok || !utf16.IsSurrogate(high) {
		return asRune(high, ok)
	}
	for r.accept(introducer) { // doubled by each further layer
	}
	if !r.accept('u') {
		return unit{}, false
	}
	low, ok := r.number(16, 4, 4)
	return asRune(utf16.DecodeRune(high, low), ok)
}

func (r *escapeReader) terminated(base int, terminator byte) (unit, bool) {
	value, ok := r.number(base, 1, 7)
	return asRune(value, ok && r.accept(terminator))
}

var withinEntity = byteSet{interruptions[0] | 1<<';' | 1<<'#', interruptions[1]}

func (r *escapeReader) entity() (unit, bool) {
	// Most ampersands take an address, and are told by what ends the word.
	end := r.at
	for end < len(r.text) && end < r.at+maxEntityName && alnums.has(r.text[end]) {
		end++
	}
	if end < len(r.text) && !withinEntity.has(r.text[end]) {
		return unit{}, false
	}
	c := r.next()
	if c == '#' {
		if r.accept('x') || r.accept('X') {
			return r.terminated(16, ';')
		}
		return r.terminated(10, ';')
	}
	name := make([]byte, 0, maxEntityName)
	for ; alnums.has(c) && len(name) < maxEntityName; c = r.next() {
		name = append(name, c)
	}
	if c != ';' {
		return unit{}, false
	}
	decoded := html.UnescapeString("&" + string(name) + ";")
	value, size := utf8.DecodeRuneInString(decoded)
	return asRune(value, size == len(decoded))
}

func (r *escapeReader) skipColour() bool {
	if r.inColour {
		return false
	}
	inner := *r
	_, ok := inner.control()
	if r.open = inner.open; ok {
		r.at = inner.at
	}
	return ok
}

// cursorMoves end the control sequences that move the cursor.
const cursorMoves = "ABCDEFGHdf`"

// control reads a terminal's control sequence, or terminfo's reset. A move of
// the cursor stands for a line break, and any other is like a colour code.
func (r *escapeReader) control() (unit, bool) {
	r.inColour = true
	c := r.next()
	if c == '(' {
		return unit{kind: colourUnit}, r.accept('B')
	}
	if c != '[' {
		return unit{}, false
	}
	for c = r.next(); c >= '0' && c <= '?'; c = r.next() {
	}
	if c != 'm' && strings.IndexByte(cursorMoves, c) >= 0 {
		return unit{value: '\n'}, true
	}
	return unit{kind: colourUnit}, letters.has(c)
}

func asByte(value rune, ok bool) (unit, bool) { return unit{value: value}, ok && value <= 0xff }

func asRune(value rune, ok bool) (unit, bool) {
	if value < utf8.RuneSelf {
		return unit{value: value}, ok && value >= 0
	}
	return unit{value: value, kind: runeUnit}, ok && utf8.ValidRune(value)
}
