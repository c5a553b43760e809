package claude

import (
	"bytes"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/mask/jsonmask"
)

// jsonOptions says how the client lays out results.
func jsonOptions() jsonmask.Options {
	return jsonmask.Options{
		OutputKeys:    []string{"stdout"},
		Notices:       []jsonmask.Notice{{Open: "[", Word: "truncated", Close: "]"}, {Open: "[", Word: "TRUNCATED", Close: "]"}},
		MediaTypeKeys: []string{"type", "media_type", "mediaType", "mimeType"},
		MediaDataKeys: []string{"data", "base64", "blob", "image_data"},
		TagKeys:       []string{"type", "kind", "status", "mode", "operation"},
	}
}

// A form is the smallest result that the client accepts from a tool, with TEXT
// where the model reads. The client ignores a result in any other form, and
// sends the original.
type form struct{ tool, result string }

func forms() []form {
	return []form{
		{"Bash", `{"stdout":TEXT,"stderr":"","interrupted":false}`},
		{"Read", `{"type":"text","file":{"filePath":"","content":TEXT,"numLines":1,"startLine":1,"totalLines":1}}`},
		{"Grep", `{"mode":"content","numFiles":0,"filenames":[],"content":TEXT}`},
		{"Glob", `{"filenames":[TEXT],"durationMs":0,"numFiles":1,"truncated":false}`},
		{"Edit", `{"filePath":TEXT,"oldString":"","newString":"","originalFile":"","structuredPatch":[],"userModified":false,"replaceAll":false}`},
		{"Write", `{"type":"update","filePath":TEXT,"content":"","structuredPatch":[],"originalFile":null}`},
		{"NotebookEdit", `{"new_source":TEXT,"cell_type":"code","language":"","edit_mode":"replace","notebook_path":"","original_file":"","updated_file":""}`},
		{"WebFetch", `{"bytes":0,"code":200,"codeText":"","result":TEXT,"durationMs":0,"url":""}`},
		{"WebSearch", `{"query":"","results":[TEXT],"durationSeconds":0}`},
		{"Agent", `{"status":"completed","prompt":"","agentId":"","content":[{"type":"text","text":TEXT}],` +
			`"totalDurationMs":0,"totalTokens":0,"totalToolUseCount":0,"usage":{"input_tokens":0,"output_tokens":0,` +
			`"cache_creation_input_tokens":null,"cache_read_input_tokens":null,"server_tool_use":null,"service_tier":null,"cache_creation":null}}`},
	}
}

// Withheld implements guard.Client. An MCP tool's result may be any string. That
// of another unknown tool keeps its own form, emptied.
func (Client) Withheld(e *guard.Event, text string) []byte {
	for _, form := range forms() {
		if form.tool == e.Tool {
			return bytes.Replace([]byte(form.result), []byte("TEXT"), quote(text), 1)
		}
	}
	if !isMCP(e.Tool) {
		if blank, err := jsonmask.Blank(e.Content, text, jsonOptions()); err == nil && len(blank) > 0 {
			return blank
		}
	}
	return quote(text)
}
