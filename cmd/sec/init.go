package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sec/sec/internal/git"
	"github.com/urfave/cli/v2"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "make a key and a store, or join the store of a clone",
		Description: `Makes whatever is missing: your age key, the store, and git's merge driver and diff
filter in this clone. It prints your public key, and is safe to run again.

Examples:
   sec init
   sec init --env prod
   sec init --user`,
		Flags:  withScopeFlags(),
		Action: initStore,
	}
}

func initStore(c *cli.Context) error {
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	scope, err := scopeOf(c)
	if err != nil {
		return err
	}
	path, err := scope.InitPath()
	if err != nil {
		return err
	}
	public, keyFile, err := store.EnsureKey()
	if err != nil {
		return err
	}
	if keyFile != "" {
		say("Made an age key in %s.", hint.Printable(keyFile))
		say("Back up that file: without it, nothing that you store can be read.")
	}
	created, err := store.Create(path, public)
	if err != nil {
		return err
	}
	// Git must not show or merge any other file as a store.
	if _, err := store.List(path); err != nil {
		return err
	}
	if created {
		say("Made the store %s. Add a value with: sec put NAME%s", hint.Printable(path), store.Option(path))
	} else {
		say("The store %s exists already.", hint.Printable(path))
	}
	if created && keyFile == "" {
		say("It uses the age key that you have. Back up that key: without it, nothing that you store can be read.")
	}
	if path != store.UserPath() {
		scope.Edit(path).Introduce()
		setUpGit(path)
	}
	say("Your public key:")
	fmt.Println(public)
	for _, known := range append(scope.ProjectStores(), path) {
		store.Meet(known)
	}
	// Local keys only: to set up a clone is not to ask for a value.
	s, err := store.Read(path, store.LocalKeys())
	switch {
	case errors.Is(err, store.ErrNoKey):
		fmt.Fprintln(os.Stderr, hint.Text(err))
		return nil
	case err == nil && s.Conflicted:
		say("The store has a git conflict in it. Settle it with: sec merge%s", store.Option(path))
	}
	return err
}

func setUpGit(path string) {
	if err := store.SetUpGit(path); err != nil {
		say("note: git's merge driver is not set up (%v). `sec merge` works without it.", err)
	}
	if store.HasDriver(path) {
		say("In this clone, git merges the store name by name, and its diffs show which names changed.")
	}
	if rule := git.IgnoredBy(path); rule != "" {
		say("warning: git ignores the store (%s), so it would never be committed.", hint.Printable(rule))
		say("hint: add this line at the end of .gitignore: !%s", hint.Printable(filepath.Base(path)))
	}
}
