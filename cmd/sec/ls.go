package main

import (
	"bufio"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

func lsCommand() *cli.Command {
	return &cli.Command{
		Name:  "ls",
		Usage: "list the stored names",
		Description: `Lists the names in the project's store, then those in your own. It needs no key.

Examples:
   sec ls
   sec ls --json | jq -r '.[] | select(.scope == "user") | .name'`,
		Flags:  []cli.Flag{jsonFlag(), userFlag(), storeFlag()},
		Action: ls,
	}
}

type listedName struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
	Store string `json:"store"`
	Clear bool   `json:"clear"`
	// Shadowed says that the project's store has the name too, and wins.
	Shadowed bool `json:"shadowed"`
}

func ls(c *cli.Context) error {
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	paths, err := searched(c)
	if err != nil {
		return err
	}
	rows, seen := []listedName{}, map[string]bool{}
	for _, path := range paths {
		s, err := store.List(path)
		if err != nil {
			return err
		}
		if s.Conflicted {
			say("note: %s has a git conflict, and these are the names of both sides. Settle it with: sec merge%s", hint.Printable(path), store.Option(path))
		}
		scope := "project"
		if path == store.UserPath() {
			scope = "user"
		}
		for _, e := range s.Entries {
			rows = append(rows, listedName{e.Name, scope, path, e.Clear, seen[e.Name]})
			seen[e.Name] = true
		}
	}
	if c.Bool("json") {
		return printJSON(rows)
	}
	if term.IsTerminal(int(os.Stdout.Fd())) {
		return printNameTable(rows)
	}
	out := bufio.NewWriter(os.Stdout)
	for _, row := range rows {
		if !row.Shadowed {
			fmt.Fprintln(out, row.Name)
		}
	}
	return out.Flush()
}

func printNameTable(rows []listedName) error {
	if len(rows) == 0 {
		say("Nothing is stored yet. Add a value with: sec put NAME")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		notes := row.Scope
		if row.Clear {
			notes += ", in clear"
		}
		if row.Shadowed {
			notes += ", hidden by the project's"
		}
		fmt.Fprintf(table, "%s\t%s\n", row.Name, notes)
	}
	return table.Flush()
}

// searched returns the stores in which a command looks for names.
func searched(c *cli.Context) ([]string, error) {
	if c.Bool("user") {
		return []string{store.UserPath()}, nil
	}
	return store.Search(c.String("store"))
}
