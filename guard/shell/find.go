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
}

// findsAll lists the words of find that leave nothing out that matters.
const findsAll = "-type|-mindepth|-maxdepth|-depth|-xdev|-mount|-print|-print0|-o|-or|-a|-not|-prune"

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
	word := Options{Operands: args}.Operand
	for i := 0; i < len(args); i++ {
		negated := i > 0 && Among(args[i-1], "!|-not")
		switch arg, value := args[i], word(i+1); {
		case Among(arg, "-exec|-execdir|-ok|-okdir"):
			command := args[i+1:]
			if end := Index(command, ";|+"); end >= 0 {
				command = command[:end]
			}
			s.commands = append(s.commands, command)
			i += len(command) + 1
		case arg == "-delete":
			s.commands = append(s.commands, []string{"rm", "{}"})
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
