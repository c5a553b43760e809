package opencode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
)

// The plugin's events that are more than texts to mask.
const (
	sessionStart = "session.start"
	beforeTool   = "tool.execute.before"
	afterTool    = "tool.execute.after"
	sessionIdle  = "session.idle"
	dispose      = "dispose"
)

// Client is the protocol of the plugin. To that of any plugin it adds a call's "refusal",
// the briefing as "context", the file that a result was "saved_to", and the scrub.
type Client struct{ agent.Plugin }

// Decode implements guard.Client.
func (c Client) Decode(input []byte) (*guard.Event, error) {
	e, err := c.Plugin.Decode(input)
	if e == nil {
		return nil, err
	}
	switch e.Name {
	case sessionStart:
		e.Kind = guard.SessionStart
	case beforeTool:
		e.Kind = guard.ToolCall
	case afterTool:
		// An MCP server can name a file too, so only the client's own folder counts.
		saved := agent.RareMember(input, "saved_to").Str
		if filepath.Dir(saved) == filepath.Join(dataDir(), "tool-output") {
			e.Files = []guard.File{{Path: saved}}
		}
	case sessionIdle:
		e.Kind, e.Files = guard.TurnEnd, leftBehind(gjson.GetBytes(input, "database").Bool())
	case dispose:
		e.Kind, e.Files = guard.SessionEnd, leftBehind(gjson.GetBytes(input, "database").Bool())
	}
	return e, err
}

// isBuiltIn tells the client's own tools from those of MCP servers and plugins.
func isBuiltIn(tool string) bool {
	return slices.Contains([]string{
		"apply_patch", "bash", "edit", "glob", "grep", "invalid", "lsp", "plan_enter", "plan_exit", "question", "read",
		"skill", "task", "todowrite", "websearch", "write",
	}, tool)
}

// readCall translates a tool's input for the rules, and says how values go back into an edit.
func readCall(e *guard.Event) (err error) {
	args := agent.ReadArguments(e.Input)
	calls := make([]rules.Call, 1)
	switch e.Tool {
	case "bash":
		calls[0] = rules.Call{Kind: rules.Shell, Command: args.Required("command"), Dir: args.Text("workdir")}
	case "read":
		calls[0] = rules.Call{Kind: rules.Read, Path: args.Required("filePath")}
	case "grep":
		calls[0] = rules.Call{
			Kind: rules.Search, Path: cmp.Or(args.Text("path"), "."),
			Pattern: args.Text("pattern"), Glob: args.Text("include"), MatchesOnly: true,
		}
	case "write":
		calls[0] = rules.Call{Kind: rules.Write, Path: args.Required("filePath"), Content: args.Text("content")}
		e.Rewrite = agent.RewriteFields(e.Input, func(int) (old, content string) { return "", "content" })
	case "edit":
		calls[0] = rules.Call{
			Kind: rules.Edit, Path: args.Required("filePath"), All: args.Get("replaceAll").Bool(),
			Old: args.Text("oldString"), Content: args.Text("newString"),
		}
		if calls[0].Old == "" {
			calls[0].Kind = rules.Write
		}
		e.Rewrite = agent.RewriteFields(e.Input, func(int) (old, content string) { return "oldString", "newString" })
	case "apply_patch":
		patch := args.Required("patchText")
		calls, err = agent.PatchCalls(patch)
		e.Rewrite = func(restored []rules.Call) []byte {
			return fmt.Appendf(nil, `{"patchText":%s}`, agent.Quote(agent.RewritePatch(patch, restored)))
		}
	}
	e.External = !isBuiltIn(e.Tool)
	e.SetCalls(calls...)
	return cmp.Or(args.Err, err)
}

// leftBehind returns the prompt history and, if the plugin has seen a secret go there, the database.
// That holds other conversations too, and the model's own words, so it is searched for known values only.
func leftBehind(withDatabase bool) []guard.File {
	left := []guard.File{{Path: filepath.Join(stateDir(), "prompt-history.jsonl")}}
	if withDatabase {
		for _, database := range agent.FilesMatching(databases(), time.Time{}) {
			left = append(left, guard.File{Path: database.Path, KnownOnly: true})
		}
	}
	return left
}

// Encode implements guard.Client.
func (c Client) Encode(e *guard.Event, r guard.Reply) []byte {
	if e.Kind == guard.Reading {
		return c.Plugin.Encode(e, r)
	}
	var reply agent.Line
	if r.Refuses() {
		reply.Text("refusal", r.Reason())
	}
	reply.Raw("input", r.Input)
	reply.Text("context", r.Context)
	reply.Text("notice", strings.Join(r.Notices, "\n"))
	return reply.Bytes()
}
