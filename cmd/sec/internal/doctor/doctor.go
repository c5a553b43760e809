// Package doctor examines a setup, and says what is wrong with it and how to mend that.
//
// It changes nothing of the user's, asks for no passphrase and calls no server.
// What it reports are names, files and lines, never values.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// Status is how a check came out.
type Status string

// The outcomes of a check.
const (
	OK        Status = "ok"
	Note      Status = "note" // worth knowing, but it may well be meant
	Problem   Status = "problem"
	Unchecked Status = "unchecked" // the doctor could not look
)

// A Result is one thing that the doctor saw.
type Result struct {
	// Check names the kind of thing, for scripts.
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// An exam is one visit of the doctor.
type exam struct {
	dir    string
	agents []agent.Agent
	scope  broker.Scope
	// hasStore says that the project has a store.
	hasStore bool
	settings *settings.Settings
	keys     *store.Keys
	// stored are the values of the stores that could be read, and matcher finds them.
	stored  []mask.Value
	matcher *mask.Matcher
	results []Result
}

// Examine runs every check in a scope, whose first folder is the working directory.
func Examine(ctx context.Context, scope broker.Scope, agents []agent.Agent) []Result {
	e := &exam{dir: scope.Dirs[0], agents: agents, settings: settings.Load(scope.Dirs[0]), keys: store.LocalKeys()}
	scope.Settings, scope.Keys = e.settings, e.keys
	e.scope = scope
	if server := remote.FromEnvironment(); server != nil {
		e.checkServer(*server)
	} else {
		e.checkKey()
		e.checkStores(scope)
	}
	e.matcher = mask.New(e.stored)
	e.checkModes()
	e.checkSettings()
	e.checkHooks(ctx)
	e.checkEnvironment()
	e.checkFiles()

	// A file's name, or another hook's command, could hold a value.
	last := e.matcher
	if known, err := broker.Load(scope); err == nil {
		last = known.Matcher()
	}
	for i := range e.results {
		e.results[i].Detail, e.results[i].Fix = last.Masked(e.results[i].Detail), last.Masked(e.results[i].Fix)
	}
	return e.results
}

func (e *exam) add(check string, status Status, fix, format string, args ...any) {
	e.results = append(e.results, Result{check, status, fmt.Sprintf(format, args...), fix})
}

// addError reports an error, with its hint as the fix if it has one.
func (e *exam) addError(check string, status Status, err error, fix string) {
	if own := hint.Of(err); own != "" {
		fix = own
	}
	e.add(check, status, fix, "%s", hint.Printable(err.Error()))
}

// otherwiseOK says that all is well if check has reported nothing.
func (e *exam) otherwiseOK(check, detail string) {
	if !slices.ContainsFunc(e.results, func(r Result) bool { return r.Check == check }) {
		e.add(check, OK, "", "%s", detail)
	}
}

func (e *exam) checkSettings() {
	for _, problem := range rules.Problems(e.settings) {
		e.addError("settings", Problem, problem, "mend or remove that line: it is ignored as it stands")
	}
	e.otherwiseOK("settings", "nothing in them is ignored")
}

// shown is how many names or places one result lists.
const shown = 20
