package mask

// maxCarry bounds the tail that waits for more input. It is room for the longest
// whole part, in hex and wrapped.
const maxCarry = 128 << 10

// A tailFilter tells, with no false negatives, whether the end of a projection may be a stretch of a form.
type tailFilter struct {
	singles [256]bool
	// pairs holds neighbours in an outline, and each character with the dropped byte after it in a form.
	pairs pairSet
	quads gramSet
	// loose holds the neighbours in forms with several outlines, as a projection may mix those.
	loose pairSet
	// starts are the dropped bytes with which a match can begin.
	starts [256]bool
	// reach is the length of the longest run that could be pending.
	reach int
	// always is how many characters are pending whatever they are: large forms would fill the filter.
	always int
	// base64Chars counts the characters of long forms in base64 that have gone into pairs.
	base64Chars int
}

// A pairSet is a set of two bytes, without case.
type pairSet [256 * 256 / 64]uint64

func pairBit(a, b byte) (word int, bit uint64) {
	n := int(a|caseBit)<<8 | int(b|caseBit)
	return n / 64, 1 << (n % 64)
}

func (s *pairSet) add(a, b byte) {
	word, bit := pairBit(a, b)
	s[word] |= bit
}

func (s *pairSet) has(a, b byte) bool {
	word, bit := pairBit(a, b)
	return s[word]&bit != 0
}

func (s *pairSet) addNeighbours(chars []byte) {
	for i := 1; i < len(chars); i++ {
		s.add(chars[i-1], chars[i])
	}
}

const quad = 4

func newTailFilter(forms []form) *tailFilter {
	chars := 0
	for id := range forms {
		if !forms[id].large {
			chars += len(forms[id].text)
		}
	}
	t := &tailFilter{quads: newRunSet(quad, chars/4)}
	var m outliner
	for id := range forms {
		f := &forms[id]
		if f.large {
			t.always = max(t.always, 2*f.fragment)
			continue
		}
		t.reach = max(t.reach, len(f.text)+1)
		outlines := 0
		for o := range m.outlines(f) {
			if outlines++; outlines == 1 {
				t.addDrops(f, o)
			}
			t.add(f, o.chars)
		}
		if outlines > 1 && f.encoding != inBase64 && f.small {
			for o := range m.outlines(f) {
				t.loose.addNeighbours(o.chars)
			}
		}
	}
	return t
}

func (t *tailFilter) add(f *form, chars []byte) {
	// So much base64 has nearly every pair of its digits, and those of hex with them.
	const allPairs = 4 << 10
	t.quads.addAll(chars)
	if t.base64Chars >= allPairs && (f.encoding == inBase64 || f.encoding == inHex) {
		return
	}
	t.addSinglesAndPairs(chars)
	if f.encoding != inBase64 || f.small {
		return
	}
	if t.base64Chars += len(chars); t.base64Chars >= allPairs {
		const digits = "abcdefghijklmnopqrstuvwxyz0123456789/-_"
		for _, a := range []byte(digits) {
			for _, b := range []byte(digits) {
				t.addSinglesAndPairs([]byte{a, b})
			}
		}
	}
}

func (t *tailFilter) addSinglesAndPairs(chars []byte) {
	for _, c := range chars {
		t.singles[c|caseBit] = true
	}
	t.pairs.addNeighbours(chars)
}

func (t *tailFilter) addDrops(f *form, o *outline) {
	text := f.text[f.first:f.last]
	for _, at := range o.drops {
		if c := text[at]; at == 0 {
			t.starts[c] = true
		} else {
			t.starts[c] = t.starts[c] || f.fragment > 0 || f.pieces
			t.pairs.add(text[at-1], c)
		}
	}
}

// pendingRun returns where the longest end of chars begins that may be a stretch of an outline.
func (t *tailFilter) pendingRun(chars []byte) int {
	at := len(chars) - 1
	for ; at >= max(0, len(chars)-t.reach); at-- {
		switch n := len(chars) - at; {
		case n == 1 && t.singles[chars[at]|caseBit]:
		case n > 1 && n < quad && t.pairs.has(chars[at], chars[at+1]):
		case n >= quad && (t.quads.hasAt(chars, at) || t.loose.has(chars[at], chars[at+1])):
		default:
			return at + 1
		}
	}
	return at + 1
}

// mayContinue reports whether a match could go on from the last of chars across
// the dropped bytes after it. After "Password: " none can.
func (t *tailFilter) mayContinue(chars, gap []byte) bool {
	n := len(chars)
	switch {
	case n == 0, len(gap) > maxGap:
		return false
	case len(gap) == 0, gap[0] == '+':
		return true
	case !blanks.has(gap[0]) && gap[0] != ':':
		return true
	}
	inHexDump := consistsOf(chars[max(0, n-2):], hexDigits)
	return inHexDump || t.pairs.has(chars[n-1], gap[0])
}

// settledEnd returns where an escape starts that the end of the text cuts short, or its length.
func (s *search) settledEnd(from int) int {
	for at := max(from, len(s.text)-maxEscape); at < len(s.text); at++ {
		if introducers.has(s.text[at]) && readUnit(s.text, at, maxDepth).open {
			return at
		}
	}
	return len(s.text)
}

// undecided returns the offset, from from on, of the first byte that more input could make part of a match.
func (s *search) undecided(from int) int {
	if len(s.forms) == 0 {
		return len(s.text)
	}
	first := s.pendingBefore(from, s.settledEnd(from)).first
	if len(s.text)-s.open < maxCarry {
		first = min(first, s.open)
	}
	first = s.pendingRows(from, first)
	inDump := max(s.heldInDump(false, (*search).undecided), len(s.text)-maxCarry)
	return max(from, min(first, inDump))
}

