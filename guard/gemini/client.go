package gemini

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
)

// The events that sec hooks.
const (
	sessionStart = "SessionStart"
	beforeAgent  = "BeforeAgent"
	beforeModel  = "BeforeModel"
	beforeTool   = "BeforeTool"
	afterTool    = "AfterTool"
	afterAgent   = "AfterAgent"
	sessionEnd   = "SessionEnd"
)

const shellTool = "run_shell_command"

// Client is the protocol of Gemini CLI's command hooks.
type Client struct{}

// Traits implements guard.Client. The client can ask, but a hook's question takes
// the place of the person's own deny rule, and ends a headless run in silence.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name, CannotAsk: true} }

// Refuse implements guard.Client. The client ignores a status that comes without text.
func (Client) Refuse(why string) (output []byte, status int) {
	return escapeNonASCII(denial(why).Reply()), 2
}

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	fields, err := agent.ReadFields(input)
	e := agent.NewEvent(fields, os.Getenv(projectVariable))
	if e == nil {
		return nil, cmp.Or(err, agent.ErrNoEvent)
	}
	e.JSON = jsonOptions()
	transcript := fields.Text("transcript_path")
	switch e.Name {
	case sessionStart:
		e.Kind = guard.SessionStart
	case beforeAgent:
		e.Kind, e.Content = guard.Prompt, fields.Raw("prompt")
		history := readHistory(transcript)
		e.Exposures = append(agent.Instructions(instructionFiles(e, transcript)...), historyExposure(history))
		e.Brief = !bytes.Contains(history, []byte(briefingOpens))
	case beforeModel:
		e.Kind = guard.Reading
		if messages := gjson.GetBytes(fields.Raw("llm_request"), "messages"); messages.IsArray() {
			// The model's own words are left as they are. Input keeps them for the reply.
			e.Input, e.Content = []byte(messages.Raw), []byte(messages.Get(`#(role!="model")#`).Raw)
		}
	case beforeTool:
		e.Kind, e.Input, e.External = guard.ToolCall, fields.Raw("tool_input"), strings.HasPrefix(e.Tool, "mcp_")
		args := agent.ReadArguments(e.Input)
		e.SetCalls(neutralCalls(e.Tool, args)...)
		err = cmp.Or(err, args.Err)
	case afterTool:
		e.Kind, e.Content = guard.Reading, fields.Raw("tool_response")
	case afterAgent:
		e.Kind, e.Files = guard.TurnEnd, leftBehind(e.Session, transcript)
	case sessionEnd:
		e.Kind, e.Files = guard.SessionEnd, leftBehind(e.Session, transcript)
		if fields.Text("reason") == "exit" {
			detachLogs(e.Files, readHistory(transcript))
		}
	default:
		if fields.Raw("tool_input", "tool_response") != nil {
			return nil, errors.New("it is another client's event")
		}
	}
	return e, err
}

// neutralCalls translates a tool's input for the rules.
func neutralCalls(tool string, args *agent.Arguments) (calls []rules.Call) {
	var call rules.Call
	switch tool {
	case shellTool:
		call = rules.Call{Kind: rules.Shell, Command: args.Required("command"), Dir: args.Text("dir_path")}
	case "read_file":
		call = rules.Call{Kind: rules.Read, Path: args.Required("file_path")}
	case "read_many_files":
		for _, include := range args.Get("include").Array() {
			if strings.ContainsAny(include.Str, "*?{") {
				calls = append(calls, rules.Call{Kind: rules.Search, Path: ".", Pattern: ".", Glob: include.Str})
			} else {
				calls = append(calls, rules.Call{Kind: rules.Read, Path: include.Str})
			}
		}
		return calls
	case "grep_search", "search_file_content":
		if !args.Get("names_only").Bool() {
			// Never MatchesOnly: the client adds lines round a few matches unasked.
			call = rules.Call{
				Kind: rules.Search, Path: cmp.Or(args.Text("dir_path"), "."),
				Pattern: args.Text("pattern"), Glob: args.Text("include_pattern"),
			}
		}
	case "write_file":
		call = rules.Call{Kind: rules.Write, Path: args.Required("file_path"), Content: args.Text("content")}
	case "replace":
		call = rules.Call{
			Kind: rules.Edit, Path: args.Required("file_path"), All: args.Get("allow_multiple").Bool(),
			Old: args.Text("old_string"), Content: args.Text("new_string"),
		}
	}
	return []rules.Call{call}
}

// Encode implements guard.Client. It never replaces a call's input, which the client would record.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var top, specific agent.Line
	switch {
	case r.Refuses():
		// The client would show a notice in place of the reason.
		top, r.Notices = denial(strings.Join(append([]string{r.Reason()}, r.Notices...), "\n")), nil
	case r.Content != nil && r.Outcome == guard.Failed:
		top, r.Notices = denial(gjson.ParseBytes(r.Content).Str), nil
	case r.Content != nil && e.Name == beforeModel:
		var request agent.Line
		request.Raw("messages", withModelsWords(e.Input, r.Content))
		specific.Object("llm_request", request)
	case r.Content != nil:
		top = denial(maskedResult(e.Tool, r.Content))
	case e.Kind == guard.Prompt:
		// At the start of a session the client would put it before a headless prompt, and miss a /command there.
		specific.Text("additionalContext", r.Context)
	}
	top.Text("systemMessage", strings.Join(r.Notices, "\n"))
	if len(specific) > 0 {
		specific.Text("hookEventName", e.Name)
		top.Object("hookSpecificOutput", specific)
	}
	return escapeNonASCII(top.Reply())
}

// Withheld implements guard.Client.
func (Client) Withheld(_ *guard.Event, text string) []byte { return agent.Quote(text) }

func denial(reason string) (line agent.Line) {
	line.Text("decision", "deny")
	line.Text("reason", reason)
	return line
}

// withModelsWords returns all of a request's messages, with the masked ones in the places of the others.
func withModelsWords(all, masked []byte) []byte {
	others := gjson.ParseBytes(masked).Array()
	var messages []string
	for _, message := range gjson.ParseBytes(all).Array() {
		if message.Get("role").Str != "model" && len(others) > 0 {
			message, others = others[0], others[1:]
		}
		messages = append(messages, message.Raw)
	}
	return []byte("[" + strings.Join(messages, ",") + "]")
}

// escapeNonASCII rewrites JSON for a client that decodes each piece of a reply by itself.
func escapeNonASCII(reply []byte) (escaped []byte) {
	for _, r := range string(reply) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
