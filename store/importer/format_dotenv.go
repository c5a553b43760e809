package importer

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/sec/sec/internal/secret"
	"mvdan.cc/sh/v3/syntax"
)

// dotenvFormat reads NAME=VALUE lines. The libraries for that expand $ and cut at #, which breaks passwords.
type dotenvFormat struct{ byLines }

// A lineReader hands out a text's lines without their ends.
type lineReader struct {
	lines  []string
	number int // of the line last read
	offset int // of the next line
}

func (r *lineReader) next() (line string, ok bool) {
	if r.number == len(r.lines) {
		return "", false
	}
	line = r.lines[r.number]
	r.number, r.offset = r.number+1, r.offset+len(line)
	return strings.TrimRight(line, "\r\n"), true
}

func (dotenvFormat) parse(text string) (entries []entry, err error) {
	r := &lineReader{lines: splitLines(text)}
	defined := map[string]bool{}
	var expandable []int
	for {
		start := r.offset
		line, ok := r.next()
		if !ok {
			break
		}
		// Files that were joined with cat have a byte order mark in the middle.
		line = strings.TrimLeftFunc(strings.TrimPrefix(line, byteOrderMark), unicode.IsSpace)
		if line == "" || line[0] == '#' || setsNoValue(line) {
			continue
		}
		e := entry{line: r.number}
		name, rest, ok := cutAssignment(line)
		if !ok {
			return nil, syntaxError{e.line,
				doubt("this is not NAME=VALUE", "put quotes round a value that spans lines, and # before a comment")}
		}
		value := strings.TrimLeftFunc(rest, unicode.IsSpace)
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			if err := e.readQuoted(value, r); err != nil {
				return nil, err
			}
		} else {
			e.readUnquoted(rest)
			if strings.Fields(line)[0] == "export" && assignsMore(e.value) {
				e.doubt = doubt("the line seems to set more than one name",
					"give each a line of its own, or put quotes round the value")
			}
		}
		if strings.HasPrefix(strings.TrimPrefix(value, `"`), "$") {
			expandable = append(expandable, len(entries))
		}
		e.path, e.text, defined[name] = name, span{start, r.offset}, true
		entries = append(entries, e)
	}
	// pa$WORD is a password, but $WORD alone, beside a WORD, is more likely a copy of that.
	for _, i := range expandable {
		if e := &entries[i]; defined[strings.TrimPrefix(e.value, "$")] {
			e.doubt = cmp.Or(e.doubt, errReference())
		}
	}
	return entries, nil
}

// setsNoValue reports whether line is one of the shell commands that files to be sourced have round their assignments.
func setsNoValue(line string) bool {
	if strings.Contains(line, "=") {
		return false
	}
	words := strings.Fields(line)
	if len(words) < 2 {
		return false
	}
	return words[0] == "export" || words[0] == "set" && strings.ContainsAny(words[1][:1], "+-")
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

func cutAssignment(line string) (name, rest string, ok bool) {
	before, rest, ok := strings.Cut(line, "=")
	words := strings.Fields(before)
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if !ok || len(words) != 1 {
		return "", "", false
	}
	name = words[0]
	isName := !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	})
	// The last line of a key that has no quotes round it ends in = too.
	isBase64 := strings.TrimSpace(rest) == "=" || strings.TrimSpace(rest) == "" && secret.Random(name)
	return name, rest, isName && !isBase64
}

// readUnquoted takes every byte as it stands, up to a # that follows white space.
func (e *entry) readUnquoted(rest string) {
	afterSpace := false
	for i, r := range rest {
		if r == '#' && afterSpace {
			rest = rest[:i]
			break
		}
		afterSpace = unicode.IsSpace(r)
	}
	e.value = strings.TrimSpace(rest)
	within := func(open, end string) bool {
		return len(e.value) > len(open) && strings.HasPrefix(e.value, open) && strings.HasSuffix(e.value, end)
	}
	switch {
	case within("$(", ")"):
		e.doubt = errReference()
	case within("`", "`"), within("“", "”"), within("‘", "’"), within("$'", "'"):
		e.doubt = doubt("the value has quotes of an unusual kind round it",
			"use plain single quotes, and keep the others inside them only if they are part of the value")
	default:
		e.doubt = referenceIn(e.value)
	}
}
