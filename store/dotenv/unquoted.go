package dotenv

import (
	"encoding/json"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// readUnquoted takes every byte as it stands but for \$, up to a # that follows white space.
func (e *Entry) readUnquoted(rest string) {
	e.unquoted = true
	value, comment := cutComment(rest)
	if document, ok := jsonBefore(rest); ok {
		e.Value = document
		return
	}
	e.Value = value
	if strings.Contains(value, `\$`) {
		e.unescapeDollars()
	}
	switch {
	case isWithin(value, "“", "”"), isWithin(value, "‘", "’"), isWithin(value, "$'", "'"):
		e.Doubt = doubt("the value has quotes of an unusual kind round it",
			"use plain single quotes, and keep the others inside them only if they are part of the value")
	case e.Exported && assignsMore(value):
		e.Doubt = doubt("the line seems to set more than one name",
			"give each a line of its own, or put quotes round the value")
	case closesInComment(value, comment):
		e.Doubt = doubt("the # stands between quotes or brackets, and may start no comment", quoteTheHash)
	case value != "" && readsAsPassword(comment):
		e.Doubt = slightDoubt("what follows the # may be part of the value", quoteTheHash)
	case strings.HasPrefix(value, "-----BEGIN") && !strings.Contains(value, "-----END"):
		e.Doubt = doubt("the key does not end on this line", "put quotes round all its lines")
	case strings.Contains(value, `\$`) && strings.Contains(e.Value, `\`):
		e.Doubt = errBackslashes()
	}
}

const quoteTheHash = "put single quotes round the whole value, or the comment on a line of its own"

// cutComment returns text up to the first # that follows white space, and what comes after that #.
func cutComment(text string) (value, comment string) {
	afterSpace := false
	for i, r := range text {
		if r == '#' && afterSpace {
			return strings.TrimSpace(text[:i]), strings.TrimRightFunc(text[i+1:], unicode.IsSpace)
		}
		afterSpace = unicode.IsSpace(r)
	}
	return strings.TrimSpace(text), ""
}

// jsonBefore returns the JSON object or array that text is, but for a comment. A # in one of its strings is none.
func jsonBefore(text string) (document string, ok bool) {
	if text = trimLeft(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return "", false
	}
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&raw) != nil {
		return "", false
	}
	more, _ := cutComment(text[len(raw):])
	return string(raw), more == ""
}

// unescapeDollars reads \$ as shells and most parsers do.
func (e *Entry) unescapeDollars() {
	parts, offset := strings.Split(e.Value, `\$`), 0
	e.Value, e.escaped = strings.Join(parts, "$"), map[int]bool{}
	for _, part := range parts {
		offset += len(part)
		e.escaped[offset] = true
		offset++
	}
}

func isWithin(text, open, end string) bool {
	return len(text) > len(open) && strings.HasPrefix(text, open) && strings.HasSuffix(text, end)
}

// assignsMore reports whether an unquoted value goes on as in `export A=1 B=2`.
func assignsMore(value string) bool {
	for i, word := range strings.Fields(value) {
		name, _, assigns := strings.Cut(word, "=")
		isVariable := syntax.ValidName(name) && name == strings.ToUpper(name)
		if i > 0 && assigns && isVariable {
			return true
		}
	}
	return false
}

// closesInComment reports whether a quote or a bracket that is open at the end of value closes in comment.
func closesInComment(value, comment string) bool {
	for _, quote := range []string{`"`, "'", "`"} {
		if strings.Count(value, quote)%2 == 1 && strings.Count(comment, quote)%2 == 1 {
			return true
		}
	}
	for _, pair := range [][2]string{{"{", "}"}, {"[", "]"}, {"(", ")"}, {"“", "”"}, {"‘", "’"}} {
		depth := func(text string) int { return strings.Count(text, pair[0]) - strings.Count(text, pair[1]) }
		if depth(value) > 0 && depth(comment) < 0 {
			return true
		}
	}
	return false
}

// readsAsPassword reports whether a comment is unlike one: a single word, close to its #, of letters and digits.
func readsAsPassword(comment string) bool {
	const shortest = 4
	isWord := len(comment) >= shortest && !strings.ContainsFunc(comment, unicode.IsSpace)
	return isWord && strings.ContainsFunc(comment, unicode.IsLetter) && strings.ContainsFunc(comment, unicode.IsDigit)
}
