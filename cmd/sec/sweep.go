package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/scrub"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
	"github.com/sec/sec/sweep"
)

func sweepCommand() *cli.Command {
	return &cli.Command{
		Name:      "sweep",
		Usage:     "find secrets that have leaked into transcripts, history and other files",
		ArgsUsage: "[PATH...]",
		Description: `With no PATH it reads what Claude Code, Codex, Gemini CLI and the shells leave behind.
It exits 0 for clean, 1 for findings (masked or not) and 2 if it could not read everything.

Examples:
   sec sweep
   sec sweep --fix
   sec sweep --shapes build.log artifacts/
   sec sweep --staged`,
		Flags: withScopeFlags(
			&cli.BoolFlag{Name: "shapes", Usage: "also find credentials that are in no store, by their shape"},
			&cli.BoolFlag{Name: "fix", Usage: "replace findings with markers, in agents' files and in files named outright"},
			&cli.BoolFlag{Name: "staged", Usage: "check what git is about to commit"},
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

func runSweep(c *cli.Context) (report *sweep.Report, err error) {
	paths, err := operands(c)
	if err != nil {
		return nil, err
	}
	if c.Bool("staged") && c.Bool("fix") {
		return nil, hint.With(errors.New("--fix does not change what is staged"), "mend the file with sec sweep --fix FILE, then git add it")
	}
	dir, _ := os.Getwd()
	config := settings.Load(dir)
	known, err := valuesToSweep(c, config)
	if err != nil {
		return nil, err
	}
	s := newSweep(known, config)
	s.Fix = c.Bool("fix")
	if c.Bool("shapes") {
		shapes := broker.NewShapes(broker.ShapeOptions(config.Shapes))
		s.Matcher = s.Matcher.With(shapes)
		defer func() {
			if degraded := shapes.Degraded(); degraded != nil {
				say("%s", hint.Text(degraded))
			}
		}()
	}
	if s.Matcher.Empty() {
		return nil, nothingToLookFor()
	}
	if c.Bool("staged") {
		report, err = s.Staged(dir, paths...)
	} else {
		report = sweepWithProgress(s, paths)
	}
	if err != nil {
		return nil, err
	}
	// Everyone has an age key, and its absence alone is no clean bill.
	if len(report.Findings) == 0 && !c.Bool("shapes") && !slices.ContainsFunc(known.Values, worthSweepingFor) {
		return nil, nothingToLookFor()
	}
	if c.Bool("json") {
		return report, printJSON(report)
	}
	steps := stagedSteps()
	if !c.Bool("staged") {
		steps = sweepSteps(report, known.Stores, fixCommand(c), shellPaths(paths, s.Matcher))
	}
	printSweep(os.Stdout, report, steps)
	return report, nil
}

func valuesToSweep(c *cli.Context, config *settings.Settings) (*broker.Known, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, err
	}
	scope.Settings = config
	// A store that was only found may be a stranger's, and must not make sec call a server.
	if scope.Store != "" || scope.Env != "" {
		scope.Keys = store.AllKeys()
		path, err := scope.Target()
		if err == nil {
			_, err = store.Read(path, scope.Keys)
		}
		if err != nil {
			return nil, err
		}
	}
	known, err := broker.Load(scope)
	if err != nil {
		return nil, err
	}
	sayFaults(known)
	for _, skipped := range known.Skipped {
		say("%s", hint.Text(hint.With(
			fmt.Errorf("not looking for the values in %s: no local key opens it", hint.Printable(skipped.Path)),
			"name it with --store to try every key that sops can use")))
	}
	return known, nil
}

func newSweep(known *broker.Known, config *settings.Settings) *sweep.Sweep {
	s := &sweep.Sweep{
		Matcher:        known.Matcher(),
		Places:         sweep.DefaultPlaces(),
		Exempt:         append(store.AgeKeyFiles(), store.PreviousPath()),
		CredentialFile: func(path string) bool { return rules.CredentialFile(path, config) },
	}
	for _, opened := range known.Stores {
		s.Exempt = append(s.Exempt, opened.Path)
	}
	for _, profile := range profiles(agent.WorkingDir()) {
		s.Places.Traces = append(profile.Folders, s.Places.Traces...)
		for _, pattern := range profile.Kept {
			kept, _ := doublestar.FilepathGlob(strings.TrimSuffix(pattern, "/**"))
			s.Places.Kept = append(s.Places.Kept, kept...)
		}
	}
	return s
}

func worthSweepingFor(v mask.Value) bool {
	return v.Name != broker.AgeKeyName && !mask.Weak(v.Name, v.Data)
}

func nothingToLookFor() error {
	return hint.With(errors.New("nothing to look for: no store or variable here holds a value that is not weak"),
		"run this in a project with a store, add a value with sec put NAME, or search by shape with sec sweep --shapes")
}

func sweepWithProgress(s *sweep.Sweep, paths []string) *sweep.Report {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		const steps = 1000
		bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("sweeping"),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
		defer func() { _ = bar.Finish() }()
		s.Progress = func(done, total int64) { _ = bar.Set64((steps - 1) * done / max(total, 1)) }
	}
	return s.Files(paths...)
}

// fixCommand returns the command and its options as they were given, with --fix.
func fixCommand(c *cli.Context) string {
	command := "sec sweep --fix"
	if c.Bool("shapes") {
		command += " --shapes"
	}
	for _, option := range []string{"store", "env"} {
		if chosen := c.String(option); chosen != "" {
			command += " --" + option + " " + hint.Quote(chosen)
		}
	}
	return command
}

func shellPaths(paths []string, m *mask.Matcher) (words []string) {
	for _, path := range paths {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, hint.Quote(scrub.String(path, m)))
	}
	return words
}
