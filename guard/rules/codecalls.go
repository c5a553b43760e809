package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/paths"
)

// call returns what the function before the bracket at open makes of its argument d.
func (s *snippet) call(open int, d datum) (result datum, alive bool) {
	function, mode := s.tokens.text(open-1), ""
	if end := s.tokens[open].partner; end > open+2 && s.tokens[end-1].literal {
		mode = s.tokens[end-1].text
	}
	writes := shell.Among(function, fileWritingCalls) || function == "open" && shell.Among(mode, "w|wb|w+|a")
	switch {
	case d.path != "" && writes:
		if !strings.HasPrefix(function, "write") || s.tokens[open+1].text == d.path || !s.tokens[open+1].literal {
			s.c.WriteFile(paths.Expand(d.path), shell.Unknown, mode == "a")
		}
		return d, false
	case d.path != "" && shell.Among(function, "rmtree|rmSync|rm_rf"):
		s.deleteTree(s.c.Shell, s.c.Path(paths.Expand(d.path)))
		return d, false
	case d.path != "" && shell.Among(function, fileReaders):
		if d = s.read(d); function == "read" && shell.HasSecret(d.text) { // a parser keeps what it reads
			s.bind(s.tokens.text(open-3), d)
		}
		if function != "readfile" {
			return d, true
		}
	}
	switch {
	case function == "write" && !shell.Among(s.tokens.text(open-3), "stdout|stderr|STDOUT|$stdout"):
	case shell.Among(function, printers), s.tokens.text(open-3) == "IO", s.tokens.are(open-1, "map", "(", "print"),
		function == "dump" && s.tokens.text(s.tokens[open].partner-1) == "stdout":
		s.print(d)
	case d.environment && !d.values && shell.Among(function, "sorted|list|tuple|join"): // Python gives the names
	case shell.Among(function, "entries|values"):
		d.values = true
		return d, true
	default:
		return d, shell.Among(function, passers)
	}
	return d, false
}

// wholeMembers are methods that need no brackets, and give all of what they are called on.
const wholeMembers = "inspect|to_*|sort*|select|filter|reject|read|parsed"

// members follows the members and indexes after token last, and returns the last token of them.
func (s *snippet) members(last int, d datum) (end int, result datum, alive bool) {
	for t := s.tokens; s.steps < maxCodeSteps; s.steps++ {
		member, open := "", last+1
		if t.text(last+1) == "." {
			member, open = t.text(last+2), last+3
		}
		bracket, key := t.text(open), ""
		calls := bracket == "(" && (member != "" || d.environment)
		subscript := bracket == "[" || t.are(last, "$ENV", "{")
		switch {
		case calls, member == "" && subscript:
			last = t[open].partner
			bareKey := bracket == "{" && !strings.HasPrefix(t.text(open+1), "$") // Perl's $ENV{NAME}
			if open+1 < last && (t[open+1].literal || bareKey) {
				key = t[open+1].text
			}
		case member != "" && isWordRune(rune(member[0])) && member[0] != '$':
			last += 2
		default:
			return last, d, true
		}
		switch indexed := member == "" && open+1 < last || shell.Among(member, "get|fetch"); {
		case shell.Among(member, reducers),
			shell.Among(member, "split|partition") && key == "=" && t.text(last+2) == "0":
			return last, d, false
		case d.path != "" && shell.Among(member, fileReaders):
			d = s.read(d)
		case d.path != "" && shell.Among(member, fileWritingCalls):
			s.c.WriteFile(paths.Expand(d.path), shell.Unknown, false)
		case shell.Among(member, "forEach|each|each_pair|each_line|map|on"):
			s.callback(open, d)
			return last, d, false
		case shell.Among(member, "items|values|to_a|to_h|sort"):
			d.values = true
		case indexed:
			d = s.field(d, key)
		case member != "" && bracket != "(" && !shell.Among(member, wholeMembers):
			d = s.field(d, member)
		}
	}
	return last, d, false
}

// field returns what is under a key of d. An empty key is one that is computed.
func (s *snippet) field(d datum, key string) datum {
	switch {
	case d.environment && key != "":
		return datum{text: s.change(s.c.Get(key), func(v *exposure) { v.leak.Rule = dumpByInterpreter })}
	case d.environment && (s.enumerates || d.values):
		return s.element(d)
	case d.environment:
		return datum{}
	case key == "":
		return d
	}
	var kept strings.Builder
	s.each(d.text, func(v exposure) {
		if v.form.reveals([]string{key}) {
			kept.WriteString(s.mark(v))
		}
	})
	return datum{text: kept.String()}
}

// element returns what iterating over d gives.
func (s *snippet) element(d datum) datum {
	if d.environment {
		return datum{text: s.mark(environmentSecret(dumpByInterpreter, "this `"+shown(s.c.Name)+"` script"))}
	}
	return d
}

func (s *snippet) read(d datum) datum { return datum{text: s.c.ReadFile(paths.Expand(d.path))} }

func (s *snippet) print(d datum) {
	if d.environment {
		s.c.Print(s.emit(environmentSecret(dumpByInterpreter, "this `"+shown(s.c.Name)+"` script")))
	} else {
		s.c.Print(shell.Unknown + shell.Secrets(d.text))
	}
}

// startsCommand reports whether the string at token i is the start of a command that the script runs.
func (s *snippet) startsCommand(i int) bool {
	if s.tokens.text(i-1) == "[" {
		i--
	}
	return s.tokens.are(i-2, "system|execSync|passthru|shell_exec", "(") ||
		s.tokens.are(i-4, "subprocess", ".", "*", "(")
}

// runCommand follows the command that starts at token i, given as one string or as a list.
func (s *snippet) runCommand(i int) {
	t, open := s.tokens, s.tokens[i].parent
	script := t[i].text
	if t.text(open) == "[" {
		for i += 2; i < len(t) && t[i].literal && t.text(i-1) == ","; i += 2 {
			script += " " + shell.Quote(t[i].text)
		}
		open = t[open].parent
	}
	output := s.c.Output(script)
	captured := shell.Among(t.text(open-1), "execSync|shell_exec|check_output|getoutput")
	for k := i; k < min(t[open].partner, i+maxOptionTokens); k++ {
		captured = captured || shell.Among(t.text(k), "capture_output|stdout")
	}
	if captured {
		s.follow(open-1, t[open].partner, datum{text: output})
	} else {
		s.c.Print(output)
	}
}
