// Package dotenv reads .env files without breaking the passwords in them.
//
// The format has no standard, and the usual libraries cut a value at # or drop what follows a $. Here
// [Parse] keeps every byte that may be meant, and gives an entry that parsers read in different ways a
// doubt. A [Filler] then fills in ${NAME}, $NAME and ${NAME:-default}. Nothing is ever run, and no error
// holds a value or a line of the file.
package dotenv

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
)

// An Entry is one NAME=VALUE, or a name alone.
type Entry struct {
	Name string
	// Value has lost its quotes and escapes, and still has its references.
	Value string
	// Bare says that there is no =. Such a line asks for the variable to be passed on.
	Bare bool
	// Exported says that the line starts with `export`.
	Exported bool
	// Line is the number of its first line. Start and End are the offsets round all of them.
	Line, Start, End int
	// Doubt, unless nil, says why Value may not be what its owner meant.
	Doubt *Doubt

	// verbatim says that Value has no references, and escaped has the offsets of each $ in it that starts none.
	verbatim bool
	escaped  map[int]bool
	unquoted bool
}

// Format keeps the value out of logs and errors.
func (e Entry) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "%s=(secret)", e.Name) }

// A Doubt is an error with a hint.
type Doubt struct {
	error
	// Usual says that Value is what the common parsers read: good enough to run with, if not to be the only copy.
	Usual bool
}

func (d *Doubt) Unwrap() error { return d.error }

func doubt(what, mend string) *Doubt { return &Doubt{error: hint.With(errors.New(what), "%s", mend)} }

func slightDoubt(what, mend string) *Doubt { return &Doubt{doubt(what, mend).error, true} }

// A SyntaxError is a fault after which the rest of a file cannot be trusted.
type SyntaxError struct {
	Line int
	error
}

func (e SyntaxError) Unwrap() error { return e.error }

// A lineReader hands out a text's lines without their ends: LF, CRLF, or CR in a file that has no LF.
type lineReader struct {
	text, end string
	number    int // of the line last read
	offset    int // of the next line
}

func (r *lineReader) next() (line string, ok bool) {
	if r.offset == len(r.text) {
		return "", false
	}
	line, rest, _ := strings.Cut(r.text[r.offset:], r.end)
	r.number, r.offset = r.number+1, len(r.text)-len(rest)
	return strings.TrimRight(line, "\r"), true
}

// Parse returns the entries of a text, in order. Its error is a [SyntaxError].
func Parse(text string) (entries []Entry, err error) {
	r := &lineReader{text: text, end: "\n"}
	if !strings.Contains(text, "\n") {
		r.end = "\r"
	}
	for {
		e := Entry{Start: r.offset, Line: r.number + 1}
		line, ok := r.next()
		if !ok {
			return entries, nil
		}
		// Files that were joined with cat have a byte order mark in the middle.
		line = trimLeft(strings.TrimPrefix(line, files.ByteOrderMark))
		if line == "" || line[0] == '#' || isShellSetting(line) {
			continue
		}
		if err := e.read(line, r); err != nil {
			return nil, SyntaxError{e.Line, err}
		}
		e.End = r.offset
		if last := len(entries) - 1; last >= 0 && e.mayContinue(entries[last]) {
			entries[last].Doubt = slightDoubt("the next line may be the rest of the value",
				"put quotes round the whole value, or an empty line after it")
		}
		entries = append(entries, e)
	}
}

func trimLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

// isShellSetting reports whether line is a command that a file to be sourced has round its assignments.
func isShellSetting(line string) bool {
	words := strings.Fields(line)
	if len(words) < 2 || strings.Contains(line, "=") {
		return false
	}
	switch words[0] {
	case "set":
		return strings.ContainsAny(words[1][:1], "+-")
	case "export":
		return len(words) > 2 || !syntax.ValidName(words[1])
	}
	return false
}

// read takes in the entry that starts with line.
func (e *Entry) read(line string, r *lineReader) error {
	name, rest, assigns := strings.Cut(line, "=")
	if before, _, isCommented := strings.Cut(name, " #"); isCommented {
		name, assigns = before, false
	}
	words := strings.Fields(name)
	if e.Exported = len(words) == 2 && words[0] == "export"; e.Exported {
		words = words[1:]
	}
	if len(words) != 1 || !isName(words[0], rest, assigns) {
		return doubt("this is not NAME=VALUE", "put quotes round a value that spans lines, and # before a comment")
	}
	e.Name, e.Bare = words[0], !assigns
	switch value := trimLeft(rest); {
	case e.Bare:
	case strings.HasPrefix(value, `"`), strings.HasPrefix(value, "'"):
		return e.readQuoted(value, r)
	case strings.HasPrefix(value, "`") && e.readBackquoted(value, r):
	default:
		e.readUnquoted(rest)
	}
	return nil
}

// isName tells a name from a line of a key that has no quotes round it. The last of those may end in =.
func isName(word, rest string, assigns bool) bool {
	if !assigns {
		return syntax.ValidName(word) && !secret.Random(word)
	}
	rest = strings.TrimSpace(rest)
	isBase64 := rest == "=" || rest == "" && secret.Random(word)
	return !isBase64 && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	})
}

// mayContinue reports whether e, which reads as a bare name, could be the end of a value that an editor wrapped.
func (e Entry) mayContinue(last Entry) bool {
	follows := last.End == e.Start && last.unquoted && last.Value != ""
	isLoneWord := e.Bare && !e.Exported
	return follows && isLoneWord && !isSpelledAsVariable(e.Name)
}

// isSpelledAsVariable is true of DEBUG, S3_BUCKET and http_proxy.
func isSpelledAsVariable(name string) bool {
	if strings.Contains(name, "_") {
		return name == strings.ToUpper(name) || name == strings.ToLower(name)
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsUpper(r) })
}
