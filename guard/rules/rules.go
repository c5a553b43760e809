// Package rules decides whether an agent's tool call may run.
//
// The line is: refuse when a secret's value would reach the transcript, when a
// credential file would be overwritten, or when work would be lost for good.
// Naming, testing, counting, hashing or capturing a secret is fine, and so is
// handing it to a program that uses it.
//
// Package shell says which commands a line would run and where their output
// goes. This package holds the knowledge, as tables: which files and commands
// yield a secret, which programs pass their input on, and which destroy.
package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/settings"
)

// Kind says what a call does.
type Kind int

// The kinds of call. Any other tool is Other, and passes. So is a search for names or counts.
const (
	Other      Kind = iota
	Shell           // runs Command
	Read            // shows the file at Path
	Search          // shows the matching lines of the files at or below Path
	Write           // replaces the file at Path with Content
	Edit            // replaces Old with Content in the file at Path, a notebook included
	Delete          // removes the file at Path
	Move            // renames the file at Path to Target
	PowerShell      // runs Command in PowerShell
)

// A Call is a tool call, in no agent's own terms.
type Call struct {
	Kind    Kind
	Command string
	Path    string // may be relative to Dir, or start with ~
	Target  string // where a Move puts the file
	Pattern string // what a Search looks for
	Glob    string // which files a Search is limited to
	Old     string
	Content string
	All     bool   // an Edit replaces every Old
	Cell    string // the cell of a notebook whose source an Edit replaces; none if it adds one
	Dir     string // the absolute working directory
	Project string // the agent's project; if empty, the repository round Dir

	// MatchesOnly is set if a Search shows no lines round a match, and no match spans lines.
	MatchesOnly bool
	// TakesInput is set if the agent can go on to type into a Shell's command, and the rules will not see that.
	TakesInput bool
}

// CommandLine returns the Command of a shell tool that takes a program and its arguments as a list.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = shell.Quote(arg)
	}
	return strings.Join(words, " ")
}

// Decision is what becomes of a call.
type Decision int

// Decisions, from the mildest.
const (
	Pass Decision = iota // the rules have nothing to say, which is not a permission
	Ask
	Deny
)

func (d Decision) String() string { return [...]string{"pass", "ask", "deny"}[d] }

// A Verdict is a decision and, unless that is Pass, its grounds. It may name a
// file, a variable or a program, but never quotes the rest of the call.
type Verdict struct {
	Decision Decision
	Rule     string
	Reason   string
	Advice   string // how to get the job done, in words
	Instead  string // a command that does it, and that the rules pass
	Bypassed bool   // SEC_BYPASS=1 turned a refusal into this question
}

// String is the text for the agent or the person.
func (v Verdict) String() string {
	if v.Decision == Pass {
		return ""
	}
	text := fmt.Sprintf("%s: %s", v.Rule, v.Reason)
	if v.Advice != "" {
		text += "\n" + v.Advice
	}
	if v.Instead != "" {
		text += "\n  " + v.Instead
	}
	return text
}

// A Policy is the rules as one user and project have set them. The zero value is the defaults.
type Policy struct {
	Settings *settings.Settings
	// Protected lists the absolute files and folders that make up the guard, such
	// as the bypass file and installed hooks. The agent may not create, change or
	// remove them. sec's settings files are protected without being listed.
	Protected []string
	// Agents has the clients whose hooks are to stay in force: all that sec knows, as one can start another.
	Agents []Agent
	// Widens reports whether a binding would let a bound value go to a further host. Only the
	// store knows, and the rules open none. If it is nil, `sec bind` alone sees to that.
	Widens func(Binding) bool
}

// Judge returns the verdict on the calls that one use of a tool makes, such as the
// files of a patch: the first of the gravest. It runs nothing of them, and uses no network.
func (p Policy) Judge(calls ...Call) Verdict { return p.JudgeWith(nil, calls...) }

// JudgeWith is Judge for calls that a check outside this package has found fault with. The settings
// and SEC_BYPASS=1 grade its refusals as they do the rules' own, which come first.
func (p Policy) JudgeWith(refusals []Verdict, calls ...Call) Verdict {
	j := newJudge(p)
	for _, call := range calls {
		j.call(call)
	}
	for _, refusal := range refusals {
		j.record(refusal)
	}
	return j.result()
}

// Problems lists all that is wrong with the settings, unknown rule names included.
func Problems(s *settings.Settings) []settings.Problem {
	problems := slices.Clone(s.Problems)
	var names []string
	for _, rule := range catalog {
		names = append(names, rule.name)
	}
	for _, rule := range s.Rules {
		if !slices.Contains(names, rule.Name) {
			message := settings.Unknown("rule", rule.Name, names)
			problems = append(problems, settings.Problem{Place: rule.Place, Message: message})
		}
	}
	return problems
}
