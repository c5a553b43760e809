package mask

import (
	"bytes"
	"unicode/utf8"
)

// maxGap bounds the line breaks, indentation, quotes and colour codes between two bytes of a form.
const maxGap = 384

// A point pairs an offset in the text with an index in a form.
type point struct{ at, index int }

// A seam is a gap that chance could have bridged: a line break, or a quote inside a word.
type seam struct {
	index int
	// near and far are its offsets in the text, in the direction of travel.
	near, far int
	earlier   int
}

// A path is one way of reading the text as the form, from the origin to its point.
type path struct {
	point
	// gap is how much text was skipped since the last byte of the form, and quotes how many quotes in all.
	gap, quotes int
	// lastSeam counts from 1 in the aligner's list.
	lastSeam int
	atSeam   bool
	// indenting says, going forward, that a line break came before, and going backward that one must.
	indenting bool
}

// An aligner follows a form through the text as far as it goes. A byte of text
// may be itself, part of an escape, or filler, so it tries every reading.
type aligner struct {
	text []byte
	form *form
	// direction is 1 or -1, and limit the index at which to stop.
	direction, limit int
	// ignoredBits are those of a base64 digit that need not agree.
	ignoredBits int

	best path
	// open says that a path ran into the end of the text.
	open    bool
	pending []path
	seams   []seam
	tried   map[path]bool
}

// extend returns how far the path from origin goes that takes in most of the form
// on the way to limit, and the last seam that it crossed.
func (a *aligner) extend(origin point, direction, limit int) (end point, lastSeam int) {
	a.direction, a.limit, a.open = direction, limit, false
	if end, sure := a.literally(origin); sure {
		return end, 0
	}
	a.best = path{point: origin}
	a.pending = append(a.pending[:0], a.best)
	for forks := 0; len(a.pending) > 0; {
		p := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		// Runs of backslashes can be read in very many ways that come to the same.
		const freeForks = 64
		if forks += min(1, len(a.pending)); forks == freeForks {
			a.tried = map[path]bool{}
			forks++
		}
		if forks > freeForks && a.triedBefore(p) {
			continue
		}
		if direction > 0 {
			a.stepForward(p)
		} else {
			a.stepBackward(p)
		}
	}
	return a.best.point, a.best.lastSeam
}

// literally follows the form byte for byte. In most text no other reading can go further, and it is sure.
func (a *aligner) literally(origin point) (end point, sure bool) {
	next, sure := 0, true
	if a.direction > 0 {
		n := a.equalAhead(origin)
		end, next = point{origin.at + n, origin.index + n}, origin.at+n
	} else {
		n := a.equalBehind(origin)
		end, next = point{origin.at - n, origin.index - n}, origin.at-n-1
		unitsEndingIn(a.text, end.at, origin.at, func(int, unit) { sure = false })
	}
	if end.index == a.limit || !sure {
		return end, sure
	}
	if next < 0 || next == len(a.text) {
		return end, false
	}
	c := a.text[next]
	return end, !dropped.has(c) && !introducers.has(c) && a.accepts(end.index, unit{value: rune(c)}) == 0
}

func (a *aligner) triedBefore(p path) bool {
	key := path{point: p.point, indenting: p.indenting, gap: min(p.gap, 1)}
	before := a.tried[key]
	a.tried[key] = true
	return before
}

func (a *aligner) stepForward(p path) {
	if p.index == a.limit {
		return
	}
	if n := a.equalAhead(p.point); n > 0 {
		if p = a.advance(p, n, n, false); p.index == a.limit {
			return
		}
	}
	for depth, seen := 0, p.at; depth <= maxDepth; depth++ {
		u := readUnit(a.text, p.at, depth)
		a.open = a.open || u.open
		if u.end != seen {
			a.try(p, u, u.end-p.at)
		}
		if seen = u.end; !introducers.has(u.ascii()) {
			return
		}
	}
}

func (a *aligner) stepBackward(origin path) {
	if origin.index == a.limit {
		return
	}
	p := origin
	if n := a.equalBehind(p.point); n > 0 && !p.indenting {
		p = a.advance(p, n, n, false)
	}
	if p.at == 0 {
		a.open = true
		return
	}
	if p.index > a.limit {
		a.try(p, unit{value: rune(a.text[p.at-1])}, 1)
	}
	// The equal bytes may be the end of an escape, as "1" is of "%31".
	unitsEndingIn(a.text, p.at, origin.at, func(start int, u unit) {
		from := p
		from.at, from.index = u.end, p.index+u.end-p.at
		if u.end == origin.at {
			from = origin
		}
		if from.index > a.limit {
			a.try(from, u, u.end-start)
		}
	})
}

