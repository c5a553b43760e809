package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
	"github.com/sec/sec/sweep"
)

func sweepCommand() *cli.Command {
	return &cli.Command{
		Name:      "sweep",
		Usage:     "find secrets that have leaked into transcripts, history and other files",
		ArgsUsage: "[PATH...]",
		Description: `With no PATH it reads what coding agents and shells leave behind.
It exits 0 for clean, 1 for findings (masked or not) and 2 if it could not read everything.

Examples:
   sec sweep
   sec sweep --fix
   sec sweep --shapes build.log artifacts/
   sec sweep --staged`,
		Flags: withScopeFlags(
			&cli.BoolFlag{Name: "shapes", Usage: "also find credentials that are in no store, by their shape"},
			&cli.BoolFlag{Name: "fix", Usage: "replace findings with markers, in traces and in files named outright"},
			&cli.BoolFlag{Name: "staged", Usage: "check what a commit would add"},
			jsonFlag(),
		),
		OnUsageError: couldNotLook,
		Action: looking(func(c *cli.Context) (found, incomplete bool, err error) {
			report, err := runSweep(c)
			if err != nil {
				return false, true, err
			}
			return len(report.Findings) > 0, len(report.Unscanned) > 0, nil
		}),
	}
}

func runSweep(c *cli.Context) (*sweep.Report, error) {
	named, err := operands(c)
	if err != nil {
		return nil, err
	}
	if c.Bool("staged") && c.Bool("fix") {
		return nil, hint.With(errors.New("--fix does not change what is staged"),
			"mend the file with sec sweep --fix FILE, then git add it")
	}
	known, err := valuesToSweep(c)
	if err != nil {
		return nil, err
	}
	defer sayFaults(known)
	s := sweep.New(known)
	if s.Matcher.Empty() {
		return nil, nothingToLookFor()
	}
	s.Fix = c.Bool("fix")
	s.CredentialFile = func(path string) bool { return rules.CredentialFile(path, known.Settings) }
	s.Places.Add(agentPlaces())

	var report *sweep.Report
	steps := stagedSteps()
	if c.Bool("staged") {
		report, err = s.Staged(".", named...)
	} else {
		report = sweepWithProgress(s, named)
		steps = sweepSteps(report, known.Stores, fixCommand(c), shellPaths(named, s.Matcher))
	}
	switch {
	case err != nil:
		return nil, err
	case known.Unreached() != nil:
		return nil, known.Unreached()
	case len(report.Findings) == 0 && !c.Bool("shapes") && !sweep.Meaningful(known):
		return nil, nothingToLookFor()
	case c.Bool("json"):
		return report, printJSON(report)
	}
	printSweep(os.Stdout, report, steps)
	return report, nil
}

func valuesToSweep(c *cli.Context) (*broker.Known, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, err
	}
	scope.Shapes, scope.Overwrites = c.Bool("shapes"), true
	// A store that was only found may be a stranger's, and must not make sec call a server.
	if scope.Store != "" || scope.Env != "" {
		scope.Keys = store.AllKeys()
	}
	known, err := broker.Load(scope)
	if err != nil {
		return nil, err
	}
	for _, skipped := range known.Skipped {
		if scope.Keys != nil && skipped.Handing && !store.IsUserStore(skipped.Path) {
			return nil, skipped.Err
		}
		say("%s", hint.Text(hint.With(
			fmt.Errorf("not looking for the values in %s: no local key opens it", hint.Printable(skipped.Path)),
			"name it with --store to try every key that sops can use")))
	}
	return known, nil
}

func nothingToLookFor() error {
	return hint.With(errors.New("nothing to look for: no store or variable here holds a value that is not weak"),
		"run this in a project with a store, add a value with sec put NAME, or search by shape with sec sweep --shapes")
}

func sweepWithProgress(s *sweep.Sweep, paths []string) *sweep.Report {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		const steps = 1000
		bar := progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription("sweeping"),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
		defer func() { _ = bar.Finish() }()
		s.Progress = func(done, total int64) { _ = bar.Set64((steps - 1) * done / max(total, 1)) }
	}
	return s.Files(paths...)
}
