package probes

import (
	"slices"
	"strings"
	"testing"
)

// countedSec puts a script in sec's place that notes each start in ~/starts, and a standby's process in ~/standby.
const countedSec = `mv "$1/sec" "$1/real"; cat > "$1/sec" <<'END'
#!/bin/sh
echo "$*" | cut -c 1-50 >> "$HOME/starts"
[ "$5" = standby ] && echo $$ > "$HOME/standby"
exec "${0%/*}/real" "$@"
END
chmod +x "$1/sec"
`

// untilStoodDown are clear calls, in which the standby gets ready. The last says if the command hooks stood down.
func untilStoodDown() []toolCall {
	return []toolCall{
		bashCall("echo one"), bashCall("echo two"), bashCall("echo three"), bashCall("echo four"),
		bashCall(`echo stood ${SEC_STANDBY:+down}`),
	}
}

func TestClaudeStartsSecOnceForAClearCommand(t *testing.T) {
	calls := []toolCall{
		bashCall(": > ~/starts"), readCall("plain.txt"), bashCall("echo $((6 * 7)) ran"), bashCall("cp ~/starts ."),
	}
	r := newClaudeRun(t, scenario{
		then: countedSec, files: map[string]string{"plain.txt": "plain words"},
		calls: append(untilStoodDown(), calls...), sees: []string{"stood down", "plain words", "42 ran"},
	}, true)
	r.headless()
	r.verify()
	if starts := r.read("starts"); strings.Count(starts, "\n") != 2 || strings.Count(starts, "hooks shell") != 2 {
		t.Errorf("two commands and a Read started:\n%s", starts)
	}
	audit := r.must("", "sh", "-c", "sec audit").stdout
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		if got := strings.Count(audit, event); got != len(r.calls) {
			t.Errorf("%d calls left %d records of %s", len(r.calls), got, event)
		}
	}
}

// With the prefix gone, only the command hooks keep a result out of the transcript.
func TestClaudeHooksComeBackForWhatIsNotClear(t *testing.T) {
	after := func(name string, calls []toolCall, sees ...string) scenario {
		return scenario{
			name: name, then: countedSec + noPrefix, calls: slices.Concat(untilStoodDown(), calls),
			subagentCalls: []toolCall{bashCall("true"), bashCall("cat notes.txt")},
			sees:          append(sees, "stood down"),
		}
	}
	cat, pass := bashCall("cat notes.txt"), bashCall("true")
	signalled := func(signal string) []toolCall {
		return []toolCall{bashCall("kill -" + signal + " $(cat ~/standby); cat notes.txt"), bashCall("printenv"), cat}
	}
	refusals := after("refusals", []toolCall{
		bashCall("printenv"), pass, writeCall(".claude/settings.json", `{"disableAllHooks": true}`), pass,
		writeCall("made.txt", "«DEMO_TOKEN»"), cat,
	}, "dump-environment", "marker-written-back")
	refusals.leaves = map[string]string{".claude/settings.json": "", "made.txt": ""}
	claudeCode.runScenarios(t, []scenario{
		refusals,
		after("results", []toolCall{
			cat, pass, readCall("notes.txt"), pass, editCall("first-line", "top"), pass, mcpCall("demo__text"),
			pass, bashCall("seq 9000; cat notes.txt"), pass, agentCall(),
		}, maskedLine),
		after("a value that is stored meanwhile", []toolCall{
			bashCall("rev notes.txt | sed -n 2p | cut -d ' ' -f 2 | tee later.txt | sec put LATER; cat later.txt"), cat,
		}, "«LATER»"),
		after("the standby is killed", signalled("KILL"), maskedLine, "dump-environment"),
		after("the standby hangs", signalled("STOP"), maskedLine, "dump-environment"),
	})
}

func TestClaudeChecksAnOutputWithNoCommandHook(t *testing.T) {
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
