package guard

import (
	"bytes"
	"context"
	"errors"
)

// errNotScreened is for an event that is to be checked only once, by Run.
var errNotScreened = errors.New("the event is not one to screen")

// A Screening is what a check makes of an event that Run has yet to see.
type Screening struct {
	// Clear says that Run would let the event pass as it is, and so need not see it.
	Clear bool
	// Notices are for the person, and may not be given again.
	Notices []string
	// Event is the one that was checked, if it could be read.
	Event *Event
}

// Screen checks a call or a reading for a caller that goes on to Run unless it is clear, and audits only one that is.
// It lets one process answer for many events. After an error a check may still be running, and the process should end.
func (h Hook) Screen(event []byte) (Screening, error) {
	check := h.Check
	h.Check = func(ctx context.Context, e *Event) (Reply, error) {
		// A file that was mended here would be clean by the time Run came to report it.
		if e.Kind != ToolCall && e.Kind != Reading || len(e.Files) > 0 {
			return Reply{}, errNotScreened
		}
		return check(ctx, e)
	}
	e, reply, failure := h.decide(bytes.NewReader(event))
	if errors.Is(failure, errDeadline) || errors.Is(failure, errPanic) {
		return Screening{}, failure
	}
	screening := Screening{Notices: reply.Notices, Event: e}
	if failure == nil && reply.changesNothing() {
		record := Record{Agent: h.Client.Traits().Agent}
		record.describe(e, reply)
		screening.Clear = Audit(record) == nil // or else Run says why not
	}
	return screening, nil
}

func (r Reply) changesNothing() bool {
	replaces := r.Input != nil || r.Content != nil
	return !r.Refuses() && !replaces && r.Context == ""
}
