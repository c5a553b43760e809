package agent

import (
	"sync/atomic"

	"github.com/sec/sec/guard"
)

// A Visitor is an agent that also runs the hooks which were installed for another.
type Visitor interface {
	// Visit returns the visitor's protocol, and reports whether an event that begins with head is in it.
	Visit(head []byte) (guard.Client, bool)
}

// visitorHead is enough of an event to tell whose it is.
const visitorHead = 4 << 10

// Hosting returns a client that speaks for host, unless its one event turns out to be a visitor's.
func Hosting(host guard.Client, agents []Agent) guard.Client {
	h := &hosting{agents: agents}
	h.client.Store(&host)
	return h
}

type hosting struct {
	// client may be asked for its traits while Decode is still running, past the deadline.
	client atomic.Pointer[guard.Client]
	agents []Agent
}

func (h *hosting) current() guard.Client { return *h.client.Load() }

func (h *hosting) Traits() guard.Traits                        { return h.current().Traits() }
func (h *hosting) Encode(e *guard.Event, r guard.Reply) []byte { return h.current().Encode(e, r) }
func (h *hosting) Withheld(e *guard.Event, text string) []byte { return h.current().Withheld(e, text) }
func (h *hosting) Refuse(why string) ([]byte, int)             { return h.current().Refuse(why) }

func (h *hosting) Decode(input []byte) (*guard.Event, error) {
	for _, a := range h.agents {
		if visitor, ok := a.(Visitor); ok {
			if client, visits := visitor.Visit(input[:min(len(input), visitorHead)]); visits {
				h.client.Store(&client)
			}
		}
	}
	return h.current().Decode(input)
}

// BlockAnything returns a reply that a visitor takes for a refusal, whatever the event.
func BlockAnything(why string) []byte {
	var reply Line
	reply.Decide("block", why)
	reply.Text("permissionDecision", "deny")
	reply.Text("permissionDecisionReason", why)
	return reply.Reply()
}
