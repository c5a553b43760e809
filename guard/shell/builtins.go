package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtin follows a command that changes the shell, and reports whether c is one.
func (c *Command) builtin() bool {
	switch c.Name {
	case "cd", "pushd", "popd":
		c.changeDir()
	case "set":
		if rest := c.setOptions(c.Args); len(rest) > 0 {
			c.params = rest
		}
	case "setopt", "unsetopt":
		if slices.Contains(c.Args, "xtrace") {
			c.tracing = c.Name == "setopt"
		}
	case "shift":
		c.params = c.params[min(1, len(c.params)):]
	case "unset":
		for _, name := range Parse(c.Args, "").Operands {
			c.set(name)
		}
	case "export", "declare", "typeset", "local", "readonly":
		c.declareWords()
	case "read", "mapfile", "readarray":
		c.read()
	case "eval":
		c.Eval(strings.Join(c.Args, " "))
	case "source", ".":
		if len(c.Args) > 0 {
			c.Eval(c.ReadFile(c.Args[0]))
		}
	case "trap":
		if sh, o := c.Shell, Parse(c.Args, ""); len(o.Operands) > 1 {
			sh.walker.traps = append(sh.walker.traps, func() { sh.Eval(o.Operands[0]) })
		}
	case "printf":
		o := ParseLeading(c.Args, "-v")
		if text := c.walker.printf(o.Operands); o.Has("-v") {
			c.set(o.Value("-v"), text)
		} else {
			c.Print(text)
		}
	case ":", "true", "false", "test", "[", "[[":
	default:
		return false
	}
	return true
}

func (c *Command) changeDir() {
	from, to := c.Dir, Parse(c.Args, "").Operand(0)
	switch {
	case c.Name == "popd" && len(c.dirStack) > 0:
		last := len(c.dirStack) - 1
		to, c.dirStack = c.dirStack[last], c.dirStack[:last:last]
	case c.Name == "pushd":
		c.dirStack = append(c.dirStack, from)
	case to == "-" || c.Name == "popd":
		to = c.Get("OLDPWD")
	case len(c.Args) == 0:
		to = c.Get("HOME")
	}
	c.Dir = c.Path(to)
	c.set("OLDPWD", from)
}

// setOptions reads the options of set or of a shell, and returns the operands after them.
func (sh *Shell) setOptions(args []string) []string {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--" || arg == "-":
			return args[i+1:]
		case arg == "" || arg[0] != '-' && arg[0] != '+':
			return args[i:]
		case Among(arg, "--rcfile|--init-file"):
			i++
		case strings.HasPrefix(arg, "--"):
			sh.tracing = sh.tracing || arg == "--xtrace"
		default:
			names := strings.Contains(arg, "x")
			if strings.ContainsAny(arg, "oO") && i+1 < len(args) {
				i++
				names = names || args[i] == "xtrace"
			}
			if names {
				sh.tracing = arg[0] == '-'
			}
		}
	}
	return nil
}

func (c *Command) declareWords() {
	o := Parse(c.Args, "")
	for _, word := range o.Operands {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case !syntax.ValidName(name):
			if HasSecret(word) {
				c.walker.Load(c.Shell, word)
			}
		case c.Name == "export" || o.Has("-x"):
			if !assigns {
				value = c.Get(name)
			}
			c.Export(name, value)
		case assigns:
			c.set(name, value)
		}
	}
}

// read gives each variable all that it could get of the input.
func (c *Command) read() {
	o := Parse(c.Args, "-a|-d|-i|-n|-N|-p|-u")
	names := append(o.Operands, o.Values("-a")...)
	if len(names) == 0 {
		names = []string{"REPLY", "MAPFILE"}
	}
	input := strings.TrimSuffix(c.Stdin(), "\n")
	if c.Name != "read" {
		c.set(names[0], strings.Split(input, "\n")...)
		return
	}
	c.walker.reads++
	line, others, _ := strings.Cut(input, "\n")
	rest := Unknown + Secrets(input)
	if separator, _ := c.Lookup("IFS"); len(names) > 1 && separator != "" {
		line = Unknown + Secrets(Before(input, separator[:1]))
	} else if len(names) > 1 {
		line = rest
	} else if HasSecret(others) {
		line = input
	}
	for _, name := range names {
		if o.Has("-s") {
			line = c.walker.Assign("PASSWORD", Unknown)
		}
		c.set(name, line)
		line = rest
	}
}

// output returns what a program prints, for those whose output is used to build other commands.
func (c *Command) output() string {
	first := ParseLeading(c.Args, "").Operand(0)
	switch c.Name {
	case "echo", "print":
		args := c.Args
		for len(args) > 0 && Among(args[0], "-n|-e|-E|-ne|-en|-r") {
			args = args[1:]
		}
		return strings.Join(args, " ") + "\n"
	case "pwd":
		return c.Dir + "\n"
	case "dirname":
		return path.Dir(first) + "\n"
	case "basename":
		return path.Base(first) + "\n"
	case "realpath", "readlink":
		return c.Path(first) + "\n"
	case "ls":
		if names := Parse(c.Args, "").Operands; len(names) > 0 {
			return strings.Join(names, "\n") + "\n"
		}
		return "*\n"
	case "wc":
		return Number + "\n"
	case "mktemp":
		return "/tmp/" + Unknown + "\n"
	}
	return Unknown + "\n"
}
