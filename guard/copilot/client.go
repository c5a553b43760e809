package copilot

import (
	"cmp"
	"os"
	"slices"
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

// Withheld implements guard.Client.
func (Client) Withheld(_ *guard.Event, text string) []byte { return agent.Quote(text) }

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
		args := agent.ReadArguments(e.Input)
		calls, unread := neutralCalls(e.Tool, args)
		e.SetCalls(calls...)
		e.Exposures, err = attachedToCall(e, args), cmp.Or(err, unread)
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

// neutralCalls translates a tool's input for the rules. The capitalised names are those for Claude Code's hooks.
func neutralCalls(tool string, args *agent.Arguments) (calls []rules.Call, err error) {
	if tool == "str_replace_editor" {
		tool = args.Required("command")
	}
	var call rules.Call
	switch tool {
	case "bash", "Bash":
		call = rules.Call{Kind: rules.Shell, Command: withoutRerunLine(args.Required("command"))}
	case "powershell":
		call = rules.Call{Kind: rules.PowerShell, Command: args.Required("command")}
	case "view", "Read":
		call = rules.Call{Kind: rules.Read, Path: args.Required("path")}
	case "create", "Write":
		call = rules.Call{Kind: rules.Write, Path: args.Required("path"), Content: args.Text("file_text")}
	case "edit", "str_replace", "insert", "apply_patch", "Edit":
		if patch := cmp.Or(args.Str, args.Get("input").Str, args.Get("patch").Str); patch != "" {
			return agent.PatchCalls(patch)
		}
		old, content := args.Text("old_str"), args.Text("new_str")
		call = rules.Call{Kind: rules.Edit, Path: args.Required("path"), Old: old, Content: content}
	case "grep", "rg", "Grep":
		if args.Text("output_mode") != "content" {
			break
		}
		call = rules.Call{Kind: rules.Search, Path: ".", Pattern: args.Text("pattern"), Glob: args.Text("glob")}
		call.MatchesOnly = !slices.ContainsFunc([]string{"-A", "-B", "-C", "multiline"},
			func(key string) bool { return args.Get(key).Exists() })
		for _, path := range append(args.Get("paths").Array(), args.Get("path").Array()...) {
			call.Path = path.Str
			calls = append(calls, call)
		}
	}
	if calls == nil {
		calls = []rules.Call{call}
	}
	return calls, args.Err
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
	reply.Text("systemMessage", strings.Join(r.Notices, "\n"))
	return reply.Reply()
}

func encodeCall(reply *agent.Line, e *guard.Event, r guard.Reply) {
	if r.Refuses() {
		reason := r.Reason()
		if r.Verdict.Decision == rules.Ask {
			reason += "\nWhere nobody can be asked, the person can lift refusals from a terminal: sec bypass --for 2m"
		}
		reply.Text("permissionDecision", r.Verdict.Decision.String())
		reply.Text("permissionDecisionReason", reason)
	}
	if e.Call.Kind == rules.Shell && !r.Refuses() && !startsInBashsPlace() {
		args, _ := sjson.SetRawBytes(e.Input, "command", agent.Quote(rerunLine()+e.Call.Command))
		reply.Raw("modifiedArgs", args)
	}
}
