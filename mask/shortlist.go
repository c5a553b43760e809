package mask

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/sec/sec/internal/chars"
)

// This file is the index turned round, for a short text and many values: the text is decoded in
// every way and its grams go in a set, against which the values are sampled as they are.
// It may say yes when the answer is no, but never the other way.

// A needle is what a part is sure to show, in some decoding, of any match.
type needle struct {
	chars []byte
	// run is how many consecutive characters of them, or 0 if nothing is sure.
	run int
	// Fewer will do at the end, and where a label or a terse prefix stops: at these characters.
	afterLabel, afterPrefix int
	secret                  bool
}

// What a part that is not small shows of a fragment, with a line break and a few dropped bytes in it, and of a stub.
const (
	fragmentRun = 10
	stubRun     = 6
)

func needlesOf(parts []namedPart) []needle {
	const batch = 128
	needles := make([]needle, len(parts))
	inBatches(len(parts), batch, func(from, to int) { makeNeedles(needles[from:to], parts[from:to]) })
	return needles
}

func makeNeedles(needles []needle, parts []namedPart) {
	size := 0
	for _, p := range parts {
		size += len(p.telling())
	}
	chars := newRoom(size + blockSize)
	var p projection
	for i, part := range parts {
		part.data = part.telling()
		start := len(chars)
		if bytes.IndexByte(part.data, '\\') < 0 && len(part.data) > maxSmall {
			p.project(part.data, 0, len(part.data), 0)
			chars = append(chars, p.chars...)
		} else {
			chars = appendKept(chars, part.data)
		}
		n := needle{chars: chars[start:], run: sureRun(part.part, len(chars)-start), secret: part.secret}
		if part.secret {
			label := labelLength(part.data)
			n.afterLabel = keptCount(part.data[:label])
			n.afterPrefix = keptCount(part.data[:max(label, tersePrefix(part.data))])
		}
		needles[i] = n
	}
}

