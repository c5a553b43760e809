package claude

import (
	"bytes"
	"cmp"
	_ "embed"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/mask/jsonmask"
)

// The events that sec hooks.
const (
	preToolUse       = "PreToolUse"
	postToolUse      = "PostToolUse"
	userPromptSubmit = "UserPromptSubmit"
	sessionStart     = "SessionStart"
	sessionEnd       = "SessionEnd"
)

func eventKinds() []guard.Event {
	return []guard.Event{
		{Kind: guard.SessionStart, Name: sessionStart},
		{Kind: guard.Prompt, Name: userPromptSubmit},
		{Kind: guard.ToolCall, Name: preToolUse},
		{Kind: guard.Reading, Name: postToolUse},
		{Kind: guard.SessionEnd, Name: sessionEnd},
	}
}

// inlineOutput is how much of a command's output the client hands to a hook.
const inlineOutput = 30000

// Client is the protocol of Claude Code's command hooks.
type Client struct{ agent.Usual }

// Traits implements guard.Client.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name} }

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	e, fields, err := agent.ReadEvent(input, os.Getenv(projectVariable), eventKinds())
	if e == nil {
		return nil, err
	}
	e.JSON = jsonOptions()
	switch e.Name {
	case preToolUse:
		e.External, err = isMCP(e.Tool), cmp.Or(err, agent.Tools(tools).Read(e))
		e.Exposures = tokenCount(e)
	case postToolUse:
		e.Content = fields.Raw("tool_response", "tool_output")
		e.Files = savedResults(e, fields.Text("transcript_path"))
		switch e.Tool {
		case "Bash":
			e.Cut = len(e.Files) > 0 || len(e.Content) >= inlineOutput
		case "Read":
			e.Cut = agent.RareMember(e.Content, "file.truncatedByTokenCap").Bool()
		}
	case userPromptSubmit:
		e.Content = fields.Raw("prompt")
		// The notice that a background task has ended comes as a prompt, and quotes the model's command.
		e.KnownOnly = strings.HasPrefix(fields.Text("prompt"), "<task-notification>")
	case sessionEnd:
		e.Files = leftBehind(e.Session, fields.Text("transcript_path"))
	}
	return e, err
}

func isMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

// tools is an agent.Tools. Only the plugin can rewrite their calls
// unrecorded: what a command hook prints goes into the transcript.
func tools(name string, args gjson.Result) (tool agent.Tool) {
	switch name {
	case "Bash", "Monitor":
		if name == "Bash" || args.Get("command").Exists() {
			tool = agent.Tool{Kind: rules.Shell, Command: "command"}
		}
	case "PowerShell":
		tool = agent.Tool{Kind: rules.PowerShell, Command: "command"}
	case "Read":
		tool = agent.Tool{Kind: rules.Read, Path: "file_path"}
	case "Grep":
		if args.Get("output_mode").Str == "content" {
			tool = agent.Tool{Kind: rules.Search, Path: "path", Pattern: "pattern", Glob: "glob"}
			tool.Context = []string{"-A", "-B", "-C", "context", "multiline"}
		}
	case "Write":
		tool = agent.Tool{Kind: rules.Write, Path: "file_path", Content: "content"}
	case "Edit", "MultiEdit":
		tool = agent.Tool{
			Kind: rules.Edit, Path: "file_path", Old: "old_string", Content: "new_string", All: "replace_all",
		}
		if name == "MultiEdit" {
			tool.Edits = "edits"
		}
	case "NotebookEdit":
		tool = agent.Tool{Kind: rules.Edit, Path: "notebook_path", Content: "new_source"}
		if args.Get("edit_mode").Str != "insert" {
			tool.Cell = "cell_id"
		}
	}
	return tool
}

// Encode implements guard.Client. It never says "allow", so the person's own permission rules stand.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var top, specific agent.Line
	switch e.Kind {
	case guard.ToolCall:
		specific.DecideCall(r)
		specific.Raw("updatedInput", r.Input)
	case guard.Prompt:
		if r.Refuses() {
			top.Decide("block", r.Reason())
			specific.Raw("suppressOriginalPrompt", []byte("true"))
		}
	case guard.Reading:
		specific.Raw("updatedToolOutput", r.Content)
	}
	if e.Kind != guard.SessionEnd && e.Kind != guard.Other {
		specific.Text("additionalContext", r.Context)
	}
	return agent.Answer{Top: top, Specific: specific}.Reply(e, r.Notices)
}

// withheldForms has the smallest result that the client accepts from each tool, with "TEXT"
// where the model reads. The client ignores a result in any other form, and sends the original.
//
//go:embed withheld.json
var withheldForms string

// Withheld implements guard.Client. An MCP tool's result may be any string. That
// of another unknown tool keeps its own form, emptied.
func (Client) Withheld(e *guard.Event, text string) []byte {
	if form, ok := gjson.Parse(withheldForms).Map()[e.Tool]; ok {
		return bytes.Replace([]byte(form.Get("@ugly").Raw), []byte(`"TEXT"`), agent.Quote(text), 1)
	}
	if !isMCP(e.Tool) {
		if blank, err := jsonmask.Blank(e.Content, text, jsonOptions()); err == nil && len(blank) > 0 {
			return blank
		}
	}
	return agent.Quote(text)
}
