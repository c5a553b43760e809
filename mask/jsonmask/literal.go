package jsonmask

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrInvalid says that a document is not JSON. It quotes none of it.
var ErrInvalid = errors.New("not valid JSON")

// Check fails unless doc is JSON, or empty. It allows half a surrogate pair, as a cut may leave.
func Check(doc []byte) error {
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	if len(doc) > 0 && !jsontext.Value(doc).IsValid(lenient...) {
		return ErrInvalid
	}
	return nil
}

// Strings yields the text of each string in a valid document, keys included, after the
// key of the member whose value it is. That is nil for a key, and in an array.
func Strings(doc []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, text []byte) bool) {
		for l := range members(doc) {
			if !l.isNumber && !yield(l.key, l.text) {
				return
			}
		}
	}
}

// A literal is a number, or a string without its quotes, at doc[start:end].
type literal struct {
	start, end int
	isNumber   bool
}

// literals yields each literal of doc, with the bytes since the one before: punctuation, space,
// true, false and null. doc may be any part of a document that starts outside a string.
func literals(doc []byte) iter.Seq2[[]byte, literal] {
	return func(yield func(before []byte, l literal) bool) {
		for from, at := 0, 0; at < len(doc); {
			var l literal
			before := doc[from:at]
			switch c := doc[at]; {
			case c == '"':
				l = literal{start: at + 1, end: closingQuote(doc, at)}
				at = l.end + 1
			case c == '-' || '0' <= c && c <= '9':
				l = literal{start: at, end: numberEnd(doc, at), isNumber: true}
				at = l.end
			default:
				at++
				continue
			}
			if from = at; !yield(before, l) {
				return
			}
		}
	}
}

// closingQuote returns the offset of the first quote after open that is not escaped, or len(doc).
func closingQuote(doc []byte, open int) int {
	for at := open + 1; ; at++ {
		next := bytes.IndexByte(doc[at:], '"')
		if next < 0 {
			return len(doc)
		}
		at += next
		backslashes := 0
		for doc[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

func numberEnd(doc []byte, start int) int {
	return len(doc) - len(bytes.TrimLeft(doc[start:], "0123456789+-.eE"))
}

// A member is a literal of a valid document, with its meaning and its place.
type member struct {
	literal
	text  []byte
	isKey bool
	key   []byte // whose value this is
	in    *container
}

func (l member) isStringValue() bool { return !l.isKey && !l.isNumber }

func (l member) hasKeyIn(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return key == string(l.key) })
}

// A container is an object, an array, or the document itself.
type container struct {
	parent            *container
	isObject, isArray bool
	// isMedia is set once a member has said that the object is an image or a PDF.
	isMedia bool
}

// members yields the literals of a valid document in order.
func members(doc []byte) iter.Seq[member] {
	return func(yield func(member) bool) {
		in := &container{}
		var key []byte
		for before, l := range literals(doc) {
			for _, c := range before {
				switch c {
				case '{', '[':
					in, key = &container{parent: in, isObject: c == '{', isArray: c == '['}, nil
				case '}', ']':
					in = in.parent
				case ',':
					key = nil
				}
			}
			m := member{literal: l, text: decode(doc[l.start:l.end]), key: key, in: in}
			if m.isKey = in.isObject && key == nil; m.isKey {
				key = m.text
			}
			if !yield(m) {
				return
			}
		}
	}
}

// decode returns what the inside of a string stands for.
func decode(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	text := make([]byte, 0, len(raw))
	for {
		plain := bytes.IndexByte(raw, '\\')
		if plain < 0 {
			return append(text, raw...)
		}
		r, size := readEscape(raw[plain:])
		text, raw = utf8.AppendRune(append(text, raw[:plain]...), r), raw[plain+size:]
	}
}

const (
	// unicodeEscape is the length of \uXXXX.
	unicodeEscape = 6
	// noEscape is what readEscape returns for a backslash that starts none.
	noEscape = -1
)

// readEscape reads the escape that raw starts with. A surrogate pair is one
// escape, since model APIs refuse half of one.
func readEscape(raw []byte) (r rune, size int) {
	if len(raw) > 1 {
		if i := bytes.IndexByte([]byte(`n"\t/rbf`), raw[1]); i >= 0 {
			return rune("\n\"\\\t/\r\b\f"[i]), 2
		}
	}
	first := codeUnit(raw)
	switch {
	case first == noEscape:
		return noEscape, 1
	case !utf16.IsSurrogate(first):
		return first, unicodeEscape
	}
	if pair := utf16.DecodeRune(first, codeUnit(raw[unicodeEscape:])); pair != utf8.RuneError {
		return pair, 2 * unicodeEscape
	}
	return utf8.RuneError, unicodeEscape
}

// codeUnit returns the value of the \uXXXX that raw starts with, or noEscape.
func codeUnit(raw []byte) rune {
	if len(raw) >= unicodeEscape && bytes.HasPrefix(raw, []byte(`\u`)) {
		if unit, err := strconv.ParseUint(string(raw[2:unicodeEscape]), 16, 16); err == nil {
			return rune(unit)
		}
	}
	return noEscape
}
