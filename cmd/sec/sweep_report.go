package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
	"github.com/sec/sec/sweep"
)

// printSweep writes a report for people. With findings it ends with what to do, in order.
func printSweep(w io.Writer, report *sweep.Report, steps []string) {
	if len(report.Findings) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tCOUNT\tFILE:LINE")
		for _, f := range report.Findings {
			outcome := ""
			if f.Fixed {
				outcome = "  (masked)"
			} else if f.Kept != "" {
				outcome = "  (kept: " + f.Kept + ")"
			}
			fmt.Fprintf(table, "%s\t%d\t%s:%d%s\n", f.Name, f.Count, hint.Printable(f.File), f.Line, outcome)
		}
		table.Flush()
		fmt.Fprintln(w)
	}
	for _, u := range report.Unscanned {
		fmt.Fprintf(w, "unscanned: %s: %s\n", hint.Printable(u.File), u.Reason)
	}
	fmt.Fprintln(w, sweepSummary(report))
	if len(report.Findings) > 0 {
		fmt.Fprintln(w, "\nWhat to do:")
		for i, step := range steps {
			fmt.Fprintf(w, "  %d. %s\n", i+1, step)
		}
	}
}

func sweepSummary(report *sweep.Report) string {
	read := counted(report.Files, "file")
	if report.Bytes >= 1e6 {
		read += fmt.Sprintf(" (%d MB)", report.Bytes/1e6)
	}
	if n := len(report.Unscanned); n > 0 {
		read += fmt.Sprintf(", and could not read %d in full", n)
	}
	if len(report.Findings) == 0 {
		if len(report.Unscanned) > 0 {
			return "Read " + read + "."
		}
		return "Clean: read " + read + "."
	}
	sameFile := func(a, b sweep.Finding) bool { return a.File == b.File }
	files := len(slices.CompactFunc(slices.Clone(report.Findings), sameFile))
	return fmt.Sprintf("Found %s in %s. Read %s.", counted(len(report.Names()), "secret"), counted(files, "file"), read)
}

// sweepSteps says what to do about findings on disk. fix is the command that masks them, and paths its arguments.
func sweepSteps(report *sweep.Report, stores []*store.Store, fix string, paths []string) (steps []string) {
	var mendable, unnamed, kept bool
	for _, f := range report.Findings {
		mendable = mendable || !f.Fixed && f.Kept == ""
		unnamed = unnamed || f.Kept == sweep.NotNamed
		kept = kept || f.Kept != "" && f.Kept != sweep.NotNamed
	}
	if mendable {
		steps = append(steps, "Mask the copies: "+strings.Join(append([]string{fix}, paths...), " "))
	}
	if unnamed {
		steps = append(steps, "Name each file that is no trace, if you want it masked: "+fix+" FILE")
	}
	if kept {
		steps = append(steps, "See to the files that --fix has to keep: "+
			"delete one, take the value out by hand, or for a .env, run sec import --move FILE")
	}
	names := report.Names()
	return append(steps, fmt.Sprintf(
		"Revoke and rotate %s: masking does not take back what was sent. Store each new value with %s",
		hint.List(names, 8), putCommandFor(names, stores)))
}

// putCommandFor returns the command that replaces a value in the store that holds it.
func putCommandFor(names []string, stores []*store.Store) string {
	for _, s := range stores {
		if len(names) == 1 && s.Has(names[0]) {
			return "sec put" + store.Option(s.Path) + " " + hint.Quote(names[0])
		}
	}
	return "sec put NAME"
}

func stagedSteps() []string {
	return []string{
		"Take the value out of each file and git add it again, or unstage the file: git reset -- FILE",
		"If an earlier commit holds it too, rotate it, and store the new value with sec put NAME",
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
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
		words = append(words, hint.Quote(m.Masked(path)))
	}
	return words
}
