package dotenv

import (
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/internal/chars"
)

// A reference is a $NAME, a ${NAME}, or a ${NAME:-word} with any of a shell's operators for a missing value.
type reference struct {
	span
	// name is empty for a form that sec does not fill in, such as ${NAME#prefix} or another tool's ${{ name }}.
	name, operator string
	word           span
	braced         bool
}

// A span is a run of bytes in an entry's value.
type span struct{ start, end int }

func (e Entry) whole() span { return span{0, len(e.Value)} }

// references returns those within a span of the value, and not those nested in them.
func (e Entry) references(within span) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		text, unclosed := e.Value[:within.end], false
		for i := within.start; i < len(text) && !e.verbatim; i++ {
			if text[i] != '$' || e.escaped[i] {
				continue
			}
			r := reference{span: span{i, i}}
			switch rest := text[i+1:]; {
			case strings.HasPrefix(rest, "$"):
				i++ // pa$$word has no reference
				continue
			case !strings.HasPrefix(rest, "{"):
				// A shell sets _ to the last command's argument, and no file means that.
				if r.name = leadingName(rest); r.name != "" && r.name != "_" {
					r.end += len("$") + len(r.name)
				}
			case !unclosed:
				r, unclosed = bracedAt(text, i)
			}
			if r.end > i && !yield(r) {
				return
			}
			i = max(i, r.end-1)
		}
	}
}

// bracedAt reads the ${ at start. The reference is empty if that is text, as in pa${9x} or pa${ss.
func bracedAt(text string, start int) (r reference, unclosed bool) {
	inner := start + len("${")
	r = reference{span: span{start, start}, name: leadingName(text[inner:]), braced: true}
	if r.name == "" && !strings.HasPrefix(text[inner:], "{") {
		return r, false
	}
	end := chars.ClosingBrace(text, inner)
	if end < 0 {
		return r, true
	}
	r.end = end + len("}")
	rest := text[inner+len(r.name) : end]
	operators := []string{":-", ":=", ":?", ":+", "-", "=", "?", "+"}
	if i := slices.IndexFunc(operators,
		func(operator string) bool { return strings.HasPrefix(rest, operator) }); i >= 0 {
		r.operator, r.word = operators[i], span{end - len(rest) + len(operators[i]), end}
	} else if rest != "" {
		r.name = ""
	}
	return r, false
}

// leadingName returns the variable's name that text starts with, or "".
func leadingName(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool { return !syntax.ValidName("_" + string(r)) })
	if end >= 0 {
		text = text[:end]
	}
	if !syntax.ValidName(text) {
		return ""
	}
	return text
}

// Refers reports whether the value is built from others: it has a name in braces,
// or one without that isSet. Any other $ is text, as in pa$WORD.
func (e Entry) Refers(isSet func(name string) bool) bool {
	for r := range e.references(e.whole()) {
		if r.braced || isSet(r.name) {
			return true
		}
	}
	return false
}

// IsCommand reports whether the value is a $(command), which a shell would run.
func (e Entry) IsCommand() bool {
	return !e.verbatim && !e.escaped[0] && isWithin(e.Value, "$(", ")")
}
