package agent

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
)

// Fields are the members of an event, undecoded.
type Fields struct {
	members map[string][]byte
	// broken is the input, if that is no whole object.
	broken []byte
}

// ReadFields checks all of input in one pass, and copies none of it. With an
// error, Text still finds what it can in input that is cut short or broken.
func ReadFields(input []byte) (Fields, error) {
	members, ok := readMembers(input)
	if !ok {
		// The decoder's own errors quote the input.
		return Fields{broken: input}, errors.New("it is not a whole JSON object")
	}
	return Fields{members: members}, nil
}

func readMembers(input []byte) (members map[string][]byte, ok bool) {
	// A client that cuts a text may leave half a surrogate pair.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	members = map[string][]byte{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, false
		}
		key := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		end := int(decoder.InputOffset())
		members[key] = input[end-len(value) : end]
	}
	return members, true
}

// Raw returns the first of the members that is there and not null, as JSON.
// Failing that it returns a null one, or nil if none is there.
func (f Fields) Raw(keys ...string) (value []byte) {
	for _, key := range keys {
		if member, ok := f.members[key]; ok && (value == nil || string(value) == "null") {
			value = member
		}
	}
	return value
}

// Text returns a member that is a string, or else "".
func (f Fields) Text(key string) string {
	if f.broken != nil {
		return gjson.GetBytes(f.broken, key).Str
	}
	return gjson.ParseBytes(f.members[key]).Str
}

// ErrNoEvent is Decode's error for an object that NewEvent finds no event in.
var ErrNoEvent = errors.New("it names no hook event")

// NewEvent fills in what all events have, from the names that most clients give those members.
// It returns nil if they name no event. project is as for Locate.
func NewEvent(fields Fields, project string) *guard.Event {
	e := &guard.Event{
		Name: fields.Text("hook_event_name"), Tool: fields.Text("tool_name"),
		Session: fields.Text("session_id"), Dir: fields.Text("cwd"),
	}
	if e.Name == "" {
		return nil
	}
	e.Resumed = slices.Contains([]string{"resume", "fork", "compact"}, fields.Text("source"))
	Locate(e, project)
	return e
}

// KindOf returns the kind of the hooked event with that name, or else guard.Other.
func KindOf(name string, hooked []guard.Event) guard.Kind {
	for _, e := range hooked {
		if e.Name == name {
			return e.Kind
		}
	}
	return guard.Other
}

// RareMember is gjson.GetBytes, but spares a long document the parsing if the key is nowhere in it.
func RareMember(doc []byte, path string) gjson.Result {
	if key := path[strings.LastIndexByte(path, '.')+1:]; !bytes.Contains(doc, []byte(key)) {
		return gjson.Result{}
	}
	return gjson.GetBytes(doc, path)
}

// A Line is a JSON object being written without line breaks or tabs. Empty members
// are left out. It stays in pieces until its end, so that a long result is copied once.
type Line [][]byte

// Text adds a string.
func (l *Line) Text(key, text string) {
	if text != "" {
		l.Raw(key, Quote(text))
	}
}

// Raw adds JSON.
func (l *Line) Raw(key string, value []byte) {
	if len(value) == 0 {
		return
	}
	separator := ","
	if len(*l) == 0 {
		separator = "{"
	}
	*l = append(*l, []byte(separator+`"`+key+`":`), value)
}

// Object adds another line.
func (l *Line) Object(key string, inner Line) {
	if len(inner) > 0 {
		l.Raw(key, inner[0])
		*l = append(append(*l, inner[1:]...), []byte("}"))
	}
}

// Reply returns the line for the hook script, or nothing if it is empty.
// The tab at its end tells the script that it is whole.
func (l Line) Reply() []byte {
	if len(l) == 0 {
		return nil
	}
	return l.end("\t\n")
}

// Bytes returns the line for a plugin, which gets an object even if it is empty.
func (l Line) Bytes() []byte {
	if len(l) == 0 {
		return []byte("{}\n")
	}
	return l.end("\n")
}

func (l Line) end(terminator string) []byte {
	for i := range l {
		// In JSON these can only be layout.
		for _, space := range [][]byte{{'\n'}, {'\t'}} {
			if bytes.Contains(l[i], space) {
				l[i] = bytes.ReplaceAll(l[i], space, nil)
			}
		}
	}
	return bytes.Join(append(l, []byte("}"+terminator)), nil)
}

// Quote returns text as a JSON string, with invalid UTF-8 replaced.
func Quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}
