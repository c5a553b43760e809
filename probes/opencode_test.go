package probes

import (
	"strings"
	"testing"
)

// openCodeConfig merges a jq object into the user's configuration.
func openCodeConfig(object string) string {
	return `s=~/.config/opencode/opencode.json; jq --rawfile server server.jq '. * ` + object + `' "$s" > "$s.new"
mv "$s.new" "$s"` + "\n"
}

var openCode = driver{
	name: "opencode",
	// Before it loads a plugin, the client asks npm for its SDK. That must fail at once.
	variables: []string{
		"npm_config_offline=true", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "PWD={{PROJECT}}",
	},
	setup: `mkdir -p ~/.config/opencode
echo '{"$schema": "https://opencode.ai/config.json", "model": "mock/model", "enabled_providers": ["mock"],
  "permission": {"*": "allow"}, "provider": {"mock": {"npm": "@ai-sdk/openai-compatible",
    "models": {"model": {"tool_call": true}, "gpt-5": {"tool_call": true}},
    "options": {"baseURL": "` + modelURL + `/v1", "apiKey": "none"}}}}' > ~/.config/opencode/opencode.json
cat > server.jq <<'END'` + stdioServer + "END",
	flags:       func(*agentRun) []string { return nil },
	promptFlags: func(prompt string) []string { return []string{"run", prompt} },
	answer:      answerChat,
}

func openCodeShell(command string) toolCall { return toolCall{"bash", jsonObject{"command": command}} }

func openCodeRead(name string) toolCall {
	return toolCall{"read", jsonObject{"filePath": "{{PROJECT}}/" + name}}
}

// A start of the client costs seconds, so one scenario takes many ways. Each has a word of its own before the value.
func TestOpenCodeMasks(t *testing.T) {
	servers := `{mcp: {remote: {type: "remote", url: "` + modelURL + `/mcp"}, demo: {type: "local",
  environment: {DYLD_LIBRARY_PATH: "/none"},
  command: ["jq", "-c", "--unbuffered", "--rawfile", "text", "server.txt", $server]}}}`
	openCode.runScenarios(t, []scenario{
		{name: "results and prompts", before: openCodeConfig(servers), prompt: "typed {{VALUE}}", needs: []string{"rg"},
			files: map[string]string{
				"server.txt": "served {{VALUE}}", "found.txt": "found {{VALUE}}", "AGENTS.md": "told {{VALUE}}",
				"long.txt": strings.Repeat("x", 1987) + " {{VALUE}}", "child.txt": "child {{VALUE}}",
				"sub/AGENTS.md": "nested {{VALUE}}", "sub/a.txt": "a",
			},
			calls: []toolCall{
				openCodeShell("sed s/use/failed/ notes.txt >&2; exit 3"),
				openCodeShell("cat notes.txt; seq 30000; cat notes.txt"), openCodeShell("(sleep 0.1; cat notes.txt) &"),
				openCodeRead("notes.txt"), openCodeRead("long.txt"), openCodeRead("sub/a.txt"),
				{"grep", jsonObject{"pattern": "found", "include": "found.txt"}},
				{"demo_rpcerror", jsonObject{}}, {"remote_error", jsonObject{}}, {"remote_large", jsonObject{}},
				{"task", jsonObject{"description": "look", "prompt": subagentWord, "subagent_type": "general"}},
				openCodeShell("printenv"), openCodeShell("SEC_BYPASS=1 printenv"),
				openCodeShell("for n in 1 2; do echo out$n; echo err$n >&2; done"),
				openCodeShell(`sec run -s DEMO_TOKEN -- sh -c 'test -n "$DEMO_TOKEN" && echo handed" over"'`),
			},
			subagentCalls: []toolCall{openCodeRead("child.txt")},
			sees: []string{
				`out1\nerr1\nout2\nerr2`,
				"typed «DEMO_TOKEN»", "told «DEMO_TOKEN»", "failed «DEMO_TOKEN»", "nested «DEMO_TOKEN»",
				"found «DEMO_TOKEN»", "served «DEMO_TOKEN»", "child «DEMO_TOKEN»", maskedLine,
				"dump-environment", "cannot ask", "sec run -s NAME", "handed over",
			}},
		{name: "the diff of a command's change, in one project", installFlags: "--project",
			before: "git add notes.txt", calls: []toolCall{
				openCodeShell("sed -i s/first/top/ notes.txt"),
				// The session must not end before the client has saved the diff.
				openCodeShell(`for n in $(seq 200); do grep -qs '[+]top' ~/.local/share/opencode/*.db* && ` +
					`echo diff" saved" && break; sleep 0.1; done`),
			}, sees: []string{"diff saved"}},
	})
}

