package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/prompt"
	"github.com/sec/sec/store"
)

func recipientsCommand() *cli.Command {
	return &cli.Command{
		Name:      "recipients",
		Usage:     "list, add and remove those who can open the store",
		ArgsUsage: "[ls | add KEY... | rm KEY...]",
		Description: `Example:
   sec recipients add ~/Downloads/id_ed25519.pub`,
		Flags:  withScopeFlags(jsonFlag()),
		Action: listRecipients,
		Subcommands: []*cli.Command{{
			Name:  "ls",
			Usage: "list the public keys",
			Description: `It needs no key.

Example:
   sec recipients ls`,
			Flags:  withScopeFlags(jsonFlag()),
			Action: listRecipients,
		}, {
			Name:      "add",
			Usage:     "give access to an age or SSH public key",
			ArgsUsage: "KEY...",
			Description: `A KEY is a public key, or a file of them.

Examples:
   sec recipients add age1...
   sec recipients add teammate.pub`,
			Flags:  withScopeFlags(),
			Action: addRecipients,
		}, {
			Name:      "rm",
			Usage:     "take access away, and rotate the data key",
			ArgsUsage: "KEY...",
			Description: `Prints the names of the values to change: git's history still has the old ones.

Example:
   sec recipients rm age1...`,
			Flags:  withScopeFlags(yesFlag()),
			Action: removeRecipients,
		}},
	}
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Usage: "give a new data key even to recipients that this machine has not seen"}
}

func listRecipients(c *cli.Context) error {
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	path, err := targetOf(c)
	if err != nil {
		return err
	}
	recipients, err := store.Recipients(path)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(recipients)
	}
	for _, r := range recipients {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			fmt.Println(annotated(r))
		} else {
			fmt.Println(r.Key)
		}
	}
	return nil
}

func annotated(r store.Recipient) string {
	text := r.Key
	if r.Kind != "age" {
		text += "  (" + r.Kind + ")"
	}
	if r.Own {
		return text + "  (you)"
	} else if !r.Seen {
		return text + "  (new to this machine)"
	}
	return text
}

// keysAndTarget returns the arguments of add and rm.
func keysAndTarget(c *cli.Context) (words []string, path string, err error) {
	if words, err = operands(c); err != nil {
		return nil, "", err
	}
	if len(words) == 0 {
		return nil, "", usageError(c, "usage: "+c.Command.HelpName+" KEY...")
	}
	path, err = targetOf(c)
	return words, path, err
}

func addRecipients(c *cli.Context) error {
	words, path, err := keysAndTarget(c)
	if err != nil {
		return err
	}
	added, err := store.AddRecipients(path, store.AllKeys(), words)
	if err != nil {
		return err
	}
	if len(added) == 0 {
		say("That key is a recipient already.")
		return nil
	}
	say("Added %s.\nCommit and push %s to share it.", strings.Join(added, ", "), hint.Printable(path))
	return nil
}

func removeRecipients(c *cli.Context) error {
	words, path, err := keysAndTarget(c)
	if err != nil {
		return err
	}
	exposed, err := store.RemoveRecipients(path, store.AllKeys(), words, approver(c))
	if err != nil {
		return err
	}
	say("Removed, and rotated the data key of %s.", hint.Printable(path))
	if len(exposed) > 0 {
		say("Git's history still lets them read these values. Change each at its source, then `sec put` the new one:")
		fmt.Println(strings.Join(exposed, "\n"))
	}
	return nil
}

// approver shows who will get a new data key, and asks if any of them is new to this machine.
func approver(c *cli.Context) store.Approver {
	return func(recipients []store.Recipient) error {
		say("The new data key goes to:")
		for _, r := range recipients {
			say("  %s", annotated(r))
		}
		if c.Bool("yes") || !slices.ContainsFunc(recipients, func(r store.Recipient) bool { return !r.Seen }) ||
			prompt.Confirm("Anyone who can push can add a recipient's line. Do you know those that are new?") {
			return nil
		}
		err := errors.New("a recipient that is new to this machine was not confirmed, so nothing was changed")
		return hint.With(err, "see who added it with `git log -p`; then remove it too, or confirm it with --yes")
	}
}
