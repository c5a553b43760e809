// Package guard runs a check on one event of a coding agent, and fails closed.
//
// An agent's client starts a hook, writes an event to it and reads the answer.
// A hook that crashes, dawdles or prints half an answer is ignored, and what it
// should have stopped goes ahead. [Hook.Run] leaves no such way out: it owns the
// input, the deadline, panics, the audit log and the single reply.
//
// A [Client] translates between one agent's JSON and [Event] and [Reply], once
// each way. A [Check] decides. sec's own is in package protect, so that a check
// of your own links no store.
package guard

import (
	"errors"
	"path/filepath"

	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask/jsonmask"
)

// Kind says where in an agent's work an event falls.
type Kind int

// The kinds of event.
const (
	Other        Kind = iota // nothing can be refused or replaced
	ToolCall                 // a tool is about to run, and can be refused
	Reading                  // the model is about to read Content, which can be replaced
	Prompt                   // the person's Content is about to be sent, and can only be refused
	SessionStart             // the reply's Context is given to the model
	SessionEnd               // the client is done with its Files
	TurnEnd                  // the same, but the session goes on
)

// An Event is what a client tells a hook, in no client's own terms.
type Event struct {
	Kind Kind
	// Name and Tool are the client's names for the event and its tool.
	Name, Tool string
	Session    string
	// Dir is where the agent is now, and Project where it started. Both are absolute.
	Dir, Project string

	// Call is a ToolCall as the rules see it. More has the rest of one that does
	// several things, such as a patch to many files.
	Call rules.Call
	More []rules.Call
	// Input is a ToolCall's arguments, as JSON.
	Input []byte
	// Rewrite, unless nil, says that the client can run the call with another Input, and records nothing of that.
	// It returns the Input for these calls, which are the event's with the values behind their markers put back.
	Rewrite func(calls []rules.Call) []byte
	// External says that Input goes to another program, such as an MCP server.
	External bool
	// Exposures are what a call or a prompt would have the client send past every hook.
	Exposures []Exposure

	// Content is JSON: a tool's result, a prompt, or other text on its way to the model.
	Content []byte
	// JSON is how the client lays out Content.
	JSON jsonmask.Options
	// Cut says that the client has shortened Content, so that it may end inside a value.
	Cut bool
	// KnownOnly keeps detection by shape off Content that quotes the model's own words.
	KnownOnly bool
	// Resumed says that a SessionStart goes on with an earlier conversation, maybe under a new Session.
	Resumed bool
	// Brief asks for the Context of a SessionStart, in a client that takes it better with another event.
	Brief bool
	// Files are where the client has already written what the event is about.
	Files []File
}

// SetCalls sets Call and More. Each gets the event's Project, and a Dir that is absolute.
func (e *Event) SetCalls(calls ...rules.Call) {
	for i, call := range calls {
		call.Dir, call.Project = Target(rules.Call{Dir: e.Dir, Path: call.Dir}), e.Project
		if i == 0 {
			e.Call, e.More = call, nil
		} else {
			e.More = append(e.More, call)
		}
	}
}

// Calls returns Call and More.
func (e *Event) Calls() []rules.Call { return append([]rules.Call{e.Call}, e.More...) }

// Target returns the absolute path of the file that Call reads or writes.
func (e *Event) Target() string { return Target(e.Call) }

// Target returns the absolute path of the file that one of an event's Calls reads or writes.
func Target(call rules.Call) string {
	path := paths.Expand(call.Path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(call.Dir, path)
}

// complete fails for an event that lacks what its kind is about. Its client has put
// that under another name, and to find nothing there would pass it unchecked.
func (e *Event) complete() error {
	switch e.Kind {
	case ToolCall:
		if e.Input == nil {
			return errors.New("the call has no input")
		}
	case Reading, Prompt:
		if e.Content == nil {
			return errors.New("it has no text where this client puts it")
		}
	}
	return nil
}

// An Exposure is text that no hook can mask, so that the event is refused if it holds a secret.
type Exposure struct {
	// Text is called only if the event would otherwise pass.
	Text func() []byte
	// Shapes refuses for a secret's shape too, and not only for a known value.
	Shapes bool
	// Refusal returns the rule and the grounds, given the marker of a secret in the text.
	Refusal func(marker string) rules.Verdict
}

// A ServerList is where a client's JSON lists stdio MCP servers, each with its command, args and env.
type ServerList struct {
	// Setting is the object that has them by name.
	Setting
	// Approvals are for a list that may have come with a clone. An entry of
	// it counts only if one of them is true, or is an array with its name.
	Approvals []Setting
}

// A Setting is what Keys lead to in a JSON file of the client's.
type Setting struct {
	File string
	Keys []string
}

// A File is one of the client's that may hold a secret.
type File struct {
	Path string
	// KnownOnly is as in Event.
	KnownOnly bool
	// Repeats says that the file, such as a database of all conversations, has nothing of this one that
	// the event's earlier files lack. If it is large, it is searched only when they held a secret.
	Repeats bool
	// Lock, if not nil, keeps the client from writing to the file meanwhile.
	Lock func(path string) (unlock func(), err error)
}
