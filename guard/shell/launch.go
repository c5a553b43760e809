package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// launch follows a command that starts others, and reports whether that is all it does.
func (c *Command) launch() bool {
	switch c.Name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish":
		c.startShell()
		return true
	case "pwsh", "powershell":
		c.startPowerShell()
		return true
	case "cmd":
		c.startCmd()
		return true
	case "xargs", "gxargs":
		c.xargs()
		return true
	case "parallel", "env_parallel", "sem":
		c.parallel()
		return true
	case "find", "gfind":
		c.find(parseFind(c.Args))
		return true
	case "fd", "fdfind":
		c.find(parseFd(c.Args))
		return true
	}
	if args, ok := c.Match("sec run|wrap"); ok {
		return c.sec(args)
	}
	for i := range wrappers {
		if args, ok := c.Match(wrappers[i].pattern); ok {
			return c.unwrap(&wrappers[i], args)
		}
	}
	return false
}

// within reports c as a wrapper, and then calls start in the process that it starts.
func (c *Command) within(child *Shell, start func()) {
	c.walker.Run(&Command{Shell: child, Name: c.Name, Args: c.Args, Inherited: c.Inherited, Wraps: true})
	c.walker.nested(start)
}

// unwrap follows the command that a wrapper starts, and reports whether there is one.
func (c *Command) unwrap(w *wrapper, args []string) bool {
	isEnv := Among(c.Name, "env|genv")
	if i := slices.Index(args, "-"); isEnv && i >= 0 && len(ParseLeading(args[:i], w.valued).Operands) == 0 {
		args = slices.Concat(args[:i], []string{"-i"}, args[i+1:]) // its older spelling
	}
	o, words := w.split(args)
	if o.Has(w.inert) {
		return false
	}
	if c.Name == "command" || c.Name == "builtin" { // these run in the shell itself
		c.walker.nested(func() { c.Run(words) })
		return true
	}
	child := c.wrapped(w, o, words)
	if isEnv && o.Has("-i|--ignore-environment") {
		child.Cleared, child.Exported, child.Loaded, child.parent = true, "", "", nil
	}
	if entrypoint := o.Value("--entrypoint"); entrypoint != "" {
		words = append([]string{entrypoint}, words...)
	}
	if w.traits&joins == 0 {
		words = child.exportLeading(words)
	}
	script := strings.TrimSpace(o.Value(w.script) + " " + strings.Join(words, " "))
	switch {
	case script == "" && w.traits&opensShell != 0:
		c.within(child, func() { child.runInput() })
	case script == "" && isEnv:
		c.Shell = child // it prints the environment that it made
		return false
	case script == "":
		return false
	case o.Has(w.script) || w.traits&joins != 0:
		c.within(child, func() { child.Eval(script) })
	default:
		c.within(child, func() { child.Run(words) })
	}
	return true
}

// split returns a wrapper's own options, and the words of the command that it starts.
func (w *wrapper) split(args []string) (o Options, words []string) {
	if w.traits&flagsAnywhere != 0 {
		o = Parse(args, w.valued)
	} else {
		o = parseOptions(args, w.valued+"|"+w.script, w.operands)
	}
	switch dashes := slices.Index(args, "--"); {
	case dashes >= 0 && w.traits&afterDashes != 0:
		return o, args[dashes+1:]
	case w.traits&afterDashes != 0:
		return o, nil
	case dashes >= 0 && w.traits&usualDashes != 0 && onlyFlags(args[:dashes]):
		return o, args[dashes+1:]
	}
	return o, o.Operands[min(w.operands, len(o.Operands)):]
}

// onlyFlags reports whether each of args is a flag, or could be the value of one.
func onlyFlags(args []string) bool {
	_, hasOperand := afterSubcommand(args, "")
	return !hasOperand
}

// wrapped returns the state that a wrapper starts words in: on which machine, and in which folder.
func (c *Command) wrapped(w *wrapper, o Options, words []string) *Shell {
	child := c.process()
	child.inherited = c.Inherited
	if w.traits&(onHost|inContainer) != 0 {
		child.Remote, child.Cleared, child.Loaded, child.Dir = true, false, "", elsewhere
		child.Via = slices.Concat(c.Via, c.Args[:max(0, len(c.Args)-len(words))], o.Values("-a|--app"))
		child.Exported = Secrets(o.Values("-e|--env")...)
	}
	if w.traits&onHost != 0 {
		child.Dir = c.walker.home
	}
	if dir := o.Value(w.chdir); dir != "" {
		child.Dir = child.Path(dir)
	}
	return child
}

// process returns the state of a program that the shell starts.
func (sh *Shell) process() *Shell {
	child := sh.child()
	child.tracing, child.params = false, nil
	return child
}

// exportLeading takes the NAME=value words off the front of a command.
func (sh *Shell) exportLeading(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		name, value, assigns := strings.Cut(words[0], "=")
		switch {
		case words[0] == "--":
		case assigns && syntax.ValidName(name):
			sh.Export(name, sh.walker.Assign(name, value))
		case assigns && strings.HasPrefix(name, Unknown): // env $(cat .env) …
			sh.Exported = Secrets(sh.Exported, value)
		default:
			return words
		}
	}
	return nil
}

func (c *Command) startShell() {
	child := c.process()
	operands := child.setOptions(c.Args)
	o := Parse(c.Args[:len(c.Args)-len(operands)], "")
	c.within(child, func() {
		switch {
		case o.Has("-n|--version|--help"):
		case o.Has("-c") && len(operands) > 0:
			child.params = operands[min(2, len(operands)):]
			child.Eval(operands[0])
		case o.Has("-s") || len(operands) == 0:
			if c.in == Unknown && !c.Remote {
				c.walker.Run(&Command{Shell: child, Name: c.Name, Wraps: true, Interactive: true})
			}
			child.params = operands
			child.runInput()
		default:
			child.params = operands[1:]
			child.runScript(child.ReadFile(operands[0]))
		}
	})
}

func (sh *Shell) runInput() {
	script := sh.Stdin()
	sh.in = Unknown
	sh.runScript(script)
}

// runScript takes a script that cannot be seen to use every secret that it is given.
func (sh *Shell) runScript(script string) {
	if strings.TrimSpace(script) == Unknown {
		sh.trace(sh.out[2], sh.Exported, sh.Loaded, Secrets(sh.params...))
	}
	if first, _, _ := strings.Cut(script, "\n"); !strings.HasPrefix(first, "#!") || strings.Contains(first, "sh") {
		sh.Eval(script)
	}
}
