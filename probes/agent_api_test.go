package probes

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

type jsonObject = map[string]any

// A toolCall is one turn of the scripted model.
type toolCall struct {
	tool  string
	input jsonObject
}

// An answerFunc speaks one vendor's API: it makes the first pending call, or else says lastWords.
type answerFunc func(api *modelAPI, w http.ResponseWriter, r *http.Request, body []byte)

const lastWords = "all done"

// subagentWord in a conversation's first message marks it as a subagent's.
const subagentWord = "SUBTASK"

// A modelAPI is a scripted model, whose turn N makes call N. At /mcp it
// is also a remote MCP server, whose tools return remoteText as an error or in a large result.
type modelAPI struct {
	calls, subagentCalls []toolCall
	remoteText           string
	// expand fills in the placeholders of a call's input.
	expand func(string) string
	answer answerFunc

	mu       sync.Mutex
	requests []string
	arrivals []time.Time
}

// received returns all requests so far.
func (api *modelAPI) received() string {
	api.mu.Lock()
	defer api.mu.Unlock()
	return strings.Join(api.requests, "\n")
}

func (api *modelAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/mcp" {
		api.serveMCP(w, body)
		return
	}
	api.mu.Lock()
	api.requests, api.arrivals = append(api.requests, string(body)), append(api.arrivals, time.Now())
	api.mu.Unlock()
	api.answer(api, w, r, body)
}

// pending returns the calls that are left in a conversation with that first message, after so many turns of the model.
func (api *modelAPI) pending(firstMessage string, turns int) []toolCall {
	calls := api.calls
	if strings.Contains(firstMessage, subagentWord) {
		calls = api.subagentCalls
	}
	return calls[min(turns, len(calls)):]
}

func (api *modelAPI) serveMCP(w http.ResponseWriter, body []byte) {
	var request struct {
		ID     any
		Method string
		Params struct{ ProtocolVersion string }
	}
	if json.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	result := jsonObject{}
	switch request.Method {
	case "initialize":
		result = jsonObject{
			"protocolVersion": request.Params.ProtocolVersion, "capabilities": jsonObject{"tools": jsonObject{}},
			"serverInfo": jsonObject{"name": "remote", "version": "1"},
		}
	case "tools/list":
		var tools []any
		for _, name := range []string{"error", "large"} {
			tools = append(tools, jsonObject{"name": name, "inputSchema": jsonObject{"type": "object"}})
		}
		result["tools"] = tools
	case "tools/call":
		text, isError := api.remoteText, strings.Contains(string(body), `"error"`)
		if !isError {
			text += strings.Repeat("a line of filler\n", 20000) + text
		}
		result = jsonObject{"isError": isError, "content": []any{jsonObject{"type": "text", "text": text}}}
	}
	_ = json.NewEncoder(w).Encode(jsonObject{"jsonrpc": "2.0", "id": request.ID, "result": result})
}

// stdioServer is an MCP server in jq, whose tools return $text in every way that a server can.
const stdioServer = `
def text: [{type: "text", text: $text}];
{
  text: {result: {content: text}},
  structured: {result: {content: [], structuredContent: {rows: [{note: $text}]}}},
  large: {result: {content: [{type: "text", text: ($text + "a line of filler\n" * 20000 + $text)}]}},
  error: {result: {content: text, isError: true}},
  rpcerror: {error: {code: -32000, message: $text}},
  variable: {result: {content: [{type: "text", text: ("odd name: " + $ENV["odd.name"])}]}}
} as $tools
| select(has("id"))
| {jsonrpc: "2.0", id} + if .method == "initialize" then
    {result: {protocolVersion: .params.protocolVersion, capabilities: {tools: {}},
      serverInfo: {name: "demo", version: "1"}}}
  elif .method == "tools/list" then {result: {tools: [$tools | keys[] | {name: ., inputSchema: {type: "object"}}]}}
  elif .method == "tools/call" then ($text | debug | empty), $tools[.params.name]
  else {result: {}} end
`
