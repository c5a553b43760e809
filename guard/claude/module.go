package claude

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/sec/sec/guard"
)

// Module is the protocol between plugin/hooks/mask.ts and sec. The module sends
// {"hook_event_name", "texts": […]} with the session's particulars, and always
// gets an object back: "texts" if they changed, a "notice" for the person, or a "failure".
type Module struct{}

// Decode implements guard.Client.
func (Module) Decode(input []byte) (*guard.Event, error) {
	fields, err := members(input)
	e := newEvent(input, fields)
	if e == nil {
		return nil, cmp.Or(err, errors.New("it names no event"))
	}
	if project := fields.text("project"); filepath.IsAbs(project) {
		e.Project = project
	}
	e.Kind, e.Content = guard.Reading, fields["texts"]
	return e, err
}

// Encode implements guard.Client.
func (Module) Encode(_ *guard.Event, r guard.Reply) []byte {
	var reply line
	if r.Outcome == guard.Failed {
		reply.raw("failure", r.Content)
	} else {
		reply.raw("texts", r.Content)
		reply.text("notice", strings.Join(r.Notices, "\n"))
	}
	return reply.end("\n")
}

// Withheld implements guard.Client. The module puts the text in the right form.
func (Module) Withheld(_ *guard.Event, text string) []byte { return quote(text) }
