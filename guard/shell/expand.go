package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// quoting is the context of a part of a word.
type quoting int

const (
	unquoted quoting = iota
	unsplit          // unquoted, but where no fields are made, as after NAME=
	inQuotes
	inHeredoc
)

// An expansion builds the fields of one word.
type expansion struct {
	sh      *Shell
	fields  []string
	current strings.Builder
	started bool // the current field exists, though it may be empty
}

// fields expands words into arguments. Patterns such as *.go stay as they are.
func (sh *Shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		for _, word := range sh.alternatives(word) {
			e := expansion{sh: sh}
			e.parts(word.Parts, unquoted)
			fields = append(fields, e.finish()...)
		}
	}
	return fields
}

// text expands a word that stays in one piece.
func (sh *Shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	e := expansion{sh: sh}
	sh.walker.nested(func() { e.parts(word.Parts, unsplit) })
	return strings.Join(e.finish(), " ")
}

func (e *expansion) add(text string) {
	if e.sh.walker.spend(len(text) + 1) {
		e.current.WriteString(text)
		e.started = true
	}
}

func (e *expansion) finish() []string {
	if e.started {
		e.fields = append(e.fields, e.current.String())
		e.current.Reset()
		e.started = false
	}
	return e.fields
}

// substitute adds the result of an expansion, which is split unless it is quoted.
func (e *expansion) substitute(text string, q quoting) {
	if q != unquoted {
		e.add(text)
		return
	}
	for {
		i := strings.IndexAny(text, " \t\n")
		if i < 0 {
			break
		}
		if i > 0 {
			e.add(text[:i])
		}
		e.finish()
		text = text[i+1:]
	}
	if text != "" {
		e.add(text)
	}
}

func (e *expansion) parts(parts []syntax.WordPart, q quoting) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 && q <= unsplit {
				text = e.sh.expandTilde(text)
			}
			if text != "" { // braces leave empty parts behind
				e.add(unescape(text, q))
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				e.add(decodeEscapes(part.Value))
			} else {
				e.add(part.Value)
			}
		case *syntax.DblQuoted:
			e.started = e.started || len(part.Parts) == 0
			e.parts(part.Parts, inQuotes)
		case *syntax.ParamExp:
			for i, value := range e.sh.parameter(part) {
				if i > 0 {
					e.finish()
				}
				e.substitute(value, q)
			}
		case *syntax.CmdSubst:
			output := e.sh.capture(func(child *Shell) { child.block(part.Stmts) })
			e.substitute(strings.TrimRight(output, "\n"), q)
		case *syntax.ProcSubst:
			e.add(e.sh.processFile(part))
		case *syntax.ArithmExp:
			e.sh.wordsWithin(part)
			e.add(Unknown)
		default:
			e.add(Unknown)
		}
	}
}

func (sh *Shell) expandTilde(text string) string {
	if !strings.HasPrefix(text, "~") {
		return text
	}
	end := strings.IndexByte(text+"/", '/')
	switch user := text[1:end]; {
	case user == "":
		return sh.Get("HOME") + text[end:]
	case user == "+":
		return sh.Dir + text[end:]
	case user == "root":
		return "/root" + text[end:]
	case syntax.ValidName(user):
		return "/home/" + user + text[end:]
	}
	return text
}

// escapes reports whether a backslash before c is dropped.
func (q quoting) escapes(c byte) bool {
	switch q {
	case inQuotes:
		return strings.IndexByte("$`\\\"", c) >= 0
	case inHeredoc:
		return strings.IndexByte("$`\\", c) >= 0
	}
	return true
}

func unescape(text string, q quoting) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && q.escapes(text[i+1]) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// maxAlternatives bounds what the braces of one word expand to.
const maxAlternatives = 64

// alternatives returns the words that a{b,c} stands for, and one unknown word for all past the limit.
func (sh *Shell) alternatives(word *syntax.Word) (words []*syntax.Word) {
	size := int(word.End().Offset() - word.Pos().Offset())
	split := *word // the original is expanded again in a loop
	if size > maxPath || !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	for word, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) == maxAlternatives || !sh.walker.spend(size) {
			return append(words, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: Unknown}}})
		}
		words = append(words, word)
	}
	return words
}
