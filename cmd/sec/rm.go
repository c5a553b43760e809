package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
	"github.com/urfave/cli/v2"
)

func rmCommand() *cli.Command {
	return &cli.Command{
		Name:      "rm",
		Usage:     "remove values",
		ArgsUsage: "NAME...",
		Description: `Removes all of the names, or none if one is unknown. A removed value is no longer masked.

Example:
   sec rm OLD_TOKEN OLD_PASSWORD`,
		Flags:  []cli.Flag{userFlag(), storeFlag()},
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
	path, err := store.Target(c.String("store"), c.Bool("user"))
	if err != nil {
		return err
	}
	err = store.Update(path, store.AllKeys(), func(d *store.Draft) error {
		for _, name := range names {
			if err := d.Remove(name); err != nil {
				return orInUserStore(err, name)
			}
		}
		return nil
	})
	if err == nil {
		say("Removed %s from %s.", hint.Printable(strings.Join(names, ", ")), hint.Printable(path))
	}
	return err
}

func orInUserStore(err error, name string) error {
	if own, listErr := store.List(store.UserPath()); errors.Is(err, store.ErrNotFound) && listErr == nil && own.Has(name) {
		return hint.With(err, "it is in your own store: sec rm --user %s", hint.Printable(name))
	}
	return err
}
