package claude

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"slices"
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

// inlineOutput is how much of a command's output the client hands to a hook.
const inlineOutput = 30000

// Client is the protocol of Claude Code's command hooks.
type Client struct{}

// Traits implements guard.Client.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name} }

// Refuse implements guard.Client.
func (Client) Refuse(string) (output []byte, status int) { return nil, 2 }

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	fields, err := agent.ReadFields(input)
	e := agent.NewEvent(fields, os.Getenv(projectVariable))
	if e == nil {
		return nil, cmp.Or(err, agent.ErrNoEvent)
	}
	e.JSON = jsonOptions()
	switch e.Name {
	case preToolUse:
		e.Kind, e.Input, e.External = guard.ToolCall, fields.Raw("tool_input"), isMCP(e.Tool)
		args := agent.ReadArguments(e.Input)
		e.SetCalls(neutralCalls(e.Tool, args)...)
		e.Exposures, err = tokenCount(e, args), cmp.Or(err, args.Err)
	case postToolUse:
		e.Kind, e.Content = guard.Reading, fields.Raw("tool_response", "tool_output")
		e.Files = savedResults(e, fields.Text("transcript_path"))
		e.Receipt = fields.Text("sec_receipt")
		switch e.Tool {
		case "Bash":
			e.Cut = len(e.Files) > 0 || len(e.Content) >= inlineOutput
		case "Read":
			e.Cut = agent.RareMember(e.Content, "file.truncatedByTokenCap").Bool()
		}
	case userPromptSubmit:
		e.Kind, e.Content = guard.Prompt, fields.Raw("prompt")
		// The notice that a background task has ended comes as a prompt, and quotes the model's command.
		e.KnownOnly = strings.HasPrefix(fields.Text("prompt"), "<task-notification>")
	case sessionStart:
		e.Kind = guard.SessionStart
	case sessionEnd:
		e.Kind, e.Files = guard.SessionEnd, leftBehind(e.Session, fields.Text("transcript_path"))
	}
	return e, err
}

func isMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

// neutralCalls translates a tool's input for the rules.
func neutralCalls(tool string, args *agent.Arguments) (calls []rules.Call) {
	edit := func(at string) rules.Call {
		old, content := args.Text(at+"old_string"), args.Text(at+"new_string")
		all := args.Get(at + "replace_all").Bool()
		return rules.Call{Kind: rules.Edit, Path: args.Required("file_path"), Old: old, Content: content, All: all}
	}
	var call rules.Call
	switch tool {
	case "Bash":
		call = rules.Call{Kind: rules.Shell, Command: args.Required("command")}
	case "PowerShell":
		call = rules.Call{Kind: rules.PowerShell, Command: args.Required("command")}
	case "Monitor":
		call = rules.Call{Kind: rules.Shell, Command: args.Text("command")}
	case "Read":
		call = rules.Call{Kind: rules.Read, Path: args.Required("file_path")}
	case "Grep":
		if args.Text("output_mode") == "content" {
			path := cmp.Or(args.Text("path"), ".")
			call = rules.Call{Kind: rules.Search, Path: path, Pattern: args.Text("pattern"), Glob: args.Text("glob")}
			call.MatchesOnly = !slices.ContainsFunc([]string{"-A", "-B", "-C", "context", "multiline"},
				func(key string) bool { return args.Get(key).Exists() })
		}
	case "Write":
		call = rules.Call{Kind: rules.Write, Path: args.Required("file_path"), Content: args.Text("content")}
	case "Edit":
		call = edit("")
	case "MultiEdit":
		for i := range args.Get("edits.#").Int() {
			calls = append(calls, edit(fmt.Sprintf("edits.%d.", i)))
		}
		return calls
	case "NotebookEdit":
		call = rules.Call{Kind: rules.Edit, Path: args.Required("notebook_path"), Content: args.Text("new_source")}
		if args.Text("edit_mode") != "insert" {
			call.Cell = args.Text("cell_id")
		}
	}
	return []rules.Call{call}
}

// readEdit reads a call as the plugin sends it. Only there can a call be rewritten
// unrecorded: what a command hook prints goes into the transcript.
func readEdit(e *guard.Event) error {
	args := agent.ReadArguments(e.Input)
	e.SetCalls(neutralCalls(e.Tool, args)...)
	e.Rewrite = agent.RewriteFields(e.Input, func(i int) (old, content string) {
		switch e.Tool {
		case "Write":
			return "", "content"
		case "NotebookEdit":
			return "", "new_source"
		case "MultiEdit":
			return fmt.Sprintf("edits.%d.old_string", i), fmt.Sprintf("edits.%d.new_string", i)
		}
		return "old_string", "new_string"
	})
	return args.Err
}

// Encode implements guard.Client. It never says "allow", so the person's own permission rules stand.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var top, specific agent.Line
	switch e.Kind {
	case guard.ToolCall:
		if r.Refuses() {
			specific.Text("permissionDecision", r.Verdict.Decision.String())
			specific.Text("permissionDecisionReason", r.Reason())
		}
		specific.Raw("updatedInput", r.Input)
	case guard.Prompt:
		if r.Refuses() {
			top.Text("decision", "block")
			top.Text("reason", r.Reason())
			specific.Raw("suppressOriginalPrompt", []byte("true"))
		}
	case guard.Reading:
		specific.Raw("updatedToolOutput", r.Content)
		if r.Outcome == guard.Clean && r.Content == nil {
			// The plugin takes it out again, so the model never reads it.
			r.Context = cmp.Or(r.Context, e.Receipt)
		}
	}
	if e.Kind != guard.SessionEnd && e.Kind != guard.Other {
		specific.Text("additionalContext", r.Context)
	}
	top.Text("systemMessage", strings.Join(r.Notices, "\n"))
	if len(specific) > 0 {
		specific.Text("hookEventName", e.Name)
		top.Object("hookSpecificOutput", specific)
	}
	return top.Reply()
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
