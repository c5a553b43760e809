package importer

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// readQuoted reads the value that starts with the quote at rest[0], and as many further lines as it spans.
func (e *entry) readQuoted(rest string, r *lineReader) error {
	q := quoted{quote: rest[0]}
	after, closed := q.read(rest[1:])
	for !closed {
		line, ok := r.next()
		if !ok {
			break
		}
		q.value.WriteByte('\n')
		after, closed = q.read(line)
	}
	after = strings.TrimPrefix(after, ";")
	trailer := strings.TrimLeftFunc(after, unicode.IsSpace)
	clean := trailer == "" || trailer[0] == '#' && trailer != after
	// Text after a quote on a later line means that the quote opens that line's own value.
	if !closed || !clean && r.number > e.line {
		return syntaxError{e.line, doubt("the quote that opens this value is not closed",
			"close it; if it is part of the value, put the other kind of quotes round the whole")}
	}
	e.value = q.value.String()
	switch {
	case !clean:
		e.doubt = doubt("there is more after the quote that closes the value",
			"if the value has quotes in it, put the other kind round the whole")
	case q.escapes && q.strayBackslash:
		e.doubt = doubt("some backslashes in the value could be escapes and others cannot",
			`put it in single quotes to keep them all, or write \\ for each one to keep`)
	case q.refers:
		e.doubt = errReference()
	}
	return nil
}

// quoted is a value between quotes, as far as it has been read.
type quoted struct {
	quote                           byte
	value                           strings.Builder
	escapes, strayBackslash, refers bool
}

// read adds a line, up to the closing quote if that is on it.
func (q *quoted) read(line string) (after string, closed bool) {
	if q.quote == '\'' {
		return q.readSingle(line)
	}
	const escaped, meant = `nrt\"$` + "`", "\n\r\t\\\"$`"
	lastBrace := strings.LastIndexByte(line, '}')
	for i := 0; i < len(line); i++ {
		c, next := line[i], line[i+1:min(i+2, len(line))]
		switch {
		case c == '"':
			return line[i+1:], true
		case c == '\\':
			if k := strings.Index(escaped, next); k >= 0 && next != "" {
				c, i, q.escapes = meant[k], i+1, q.escapes || k < strings.IndexByte(escaped, '"')
			} else {
				q.strayBackslash = true
			}
		case c == '$' && next == "{" && i+2 < lastBrace:
			q.refers = q.refers || syntax.ValidName(line[i+2:i+3])
		case c == '$' && next == "(" && q.value.Len() == 0:
			q.refers = strings.Contains(line, `)"`)
		}
		q.value.WriteByte(c)
	}
	return "", false
}

// readSingle knows no escapes, only the two ways in which shells write a single quote between single quotes.
func (q *quoted) readSingle(line string) (after string, closed bool) {
	for {
		text, after, closed := strings.Cut(line, "'")
		q.value.WriteString(text)
		var reopened bool
		if line, reopened = strings.CutPrefix(after, `\''`); !reopened {
			line, reopened = strings.CutPrefix(after, `"'"'`)
		}
		if !reopened {
			return after, closed
		}
		q.value.WriteByte('\'')
	}
}
