package mask

import (
	"bytes"
	"sort"
)

// An alignment is a stretch of text that reads as a stretch of a form.
type alignment struct {
	form       *form
	start, end reach
}

func (a *alignment) length() int { return a.end.index - a.start.index }

func (a *alignment) whole() bool { return a.start.index <= a.form.first && a.end.index >= a.form.last }

// literal reports whether a has a byte of text for each of the form.
func (a *alignment) literal() bool { return a.end.at-a.start.at == a.length() }

// covers reports whether verifying from origin could find nothing that a has not.
func (a *alignment) covers(origin point, matched bool) bool {
	if origin.at <= a.start.at || origin.at > a.end.at {
		return false
	}
	if fragment := a.form.fragment; matched && fragment > 0 && origin.at+2*fragment < a.end.at {
		return true
	}
	if !matched && a.form.encoding == asWord {
		return false // it may stand bare within what was read through escapes
	}
	if shift := origin.at - origin.index; shift == a.start.at-a.start.index || shift == a.end.at-a.end.index {
		return true
	}
	within := origin.index > a.start.index && origin.index <= a.end.index
	return matched && within && !a.literal()
}

// A verified is the outcome of verifying a form once: the rows that were aligned, in order.
type verified struct {
	round, form int
	rows        []alignment
	matched     bool
}

// rowAt returns the row that an offset in the text lies in or before, or else the last.
func (v *verified) rowAt(at int) *alignment {
	i := sort.Search(len(v.rows)-1, func(i int) bool { return v.rows[i].end.at >= at })
	return &v.rows[i]
}

// verify adds hits if the text round origin is a match of a form. It returns the index to which that text goes on.
func (s *search) verify(id int, origin point) (reached int) {
	recent := &s.recent[uint(id)%uint(len(s.recent))]
	if recent.round == s.round && recent.form == id {
		if row := recent.rowAt(origin.at); row.covers(origin, recent.matched) {
			return row.end.index
		}
	}
	f := s.form(id)
	if origin.index > f.last {
		return 0
	}
	rows, matched := s.match(f, origin)
	outcome := verified{s.round, id, rows, matched}
	// A long match is worth more than a near one, while anchors within it are still to come.
	if matched || recent.round != s.round || recent.rowAt(origin.at).end.at < origin.at {
		outcome.rows = append(recent.rows[:0], rows...)
		*recent = outcome
	}
	if matched {
		s.addRows(id, rows)
	}
	return outcome.rowAt(origin.at).end.index
}

// addRows adds a hit for each row of a match.
func (s *search) addRows(id int, rows []alignment) {
	extent := span{rows[0].start.at, rows[len(rows)-1].end.at}
	if s.inMarker(extent.start, extent.end) {
		return
	}
	for _, row := range rows {
		text := s.withWholeCharacters(span{row.start.at, row.end.at})
		s.hits = append(s.hits, hit{Match{text.start, text.end, row.form.name}, id})
	}
	if rows[0].form.twice {
		s.widenTwice(id, rows[0])
	}
	if len(rows) > 1 {
		s.groups = append(s.groups, extent)
	}
}

// match returns the rows of text round origin that read as f, and whether they are enough to be masked.
func (s *search) match(f *form, origin point) (rows []alignment, matched bool) {
	a, literal := s.wordAt(f, origin)
	if !literal {
		a = s.alignInAnyCase(f, origin)
	}
	if a.end.open && a.length() >= minRow {
		s.open = min(s.open, a.start.at)
	}
	if f.encoding == asWord || a.length() == 0 {
		s.rows = append(s.rows[:0], a)
		return s.rows, a.whole() && s.isBareWord(a)
	}
	rows = s.followRows(a)
	first, last := &rows[0], &rows[len(rows)-1]
	all := alignment{f, first.start, last.end}
	if f.encoding == inHex && !all.whole() {
		all = s.withoutHalfBytes(all)
	}
	isGuessable := s.matcher.withoutPieces && all.end.index < f.unguessable
	isFragment := f.fragment > 0 && all.length() >= f.fragment
	if all.whole() || isFragment && !isGuessable {
		if start := s.literalStart(all); start > all.start.at {
			all.start.at = start
			return append(rows[:0], all), s.beatsChance(all)
		}
		all = s.withBase64Edges(all)
		first.start, last.end = all.start, all.end
		return rows, s.beatsChance(all)
	}
	a = a.firm()
	return append(rows[:0], a), s.isWordPiece(a)
}

// literalStart returns where a starts if all that it reads as stands at its end as it is. What lies
// before that only repeats the first character, as the r of dir\ does before a value that starts with one.
func (s *search) literalStart(a alignment) int {
	text, read := s.text[a.start.at:a.end.at], a.form.text[a.start.index:a.end.index]
	if a.form.encoding == asIs && alnums.has(text[0]) && bytes.HasSuffix(text, read) {
		return a.end.at - len(read)
	}
	return a.start.at
}

// wordAt returns the alignment of a word that stands round origin as it is, if f is one and does.
func (s *search) wordAt(f *form, origin point) (a alignment, ok bool) {
	start := origin.at - origin.index
	if f.encoding != asWord || start < 0 {
		return a, false
	}
	a.form, a.start.point, a.end.point = f, point{start, 0}, point{start + f.last, f.last}
	return a, bytes.HasPrefix(s.text[start:], f.text)
}

