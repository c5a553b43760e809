package shell

import (
	"path"
	"slices"
	"strings"
)

const parallelFlags = "-I|-j|-P|-n|-N|-L|-d|-E|-s|-a|-S|-C|-J|--arg-file|--max-args|--max-procs|--delimiter|--jobs|" +
	"--results|--result|--res|--joblog|--halt|--halt-on-error|--timeout|--delay|--retries|--colsep|--header|--env|" +
	"--sshlogin|--sshloginfile|--slf|--workdir|--wd|--tmpdir|--tagstring|--tag-string|--load|--memfree|--nice|--id|" +
	"--block|--block-size|--basefile|--bf|--return|--trc|--rpl|--profile|--max-lines|--max-replace-args|--termseq"

// parallel follows GNU parallel, which fills each item into a template and gives that to a shell.
// With no template, the items are the commands.
func (c *Command) parallel() {
	o := ParseLeading(c.Args, parallelFlags)
	template, lists := c.parallelLists(o)
	if o.Has("-q|--quote") {
		template = slices.Clone(template)
		for i, word := range template {
			template[i] = Quote(word)
		}
	}
	script := strings.Join(template, " ")
	if placeholder := o.Value("-I|--replace"); placeholder != "" {
		script = strings.ReplaceAll(script, placeholder, "{}")
	}
	child := c.process()
	child.in = ""
	c.within(child, func() {
		for _, item := range lists {
			switch {
			case o.Has("--dry-run|--dryrun"):
				c.Print(script + " " + item + "\n")
			case script == "":
				child.child().Eval(item)
			case c.walker.spend(len(script) + strings.Count(script, "{")*len(item)):
				child.child().Eval(fillTemplate(script, item))
			}
		}
	})
}

// parallelLists returns the template and the items of all lists: after :::, in files after ::::, or else the input.
func (c *Command) parallelLists(o Options) (template, items []string) {
	const separators = ":::|:::+|::::|::::+"
	start := Index(o.Operands, separators)
	if start < 0 {
		return o.Operands, splitLines(c.listInput(o))
	}
	inFiles := false
	for _, word := range o.Operands[start:] {
		switch {
		case Among(word, separators):
			inFiles = strings.HasPrefix(word, "::::")
		case inFiles:
			items = append(items, splitLines(c.ReadFile(word))...)
		default:
			items = append(items, word)
		}
	}
	return o.Operands[:start], items
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// fillTemplate puts item in the places of parallel's replacement strings, or else after the template.
func fillTemplate(template, item string) string {
	word, name := Quote(item), path.Base(item)
	if strings.HasPrefix(template, "{") { // in the command's place, the item is not quoted
		word = item
	}
	filled := strings.NewReplacer(
		"{}", word, "{1}", word, "{2}", word, "{3}", word, "{#}", "1", "{%}", "1",
		"{.}", Quote(strings.TrimSuffix(item, path.Ext(item))), "{/}", Quote(name),
		"{/.}", Quote(strings.TrimSuffix(name, path.Ext(name))), "{//}", Quote(path.Dir(item)),
	).Replace(template)
	if filled == template {
		return template + " " + word
	}
	return filled
}
