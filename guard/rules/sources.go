package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A source is a command that prints a secret.
type source struct {
	pattern string // as for shell.Command.Match
	form    form
	named   bool   // only if an operand sounds secret, as in `heroku config:get API_KEY`
	output  string // its flags that send the output to a file
	instead string // a command that shows what is harmless, if there is one
}

// selectors are the flags by which programs pick fields of their output.
const selectors = "--query|--jq|--format|--template|-field|--field|--fields|--extract"

var sourceTables = [...]struct {
	rule    string
	sources []source
}{
	{kubectlReadSecret, kubernetesSources[:]}, {cloudCLI, cloudSources[:]}, {vaultCLI, vaultSources[:]},
	{decryptToStdout, decryptions[:]}, {configDump, configDumps[:]},
}

// isTabled reports whether any row is about c's program.
func isTabled(c *shell.Command) bool {
	for _, table := range sourceTables {
		for _, s := range table.sources {
			if programs, _, _ := strings.Cut(s.pattern, " "); shell.Among(c.Name, programs) {
				return true
			}
		}
	}
	return false
}

// source prints the secret that c would, and reports whether there is one.
func (j *judge) source(c *shell.Command) bool {
	if c.Is(kubectl + "get " + kubeSecrets + " -o|--output=name") { // which is often fed to another get
		c.Print("secret/" + shell.Unknown + "\n")
	}
	editor, _ := c.Lookup("EDITOR")
	if shell.Among(editor, "cat|*/cat|less|more") && slices.ContainsFunc(plaintextEditors[:], c.Is) {
		c.Print(j.emit(source{pattern: "*", form: document}.exposure(c, decryptToStdout)))
		return true
	}
	for _, table := range sourceTables {
		for _, s := range table.sources {
			rest, ok := c.Match(s.pattern)
			if !ok || s.named && !slices.ContainsFunc(rest, j.secretOperand) {
				continue
			}
			if s.revealed(c, rest) {
				printOrSave(c, shell.Parse(c.Args, s.output).Value(s.output), j.emit(s.exposure(c, table.rule)))
				return true
			}
		}
	}
	return false
}

// secretOperand reads a setting's name as a variable's: db-password, /prod/db/password, //host/:_authToken.
func (j *judge) secretOperand(name string) bool {
	upper := strings.ToUpper(name[strings.LastIndexByte(name, '/')+1:])
	if strings.HasPrefix(name, "-") {
		return false
	}
	return j.secretName(name) || j.secretName(upper) || shell.Among(upper, "*KUBECONFIG*|*KUBE_CONFIG*|*EXTRAHEADER")
}

// revealed reports whether a secret is left after the fields that c asks for are picked.
func (s source) revealed(c *shell.Command, rest []string) bool {
	flags, args := selectors, c.Args
	if s.output == "" {
		flags += "|-o|--output"
	}
	if s.form == container { // before the subcommand, -f names a compose file
		flags, args = flags+"|-f", rest
	}
	picked := false
	for _, selector := range shell.Parse(args, flags).Values(flags) {
		kind, expression, _ := strings.Cut(selector, "=")
		if shell.Among(kind, "jsonpath*|go-template|template|custom-columns|label") {
			selector = expression
		} else if shell.Among(selector, "json|yaml|text|tsv|table|go-template|template") {
			continue
		}
		if selector != "none" && s.form.selectorReveals(selector) {
			return true
		}
		picked = true
	}
	return !picked
}

func (s source) exposure(c *shell.Command, rule string) exposure {
	// The command is named by the words of the table, so that nothing else of the call is quoted.
	name := shown(c.Name)
	for _, element := range strings.Fields(s.pattern)[1:] {
		at := shell.Index(c.Args, element)
		if at >= 0 && !strings.Contains(element, "*") {
			name += " " + c.Args[at]
		}
	}
	leak := refusal(rule, "`"+name+"` would print a secret")
	switch {
	case s.instead != "":
		const advice = "Capture the value or pipe it to the program that needs it. To look without seeing it:"
		leak = leak.instead(advice, s.instead)
	case rule == cloudCLI || rule == vaultCLI:
		leak.Instead = name + " ... | sec put NAME"
	case rule == configDump || rule == decryptToStdout:
		leak.Instead = name + " ... | sec mask --shapes"
	}
	return exposure{leak: leak, what: "the output of `" + name + "`", form: s.form}
}
