package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
)

func rmCommand() *cli.Command {
	return &cli.Command{
		Name:      "rm",
		Usage:     "remove values",
		ArgsUsage: "NAME...",
		Description: `Removes all of the names, or none if one is unknown. This machine remembers a removed
value for 90 days: it is still masked, and "sec restore" brings it back.

Examples:
   sec rm OLD_TOKEN OLD_PASSWORD
   sec rm --forget NOT_A_SECRET`,
		Flags: withScopeFlags(
			&cli.BoolFlag{Name: "forget", Usage: "also drop from the memory each value that the names have had"},
			forceFlag()),
		Action: rm,
	}
}

func rm(c *cli.Context) error {
	names, err := operands(c)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return usageError(c, "usage: sec rm NAME...")
	}
	slices.Sort(names)
	names = slices.Compact(names)
	editor, err := editorOf(c)
	if err != nil {
		return err
	}
	forget := c.Bool("forget")
	editor.Force = editor.Force || forget
	var removed []string
	err = editor.Update(func(d *store.Draft) error {
		for _, name := range names {
			if err := d.Remove(name); err == nil {
				removed = append(removed, name)
			} else if !forget || !editor.Remembers(name) {
				return orInAnotherStore(c, err, name)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(removed) > 0 {
		say("Removed %s from %s.", hint.Printable(strings.Join(removed, ", ")), hint.Printable(editor.Path))
	}
	if forget {
		if err = editor.Forget(names...); err == nil {
			say("This machine no longer remembers or masks %s.", hint.Printable(strings.Join(names, ", ")))
		}
	}
	return err
}

// orInAnotherStore says how to remove a name that `sec ls` shows, and that the nearest store lacks.
func orInAnotherStore(c *cli.Context, err error, name string) error {
	scope, _ := scopeOf(c)
	searched, _ := scope.Stores()
	for _, path := range searched {
		if s, unlisted := store.List(path); unlisted != nil || !s.Has(name) {
			continue
		}
		where := hint.Printable(path)
		if path == store.UserPath() {
			where = "your own store"
		}
		return hint.With(err, "it is in %s: sec rm%s %s", where, store.Option(path), hint.Printable(name))
	}
	return err
}
