package dotenv

import (
	"strings"
	"unicode"
)

// readQuoted reads the value that starts with the quote at rest[0], and as many further lines as it spans.
func (e *Entry) readQuoted(rest string, r *lineReader) error {
	q := quoted{quote: rest[:1], escaped: map[int]bool{}}
	after, closed := q.read(rest[1:])
	for !closed {
		line, ok := r.next()
		if !ok {
			break
		}
		q.value.WriteByte('\n')
		after, closed = q.read(line)
	}
	// Text after a quote on a later line means that the quote opens that line's own value.
	clean := q.isComment(strings.TrimPrefix(after, ";"))
	if !closed || !clean && r.number > e.Line {
		return doubt("the quote that opens this value is not closed",
			"close it; if it is part of the value, put the other kind of quotes round the whole")
	}
	e.Value, e.escaped, e.verbatim = q.value.String(), q.escaped, q.quote != `"`
	switch {
	case !clean:
		e.Doubt = doubt("there is more after the quote that closes the value",
			"if the value has quotes in it, put the other kind round the whole")
	case q.controls && q.strayBackslash:
		e.Doubt = errBackslashes()
	}
	return nil
}

func errBackslashes() *Doubt {
	return doubt("some backslashes in the value could be escapes and others cannot",
		`put it in single quotes to keep them all, or in double quotes write \\ for each one to keep`)
}

// readBackquoted reads backticks as quotes, as Node's parsers do. It reads nothing unless they enclose the value.
func (e *Entry) readBackquoted(rest string, r *lineReader) (ok bool) {
	tried, ahead := *e, *r
	if tried.readQuoted(rest, &ahead) != nil || tried.Doubt != nil {
		return false
	}
	if readsAsCommand(tried.Value) {
		tried.Doubt = slightDoubt("a shell would run what is between the backticks, and sec does not",
			"write the value out, or put it in single quotes if it is meant as it stands")
	}
	*e, *r = tried, ahead
	return true
}

// readsAsCommand is true of `pwd` and `./token.sh prod`.
func readsAsCommand(text string) bool {
	program, _, hasArguments := strings.Cut(text, " ")
	isOdd := func(r rune) bool {
		return !unicode.IsLower(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./~", r)
	}
	if program == "" || strings.ContainsFunc(program, isOdd) {
		return false
	}
	return hasArguments || !strings.ContainsFunc(program, unicode.IsDigit)
}

// quoted is a value between quotes, as far as it has been read.
type quoted struct {
	quote   string
	value   strings.Builder
	escaped map[int]bool
	// controls says that there was a \n, \r, \t or \\, and strayBackslash one that escapes nothing.
	controls, strayBackslash bool
}

// isComment reports whether the text after a closing quote is nothing, or a comment. One
// with the true closing quote in it is none, as in 'ab'#cd' and 'ab' #cd'.
func (q *quoted) isComment(after string) bool {
	comment := strings.TrimSpace(after)
	hasLoneQuote := strings.Count(comment, q.quote)%2 == 1
	if hasLoneQuote && (strings.HasPrefix(after, "#") || strings.HasSuffix(comment, q.quote)) {
		return false
	}
	return comment == "" || comment[0] == '#'
}

// read adds a line, up to the closing quote if that is on it.
func (q *quoted) read(line string) (after string, closed bool) {
	if q.quote != `"` {
		return q.readVerbatim(line)
	}
	const escapes, meanings = `nrt\"$` + "`", "\n\r\t\\\"$`"
	for i := 0; i < len(line); i++ {
		c, next := line[i], line[i+1:min(i+2, len(line))]
		if c == '"' {
			return line[i+1:], true
		}
		if k := strings.Index(escapes, next); c == '\\' && k >= 0 && next != "" {
			c, i = meanings[k], i+1
			q.controls = q.controls || k < strings.IndexByte(escapes, '"')
			if c == '$' {
				q.escaped[q.value.Len()] = true
			}
		} else if c == '\\' {
			q.strayBackslash = true
		}
		q.value.WriteByte(c)
	}
	return "", false
}

// readVerbatim knows no escapes, only the two ways in which shells write a single quote between single quotes.
func (q *quoted) readVerbatim(line string) (after string, closed bool) {
	for {
		text, after, closed := strings.Cut(line, q.quote)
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
