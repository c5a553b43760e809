package jsonmask

import (
	"bytes"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
)

// Opens reports whether a file that starts with head starts as JSON or JSON lines do.
func Opens(head []byte) bool { return startsWithAny(head, "{[") }

func startsWithAny(text []byte, openers string) bool {
	text = bytes.TrimLeft(bytes.TrimPrefix(text, []byte(files.ByteOrderMark)), " \t\r\n")
	return len(text) > 0 && bytes.ContainsAny(text[:1], openers)
}

// Fit returns the edits for sorted matches in whole lines of a file, which need not be JSON. Where the
// lines are, the edits leave it valid. inDocument says that the file [Opens] as JSON, so that a bare
// number on a line may be part of an array.
//
// No JSON token crosses a line, so each is judged alone. That serves JSON lines,
// indented JSON and a log with a torn line alike.
func Fit(lines []byte, matches []mask.Match, inDocument bool) []Edit {
	if len(matches) == 0 || !inDocument && !startsWithAny(lines, `{["`) {
		return verbatim(matches)
	}
	var edits []Edit
	offset, rest := 0, matches
	for line := range bytes.Lines(lines) {
		if !consistsOfTokens(line) {
			return verbatim(matches)
		}
		for _, l := range literals(line) {
			l.start, l.end = offset+l.start, offset+l.end
			rest = endingAfter(rest, l.start)
			edits = l.appendEdits(edits, lines, within(rest, l.start, l.end-l.start), writtenLength)
		}
		offset += len(line)
	}
	if len(edits) == 0 {
		return verbatim(matches) // nothing but punctuation: the value goes, whatever becomes of the syntax
	}
	return edits
}

func verbatim(matches []mask.Match) []Edit {
	edits := make([]Edit, len(matches))
	for i, match := range matches {
		edits[i].Match = match
	}
	return edits
}

// consistsOfTokens reports whether line could be a line of JSON, or as much of one as has been written.
func consistsOfTokens(line []byte) bool {
	end := 0
	for before, l := range literals(line) {
		if !isSyntax(before) {
			return false
		}
		if end = l.end; !l.isNumber {
			if !isStringContent(line[l.start:l.end]) {
				return false
			}
			end = min(l.end+1, len(line))
		}
	}
	return isSyntax(line[end:])
}

// isSyntax reports whether text has only what JSON has between literals. Its last word may be cut short.
func isSyntax(text []byte) bool {
next:
	for {
		if text = bytes.TrimLeft(text, "{}[]:, \t\r\n"); len(text) == 0 {
			return true
		}
		for _, word := range [...]string{"true", "false", "null", files.ByteOrderMark} {
			if n := min(len(word), len(text)); string(text[:n]) == word[:n] {
				text = text[n:]
				continue next
			}
		}
		return false
	}
}

// isStringContent reports whether raw can stand between JSON's quotes. Its last escape may be cut short.
func isStringContent(raw []byte) bool {
	for at := 0; at < len(raw); at++ {
		switch c := raw[at]; {
		case c < ' ':
			return false
		case c == '\\':
			r, size := readEscape(raw[at:])
			if r == noEscape && len(raw)-at >= unicodeEscape {
				return false
			}
			at += size - 1
		}
	}
	return true
}
