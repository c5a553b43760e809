package mask

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// This file is the index turned round, for a short text and many values: the text is decoded in
// every way and its grams go in a set, against which the values are sampled as they are.
// It may say yes when the answer is no, but never the other way.

// A needle is what a part is sure to show, in some decoding, of any match.
type needle struct {
	chars []byte
	// run is how many consecutive characters of them, or 0 if nothing is sure.
	run int
	// ends are the stretches of which fewer will do, as pieces.
	ends [2]span
}

// longRun is what a fragment shows of a part that is not small, with a line break and a few dropped bytes in it.
const longRun = 10

func needlesOf(parts []namedPart) []needle {
	needles, size := make([]needle, len(parts)), 0
	for _, p := range parts {
		size += len(p.data)
	}
	chars := make([]byte, 0, size+2*blockSize)
	var p projection
	for i, part := range parts {
		start := len(chars)
		if bytes.IndexByte(part.data, '\\') < 0 {
			p.project(part.data, 0, len(part.data), 0)
			chars = append(chars, p.chars...)
		} else {
			chars = appendKept(chars, part.data)
		}
		n := needle{chars: chars[start:], run: sureRun(part.part, len(chars)-start)}
		if part.random && n.run > 0 {
			head := keptCount(part.data[:max(labelLength(part.data), tersePrefix(part.data))])
			n.ends = [2]span{{head, head + stemShown}, {len(n.chars) - stemShown, len(n.chars)}}
		}
		needles[i] = n
	}
	return needles
}

func appendKept(chars, text []byte) []byte {
	for _, c := range text {
		if !dropped.has(c) {
			chars = append(chars, c)
		}
	}
	return chars
}

// sureRun returns a needle's run for a part of which a projection keeps so many bytes.
func sureRun(p part, kept int) int {
	switch {
	case p.large():
		return longRun
	case kept <= shortShown:
		return 0
	case utf8.Valid(p.data) && (!isASCII(p.data) || containsAny(p.data, introducers)):
		return 0 // it has other spellings and outlines
	case !p.secret && !p.random && kept > 2*longRun, len(p.data) > maxSmall && 8*kept > 7*len(p.data):
		return longRun
	case kept < len(p.data) || kept <= 2*stemShown:
		return stemShown
	}
	return shortShown
}

// A textGrams is the set of the grams in all decodings of a text.
type textGrams struct {
	set     gramSet
	sampled []uint32
}

func (g *textGrams) mayHold(n needle) bool {
	if n.run == 0 {
		return true
	}
	for _, end := range n.ends {
		if end.start < end.end && end.end <= len(n.chars) && g.set.hasAt(n.chars, end.start) {
			return true
		}
	}
	count, stride := len(n.chars)-quad+1, n.run-quad+1
	g.sampled = g.set.sample(g.sampled[:0], n.chars, count, stride)
	return slices.ContainsFunc(g.sampled, func(at uint32) bool {
		run := g.set.runAround(n.chars, int(at), count)
		return run.end-run.start >= stride
	})
}

func gramsOf(text []byte) *textGrams {
	readings := appendDecodings(nil, text)
	var d dumpReader
	d.begin(text, 0, nil)
	for decoded := range d.dumps(len(text), true) {
		readings = appendDecodings(readings, slices.Clone(decoded.bytes))
	}
	size := 0
	for _, reading := range readings {
		size += len(reading)
	}
	g := &textGrams{set: newGramSet(quad, 2*size)}
	var p projection
	for _, reading := range readings {
		p.project(reading, 0, len(reading), maxDepth)
		g.set.addAll(p.chars)
		for depth := range p.layers() {
			p.project(reading, 0, len(reading), depth)
			g.set.addAll(p.chars)
		}
		if bytes.IndexByte(reading, '\\') >= 0 {
			g.set.addAll(appendKept(newRoom(len(reading)), reading))
		}
	}
	return g
}

// appendDecodings appends text, and what its runs of hex and base64 decode to at each alignment.
func appendDecodings(readings [][]byte, text []byte) [][]byte {
	var fromHex, fromBase64 []byte
	unescaped := [][]byte{text}
	for depth := 1; depth <= maxDepth && containsAny(text, introducers); depth++ {
		unescaped = append(unescaped, unescape(text, depth))
	}
	for _, plain := range distinct(unescaped) {
		fromHex = appendDecodedRuns(fromHex, plain, hexRuns)
		fromBase64 = appendDecodedRuns(fromBase64, plain, base64Runs)
		if bytes.IndexByte(plain, '+') >= 0 {
			fromBase64 = appendDecodedRuns(fromBase64, bytes.ReplaceAll(plain, []byte("+"), []byte(" ")), base64Runs)
		}
	}
	return append(readings, text, fromHex, fromBase64, appendDecodedRuns(nil, fromBase64, base64Runs))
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
	hexRuns    = runKind{hexDigit, 4, 2, 2 * minStrong, true}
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
		within := c == ' ' || c == '\t' || c == ':'
		if !dropped.has(c) || within && !kind.spaced && !indenting {
			decoded, run = kind.appendDecoded(decoded, run), run[:0]
		}
	}
	return kind.appendDecoded(decoded, run)
}

func (kind runKind) appendDecoded(decoded, run []byte) []byte {
	for skipped := 0; len(run) >= kind.shortest && skipped < kind.alignments; skipped++ {
		held, count := 0, 0
		for _, digit := range run[skipped:] {
			if held, count = held<<kind.bits|int(digit), count+kind.bits; count >= 8 {
				count -= 8
				decoded = append(decoded, byte(held>>count))
			}
		}
		decoded = append(decoded, 0xff)
	}
	return decoded
}
