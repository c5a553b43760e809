package mask

import "bytes"

// Escapes can only be read forward. To go backward, the aligner looks for those that end where it stands.

// escapeMarks are what escapes have besides letters, digits and introducers.
var escapeMarks = byteSet{
	blankBits | breakBits | 1<<';' | 1<<':' | 1<<'#' | 1<<'(' | 1<<'?' | 1<<0,
	1<<('['-64) | 1<<('{'-64) | 1<<('}'-64),
}

// tooManyBackslashes are more than one escape has in a row.
const tooManyBackslashes = `\\\\\`

// The readings of an introducer are the escapes that start with it, one layer deep and then two.
type readings struct {
	// round and start say of which text, and where in it.
	round, start int
	count        int
	units        [maxDepth]unit
}

// begin makes a work on another text.
func (a *aligner) begin(text []byte) {
	a.text = text
	a.round++
}

// readingsAt remembers its answers: each step backward asks about the same introducers again.
func (a *aligner) readingsAt(start int) *readings {
	r := &a.remembered[uint(start)%uint(len(a.remembered))]
	if r.round == a.round && r.start == start {
		return r
	}
	r.round, r.start, r.count = a.round, start, 0
	for depth, seen := 1, start+1; depth <= maxDepth; depth++ {
		u := readUnit(a.text, start, depth)
		if u.end != seen {
			r.units[r.count] = u
			r.count++
		}
		if seen = u.end; !introducers.has(u.ascii()) {
			break
		}
	}
	return r
}

// unitsEndingIn calls visit with each escape that starts before from and ends between from and to.
func (a *aligner) unitsEndingIn(from, to int, visit func(start int, u unit)) {
	text := a.text
	for start, word := from-1, 0; start >= max(0, from-maxEscape); start-- {
		// Stop at what no escape holds: a long word, a space within a line, other punctuation.
		c := text[start]
		if alnums.has(c) {
			if word++; word > maxEntityName {
				return
			}
			continue
		}
		if word = 0; !introducers.has(c) {
			if start < from-1 && (!escapeMarks.has(c) || isSpaceAfterWord(text, start)) {
				return
			}
			continue
		}
		if c == '\\' && bytes.HasPrefix(text[start:from], []byte(tooManyBackslashes)) {
			return
		}
		r := a.readingsAt(start)
		for _, u := range r.units[:r.count] {
			if from <= u.end && u.end <= to {
				visit(start, u)
			}
		}
	}
}

// isSpaceAfterWord reports whether text[at] is a space that cannot be indentation, even after a colour code.
func isSpaceAfterWord(text []byte, at int) bool {
	if text[at] != ' ' || at < 2 {
		return false
	}
	last := text[at-1]
	return consistsOf(text[at-2:at], letters) && last != 'm' && last != 'H'
}
