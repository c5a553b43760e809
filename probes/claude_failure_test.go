package probes

import (
	"strings"
	"testing"
)

// faultySec puts a script in sec's place that runs fault when its arguments and input match pattern.
func faultySec(pattern, fault string) string {
	return `mv "$1/sec" "$1/real"; cat > "$1/sec" <<'END'
#!/bin/sh
[ "$5" = module ] && sec_kind=module || sec_kind=$2
case $2 in run) event=$(cat) ;; *) event= ;; esac
case $sec_kind/$event in ` + pattern + `) ` + fault + ` ;; esac
[ "$event" ] || exec "${0%/*}/real" "$@"
printf %s "$event" | "${0%/*}/real" "$@"
END
chmod +x "$1/sec"
`
}

func TestClaudeFailsClosed(t *testing.T) {
	both := []toolCall{bashCall("cat notes.txt; exit 1"), readCall("notes.txt")}
	withheld, wayOut := []string{"withheld", "touch "}, []string{"sec doctor", "touch "}
	const post, pre = `*'"PostToolUse"'*`, `*'"PreToolUse"'*`
	claudeCode.runScenarios(t, []scenario{
		{name: "the binary is gone", prompt: "use {{VALUE}}", then: `rm "$1/sec"`, calls: both, shows: wayOut},
		{name: "the binary goes mid-session", sees: withheld,
			calls: append([]toolCall{bashCall(`rm -f "$HOME bin/sec"`)}, both...)},
		{name: "the binary goes before a large event", then: noFunctionHooks + noPrefix, sees: withheld,
			calls: []toolCall{{"Bash",
				jsonObject{"command": `cat notes.txt; rm -f "$HOME bin/sec"`,
					"description": strings.Repeat("long ", 200000)}}}},
		{name: "the scripts are gone", then: noFunctionHooks + "rm -r ~/.claude/sec", calls: both,
			shows: []string{"hook"}},
		{name: "the store is damaged", then: "echo '[' >> sec.sops.yaml", calls: both,
			shows: []string{"sec.sops.yaml"}},
		{name: "the store is damaged mid-session", sees: []string{"withheld", "sec.sops.yaml"},
			calls: append([]toolCall{bashCall("echo '[' | tee -a sec.sops.yaml")}, both...)},
		{name: "every run crashes", prompt: "use {{VALUE}}", then: faultySec("*", "kill -SEGV $$"), calls: both,
			shows: wayOut},
		{name: "every run hangs", prompt: "use {{VALUE}}", then: faultySec("*", "sleep 100"), calls: both,
			shows: wayOut},
		{name: "the prefix crashes", then: faultySec("shell/", "exit 2"), calls: both, sees: []string{maskedLine}},
		{name: "the check before a call crashes", then: faultySec(pre, "exit 1"), calls: both, sees: withheld},
		{name: "half a reply", then: noFunctionHooks + faultySec(post, `printf '{"hookSpecificOutput":{}'; exit 0`),
			calls: both[1:], sees: withheld},
		{name: "a hang that leaves a child", then: noFunctionHooks + faultySec(post, "sleep 100"), calls: both[1:],
			sees: withheld},
		{name: "a row's check crashes", then: faultySec(`module/*notes.txt*`, "exit 1"),
			calls: []toolCall{mcpCall("remote__error"), readCall("notes.txt")},
			files: map[string]string{"CLAUDE.md": "@notes.txt"}, sees: withheld},
		{name: "a row's check hangs", then: faultySec(`module/*first-line*`, "sleep 100"),
			calls: []toolCall{mcpCall("remote__error")}, sees: withheld},
		{name: "every tool's result is withheld in its own form",
			then: noFunctionHooks + noPrefix + faultySec(post, "exit 1"), sees: withheld,
			files: map[string]string{"n.ipynb": notebookWithValue, "copy.txt": "{{VALUE}}", "out/{{VALUE}}": ""},
			calls: []toolCall{
				bashCall("cat notes.txt"), readCall("notes.txt"), editCall("first-line", "top"),
				readCall("copy.txt"), writeCall("copy.txt", "x"),
				{"Grep", jsonObject{"pattern": "use", "path": "notes.txt", "output_mode": "content"}},
				{"Glob", jsonObject{"pattern": "out/*"}},
				readCall("n.ipynb"),
				{"NotebookEdit",
					jsonObject{"notebook_path": "{{PROJECT}}/n.ipynb", "cell_id": "c1", "new_source": "k = 1"}},
				mcpCall("demo__text"), agentCall(),
			}, never: []string{"all done"}},
	})
}

func TestClaudeSwitchedOffWithoutTheBinary(t *testing.T) {
	r := newClaudeRun(t, scenario{
		then:   `rm "$1/sec"; touch ~/.local/state/sec/off`,
		prompt: "see @notes.txt",
		calls:  []toolCall{bashCall("echo $((6 * 7)) ran"), mcpCall("demo__variable"), readCall("notes.txt")},
	}, true)
	r.headless()
	requests := r.api.received()
	for _, want := range []string{"42 ran", "odd name: kept", r.value} {
		if !strings.Contains(requests, want) {
			t.Errorf("the model never saw %q", want)
		}
	}
	if strings.Contains(requests, "withheld") {
		t.Error("something was withheld")
	}
}
