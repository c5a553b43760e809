package shape

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A char is a character of the text, with any escape undone.
type char struct {
	r       rune // noChar at the end of the text
	next    int
	slashes int // how many backslashes escape it
}

const (
	noChar = -1
	// maxSlashes is what a quote has in front of it four layers of JSON deep.
	maxSlashes = 15
)

// char reads the character at i. Nothing says how often the text was escaped,
// so any number of backslashes before n is a line break, and so on. A finding
// that begins and ends between two chars never cuts an escape in half.
func (s *scan) char(i int) char {
	switch c := s.at(i); {
	case i >= len(s.text):
		return char{r: noChar, next: i}
	case c == '\\':
		return s.escape(i)
	case c < utf8.RuneSelf:
		return char{r: rune(c), next: i + 1}
	}
	s.starved = s.starved || !utf8.FullRune(s.text[i:])
	r, size := utf8.DecodeRune(s.text[i:])
	return char{r: r, next: i + size}
}

func (s *scan) escape(i int) char {
	n := 1
	for n <= maxSlashes && s.at(i+n) == '\\' {
		n++
	}
	after := i + n
	switch c := s.at(after); {
	case c == 'n':
		return char{'\n', after + 1, n}
	case c == 'r':
		return char{'\r', after + 1, n}
	case c == 't':
		return char{'\t', after + 1, n}
	case c == '/', c == '\'', c == '"' && n%2 == 1:
		return char{rune(c), after + 1, n}
	case (c == 'b' || c == 'f') && n%2 == 1:
		return char{'\f', after + 1, n}
	case c == 'u' && s.skip(after+1, hex, 4) == after+5:
		r, _ := strconv.ParseUint(string(s.text[after+1:after+5]), 16, 16) // four hex digits always parse
		return char{rune(r), after + 5, n}
	}
	return char{r: '\\', next: after}
}

// isQuote reports whether r opens or closes a string.
func isQuote(r rune) bool { return r == '"' || r == '\'' || r == '`' }

// mayCloseString reports whether c is a quote that could end a JSON string
// round the text. No finding has one in it, so replacing it leaves JSON valid.
func (s *scan) mayCloseString(c char) bool {
	if c.r != '"' {
		return false
	}
	next := s.char(c.next).r
	return next <= ' ' || strings.ContainsRune(",:}]", next)
}
