package shell

import (
	"slices"
	"strings"
)

// A search is what the arguments of find ask for.
type search struct {
	roots, names []string
	narrowed     bool // by something other than a name
	commands     [][]string

	// expression is in find's words, and tells what is found on the disk.
	expression []string
}

// Deleters are the programs that delete the files which they are given.
const Deleters = "rm|grm|unlink|shred|srm"

func deleteCommand() []string { return []string{"rm", "{}"} }

// commandAt returns the command that starts with the first of words, and ends as one of -exec does.
func commandAt(words []string) []string {
	if end := Index(words, ";|+"); end >= 0 {
		return words[:end]
	}
	return words
}

func commandsIn(words []string) (commands [][]string) {
	for i := 0; i < len(words); i++ {
		if words[i] == "-delete" {
			commands = append(commands, deleteCommand())
		} else if Among(words[i], execWords) {
			commands = append(commands, commandAt(words[i+1:]))
			i += len(commands[len(commands)-1]) + 1
		}
	}
	return commands
}

const execWords = "-exec|-execdir|-ok|-okdir"

// findsAll lists the words of find that leave nothing out that matters.
const findsAll = "-type|-mindepth|-maxdepth|-depth|-xdev|-mount|-print|-print0|-o|-or|-a|-not|-prune|-delete"

func parseFind(args []string) (s search) {
	for len(args) > 0 && Among(args[0], "-H|-L|-P|-E|-x") {
		args = args[1:]
	}
	for ; len(args) > 0 && !Among(args[0], "-*|(|!"); args = args[1:] {
		s.roots = append(s.roots, args[0])
	}
	if len(s.roots) == 0 {
		s.roots = []string{"."}
	}
	s.expression, s.commands = args, commandsIn(args)
	word := Options{Operands: args}.Operand
	for i := 0; i < len(args); i++ {
		negated := i > 0 && Among(args[i-1], "!|-not")
		switch arg, value := args[i], word(i+1); {
		case Among(arg, execWords):
			i += len(commandAt(args[i+1:])) + 1
		case Among(arg, "-name|-iname") && value != "":
			pruned := word(i+2) == "-prune" && word(i+3) == "-o"
			if i++; !negated && !pruned {
				s.names = append(s.names, value)
			}
		case arg == "-type" && value == "l", arg == "-mindepth" && value != "1":
			s.narrowed = true
		case isFlag(arg) && !Among(arg, findsAll) && !negated:
			s.narrowed = true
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
	if i := Index(args, "-x|--exec|-X|--exec-batch"); i >= 0 {
		s.commands, args = [][]string{append(slices.Clone(args[i+1:]), "{}")}, args[:i]
	}
	o := Parse(args, "-e|--extension|-t|--type|-E|--exclude|-d|--max-depth|-S|--size|"+fdAges)
	s.expression = fdExpression(o)
	for _, command := range s.commands {
		s.expression = slices.Concat(s.expression, []string{"-exec"}, command, []string{";"})
	}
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

const fdAges = "--changed-before|--changed-within|--change-*-than|--older|--newer"

// fdExpression says in find's words what fd looks for. It does not know which files git ignores.
func fdExpression(o Options) []string {
	words := []string{"-mindepth", "1"}
	if depth := o.Value("-d|--max-depth"); depth != "" {
		words = append(words, "-maxdepth", depth)
	}
	skipped := o.Values("-E|--exclude")
	if !o.Has("-H|--hidden|-u|--unrestricted") {
		skipped = append(skipped, ".*")
	}
	for _, name := range skipped {
		words = append(words, "-name", name, "-prune", "-o")
	}
	switch name := o.Operand(0); {
	case o.Has("-g|--glob"):
		words = append(words, "-iname", name)
	case strings.HasPrefix(name, "^"):
		words = append(words, "-iregex", ".*/(?:"+name[1:]+")[^/]*")
	default:
		words = append(words, "-iregex", ".*/[^/]*(?:"+name+")[^/]*")
	}
	if extensions := o.Values("-e|--extension"); len(extensions) > 0 {
		words = append(words, "-iregex", `.*\.(?:`+strings.Join(extensions, "|")+")")
	}
	var kinds []string
	for _, kind := range o.Values("-t|--type") {
		switch {
		case Among(kind, "e|empty"):
			words = append(words, "-empty")
		case Among(kind, "x|executable"):
			words = append(words, "-executable")
		case kind != "":
			kinds = append(kinds, kind[:1])
		}
	}
	if kinds != nil { // any of them
		words = append(words, "-type", strings.Join(kinds, ","))
	}
	if size := o.Value("-S|--size"); size != "" {
		words = append(words, "-size", strings.NewReplacer("m", "M", "g", "G", "b", "c").Replace(size))
	}
	return words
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
			folder := root
			if s.narrowed {
				folder += "/" + Unknown
			}
			for _, name := range s.names {
				if !c.walker.spend(commandCost) {
					return
				}
				if len(s.commands) == 0 {
					c.Print(folder + "/" + name + "\n")
				}
				for _, command := range s.commands {
					child.runWith(command, "{}", folder+"/"+name)
				}
			}
			if len(s.commands) > 0 || c.OutputIsUsed() {
				c.findOnDisk(child, s, root)
			}
		}
	})
}

// findOnDisk follows each action with those files at or below root that the Observer would not have missed.
func (c *Command) findOnDisk(child *Shell, s search, root string) {
	folder := c.Path(root)
	if c.Remote || !Known(folder) {
		return
	}
	e := parseFindExpression(c.Shell, s.expression)
	relative := func(path string) string { return strings.TrimPrefix(path[len(folder):], "/") }
	for action, command := range e.actions {
		matches := func(path string) bool {
			isTop := path == folder && Among(root, ".|..|./|../") // which rm refuses
			return !isTop && c.walker.spend(len(s.expression)) && e.reaches(action, root, relative(path), path)
		}
		deletes := len(command) > 0 && Among(programName(command[0]), Deleters)
		if findsEverything := s.names[0] == "**" && !s.narrowed; findsEverything && deletes {
			continue // which has been judged as the loss of the folder
		}
		for _, found := range c.walker.Below(folder, deletes, matches) {
			if found = strings.TrimSuffix(root+"/"+relative(found), "/"); command == nil {
				c.Print(found + "\n")
			} else {
				child.runWith(command, "{}", found)
			}
		}
	}
}
