package mask

// maxCarry bounds the tail that waits for more input. It is room for the longest
// whole part, in hex and wrapped.
const maxCarry = 128 << 10

// A tailFilter tells, with no false negatives, whether the end of a projection may be a piece of a form.
type tailFilter struct {
	singles [256]bool
	// pairs holds neighbours in an outline, and each character with the dropped byte after it in a form.
	pairs [256 * 256 / 64]uint64
	quads gramSet
	// starts are the dropped bytes with which a match can begin.
	starts [256]bool
	// reach is the length of the longest outline that could be pending.
	reach int
	// always is how many characters are pending whatever they are: large forms would fill the filter.
	always int
}

func newTailFilter(forms []form, outlines []outline) *tailFilter {
	chars := 0
	for _, o := range outlines {
		if !forms[o.form].large {
			chars += len(o.chars)
		}
	}
	t := &tailFilter{quads: newGramSet(4, chars/2)}
	for _, o := range outlines {
		f := &forms[o.form]
		if f.large {
			t.always = max(t.always, 2*f.fragment)
			continue
		}
		t.reach = max(t.reach, len(o.chars)+1)
		t.add(o.chars)
		if o.ends == nil {
			continue
		}
		text := f.text[f.first:f.last]
		for i, c := range text {
			if dropped.has(c) {
				t.starts[c] = t.starts[c] || i == 0 || f.fragment > 0
				t.addPair(text[max(0, i-1)], c)
			}
		}
	}
	return t
}

func (t *tailFilter) add(chars []byte) {
	for i, c := range chars {
		t.singles[c|0x20] = true
		if i > 0 {
			t.addPair(chars[i-1], c)
		}
		if i >= 3 {
			t.quads.add(t.quads.hash(chars, i-3))
		}
	}
}

func pairBit(a, b byte) (word int, bit uint64) {
	n := int(a|0x20)<<8 | int(b|0x20)
	return n / 64, 1 << (n % 64)
}

func (t *tailFilter) addPair(a, b byte) {
	word, bit := pairBit(a, b)
	t.pairs[word] |= bit
}

func (t *tailFilter) hasPair(a, b byte) bool {
	word, bit := pairBit(a, b)
	return t.pairs[word]&bit != 0
}

// pendingRun returns where the longest end of chars begins that may be a piece of an outline.
func (t *tailFilter) pendingRun(chars []byte) int {
	at := len(chars) - 1
	for ; at >= max(0, len(chars)-t.reach); at-- {
		switch n := len(chars) - at; {
		case n == 1 && t.singles[chars[at]|0x20]:
		case n > 1 && n < 4 && t.hasPair(chars[at], chars[at+1]):
		case n >= 4 && t.quads.has(t.quads.hash(chars, at)):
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
	if n == 0 || len(gap) > maxGap {
		return false
	}
	if len(gap) == 0 || !blanks.has(gap[0]) && gap[0] != ':' {
		return true
	}
	inHexDump := hexDigit(chars[n-1]) >= 0 && (n == 1 || hexDigit(chars[n-2]) >= 0)
	return inHexDump || t.hasPair(chars[n-1], gap[0]) || gap[0] == '+'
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
	t, p, end := s.tails(), &s.raw, s.settledEnd(from)
	text, run := s.text[:end], 0
	for length := 4 * maxEscape; ; length *= 4 {
		start := max(from, end-min(length, maxCarry))
		p.project(text, start, end, maxDepth)
		run = len(p.chars)
		if t.mayContinue(p.chars, text[p.endOf(run-1):]) || p.endsInEscape() {
			run = t.pendingRun(p.chars)
			// The character before may be the edge of base64, or an escape that swallowed a value's first bytes.
			if run > 0 && (base64Digit(p.chars[run-1]) >= 0 || len(p.escapes) > 0) {
				run--
			}
		}
		run = max(0, min(run, len(p.chars)-t.always))
		// The projection may have begun inside an escape, so a run must stop well short of its start.
		if start == from || length >= maxCarry || p.endOf(run-1) > start+maxEscape || len(p.chars) == 0 && t.always == 0 && length > maxGap+maxEscape {
			break
		}
	}
	for run > 0 && run < len(p.chars) && p.endOf(run-1) == p.endOf(run) {
		run--
	}
	first := end
	if run < len(p.chars) {
		first = p.endOf(run) - 1
	}
	for at := max(p.endOf(run-1), first-maxGap); at < first; at++ {
		if introducers.has(text[at]) || t.starts[text[at]] {
			return at
		}
	}
	return first
}
