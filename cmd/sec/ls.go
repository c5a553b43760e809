package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
)

func lsCommand() *cli.Command {
	return &cli.Command{
		Name:  "ls",
		Usage: "list the stored names",
		Description: `Lists the names in the project's stores, nearest first, then those in your own. It needs no key.

Examples:
   sec ls
   sec ls --envs
   sec ls --json | jq -r '.[] | select(.scope == "user") | .name'`,
		Flags: withScopeFlags(
			&cli.BoolFlag{Name: "envs", Usage: "show which names each environment has and lacks"},
			jsonFlag()),
		Action: ls,
	}
}

type listedName struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
	Store string `json:"store"`
	Clear bool   `json:"clear"`
	// Shadowed says that a nearer store has the name too, and wins.
	Shadowed bool `json:"shadowed"`
	// Hosts are those of a bound value. They are sealed, so without a key there are none.
	Hosts []string `json:"hosts,omitempty"`
}

func ls(c *cli.Context) error {
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	scope, err := scopeOf(c)
	if err != nil {
		return err
	}
	if c.Bool("envs") {
		return listEnvironments(c, scope)
	}
	paths, err := scope.Stores()
	if err != nil {
		return err
	}
	rows, seen := []listedName{}, map[string]bool{}
	known, _ := broker.Load(scope) // the names need no key, and are listed whatever is amiss
	for _, path := range paths {
		s, err := store.List(path)
		if err != nil {
			return err
		}
		if s.Conflicted {
			say("note: %s has a git conflict, and these are the names of both sides. Settle it with: sec merge%s",
				hint.Printable(path), store.Option(path))
		}
		owner := "project"
		if path == store.UserPath() {
			owner = "user"
		}
		var hosts map[string][]string
		if known != nil {
			hosts = known.Hosts(path)
		}
		for _, e := range s.Entries {
			rows = append(rows, listedName{e.Name, owner, path, e.Clear, seen[e.Name], hosts[e.Name]})
			seen[e.Name] = true
		}
	}
	if c.Bool("json") {
		return printJSON(rows)
	}
	if term.IsTerminal(int(os.Stdout.Fd())) {
		return printNameTable(rows, scope)
	}
	out := bufio.NewWriter(os.Stdout)
	for _, row := range rows {
		if !row.Shadowed {
			fmt.Fprintln(out, row.Name)
		}
	}
	err = out.Flush()
	// Scripts read a name a line, so the bindings go beside that.
	for _, row := range rows {
		if !row.Shadowed && len(row.Hosts) > 0 {
			say("note: %s is bound to %s", row.Name, strings.Join(row.Hosts, ", "))
		}
	}
	return err
}

func printNameTable(rows []listedName, scope broker.Scope) error {
	if len(rows) == 0 {
		say("Nothing is stored yet. Add a value with: sec put NAME")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		notes := row.Scope
		if relative := scope.Relative(row.Store); row.Scope == "project" && row.Store != rows[0].Store {
			notes += ", from " + hint.Printable(relative)
		}
		if row.Clear {
			notes += ", in clear"
		}
		if len(row.Hosts) > 0 {
			notes += ", bound to " + strings.Join(row.Hosts, " ")
		}
		if row.Shadowed {
			notes += ", hidden by the project's"
		}
		fmt.Fprintf(table, "%s\t%s\n", row.Name, notes)
	}
	return table.Flush()
}

// defaultEnvironment is how a list names the environment of sec.sops.yaml.
const defaultEnvironment = "(default)"

// listEnvironments prints a row for each name, and a column for each environment that applies here.
func listEnvironments(c *cli.Context, here broker.Scope) error {
	envs := here.Environments()
	if len(envs) == 0 {
		_, err := broker.Scope{}.Target()
		return err
	}
	has := map[string]map[string]bool{}
	for _, env := range envs {
		for _, path := range here.StoresOf(env) {
			s, err := store.List(path)
			if err != nil {
				return err
			}
			for _, name := range s.Names() {
				if has[name] == nil {
					has[name] = map[string]bool{}
				}
				has[name][env] = true
			}
		}
	}
	type row struct {
		Name  string   `json:"name"`
		Has   []string `json:"has"`
		Lacks []string `json:"lacks"`
	}
	rows, table := []row{}, tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "NAME")
	for _, env := range envs {
		fmt.Fprint(table, "\t", hint.Printable(cmp.Or(env, defaultEnvironment)))
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(has)) {
		r := row{name, []string{}, []string{}}
		lines.WriteString("\n" + name)
		for _, env := range envs {
			if has[name][env] {
				r.Has = append(r.Has, env)
				lines.WriteString("\tyes")
			} else {
				r.Lacks = append(r.Lacks, env)
				lines.WriteString("\t-")
			}
		}
		rows = append(rows, r)
	}
	if c.Bool("json") {
		return printJSON(rows)
	}
	fmt.Fprintln(table, lines.String())
	return table.Flush()
}
