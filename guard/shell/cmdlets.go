package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A cmdlet is a command of PowerShell that does what a POSIX one does. Names and parameters are in lower case.
type cmdlet struct {
	names string
	posix string // takes the cmdlet's operands, with -Path first
	text  bool   // the operands after the first are the text that it writes
}

var cmdlets = [...]cmdlet{
	{names: "get-content|gc|cat|type|import-csv|format-hex|import-powershelldatafile", posix: "cat --"},
	{names: "remove-item|ri|rm|del|erase|rd|rmdir", posix: "rm"},
	{names: "copy-item|cpi|copy|cp", posix: "cp"},
	{names: "move-item|mi|move|mv|rename-item|ren|rni", posix: "mv"},
	{names: "set-location|sl|cd|chdir|push-location|pushd", posix: "cd"},
	{names: "get-childitem|gci|dir|ls|get-item|gi", posix: "ls"},
	{names: "test-path", posix: "test -e"},
	{names: "new-item|ni", posix: "touch"},
	{names: "clear-content|clc", posix: "truncate -s 0"},
	{names: "set-content|out-file", posix: "tee >/dev/null", text: true},
	{names: "add-content|ac", posix: "tee -a >/dev/null", text: true},
	{names: "tee-object|tee", posix: "tee"},
	{names: "write-*|write|echo|return|throw", posix: "echo"},
	{names: "select-string|sls", posix: "grep -iE"},
	{names: "invoke-expression|iex", posix: "pwsh -Command"},
	{names: "get-location|gl", posix: "pwd"},
}

const (
	// psFilters pass on what is piped into them.
	psFilters = "select-object|select|where-object|where|?|foreach-object|foreach|%|sort-object|sort|format-table|ft|" +
		"format-list|fl|format-wide|out-string|out-host|out-default|convertto-*|convertfrom-*|get-unique|more"
	psKeywords = "if|elseif|else|while|do|for|foreach|switch|try|catch|finally|function|param"
	// psTests are the operators and members whose result tells nothing of a value.
	psTests = "-eq|-ne|-gt|-ge|-lt|-le|-not|-and|-or|-is|-contains|-in|!*|[bool]*|*::isnullor*|*.length|*.count|" +
		"*.name|*.key|*.keys|*.startswith|*.endswith|*.contains|*::exists"
	// psOptions take a value that is no operand.
	psOptions = "-encoding|-erroraction|-ea|-totalcount|-head|-first|-tail|-last|-itemtype|-*groundcolor|-exclude|" +
		"-depth"
)

// statement translates one command of a pipeline.
func (r *psReader) statement(words []psWord, piped bool) string {
	var redirects, blocks strings.Builder
	var plain []psWord
	for i := 0; i < len(words); i++ {
		switch w := words[i]; {
		case w.kind == psBlock:
			blocks.WriteString("if :; then " + w.posix + "fi\n")
		case w.kind != psRedirect:
			plain = append(plain, w)
		case strings.HasSuffix(w.posix, "&1"):
			redirects.WriteString(" " + w.posix)
		case i+1 < len(words) && words[i+1].kind < psBlock:
			i++
			redirects.WriteString(" " + w.posix + words[i].posix)
		}
	}
	return "{ " + r.command(plain, piped) + "\n" + blocks.String() + "}" + redirects.String()
}

func (r *psReader) command(words []psWord, piped bool) (line string) {
	if len(words) == 0 || !r.spend(commandCost) {
		return ":"
	}
	if variables, value := assignment(words); variables != nil {
		r.nested(func() { line = "export " + variables[0] + `="$( ` + r.command(value, false) + "\n)\"" })
		for _, variable := range variables[1:] {
			line += "; " + variable + "=$" + variables[0]
		}
		return line
	}
	switch name := strings.ToLower(words[0].plain); {
	case words[0].kind == psExpression, name == "-not":
		return expression(words)
	case name == "&" || name == ".": // these run a command by its name
		return ": ; " + joinWords(words[1:])
	case piped && Among(name, psFilters):
		return filter(name, words)
	case name == "foreach" && len(words) == 2 && Among(words[1].posix, `"$( *)"`): // its variable outlives the brackets
		return words[1].posix[len(`"$( `) : len(words[1].posix)-len(`)"`)]
	case Among(name, psKeywords):
		return ": " + joinWords(words[1:])
	case anyWord(words, "-whatif"):
		return ":"
	}
	return program(words, piped)
}

// assignment splits `$a, $b = value` or `$a in value`. It returns no variables for any other statement.
func assignment(words []psWord) (variables []string, value []psWord) {
	for i, w := range words {
		if w.kind == psBare && Among(w.plain, "=|in") {
			return variables, words[i+1:]
		}
		variable, ok := strings.CutPrefix(strings.TrimSuffix(w.posix, `}"`), `"${`)
		if !ok || !syntax.ValidName(variable) {
			break
		}
		variables = append(variables, variable)
	}
	return nil, nil
}

// filter translates a cmdlet that works on what is piped into it.
func filter(name string, words []psWord) string {
	switch {
	case Among(name, "where*|?"): // any line may be left, so no file's name is certain
		return "sed -n p"
	case Among(name, "foreach*|%") && len(words) == 1: // its block follows
		return `PS__="$(cat)"`
	case !Among(name, "sort*") && anyWord(words, "name|key") && !anyWord(words, "value"):
		return "cut -d= -f1"
	}
	return "cat"
}

