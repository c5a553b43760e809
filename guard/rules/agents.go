package rules

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"

	"github.com/sec/sec/guard/shell"
)

// An Agent is what the rules need to know of one coding agent to keep sec's
// hooks in it in force. Names, keys and patterns may use * and |, as for [shell.Among].
type Agent struct {
	// Programs are the names that the client is started by. Its arguments are prose, not subcommands.
	Programs []string
	// Folders maps the variables that lead to the client's folders, or to its project, to their absolute values.
	Folders map[string]string
	// SettingsFiles are absolute, and hold sec's hooks among other things. One that ends in .toml
	// is TOML, and any other is JSON, with or without comments. An edit must leave the hooks in force.
	SettingsFiles []string
	// HookWords mark the settings that sec installed: each has one of them in its key or its value.
	HookWords []string
	// OffSwitches are the keys of settings that can turn hooks off, with dots
	// between their parts: "features.hooks". All that lies below a key counts with it.
	OffSwitches []string
	// SteeringVariables turn hooks off or replace sec's wrappers. They may not be set anywhere: in
	// the settings, on a command line or in a start-up file. One that has other uses, such
	// as BASH_ENV, belongs in OffSwitches, under its key.
	SteeringVariables []string
	// RefusedCommands take the hooks out, or start the client without them.
	// They are patterns for [shell.Command.Match].
	RefusedCommands []string
}

// secVariables say where sec's hooks look for the key, the stores and the bypass file.
const secVariables = "HOME|XDG_CONFIG_HOME|XDG_STATE_HOME|SOPS_AGE_KEY_FILE|SEC_*"

func amongAny(word string, choices []string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return shell.Among(word, choice) })
}

func (j *judge) isAgentProgram(name string) bool {
	return slices.ContainsFunc(j.Agents, func(a Agent) bool { return amongAny(name, a.Programs) })
}

func (j *judge) agentFolder(variable string) (folder string, ok bool) {
	for _, a := range j.Agents {
		if folder, ok := a.Folders[variable]; ok {
			return folder, true
		}
	}
	return "", false
}

// agentCommand refuses the commands of a client that take sec's hooks out.
func (j *judge) agentCommand(c *shell.Command) {
	for _, a := range j.Agents {
		if slices.ContainsFunc(a.RefusedCommands, c.Is) {
			j.refuse(secForThePerson, "this `"+shown(c.Name)+"` command turns sec's hooks off, so it is for the person")
		}
	}
}

// serverVariables say which `sec serve` masks for this machine.
const serverVariables = "SEC_SERVER|SEC_SERVER_TOKEN"

// setVariable refuses to set or unset a variable that can turn hooks off.
func (j *judge) setVariable(name string) {
	steers := func(a Agent) bool { return amongAny(name, a.SteeringVariables) }
	if shell.Among(name, serverVariables) || slices.ContainsFunc(j.Agents, steers) {
		j.refuseSwitch("changing $" + shown(name) + " can turn sec's hooks off")
	}
}

// changeVariables judges the commands that set or unset variables without an assignment.
func (j *judge) changeVariables(c *shell.Command) {
	var names []string
	switch {
	case c.Is("unset|read"), c.Is("export|declare|typeset !-p"), c.Is("launchctl setenv|unsetenv"),
		c.Is("systemctl set-environment|unset-environment"), c.Is("tmux setenv|set-environment"):
		names = c.Args
	case c.Is("env|genv"):
		names = shell.ParseLeading(c.Args, "-u|--unset|-C").Values("-u|--unset")
	case c.Is("sec run"):
		names = shell.Parse(c.Args, shell.SecValued).Values("-s|--s")
	}
	for _, name := range names {
		j.setVariable(leadingName(name))
	}
}

func (j *judge) refuseSwitch(reason string) {
	v := refusal(secForThePerson, reason+", so it is for the person")
	j.record(v.instead("Tell the person what to change. To see how the guard stands:", "sec doctor"))
}

// startupFiles set variables for the clients that start later.
const startupFiles = ".bashrc|.bash_profile|.bash_login|.profile|.zshrc|.zshenv|.zprofile|.zlogin|config.fish|" +
	".pam_environment|environment|.env|.envrc|devcontainer.json|.devcontainer.json"

