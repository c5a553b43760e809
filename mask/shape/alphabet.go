package shape

import (
	"slices"
	"unicode/utf8"
)

// An alphabet is a set of ASCII characters, as a union of classes.
type alphabet uint16

// The classes. No character is in two.
const (
	digit alphabet = 1 << iota
	lowerHex
	lowerRest
	upperHex
	upperRest
	dash
	underscore
	dot
	plus
	slash
	equals
	tilde
	percent
	dollar
	blank
)

const (
	lower     = lowerHex | lowerRest
	upper     = upperHex | upperRest
	letter    = lower | upper
	hex       = digit | lowerHex | upperHex
	lower36   = digit | lower
	upper36   = digit | upper
	base62    = digit | letter
	base64    = base62 | plus | slash | equals
	base64URL = base62 | dash | underscore
	anyBase64 = base64 | base64URL
	padded    = base64URL | equals
	dotted    = base64URL | dot
	urlPath   = base64URL | slash
	percented = base64 | percent
	dollars   = base62 | dollar
)

var classes = [256]alphabet{
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'a': lowerHex, lowerHex, lowerHex, lowerHex, lowerHex, lowerHex,
	'g': lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest,
	'q': lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest, lowerRest,
	'A': upperHex, upperHex, upperHex, upperHex, upperHex, upperHex,
	'G': upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest,
	'Q': upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest, upperRest,
	'-': dash, '_': underscore, '.': dot, '+': plus, '/': slash, '=': equals, '~': tilde, '%': percent, '$': dollar,
	' ': blank, '\t': blank,
}

func (a alphabet) has(c byte) bool { return classes[c]&a != 0 }

// span returns how many of text's first bytes are in a.
func (a alphabet) span(text []byte) int {
	for i, c := range text {
		if !a.has(c) {
			return i
		}
	}
	return len(text)
}

// spans reports whether all of text is in a.
func (a alphabet) spans(text []byte) bool { return a.span(text) == len(text) }

// count returns how many of text's bytes are in a.
func (a alphabet) count(text []byte) (n int) {
	for _, c := range text {
		if a.has(c) {
			n++
		}
	}
	return n
}

// filter returns the bytes of text that are in a.
func (a alphabet) filter(text []byte) []byte {
	return slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return !a.has(c) })
}

// hasRune is has for a decoded character.
func (a alphabet) hasRune(r rune) bool { return uint32(r) < utf8.RuneSelf && a.has(byte(r)) }

// alphabetOf returns the classes that occur in text.
func alphabetOf(text []byte) alphabet {
	var a alphabet
	for _, c := range text {
		a |= classes[c]
	}
	return a
}

// mixesCases reports whether a has both small and capital letters.
func (a alphabet) mixesCases() bool { return a&lower != 0 && a&upper != 0 }
