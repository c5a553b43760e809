package shell

import (
	"slices"
	"strings"
)

// xargs follows a command that gets its arguments from the standard input.
func (c *Command) xargs() {
	o := ParseLeading(c.Args, "-I|-J|-n|-L|-P|-j|-d|-E|-s|-a|--arg-file|--max-args|--max-procs|--delimiter|--jobs")
	input, words := c.Stdin(), o.Operands
	if file := o.Value("-a|--arg-file"); file != "" {
		input = c.ReadFile(file)
	}
	if i := slices.Index(words, ":::"); i >= 0 {
		input, words = strings.Join(words[i+1:], "\n"), words[:i]
	}
	if len(words) == 0 {
		words = []string{"echo"}
	}
	placeholder := o.Value("-I|-J")
	if placeholder == "" && (o.Has("-i|--replace") || c.Name == "parallel" && strings.Contains(strings.Join(words, " "), "{}")) {
		placeholder = "{}"
	}
	child := c.process()
	child.in = ""
	c.within(child, func() {
		if o.Has("-t|--verbose") {
			c.PrintErr(input)
		}
		if placeholder == "" {
			child.Run(slices.Concat(words, strings.Fields(input)))
			return
		}
		for line := range strings.Lines(input) {
			child.runWith(words, placeholder, strings.TrimSpace(line))
		}
	})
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

// A search is what the arguments of find ask for.
type search struct {
	roots, names []string
	narrowed     bool // by something other than a name
	commands     [][]string
}

func parseFind(args []string) (s search) {
	for len(args) > 0 && Among(args[0], "-H|-L|-P|-E|-x") {
		args = args[1:]
	}
	for ; len(args) > 0 && !isFlag(args[0]) && args[0] != "(" && args[0] != "!"; args = args[1:] {
		s.roots = append(s.roots, args[0])
	}
	if len(s.roots) == 0 {
		s.roots = []string{"."}
	}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case Among(arg, "-exec|-execdir|-ok|-okdir"):
			command := args[i+1:]
			if end := slices.IndexFunc(command, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
				command = command[:end]
			}
			s.commands = append(s.commands, command)
			i += len(command) + 1
		case arg == "-delete":
			s.commands = append(s.commands, []string{"rm", "{}"})
		case Among(arg, "-name|-iname") && i+1 < len(args):
			excluded := i > 0 && Among(args[i-1], "!|-not") || i+3 < len(args) && args[i+2] == "-prune" && args[i+3] == "-o"
			if i++; !excluded {
				s.names = append(s.names, args[i])
			}
		case arg == "-type" && i+1 < len(args) && args[i+1] == "l", arg == "-mindepth" && i+1 < len(args) && args[i+1] != "1":
			s.narrowed = true
		case isFlag(arg) && !Among(arg, "-type|-mindepth|-maxdepth|-depth|-xdev|-mount|-print|-print0|-o|-or|-a|-not|-prune"):
			s.narrowed = s.narrowed || i == 0 || !Among(args[i-1], "!|-not")
		}
	}
	if len(s.names) == 0 && slices.Contains(args, "-maxdepth") {
		s.names = []string{"*"}
	}
	return s
}

// parseFd reads fd's pattern, a regular expression, as the name that it most likely means.
func parseFd(args []string) search {
	s := search{roots: []string{"."}}
	if i := slices.IndexFunc(args, func(arg string) bool { return Among(arg, "-x|--exec|-X|--exec-batch") }); i >= 0 {
		s.commands, args = [][]string{append(slices.Clone(args[i+1:]), "{}")}, args[:i]
	}
	o := Parse(args, "-e|--extension|-t|--type|-E|--exclude|-d|--max-depth")
	name := strings.NewReplacer("^", "", "$", "", `\`, "").Replace(o.Operand(0))
	if s.names = []string{name}; o.Has("-e|--extension") {
		s.names[0] = "*." + o.Value("-e|--extension")
	} else if name == "" || name == "." {
		s.names[0] = Unknown
	}
	if len(o.Operands) > 1 {
		s.roots = o.Operands[1:]
	}
	return s
}

// find follows each -exec with a pattern for what may be found, and otherwise prints those patterns.
// The pattern ** stands for everything, at any depth.
func (c *Command) find(s search) {
	if len(s.names) == 0 {
		s.names = []string{"**"}
	}
	child := c.process()
	c.within(child, func() {
		for _, root := range s.roots {
			if s.narrowed {
				root += "/" + Unknown
			}
			for _, name := range s.names {
				if !c.walker.spend(commandCost) {
					return
				}
				if len(s.commands) == 0 {
					c.Print(root + "/" + name + "\n")
				}
				for _, command := range s.commands {
					child.runWith(command, "{}", root+"/"+name)
				}
			}
		}
	})
}
