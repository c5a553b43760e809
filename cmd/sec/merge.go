package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
	"github.com/urfave/cli/v2"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:  "merge",
		Usage: "settle a git conflict in each store that has one",
		Description: `Merges the two sides name by name, and stages the result. Where both changed a name it
keeps both values: ours under NAME, and theirs under NAME_THEIRS. --ours and --theirs keep
just one, then or later. In a rebase, as git has it, "theirs" is your own commit.

Examples:
   sec merge
   sec merge --theirs API_TOKEN`,
		Flags: withScopeFlags(
			&cli.StringSliceFlag{Name: "ours", Usage: "keep only our value of `NAME`"},
			&cli.StringSliceFlag{Name: "theirs", Usage: "keep only their value of `NAME`"},
			yesFlag(),
			// What git runs, once `sec init` has set it up.
			&cli.BoolFlag{Name: "driver", Hidden: true},
			&cli.BoolFlag{Name: "textconv", Hidden: true},
		),
		Action: merge,
	}
}

func merge(c *cli.Context) error {
	switch files := c.Args().Slice(); {
	case c.Bool("textconv") && len(files) == 1:
		mendClone()
		_, err := fmt.Print(store.Summary(files[0], store.LocalKeys()))
		return err
	case c.Bool("driver") && len(files) == 4:
		path, err := filepath.Abs(files[3])
		if err != nil {
			return err
		}
		return store.MergeFiles(path, files[0], files[1], files[2], store.AllKeys())
	}
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	choices := map[string]store.Side{}
	for _, name := range c.StringSlice("ours") {
		choices[name] = store.Ours
	}
	for _, name := range c.StringSlice("theirs") {
		if choices[name] == store.Ours {
			return usageError(c, "a name cannot have both --ours and --theirs")
		}
		choices[name] = store.Theirs
	}
	stores, err := storesToSettle(c, choices)
	if err != nil {
		return err
	}
	keys := store.AllKeys()
	var failures []error
	for _, path := range stores {
		if s, err := store.Settle(path, keys, choices, approver(c)); err != nil {
			failures = append(failures, err)
		} else {
			reportSettlement(path, s)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	for _, err := range failures[1:] {
		say("%s", hint.Text(err))
	}
	return failures[0]
}

func mendClone() {
	if dir, err := os.Getwd(); err == nil {
		store.MendClone(dir)
	}
}

// storesToSettle returns the store that was named, or else each of the
// project's that is in conflict, or else the one that has kept both values of a chosen name.
func storesToSettle(c *cli.Context, choices map[string]store.Side) ([]string, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, err
	}
	if !namesStore(scope) {
		isSettled := func(path string) bool { return !store.InConflict(path) }
		conflicted := slices.DeleteFunc(scope.ProjectStores(), isSettled)
		if len(conflicted) == 0 {
			conflicted = keepingBoth(scope, choices)
		}
		if len(conflicted) > 1 && len(choices) > 0 {
			return nil, hint.With(errors.New("several stores are in dispute, and a side is chosen for one"),
				"name it with --env or --store")
		}
		if len(conflicted) > 0 {
			return conflicted, nil
		}
	}
	path, err := scope.Target()
	return []string{path}, err
}

// keepingBoth returns the project's stores that have both values of a chosen name. The nearest beats the others.
func keepingBoth(scope broker.Scope, choices map[string]store.Side) []string {
	lacksPair := func(path string) bool {
		names := store.NamesIn([]string{path})
		for name := range choices {
			if names[name+store.TheirsSuffix] {
				return false
			}
		}
		return true
	}
	if nearest, err := scope.Target(); len(choices) == 0 || err == nil && !lacksPair(nearest) {
		return nil
	}
	return slices.DeleteFunc(scope.ProjectStores(), lacksPair)
}

func reportSettlement(path string, s *store.Settlement) {
	for _, d := range s.Disputes {
		switch {
		case d.Kept == store.Ours:
			say("%s: kept ours.", d.Name)
		case d.Kept == store.Theirs:
			say("%s: kept theirs.", d.Name)
		case d.Beside == "":
			say("%s: one side removed it and the other changed it. Kept the changed value; drop it with: "+
				"sec rm %[1]s%s", d.Name, store.Option(path))
		case d.Beside != d.Name+store.TheirsSuffix:
			say("%s: both sides changed it. Ours is %[1]s and theirs is %s.", d.Name, d.Beside)
		default:
			say("%s: both sides changed it. Ours is %[1]s and theirs is %s. Keep one with: "+
				"sec merge --ours %[1]s%[3]s, or --theirs %[1]s", d.Name, d.Beside, store.Option(path))
		}
	}
	switch {
	case s.Staged:
		say("Merged and staged %s. Go on with git: commit, or --continue.", hint.Printable(path))
	case s.Merged:
		say("Merged %s. Stage it with git add.", hint.Printable(path))
	case len(s.Disputes) > 0:
		say("Changed %s. Stage it with git add.", hint.Printable(path))
	default:
		say("%s has no conflict.", hint.Printable(path))
	}
	if s.NoBase {
		say("note: git no longer had this merge, so the sides came from the markers. " +
			"A name or a recipient that one side removed may be back: check `sec ls` and `sec recipients ls`.")
	}
}