// alignInAnyCase is align, with case ignored if that gives a match long enough to be no accident.
func (s *search) alignInAnyCase(f *form, origin point) alignment {
	al := &s.aligner
	al.anyCase, al.recased = f.anyCase(), false
	a := s.align(f, origin)
	if firm := a.firm(); firm.length() >= minAnyCase {
		al.anyCase = al.recased // for the rows round it
		return a
	}
	if al.anyCase = false; al.recased {
		if a.end.open {
			s.open = min(s.open, a.start.at)
		}
		return s.align(f, origin)
	}
	return a
}

// align extends a form both ways from origin. Escapes can be read in several ways, so
// it goes over the text again from each end: the result must not depend on the origin.
func (s *search) align(f *form, origin point) alignment {
	al := &s.aligner
	al.form, al.ignoredBits = f, 0
	a := alignment{form: f, start: al.extend(origin, backward, f.first)}
	if a.start.index == origin.index {
		a.end = a.start
		return a
	}
	if a.end = al.extend(a.start.point, forward, f.last); a.end.index < origin.index {
		a.end = al.extend(origin, forward, f.last)
	}
	if a.literal() && f.plain {
		return a
	}
	inner := al.extend(a.start.point, forward, min(a.end.index, a.start.index+f.chars(2*minRow)))
	start := al.extend(inner.point, backward, f.first)
	if start.index < a.start.index {
		a.end = al.extend(start.point, forward, f.last)
	}
	if start.index <= a.start.index {
		a.start = start
	}
	return a
}

// firm gives back the few bytes past a seam that may match by chance, unless they finish the form.
func (a alignment) firm() alignment {
	if a.start.index > a.form.first {
		a.start.point = a.start.sure
	}
	if a.end.index < a.form.last {
		a.end.point = a.end.sure
	}
	return a
}

// withoutHalfBytes gives back a hex digit at either end whose other half is there and differs.
func (s *search) withoutHalfBytes(a alignment) alignment {
	withinPair := func(at int) bool {
		return at > 0 && at < len(s.text) && consistsOf(s.text[at-1:at+1], hexDigits)
	}
	if a.start.index%2 == 1 && withinPair(a.start.at) {
		a.start.point = point{a.start.at + 1, a.start.index + 1}
		for a.start.at < a.end.at && betweenHexBytes.has(s.text[a.start.at]) {
			a.start.at++
		}
	}
	if a.end.index%2 == 1 && withinPair(a.end.at) {
		a.end.point = point{a.end.at - 1, a.end.index - 1}
		for a.end.at > a.start.at && betweenHexBytes.has(s.text[a.end.at-1]) {
			a.end.at--
		}
	}
	return a
}

var betweenHexBytes = byteSet{blankBits | breakBits | 1<<':'}

func (s *search) withBase64Edges(a alignment) alignment {
	if a.form.encoding == inBase64 {
		a.start.point = s.base64Edge(a.form, a.start.point, backward)
		a.end.point = s.base64Edge(a.form, a.end.point, forward)
	}
	return a
}

// The bits of a base64 digit that belong to a neighbouring byte, by the place in its group of four at
// which a match ends or starts. -1 says that no byte is cut there.
var (
	bitsOfNextByte     = [4]int{-1, 0b001111, 0b000011, -1}
	bitsOfPreviousByte = [4]int{-1, -1, 0b110000, 0b111100}
)

// base64Edge takes in the next character if it holds the rest of the byte in which the match stopped.
func (s *search) base64Edge(f *form, edge point, direction int) point {
	place := (int(f.phase) + edge.index) % 4
	ignored, atEnd, outermost := bitsOfNextByte[place], edge.index == f.last, len(f.text)
	if direction == backward {
		ignored, atEnd, outermost = bitsOfPreviousByte[place], edge.index == f.first, 0
	}
	limit := edge.index + direction
	if f.twice && atEnd {
		// These spell the inner edge, which may be any digit.
		ignored, limit = 0b111111, outermost
	}
	if ignored < 0 || edge.index == outermost {
		return edge
	}
	s.aligner.ignoredBits = ignored
	wider := s.aligner.extend(edge, direction, limit)
	if wider.open {
		s.open = min(s.open, edge.at-1)
	}
	if atEnd {
		return wider.point
	}
	return wider.sure
}

// withWholeCharacters widens text in UTF-16 over the zero that belongs to its last or first character.
func (s *search) withWholeCharacters(text span) span {
	if s.inDump || text.end-text.start < 2 {
		return text
	}
	if s.text[text.start+1] != 0 && s.text[text.end-2] != 0 {
		return text
	}
	switch odd := (text.end-text.start)%2 == 1; {
	case odd && s.byteAt(text.end) == 0:
		text.end++
	case odd && s.byteAt(text.start-1) == 0:
		text.start--
	}
	return text
}

// byteAt returns a byte of the text, or a space past either end.
func (s *search) byteAt(at int) byte {
	if at < 0 || at >= len(s.text) {
		return ' '
	}
	return s.text[at]
}
