package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

func (j *judge) cut(c *shell.Command) {
	o := shell.Parse(c.Args, "-d|--delimiter|-f|--fields|-c|-b|--characters|--bytes")
	text, separator := input(c, o.Operands), o.Value("-d|--delimiter")
	if o.Value("-f|--fields") == "1" && separator != "" && !o.Has("--complement") {
		c.Print(secretLines(shell.Before(text, separator)))
	} else {
		c.Print(j.garbled(text))
	}
}

func (j *judge) sed(c *shell.Command) {
	o := shell.Parse(c.Args, "-e|--expression|-f|--file")
	if o.Has("-i") && o.Operand(0) == "" && len(o.Operands) > 0 { // BSD's -i ''
		o.Operands = o.Operands[1:]
	}
	scripts, files := program(o, "-e|--expression|-f|--file")
	if o.Has("-i|--in-place") {
		j.editInPlace(c, files, strings.Join(scripts, "\n"))
		return
	}
	script, selection := strings.Join(scripts, "\n"), ""
	if o.Has(sedQuietFlags) && !o.Has(sedNullFlags) {
		selection = sedSelection(script)
	}
	c.Print(substituted(j.selected(c, files, selection), script, sedDialect(c)))
	c.Print(shell.Secrets(scripts...))
}

// selected is input for a filter that prints only from the lines that a pattern matches, or from any if it is "".
func (j *judge) selected(c *shell.Command, files []string, pattern string) string {
	if pattern == "" {
		return input(c, files)
	}
	return j.searched(c, search{lineTest: lineTest{pattern: pattern}, rule: readSecretFile, onDisk: !c.Remote}, files)
}

// sedSelection returns the pattern of a script that is just /PATTERN/p or s/PATTERN/…/p, or else "".
func sedSelection(script string) string {
	command, substitutes := strings.CutPrefix(script, "s")
	if command == "" || strings.ContainsAny(script, ";\n") {
		return ""
	}
	parts := strings.Split(command[1:], command[:1])
	prints := len(parts) == 2 && parts[1] == "p"
	if prints || substitutes && len(parts) == 3 {
		return parts[0]
	}
	return ""
}

// awkSelection returns the pattern of a program that is just /PATTERN/ or $1=="NAME", with at most one action.
func awkSelection(script string) string {
	condition, action, _ := strings.Cut(script, "{")
	if shell.Among(action, "*{*|*getline*") || strings.TrimSpace(action[strings.IndexByte(action, '}')+1:]) != "" {
		return ""
	}
	if parts := strings.Split(strings.TrimSpace(condition), "/"); len(parts) == 3 && parts[0]+parts[2] == "" {
		return parts[1]
	}
	quoted, ok := strings.CutPrefix(strings.ReplaceAll(condition, " ", ""), `$1=="`)
	if name := leadingName(quoted); ok && quoted == name+`"` {
		return name
	}
	return ""
}

// canary stands in for a value while a substitution is tried out.
const canary = "Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9"

// maxTriedLine is the length of the longest line on which substitutions are tried out.
const maxTriedLine = 512

// substituted returns the secrets of text that survive the s commands of a sed script.
func substituted(text, script string, d dialect) string {
	if text = secretLines(text); !shell.HasSecret(text) {
		return text
	}
	edits := substitutions(script, d)
	var kept strings.Builder
	for line := range strings.Lines(text) {
		sample := strings.ReplaceAll(strings.TrimSuffix(line, "\n"), shell.Unknown+":", "name: ")
		sample = strings.ReplaceAll(sample, shell.Unknown, "NAME")
		for _, n := range shell.Marks(shell.Secrets(line)) {
			sample = strings.ReplaceAll(sample, shell.Mark(n), canary)
		}
		for _, edit := range edits {
			sample = edit(sample[:min(len(sample), 2*maxTriedLine)])
		}
		if len(line) > maxTriedLine || strings.Contains(sample, "Zq") || strings.Contains(sample, "q9") {
			kept.WriteString(line)
		}
	}
	return shell.Unknown + "\n" + kept.String()
}

// maxSubstitutions is more than anyone writes to hide values.
const maxSubstitutions = 8

// substitutions reads the s commands of a script, up to the first command that may print.
func substitutions(script string, d dialect) (edits []lineEdit) {
	changes, _ := changesOf(script)
	for _, c := range changes {
		if c.deletes {
			continue
		}
		edit := c.compile(d)
		if edit == nil || len(edits) == maxSubstitutions {
			break
		}
		edits = append(edits, edit)
	}
	return edits
}

func (j *judge) awk(c *shell.Command) {
	o := shell.Parse(c.Args, "-F|-v|-f|-i")
	scripts, files := program(o, "-f")
	if o.Value("-i") == "inplace" {
		j.editInPlace(c, files, "")
		return
	}
	script := strings.Join(scripts, "\n")
	if strings.Contains(script, "ENVIRON") {
		j.code(c, script, awk, nil)
	}
	separator := strings.Trim(o.Value("-F"), "[] *")
	if _, after, ok := strings.Cut(strings.ReplaceAll(script, " ", ""), `FS="`); ok {
		separator, _, _ = strings.Cut(after, `"`)
	}
	selection := awkSelection(script)
	if o.Has("-v") { // which could make one record of the whole file
		selection = ""
	}
	text := j.selected(c, files, selection)
	switch printedOfInput(script) {
	case noField:
		text = ""
	case firstField:
		text = shell.Before(text, cmp.Or(separator, " "))
	}
	c.Print(secretLines(text) + shell.Secrets(script) + printedVariables(o, script))
}

// printedVariables returns the secrets given by -v whose names follow a print.
func printedVariables(o shell.Options, script string) (marks string) {
	_, printed, _ := strings.Cut(script, "print")
	for _, assignment := range o.Values("-v") {
		if name, value, _ := strings.Cut(assignment, "="); slices.Contains(variableNames(printed), name) {
			marks += shell.Secrets(value)
		}
	}
	return marks
}

// A lineShare is how much of each line an awk program prints.
type lineShare int

const (
	noField lineShare = iota
	firstField
	anyField
)

func printedOfInput(script string) (share lineShare) {
	if !strings.HasSuffix(strings.TrimSpace(script), "}") { // a lone pattern prints the line
		return anyField
	}
	tokens := tokenize(script, awk)
	inAction := false
	for i := 0; i < len(tokens); i++ {
		t, next := tokens[i], tokens.text(i+1)
		switch {
		case t.literal:
		case t.text == "{" || t.text == "}":
			inAction = t.text == "{" || t.parent >= 0
		case !inAction:
		case shell.Among(t.text, "length|if") && next == "(":
			i = tokens[i+1].partner
		case t.text == "print" && shell.Among(next, "}|;"):
			return anyField
		case t.text == "$1":
			share = firstField
		case strings.HasPrefix(t.text, "$") && !shell.Among(next, "==|!=|?|~|="):
			return anyField
		}
	}
	return share
}
