// Package settings reads the user's settings and the projects' .sec.yaml files.
//
// A project's file comes with a clone, so it is untrusted: it can add
// protection and nothing else. Loading never fails. Whatever is wrong is listed
// by line in Problems, and the rest applies.
package settings

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// ProjectFile is the name of a project's settings file.
const ProjectFile = ".sec.yaml"

// UserFile returns the path of the user's settings.
func UserFile() string { return paths.ConfigFile("config.yaml") }

// Settings is the sum of every file that applies. The zero value is the defaults.
type Settings struct {
	SecretPaths     Globs
	SecretVariables []string // names, in which * stands for any text
	RefuseCommands  []Command
	AllowPaths      Globs
	Rules           []Rule // a later entry overrides an earlier one
	Shapes          Shapes

	// Problems lists what was ignored. It does not list unknown rule names, which
	// this package cannot know: rules.Problems adds those.
	Problems []Problem
}

// Shapes adjusts detection by shape.
type Shapes struct {
	Email, Phone bool
	Patterns     []Pattern
	Allow        []string // exact values that are never a finding
}

// A Pattern is a further shape. Expr is valid for package regexp, and does not
// match the empty text. Name is fit for a marker.
type Pattern struct{ Name, Expr string }

// A Command is one that the agent may not run.
type Command struct {
	Words           []string // the program, then words that its arguments hold in this order
	Reason, Instead string   // either may be empty
}

// A Rule says what becomes of one rule's refusals.
type Rule struct {
	Name   string
	Action Action
	Place  Place
}

// An Action is what a rule does when it matches.
type Action string

// The actions that settings can name.
const (
	Deny Action = "deny"
	Ask  Action = "ask"
	Off  Action = "off"
)

// A Place is a line of a settings file. Line 0 stands for the whole file.
type Place struct {
	File string
	Line int
}

// A Problem is a part of a settings file that was ignored. It never quotes a value.
type Problem struct {
	Place
	Message string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", hint.Printable(p.File), p.Message)
	}
	return fmt.Sprintf("%s: line %d: %s", hint.Printable(p.File), p.Line, p.Message)
}

// Load returns the settings that hold in the given absolute folders: the user's,
// and every .sec.yaml from each folder up to its repository's root. The first
// folder is the project, which selects the user's settings for one project.
// Empty names are skipped.
func Load(dirs ...string) *Settings {
	dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return dir == "" })
	s := new(Settings)
	user := file{into: s, path: UserFile(), trusted: true}
	if len(dirs) > 0 {
		user.project = dirs[0]
	}
	user.read()
	var seen []string
	for _, dir := range dirs {
		for _, folder := range paths.Upward(dir) {
			if !slices.Contains(seen, folder) {
				seen = append(seen, folder)
				file{into: s, path: filepath.Join(folder, ProjectFile), base: folder}.read()
			}
		}
	}
	return s
}

// SecretVariable reports whether the settings add name to the secret variables.
func (s *Settings) SecretVariable(name string) bool {
	return slices.ContainsFunc(s.SecretVariables, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // checked when it was read
		return matched
	})
}

// Action returns what the named rule does.
func (s *Settings) Action(rule string) Action {
	for _, r := range slices.Backward(s.Rules) {
		if r.Name == rule {
			return r.Action
		}
	}
	return Deny
}