// program translates a cmdlet of the table, and leaves any other command as it is.
func program(words []psWord, piped bool) string {
	name := strings.ToLower(words[0].plain)
	if i := slices.IndexFunc(cmdlets[:], func(c cmdlet) bool { return Among(name, c.names) }); i >= 0 {
		return cmdlets[i].translate(words[1:], piped)
	}
	if strings.Contains(name, "-") { // a cmdlet and its parameters have no case, and the tables have them in lower
		words[0].posix = Quote(name)
		for i, w := range words {
			if w.kind == psBare && isFlag(w.plain) {
				words[i].posix = strings.ToLower(w.posix)
			}
		}
	}
	return joinWords(words)
}

// expression translates a statement that is a value, which PowerShell prints.
func expression(words []psWord) string {
	first := strings.ToLower(words[0].plain)
	_, argument, called := strings.Cut(words[0].posix, `"$(`)
	argument, _, _ = strings.Cut(argument, "\n") // the first statement in the brackets
	switch {
	case anyWord(words, psTests), Among(strings.ToLower(words[0].posix), "*split*[0]*"):
		return ": " + joinWords(words)
	case Among(first, "*environment]::getenvironmentvariables"):
		return "env"
	case called && Among(first, "*environment]::getenvironmentvariable"):
		return "printenv $(" + argument + "\n})"
	case called && Among(first, "*file]::readall*"):
		return `cat -- "$(` + argument + "\n})\""
	}
	return "echo " + joinWords(words)
}

func (c cmdlet) translate(args []psWord, piped bool) string {
	operands := psOperands(args, c.posix == "grep -iE")
	if len(operands) > 0 && Among(strings.ToLower(operands[0].plain), "env:*") && c.posix != "echo" {
		return c.onEnvironment(strings.Trim(operands[0].plain[len("env:"):], `\/`), anyWord(args, "-name"))
	}
	line := c.posix
	switch {
	case c.posix == "rm" && anyWord(args, "-r|-re*|-rf|/s"):
		line += " -r"
	case c.text && anyWord(args, "-append"):
		line += " -a"
	case c.posix == "grep -iE" && anyWord(args, "-quiet"):
		line += " -q"
	case c.posix == "grep -iE" && anyWord(args, "-notmatch"):
		line += " -v"
	case c.posix == "grep -iE" && anyWord(args, "-context"):
		line += " -C1"
	}
	switch {
	case c.text && len(operands) > 1:
		return "echo " + joinWords(operands[1:]) + " | " + line + " " + operands[0].posix
	case piped && len(operands) == 0 && c.posix == "echo":
		return "cat"
	case piped && len(operands) == 0:
		return "xargs " + line
	}
	return line + " " + joinWords(operands)
}

// onEnvironment translates a cmdlet that is given a path on the env: drive.
func (c cmdlet) onEnvironment(name string, namesOnly bool) string {
	switch {
	case c.posix == "rm":
		return "unset " + Quote(name)
	case namesOnly, c.posix != "ls" && c.posix != "cat --":
		return ":"
	case name == "" || strings.Contains(name, "*"):
		return "env"
	}
	return "printenv " + Quote(name)
}

// psOperands returns a cmdlet's operands in the order of a POSIX command: a pattern, then the path, then the rest.
func psOperands(args []psWord, searches bool) (operands []psWord) {
	var below psWord // the names that it is limited to
	leading := "-path|-literalpath|-filepath|-lp"
	if searches {
		leading = "-pattern"
	}
	for i := 0; i < len(args); i++ {
		parameter := strings.ToLower(args[i].plain)
		switch {
		case args[i].kind != psBare || !isFlag(parameter):
			operands = append(operands, args[i])
		case Among(parameter, psOptions+"|-context"):
			i++
		case Among(parameter, "-include|-filter") && i+1 < len(args):
			i++
			below = args[i]
		case Among(parameter, leading) && i+1 < len(args):
			i++
			operands = slices.Insert(operands, 0, args[i])
		}
	}
	switch {
	case below.posix == "":
	case len(operands) == 0:
		return []psWord{below}
	default:
		operands[0].posix += "/" + below.posix
	}
	return operands
}

func anyWord(words []psWord, choices string) bool {
	return slices.ContainsFunc(words, func(w psWord) bool { return Among(strings.ToLower(w.plain), choices) })
}

func joinWords(words []psWord) string {
	var line strings.Builder
	for _, w := range words {
		line.WriteString(w.posix + " ")
	}
	return line.String()
}

// startPowerShell follows the script that pwsh is given on its command line, or else on its input.
func (c *Command) startPowerShell() {
	words := c.Args
	for len(words) > 0 && isFlag(words[0]) {
		flag := strings.ToLower(words[0])
		if words = words[1:]; Among(flag, "-c|-com*") {
			break
		}
		if Among(flag, "-ex*|-ep|-w*") && len(words) > 0 { // these take a value
			words = words[1:]
		}
	}
	script := strings.Join(words, " ")
	if script == "" || script == "-" {
		script = c.Stdin()
	}
	child := c.process()
	c.within(child, func() { child.evalPowerShell(script) })
}

// startCmd follows cmd /c, whose commands for files are also PowerShell's aliases.
func (c *Command) startCmd() {
	script := strings.Join(c.Args[Index(c.Args, "/c|/C|//c|/k|/K")+1:], " ")
	if Among(strings.ToLower(script), "set|set *") && !strings.Contains(script, "=") {
		script = "env"
	}
	child := c.process()
	c.within(child, func() { child.evalPowerShell(strings.ReplaceAll(script, "%USERPROFILE%", "$HOME")) })
}
