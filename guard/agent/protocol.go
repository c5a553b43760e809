package agent

import (
	"cmp"
	"errors"
	"strings"

	"github.com/sec/sec/guard"
)

// Usual has the methods of a guard.Client that are the same for most clients. Embed it.
type Usual struct{}

// Withheld implements guard.Client, for a client that takes plain text in a result's place.
func (Usual) Withheld(_ *guard.Event, text string) []byte { return Quote(text) }

// Refuse implements guard.Client, for a client that takes the status 2 for a refusal.
func (Usual) Refuse(string) (output []byte, status int) { return nil, 2 }

// ReadEvent reads one that has the usual names for its members. It gets the kind of the hooked
// event of its name, and a call gets its Input. project is as for Locate. The event is nil if there is none.
func ReadEvent(input []byte, project string, hooked []guard.Event) (*guard.Event, Fields, error) {
	fields, err := ReadFields(input)
	e := NewEvent(fields, project)
	if e == nil {
		return nil, fields, cmp.Or(err, ErrNoEvent)
	}
	if e.Kind = KindOf(e.Name, hooked); e.Kind == guard.ToolCall {
		e.Input = fields.Raw("tool_input")
	} else if e.Kind == guard.Other && fields.Raw("tool_response") != nil {
		return nil, fields, errors.New("it has a result, under a name that this client does not use")
	}
	return e, fields, err
}

// An Answer is a reply in the form that most command hooks take.
type Answer struct {
	Top Line
	// Specific has the members that belong to one kind of event.
	Specific Line
}

// Reply returns the answer to an event, with notices for the person.
func (a Answer) Reply(e *guard.Event, notices []string) []byte {
	a.Top.Text("systemMessage", strings.Join(notices, "\n"))
	if len(a.Specific) > 0 {
		a.Specific.Text("hookEventName", e.Name)
		a.Top.Object("hookSpecificOutput", a.Specific)
	}
	return a.Top.Reply()
}

// Decide adds a decision about a prompt or a result, in the client's own word.
func (l *Line) Decide(decision, reason string) {
	l.Text("decision", decision)
	l.Text("reason", reason)
}

// DecideCall adds the decision about a call, if the reply refuses it.
func (l *Line) DecideCall(r guard.Reply) {
	if r.Refuses() {
		l.Text("permissionDecision", r.Verdict.Decision.String())
		l.Text("permissionDecisionReason", r.Reason())
	}
}
