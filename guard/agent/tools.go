package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
)

// A Tool says what one of a client's tools does, and which of its arguments has each part of a
// [rules.Call]. The names are gjson paths. The zero Tool is one that the rules know nothing of.
type Tool struct {
	Kind rules.Kind
	// Command and Path must be there, but for a Search. Its Path may also be a list.
	Command, Dir, Path      string
	Old, Content, All, Cell string
	Pattern, Glob           string
	// Context are the arguments with which a Search shows more than the lines that match.
	// AddsContext says that it does so unasked, when it gets none of them.
	Context     []string
	AddsContext bool
	// TakesInput is as in a [rules.Call].
	TakesInput bool
	// Edits is a list, whose items each have an Old, a Content and an All.
	Edits string
	// Files is a list of paths and globs, all of which are read.
	Files string
	// Patch is the text of [PatchCalls].
	Patch string
}

// Tools describes a client's tool, given its name and the arguments of a call.
type Tools func(name string, args gjson.Result) Tool

// Read sets the calls of an event that has its Tool and Input.
func (tools Tools) Read(e *guard.Event) error {
	if e.Tool == "" {
		return errors.New("the call names no tool")
	}
	args := arguments{Result: gjson.ParseBytes(e.Input)}
	e.SetCalls(tools(e.Tool, args.Result).calls(&args)...)
	return args.err
}

// ReadToRestore is Read for a client that can rewrite a call without recording it.
func (tools Tools) ReadToRestore(e *guard.Event) error {
	input := e.Input
	tool := tools(e.Tool, gjson.ParseBytes(input))
	if tool.Content != "" || tool.Patch != "" {
		e.Rewrite = func(calls []rules.Call) []byte { return tool.rewrite(input, calls) }
	}
	return tools.Read(e)
}

func (t Tool) calls(args *arguments) (calls []rules.Call) {
	switch {
	case t.Patch != "":
		if patch := args.required(t.Patch); args.err == nil {
			calls, args.err = PatchCalls(patch)
		}
	case t.Files != "":
		for _, file := range args.Get(t.Files).Array() {
			if strings.ContainsAny(file.Str, "*?{") {
				calls = append(calls, rules.Call{Kind: rules.Search, Path: ".", Pattern: ".", Glob: file.Str})
			} else {
				calls = append(calls, rules.Call{Kind: rules.Read, Path: file.Str})
			}
		}
	case t.Kind == rules.Search:
		return t.searches(args)
	case t.Edits != "":
		for i := range args.Get(t.Edits).Array() {
			calls = append(calls, t.edit(i).call(args))
		}
	default:
		return []rules.Call{t.call(args)}
	}
	return calls
}

// edit returns the names of the arguments for a call's edit i.
func (t Tool) edit(i int) Tool {
	if t.Edits != "" {
		at := fmt.Sprintf("%s.%d.", t.Edits, i)
		t.Old, t.Content, t.All = at+t.Old, at+t.Content, at+t.All
	}
	return t
}

func (t Tool) call(args *arguments) rules.Call {
	return rules.Call{
		Kind: t.Kind, Command: args.required(t.Command), Dir: args.text(t.Dir), Path: args.required(t.Path),
		Old: args.text(t.Old), Content: args.text(t.Content), All: args.Get(t.All).Bool(), Cell: args.text(t.Cell),
		TakesInput: t.TakesInput,
	}
}

// searches returns one for each path.
func (t Tool) searches(args *arguments) (calls []rules.Call) {
	given := func(key string) bool { return args.Get(key).Type != gjson.Null }
	widens := func(key string) bool { return given(key) && !slices.Contains(offValues(), args.Get(key).String()) }
	unasked := t.AddsContext && !slices.ContainsFunc(t.Context, given)
	call := rules.Call{
		Kind: rules.Search, Path: ".", Pattern: args.text(t.Pattern), Glob: args.text(t.Glob),
		MatchesOnly: !unasked && !slices.ContainsFunc(t.Context, widens),
	}
	for _, path := range args.Get(t.Path).Array() {
		if path.Type != gjson.String && path.Type != gjson.Null {
			args.err = errors.New("a path is not a string")
		} else if path.Str != "" {
			call.Path = path.Str
			calls = append(calls, call)
		}
	}
	if calls == nil {
		return []rules.Call{call}
	}
	return calls
}

// rewrite returns a call's input with the old and new texts of calls.
func (t Tool) rewrite(input []byte, calls []rules.Call) []byte {
	set := func(path, text string) {
		if path != "" {
			input, _ = sjson.SetRawBytes(input, path, Quote(text)) // it fails only for a malformed path
		}
	}
	if t.Patch != "" {
		set(t.Patch, RewritePatch(gjson.GetBytes(input, t.Patch).Str, calls))
	}
	for i, call := range calls {
		set(t.edit(i).Old, call.Old)
		set(t.edit(i).Content, call.Content)
	}
	return input
}

// arguments are the input of a call. The rules would pass one that they
// cannot see, so one that is missing or of another type is an error.
type arguments struct {
	gjson.Result
	// err is the last such error.
	err error
}

// WholeInput names the argument of a tool that takes a text in place of an object.
const WholeInput = "@this"

// text returns an argument that may be left out.
func (a *arguments) text(key string) string {
	if key == "" {
		return ""
	}
	field := a.Get(key)
	if !a.IsObject() && key != WholeInput {
		a.err = errors.New("the call's input is not an object")
	} else if field.Type != gjson.String && field.Type != gjson.Null {
		a.err = fmt.Errorf("%s is not a string", key)
	}
	return field.Str
}

// required returns an argument without which the tool does nothing.
func (a *arguments) required(key string) string {
	if key != "" && !a.Get(key).Exists() {
		a.err = fmt.Errorf("the call has no %s", key)
	}
	return a.text(key)
}
