package mask

import (
	"bytes"
	"slices"
)

// This file follows a wrapped value from row to row, past what stands round it on each line:
// a line number, a log prefix, the borders and other columns of a table.

const (
	// maxMargin bounds what a line may have on each side of a row.
	maxMargin = 256
	// minRow is how many bytes must match beyond a margin or a seam, unless fewer finish the form.
	minRow = 4
)

// followRows returns the rows of which a is one, in order.
func (s *search) followRows(a alignment) []alignment {
	s.rows = append(s.rows[:0], a)
	if !a.isSeed() {
		s.rows[0] = a.firm()
		return s.rows
	}
	for row := &s.rows[0]; row.start.sure.index > a.form.first; row = &s.rows[len(s.rows)-1] {
		above, ok := s.rowAbove(a.form, row.start.sure)
		if !ok || above.start.index > row.start.index || above.start.at == row.start.at {
			row.start = row.firm().start
			break
		}
		row.start.point = row.start.sure
		s.rows = append(s.rows, above)
	}
	slices.Reverse(s.rows)
	for row := &s.rows[len(s.rows)-1]; row.end.sure.index < a.form.last; row = &s.rows[len(s.rows)-1] {
		below, ok := s.rowBelow(a.form, row.end.sure)
		if !ok || below.end.index < row.end.index || below.end.at == row.end.at {
			row.end = row.firm().end
			break
		}
		row.end.point = row.end.sure
		s.rows = append(s.rows, below)
	}
	return s.rows
}

// isSeed reports whether a is long enough to be followed across margins. The index finds all that are.
func (a *alignment) isSeed() bool {
	f, sure := a.form, span{a.start.sure.index, a.end.sure.index}
	switch {
	case f.seed == 0, sure.end-sure.start < minRow:
		return false
	case f.seed != shortShown:
		return sure.end-sure.start >= f.seed
	}
	shown := keptCount(f.text[min(max(sure.start, f.prefix), sure.end):sure.end])
	if shown == stemShown && keptCount(f.text) <= 2*stemShown {
		return sure.start == f.first || sure.end == f.last
	}
	return shown >= shortShown
}

// rowBelow returns the row that goes on, in the next line, from where one ends.
func (s *search) rowBelow(f *form, end point) (best alignment, found bool) {
	lineEnd, ok := s.endOfRowsLine(end.at)
	if !ok {
		return best, false
	}
	line, index := s.pastBreaks(lineEnd), end.index
	if f.text[index] == ' ' && index+1 < f.last {
		index++ // wrapping at a space drops it
	}
	al := &s.aligner
	for at, afterWord := line, false; at < min(len(s.text), line+maxMargin) && s.breakAt(at) == 0; {
		if u := readUnit(s.text, at, 1); u.kind == colourUnit {
			at, afterWord = u.end, false
			continue
		}
		al.direction = forward
		if origin := (point{at, index}); !afterWord && al.begins(origin) {
			row := alignment{f, reach{point: origin, sure: origin}, al.extend(origin, forward, f.last)}
			enough := row.end.sure.index-index >= f.chars(minRow)
			if !enough && row.end.index == f.last {
				spaceKept := index > end.index && s.marginsAlike(lineEnd, span{line, at - 1})
				enough = spaceKept || s.marginsAlike(lineEnd, span{line, at})
			}
			if enough && row.end.index >= best.end.index {
				best, found = row, true
			}
		}
		at, afterWord = at+1, alnums.has(s.text[at])
	}
	return best, found
}

// rowAbove returns the row that leads, from the line before, to where one starts.
func (s *search) rowAbove(f *form, start point) (best alignment, found bool) {
	line, ok := s.lineStart(start.at, maxMargin)
	if !ok || line == 0 || !s.startsWord(alignment{form: f, start: reach{point: start}}, &alnums) {
		return best, false
	}
	lineEnd, index := s.beforeBreaks(line), start.index
	if f.text[index-1] == ' ' && index-1 > f.first {
		index--
	}
	al := &s.aligner
	above, _ := s.lineStart(lineEnd, maxMargin)
	for at := lineEnd; at > above; at-- {
		if al.direction = backward; al.accepts(index, unit{value: rune(s.text[at-1])}) == 0 {
			continue
		}
		if _, ok := s.endOfRowsLine(at); !ok {
			continue
		}
		origin := point{at, index}
		row := alignment{f, al.extend(origin, backward, f.first), reach{point: origin, sure: origin}}
		enough := index-row.start.sure.index >= f.chars(minRow) || row.start.index == f.first
		if enough && (!found || row.start.index < best.start.index) {
			best, found = row, true
		}
	}
	return best, found
}

