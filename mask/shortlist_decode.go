package mask

import (
	"bytes"
	"strings"
)

// appendDecodings appends text, its lists of characters, and what its hex and base64 decode to at each alignment.
func appendDecodings(readings [][]byte, text []byte) [][]byte {
	var fromHex, fromBase64, fromLists []byte
	for _, plain := range unescapings(text) {
		fromLists = appendBesideCommas(fromLists, plain)
		fromHex = appendDecodedRuns(fromHex, plain, hexRuns)
		fromBase64 = appendDecodedRuns(fromBase64, plain, base64Runs)
		if bytes.IndexByte(plain, '+') >= 0 {
			fromBase64 = appendDecodedRuns(fromBase64, bytes.ReplaceAll(plain, []byte("+"), []byte(" ")), base64Runs)
		}
	}
	return append(readings, text, fromLists, fromHex, fromBase64, appendDecodedRuns(nil, fromBase64, base64Runs))
}

// appendBesideCommas appends the kept bytes next to each comma, which in a list of characters are all of them.
func appendBesideCommas(chars, text []byte) []byte {
	for field := range bytes.SplitSeq(text, []byte(",")) {
		first, last := 0, len(field)-1
		for first <= last && !isKept(field, first) {
			first++
		}
		for last > first && !isKept(field, last) {
			last--
		}
		if first <= last {
			chars = append(chars, field[first])
		}
		if first < last {
			chars = append(chars, field[last])
		}
	}
	return chars
}

// unescapings returns text, and what it is with each further layer of escapes decoded.
func unescapings(text []byte) [][]byte {
	layers := [][]byte{text}
	for depth := 1; depth <= maxDepth && containsAny(text, introducers); depth++ {
		layers = append(layers, unescape(text, depth))
	}
	return distinct(layers)
}

func unescape(text []byte, depth int) []byte {
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		if !introducers.has(text[at]) {
			plain, at = append(plain, text[at]), at+1
			continue
		}
		u := readUnit(text, at, depth)
		plain, at = u.appendTo(plain), u.end
	}
	return plain
}

// A runKind says how to decode the runs of one encoding.
type runKind struct {
	digit func(byte) int
	// bits is what a digit holds, and alignments how many digits it takes to be back at the start of a byte.
	bits, alignments int
	// shortest is the fewest digits that a match has.
	shortest int
	// spaced says that blanks may lie between digits within a line.
	spaced bool
}

var (
	hexRuns    = runKind{hexDigit, 4, 2, 2 * minStubAtEdge, true}
	base64Runs = runKind{base64Digit, 6, 4, 8*minStrong/6 - 1, false}
)

// appendDecodedRuns appends what each run of digits in text decodes to, at each alignment.
func appendDecodedRuns(decoded, text []byte, kind runKind) []byte {
	var run []byte
	indenting := false
	for _, c := range text {
		if digit := kind.digit(c); digit >= 0 {
			run, indenting = append(run, byte(digit)), false
			continue
		}
		indenting = indenting || isBreak(c)
		isSpacing := strings.IndexByte(" \t:", c) >= 0 && !indenting
		if !dropped.has(c) || isSpacing && !kind.spaced {
			decoded, run = kind.appendDecoded(decoded, run), run[:0]
		}
	}
	return kind.appendDecoded(decoded, run)
}

func (kind runKind) appendDecoded(decoded, run []byte) []byte {
	for skipped := 0; len(run) >= kind.shortest && skipped < kind.alignments; skipped++ {
		decoded = append(kind.appendBytes(decoded, run[skipped:]), 0xff)
	}
	return decoded
}

// appendBytes appends the whole bytes in a run of digits' values.
func (kind runKind) appendBytes(decoded, run []byte) []byte {
	held, count := 0, 0
	for _, digit := range run {
		if held, count = held<<kind.bits|int(digit), count+kind.bits; count >= 8 {
			count -= 8
			decoded = append(decoded, byte(held>>count))
		}
	}
	return decoded
}

// digitsIn returns the value of each digit in text.
func (kind runKind) digitsIn(text []byte) (values []byte) {
	for _, c := range text {
		if digit := kind.digit(c); digit >= 0 {
			values = append(values, byte(digit))
		}
	}
	return values
}
