package rules

import (
	"cmp"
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
	{"sec serve", "`sec serve` lends this machine's key to others, so it is for the person"},
	{"sec rm -forget|--forget",
		"`sec rm --forget` stops a value from being masked or restored, so it is for the person"},
	{"sec rm|put|import|restore -force|--force",
		"--force drops a value that cannot be restored, so it is for the person"},
	{"sec bind -none|--none", "removing a binding hands commands the value itself, so it is for the person"},
	{"sops ~*sec_binding_*", "this changes where a bound value can go, so it is for the person"},
	{"sec hooks uninstall", "`sec hooks uninstall` removes the guard, so it is for the person"},
}

// sec judges the commands of sec itself.
func (j *judge) sec(c *shell.Command) {
	for _, p := range forThePerson {
		if c.Is(p.pattern) {
			j.refuse(secForThePerson, p.reason)
		}
	}
	if args, ok := c.Match("sec bind"); ok {
		j.secBind(c, shell.Parse(args, shell.SecValued))
	}
	if args, ok := c.Match("sec run"); ok && c.Wraps {
		j.secRun(c, shell.Parse(args, shell.SecValued))
	}
	// Without --shapes, the mask knows only what is stored.
	if c.Is("sec mask !--shapes") {
		c.Print(secretLines(c.Stdin()))
	} else if c.Is("sec mask") {
		j.each(c.Stdin(), func(s exposure) {
			if !c.Remote && isEnvFile(s.path) && hasShapelessSecret(s.path) {
				s.leak.Reason = s.what + " has a value that the mask would not know for a secret"
				c.Print(j.emit(s))
			}
		})
	}
}

// A Binding is what a `sec bind` asks for: that the value of a name goes to these hosts alone.
type Binding struct {
	Name  string
	Hosts []string
	// The rest chooses the store, as the working directory and the flags of these names do.
	Dir, Store, Env string
	User            bool
}

// secBind refuses to add a host to a binding. To bind a value that has none only narrows where it can go.
func (j *judge) secBind(c *shell.Command, o shell.Options) {
	if len(o.Operands) < 2 || j.Widens == nil || c.Remote {
		return
	}
	store, _ := c.Lookup("SEC_STORE")
	env, _ := c.Lookup("SEC_ENV")
	b := Binding{
		Name: o.Operands[0], Hosts: o.Operands[1:], Dir: c.Dir, User: o.Has("-user|--user"),
		Store: cmp.Or(o.Value("-store|--store"), store), Env: cmp.Or(o.Value("-env|--env"), env),
	}
	if b.Store != "" {
		b.Store = c.Path(b.Store)
	}
	if !shell.Known(b.Name+b.Dir+b.Store+b.Env) || j.Widens(b) {
		v := refusal(secForThePerson, "this could let a bound value go to a further host, so it is for the person")
		j.record(v.instead("Tell the person which host is needed. To see the hosts that it has:", "sec bind NAME"))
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
	return slices.Concat(j.Protected, []string{settings.UserFile()}, paths.States())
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
	for _, guard := range j.guards() {
		if guard = j.resolve(guard); guard != path && j.covers(path, guard) && files.Exists(guard) {
			j.refuseChange(guard)
		}
	}
}

// guards returns the files and folders that keep the hooks in force.
func (j *judge) guards() []string {
	guards := j.protected()
	for _, a := range j.Agents {
		guards = append(guards, a.SettingsFiles...)
	}
	return guards
}

func (j *judge) refuseChange(path string) {
	v := refusal(secForThePerson, j.short(path)+" is part of sec's guard, so only the person changes it")
	j.record(v.instead("Tell the person what to change. To see how the guard stands:", "sec doctor"))
}