// afterRow is what may pad or close a row.
var afterRow = byteSet{quoteBits | blankBits | 1<<0, backslashBit}

// endOfRowsLine returns where the line ends, if a row can end at an offset:
// nothing follows it but blanks and quotes, or else a border and whatever lies beyond that.
func (s *search) endOfRowsLine(at int) (lineEnd int, ok bool) {
	for limit, bordered := min(len(s.text), at+maxMargin), false; at < limit; at++ {
		if s.breakAt(at) > 0 {
			return at, true
		}
		if bordered = bordered || s.borderAt(at); bordered || afterRow.has(s.text[at]) {
			continue
		}
		u := readUnit(s.text, at, 1)
		if u.kind != colourUnit {
			break
		}
		at = u.end - 1
	}
	return 0, false
}

// borderAt reports whether a table's border or a mark of wrapping starts at an offset:
// a bar, or a character from the blocks of arrows and of box drawing.
func (s *search) borderAt(at int) bool {
	if s.text[at] != 0xe2 {
		return s.text[at] == '|'
	}
	return at+1 == len(s.text) || bytes.IndexByte([]byte("\x86\x94\x95"), s.text[at+1]) >= 0
}

// marginsAlike reports whether a margin ends as that of the line before does, which ends at aboveEnd.
// A row of a character or two could otherwise be found in the margin itself.
func (s *search) marginsAlike(aboveEnd int, margin span) bool {
	const compared = 3
	above, ok := s.lineStart(aboveEnd, Lookbehind)
	if !ok {
		return true
	}
	sort := func(c byte) byte {
		if alnums.has(c) {
			return 'a'
		}
		return c
	}
	alike := func(shift int) bool {
		for at := max(margin.start, margin.end-compared); at < margin.end; at++ {
			mine, theirs := sort(s.text[at]), sort(s.byteAt(above+at-margin.start-shift))
			// A number grows into its padding.
			if mine != theirs && (mine != 'a' || theirs != ' ' && theirs != '\n') {
				return false
			}
		}
		return true
	}
	return alike(0) || alike(1)
}

// breakAt returns the end of the line break that starts at an offset, or 0:
// a real one, one as JSON has it, or a move of the cursor.
func (s *search) breakAt(at int) (end int) {
	switch s.text[at] {
	case '\n', '\r':
		return at + 1
	case '\\':
		if next := s.byteAt(at + 1); next == 'n' || next == 'r' {
			return at + 2
		}
	case escape:
		if u := readUnit(s.text, at, 1); isBreak(u.ascii()) {
			return u.end
		}
	}
	return 0
}

// maxBreaks is how many breaks may make one line's end: a terminal turns CRLF into three.
const maxBreaks = 3

func (s *search) pastBreaks(at int) int {
	for n := 0; n < maxBreaks && at < len(s.text); n++ {
		at = max(at, s.breakAt(at))
	}
	return at
}

func (s *search) beforeBreaks(at int) int {
	const longestBreak = len("\x1b[1000;1000H")
	for range maxBreaks {
		for start := at - 1; start >= max(0, at-longestBreak); start-- {
			if s.breakAt(start) == at {
				at = start
				break
			}
		}
	}
	return at
}

// lineStart returns where the line begins that at lies in or ends, if that is at most reach bytes back.
// Otherwise it returns how far it looked.
func (s *search) lineStart(at, reach int) (start int, ok bool) {
	for start = at; start > max(0, at-reach); start-- {
		if !mayBreak.has(s.text[start-1]) {
			continue
		}
		if end := s.breakAt(start - 1); end > 0 && end <= at {
			return end, true
		}
	}
	return start, start == 0
}

var mayBreak = byteSet{breakBits | 1<<escape, backslashBit}
