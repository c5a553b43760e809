// Package completion completes sec's command line in bash, zsh and fish. The
// scripts are thin: each asks the binary, which knows the commands and the stored names.
package completion

import (
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/store"
)

//go:embed sec.bash sec.zsh sec.fish
var scripts embed.FS

// Script returns the completion script for a shell.
func Script(shell string) (script []byte, ok bool) {
	script, err := scripts.ReadFile("sec." + shell)
	return script, err == nil
}

// Candidates returns what the last of words could be completed to. With none, the shell completes a path.
func Candidates(commands []*cli.Command, words []string) []string {
	if len(words) == 0 || slices.Contains(words[:len(words)-1], "--") {
		return nil
	}
	before, current := words[:len(words)-1], words[len(words)-1]
	command := &cli.Command{Subcommands: commands}
	for len(before) > 0 && command.Command(before[0]) != nil {
		command, before = command.Command(before[0]), before[1:]
	}
	var choices []string
	switch option := optionAwaitingValue(command, before); {
	case takesName(command.Name, option) && !strings.HasPrefix(current, "-"):
		variable := current[:strings.IndexByte(current, '=')+1]
		for _, name := range storedNames(before) {
			choices = append(choices, variable+name)
		}
	case option == "env":
		choices = plain(broker.Scope{}.Environments())
	case option != "":
	case strings.HasPrefix(current, "-"):
		for _, flag := range command.VisibleFlags() {
			name := flag.Names()[0]
			choices = append(choices, "--"[:min(2, len(name))]+name)
		}
	case command.Name == "completion":
		choices = []string{"bash", "fish", "zsh"}
	default:
		for _, subcommand := range command.VisibleCommands() {
			choices = append(choices, subcommand.Name)
		}
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, current) })
}

func optionAwaitingValue(command *cli.Command, before []string) string {
	if len(before) == 0 || !strings.HasPrefix(before[len(before)-1], "-") {
		return ""
	}
	for _, flag := range command.Flags {
		_, onOff := flag.(*cli.BoolFlag)
		if !onOff && slices.Contains(flag.Names(), strings.TrimLeft(before[len(before)-1], "-")) {
			return flag.Names()[0]
		}
	}
	return ""
}

// takesName reports whether an option of a command, or with "" its argument, is a stored name.
func takesName(command, option string) bool {
	switch command + " " + option {
	case "get ", "put ", "rm ", "restore ", "run s", "run file", "run stdin", "merge ours", "merge theirs":
		return true
	}
	return false
}

// storedNames needs no key.
func storedNames(before []string) (names []string) {
	paths, _ := scopeOf(before).Stores() // a prompt is no place for an error
	for _, path := range paths {
		listed, err := store.List(path)
		if err != nil {
			continue
		}
		names = append(names, listed.Names()...)
	}
	return plain(names)
}

func scopeOf(before []string) (scope broker.Scope) {
	options := map[string]*string{"--store": &scope.Store, "--env": &scope.Env}
	for i, word := range before {
		option, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(before) {
			value = before[i+1]
		}
		if into := options[option]; into != nil {
			*into = value
		}
	}
	scope.User = slices.Contains(before, "--user")
	return scope
}

// plain sorts names. A clone is untrusted, so one that a shell would not take as plain text is left out.
func plain(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return store.SafeName(name) != name })
	slices.Sort(names)
	return slices.Compact(names)
}