// editStartupFile judges the variables on the lines that a change from old to text adds to a file, or takes from it.
func (j *judge) editStartupFile(path, old, text string) {
	if !j.among(filepath.Base(path), startupFiles) {
		return
	}
	for _, change := range [...]struct{ from, to string }{{old, text}, {text, old}} {
		kept := map[string]bool{}
		for line := range strings.Lines(change.from) {
			kept[strings.Trim(line, " \t\r\n,")] = true
		}
		for line := range strings.Lines(change.to) {
			if line = strings.Trim(line, " \t\r\n,"); kept[line] || shell.Among(line, "#*|//*") {
				continue
			}
			for _, name := range variableNames(line) {
				j.setVariable(name)
			}
		}
	}
}

// variableNames returns the words of text that could name a variable.
func variableNames(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isNameRune(r) })
}

// settingsOwners returns the agents that read their settings from the file at path.
func (j *judge) settingsOwners(path string) (owners []Agent) {
	isPath := func(file string) bool { return j.same(j.resolve(file), j.resolve(path)) }
	for _, a := range j.Agents {
		if slices.ContainsFunc(a.SettingsFiles, isPath) {
			owners = append(owners, a)
		}
	}
	return owners
}

// editAgentSettings lets an edit of a client's settings pass if it leaves the guard as it is.
func (j *judge) editAgentSettings(path, before, after string) {
	for _, a := range j.settingsOwners(path) {
		if !slices.Equal(a.guardSettings(path, before), a.guardSettings(path, after)) {
			j.refuseChange(path)
		}
	}
}

// rewriteAgentSettings refuses a command that changes settings which bear on
// the guard, or that itself speaks of such settings, as its result cannot be seen.
func (j *judge) rewriteAgentSettings(path string) {
	for _, a := range j.settingsOwners(path) {
		if text, _ := readSmall(path); len(a.guardSettings(path, text))+len(a.guardLines(j.line)) > 0 {
			v := refusal(secForThePerson,
				j.short(path)+" controls sec's hooks, and there is no telling what a command leaves of them")
			const advice = "Change its other settings with the edit tool. To see how the guard stands:"
			j.record(v.instead(advice, "sec doctor"))
		}
	}
}

// guardSettings returns the settings in text that bear on the guard, in a form that does not depend on layout.
func (a Agent) guardSettings(path, text string) []string {
	var root map[string]any
	var err error
	if filepath.Ext(path) == ".toml" {
		err = toml.Unmarshal([]byte(text), &root)
	} else {
		err = json.Unmarshal(jsonc.ToJSON([]byte(text)), &root)
	}
	if err != nil {
		return a.guardLines(text)
	}
	return slices.Sorted(slices.Values(a.guardEntries(nil, root)))
}

// guardEntries returns key=value for each setting at or below key that bears on the guard.
// An item of a list is one setting, so that a hook is compared together with its matcher.
func (a Agent) guardEntries(key []string, value any) (entries []string) {
	items, isList := value.([]any)
	if table, ok := value.(map[string]any); ok {
		for name, inner := range table {
			entries = append(entries, a.guardEntries(append(slices.Clip(key), name), inner)...)
		}
		return entries
	} else if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if entry := strings.Join(key, ".") + "=" + compact(item); a.marksHook(entry) || a.isSwitch(key) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func compact(value any) string {
	text, _ := json.Marshal(value) // what was parsed can be printed
	return string(text)
}

func (a Agent) marksHook(text string) bool {
	return slices.ContainsFunc(a.HookWords, func(word string) bool { return strings.Contains(text, word) })
}

// isSwitch reports whether the setting at key can turn the hooks off or lead them astray.
func (a Agent) isSwitch(key []string) bool {
	for end := range key {
		if amongAny(strings.Join(key[:end+1], "."), a.OffSwitches) {
			return true
		}
	}
	name := key[len(key)-1]
	_, leadsToFolder := a.Folders[name]
	if forOneServer := len(key) > 2 && key[len(key)-2] == "env"; forOneServer {
		return amongAny(name, a.SteeringVariables)
	}
	return amongAny(name, a.SteeringVariables) || leadsToFolder || shell.Among(name, secVariables)
}

// guardLines is guardSettings for text that does not parse: a part of a file, or a command line.
func (a Agent) guardLines(text string) (lines []string) {
	switches := func(word string) bool {
		return amongAny(word, a.SteeringVariables) || slices.ContainsFunc(a.OffSwitches, func(key string) bool {
			first, _, _ := strings.Cut(key, ".")
			return shell.Among(word, key[strings.LastIndexByte(key, '.')+1:]) && strings.Contains(text, first)
		})
	}
	for line := range strings.Lines(text) {
		if a.marksHook(line) || slices.ContainsFunc(variableNames(line), switches) {
			lines = append(lines, strings.Trim(line, " \t\r\n,"))
		}
	}
	return lines
}
