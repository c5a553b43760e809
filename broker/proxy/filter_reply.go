package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// beatEvery is how many events are held between two signs of life. Clients give up on a silent stream.
const beatEvery = 32

// watch puts a turn between the model's reply and the client.
func (f *Filter) watch(r *http.Response) error {
	if r.Header.Get("Location") != "" && r.StatusCode/100 == 3 {
		return errors.New("it redirects, and the agent would follow unmasked: set the base URL to the new address")
	}
	if r.StatusCode/100 != 2 || r.Body == http.NoBody {
		return nil
	}
	t := &turn{counsel: f.counsel, calls: map[string]*call{}}
	if !f.counsel.Hooked() {
		t.barred = f.history.shown()
	}
	if len(t.barred) > 0 && strings.Contains(r.Header.Get("Content-Type"), "amazon.eventstream") {
		return errors.New("its reply is in a binary form, whose tool calls cannot be checked for markers")
	}
	body, err := Decoded(r.Header, r.Body)
	if err != nil {
		return err
	}
	t.source = &eventReader{lines: bufio.NewReader(body)}
	r.Body = struct {
		io.Reader
		io.Closer
	}{&pieces{next: t.next}, r.Body}
	r.ContentLength = -1
	r.Header.Del("Content-Length")
	return nil
}

// An event is one server-sent event, or a whole reply in JSON.
type event struct {
	// raw is the event as it came, and data its JSON.
	raw      []byte
	data     gjson.Result
	streamed bool
	dialect  dialect
	// sites are the places in data that belong to tool calls.
	sites []site
}

// with returns the text of events that have other data, in e's form.
func (e event) with(data ...string) (text []byte) {
	for _, data := range data {
		if !e.streamed {
			text = append(append(text, data...), '\n')
			continue
		}
		if kind := gjson.Get(data, "type").Str; kind != "" {
			text = append(text, "event: "+kind+"\n"...)
		}
		text = append(text, "data: "+strings.ReplaceAll(data, "\n", " ")+"\n\n"...)
	}
	return text
}

// An eventReader splits a reply. It goes by the first byte, since not every server sends a Content-Type.
type eventReader struct {
	lines *bufio.Reader
	next  func() (event, error)
}

func (r *eventReader) read() (event, error) {
	if r.next != nil {
		return r.next()
	}
	first, err := r.lines.Peek(1)
	switch {
	case err != nil:
		return event{}, err
	case strings.IndexByte(" \t\r\n\xef\xbb\xbf", first[0]) >= 0: // space, or a byte order mark
		space, err := r.lines.ReadByte()
		return event{raw: []byte{space}}, err
	case first[0] == '{' || first[0] == '[':
		r.next = r.document
	default:
		r.next = r.sentEvent
	}
	return r.next()
}

func (r *eventReader) document() (event, error) {
	raw, err := io.ReadAll(r.lines)
	if err != nil {
		return event{}, err
	}
	return event{raw: raw, data: gjson.ParseBytes(raw)}, io.EOF
}

// sentEvent returns even the last event with no blank line after it, as some clients take that too.
func (r *eventReader) sentEvent() (e event, err error) {
	var data []byte
	for ended := false; !ended && err == nil; {
		var line []byte
		line, err = r.lines.ReadBytes('\n')
		e.raw = append(e.raw, line...)
		if part, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, part...)
		}
		ended = len(bytes.TrimRight(line, "\r\n")) == 0
	}
	e.data, e.streamed = gjson.ParseBytes(bytes.TrimSpace(data)), true
	return e, err
}

// A turn is one reply on its way to the client. Text passes as it comes. A
// tool call that could hold a barred marker is held until all of it is there.
type turn struct {
	counsel Counsel
	source  *eventReader
	// barred are the markers that no call may hold.
	barred map[string]bool

	// calls are by any name that the dialect has for them, and unjudged in order.
	calls    map[string]*call
	unjudged []*call
	held     []event
	// passed says that a call has gone to the client, and refused that one has not.
	passed, refused bool
	prose           strings.Builder
}

// next returns what can go to the client after one more event, which may be nothing.
func (t *turn) next() (out []byte, err error) {
	e, err := t.source.read()
	ended := errors.Is(err, io.EOF)
	if err != nil && !ended {
		return nil, err
	}
	said := t.prose.Len()
	if e.dialect = dialectOf(e.data); e.dialect != nil {
		e.sites = e.dialect.read(t, e.data)
	}
	hasPaused := said > 0 && t.prose.Len() == said && e.dialect != nil
	if hasPaused || ended {
		t.counsel.Wrote(t.prose.String())
		t.prose.Reset()
	}
	isOpen := !ended && e.data.Raw != "[DONE]" && slices.ContainsFunc(t.unjudged, func(c *call) bool { return c.open })
	if !isOpen {
		t.judge()
	}
	switch {
	case len(t.barred) == 0:
		return e.raw, err
	case !isOpen:
		return t.release(append(t.held, e)), err
	case e.dialect == nil && !e.data.Get("error").Exists():
		return e.raw, nil // the server's own sign of life
	}
	if t.held = append(t.held, e); len(t.held)%beatEvery == 0 && e.dialect != nil {
		return e.dialect.beat(e), nil
	}
	return nil, nil
}

func (t *turn) release(events []event) (out []byte) {
	for _, e := range events {
		if t.refused && e.dialect != nil {
			out = append(out, e.with(e.dialect.refuse(t, e)...)...)
		} else {
			out = append(out, e.raw...)
		}
	}
	t.held = nil
	return out
}