func TestOpenCodeEditsThroughMarkers(t *testing.T) {
	patch := "*** Begin Patch\n*** Update File: notes.txt\n@@\n-first-line\n+top\n " + maskedLine + "\n*** End Patch"
	for model, s := range map[string]scenario{
		"model": {calls: []toolCall{
			openCodeRead("notes.txt"),
			{"write", jsonObject{"filePath": "notes.txt", "content": "top\nkeep «DEMO_TOKEN» here\nlast-line\n"}},
			{"edit", jsonObject{"filePath": "notes.txt",
				"oldString": "keep «DEMO_TOKEN»", "newString": "use «DEMO_TOKEN»"}},
			{"write", jsonObject{"filePath": "other.txt", "content": maskedLine}},
		}, sees: []string{"marker-written-back", `oldString\":\"keep «DEMO_TOKEN»\"`}},
		"gpt-5": {calls: []toolCall{{"apply_patch", jsonObject{"patchText": patch}}}},
	} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			s.before, s.never = openCodeConfig(`{model: "mock/`+model+`"}`), []string{"asWritten"}
			r := openCode.newRun(t, s, true)
			r.headless()
			r.verify()
			if got := r.read("notes.txt"); got != r.expand("top\nuse {{VALUE}} here\nlast-line\n") {
				t.Errorf("notes.txt has %q", got)
			}
			if model == "gpt-5" {
				return
			}
			r.api.requests = nil
			if shown := r.run("", r.argv("run", "--continue", "again")...); !strings.Contains(shown.stdout, lastWords) {
				t.Errorf("the mended conversation did not resume: %v", shown)
			}
			r.verify()
		})
	}
}

func TestOpenCodeFailsClosed(t *testing.T) {
	both := []toolCall{openCodeShell("cat notes.txt"), openCodeRead("notes.txt")}
	withheld := []string{"withheld", "touch "}
	openCode.runScenarios(t, []scenario{
		{name: "the binary and the scripts are gone", then: `rm -r "$1/sec" ~/.config/opencode/sec`,
			prompt: "use {{VALUE}}", calls: both, sees: withheld},
		{name: "a crash and a hang", sees: withheld, files: map[string]string{"copy.txt": "{{VALUE}}"},
			then:  faultySec(`*execute.after*notes.txt*) kill -SEGV $$ ;; *execute.after*copy.txt*`, "sleep 100"),
			calls: append(both, openCodeRead("copy.txt"))},
	})
}

func TestOpenCodeInATerminal(t *testing.T) {
	t.Parallel()
	s := scenario{
		before: openCodeConfig(`{permission: {bash: {"*": "allow", "touch *": "deny"}}}`) +
			"echo 'alias bang=\"sed s/use/bang/\"' > ~/.bashrc",
		calls: []toolCall{
			openCodeShell("touch denied"),
			openCodeShell("mkdir allowed; echo made: $(ls -d allowed denied 2>/dev/null)"),
		},
		sees:  []string{"typed «DEMO_TOKEN»", "bang «DEMO_TOKEN»", "made: allowed"},
		never: []string{"made: allowed denied"},
	}
	term := openCode.newTerminal(t, s, true, "Ask anything")
	term.enter("typed {{VALUE}}")
	const turnEnded = "Build · model · " // and how long it took
	term.await(turnEnded)
	term.tmux("", "send-keys", "!")
	term.await("exit shell mode")
	term.enter("bang notes.txt # {{VALUE}}")
	term.await("bang «DEMO_TOKEN»")
	term.enter("second prompt")
	term.await("second prompt", lastWords, turnEnded)
	term.leave("/exit")
	term.verify()
	term.proves("shell wrapper", "MCP wrapper", "plugin")
}
