package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// PowerShell is judged by its words. This file cuts a script into statements, pipelines and words, and writes
// them as the POSIX line that does the same with secrets and files. cmdlets.go has what each command becomes.

// A psWord is a word of PowerShell.
type psWord struct {
	posix string // as one word of a POSIX line, or for a block the statements in it
	plain string // its text, less any expansions
	kind  psKind
}

type psKind int

const (
	psBare       psKind = iota // it may name a command or a parameter
	psExpression               // it starts with a quote, a variable or a bracket
	psBlock                    // { … }
	psRedirect
)

// A psReader holds the rest of a script.
type psReader struct {
	*walker
	rest string
}

// evalPowerShell follows a script of PowerShell in this shell.
func (sh *Shell) evalPowerShell(script string) {
	r := psReader{sh.walker, script}
	sh.Eval(r.statements(""))
}

// take moves past the first of the prefixes that the rest starts with, and returns it.
func (r *psReader) take(prefixes ...string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(r.rest, prefix); ok {
			r.rest = rest
			return prefix
		}
	}
	return ""
}

// takeThrough moves past the next end, and returns what came before it.
func (r *psReader) takeThrough(end string) (text string) {
	text, r.rest, _ = strings.Cut(r.rest, end)
	return text
}

// statements translates up to a closing bracket, or to the end if closer is "".
func (r *psReader) statements(closer string) string {
	var line strings.Builder
	r.nested(func() {
		var words []psWord
		piped := false
		finish := func(separator string) {
			if len(words) > 0 {
				line.WriteString(r.statement(words, piped) + separator)
				piped = separator == " | "
			}
			words = nil
		}
		for r.rest != "" && r.spend(1) {
			switch {
			case closer != "" && r.take(closer) != "":
				finish("\n")
				return
			case r.take(" ", "\t", "\r", ",", "`\n", "`\r\n", ")", "}") != "":
			case r.take("<#") != "":
				r.takeThrough("#>")
			case r.take("#") != "":
				r.takeThrough("\n")
				finish("\n")
			case r.take(";", "\n", "&&", "||") != "":
				finish("\n")
			case r.take("|") != "":
				finish(" | ")
			default:
				words = append(words, r.word())
			}
		}
		finish("\n")
	})
	return line.String() + ":\n"
}

// word reads the next word, which has at least one byte.
func (r *psReader) word() (w psWord) {
	if operator := r.take("2>&1", "*>&1", "*>>", "*>", "2>>", "2>", ">>", ">"); operator != "" {
		return psWord{posix: strings.NewReplacer("*>&", "2>&", "*", "&").Replace(operator), kind: psRedirect}
	}
	if r.take("{", "@{") != "" {
		return psWord{posix: r.statements("}"), kind: psBlock}
	}
	if r.take("=") != "" {
		return psWord{posix: "=", plain: "="}
	}
	ends := " \t\r\n,;|)}{>"
	if strings.ContainsAny(r.rest[:1], `'"$(@[!`) {
		w.kind, ends = psExpression, ends+"="
	}
	var posix, plain strings.Builder
	for r.rest != "" && !strings.ContainsAny(r.rest[:1], ends) && r.spend(1) {
		expansion, text := r.piece()
		posix.WriteString(expansion)
		if plain.WriteString(text); text != "" {
			posix.WriteString(Quote(strings.ReplaceAll(text, `\`, "/")))
		}
	}
	w.posix, w.plain = withPOSIXRoot(posix.String(), plain.String()), plain.String()
	return w
}

// piece reads a part of a word, which is either an expansion or text.
func (r *psReader) piece() (expansion, text string) {
	switch opener := r.take("@'", `@"`, "'", `"`, "$(", "@(", "(", "$", "`"); opener {
	case "@'", `@"`: // a here-string
		return "", r.takeThrough("\n" + opener[1:] + "@")
	case "'":
		return "''", r.takeThrough("'")
	case `"`:
		return r.doubleQuoted()
	case "$(", "@(", "(":
		return `"$( ` + r.statements(")") + `)"`, ""
	case "$":
		return r.variable(), ""
	case "`":
		text, r.rest = r.rest[:min(1, len(r.rest))], r.rest[min(1, len(r.rest)):]
		return "", text
	}
	size := 1 + strings.IndexAny(r.rest[1:], " \t\r\n,;|)}{>='\"$(`")
	if size == 0 {
		size = len(r.rest)
	}
	text, r.rest = r.rest[:size], r.rest[size:]
	return "", text
}

// doubleQuoted reads the rest of a string. One with no expansion in it is text.
func (r *psReader) doubleQuoted() (expansion, text string) {
	var posix strings.Builder
	for r.spend(1) {
		size := strings.IndexAny(r.rest, "\"$`")
		if size < 0 {
			size = len(r.rest)
		}
		text, r.rest = r.rest[:size], r.rest[size:]
		if r.rest == "" || r.take(`"`) != "" {
			break
		}
		inner, escaped := r.piece()
		posix.WriteString(Quote(strings.ReplaceAll(text, `\`, "/")+escaped) + inner)
	}
	return "''" + posix.String(), text
}

// variable reads the name after a $. PowerShell's own variables get a prefix, as they are not the environment's.
func (r *psReader) variable() string {
	braced := r.take("{") != ""
	size := len(r.rest) - len(strings.TrimLeftFunc(r.rest, func(c rune) bool {
		return c == ':' || c == '_' || isAlphanumeric(byte(min(c, 0x7f)))
	}))
	name := strings.ToUpper(r.rest[:size])
	if r.rest = r.rest[size:]; braced {
		r.take("}")
	}
	switch name, inEnvironment := strings.CutPrefix(name, "ENV:"); {
	case Among(name, "HOME|USERPROFILE"):
		return `"${HOME}"`
	case name == "NULL":
		return "/dev/null"
	case !syntax.ValidName(name):
		return Unknown
	case inEnvironment, name == "PWD":
		return `"${` + name + `}"`
	default:
		return `"${` + "PS_" + name + `}"`
	}
}

// withPOSIXRoot lets the shell expand ~, and takes a drive such as C:\ for the root.
func withPOSIXRoot(posix, plain string) string {
	path := strings.ReplaceAll(plain, `\`, "/")
	switch {
	case strings.Contains(posix, `"$`):
	case path == "~" || strings.HasPrefix(path, "~/"):
		return `"${HOME}"` + Quote(path[1:])
	case len(path) > 2 && path[1:3] == ":/":
		return Quote(path[2:])
	case posix == "":
		return "''"
	}
	return posix
}
