package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A search is what the arguments of find ask for.
type search struct {
	roots, names []string
	narrowed     bool // by something other than a name
	commands     [][]string

	// The rest tells what is found on the disk. spared are patterns of names, and sparedPaths of whole paths.
	spared, sparedPaths []string
	kind                string
	maxDepth            int
	anyCase             bool
}

// finds reports whether the search finds a path, which is relative to root.
func (s search) finds(root, relative string, isFolder bool) bool {
	parts := strings.Split(relative, "/")
	name := parts[len(parts)-1]
	switch {
	case s.maxDepth > 0 && len(parts) > s.maxDepth:
		return false
	case s.kind == "f" && isFolder, s.kind == "d" && !isFolder:
		return false
	case slices.ContainsFunc(parts, func(part string) bool { return s.isNamed(part, s.spared) }):
		return false
	case Among(strings.TrimSuffix(root, "/")+"/"+relative, strings.Join(s.sparedPaths, "|")):
		return false
	}
	return s.isNamed(name, s.names)
}

func (s search) isNamed(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if s.anyCase {
			pattern, name = strings.ToLower(pattern), strings.ToLower(name)
		}
		matched, _ := path.Match(pattern, name)
		return matched
	})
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
				s.names, s.anyCase = append(s.names, value), s.anyCase || arg == "-iname"
			} else {
				s.spared = append(s.spared, value)
			}
		case Among(arg, "-path|-wholename") && negated:
			s.sparedPaths = append(s.sparedPaths, value)
		case arg == "-maxdepth":
			s.maxDepth, _ = strconv.Atoi(value)
		case arg == "-type" && value != "l" && !negated:
			s.kind = value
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
			names := s.names
			if s.narrowed {
				root += "/" + Unknown
			} else if len(s.commands) > 0 || c.out[1] != c.transcript {
				names = slices.Concat(names, c.foundBelow(s, root))
			}
			for _, name := range names {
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

// foundBelow returns what the Observer knows a search by name to find in the folders below root, relative to it.
func (c *Command) foundBelow(s search, root string) (found []string) {
	folder := c.Path(root)
	if c.Remote || !Known(folder) || s.names[0] == "**" {
		return nil
	}
	relative := func(path string) string { return strings.TrimPrefix(path[len(folder):], "/") }
	matches := func(path string, isFolder bool) bool { return s.finds(root, relative(path), isFolder) }
	for _, path := range c.walker.Below(c.Shell, folder, matches) {
		found = append(found, relative(path))
	}
	return found
}
