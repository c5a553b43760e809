package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Command is a program or a builtin that would run.
type Command struct {
	*Shell
	// Name is the program, without its folder.
	Name string
	Args []string
	// Inherited names the variables from outside the line that the arguments took in.
	Inherited []string
	// Wraps is set if the command only starts another, which is reported next.
	// Its Shell is then the one that the other runs in.
	Wraps bool
	// ForkBomb is set if this is a function that starts copies of itself without end.
	ForkBomb bool
	// Interactive is set if this is a shell that waits for whatever is typed into the line's own input.
	Interactive bool

	printed bool
}

// Print writes text to the standard output. A command that the Observer prints
// nothing for is taken to print something unknown.
func (c *Command) Print(text string) {
	c.printed = true
	c.write(c.out[1], text)
}

// simple follows NAME=value… program argument…. Its trace goes to stderr, which
// the command's own redirections do not affect.
func (sh *Shell) simple(assigns []*syntax.Assign, words, inherited []string, stderr *sink) {
	if len(words) > 0 && len(assigns) > 0 && words[0] != "read" {
		sh = sh.child()
	}
	for _, a := range assigns {
		value := sh.assign(a)
		sh.trace(stderr, value)
		if len(words) > 0 && HasSecret(value) {
			sh.Exported = Secrets(sh.Exported, value)
		}
	}
	if len(words) == 0 {
		return
	}
	sh.trace(stderr, words...)
	if body := sh.function(words[0]); body != nil {
		sh.callFunction(body, words)
		return
	}
	sh.inherited = inherited
	sh.Run(words)
	if words[0] == "read" && len(assigns) > 0 {
		delete(sh.variables, "IFS")
	}
}

func (sh *Shell) callFunction(body *syntax.Stmt, words []string) {
	for active := sh.calls; active != nil; active = active.caller {
		if active.name == words[0] {
			bomb := sh.forks > active.forks && sh.branches == active.branches
			sh.walker.Run(&Command{Shell: sh, Args: words[1:], ForkBomb: bomb})
			return
		}
	}
	params, caller := sh.params, sh.calls
	sh.params, sh.calls = words[1:], &call{words[0], sh.branches, sh.forks, caller}
	sh.block([]*syntax.Stmt{body})
	sh.params, sh.calls = params, caller
}

// Run follows the command that words make up.
func (sh *Shell) Run(words []string) {
	if len(words) == 0 || !sh.walker.spend(commandCost+len(words)) {
		return
	}
	if HasSecret(words[0]) {
		sh.walker.Load(sh, words[0])
		return
	}
	c := &Command{Shell: sh, Name: programName(words[0]), Args: words[1:], Inherited: sh.inherited}
	if strings.Contains(words[0], "/") {
		if _, written := sh.walker.files[sh.fileKey(sh.Path(words[0]))]; written {
			c.Name, c.Args = "sh", words
		}
	}
	if c.launch() {
		return
	}
	sh.walker.Run(c)
	if !c.builtin() && !c.printed {
		c.Print(c.output())
	}
}

// programName also drops the version of `npx vercel@latest`.
func programName(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.TrimSuffix(name, ".exe")
}
