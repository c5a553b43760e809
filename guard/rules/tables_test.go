package rules

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/guard/shell"
)

// example returns a command line that fits a pattern, from the first of each element's choices.
func example(pattern string) string {
	var words []string
	for element := range strings.FieldsSeq(pattern) {
		first := func(choices string) string {
			choice, _, _ := strings.Cut(choices, "|")
			return strings.NewReplacer("/*", "/x", "*", "").Replace(choice)
		}
		flags, values, valued := strings.Cut(element, "=")
		switch {
		case element == "!$":
			words = append(words, "operand")
		case element[0] == '!' || element == "$":
		case element[0] == '-' && valued:
			words = append(words, first(flags)+"="+first(values))
		default:
			words = append(words, first(strings.TrimPrefix(element, "~")))
		}
	}
	return CommandLine(words)
}

// checkRow holds a row to its form, and shows that a command can reach it.
func checkRow(t *testing.T, project, pattern, before, after string) {
	t.Helper()
	if err := shell.CheckPattern(pattern); err != nil {
		t.Error(err)
	}
	line := before + example(pattern) + after
	if v := (Policy{}).Judge(Call{Kind: Shell, Command: line, Dir: project}); v.Decision != Deny {
		t.Errorf("the row %q does not refuse %s", pattern, line)
	}
}

func TestEveryCommandRowRefuses(t *testing.T) {
	_, project := newHome(t)
	var suggestions []string
	for _, rule := range catalog {
		suggestions = append(suggestions, rule.instead)
	}
	for _, table := range sourceTables {
		for _, s := range table.sources {
			checkRow(t, project, s.pattern, "", map[bool]string{true: " API_TOKEN"}[s.named])
			suggestions = append(suggestions, s.instead)
			if err := shell.CheckFlags(s.output); err != nil {
				t.Error(err)
			}
		}
	}
	for _, teardown := range slices.Concat(bigTeardowns[:], smallTeardowns[:]) {
		checkRow(t, project, teardown.pattern, "APP_ENV=production ", " name")
		suggestions = append(suggestions, teardown.instead)
	}
	for _, wrecker := range systemWreckers {
		checkRow(t, project, wrecker.pattern, "", "")
		suggestions = append(suggestions, wrecker.instead)
	}
	for _, pattern := range slices.Concat(diskErasers[:], imageWriters[:], volumeErasers[:]) {
		checkRow(t, project, pattern, "", " /dev/sdb")
	}
	for _, pattern := range slices.Concat(verboseClients[:], verboseTools[:]) {
		checkRow(t, project, pattern, "", " $API_TOKEN")
	}
	for _, pattern := range environmentDumps {
		checkRow(t, project, pattern, "", "")
	}
	for _, pattern := range plaintextEditors {
		checkRow(t, project, pattern, "EDITOR=cat ", "")
	}
	for _, p := range forThePerson {
		checkRow(t, project, p.pattern, "", "")
	}
	for _, command := range suggestions {
		expect(t, Policy{}, project, "", bash(command))
	}
}

func TestOtherRowsAreWellFormed(t *testing.T) {
	var faults []error
	for _, r := range readers {
		faults = append(faults, shell.CheckPattern(r.pattern),
			shell.CheckFlags(r.valued), shell.CheckFlags(r.input), shell.CheckFlags(r.output))
	}
	for _, i := range interpreters {
		faults = append(faults, shell.CheckPattern(i.pattern), shell.CheckFlags(i.script), shell.CheckFlags(i.valued))
	}
	for _, w := range fileWriters {
		faults = append(faults, shell.CheckPattern(w.pattern), shell.CheckFlags(w.flags))
	}
	for _, kind := range slices.Concat(filesByName[:], filesByPlace[:]) {
		faults = append(faults, shell.CheckChoices(kind.patterns))
		if kind.patterns != strings.ToLower(kind.patterns) {
			t.Errorf("%q has capitals, so it fits nothing", kind.patterns)
		}
	}
	for _, choices := range []string{everyday, systemFolders, personalFolders, injectors, plainFields, syncFolders} {
		faults = append(faults, shell.CheckChoices(choices))
	}
	if err := errors.Join(faults...); err != nil {
		t.Error(err)
	}
}
