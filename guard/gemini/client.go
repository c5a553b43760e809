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
type Client struct{ agent.Usual }

// Traits implements guard.Client. The client can ask, but a hook's question takes
// the place of the person's own deny rule, and ends a headless run in silence.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name, CannotAsk: true} }

// Refuse implements guard.Client. The client ignores a status that comes without text.
func (Client) Refuse(why string) (output []byte, status int) {
	return escapeNonASCII(denial(why).Reply()), 2
}

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	e, fields, err := agent.ReadEvent(input, os.Getenv(projectVariable), hookedEvents())
	if e == nil {
		return nil, err
	}
	e.JSON = jsonOptions()
	transcript := fields.Text("transcript_path")
	switch e.Name {
	case sessionStart:
	case beforeAgent:
		e.Content = fields.Raw("prompt")
		history := readHistory(transcript)
		e.Exposures = agent.Instructions(instructionFiles(e, transcript)...)
		e.Exposures = append(e.Exposures, historyExposures(transcript, history)...)
		e.Brief = !bytes.Contains(history, []byte(briefingOpens))
	case beforeModel:
		if messages := gjson.GetBytes(fields.Raw("llm_request"), "messages"); messages.IsArray() {
			// The model's own words are left as they are. Input keeps them for the reply.
			e.Input, e.Content = []byte(messages.Raw), []byte(messages.Get(`#(role!="model")#`).Raw)
		}
	case beforeTool:
		e.External, err = strings.HasPrefix(e.Tool, "mcp_"), cmp.Or(err, agent.Tools(tools).Read(e))
	case afterTool:
		e.Content = fields.Raw("tool_response")
	case afterAgent, sessionEnd:
		e.Files = leftBehind(e.Session, transcript)
		if fields.Text("reason") == "exit" {
			detachLogs(e.Files, readHistory(transcript))
		}
	default:
		if fields.Raw("tool_input") != nil {
			return nil, errors.New("it is another client's event")
		}
	}
	return e, err
}

// tools is an agent.Tools.
func tools(name string, args gjson.Result) (tool agent.Tool) {
	switch name {
	case shellTool:
		tool = agent.Tool{Kind: rules.Shell, Command: "command", Dir: "dir_path"}
	case "read_file":
		tool = agent.Tool{Kind: rules.Read, Path: "file_path"}
	case "read_many_files":
		tool = agent.Tool{Files: "include"}
	case "grep_search", "search_file_content":
		if !args.Get("names_only").Bool() {
			tool = agent.Tool{Kind: rules.Search, Path: "dir_path", Pattern: "pattern", Glob: "include_pattern"}
			tool.Context, tool.AddsContext = []string{"context", "before", "after"}, true
		}
	case "write_file":
		tool = agent.Tool{Kind: rules.Write, Path: "file_path", Content: "content"}
	case "replace":
		tool = agent.Tool{
			Kind: rules.Edit, Path: "file_path", Old: "old_string", Content: "new_string", All: "allow_multiple",
		}
	}
	return tool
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
	return escapeNonASCII(agent.Answer{Top: top, Specific: specific}.Reply(e, r.Notices))
}

func denial(reason string) (line agent.Line) {
	line.Decide("deny", reason)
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
