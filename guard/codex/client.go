package codex

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
)

// The events that sec hooks.
const (
	sessionStart     = "SessionStart"
	userPromptSubmit = "UserPromptSubmit"
	preToolUse       = "PreToolUse"
	postToolUse      = "PostToolUse"
	subagentStop     = "SubagentStop"
	stop             = "Stop"
	sessionEnd       = "SessionEnd"
)

func hookedEvents() []guard.Event {
	return []guard.Event{
		{Kind: guard.SessionStart, Name: sessionStart},
		{Kind: guard.Prompt, Name: userPromptSubmit},
		{Kind: guard.ToolCall, Name: preToolUse},
		{Kind: guard.Reading, Name: postToolUse},
		{Kind: guard.TurnEnd, Name: subagentStop},
		{Kind: guard.TurnEnd, Name: stop},
		{Kind: guard.SessionEnd, Name: sessionEnd},
	}
}

// Client is the protocol of Codex's hooks.
type Client struct{}

// Traits implements guard.Client.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name, CannotAsk: true} }

// Refuse implements guard.Client.
func (Client) Refuse(string) (output []byte, status int) { return nil, 2 }

// Withheld implements guard.Client.
func (Client) Withheld(_ *guard.Event, text string) []byte { return agent.Quote(text) }

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	fields, err := agent.ReadFields(input)
	e := agent.NewEvent(fields, "")
	if e == nil {
		return nil, cmp.Or(err, agent.ErrNoEvent)
	}
	e.Kind, e.JSON = agent.KindOf(e.Name, hookedEvents()), jsonOptions()
	transcript := cmp.Or(fields.Text("agent_transcript_path"), fields.Text("transcript_path"))
	switch e.Kind {
	case guard.ToolCall:
		e.Input, e.External = fields.Raw("tool_input"), strings.HasPrefix(e.Tool, "mcp__")
		calls, unread := neutralCalls(e.Tool, agent.ReadArguments(e.Input))
		e.SetCalls(calls...)
		err = cmp.Or(err, unread)
	case guard.Reading:
		e.Content = fields.Raw("tool_response")
	case guard.Prompt:
		e.Content, e.Exposures = fields.Raw("prompt"), sentAlong(e.Dir, fields.Text("prompt"), transcript)
	case guard.TurnEnd, guard.SessionEnd:
		e.Files = leftBehind(transcript)
	}
	return e, err
}

// neutralCalls translates a tool's input for the rules. The client has no tool that reads or searches text.
func neutralCalls(tool string, args *agent.Arguments) ([]rules.Call, error) {
	var call rules.Call
	switch tool {
	case "Bash":
		call = rules.Call{Kind: rules.Shell, Command: args.Required("command"), Dir: args.Text("workdir")}
	case "apply_patch":
		if patch := args.Required("command"); args.Err == nil {
			return agent.PatchCalls(patch)
		}
	}
	return []rules.Call{call}, args.Err
}

// Encode implements guard.Client. It never says "allow", so the person's own rules stand.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var top, specific agent.Line
	block := func(reason string) {
		top.Text("decision", "block")
		top.Text("reason", reason)
	}
	switch {
	case e.Kind == guard.ToolCall && r.Refuses():
		specific.Text("permissionDecision", "deny")
		specific.Text("permissionDecisionReason", r.Reason())
	case e.Kind == guard.Prompt && r.Refuses():
		block(r.Reason())
	case e.Kind == guard.Reading && r.Content != nil:
		// Only a block replaces a result for every model, and it reads as an error.
		block("sec: the call ran, so do not repeat it. Its result:\n" + gjson.ParseBytes(r.Content).String())
	case e.Kind == guard.SessionStart:
		specific.Text("additionalContext", r.Context)
	}
	top.Text("systemMessage", strings.Join(r.Notices, "\n"))
	if len(specific) > 0 {
		specific.Text("hookEventName", e.Name)
		top.Object("hookSpecificOutput", specific)
	}
	return top.Reply()
}
