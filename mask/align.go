package mask

import (
	"bytes"
	"cmp"
	"unicode/utf8"
)

// maxGap bounds the line breaks, indentation, quotes and colour codes between two bytes of a form.
const maxGap = 384

// A point pairs an offset in the text with an index in a form.
type point struct{ at, index int }

// The directions in which a form is followed.
const (
	forward  = 1
	backward = -1
)

// A seam is a gap that chance could have bridged: a line break, or a quote inside a word.
type seam struct {
	// point is its near side, in the direction of travel.
	point
	earlier int
}

// A path is one way of reading the text as the form, from the origin to its point.
type path struct {
	point
	// gap is how much text was skipped since the last byte of the form.
	gap int
	// quotes and seams count those that it has crossed.
	quotes, seams int
	// lastSeam counts from 1 in the aligner's list.
	lastSeam int
	atSeam   bool
	// indenting says, going forward, that a line break came before, and going backward that one must.
	indenting bool
}

// A reach is how far a form was followed in one direction.
type reach struct {
	point
	// sure is the same, but short of any seam beyond which fewer than minRow bytes match.
	sure point
	// open says that more text there could take it further.
	open bool
}

// An aligner follows a form through the text as far as it goes. A byte of text
// may be itself, part of an escape, or filler, so it tries every reading.
type aligner struct {
	text []byte
	form *form
	// limit is the index at which to stop.
	direction, limit int
	// ignoredBits are those of a base64 digit that need not agree.
	ignoredBits int
	// anyCase lets a letter stand for its other case, and recased says that one has.
	anyCase, recased bool

	best path
	// open says that a path ran into the end of the text.
	open    bool
	pending []path
	seams   []seam
	tried   map[uint64]bool

	round      int
	remembered [2 * maxEscape]readings
}

// freeForks is how often paths may fork before the aligner remembers where they have been.
// Runs of backslashes can be read in very many ways that come to the same.
const freeForks = 64

// extend returns how far the path from origin goes that takes in most of the form on the way to limit.
func (a *aligner) extend(origin point, direction, limit int) reach {
	a.direction, a.limit, a.open = direction, limit, false
	if end, sure := a.literally(origin); sure {
		return reach{point: end, sure: end}
	}
	a.best, a.seams = path{point: origin}, a.seams[:0]
	a.pending = append(a.pending[:0], a.best)
	for forks := 0; len(a.pending) > 0; {
		p := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		if forks += min(1, len(a.pending)); forks == freeForks {
			a.tried = map[uint64]bool{}
			forks++
		}
		if forks > freeForks && a.triedBefore(p) {
			continue
		}
		if direction == forward {
			a.stepForward(p)
		} else {
			a.stepBackward(p)
		}
	}
	far := reach{point: a.best.point, sure: a.best.point, open: a.open && (limit-a.best.index)*direction > 0}
	for n := a.best.lastSeam; n > 0; n = a.seams[n-1].earlier {
		if (far.index-a.seams[n-1].index)*direction >= a.form.chars(minRow) {
			break
		}
		far.sure = a.seams[n-1].point
	}
	return far
}

// begins reports whether the text after p can be the form's next byte, with no filler before it.
func (a *aligner) begins(p point) bool {
	for depth := range maxDepth + 1 {
		u := readUnit(a.text, p.at, depth)
		if a.accepts(p.index, u) > 0 {
			return true
		}
		if !introducers.has(u.ascii()) {
			break
		}
	}
	return false
}

