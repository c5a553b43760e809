package main

import (
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestEveryCommandHasAnExampleAndItsOptionsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	var check func(path string, command *cli.Command)
	check = func(path string, command *cli.Command) {
		if !strings.Contains(command.Description, path) {
			t.Errorf("%s --help has no example", path)
		}
		_, row, listed := strings.Cut(string(manual), "| `"+path)
		row, _, _ = strings.Cut(row, "\n")
		for _, flag := range command.VisibleFlags() {
			name := flag.Names()[0]
			choosesStore := name == "store" || name == "env" || name == "user"
			if len(command.Subcommands) == 0 && !choosesStore && !strings.Contains(row, "-"+name) {
				t.Errorf("docs/commands.md lacks %s --%s", path, name)
			}
		}
		if !listed {
			t.Errorf("docs/commands.md lacks %s", path)
		}
		for _, subcommand := range command.VisibleCommands() {
			check(path+" "+subcommand.Name, subcommand)
		}
	}
	for _, command := range newApp().VisibleCommands() {
		check("sec "+command.Name, command)
	}
}
