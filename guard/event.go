// Package guard runs a check on one event of a coding agent, and fails closed.
//
// An agent's client starts a hook, writes an event to it and reads the answer.
// A hook that crashes, dawdles or prints half an answer is ignored, and what it
// should have stopped goes ahead. [Hook.Run] leaves no such way out: it owns the
// input, the deadline, panics, the audit log and the single reply.
//
// A [Client] translates between one agent's JSON and [Event] and [Reply]. A
// [Check] decides. [Protect] is sec's own check: it refuses calls by the rules,
// and masks secrets in all that the model is about to read.
package guard

import (
	"path/filepath"

	"github.com/sec/sec/guard/rules"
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
	SessionEnd
)

// An Event is what a client tells a hook, in no client's own terms.
type Event struct {
	Kind Kind
	// Name and Tool are the client's names for the event and its tool.
	Name, Tool string
	Session    string
	// Dir is where the agent is now, and Project where it started. Both are absolute.
	Dir, Project string

	// Call is a ToolCall as the rules see it, and Input its arguments as JSON.
	Call  rules.Call
	Input []byte
	// External says that Input goes to another program, such as an MCP server.
	External bool
	// SentAhead is text that the call would send to the model's provider before any hook could mask it.
	SentAhead []byte

	// Content is JSON: a tool's result, a prompt, or other text on its way to the model.
	Content []byte
	// JSON is how the client lays out Content.
	JSON jsonmask.Options
	// Cut says that the client has shortened Content, so that it may end inside a value.
	Cut bool
	// KnownOnly keeps detection by shape off Content that quotes the model's own words.
	KnownOnly bool
	// Files are where the client has already written what the event is about.
	Files []File
}

// Target returns the absolute path of the file that a ToolCall reads or writes.
func (e *Event) Target() string {
	if filepath.IsAbs(e.Call.Path) {
		return e.Call.Path
	}
	return filepath.Join(e.Dir, e.Call.Path)
}

// A File is one of the client's that may hold a secret.
type File struct {
	Path string
	// KnownOnly is as in Event.
	KnownOnly bool
	// Lock, if not nil, keeps the client from writing to the file meanwhile.
	Lock func(path string) (unlock func(), err error)
}

// A Reply is a check's answer. The zero value has nothing to say.
type Reply struct {
	// Verdict refuses a ToolCall or a Prompt, or asks the person about it.
	Verdict rules.Verdict
	// Content, if not nil, is JSON that replaces the event's.
	Content []byte
	// Context is for the model, and Notices are for the person.
	Context string
	Notices []string

	// Outcome and Names go to the audit log. Left empty, Outcome is Found if the
	// reply refuses, replaces or names anything, and otherwise Clean.
	Outcome Outcome
	Names   []string
}

// A Client speaks one agent's hook protocol.
type Client interface {
	// Decode reads an event, and checks that its Input and Content are valid JSON.
	// With an error it still returns the event if it can tell its kind, so that
	// the failure can be answered in the right form.
	Decode(input []byte) (*Event, error)
	// Encode returns the bytes that answer e, which may be none.
	Encode(e *Event, r Reply) []byte
	// Withheld returns JSON that the client accepts in place of e.Content, and that says only text.
	Withheld(e *Event, text string) []byte
}
