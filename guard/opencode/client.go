package opencode

import (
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
		e.Kind, e.External = guard.ToolCall, !isBuiltIn(e.Tool)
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

// tools is an agent.Tools.
func tools(name string, args gjson.Result) (tool agent.Tool) {
	switch name {
	case "bash":
		tool = agent.Tool{Kind: rules.Shell, Command: "command", Dir: "workdir"}
	case "read":
		tool = agent.Tool{Kind: rules.Read, Path: "filePath"}
	case "grep":
		tool = agent.Tool{Kind: rules.Search, Path: "path", Pattern: "pattern", Glob: "include"}
	case "write":
		tool = agent.Tool{Kind: rules.Write, Path: "filePath", Content: "content"}
	case "edit":
		tool = agent.Tool{Kind: rules.Edit, Path: "filePath", Old: "oldString", Content: "newString", All: "replaceAll"}
		if args.Get(tool.Old).Str == "" {
			tool.Kind = rules.Write
		}
	case "apply_patch":
		tool = agent.Tool{Patch: "patchText"}
	}
	return tool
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
