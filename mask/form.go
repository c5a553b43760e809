package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxWhole is the longest part that is held back until all of it has matched.
	// Of a longer one any largeFragment bytes match, which keeps the carry bounded.
	maxWhole      = 8 << 10
	largeFragment = 256
	// largeEncodedFragment, a line of base64 or less, keeps the index of a large part small.
	largeEncodedFragment = 45
)

type encoding uint8

const (
	asIs   encoding = iota
	asWord          // as it is, as a whole word, and in no other way
	inBase64
	inHex
)

// chars returns how many characters always stand wholly for any n consecutive bytes.
func (e encoding) chars(n int) int {
	switch e {
	case inBase64:
		return (8*n - 4) / 6
	case inHex:
		return 2 * n
	}
	return n
}

// A form is one spelling of a part.
type form struct {
	name string
	text []byte
	// text[first:last] depends on the part alone. Base64 may have one more
	// character at each edge, which also depends on what lies next to it.
	first, last int
	// fragment is how many consecutive characters make a match, or 0 if it takes all.
	fragment int
	encoding encoding
	// phase is the place of text[0] in its group of four base64 characters.
	phase  uint8
	secret bool
	// plain says that no byte of text is ambiguous.
	plain bool
}

type formList struct {
	forms []form
	// seen holds how thoroughly each text is looked for already.
	seen  map[string]int
	arena []byte
}

// formsOf returns the forms of all values in order of rank: whole values, then their parts.
func formsOf(values []Value) []form {
	list := formList{forms: make([]form, 0, 10*len(values)), seen: make(map[string]int, 2*len(values))}
	all := make([]parts, len(values))
	for i, v := range values {
		if data := bytes.TrimSpace(v.Data); !Weak(v.Name, v.Data) {
			all[i] = partsOf(v.Data)
			list.addPart(v.Name, all[i][0])
		} else if v.Named && len(data) >= minNamed {
			list.add(form{name: v.Name, encoding: asWord, secret: true}, data)
		}
	}
	for i, p := range all {
		for k := 1; k < len(p); k++ {
			list.addPart(values[i].Name, p[k])
		}
	}
	return list.forms
}

func (l *formList) addPart(name string, p part) {
	thoroughness := 1
	if p.random {
		thoroughness++
	}
	if l.seen[string(p.data)] >= thoroughness {
		return
	}
	l.seen[string(p.data)] = thoroughness

	f := form{name: name, secret: p.secret}
	if len(p.data) < minEncoded {
		f.encoding = asWord
		l.add(f, p.data)
		return
	}
	fragment, encodedFragment := 0, 0
	switch large := len(p.data) > maxWhole; {
	case large && p.random:
		fragment, encodedFragment = minFragment, largeEncodedFragment
	case large:
		fragment, encodedFragment = largeFragment, largeFragment
	case p.random:
		fragment, encodedFragment = minFragment, minFragment
	}

	f.encoding, f.fragment = inHex, inHex.chars(encodedFragment)
	l.add(f, hex.AppendEncode(l.room(2*len(p.data)), p.data))
	if p.hexOnly {
		return
	}

	text := withoutLineBreaks(p.data)
	if f.encoding, f.fragment = asIs, fragment; fragment > 0 && len(text) < len(p.data) {
		f.fragment-- // one of the bytes may have been a line break
	}
	l.add(f, text)
	if latin1 := withLatin1(text); latin1 != nil {
		l.add(f, latin1)
	}

	f.encoding, f.fragment = inBase64, inBase64.chars(encodedFragment)
	l.addBase64(f, p.data)
	for _, escaped := range escapedSpellings(p) {
		l.addBase64(f, escaped)
	}
}

func (l *formList) addBase64(f form, data []byte) {
	shifted := append(make([]byte, 2, 2+len(data)), data...)
	for before := range 3 {
		// Of the characters that the bytes before reach into, only the last has bits of the data.
		text := base64.RawStdEncoding.AppendEncode(l.room(len(shifted)*4/3+2), shifted[2-before:])[before:]
		f.phase, f.first, f.last = uint8(before), min(before, 1), 8*(before+len(data))/6-before
		l.add(f, text)
	}
}

// escapedSpellings returns a secret as it stands in JSON or a URL, where that
// differs. Base64 of such a document, as in a Kubernetes Secret, hides the escapes from the projection.
func escapedSpellings(p part) (spellings [][]byte) {
	if !p.secret || consistsOf(p.data, unreserved) || !utf8.Valid(p.data) {
		return nil
	}
	quoted, _ := jsontext.AppendQuote(nil, p.data) // fails only on invalid UTF-8
	inJSON := quoted[1 : len(quoted)-1]
	var inASCII []byte
	for _, half := range utf16.Encode(bytes.Runes(inJSON)) {
		if half < utf8.RuneSelf {
			inASCII = append(inASCII, byte(half))
		} else {
			inASCII = fmt.Appendf(inASCII, `\u%04x`, half)
		}
	}
	spellings = [][]byte{p.data, inJSON, inASCII}
	if !slices.ContainsFunc(p.data, isBreak) {
		spellings = append(spellings, []byte(strings.ReplaceAll(url.QueryEscape(string(p.data)), "+", "%20")))
	}
	return slices.CompactFunc(spellings, bytes.Equal)[1:]
}

// unreserved bytes are escaped by nobody.
var unreserved = byteSet{digitBits | 1<<'-' | 1<<'.', lowerBits | upperBits | 1<<('_'-64) | 1<<('~'-64)}

// room returns an empty slice with space for n bytes and a gram's padding.
func (l *formList) room(n int) []byte {
	const chunk = 16 << 10
	if n += gramPadding; len(l.arena) < n {
		l.arena = make([]byte, max(n, chunk))
	}
	room := l.arena[:0:n]
	l.arena = l.arena[n:]
	return room
}

func (l *formList) add(f form, text []byte) {
	if f.encoding == asIs || f.encoding == asWord {
		text = append(l.room(len(text)), text...)
	}
	if f.encoding != inBase64 {
		f.last = len(text)
	}
	if f.fragment >= f.last-f.first {
		f.fragment = 0
	}
	f.text, f.plain = text, f.encoding == inHex || !containsAny(text, ambiguous)
	l.forms = append(l.forms, f)
}

// withoutLineBreaks drops line breaks and their indentation, which may be anywhere in the stream or nowhere.
func withoutLineBreaks(data []byte) []byte {
	if !slices.ContainsFunc(data, isBreak) {
		return data
	}
	text, indenting := make([]byte, 0, len(data)), false
	for _, c := range data {
		if indenting = isBreak(c) || indenting && (c == ' ' || c == '\t'); !indenting {
			text = append(text, c)
		}
	}
	return text
}

// withLatin1 returns text with one byte for each of U+0080 to U+00FF, as in
// Python's '\xe4', or nil if it has none of them.
func withLatin1(text []byte) []byte {
	if bytes.IndexByte(text, 0xc2) < 0 && bytes.IndexByte(text, 0xc3) < 0 || !utf8.Valid(text) {
		return nil
	}
	latin1 := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r <= 0xff {
			latin1 = append(latin1, byte(r))
		} else {
			latin1 = utf8.AppendRune(latin1, r)
		}
	}
	return latin1
}
