// Package chars has sets of ASCII characters that cost one table look-up to ask.
package chars

import (
	"slices"
	"unicode/utf8"
)

// A Set is a set of ASCII characters, as a union of classes.
type Set uint16

// The classes. No character is in two.
const (
	Digit Set = 1 << iota
	LowerHex
	LowerRest
	UpperHex
	UpperRest
	Dash
	Underscore
	Dot
	Plus
	Slash
	Equals
	Tilde
	Percent
	Dollar
	Blank
)

// Unions of the classes.
const (
	Lower     = LowerHex | LowerRest
	Upper     = UpperHex | UpperRest
	Letter    = Lower | Upper
	Hex       = Digit | LowerHex | UpperHex
	Lower36   = Digit | Lower
	Upper36   = Digit | Upper
	Base62    = Digit | Letter
	Base64    = Base62 | Plus | Slash | Equals
	Base64URL = Base62 | Dash | Underscore
	AnyBase64 = Base64 | Base64URL
)

var classes = [256]Set{
	'0': Digit, Digit, Digit, Digit, Digit, Digit, Digit, Digit, Digit, Digit,
	'a': LowerHex, LowerHex, LowerHex, LowerHex, LowerHex, LowerHex,
	'g': LowerRest, LowerRest, LowerRest, LowerRest, LowerRest,
	'l': LowerRest, LowerRest, LowerRest, LowerRest, LowerRest,
	'q': LowerRest, LowerRest, LowerRest, LowerRest, LowerRest,
	'v': LowerRest, LowerRest, LowerRest, LowerRest, LowerRest,
	'A': UpperHex, UpperHex, UpperHex, UpperHex, UpperHex, UpperHex,
	'G': UpperRest, UpperRest, UpperRest, UpperRest, UpperRest,
	'L': UpperRest, UpperRest, UpperRest, UpperRest, UpperRest,
	'Q': UpperRest, UpperRest, UpperRest, UpperRest, UpperRest,
	'V': UpperRest, UpperRest, UpperRest, UpperRest, UpperRest,
	'-': Dash, '_': Underscore, '.': Dot, '+': Plus, '/': Slash, '=': Equals, '~': Tilde, '%': Percent, '$': Dollar,
	' ': Blank, '\t': Blank,
}

// Has reports whether c is in a.
func (a Set) Has(c byte) bool { return classes[c]&a != 0 }

// Span returns how many of text's first bytes are in a.
func (a Set) Span(text []byte) int {
	for i, c := range text {
		if !a.Has(c) {
			return i
		}
	}
	return len(text)
}

// Spans reports whether all of text is in a.
func (a Set) Spans(text []byte) bool { return a.Span(text) == len(text) }

// Count returns how many of text's bytes are in a.
func (a Set) Count(text []byte) (n int) {
	for _, c := range text {
		if a.Has(c) {
			n++
		}
	}
	return n
}

// Filter returns the bytes of text that are in a.
func (a Set) Filter(text []byte) []byte {
	return slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return !a.Has(c) })
}

// HasRune is Has for a decoded character.
func (a Set) HasRune(r rune) bool { return uint32(r) < utf8.RuneSelf && a.Has(byte(r)) }

// Of returns the classes that occur in text.
func Of(text []byte) Set {
	var a Set
	for _, c := range text {
		a |= classes[c]
	}
	return a
}

// MixesCases reports whether a has both small and capital letters.
func (a Set) MixesCases() bool { return a&Lower != 0 && a&Upper != 0 }

// HasAny reports whether a and b have a class in common.
func (a Set) HasAny(b Set) bool { return a&b != 0 }

// ToLower returns the small letter for a capital, and any other byte as it is.
func ToLower(c byte) byte {
	if Upper.Has(c) {
		return c | 0x20
	}
	return c
}

// ContainsFold reports whether text has word, which is in small letters, in either case.
func ContainsFold(text []byte, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		k := 0
		for k < len(word) && ToLower(text[i+k]) == word[k] {
			k++
		}
		if k == len(word) {
			return true
		}
	}
	return false
}

// ClosingBrace returns the offset of the } that closes a { before start, or -1.
func ClosingBrace(text string, start int) int {
	for i, depth := start, 1; i < len(text); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
