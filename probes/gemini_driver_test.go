package probes

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// geminiSettings merges a jq object into the user's settings.
func geminiSettings(object string) string {
	return `s=~/.gemini/settings.json; jq --rawfile server server.jq '. * ` + object + `' "$s" > "$s.new"
mv "$s.new" "$s"` + "\n"
}

var geminiCLI = driver{
	name: "gemini",
	variables: []string{
		"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_CLI_NO_RELAUNCH=true",
	},
	setup: `mkdir ~/.gemini
jq -n '{($ENV.PWD): "TRUST_FOLDER"}' > ~/.gemini/trustedFolders.json
echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false}}' > ~/.gemini/settings.json
cat > server.jq <<'END'` + stdioServer + "END",
	flags:       func(*agentRun) []string { return []string{"--approval-mode", "yolo"} },
	promptFlags: func(prompt string) []string { return []string{"--prompt", prompt} },
	answer:      answerGemini,
}

// answerGemini speaks Google's API. A request that offers no tools is the client's own side question.
func answerGemini(api *modelAPI, w http.ResponseWriter, r *http.Request, body []byte) {
	var request struct {
		Contents         []json.RawMessage
		Tools            []struct{ FunctionDeclarations []any }
		GenerationConfig struct{ ResponseMimeType string }
	}
	if !strings.Contains(strings.ToLower(r.URL.Path), "generatecontent") || json.Unmarshal(body, &request) != nil {
		fmt.Fprint(w, `{"totalTokens":1}`)
		return
	}
	turns := 0
	for _, content := range request.Contents {
		turns += strings.Count(string(content), `"functionCall":`)
	}
	part := jsonObject{"text": lastWords}
	hasTools := len(request.Tools) > 0 && len(request.Tools[0].FunctionDeclarations) > 0
	if request.GenerationConfig.ResponseMimeType == "application/json" {
		part["text"] = "{}"
	} else if pending := api.pending(string(request.Contents[0]), turns); len(pending) > 0 && hasTools {
		part = jsonObject{"functionCall": jsonObject{"name": pending[0].tool, "args": pending[0].input}}
	}
	reply, _ := json.Marshal(jsonObject{
		"candidates": []any{
			jsonObject{"content": jsonObject{"role": "model", "parts": []any{part}}, "finishReason": "STOP"},
		},
		"usageMetadata": jsonObject{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	})
	if strings.Contains(r.URL.Path, ":stream") {
		w.Header().Set("Content-Type", "text/event-stream")
		reply = fmt.Appendf(nil, "data: %s\n\n", reply)
	}
	fmt.Fprint(w, api.expand(string(reply)))
}
