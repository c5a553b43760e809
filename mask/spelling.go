package mask

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// escapedSpellings returns a secret as it stands in JSON or a URL, where that
// differs. Base64 of such a document, as in a Kubernetes Secret, hides the escapes from the projection.
func escapedSpellings(p part) (spellings [][]byte) {
	if !p.secret || p.large() || consistsOf(p.data, unreserved) || !utf8.Valid(p.data) {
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
