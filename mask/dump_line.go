package mask

import (
	"bytes"
	"slices"
	"strings"
)

// This file goes through the lines of a dump, and says which of their numbers are rows.

// readLine decodes the rows in the line that starts at an offset, and returns the start of the next.
// It stops early in a line that goes on for long with no row, or with very many.
func (d *dumpReader) readLine(line int) (next int, hasRow bool) {
	cells, ok := d.readCharacters(line)
	if !ok {
		return d.readNumbers(line, len(d.text))
	}
	// What comes before the cells may be more than an offset or a margin.
	for at := line; at < cells.start-macOSOffsetWidth; {
		at, _ = d.readNumbers(at, cells.start)
	}
	return cells.end, true
}

// readNumbers is readLine for the rows of numbers that start before a limit.
func (d *dumpReader) readNumbers(line, limit int) (next int, hasRow bool) {
	if d.spacesBefore(len(bytes.TrimSuffix(d.text, []byte("-")))) == line {
		d.unfinished = min(d.unfinished, line) // they may pad a number
	}
	above, lastRow, afterWord := d.column, line, d.withinWord(line)
	for at, full := line, false; at < limit; {
		if end := d.lineBreakAt(at); end > 0 {
			return end, hasRow
		}
		strayed := at-lastRow > maxMargin && !afterWord
		if strayed || full {
			return at, hasRow
		}
		c := d.text[at]
		if introducers.has(c) {
			if end := max(d.pastColours(at), at+blankEscapeLength(d.text[at:])); end > at {
				at, afterWord = end, false
				continue
			}
		}
		if afterWord || c == ' ' || !d.readRow(at) {
			at, afterWord = at+1, joinsWord.has(c)
			continue
		}
		r := &d.row
		start, first := at, r.numbers[0].span
		if first.start >= limit {
			break // its offset came before the limit
		}
		aligned := above.end > 0 && (first.start-line == above.start || first.end-line == above.end)
		at, afterWord = r.numbers[len(r.numbers)-1].end, true
		mayBeMargin := limit < len(d.text) && len(r.numbers) < minCells && !aligned // a time, and the offset of cells
		if !mayBeMargin && (r.continues || aligned || d.isRow(line)) {
			startsAnew := hasRow || above.end == 0 || opensList.has(d.text[max(0, first.start-1)])
			if startsAnew && !r.continues {
				d.separate(first.start)
			}
			at = d.decodeRow()
			full = d.full()
			lastRow, hasRow, d.column = at, true, span{first.start - line, first.end - line}
			if !r.offset && d.wordFollows(at) {
				d.column = span{} // numbers amid prose do not go on in the next line
			}
		}
		if r.end == len(d.text) || lastRow == at && !d.lineEndsAfter(at) {
			// Before a number that was cut short, words look like an offset.
			d.unfinished = min(d.unfinished, d.spacesBefore(start))
		}
	}
	return limit, hasRow
}

// wordFollows reports whether blanks and then a letter or a digit lie at an offset.
func (d *dumpReader) wordFollows(at int) bool {
	rest := bytes.TrimLeft(d.text[at:], " ")
	return len(rest) > 0 && alnums.has(rest[0])
}

// withinWord reports whether an offset is no line's start after all, as where a long line was left.
func (d *dumpReader) withinWord(at int) bool {
	return at > 0 && alnums.has(d.text[at-1]) && d.lineBreakAt(at-2) == 0
}

var opensList = byteSet{1 << '(', 1<<('['-64) | 1<<('{'-64)}

// separate marks, in each decoding, that the row at an offset does not go on from the last.
// A line break ends a word, and still lets a match cross if that was wrong.
func (d *dumpReader) separate(row int) {
	for i := range d.decodings {
		if one := &d.decodings[i]; len(one.bytes) > 0 {
			one.bytes, one.cells = append(one.bytes, '\n'), append(one.cells, cell{number: span{row, row}, row: row})
		}
	}
}

// joinsWord are the bytes after which digits are no number of their own.
var joinsWord = byteSet{digitBits | 1<<'.' | 1<<'/' | 1<<':', wordBytes[1]}

// lineEndsAfter reports whether the text goes on for a line break, or a margin's length, past an offset.
func (d *dumpReader) lineEndsAfter(at int) bool {
	rest := d.text[at:]
	return len(rest) > maxMargin || bytes.IndexByte(rest, '\n') >= 0
}

// isRow reports whether the numbers just read, in the line that starts at an offset, are surely a row.
func (d *dumpReader) isRow(line int) bool {
	r := &d.row
	first, count := r.numbers[0], len(r.numbers)
	inWords := count >= 2 && first.digits > byteDigits && count*first.digits >= 2*minStrong
	if r.offset || count >= minStrong || inWords {
		return true
	}
	if count >= minCells && d.column.end > 0 {
		return true
	}
	// Some programs print a byte or two to a line, and YAML has a dash before each.
	if first.digits > byteDigits {
		return false
	}
	closed := d.lineEndAt(r.end) > 0 || strings.IndexByte("\r]})", d.text[r.end]) >= 0
	before := bytes.TrimRight(d.text[line:first.start], " \t-"+`\t`)
	return closed && (len(before) == 0 || before[len(before)-1] == '"') // a JSON string starts a line of its own
}

// rowEnds are the line breaks as they are, in a JSON string, and in a string within one.
var rowEnds = [...]string{"\n", "\r\n", `\n`, `\r\n`, `\\n`, `\\r\\n`}

// lineBreakAt returns the end of the line break that starts at an offset, as it is or in JSON, or 0.
func (d *dumpReader) lineBreakAt(at int) (end int) {
	if at < 0 || !isBreak(d.text[at]) && d.text[at] != '\\' {
		return 0
	}
	for _, lineBreak := range rowEnds {
		if bytes.HasPrefix(d.text[at:], []byte(lineBreak)) {
			return at + len(lineBreak)
		}
	}
	return 0
}

// endsAmidLineBreak reports whether the text from an offset on is less than a line break, and may become one.
func (d *dumpReader) endsAmidLineBreak(at int) bool {
	rest := d.text[at:]
	return slices.ContainsFunc(rowEnds[:], func(lineBreak string) bool {
		return len(rest) < len(lineBreak) && string(rest) == lineBreak[:len(rest)]
	})
}

// lineEndAt returns the start of the next line if the line, a JSON string or the text ends at an offset, or else 0.
func (d *dumpReader) lineEndAt(at int) int {
	if rest := d.text[at:]; len(rest) == 0 || rest[0] == '"' || bytes.HasPrefix(rest, []byte(`\"`)) {
		return at
	}
	return d.lineBreakAt(at)
}

// lineUpTo returns the line that starts at an offset, or as much of it as a length allows.
func (d *dumpReader) lineUpTo(line, length int) []byte {
	text, _, _ := bytes.Cut(d.text[line:min(len(d.text), line+length)], []byte("\n"))
	for at := 1; at < len(text); at++ {
		skipped := bytes.IndexByte(text[at:], '\\')
		if skipped < 0 {
			break
		}
		// In a JSON string the line ends in an escape, which is no cell's unless it is padded.
		if at += skipped; text[at-1] != ' ' && text[at-1] != '\\' && d.lineBreakAt(line+at) > 0 {
			return text[:at]
		}
	}
	return text
}
