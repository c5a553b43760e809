package shell

import (
	"cmp"
	"slices"
	"strings"
)

const xargsFlags = "-I|-J|-R|-S|-n|-L|-P|-d|-E|-s|-a|--arg-file|--max-args|--max-procs|--max-chars|--delimiter|" +
	"--process-slot-var"

// xargs follows a command that gets its arguments from the standard input.
func (c *Command) xargs() {
	o := ParseLeading(c.Args, xargsFlags)
	input, words := c.listInput(o), o.Operands
	if len(words) == 0 {
		words = []string{"echo"}
	}
	placeholder := xargsPlaceholder(o, c.Args[:len(c.Args)-len(o.Operands)])
	child := c.process()
	child.in = ""
	c.within(child, func() {
		if placeholder == "" {
			items := strings.Fields(input)
			if o.Has("-0|--null|-d|--delimiter") { // a name may have spaces
				ends := "\n\x00"
				if delimiter := o.Value("-d|--delimiter"); len(delimiter) == 1 {
					ends += delimiter
				}
				items = strings.FieldsFunc(input, func(r rune) bool { return strings.ContainsRune(ends, r) })
			}
			child.Run(slices.Concat(words, items))
			return
		}
		for line := range strings.Lines(strings.ReplaceAll(input, "\x00", "\n")) {
			child.runWith(words, placeholder, strings.TrimSpace(line))
		}
	})
}

// listInput returns the list that xargs or parallel reads, and prints it if they would.
func (c *Command) listInput(o Options) string {
	input := c.Stdin()
	if file := o.Value("-a|--arg-file"); file != "" {
		input = c.ReadFile(file)
	}
	if o.Has("-t|--verbose") {
		c.PrintErr(input)
	}
	return input
}

// xargsPlaceholder returns the text that stands for an item, or "". The value of -i and --replace is optional.
func xargsPlaceholder(o Options, flags []string) string {
	for _, flag := range flags {
		if placeholder, ok := strings.CutPrefix(flag, "-i"); ok {
			return cmp.Or(placeholder, "{}")
		}
	}
	if o.Has("-i|--replace") {
		return cmp.Or(o.Value("-I|--replace"), "{}")
	}
	return o.Value("-I|-J")
}

// runWith runs words with item in the placeholder's places.
func (sh *Shell) runWith(words []string, placeholder, item string) {
	words = slices.Clone(words)
	for i, word := range words {
		if !sh.walker.spend(len(word) + strings.Count(word, placeholder)*len(item)) {
			return
		}
		words[i] = strings.ReplaceAll(word, placeholder, item)
	}
	sh.Run(words)
}
