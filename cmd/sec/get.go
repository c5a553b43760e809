package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
)

func getCommand() *cli.Command {
	return &cli.Command{
		Name:      "get",
		Usage:     "show a value, on a terminal only",
		ArgsUsage: "NAME",
		Description: `Refuses to write to a pipe or a file, from where a value could reach a log or a model.
Programs get their values from "sec run".

Example:
   sec get ADMIN_PASSWORD`,
		Flags:  withScopeFlags(),
		Action: get,
	}
}

func get(c *cli.Context) error {
	args, err := exactly(c, 1)
	if err != nil {
		return err
	}
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return hint.With(errors.New("get shows a value only on a terminal"),
			"hand it to a command with: sec run -s %s -- COMMAND", store.Mention(args[0], "NAME"))
	}
	entry, err := lookUp(c, args[0])
	if err != nil {
		return err
	}
	text := entry.Value.Reveal()
	if bare := strings.NewReplacer("\r\n", "", "\n", "", "\t", "").Replace(text); hint.Printable(bare) != bare {
		say("note: this value has bytes that a terminal would hide or act on, so it is shown quoted.")
		text = strconv.Quote(text)
	}
	_, err = fmt.Println(strings.TrimSuffix(text, "\n"))
	return err
}

// lookUp finds one value, with every key that sops can use.
func lookUp(c *cli.Context, name string) (broker.Found, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return broker.Found{}, err
	}
	scope.Keys = store.AllKeys()
	known, err := broker.Load(scope)
	if err != nil {
		return broker.Found{}, err
	}
	found, err := known.Ask(name)
	if found.Note != "" {
		say("sec: %s", found.Note)
	}
	return found, err
}
