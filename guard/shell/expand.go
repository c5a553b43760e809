package shell

import (
	"strconv"
	"strings"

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
	braces  bool // an unquoted { was seen
}

// fields expands words into arguments. Patterns such as *.go stay as they are.
func (sh *Shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		e := expansion{sh: sh}
		e.parts(word.Parts, unquoted)
		for _, field := range e.finish() {
			if e.braces {
				fields = sh.expandBraces(fields, field, len(fields)+maxAlternatives)
			} else {
				fields = append(fields, field)
			}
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
			e.braces = e.braces || q == unquoted && strings.Contains(text, "{")
			e.add(unescape(text, q))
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

func unescape(text string, q quoting) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			if next := text[i+1]; q <= unsplit || strings.IndexByte("$`\\", next) >= 0 || next == '"' && q == inQuotes {
				i++
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// decodeEscapes reads the escapes of $'…' and of printf. They cannot forge a hole.
func decodeEscapes(text string) string {
	var plain strings.Builder
	for {
		before, escaped, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		r, _, rest, err := strconv.UnquoteChar(text[len(before):], '\'')
		if text = escaped; err == nil {
			plain.WriteRune(min(r, unknown))
			text = rest
		}
	}
}

// maxAlternatives bounds what the braces of one word expand to.
const maxAlternatives = 64

// expandBraces appends the words that a{b,c} stands for, until there are limit fields.
func (sh *Shell) expandBraces(fields []string, word string, limit int) []string {
	open := -1
	for i := 0; i < len(word) && len(word) < maxPath && len(fields) < limit; i++ {
		if word[i] == '{' {
			open = i
		} else if word[i] == '}' && open >= 0 && strings.Contains(word[open:i], ",") && sh.walker.spend(len(word)) {
			for choice := range strings.SplitSeq(word[open+1:i], ",") {
				fields = sh.expandBraces(fields, word[:open]+choice+word[i+1:], limit)
			}
			return fields
		}
	}
	sh.walker.spend(len(word))
	return append(fields, word)
}
