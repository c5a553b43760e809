package main

import (
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
)

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name:      "restore",
		Usage:     "bring back the value that the last rm, put or git restore took",
		ArgsUsage: "NAME",
		Description: `This machine remembers each value for 90 days. Run it again to go further back: the value
that it replaces is kept too, and comes round last. If the store itself was deleted, first
make it again with "sec init".

Example:
   sec restore API_TOKEN`,
		Flags:  withScopeFlags(forceFlag()),
		Action: restore,
	}
}

func restore(c *cli.Context) error {
	args, err := exactly(c, 1)
	if err != nil {
		return err
	}
	editor, err := editorOf(c)
	if errors.Is(err, store.ErrNoStore) {
		return hint.With(err, "%s; the values of a deleted store can be restored into a new one", hint.Of(err))
	} else if err != nil {
		return err
	}
	restored, err := editor.Restore(args[0])
	if err != nil {
		return err
	}
	say("Restored %s in %s to the value that it had until %s.",
		hint.Printable(args[0]), hint.Printable(editor.Path), restored.Taken.Format(time.DateTime))
	if restored.Name != args[0] {
		say("Its place in the file is gone, so it is now called %s.", hint.Printable(restored.Name))
	}
	if restored.Others > 0 {
		say("This machine remembers %s for it; restore again for the next.", counted(restored.Others, "other value"))
	}
	return nil
}