var comparisonSteps = [...]int{256, 16}

// equalAhead counts the bytes after p that can only be read as the form's own.
func (a *aligner) equalAhead(p point) (n int) {
	text, want := a.text[p.at:], a.form.text[p.index:a.limit]
	most := min(len(text), len(want))
	for _, step := range comparisonSteps {
		for a.form.plain && n+step <= most && bytes.Equal(text[n:n+step], want[n:n+step]) {
			n += step
		}
	}
	for n < most && text[n] == want[n] && !ambiguous.has(text[n]) {
		n++
	}
	return n
}

func (a *aligner) equalBehind(p point) (n int) {
	text, want := a.text[:p.at], a.form.text[:p.index]
	most := min(p.at, p.index-a.limit)
	for _, step := range comparisonSteps {
		for a.form.plain && n+step <= most && bytes.Equal(text[p.at-n-step:p.at-n], want[p.index-n-step:p.index-n]) {
			n += step
		}
	}
	for n < most && text[p.at-n-1] == want[p.index-n-1] && !ambiguous.has(text[p.at-n-1]) {
		n++
	}
	return n
}

// try queues p moved over u, which is width bytes of text: as filler, and as the form's next bytes.
func (a *aligner) try(p path, u unit, width int) {
	c := u.ascii()
	if skipping, ok := a.skip(p, u); ok && p.gap+width <= maxGap {
		skipping.at, skipping.gap = p.at+a.direction*width, p.gap+width
		a.pending = append(a.pending, skipping)
	}
	if a.direction < 0 && p.indenting && !isBreak(c) {
		return
	}
	if n := a.accepts(p.index, u); n > 0 {
		indenting := a.direction > 0 && (isBreak(c) || p.indenting && blanks.has(c))
		a.pending = append(a.pending, a.advance(p, width, n, indenting))
	}
}

// skip reports whether u may be filler at p, and what skipping it does to p's flags.
func (a *aligner) skip(p path, u unit) (path, bool) {
	f := a.form
	switch c := u.ascii(); {
	case u.kind == colourUnit:
	case isBreak(c):
		p.atSeam, p.indenting = true, a.direction > 0
	case f.encoding == inHex && p.index%2 == 0 && (blanks.has(c) || c == ':'):
	case blanks.has(c) && a.direction < 0:
		p.indenting = true
	case blanks.has(c):
		return p, p.indenting
	case quoting.has(c):
		inWord := p.index > 0 && p.index < len(f.text) && alnums.has(f.text[p.index-1]) && alnums.has(f.text[p.index])
		p.atSeam, p.quotes = p.atSeam || inWord, p.quotes+1
	default:
		return p, false
	}
	return p, true
}

// accepts returns how many bytes of the form next to index u stands for.
func (a *aligner) accepts(index int, u unit) int {
	f := a.form
	if u.kind == runeUnit {
		var buffer [utf8.UTFMax]byte
		encoded := u.appendTo(buffer[:0])
		if a.direction > 0 && bytes.HasPrefix(f.text[index:], encoded) || a.direction < 0 && bytes.HasSuffix(f.text[:index], encoded) {
			return len(encoded)
		}
	}
	if u.kind != byteUnit {
		return 0
	}
	c, want := byte(u.value), f.text[index+min(0, a.direction)]
	switch {
	case c == want,
		f.encoding == inHex && hexDigit(c) == hexDigit(want),
		f.encoding == inBase64 && base64Digit(c) >= 0 && (base64Digit(c)^base64Digit(want))&^a.ignoredBits == 0,
		want == ' ' && (c == '+' || c == '\n'): // a query string, or a folded line
		return 1
	}
	return 0
}

// advance moves p over width bytes of text that stand for n of the form, and keeps it if it is the best yet.
func (a *aligner) advance(p path, width, n int, indenting bool) path {
	if p.atSeam {
		a.seams = append(a.seams, seam{p.index, p.at - a.direction*p.gap, p.at, p.lastSeam})
		p.lastSeam = len(a.seams)
	}
	p.at, p.index = p.at+a.direction*width, p.index+a.direction*n
	p.gap, p.atSeam, p.indenting = 0, false, indenting
	// Among equals, skip the fewest quotes and then take most: a whole escape, but no closing quote.
	further, longer := (p.index-a.best.index)*a.direction, (p.at-a.best.at)*a.direction
	if further > 0 || further == 0 && (p.quotes < a.best.quotes || p.quotes == a.best.quotes && longer > 0) {
		a.best = p
	}
	return p
}
