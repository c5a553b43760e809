package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
	"github.com/sec/sec/store/importer"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "take the secrets of a .env, JSON, YAML or SOPS file into the store",
		ArgsUsage: "FILE [NAME...]",
		Description: `With no names it takes the entries whose name or value looks secret. It takes
all of them or none, and lists what it took and what it left. FILE may be -.

Examples:
   sec import .env --move
   sec import .env STRIPE_KEY SENTRY_DSN
   sec import config.yaml PGPASSWORD=db.password
   sec import old.sops.json --all`,
		Flags: withScopeFlags(
			&cli.BoolFlag{Name: "all", Usage: "take every entry that has a value"},
			&cli.BoolFlag{Name: "move", Usage: "then remove what was taken from FILE"},
			&cli.BoolFlag{Name: "replace", Usage: "replace stored values that differ"},
			forceFlag(),
		),
		Action: importFile,
	}
}

func importFile(c *cli.Context) error {
	args, err := operands(c)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return usageError(c, "usage: sec import FILE [NAME...]")
	}
	dir, _ := os.Getwd() // without one, the user's settings still apply
	request := importer.Request{
		File: args[0], Names: args[1:], Keys: store.AllKeys(),
		All: c.Bool("all"), Move: c.Bool("move"), Replace: c.Bool("replace"),
		SecretName: settings.Load(dir).SecretVariable, Check: refuseMarkers,
	}
	editor, err := editorOf(c)
	if err != nil {
		return err
	}
	request.Store, request.Update, request.Stored = editor.Path, editor.Update, storedNames(c)
	request.Opened = editor.CopiesFrom
	report, err := importer.Import(request)
	if report != nil {
		printImport(report)
	}
	if err == nil {
		sumUpImport(request, report)
	}
	return err
}

// storedNames returns a test for the names in the stores that apply.
func storedNames(c *cli.Context) func(string) bool {
	scope, _ := scopeOf(c)
	found, _ := scope.Stores()
	stored := store.NamesIn(found)
	return func(name string) bool { return stored[name] }
}

func sumUpImport(request importer.Request, report *importer.Report) {
	from, to := hint.Printable(request.File), hint.Printable(request.Store)
	count := fmt.Sprintf("%d of %d entries", len(report.Taken), len(report.Taken)+len(report.Left))
	switch {
	case len(report.Taken) == 0:
		say("Nothing was taken. To take an entry that does not look secret, name it, or use --all.")
	case request.Move:
		say("Moved %s from %s to %s.", count, from, to)
	case request.File == "-":
		say("Copied %s to %s.", count, to)
	default:
		say("Copied %s to %s. They are still in %s: --move removes them there.", count, to, from)
	}
	run := "sec run --all" + store.Option(request.Store)
	if report.Compose != "" {
		say("%s reads that file, so the names stay in it. Start its services with: %s -- docker compose up",
			hint.Printable(report.Compose), run)
	}
	if report.Refers && request.Move && len(report.Taken) > 0 {
		say("To fill in the references that are left: %s --env-file %s -- COMMAND", run, hint.Quote(request.File))
	}
}

func printImport(report *importer.Report) {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	line := func(verb, name string, remarks ...string) {
		if remarks = slices.DeleteFunc(remarks, func(r string) bool { return r == "" }); len(remarks) > 0 {
			name += " (" + strings.Join(remarks, "; ") + ")"
		}
		fmt.Fprintln(out, verb, name)
	}
	for _, t := range report.Taken {
		var from, outcome, weak string
		if t.Label != t.Name {
			from = "from " + t.Label
		}
		switch t.Outcome {
		case importer.Unchanged:
			outcome = "stored already"
		case importer.Replaced:
			outcome = "replaced"
		}
		if mask.Public(t.Name, t.Value.Bytes()) {
			weak = "public, so never masked"
		} else if mask.Weak(t.Name, t.Value.Bytes()) {
			weak = "weak, so masked only by a `sec run -s` that names it, from 4 bytes up"
		}
		line("took", t.Name, from, outcome, weak)
	}
	for _, l := range report.Left {
		line("left", l.Label, l.Reason)
	}
}
