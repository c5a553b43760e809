package probes

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var claudeCode = driver{
	name: "claude",
	variables: []string{
		"CLAUDE_CODE_TMPDIR={{TMP}}", "ANTHROPIC_AUTH_TOKEN=none", "ANTHROPIC_BASE_URL=" + modelURL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		// The first turn may call an MCP server, however slowly that starts.
		"MCP_CONNECT_TIMEOUT_MS=60000", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS=60000",
	},
	flags:       claudeFlags,
	promptFlags: func(prompt string) []string { return []string{"-p", prompt} },
	answer:      answerMessages,
	verify: func(r *agentRun) {
		if slices.ContainsFunc(r.calls, func(c toolCall) bool { return len(c.apart()) > 1 }) {
			return // beside an event that is not clear, both the standby and the command hook audit one that is
		}
		audit, _ := os.ReadFile(filepath.Join(r.home, ".local/state/sec/audit.ndjson"))
		if bytes.Count(audit, []byte("PostToolUse")) > bytes.Count(audit, []byte("PreToolUse")) {
			r.t.Error("two of sec's matchers took the same result")
		}
	},
}

func needClaude(t *testing.T) { claudeCode.need(t) }

func newClaudeRun(t *testing.T, s scenario, protected bool) *agentRun {
	t.Helper()
	return claudeCode.newRun(t, s, protected)
}

func claudeFlags(r *agentRun) []string {
	servers := jsonObject{}
	for _, call := range r.calls {
		if strings.HasPrefix(call.tool, "mcp__demo") {
			servers["demo"] = jsonObject{
				"command": "jq", "args": []string{"-c", "--unbuffered", "--rawfile", "text", "notes.txt", stdioServer},
				"env": jsonObject{"odd.name": "kept"},
			}
		} else if strings.HasPrefix(call.tool, "mcp__remote") {
			servers["remote"] = jsonObject{"type": "http", "url": modelURL + "/mcp"}
		}
	}
	config, _ := json.Marshal(jsonObject{"mcpServers": servers})
	return []string{
		"--permission-mode", "default", "--mcp-config=" + string(config),
		"--allowedTools=Bash,Read,Edit,Write,Grep,Glob,NotebookEdit,Agent,Skill,Monitor,mcp__demo,mcp__remote",
	}
}

// answerMessages speaks Anthropic's Messages API.
func answerMessages(api *modelAPI, w http.ResponseWriter, _ *http.Request, body []byte) {
	var request struct {
		Model    string
		Stream   bool
		Tools    []any
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if json.Unmarshal(body, &request) != nil || !request.Stream {
		fmt.Fprint(w, `{"input_tokens":1}`)
		return
	}
	turns := 0
	for _, message := range request.Messages {
		if message.Role == "assistant" {
			turns++
		}
	}
	pending := api.pending(string(request.Messages[0].Content), turns)
	usage := jsonObject{"input_tokens": 1, "output_tokens": 1}
	events := []jsonObject{{"type": "message_start", "message": jsonObject{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": request.Model,
		"content": []any{}, "usage": usage,
	}}}
	addBlock := func(index int, block, delta jsonObject) {
		events = append(events,
			jsonObject{"type": "content_block_start", "index": index, "content_block": block},
			jsonObject{"type": "content_block_delta", "index": index, "delta": delta},
			jsonObject{"type": "content_block_stop", "index": index})
	}
	stop := "end_turn"
	if len(pending) == 0 || len(request.Tools) == 0 {
		addBlock(0, jsonObject{"type": "text", "text": ""}, jsonObject{"type": "text_delta", "text": lastWords})
	} else {
		stop = "tool_use"
		for i, call := range pending[0].apart() {
			input, _ := json.Marshal(call.input)
			addBlock(i,
				jsonObject{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": call.tool, "input": jsonObject{}},
				jsonObject{"type": "input_json_delta", "partial_json": api.expand(string(input))})
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range append(events,
		jsonObject{"type": "message_delta", "delta": jsonObject{"stop_reason": stop}, "usage": usage},
		jsonObject{"type": "message_stop"},
	) {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}

// together is one turn that makes several calls.
func together(calls ...toolCall) toolCall { return toolCall{input: jsonObject{"calls": calls}} }

func (c toolCall) apart() []toolCall {
	if calls, ok := c.input["calls"].([]toolCall); ok {
		return calls
	}
	return []toolCall{c}
}
