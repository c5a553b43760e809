package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

func (j *judge) jq(c *shell.Command) {
	var args []string
	var given string // the secrets among the values of --arg and its like
	for i := 0; i < len(c.Args); i++ {
		if !shell.Among(c.Args[i], "--arg|--argjson|--slurpfile|--rawfile") || i+2 >= len(c.Args) {
			args = append(args, c.Args[i])
			continue
		}
		if given += shell.Secrets(c.Args[i+2]); strings.HasSuffix(c.Args[i], "file") {
			given += shell.Secrets(c.ReadFile(c.Args[i+2]))
		}
		i += 2
	}
	o := shell.Parse(args, "-f|--from-file|--indent|-o|--output-format|-p")
	if shell.Among(o.Operand(0), "e|eval|ea|eval-all|r|read") {
		o.Operands = o.Operands[1:]
	}
	scripts, files := program(o, "-f|--from-file")
	filter := strings.Join(scripts, "")
	if c.Name != "jq" && len(files) == 0 && shell.HasSecret(c.ReadFile(filter)) { // yq FILE
		filter, files = ".", []string{filter}
	}
	if o.Has("-i|--inplace") {
		j.editInPlace(c, files, "")
		return
	}
	c.Print(shell.Unknown + given + shell.Secrets(filter) + "\n")
	for _, path := range (query{}).pipeline(filter, [][]string{nil}) {
		if len(path) > 0 && path[0] == envRoot {
			if len(path) == 1 {
				c.Print(j.emit(environmentSecret(dumpByInterpreter, "`"+c.Name+"`")))
			} else {
				c.Print(c.Get(path[1]))
			}
		} else if !o.Has("-n|--null-input") {
			j.each(input(c, files), func(s exposure) {
				if s.form.reveals(path) {
					c.Print(j.emit(s))
				}
			})
		}
	}
}

// A query works out which fields a jq filter lets out. What it does not
// understand is taken to let out all that goes into it.
type query struct{ depth int }

// envRoot starts the path of a field of the environment.
const envRoot = "$ENV"

// Past one of these limits, the whole input is taken to come out.
const (
	maxFields      = 64
	maxQueryDepth  = 16
	maxQueryLength = 4096
)

// strippers are the jq functions that let nothing of a value out.
const strippers = "keys|keys_unsorted|length|utf8bytelength|has|in|type|tag|paths|leaf_paths|path|empty|not|any|" +
	"all|test|startswith|endswith|contains|inside|true|false|null|key"

func (q query) pipeline(filter string, in [][]string) [][]string {
	if q.depth++; q.depth > maxQueryDepth || len(filter) > maxQueryLength {
		return [][]string{nil}
	}
	entries := false
	for _, stage := range splitOutside(filter, "|") {
		if entries && strings.Contains(stage, ".key") && !shell.Among(stage, "*value*|*select*") {
			return nil
		}
		entries = entries || strings.Contains(stage, "to_entries")
		var out [][]string
		for _, term := range splitOutside(stage, ",", "//", "+") {
			out = append(out, q.term(strings.TrimSpace(term), in)...)
		}
		if in = out; len(in) > maxFields {
			return [][]string{nil}
		}
	}
	return in
}

func (q query) term(term string, in [][]string) (out [][]string) {
	if term == "" {
		return in
	}
	if len(splitOutside(term, "==", "!=", ">", "<")) > 1 && !strings.HasPrefix(term, "if ") {
		return nil
	}
	if sides := splitOutside(term, "|=", "="); len(sides) == 2 { // .data |= keys
		target := fieldNames(strings.TrimSpace(sides[0]))
		if slices.Contains(target, "data") || slices.Equal(target, []string{"value"}) {
			return q.pipeline(sides[1], in)
		}
		return in
	}
	name, argument, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(term, "[]"), ")"), "(")
	inner := term[1:max(1, len(term)-1)]
	switch {
	case term[0] == '.':
		for _, path := range in {
			out = append(out, slices.Concat(path, fieldNames(term)))
		}
	case shell.Among(term, "env|env.*|$ENV|$ENV.*|$ENV[*"):
		return [][]string{append([]string{envRoot}, fieldNames(strings.TrimLeft(term, "$ENVenv"))...)}
	case name == "env" || name == "strenv": // yq's
		return [][]string{{envRoot, argument}}
	case term[0] == '(' || term[0] == '[':
		return q.pipeline(inner, in)
	case term[0] == '{':
		for _, member := range splitOutside(inner, ",") {
			parts := splitOutside(member, ":")
			if len(parts) == 1 {
				parts[0] = "." + strings.TrimSpace(member)
			}
			out = append(out, q.pipeline(parts[len(parts)-1], in)...)
		}
	case term[0] == '"':
		for _, after := range strings.Split(term, `\(`)[1:] {
			out = append(out, q.pipeline(splitOutside(after, ")")[0], in)...)
		}
	case shell.Among(name, strippers), strings.HasPrefix(term, `split("=")[0]`):
	case name == "del" && shell.Among(argument, "*.data*|*.Env*"):
	case shell.Among(name, "map|map_values|with_entries"):
		return q.pipeline(argument, in)
	default:
		return in
	}
	return out
}

// splitOutside cuts text at the separators that are outside brackets and quotes.
func splitOutside(text string, separators ...string) (parts []string) {
	depth, start, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		at := slices.IndexFunc(separators, func(s string) bool { return strings.HasPrefix(text[i:], s) })
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case at >= 0 && separators[at] == "|" && strings.HasPrefix(text[i:], "|="): // which is no pipe
		case at >= 0 && depth == 0:
			parts, start = append(parts, text[start:i]), i+len(separators[at])
			i = start - 1
		case strings.IndexByte("([{", c) >= 0:
			depth++
		case strings.IndexByte(")]}", c) >= 0:
			depth--
		}
	}
	return append(parts, text[start:])
}
