package mask

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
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
	for s.addRowAbove(&s.rows[len(s.rows)-1]) {
	}
	slices.Reverse(s.rows)
	for s.addRowBelow(&s.rows[len(s.rows)-1]) {
	}
	return s.rows
}

// addRowAbove appends the row before row, if there is one, and settles where row starts.
func (s *search) addRowAbove(row *alignment) bool {
	f, start := row.form, row.start.sure
	if start.index <= f.first {
		return false
	}
	above, ok := s.rowAbove(f, start)
	if !ok && s.isSign(f, start) {
		start = point{start.at + 1, start.index + 1}
		above, ok = s.rowAbove(f, start)
	}
	// The row may have reached as far by itself, across a line break with no margin.
	asFar := above.start.index == row.start.index && above.end.at <= row.start.at
	if !ok || above.start.index >= row.start.index && !asFar {
		row.start = row.firm().start
		return false
	}
	row.start.point = start
	s.rows = append(s.rows, above)
	return true
}

// addRowBelow appends the row after row, if there is one, and settles where row ends.
func (s *search) addRowBelow(row *alignment) bool {
	f, end := row.form, row.end.sure
	if end.index >= f.last {
		return false
	}
	below, ok := s.rowBelow(f, end)
	if last := (point{end.at - 1, end.index - 1}); !ok && s.isSign(f, last) {
		end = last
		below, ok = s.rowBelow(f, end)
	}
	asFar := below.end.index == row.end.index && below.start.at >= row.end.at && s.mayEndMargin(below.start.at)
	if !ok || below.end.index <= row.end.index && !asFar {
		row.end = row.firm().end
		return false
	}
	row.end.point = end
	s.rows = append(s.rows, below)
	return true
}

// mayEndMargin reports whether the byte before an offset is none of those that escapes are made of.
func (s *search) mayEndMargin(at int) bool { return strings.IndexByte(`\%&#;`, s.text[at-1]) < 0 }

// isSign reports whether the text and f have the same sign or space after p.
// At the edge of a row it may be the margin's, and equal the form's by chance.
func (s *search) isSign(f *form, p point) bool {
	c := s.byteAt(p.at)
	return c < utf8.RuneSelf && !alnums.has(c) && c == f.text[p.index]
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
	shown := shownCount(f.text[min(max(sure.start, f.prefix), sure.end):sure.end])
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
				spaceKept := index > end.index && s.marginsAlike(end.at, span{line, at - 1})
				enough = spaceKept || s.marginsAlike(end.at, span{line, at})
			}
			if enough && row.end.index >= best.end.index {
				best, found = row, true
			}
		}
		endsTab := s.text[at] == 't' && s.text[at-1] == '\\'
		at, afterWord = at+1, alnums.has(s.text[at]) && !endsTab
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
		// Of two like rows in a table, the one in this row's column is the further left.
		nearer := row.start.index == best.start.index && at-above > start.at-line
		if nearer && found && s.startsWord(best, &alnums) {
			nearer = s.startsWord(row, &alnums) // a letter or two may end another word by chance
		}
		better := !found || row.start.index < best.start.index || nearer
		if enough && better {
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
// a bar, the end of a field in JSON, or a character from the blocks of arrows and of box drawing.
func (s *search) borderAt(at int) bool {
	if s.text[at] == '"' {
		return s.byteAt(at+1) == ',' || s.byteAt(at+1) == '}'
	}
	if s.text[at] != 0xe2 {
		return s.text[at] == '|'
	}
	return at+1 == len(s.text) || bytes.IndexByte([]byte("\x86\x94\x95"), s.text[at+1]) >= 0
}

// borderBefore returns where the last border before an offset starts, or limit if none lies between them.
func (s *search) borderBefore(at, limit int) int {
	mayHaveBorder := func(word uint64) bool {
		return bytesBetween(word, '"', '"')|bytesBetween(word, '|', '|')|word&topBits != 0
	}
	for at--; at > limit; at-- {
		for at-8 > limit && !mayHaveBorder(binary.LittleEndian.Uint64(s.text[at-7:])) {
			at -= 8
		}
		if s.borderAt(at) {
			return at
		}
	}
	return limit
}

// marginsAlike reports whether a margin ends as that of the line before does, where a row ends at aboveEnd.
// A row of a character or two could otherwise be found in the margin itself, or in a later column.
func (s *search) marginsAlike(aboveEnd int, margin span) bool {
	for at := aboveEnd; ; {
		above, ok := s.lineStart(at, Lookbehind-(aboveEnd-at))
		if !ok {
			return at == aboveEnd
		}
		// A number may have grown by a digit.
		shorter := margin.end-margin.start < aboveEnd-above
		if shorter && (s.endsAlike(margin, above) || s.endsAlike(margin, above-1)) {
			return true
		}
		// What looked like a break may be the value's own backslash and n.
		if at = above - len(`\n`); s.byteAt(at) != '\\' {
			return false
		}
	}
}

// endsAlike reports whether the last bytes of a margin are of the sorts that they are in the one at other.
func (s *search) endsAlike(margin span, other int) bool {
	const compared = 3
	for at := max(margin.start, margin.end-compared); at < margin.end; at++ {
		mine, theirs := s.text[at], s.byteAt(other+at-margin.start)
		wordOrPadding := alnums.has(theirs) || theirs == ' ' || theirs == '\n'
		if mine != theirs && (!alnums.has(mine) || !wordOrPadding) {
			return false
		}
	}
	return true
}

var startsBreak = byteSet{breakBits | 1<<escape, backslashBit}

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
			if startsBreak.has(s.text[start]) && s.breakAt(start) == at {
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
	limit := max(0, at-reach)
	for start = at; start > limit; start-- {
		for start-8 > limit && !mayHaveBreak(binary.LittleEndian.Uint64(s.text[start-8:])) {
			start -= 8
		}
		if end := s.breakAt(start - 1); end > 0 && end <= at {
			return end, true
		}
	}
	return start, start == 0
}

// mayHaveBreak reports whether any of eight bytes is a control character or a backslash.
func mayHaveBreak(word uint64) bool {
	other := word ^ '\\'*everyByte
	return ((word-' '*everyByte)&^word|(other-everyByte)&^other)&topBits != 0
}
