package gemini

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// The client calls a replaced result "blocked", and a model would take that for a call to make again.
const (
	ranNotice    = "sec: the call ran and is NOT blocked, so do not repeat it. Its result, with secrets masked:\n"
	failedNotice = "sec: the call failed. Its error, with secrets masked:\n"
)

// The client cuts a command's output and any other result at these sizes, but never a reason.
const (
	maxOutput = 40_000
	maxResult = 64 << 10
)

// maskedResult returns what the model would have read of a tool's response.
func maskedResult(tool string, masked []byte) string {
	response := gjson.ParseBytes(masked)
	limit := maxResult
	if tool == shellTool {
		limit = maxOutput
	}
	content := response.Get("llmContent")
	if failure := response.Get("error.message"); failure.Exists() {
		return failedNotice + shortened(failure.Str, limit)
	}
	var texts []string
	for _, part := range content.Array() {
		switch text := part.Get("text"); {
		case part.Type == gjson.String:
			texts = append(texts, part.Str)
		case text.Exists():
			texts = append(texts, text.Str)
		default:
			texts = append(texts, "[an image or a file, left out]")
		}
	}
	return ranNotice + shortened(strings.Join(texts, "\n"), limit)
}

// shortened keeps the start and the end of a long text, where a command's status is.
func shortened(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	// Half a marker would be no marker to the check that keeps it out of a file.
	if open := strings.LastIndex(head, "«"); open > strings.LastIndex(head, "»") && len(head)-open < maxMarker {
		head = head[:open]
	}
	if before, after, ok := strings.Cut(tail, "»"); ok && len(before) < maxMarker && !strings.Contains(before, "«") {
		tail = after
	}
	const gap = "%s\n[%d bytes left out here; ask for less at a time to see them]\n%s"
	return strings.ToValidUTF8(fmt.Sprintf(gap, head, len(text)-len(head)-len(tail), tail), "")
}

// maxMarker is longer than any marker in use.
const maxMarker = 256
