package probes

import (
	"strings"
	"testing"
)

func geminiShell(command string) toolCall {
	return toolCall{"run_shell_command", jsonObject{"command": command}}
}

func geminiRead(name string) toolCall { return toolCall{"read_file", jsonObject{"file_path": name}} }

// A start of the client costs seconds, so one scenario takes many ways. Each has a word of its own before the value.
func TestGeminiMasks(t *testing.T) {
	servers := `{mcpServers: {demo: {command: "jq",
  args: ["-c", "--unbuffered", "--rawfile", "text", "server.txt", $server]},
  remote: {httpUrl: "` + modelURL + `/mcp"}}}`
	geminiCLI.runScenarios(t, []scenario{
		{name: "results", before: geminiSettings(servers),
			files: map[string]string{
				"server.txt": "served {{VALUE}}", "edited.txt": "a\nedited {{VALUE}}\n", "old.txt": "{{VALUE}}",
				"long.txt": strings.Repeat("x", 1987) + " {{VALUE}}", "found.txt": "found {{VALUE}}",
				"sub/GEMINI.md": "nested {{VALUE}}", "sub/a.txt": "a",
			},
			calls: []toolCall{
				geminiShell("sed s/use/failed/ notes.txt >&2; exit 3"),
				geminiShell("sed s/use/head/ notes.txt; seq 30000; cat notes.txt; seq 30000; " +
					"sed s/use/tail/ notes.txt"),
				{"run_shell_command", jsonObject{
					"command": "while cat notes.txt; do sleep 0.05; done", "is_background": true}},
				geminiRead("notes.txt"), geminiRead("long.txt"), geminiRead("sub/a.txt"),
				{"grep_search", jsonObject{"pattern": "found", "include_pattern": "found.txt"}},
				{"replace", jsonObject{"file_path": "edited.txt", "instruction": "-",
					"old_string": "a", "new_string": "b"}},
				{"write_file", jsonObject{"file_path": "old.txt", "content": "new"}},
				{"write_file", jsonObject{"file_path": "notes.txt", "content": maskedLine}},
				{"mcp_demo_error", jsonObject{}}, {"mcp_demo_rpcerror", jsonObject{}},
				{"mcp_remote_large", jsonObject{}},
				geminiShell("printenv"), geminiShell("SEC_BYPASS=1 printenv"),
				geminiShell(`sec run -s DEMO_TOKEN -- sh -c 'test -n "$DEMO_TOKEN" && echo handed" over"'`),
			},
			sees: []string{
				"failed «DEMO_TOKEN»", "Exit Code: 3", "head «DEMO_TOKEN»", "tail «DEMO_TOKEN»", "bytes left out",
				"nested «DEMO_TOKEN»", "found «DEMO_TOKEN»", "edited «DEMO_TOKEN»", "served «DEMO_TOKEN»",
				"marker-written-back", "dump-environment", "cannot ask", "sec run -s NAME", "handed over",
			}},
		{name: "a mention, in one project", installFlags: "--project", prompt: "see @notes.txt",
			shows: []string{"secret-in-prompt"}},
		{name: "an import of the instructions", shows: []string{"secret-in-instructions", "notes.txt"},
			files: map[string]string{"GEMINI.md": "See @notes.txt"},
			then:  geminiSettings("{hooks: null} | del(.hooks)")}, // the extension alone
		{name: "instructions with a credential in no store", unstored: true, valuePrefix: "glpat-",
			files: map[string]string{"GEMINI.md": "TOKEN={{VALUE}}"}, shows: []string{"secret-in-instructions"}},
	})
}

func TestGeminiFailsClosed(t *testing.T) {
	read := []toolCall{geminiRead("notes.txt")}
	geminiCLI.runScenarios(t, []scenario{
		{name: "the binary is gone", then: `rm "$1/sec"`, calls: read, shows: []string{"sec doctor", "touch "}},
		{name: "the scripts are gone", then: "rm -r ~/.gemini/sec", calls: read, shows: []string{"sec/hook"}},
		{name: "a crash and a hang", sees: []string{"withheld"},
			then:  faultySec(`*AfterTool*notes.txt*) kill -SEGV $$ ;; *AfterTool*copy.txt*`, "sleep 100"),
			files: map[string]string{"copy.txt": "{{VALUE}}"}, calls: append(read, geminiRead("copy.txt"))},
	})
}

func TestGeminiKeepsItsOwnRules(t *testing.T) {
	t.Parallel()
	const policy = `[[rule]]
toolName = "run_shell_command"
commandRegex = ".*touch"
decision = "deny"
priority = 900`
	r := geminiCLI.newRun(t, scenario{
		before: "mkdir ~/.gemini/policies; echo '" + policy + "' > ~/.gemini/policies/own.toml",
		calls: []toolCall{
			geminiShell("touch denied"), geminiShell("SEC_BYPASS=1 printenv; touch denied"),
			geminiShell("mkdir allowed"), geminiShell("ls -dm allowed denied 2>&- | sed 's/^/made: /'"),
			geminiRead("notes.txt"),
		},
		sees: []string{"made: allowed", maskedLine}, never: []string{"made: allowed, denied"},
	}, true)
	// Without extensions, the hooks in the settings must do.
	r.headless("--extensions", "none")
	r.verify()
	r.proves("result hook", "prompt hook", "request hook")
}

func TestGeminiInATerminal(t *testing.T) {
	t.Parallel()
	s := scenario{calls: []toolCall{geminiShell("cat notes.txt")}, sees: []string{maskedLine, "sec run -s NAME"}}
	term := geminiCLI.newTerminal(t, s, true, "Type your message")
	term.enter("typed {{VALUE}}")
	term.await("secret-in-prompt")
	term.enter("first prompt")
	term.await(lastWords)
	term.enter("!sed s/use/bang/ notes.txt")
	term.await("bang " + term.value)
	term.dismiss("shell mode enabled", "Escape")
	term.await("Type your message")
	term.enter("second prompt")
	term.await("secret-in-history")
	term.leave("/quit")
	term.verify()

	term.sees, term.prompt = []string{"bang «DEMO_TOKEN»", "third prompt"}, "third prompt"
	if shown := term.headless("--resume", "latest"); !strings.Contains(shown, lastWords) {
		t.Errorf("the mended conversation did not resume: %s", shown)
	}
	term.verify()
	requests := term.api.received()
	if n := strings.Count(requests[strings.LastIndex(requests, "\n"):], "sec keeps secrets"); n != 1 {
		t.Errorf("the last request has %d briefings", n)
	}
}
