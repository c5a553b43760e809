package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A language says how a one-liner is split into tokens.
type language int

const (
	python language = iota
	javascript
	ruby
	perl // and PHP, which also expands $names in strings
	awk
)

var interpreters = [...]struct {
	pattern  string
	language language
	script   string // its flags whose value is code
	valued   string // its other flags that take a value
}{
	{"python|python2*|python3*|pypy*|py|ipython", python, "-c", "-m|-W|-X"},
	{"node|nodejs|bun|tsx|ts-node", javascript, "-e|--eval|-p|--print|-pe", "-r|--require|--import"},
	{"deno eval", javascript, "", ""},
	{"ruby|irb", ruby, "-e", "-r|-I"},
	{"rails runner|r", ruby, "", "-e"},
	{"perl", perl, "-e|-E", "-M|-I|-F"},
	{"php", perl, "-r|--execute", "-d"},
	{"Rscript|lua|luajit|julia|elixir", python, "-e", ""},
}

// interpreter judges code on the command line or the standard input, and reports whether c runs any.
func (j *judge) interpreter(c *shell.Command) bool {
	for _, i := range interpreters {
		args, ok := c.Match(i.pattern)
		if !ok {
			continue
		}
		o := shell.Parse(args, i.script+"|"+i.valued)
		script, files := strings.Join(o.Values(i.script), "\n"), o.Operands
		switch {
		case o.Value("-m") == "json.tool":
			c.Print(secretLines(input(c, files)))
		case o.Has("-m") && i.language == python:
		case o.Has("-i") && script != "" && i.language != python:
			j.editInPlace(c, files, script)
		case o.Has("-n|-p") && (i.language == perl || i.language == ruby):
			text := substituted(input(c, files), script, extended)
			if shell.Among(script, `*print*$F[0]*|*print*$1*/^(*)=/*`) && !strings.Contains(script, "$F[1]") {
				text = shell.Before(text, "=")
			}
			c.Print(text)
		case script != "":
			if o.Has("-p|--print|-pe") && i.language == javascript || c.Name == "Rscript" {
				script = "print " + strings.ReplaceAll(script, ";", "; print ")
			}
			j.code(c, script, i.language, files)
		case i.script == "":
			if script = o.Operand(0); o.Has("-p|--print") {
				script = "print " + script
			}
			j.code(c, script, i.language, nil)
		case len(files) == 0 || files[0] == "-":
			j.code(c, c.Stdin(), i.language, files)
		default: // a script, which can be seen if the line itself wrote it
			j.code(c, c.ReadFile(files[0]), i.language, files[1:])
		}
		return true
	}
	return false
}