// A pending is a run that may be a stretch of a form.
type pending struct {
	span
	// first is a little before its start, where what else may belong to the match begins.
	first int
}

// maxPendingRows is how many bytes the rows of a value can have before they are a match.
const maxPendingRows = 2 * maxSmall

// pendingRows moves first back over the rows that what is pending could turn out to continue, across margins.
func (s *search) pendingRows(from, first int) int {
	// rowEnd is that of the earliest pending row so far, which may cross lines that have no margin.
	rowEnd, crossed, total := len(s.text), false, 0
	for end := len(s.text); end > from && total < maxPendingRows; {
		start, found := s.lineStart(end, 2*maxMargin)
		row := s.pendingInLine(from, span{start, end})
		if row.first < end {
			first = min(first, row.first)
		}
		// A row that seems to start a line may start with a value's own backslash and n.
		afterOwnBreak := crossed && s.byteAt(end) == '\\'
		if !crossed {
			rowEnd = row.end
		}
		crossed = row.start <= start && (row.start < row.end || end == len(s.text))
		total += max(1, row.end-max(start, row.start))
		isRow := row.start < row.end && rowEnd-row.start >= minRow
		goesOn := isRow || crossed
		goesOn = goesOn || afterOwnBreak || s.isRestOfLine(start)
		// In the last line a row may be yet to start.
		if !found || !goesOn && end < len(s.text) {
			break
		}
		end = min(s.beforeBreaks(start), start-1)
	}
	return first
}

// isRestOfLine reports whether what seems a line may only be what follows a row that ends with a backslash and n.
func (s *search) isRestOfLine(start int) bool {
	if s.byteAt(start-len(`\n`)) != '\\' {
		return false
	}
	_, followsRow := s.endOfRowsLine(start)
	return followsRow
}

// pendingInLine returns the longest of the runs that end where a row can: before a border, or before
// the blanks and quotes that end the line. Its first is the earliest of all. It is empty if there is none.
func (s *search) pendingInLine(from int, line span) pending {
	longest := pending{span{line.end, line.end}, line.end}
	// What looked like the break before the line may be a value's own backslash and n.
	from = max(from, line.start-maxEscape)
	for at := line.end; at > max(from, line.start); at = s.borderBefore(at, line.start) {
		end := s.beforePadding(at)
		if end <= max(from, line.start) {
			break
		}
		run := s.pendingBefore(from, end)
		if run.end-run.start > longest.end-longest.start {
			longest.span = run.span
		}
		if run.first < end {
			longest.first = min(longest.first, run.first)
		}
	}
	return longest
}

// beforePadding returns where the bytes start that may follow a row and end at an offset.
func (s *search) beforePadding(at int) int {
	for limit := max(0, at-maxMargin); at > limit && afterRow.has(s.text[at-1]); {
		at--
	}
	return at
}

// pendingBefore returns the run that would be pending if the text stopped at end.
func (s *search) pendingBefore(from, end int) pending {
	run := s.pendingThrough(from, end, maxDepth)
	// The value's own bytes may have been taken for an escape.
	layers := s.raw.layers()
	for depth := range layers {
		other := s.pendingThrough(from, end, depth)
		run.start, run.first = min(run.start, other.start), min(run.first, other.first)
	}
	// What came before may have put every projection out of step for its first character.
	if layers == maxDepth && run.first < end {
		run.first = max(from, run.first-maxEscape)
	}
	return run
}

// pendingThrough is pendingBefore for one projection, which it leaves in s.raw.
func (s *search) pendingThrough(from, end, depth int) pending {
	t, p, text := s.tails(), &s.raw, s.text[:end]
	var run, withEdge int
	for length := 2 * maxEscape; ; length *= 4 {
		start := max(from, end-min(length, maxCarry))
		p.project(text, start, end, depth)
		p.cursor = len(p.marks)
		run, withEdge = t.pendingIn(p, text)
		if start == from || length >= maxCarry {
			break
		}
		// The projection may have begun inside an escape, so a run must stop well short of its start.
		onlyGap := len(p.chars) == 0 && t.always == 0
		if p.endOf(withEdge-1) > start+maxEscape || onlyGap && length > maxGap+maxEscape {
			break
		}
	}
	return pending{span{t.startOf(p, run), end}, t.startOf(p, withEdge)}
}

// startOf returns where in its text a match may start whose first character in p is i.
func (t *tailFilter) startOf(p *projection, i int) int {
	// An escape may have given several characters.
	for i > 0 && i < len(p.chars) && p.endOf(i-1) == p.endOf(i) {
		i--
	}
	first := len(p.text)
	if i < len(p.chars) {
		first = p.endOf(i) - 1
	}
	for at := max(p.endOf(i-1), first-maxGap); at < first; at++ {
		c := p.text[at]
		halfOfNext := c == 0 && at == first-1
		if introducers.has(c) || t.starts[c] || halfOfNext {
			return at
		}
	}
	return first
}

// pendingIn returns the first pending character of p, which projects the end of text, and the first that must wait.
func (t *tailFilter) pendingIn(p *projection, text []byte) (run, withEdge int) {
	run, withEdge = len(p.chars), len(p.chars)
	if t.mayContinue(p.chars, text[p.endOf(run-1):]) || p.endsInEscape() {
		run = t.pendingRun(p.chars)
		// The characters before may be the edge of base64, or an escape that swallowed a value's first bytes.
		for withEdge = run; withEdge > max(0, run-maxEdge); withEdge-- {
			if !isBase64Digit(p.chars[withEdge-1]) && len(p.escapes) == 0 {
				break
			}
		}
	}
	return run, max(0, min(withEdge, len(p.chars)-t.always))
}

// maxEdge is how many characters before a form's first can depend on the value, in base64 of base64.
const maxEdge = 2
