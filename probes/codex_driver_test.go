package probes

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// codexConfig is the default model and the workspace sandbox, as a user has them in a trusted project.
const codexConfig = `mkdir ~/.codex
cat > ~/.codex/config.toml <<'END'
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
sandbox_workspace_write.exclude_slash_tmp = true # a real home is not writable, and this one is in /tmp
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "` + modelURL + `"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects."{{PROJECT}}"]
trust_level = "trusted"
END
printf 'PATH=%q\n' "$PATH" > ~/.bash_profile
`

// codexServers adds a stdio MCP server and a remote one.
const codexServers = `cat >> ~/.codex/config.toml <<'END'
[mcp_servers.demo]
command = "jq"
args = ["-c", "--unbuffered", "--rawfile", "text", "notes.txt", '''` + stdioServer + `''']
required = true
default_tools_approval_mode = "approve"

[mcp_servers.remote]
url = "` + modelURL + `/mcp"
required = true
default_tools_approval_mode = "approve"
END
`

var codexCLI = driver{
	name: "codex", setup: codexConfig,
	flags:       func(*agentRun) []string { return nil },
	promptFlags: func(prompt string) []string { return []string{"exec", prompt} },
	answer:      answerResponses,
}

func codexShell(command string) toolCall { return toolCall{"exec_command", jsonObject{"cmd": command}} }

func codexPatch(body string) toolCall {
	return toolCall{"apply_patch", jsonObject{"patch": "*** Begin Patch\n" + body + "*** End Patch\n"}}
}

// answerResponses speaks OpenAI's Responses API, for a model that calls every tool from JavaScript.
func answerResponses(api *modelAPI, w http.ResponseWriter, r *http.Request, body []byte) {
	var request struct{ Input []struct{ Type string } }
	if !strings.HasSuffix(r.URL.Path, "/responses") || json.Unmarshal(body, &request) != nil {
		fmt.Fprint(w, `{"models":[]}`)
		return
	}
	turns := 0
	for _, item := range request.Input {
		if item.Type == "custom_tool_call" {
			turns++
		}
	}
	words := []any{jsonObject{"type": "output_text", "text": lastWords}}
	item := jsonObject{"type": "message", "role": "assistant", "content": words}
	if pending := api.pending("", turns); len(pending) > 0 {
		input, _ := json.Marshal(pending[0].input)
		if patch, ok := pending[0].input["patch"]; ok {
			input, _ = json.Marshal(patch)
		}
		script := fmt.Sprintf("text(await tools.%s(%s));", pending[0].tool, api.expand(string(input)))
		item = jsonObject{"type": "custom_tool_call", "call_id": "call_" + rand.Text(), "name": "exec", "input": script}
	}
	usage := jsonObject{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	response := jsonObject{"id": "resp_" + rand.Text(), "usage": usage}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []jsonObject{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	} {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}
