package copilot

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
)

// The events that sec hooks.
const (
	sessionStart      = "sessionStart"
	promptSubmitted   = "userPromptSubmitted"
	promptTransformed = "userPromptTransformed"
	preToolUse        = "preToolUse"
	// afterAsking is a second preToolUse. The client takes no rewrite from a hook that asks the person.
	afterAsking = "afterAsking"
	postToolUse = "postToolUse"
	agentStop   = "agentStop"
	sessionEnd  = "sessionEnd"
)

func hookedEvents() []guard.Event {
	return []guard.Event{
		{Kind: guard.SessionStart, Name: sessionStart},
		{Kind: guard.Reading, Name: promptSubmitted},
		{Kind: guard.Reading, Name: promptTransformed},
		{Kind: guard.ToolCall, Name: preToolUse},
		{Kind: guard.Reading, Name: postToolUse},
		{Kind: guard.TurnEnd, Name: agentStop},
		{Kind: guard.SessionEnd, Name: sessionEnd},
	}
}

// Client is the protocol of Copilot CLI's hooks.
type Client struct {
	agent.Usual
	// Event names the event, as the client's own do not. Those that it sends
	// to hooks for Claude Code do, and spell their members in another way.
	Event string
}

// Visit implements agent.Visitor. Claude Code itself puts no time in an event, and the client puts it third.
func (Agent) Visit(head []byte) (guard.Client, bool) {
	return Client{}, gjson.GetBytes(head, "timestamp").Exists() && !gjson.GetBytes(head, "transcript_path").Exists()
}

// ownName returns the client's own name for an event of Claude Code's.
func ownName(borrowed string) string {
	if borrowed == "UserPromptSubmit" {
		return promptSubmitted
	}
	return strings.ToLower(borrowed[:min(len(borrowed), 1)]) + borrowed[min(len(borrowed), 1):]
}

// Traits implements guard.Client.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name} }

// Refuse implements guard.Client. The client ignores a hook that fails, on all events but one.
func (Client) Refuse(why string) (output []byte, status int) { return agent.BlockAnything(why), 0 }

// Decode implements guard.Client.
func (c Client) Decode(input []byte) (*guard.Event, error) {
	fields, err := agent.ReadFields(input)
	text := func(own, borrowed string) string { return cmp.Or(fields.Text(own), fields.Text(borrowed)) }
	e := &guard.Event{
		Name: cmp.Or(c.Event, ownName(fields.Text("hook_event_name"))), Tool: text("toolName", "tool_name"),
		Session: text("sessionId", "session_id"), Dir: fields.Text("cwd"), JSON: jsonOptions(),
	}
	if e.Name == "" {
		return nil, cmp.Or(err, agent.ErrNoEvent)
	}
	agent.Locate(e, os.Getenv(projectVariable))
	switch e.Kind = agent.KindOf(e.Name, hookedEvents()); e.Name {
	case preToolUse:
		// An MCP tool is called SERVER-TOOL.
		e.Input, e.External = fields.Raw("toolArgs", "tool_input"), strings.Contains(e.Tool, "-")
		err = cmp.Or(err, agent.Tools(tools).Read(e))
		e.Call.Command, e.Exposures = withoutRerunLine(e.Call.Command), attachedToCall(e)
		if strings.Contains(e.Call.Command, rerunCommand()+" ") {
			err = errRerun
		}
	case afterAsking:
		e.Input = fields.Raw("toolArgs")
		e.Call = rules.Call{Kind: rules.Shell, Command: withoutRerunLine(gjson.GetBytes(e.Input, "command").Str)}
	case postToolUse:
		result := gjson.ParseBytes(fields.Raw("toolResult", "tool_result"))
		for _, key := range []string{"textResultForLlm", "text_result_for_llm"} {
			if text := result.Get(key); text.Type == gjson.String {
				e.Content, e.Files = []byte(text.Raw), savedResult(text.Str)
			}
		}
		e.Cut = len(e.Files) > 0
	case promptSubmitted:
		e.Content, e.Exposures = fields.Raw("prompt"), sentAlong(e, fields.Text("prompt"))
	case promptTransformed:
		e.Content = fields.Raw("transformedPrompt")
	case agentStop, sessionEnd:
		awaitRow(e.Session, fields.Raw("timestamp"))
		e.Files = leftBehind(e)
	}
	return e, err
}

// tools is an agent.Tools. The capitalised names are those for Claude Code's hooks.
func tools(name string, args gjson.Result) (tool agent.Tool) {
	if name == "str_replace_editor" {
		name = cmp.Or(args.Get("command").Str, "edit")
	}
	switch name {
	case "bash", "Bash":
		tool = agent.Tool{Kind: rules.Shell, Command: "command"}
	case "powershell":
		tool = agent.Tool{Kind: rules.PowerShell, Command: "command"}
	case "view", "Read":
		tool = agent.Tool{Kind: rules.Read, Path: "path"}
	case "create", "Write":
		tool = agent.Tool{Kind: rules.Write, Path: "path", Content: "file_text"}
	case "edit", "str_replace", "insert", "apply_patch", "Edit":
		for _, patch := range []string{agent.WholeInput, "input", "patch"} {
			if args.Get(patch).Str != "" {
				return agent.Tool{Patch: patch}
			}
		}
		tool = agent.Tool{Kind: rules.Edit, Path: "path", Old: "old_str", Content: "new_str"}
	case "grep", "rg", "Grep":
		if args.Get("output_mode").Str == "content" {
			tool = agent.Tool{Kind: rules.Search, Path: "[paths,path]|@flatten", Pattern: "pattern", Glob: "glob"}
			tool.Context = []string{"-A", "-B", "-C", "multiline"}
		}
	}
	return tool
}

// Encode implements guard.Client. It never says "allow", so the person's own permission rules stand.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var reply agent.Line
	switch {
	case e.Kind == guard.ToolCall || e.Name == afterAsking:
		encodeCall(&reply, e, r)
	case e.Name == promptSubmitted && r.Refuses():
		return agent.BlockAnything(r.Reason())
	case e.Name == promptSubmitted && r.Outcome == guard.Failed:
		return agent.BlockAnything("sec: " + gjson.ParseBytes(r.Content).Str)
	case e.Name == promptSubmitted:
		reply.Raw("modifiedPrompt", r.Content)
	case e.Name == promptTransformed:
		reply.Raw("modifiedTransformedPrompt", r.Content)
	case e.Name == postToolUse && r.Content != nil:
		var result agent.Line
		result.Text("resultType", "success")
		result.Raw("textResultForLlm", r.Content)
		result.Raw("sessionLog", r.Content)
		reply.Object("modifiedResult", result)
	case e.Kind == guard.SessionStart:
		reply.Text("additionalContext", r.Context)
	}
	return agent.Answer{Top: reply}.Reply(e, r.Notices)
}

func encodeCall(reply *agent.Line, e *guard.Event, r guard.Reply) {
	if r.Verdict.Decision == rules.Ask {
		const unasked = "Where nobody can be asked, the person can lift refusals from a terminal: sec bypass --for 2m."
		r.Verdict.Reason += " " + unasked
	}
	reply.DecideCall(r)
	if e.Call.Kind == rules.Shell && !r.Refuses() && !joined(e.Session) {
		args, _ := sjson.SetRawBytes(e.Input, "command", agent.Quote(rerunLine()+e.Call.Command))
		reply.Raw("modifiedArgs", args)
	}
}
