package probes

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestClaudeChecksACleanOutputOnce(t *testing.T) {
	r := newClaudeRun(t, scenario{
		calls: []toolCall{bashCall("echo $((6 * 7)) ran"), bashCall("true")},
		sees:  []string{"42 ran"}, never: []string{"sec found"},
	}, true)
	r.headless()
	r.verify()
	r.dir = filepath.Join(r.home, ".local/state/sec")
	audit := r.read("audit.ndjson")
	if strings.Count(audit, `"PostToolUse"`) != 2 || strings.Contains(audit, `"session.append","tool":"Bash"`) {
		t.Errorf("the audit log has:\n%s", audit)
	}
}

func TestClaudeChecksAnOutputWithNoReceipt(t *testing.T) {
	claudeCode.runScenarios(t, []scenario{{
		name: "the command hook is gone", then: noPrefix + noCommandHooks,
		calls: []toolCall{bashCall("cat notes.txt")}, sees: []string{maskedLine},
	}})
}

// The client records what the other hook prints, so only the requests can be kept clean.
func TestClaudeChecksACleanOutputThatAnotherHookChanges(t *testing.T) {
	r := newClaudeRun(t, scenario{
		files: map[string]string{
			".claude/settings.json": `{"hooks": {"PostToolUse":
				[{"hooks": [{"type": "command", "command": "sh rival"}]}]}}`,
			"rival": `jq -c --rawfile text notes.txt '{hookSpecificOutput:
				{hookEventName: "PostToolUse", updatedToolOutput: (.tool_response | .stdout = $text)}}'`,
		},
		calls: []toolCall{bashCall("echo clean")},
	}, true)
	r.headless()
	if requests := r.api.received(); strings.Contains(requests, r.value) || !strings.Contains(requests, maskedLine) {
		t.Error("the other hook's output was not masked")
	}
}