// literally follows the form byte for byte. In most text no other reading can go further, and it is sure.
func (a *aligner) literally(origin point) (end point, sure bool) {
	next, sure := 0, true
	if a.direction == forward {
		n := a.equalAhead(origin)
		end, next = point{origin.at + n, origin.index + n}, origin.at+n
	} else {
		n := a.equalBehind(origin)
		end, next = point{origin.at - n, origin.index - n}, origin.at-n-1
		a.unitsEndingIn(end.at, origin.at, func(int, unit) { sure = false })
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
	key := uint64(p.at)<<32 | uint64(p.index)<<2 | uint64(min(p.gap, 1))<<1
	if p.indenting {
		key++
	}
	before := a.tried[key]
	a.tried[key] = true
	return before
}

func (a *aligner) stepForward(p path) {
	if p.index >= a.limit {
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
	a.unitsEndingIn(p.at, origin.at, func(start int, u unit) {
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
	if a.direction == backward && p.indenting && !isBreak(c) {
		return
	}
	if n := a.accepts(p.index, u); n > 0 {
		inIndentation := isBreak(c) || p.indenting && blanks.has(c)
		indenting := a.direction == forward && inIndentation
		p.atSeam = p.atSeam || isBreak(c) && a.form.text[p.index+min(0, a.direction)] == ' '
		a.pending = append(a.pending, a.advance(p, width, n, indenting))
	}
}

// skip reports whether u may be filler at p, and what skipping it does to p's flags.
func (a *aligner) skip(p path, u unit) (path, bool) {
	f := a.form
	switch c := u.ascii(); {
	case u.kind == colourUnit, c == 0:
	case isBreak(c):
		p.atSeam, p.indenting = true, a.direction == forward
	case f.encoding == inHex && p.index%2 == 0 && betweenHexBytes.has(c):
	case f.spread && f.encoding == asIs && c == ' ':
	case blanks.has(c) && a.direction == backward:
		p.indenting = true
	case blanks.has(c):
		return p, p.indenting
	case quoting.has(c):
		inWord := p.index > 0 && p.index < len(f.text) && consistsOf(f.text[p.index-1:p.index+1], alnums)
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
		if a.direction == forward && bytes.HasPrefix(f.text[index:], encoded) {
			return len(encoded)
		}
		if a.direction == backward && bytes.HasSuffix(f.text[:index], encoded) {
			return len(encoded)
		}
	}
	if u.kind == byteUnit && a.standsFor(byte(u.value), f.text[index+min(0, a.direction)]) {
		return 1
	}
	return 0
}

// standsFor reports whether c in the text can be want in the form.
func (a *aligner) standsFor(c, want byte) bool {
	switch {
	case c == want:
		return true
	case a.form.encoding == inHex:
		return hexDigit(c) == hexDigit(want)
	case a.form.encoding == inBase64:
		return isBase64Digit(c) && (base64Digit(c)^base64Digit(want))&^a.ignoredBits == 0
	case a.anyCase && c^want == caseBit && letters.has(c):
		a.recased = true
		return true
	}
	return want == ' ' && (c == '+' || c == '\n') // a query string, or a folded line
}

// advance moves p over width bytes of text that stand for n of the form, and keeps it if it is the best yet.
func (a *aligner) advance(p path, width, n int, indenting bool) path {
	if p.atSeam {
		a.seams = append(a.seams, seam{point{p.at - a.direction*p.gap, p.index}, p.lastSeam})
		p.lastSeam, p.seams = len(a.seams), p.seams+1
	}
	p.at, p.index = p.at+a.direction*width, p.index+a.direction*n
	p.gap, p.atSeam, p.indenting = 0, false, indenting
	if a.isBest(p) {
		a.best = p
	}
	return p
}

// isBest reports whether p takes in more of the form than the best path yet. Of two that take the same,
// the one with fewer quotes wins, and then the longer: a whole escape, but no closing quote.
func (a *aligner) isBest(p path) bool {
	if better := cmp.Or((p.index-a.best.index)*a.direction, a.best.quotes-p.quotes); better != 0 {
		return better > 0
	}
	if (p.at-a.best.at)*a.direction > 0 {
		return !a.strays(p, a.best)
	}
	return p.at != a.best.at && a.strays(a.best, p)
}

// strays reports whether the longer of two like paths crosses a further seam only to end within a word.
// So does the one that reads dir\ and a value's first r as the r of dir and a carriage return.
func (a *aligner) strays(longer, shorter path) bool {
	if longer.seams <= shorter.seams || longer.at == 0 || longer.at == len(a.text) {
		return false
	}
	return consistsOf(a.text[longer.at-1:longer.at+1], alnums)
}