// telling returns as much of a part as its needle needs. Of a key's file, which only matches whole, a line will do.
func (p part) telling() []byte {
	const enough = 4 * fragmentRun
	if fragment, _ := p.fragmentLengths(); fragment > 0 || p.secret || len(p.data) <= maxSmall {
		return p.data
	}
	_, rest, _ := bytes.Cut(p.data[len(p.data)/2:], []byte("\n"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	if line = bytes.TrimSpace(line); chars.Base62.Count(line) < enough || !chars.Base64.Spans(line) {
		return p.data
	}
	return line
}

func appendKept(chars, text []byte) []byte {
	chars = slices.Grow(chars, len(text))
	room, n := chars[:cap(chars)], len(chars)
	for _, c := range text {
		room[n] = c
		n += int(bitIf(!dropped.has(c), 1))
	}
	return room[:n]
}

// isRespellable reports whether text has an introducer, or a byte beyond ASCII.
func isRespellable(text []byte) bool {
	has := func(c byte) bool { return bytes.IndexByte(text, c) >= 0 }
	return has('%') || has('&') || has('\\') || has(escape) || !isASCII(text)
}

// sureRun returns a needle's run for a part of which a projection keeps so many bytes.
func sureRun(p part, kept int) int {
	if p.large() {
		return fragmentRun
	}
	hasOtherOutlines := isRespellable(p.data) && utf8.Valid(p.data)
	matchesWhole, isDense := !p.random && kept > 2*fragmentRun, 8*kept > 7*len(p.data)
	switch {
	case kept <= shortShown, hasOtherOutlines:
		return 0
	case matchesWhole && !p.secret, len(p.data) > maxSmall && isDense:
		return fragmentRun
	case kept < len(p.data), kept <= 2*stemShown:
		return stemShown
	}
	return shortShown
}

// A textGrams is the set of the grams in all decodings of a text.
type textGrams struct {
	set gramSet
	// A stub may be too short for a gram. edges holds the neighbours in what the two ends
	// of the text decode to, and encodedEdges only those that came from hex or base64.
	edges, encodedEdges pairSet
	sampled             []uint32
}

// mayHold reports whether the text may have a match of a part.
func (g *textGrams) mayHold(n needle) bool {
	if n.run == 0 || g.hasRun(n, n.run) {
		return true
	}
	return n.secret && (g.hasGram(n, n.afterPrefix) || g.hasGram(n, len(n.chars)-quad))
}

// mayHoldStub reports whether an end of the text may have what a cut left of a part, given that it holds no match.
func (g *textGrams) mayHoldStub(n needle, p part, cut Cut) bool {
	if !p.secret {
		return false
	}
	head, tail := p.data[:minStubAtEdge], p.data[len(p.data)-minStubAtEdge:]
	showsHead := cut&AtEnd != 0 && g.showsAtEdge(head, head[:2])
	showsTail := cut&AtStart != 0 && g.showsAtEdge(tail, tail[2:])
	if showsHead || showsTail {
		return true
	}
	if !p.large() && p.wantedIn(asIs) && g.mayHoldSparseStub(n, keptCount(head), keptCount(tail)) {
		return true
	}
	if g.hasGram(n, 0) || g.hasGram(n, n.afterLabel) {
		return true
	}
	// A text of any length has six characters in common with megabytes.
	return n.run > stubRun && g.hasRun(n, stubRun+int(bitIf(p.large(), 1)))
}

// showsAtEdge reports whether an end of the text may have a part's first or last bytes. The two in the middle
// are all that base64 is sure to show. Other text also shows the two that lie furthest from the cut.
func (g *textGrams) showsAtEdge(outermost, furthest []byte) bool {
	if !g.edges.has(outermost[1], outermost[2]) {
		return false
	}
	mayBeSpeltOtherwise := containsAny(outermost, dropped) || isRespellable(outermost)
	mayBeEncoded := g.encodedEdges.has(outermost[1], outermost[2])
	return mayBeSpeltOtherwise || mayBeEncoded || g.edges.has(furthest[0], furthest[1])
}

// mayHoldSparseStub is for a part of whose first or last bytes a projection keeps so few that they make no gram.
func (g *textGrams) mayHoldSparseStub(n needle, keptOfHead, keptOfTail int) bool {
	const pair = 2
	if min(keptOfHead, keptOfTail) < pair {
		return true
	}
	if keptOfHead < quad && g.edges.has(n.chars[0], n.chars[1]) {
		return true
	}
	last := len(n.chars) - 1
	return keptOfTail < quad && g.edges.has(n.chars[last-1], n.chars[last])
}

func (g *textGrams) hasGram(n needle, at int) bool {
	return 0 <= at && at+quad <= len(n.chars) && g.set.hasAt(n.chars, at)
}

// hasRun reports whether the text may have so many consecutive characters of a needle.
func (g *textGrams) hasRun(n needle, length int) bool {
	count, stride := len(n.chars)-quad+1, length-quad+1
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

func (g *textGrams) addEdges(text []byte, cut Cut) {
	const enough = 24
	if cut&AtStart != 0 {
		g.addEdge(text[:min(len(text), maxGap)], func(chars []byte) []byte { return chars[:min(len(chars), enough)] })
	}
	if cut&AtEnd == 0 {
		return
	}
	end := text[max(0, len(text)-4*maxGap):]
	last := func(chars []byte) []byte { return chars[max(0, len(chars)-enough):] }
	g.addEdge(end, last)
	// A stub may begin inside what looks like an escape, and go on with real ones.
	for at := len(end) - 1; at >= 0; at-- {
		if rest := end[at+1:]; introducers.has(end[at]) && containsAny(rest, introducers) {
			if keptCount(unescape(rest, maxDepth)) > enough {
				break
			}
			g.addEdge(rest, last)
		}
	}
}

// addEdge adds the neighbours in the outermost characters of each decoding of one end of a text.
func (g *textGrams) addEdge(end []byte, outermost func([]byte) []byte) {
	// A stub whose kept bytes make no gram is shorter than one. Its escapes may be its own, or the text's.
	for _, plain := range unescapings(end) {
		g.edges.addNeighbours(outermost(appendKept(nil, plain)))
		for _, kind := range []runKind{hexRuns, base64Runs} {
			// With digits put before it, no alignment loses any of its own.
			run := append(make([]byte, kind.alignments), outermost(kind.digitsIn(plain))...)
			decoded := kind.appendDecoded(nil, run)
			g.edges.addNeighbours(decoded)
			g.encodedEdges.addNeighbours(decoded)
		}
	}
}
