package scrub

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A document fits edits to the JSON round them. No JSON token crosses a line,
// so each line is judged alone: that serves JSON lines, indented JSON and a
// log with a torn line alike, and lines without a match are never read.
type document struct {
	// opensAsJSON says that a line may be part of an indented array.
	opensAsJSON bool
	// judge runs ahead to the end of a line; cursor stops at each match.
	judge, cursor *lexer
	// The lines that start from judgedFrom up to judgedTo are all JSON, or all not.
	judgedFrom, judgedTo int64
	isJSON               bool
}

func newDocument(f io.ReaderAt, size int64) *document {
	d := &document{judge: newLexer(f, size), cursor: newLexer(f, size)}
	d.opensAsJSON = d.judge.opensWith("{[", " \t\r\n")
	return d
}

// edits returns what to change for a match in the line that starts at line. In
// JSON that is the part of each string and the whole of each number that it
// touches, widened to whole characters and escapes.
func (d *document) edits(match edit, line int64) []edit {
	if !d.judgeLines(line, match.end) {
		return []edit{match}
	}
	if d.cursor.at < line {
		d.cursor.seek(line)
	}
	var edits []edit
	for d.cursor.at < match.end {
		start, stop := d.cursor.at, match.start
		if start >= stop {
			stop = match.end
		}
		kind := d.cursor.next(stop)
		if kind == foreign || kind == end {
			break
		}
		if d.cursor.at <= match.start || kind != characters && kind != number {
			continue
		}
		if n := len(edits); n > 0 && edits[n-1].end == start {
			edits[n-1].end = d.cursor.at
		} else {
			edits = append(edits, edit{start, d.cursor.at, match.name, kind == number})
		}
	}
	if len(edits) == 0 {
		// Nothing but punctuation: the value goes, whatever becomes of the syntax.
		return []edit{match}
	}
	return edits
}

// judgeLines reports whether the lines from the one at line to the one that
// holds the byte before until are made of JSON's tokens.
func (d *document) judgeLines(line, until int64) bool {
	if line == d.judgedFrom && d.judgedTo > line && (until <= d.judgedTo || !d.isJSON) {
		return d.isJSON
	}
	d.judge.seek(line)
	d.isJSON = d.opensAsJSON || d.judge.opensWith(`{["`, " \t")
	for d.judgedFrom = line; d.isJSON; {
		kind := d.judge.next(d.judge.size)
		d.isJSON = kind != foreign
		if kind == end || kind == newline && d.judge.at >= until {
			break
		}
	}
	d.judgedTo = max(d.judge.at, line+1)
	return d.isJSON
}

// What a lexer steps over.
type kind int

const (
	characters kind = iota // inside a string
	number
	syntax // punctuation, spaces, true, false and null
	newline
	foreign // no part of JSON
	end     // the file's end, which may cut a line that is being written
)

// A lexer steps through JSON in units that an edit must not split.
type lexer struct {
	file     io.ReaderAt
	size, at int64
	in       *bufio.Reader
	inString bool
}

const byteOrderMark = "\ufeff"

func newLexer(f io.ReaderAt, size int64) *lexer {
	return &lexer{file: f, size: size, in: bufio.NewReader(io.NewSectionReader(f, 0, size))}
}

// seek moves to the start of a line.
func (l *lexer) seek(line int64) {
	if ahead := line - l.at; ahead >= 0 && ahead <= int64(l.in.Buffered()) {
		_, _ = l.in.Discard(int(ahead))
	} else {
		l.in.Reset(io.NewSectionReader(l.file, line, l.size-line))
	}
	l.at, l.inString = line, false
}

// ahead returns the next bytes: more than any unit has, but at the file's end.
func (l *lexer) ahead() []byte {
	text, _ := l.in.Peek(max(512, l.in.Buffered()))
	return text
}

func (l *lexer) opensWith(openers, spaces string) bool {
	text := bytes.TrimLeft(bytes.TrimPrefix(l.ahead(), []byte(byteOrderMark)), spaces)
	return len(text) > 0 && strings.IndexByte(openers, text[0]) >= 0
}

// next steps over one unit. A run of plain characters is one, but ends at stop.
func (l *lexer) next(stop int64) kind {
	text := l.ahead()
	if len(text) == 0 {
		return end
	}
	kind, n := syntax, 1
	switch {
	case text[0] == '"':
		l.inString = !l.inString
	case l.inString:
		kind, n = stringUnit(text, int(min(stop-l.at, int64(len(text)))))
	default:
		kind, n = bareUnit(text)
	}
	_, _ = l.in.Discard(n)
	l.at += int64(n)
	return kind
}

func stringUnit(text []byte, limit int) (kind, int) {
	switch c := text[0]; {
	case c < ' ':
		return foreign, 0
	case c >= utf8.RuneSelf:
		_, n := utf8.DecodeRune(text)
		return characters, n
	case c == '\\':
		return escape(text)
	}
	n := 1
	for n < limit && text[n] >= ' ' && text[n] < utf8.RuneSelf && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return characters, n
}

// escape keeps a surrogate pair together: model APIs refuse half of one.
func escape(text []byte) (kind, int) {
	if len(text) > 1 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0 {
		return characters, 2
	}
	switch first := codeUnit(text); {
	case first < 0 && len(text) < 6 && bytes.IndexByte(text, '\n') < 0:
		return characters, len(text) // the rest is yet to be written
	case first < 0:
		return foreign, 0
	case first&0xfc00 == 0xd800 && codeUnit(text[6:])&0xfc00 == 0xdc00:
		return characters, 12
	}
	return characters, 6
}

// codeUnit returns the value of the \uXXXX that text starts with, or -1.
func codeUnit(text []byte) int {
	if len(text) >= 6 && text[0] == '\\' && text[1] == 'u' {
		if unit, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return int(unit)
		}
	}
	return -1
}

func bareUnit(text []byte) (kind, int) {
	switch c := text[0]; {
	case c == '\n':
		return newline, 1
	case strings.IndexByte("{}[]:, \t\r", c) >= 0:
		return syntax, 1
	case c == '-' || c >= '0' && c <= '9':
		return number, len(text) - len(bytes.TrimLeft(text, "0123456789+-.eE"))
	}
	for _, word := range []string{"true", "false", "null", byteOrderMark} {
		if n := min(len(word), len(text)); string(text[:n]) == word[:n] {
			return syntax, n
		}
	}
	return foreign, 0
}
