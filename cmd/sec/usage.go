package main

import (
	"errors"

	"github.com/sec/sec/internal/hint"
	"github.com/urfave/cli/v2"
)

// setDefaults replaces the library's answers to a mistake, which repeat what was typed.
func setDefaults(commands []*cli.Command) {
	for _, command := range commands {
		command.HideHelpCommand = true
		if command.OnUsageError == nil {
			command.OnUsageError = badOption
		}
		if command.Action == nil {
			command.Action = chooseCommand
		}
		for _, flag := range command.Flags {
			if onOff, ok := flag.(*cli.BoolFlag); ok {
				onOff.DisableDefaultText = true
			}
		}
		setDefaults(command.Subcommands)
	}
}

func badOption(c *cli.Context, _ error, _ bool) error {
	return usageError(c, "an option is unknown, or lacks its value")
}

// otherToolsWords are what people type out of habit.
var otherToolsWords = [][2]string{
	{"set", "put"}, {"add", "put"}, {"list", "ls"}, {"remove", "rm"}, {"delete", "rm"}, {"undo", "restore"},
	{"exec", "run"}, {"scan", "sweep"},
}

// chooseCommand runs when no subcommand was named, or an unknown one.
func chooseCommand(c *cli.Context) error {
	typed := c.Args().First()
	if typed == "" && c.Command.Name == c.App.Name {
		return cli.ShowAppHelp(c)
	} else if typed == "" {
		return cli.ShowSubcommandHelp(c)
	}
	for _, words := range otherToolsWords {
		if typed == words[0] {
			typed = words[1]
		}
	}
	const maxTypos = 2
	var names []string
	for _, command := range c.Command.VisibleCommands() {
		names = append(names, command.Name)
	}
	nearest := hint.Nearest(typed, names, min(maxTypos, len(typed)/2)+1)
	if nearest == "" {
		return usageError(c, "there is no such command")
	}
	return hint.With(errors.New("there is no such command"), "did you mean: %s %s", c.Command.HelpName, nearest)
}
