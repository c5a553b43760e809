package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// unreserved bytes are escaped by nobody.
var unreserved = byteSet{digitBits | 1<<'-' | 1<<'.', lowerBits | upperBits | 1<<('_'-64) | 1<<('~'-64)}

// escapedSpellings returns a secret as it stands in JSON or a URL, where that differs.
// Base64 of such a document, as in a Kubernetes Secret, hides the escapes from the projection.
func escapedSpellings(p part) (spellings [][]byte) {
	if !p.secret || p.large() {
		return nil
	}
	if consistsOf(p.data, unreserved) || !utf8.Valid(p.data) {
		return nil
	}
	quoted, _ := jsontext.AppendQuote(nil, p.data) // fails only on invalid UTF-8
	inJSON := quoted[1 : len(quoted)-1]
	spellings = [][]byte{
		p.data,
		inJSON,
		withUnicodeEscapes(inJSON, func(r rune) bool { return r >= utf8.RuneSelf }),                         // Python
		withUnicodeEscapes(inJSON, func(r rune) bool { return strings.ContainsRune("<>&\u2028\u2029", r) }), // Go
	}
	if !slices.ContainsFunc(p.data, isBreak) {
		inURL := strings.ReplaceAll(url.QueryEscape(string(p.data)), "+", "%20")
		spellings = append(spellings, []byte(inURL))
	}
	return distinct(spellings)[1:]
}

// withUnicodeEscapes returns text with \uXXXX for each character that escaped accepts.
func withUnicodeEscapes(text []byte, escaped func(rune) bool) []byte {
	if !bytes.ContainsFunc(text, escaped) {
		return text
	}
	var out []byte
	for _, r := range string(text) {
		if !escaped(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, half := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, half)
		}
	}
	return out
}

// distinct removes each text that equals an earlier one.
func distinct(texts [][]byte) [][]byte {
	kept := texts[:0]
	for _, text := range texts {
		if !slices.ContainsFunc(kept, func(earlier []byte) bool { return bytes.Equal(text, earlier) }) {
			kept = append(kept, text)
		}
	}
	return kept
}

// withoutLineBreaks drops line breaks and their indentation, which may be anywhere in the stream or nowhere.
func withoutLineBreaks(data []byte) []byte {
	if bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	text := make([]byte, 0, len(data))
	for line := range bytes.Lines(data) {
		for stretch := range bytes.SplitSeq(line, []byte("\r")) {
			if len(text) > 0 {
				stretch = bytes.TrimLeft(stretch, " \t")
			}
			text = append(text, bytes.TrimSuffix(stretch, []byte("\n"))...)
		}
	}
	return text
}

// otherCharsets returns the spellings of text past ASCII that the aligner cannot work out for itself:
// a byte for each of U+0080 to U+00FF, as in Python's '\xe4', and each case.
func otherCharsets(text []byte, large bool) [][]byte {
	if !utf8.Valid(text) {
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
	spellings := [][]byte{text, latin1}
	if len(text) >= minAnyCase && !large {
		upper := bytes.ToUpper(text)
		spellings = append(spellings, bytes.ToLower(text), upper, bytes.ReplaceAll(upper, []byte("ß"), []byte("SS")))
	}
	return distinct(spellings)[1:]
}

// inUTF16 returns text in both byte orders, if it has a character that is more than its Latin-1 byte and a zero.
func inUTF16(text []byte) [][]byte {
	if !utf8.Valid(text) || !bytes.ContainsFunc(text, func(r rune) bool { return r > 0xff }) {
		return nil
	}
	return [][]byte{widened(text, binary.LittleEndian), widened(text, binary.BigEndian)}
}

// widened returns valid UTF-8 in UTF-16.
func widened(text []byte, order binary.AppendByteOrder) []byte {
	wide := make([]byte, 0, 2*len(text))
	for _, r := range string(text) {
		var halves [2]uint16
		for _, half := range utf16.AppendRune(halves[:0], r) {
			wide = order.AppendUint16(wide, half)
		}
	}
	// A zero at either end is the other order's too, and would take a neighbour's half.
	return bytes.Trim(wide, "\x00")
}

// withCommas returns text with a comma between each two bytes.
func withCommas(text []byte) []byte {
	listed := make([]byte, 0, 2*len(text))
	for _, c := range text {
		listed = append(listed, c, ',')
	}
	return listed[:len(listed)-1]
}

// base64LineBytes is how many bytes the base64 command puts in a line.
const base64LineBytes = 57

// wrappedBase64 returns data as the base64 command prints it, without the padding.
func wrappedBase64(data []byte) (text []byte) {
	for line := range slices.Chunk(data, base64LineBytes) {
		text = append(base64.RawStdEncoding.AppendEncode(text, line), '\n')
	}
	return text[:len(text)-1]
}

// alphabetsMayDiffer reports whether base64 of data can have a digit that the URL-safe alphabet spells otherwise.
func alphabetsMayDiffer(data []byte) bool {
	return !isASCII(data) || bytes.ContainsAny(data, ">?~\x7f")
}
