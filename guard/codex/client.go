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
type Client struct{ agent.Usual }

// Traits implements guard.Client.
func (Client) Traits() guard.Traits { return guard.Traits{Agent: name, CannotAsk: true} }

// Decode implements guard.Client.
func (Client) Decode(input []byte) (*guard.Event, error) {
	e, fields, err := agent.ReadEvent(input, "", hookedEvents())
	if e == nil {
		return nil, err
	}
	e.JSON = jsonOptions()
	transcript := cmp.Or(fields.Text("agent_transcript_path"), fields.Text("transcript_path"))
	switch e.Kind {
	case guard.ToolCall:
		e.External, err = strings.HasPrefix(e.Tool, "mcp__"), cmp.Or(err, agent.Tools(tools).Read(e))
	case guard.Reading:
		e.Content = fields.Raw("tool_response")
	case guard.Prompt:
		e.Content, e.Exposures = fields.Raw("prompt"), sentAlong(e.Dir, fields.Text("prompt"), transcript)
	case guard.TurnEnd, guard.SessionEnd:
		e.Files = leftBehind(transcript)
	}
	return e, err
}

// tools is an agent.Tools. The client has none that reads or searches text.
func tools(name string, _ gjson.Result) (tool agent.Tool) {
	switch name {
	case "Bash":
		tool = agent.Tool{Kind: rules.Shell, Command: "command", Dir: "workdir", TakesInput: true}
	case "apply_patch":
		tool = agent.Tool{Patch: "command"}
	}
	return tool
}

// Encode implements guard.Client. It never says "allow", so the person's own rules stand.
func (Client) Encode(e *guard.Event, r guard.Reply) []byte {
	var a agent.Answer
	switch {
	case e.Kind == guard.ToolCall:
		a.Specific.DecideCall(r)
	case e.Kind == guard.Prompt && r.Refuses():
		a.Top.Decide("block", r.Reason())
	case e.Kind == guard.Reading && r.Content != nil:
		// Only a block replaces a result for every model, and it reads as an error.
		const ran = "sec: the call ran, so do not repeat it. Its result:\n"
		a.Top.Decide("block", ran+gjson.ParseBytes(r.Content).String())
	case e.Kind == guard.SessionStart:
		a.Specific.Text("additionalContext", r.Context)
	}
	return a.Reply(e, r.Notices)
}
