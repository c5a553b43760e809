package guard

import (
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
)

// A Client speaks one agent's hook protocol.
type Client interface {
	Traits() Traits
	// Decode reads an event, and checks that its Input and Content are valid JSON.
	// With an error it still returns the event if it can tell its kind, so that
	// the failure can be answered in the right form.
	Decode(input []byte) (*Event, error)
	// Encode returns the bytes that answer e, which may be none.
	Encode(e *Event, r Reply) []byte
	// Withheld returns JSON that the client accepts in place of e.Content, and that says only text.
	Withheld(e *Event, text string) []byte
	// Refuse returns the output and the exit status that stop whatever the client
	// is about to do, for input that is no event at all.
	Refuse(why string) (output []byte, status int)
}

// Traits are what a hook must know of its client.
type Traits struct {
	// Agent is the client's name in the audit log.
	Agent string
	// CannotAsk says that the client cannot put a question to the person, so that a verdict of Ask refuses.
	CannotAsk bool
}

// A Reply is a check's answer. The zero value has nothing to say.
type Reply struct {
	// Verdict refuses a ToolCall or a Prompt, or asks the person about it.
	Verdict rules.Verdict
	// Input and Content, if not nil, are JSON that replaces the event's.
	Input, Content []byte
	// Context is for the model, and Notices are for the person.
	Context string
	Notices []string

	// Outcome and Names go to the audit log. Left empty, Outcome is Found if the
	// reply refuses, replaces or names anything, and otherwise Clean.
	Outcome Outcome
	Names   []string
}

// Refuses reports whether the reply stops the event, at least until the person has answered.
func (r Reply) Refuses() bool { return r.Verdict.Decision != rules.Pass }

// Reason returns the verdict as the model and the person are to read it.
func (r Reply) Reason() string { return "sec: " + r.Verdict.String() }

// Degrade shows the person a fault that did not stop the check, and has it audited. A nil fault is none.
func (r *Reply) Degrade(fault error) {
	if fault != nil {
		r.Outcome, r.Notices = Degraded, append(r.Notices, hint.Text(fault))
	}
}

// refuseQuestion turns a question into a refusal that says what the person can do.
func (r *Reply) refuseQuestion() {
	if r.Verdict.Decision != rules.Ask {
		return
	}
	r.Verdict.Decision, r.Verdict.Bypassed, r.Input = rules.Deny, false, nil
	r.Verdict.Reason += "\nThis needs the person's approval, and this client cannot ask for it. " +
		"They can do it themselves, or lift refusals from a terminal of their own: sec bypass --for 2m"
	if r.Outcome == Bypassed {
		r.Outcome = Found
	}
}
