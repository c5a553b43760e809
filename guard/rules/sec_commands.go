package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/internal/settings"
)

var forThePerson = [...]struct{ pattern, reason string }{
	{"sec get", "`sec get` shows a value, so it is for the person"},
	{"sec bypass", "`sec bypass` lifts the guard, so it is for the person"},
	{"sec hooks uninstall", "`sec hooks uninstall` removes the guard, so it is for the person"},
}

// sec judges the commands of sec itself.
func (j *judge) sec(c *shell.Command) {
	for _, p := range forThePerson {
		if c.Is(p.pattern) {
			j.refuse(secForThePerson, p.reason)
		}
	}
	if args, ok := c.Match("sec run"); ok && c.Wraps {
		j.secRun(c, shell.Parse(args, shell.SecValued))
	}
	// Without --shapes, the mask knows only what is stored.
	if c.Is("sec mask !--shapes") {
		c.Print(secretLines(c.Stdin()))
	}
}

// secRun sets the variables that sec run injects, and refuses a use of one outside it.
func (j *judge) secRun(c *shell.Command, o shell.Options) {
	inject := func(name string) string {
		s := variableSecret(name)
		s.masked = true
		s.leak.Reason = "this would print a part of " + s.what + ", or a changed form, which the mask cannot recognise"
		return j.mark(s)
	}
	var names []string
	for _, value := range o.Values("-s|--s|-file|--file") {
		name, _, _ := strings.Cut(value, "=")
		names = append(names, name)
		c.Export(name, inject(name))
	}
	all := o.Has("-all|--all")
	if all {
		c.Loaded = shell.Secrets(c.Loaded, inject("NAME"))
	}
	for _, name := range c.Inherited {
		injected := slices.Contains(names, name) || all && secret.Sounds(name)
		if injected && syntax.ValidName(name) {
			name = shown(name)
			v := refusal(secRunExpandedEarly,
				"your shell expands $"+name+" before sec run sets it, so the command gets nothing")
			j.record(v.instead("", strings.ReplaceAll(v.Instead, "NAME", name)))
		}
	}
}

// injectors are the wrappers, other than sec, that put secrets into a command's environment.
const injectors = "op|doppler|infisical|bws|railway|teller|varlock|esc|aws-vault|chamber|envchain|sops|dotenv|" +
	"dotenvx|dotenv-cli|env-cmd|godotenv"

func (j *judge) injected(c *shell.Command) {
	if shell.Among(c.Name, injectors+"|sec") { // their arguments say which environment the command gets
		c.Via = slices.Concat(c.Via, c.Args)
	}
	if shell.Among(c.Name, injectors) {
		s := environmentSecret(dumpEnvironment, "`"+c.Name+"`")
		s.what = "what `" + c.Name + "` injects"
		c.Exported = shell.Secrets(c.Exported, j.mark(s))
	}
}

// protected returns the files and folders of the guard. The state folder has the audit log and the memory.
func (j *judge) protected() []string {
	return append(slices.Clone(j.Protected), settings.UserFile(), paths.State())
}

// touch refuses any change to a file of the guard.
func (j *judge) touch(path string) {
	real := j.resolve(path)
	isGuard := func(guard string) bool {
		return j.within(guard, path) || j.within(j.resolve(guard), real)
	}
	isSettings := j.same(filepath.Base(path), settings.ProjectFile) ||
		j.same(filepath.Base(real), settings.ProjectFile)
	if isSettings || slices.ContainsFunc(j.protected(), isGuard) {
		j.refuseChange(path)
	}
}

// touchBelow is touch for a removal, which also takes along what lies below the path.
func (j *judge) touchBelow(path string) {
	j.touch(path)
	guards := j.protected()
	for _, a := range j.Agents {
		guards = append(guards, a.SettingsFiles...)
	}
	for _, guard := range guards {
		if guard = j.resolve(guard); guard != path && j.covers(path, guard) && files.Exists(guard) {
			j.refuseChange(guard)
		}
	}
}

func (j *judge) refuseChange(path string) {
	v := refusal(secForThePerson, j.short(path)+" is part of sec's guard, so only the person changes it")
	j.record(v.instead("Tell the person what to change. To see how the guard stands:", "sec doctor"))
}
