package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/prompt"
	"github.com/sec/sec/store"
)

func recipientsCommand() *cli.Command {
	return &cli.Command{
		Name:      "recipients",
		Usage:     "list, add and remove those who can open the store",
		ArgsUsage: "[ls | add [--name NAME] KEY... | rm KEY-OR-NAME...]",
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
			Description: `A KEY is a public key, or a file of them. It opens this one store.

Examples:
   sec recipients add age1...
   sec recipients add --env prod --name ci ci.pub`,
			Flags:  withScopeFlags(&cli.StringFlag{Name: "name", Usage: "call the key `NAME`, for ls and rm"}),
			Action: addRecipients,
		}, {
			Name:      "rm",
			Usage:     "take access away, and rotate the data key",
			ArgsUsage: "KEY-OR-NAME...",
			Description: `It covers every store of the repository, unless one is named, and changes all or none.
Prints the names of the values to change: git's history still has the old ones.

Examples:
   sec recipients rm age1...
   sec recipients rm --env prod ci`,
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
			fmt.Println(r)
		}
	}
	return nil
}

func annotated(r store.Recipient) string {
	text := r.String()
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

// wordsAndScope returns the arguments of add and rm.
func wordsAndScope(c *cli.Context) (words []string, scope broker.Scope, err error) {
	if words, err = operands(c); err != nil {
		return nil, scope, err
	}
	if len(words) == 0 {
		return nil, scope, usageError(c, "usage: "+c.Command.HelpName+" "+c.Command.ArgsUsage)
	}
	scope, err = scopeOf(c)
	return words, scope, err
}

// namesStore reports whether an option or a variable has chosen a store.
func namesStore(scope broker.Scope) bool { return scope.Store != "" || scope.Env != "" || scope.User }

func addRecipients(c *cli.Context) error {
	words, scope, err := wordsAndScope(c)
	if err != nil {
		return err
	}
	path, err := scope.Target()
	if err != nil {
		return err
	}
	joiners := store.Joiners{Words: words, Name: c.String("name"), Others: scope.ProjectStores()}
	added, err := store.AddRecipients(path, joiners, store.AllKeys())
	if err != nil {
		return err
	}
	if len(added) == 0 {
		say("That key is a recipient already.")
		return nil
	}
	for _, r := range added {
		say("Added %s", r)
	}
	say("Commit and push %s to share it.", hint.Printable(path))
	return nil
}

func removeRecipients(c *cli.Context) error {
	words, scope, err := wordsAndScope(c)
	if err != nil {
		return err
	}
	leavers, stores, err := findLeavers(words, scope)
	if err != nil {
		return err
	}
	removals, err := store.RemoveRecipients(stores, leavers, store.AllKeys(), approver(c))
	if err != nil {
		return err
	}
	for _, removal := range removals {
		reportRemoval(os.Stdout, removal)
	}
	if scope.User {
		return nil
	}
	listing := slices.DeleteFunc(scope.ProjectStores(), func(path string) bool { return !leavers.MayOpen(path) })
	for _, path := range slices.Compact(slices.Sorted(slices.Values(append(listing, leavers.Search()...)))) {
		say("warning: %s still lists them.", hint.Printable(scope.Relative(path)))
	}
	return nil
}

// findLeavers returns whom words mean, and the stores to remove them from.
func findLeavers(words []string, scope broker.Scope) (leavers store.Leavers, stores []string, err error) {
	stores = scope.ProjectStores()
	if namesStore(scope) || len(stores) == 0 {
		path, err := scope.Target()
		if err != nil {
			return leavers, nil, err
		}
		// The store's own names come first.
		if leavers, err = store.FindLeavers(words, []string{path}); err != nil {
			leavers, err = store.FindLeavers(words, append(stores, path))
		}
		return leavers, []string{path}, err
	}
	if leavers, err = store.FindLeavers(words, stores); err != nil {
		return leavers, nil, err
	}
	for path, text := range scope.AbsentStores() {
		if leavers.AreIn(text) {
			relative := scope.Relative(path)
			err := fmt.Errorf("nobody was removed: %s lists them, and is not checked out", hint.Printable(relative))
			return leavers, nil, hint.With(err, "run `git sparse-checkout add` for its folder, or commit its removal")
		}
	}
	for _, path := range leavers.Search() {
		if _, isStore := store.EnvironmentOf(path); isStore && !slices.Contains(stores, path) {
			stores = append(stores, path) // one that git does not track yet
		}
	}
	return leavers, stores, nil
}

// finishRemovals completes a `recipients rm` that was killed. Stdout is the present command's.
func finishRemovals() {
	finished, err := store.FinishRemovals()
	if len(finished) > 0 {
		say("Finishing a `sec recipients rm` that was cut short.")
	}
	for _, removal := range finished {
		reportRemoval(os.Stderr, removal)
	}
	if err != nil {
		say("warning: %s", hint.Text(err))
	}
}

func reportRemoval(out io.Writer, removal *store.Removal) {
	say("Removed, and rotated the data key of %s:", hint.Printable(removal.Path))
	for _, r := range removal.Removed {
		say("  %s", r)
	}
	if len(removal.Exposed) > 0 {
		say("Git's history still lets them read these values. Change each at its source, then: sec put NAME%s",
			store.Option(removal.Path))
		fmt.Fprintln(out, strings.Join(removal.Exposed, "\n"))
	}
}

// approver shows who will get a new data key, and asks if any of them is new to this machine.
func approver(c *cli.Context) store.Approver {
	return func(path string, recipients []store.Recipient) error {
		say("The new data key of %s goes to:", hint.Printable(path))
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
