package probes

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// answerChat speaks OpenAI's Chat Completions API. A request that offers no tools is the client's own side question.
func answerChat(api *modelAPI, w http.ResponseWriter, r *http.Request, body []byte) {
	var request struct {
		Model    string
		Stream   bool
		Tools    []any
		Messages []struct {
			Role      string
			Content   json.RawMessage
			ToolCalls []any `json:"tool_calls"`
		}
	}
	if !strings.HasSuffix(r.URL.Path, "/chat/completions") || json.Unmarshal(body, &request) != nil {
		fmt.Fprint(w, `{"data":[]}`)
		return
	}
	first, turns := "", 0
	for _, message := range request.Messages {
		if message.Role == "user" && first == "" {
			first = string(message.Content)
		}
		turns += len(message.ToolCalls)
	}
	message, finish := jsonObject{"role": "assistant", "content": lastWords}, "stop"
	if pending := api.pending(first, turns); len(pending) > 0 && len(request.Tools) > 0 {
		input, _ := json.Marshal(pending[0].input)
		call := jsonObject{
			"index": 0, "id": "call_" + rand.Text(), "type": "function",
			"function": jsonObject{"name": pending[0].tool, "arguments": api.expand(string(input))},
		}
		message, finish = jsonObject{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	id := "chatcmpl-" + rand.Text()
	reply := func(object string, choice jsonObject) []byte {
		choice["index"] = 0
		data, _ := json.Marshal(jsonObject{
			"id": id, "object": object, "created": 0, "model": request.Model, "choices": []any{choice},
			"usage": jsonObject{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		})
		return data
	}
	if !request.Stream {
		_, _ = w.Write(reply("chat.completion", jsonObject{"message": message, "finish_reason": finish}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, choice := range []jsonObject{{"delta": message}, {"delta": jsonObject{}, "finish_reason": finish}} {
		fmt.Fprintf(w, "data: %s\n\n", reply("chat.completion.chunk", choice))
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
