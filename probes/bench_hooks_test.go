package probes

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/sec/sec/internal/corpus"
)

type benchEvent map[string]any

func (u *user) encodeEvent(e benchEvent) []byte {
	e["cwd"], e["session_id"] = u.dir, "benchmark"
	encoded, err := json.Marshal(e)
	if err != nil {
		u.t.Fatal(err)
	}
	return encoded
}

const benchCommand = "go test ./... 2>&1 | tail -n 20"

func beforeBash() benchEvent {
	return benchEvent{
		"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": benchEvent{"command": benchCommand},
	}
}

func afterBash(output string) benchEvent {
	return benchEvent{
		"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": benchEvent{"command": benchCommand},
		"tool_response": benchEvent{"stdout": output, "stderr": "", "interrupted": false},
	}
}

// BenchmarkHook times `sec hooks run` on each event. The 20 MB result ends with a value.
func BenchmarkHook(b *testing.B) {
	few, many := benchStores([]int{20}), benchStores([]int{1, 20, 1000, 10000})
	for _, c := range []struct {
		name   string
		stores []benchStore
		size   int
		event  func(text string) benchEvent
	}{
		{"SessionStart", few, 1, func(string) benchEvent {
			return benchEvent{"hook_event_name": "SessionStart", "source": "startup"}
		}},
		{"UserPromptSubmit", few, 1 << 10, func(text string) benchEvent {
			return benchEvent{"hook_event_name": "UserPromptSubmit", "prompt": text}
		}},
		{"PreToolUse", many, 1, func(string) benchEvent { return beforeBash() }},
		{"PostToolUse-1KB", many, 1 << 10, afterBash},
		{"PostToolUse-20MB", benchStores([]int{20, 1000}), 20 << 20, afterBash},
		{"SessionEnd", few, 1, func(string) benchEvent {
			return benchEvent{"hook_event_name": "SessionEnd", "reason": "other"}
		}},
	} {
		forEachStore(b, c.name, c.stores, func(b *testing.B, u *user, values []string) {
			text := string(u.writeCorpus("go", c.size, values))
			if c.size > 1<<20 {
				text += values[0]
			}
			race(b, u.direct(u.encodeEvent(c.event(text)), "sec", "hooks", "run"), u.sopsExecEnv())
		})
	}
}

// BenchmarkToolCall times what Claude Code starts for one Bash call, through the installed scripts.
func BenchmarkToolCall(b *testing.B) {
	for _, remembered := range benchMemories() {
		b.Run(remembered.name, func(b *testing.B) {
			u := benchUser(b, corpus.Mixed(20))
			u.remember(remembered.values)
			race(b, u.bashCall(), u.sopsExecEnv())
		})
	}
}

// bashCall installs the hooks, and returns the three starts of a command that prints 1 KB.
func (u *user) bashCall() contender {
	u.must("", "sec", "hooks", "install")
	output, scripts := string(u.writeCorpus("go", 1<<10, nil)), filepath.Join(u.home, ".claude", "sec")
	return inTurn(
		u.direct(u.encodeEvent(beforeBash()), scripts+"/hook", "PreToolUse"),
		u.direct(nil, scripts+"/shell", "cat input && pwd -P >| /dev/null"),
		u.direct(u.encodeEvent(afterBash(output)), scripts+"/hook", "PostToolUse", "Bash"),
	)
}
