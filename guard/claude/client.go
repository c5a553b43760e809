package claude

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
)

// The events that sec hooks.
const (
	preToolUse       = "PreToolUse"
	postToolUse      = "PostToolUse"
	userPromptSubmit = "UserPromptSubmit"
	sessionStart     = "SessionStart"
	sessionEnd       = "SessionEnd"
)

// inlineOutput is how much of a command's output the client hands to a hook.
const inlineOutput = 30000

// Client is the protocol of Claude Code's command hooks.
type Client struct{}

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	fields, err := members(input)
	e := newEvent(input, fields)
	if e == nil {
		return nil, cmp.Or(err, errors.New("it names no hook event"))
	}
	switch e.Name {
	case preToolUse:
		e.Kind, e.Input, e.External = guard.ToolCall, fields["tool_input"], isMCP(e.Tool)
		call, malformed := neutralCall(e.Tool, gjson.ParseBytes(e.Input))
		call.Dir, call.Project = e.Dir, e.Project
		e.Call, err = call, cmp.Or(err, malformed)
	case postToolUse:
		e.Kind, e.Content = guard.Reading, fields["tool_response"]
		if e.Content == nil || string(e.Content) == "null" {
			e.Content = fields["tool_output"]
		}
		e.Files = savedResults(e, fields.text("transcript_path"))
		e.Cut = e.Tool == "Bash" && (len(e.Files) > 0 || len(e.Content) >= inlineOutput) ||
			e.Tool == "Read" && rareMember(e.Content, "file.truncatedByTokenCap").Bool()
	case userPromptSubmit:
		e.Kind, e.Content = guard.Prompt, fields["prompt"]
		// The notice that a background task has ended comes as a prompt, and quotes the model's command.
		e.KnownOnly = strings.HasPrefix(fields.text("prompt"), "<task-notification>")
	case sessionStart:
		e.Kind = guard.SessionStart
	case sessionEnd:
		e.Kind, e.Files = guard.SessionEnd, leftBehind(e.Session, fields.text("transcript_path"))
	}
	return e, err
}

// newEvent fills in what all events have. It returns nil if input names none.
func newEvent(input []byte, fields object) *guard.Event {
	// In input that is cut short or broken, a lenient search may still find the names.
	name := func(key string) string {
		if fields != nil {
			return fields.text(key)
		}
		return gjson.GetBytes(input, key).Str
	}
	e := &guard.Event{Name: name("hook_event_name"), Tool: name("tool_name"), Session: fields.text("session_id"), Dir: fields.text("cwd")}
	if e.Name == "" {
		return nil
	}
	e.JSON = jsonOptions()
	if !filepath.IsAbs(e.Dir) {
		e.Dir = workingDir()
	}
	e.Project = projectDir(e.Session, e.Dir)
	return e
}

// workingDir falls back to the root if the agent has removed the folder that it was in.
func workingDir() string {
	dir, _ := os.Getwd()
	return cmp.Or(dir, "/")
}

func isMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

// An object is the members of a JSON object, undecoded.
type object map[string][]byte

func (o object) text(key string) string { return gjson.ParseBytes(o[key]).Str }

// rareMember is gjson.GetBytes, but spares a long document the parsing if the key is nowhere in it.
func rareMember(doc []byte, path string) gjson.Result {
	if key := path[strings.LastIndexByte(path, '.')+1:]; !bytes.Contains(doc, []byte(key)) {
		return gjson.Result{}
	}
	return gjson.GetBytes(doc, path)
}

// members checks all of input in one pass, and copies none of it.
func members(input []byte) (object, error) {
	// The decoder's own errors quote the input.
	broken := errors.New("it is not a whole JSON object")
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, broken
	}
	fields := object{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, broken
		}
		key := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, broken
		}
		end := int(decoder.InputOffset())
		fields[key] = input[end-len(value) : end]
	}
	return fields, nil
}

// Encode implements guard.Client. It never says "allow", so the person's own
// permission rules stand. The reply is one line, and the tab at its end tells
// scripts/hook.sh that it is whole.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var top, specific line
	reason := "sec: " + r.Verdict.String()
	switch refused := r.Verdict.Decision != rules.Pass; {
	case e.Kind == guard.ToolCall && refused:
		specific.text("permissionDecision", r.Verdict.Decision.String())
		specific.text("permissionDecisionReason", reason)
	case e.Kind == guard.Prompt && refused:
		top.text("decision", "block")
		top.text("reason", reason)
		specific.raw("suppressOriginalPrompt", []byte("true"))
	case e.Kind == guard.Reading:
		specific.raw("updatedToolOutput", r.Content)
	}
	if e.Kind != guard.SessionEnd && e.Kind != guard.Other {
		specific.text("additionalContext", r.Context)
	}
	top.text("systemMessage", strings.Join(r.Notices, "\n"))
	if len(specific) > 0 {
		specific.text("hookEventName", e.Name)
		top.raw("hookSpecificOutput", append(specific, []byte("}"))...)
	}
	if len(top) == 0 {
		return nil
	}
	return top.end("\t\n")
}

// A line is a JSON object being written without line breaks or tabs. Empty members
// are left out. It stays in pieces until its end, so that a long result is copied once.
type line [][]byte

func (l *line) text(key, text string) {
	if text != "" {
		l.raw(key, quote(text))
	}
}

func (l *line) raw(key string, value ...[]byte) {
	if len(value[0]) == 0 {
		return
	}
	separator := ","
	if len(*l) == 0 {
		separator = "{"
	}
	*l = append(append(*l, []byte(separator+`"`+key+`":`)), value...)
}

func (l line) end(terminator string) []byte {
	if len(l) == 0 {
		return []byte("{}" + terminator)
	}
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

// quote returns text as a JSON string, with invalid UTF-8 replaced.
func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}
