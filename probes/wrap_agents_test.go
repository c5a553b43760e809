package probes

import (
	"strings"
	"testing"
)

// A wrappedClient is a real client, and the words for its tools.
type wrappedClient struct {
	driver
	shell func(command string) toolCall
	// instructions is the file that it sends unasked.
	instructions string
}

func wrappedClients() []wrappedClient {
	return []wrappedClient{
		{claudeCode, bashCall, "CLAUDE.md"},
		{codexCLI, codexShell, "AGENTS.md"},
		{copilotCLI, func(command string) toolCall { return copilotShell(command) }, "AGENTS.md"},
		{geminiCLI, geminiShell, "GEMINI.md"},
		{openCode, openCodeShell, "AGENTS.md"},
	}
}

// verifyRequests is verify for a client without hooks, whose own files still get the value.
func (r *agentRun) verifyRequests() {
	r.t.Helper()
	r.home, r.tmp = r.t.TempDir(), r.t.TempDir()
	r.verify()
}

func TestWrapMasksEachClientWithoutHooks(t *testing.T) {
	for _, client := range wrappedClients() {
		t.Run(client.name, func(t *testing.T) {
			t.Parallel()
			s := scenario{
				wrapped: true, unhooked: true, prompt: "typed {{VALUE}}",
				files: map[string]string{client.instructions: "told {{VALUE}}\n"},
				calls: []toolCall{client.shell("cat notes.txt"), client.shell("echo 'use «DEMO_TOKEN»' > notes.txt")},
				sees:  []string{"typed «DEMO_TOKEN»", "told «DEMO_TOKEN»", maskedLine},
			}
			control := client.newRun(t, s, false)
			shown := control.headless()
			if !strings.Contains(control.api.received(), "told "+control.value) {
				t.Fatalf("without sec nothing leaks; the client said: %s", shown)
			}
			if strings.Contains(control.read("notes.txt"), control.value) {
				t.Fatalf("without sec nothing is lost; the client said: %s", shown)
			}
			r := client.newRun(t, s, true)
			if shown := r.headless(); !strings.Contains(shown, "because it holds «DEMO_TOKEN»") {
				t.Errorf("the person was not told of the call, but: %s", shown)
			}
			r.verifyRequests()
			requests := r.api.received()
			if strings.Count(requests, "«") != strings.Count(requests, "«DEMO_TOKEN»") {
				_, rest, _ := strings.Cut(strings.ReplaceAll(requests, "«DEMO_TOKEN»", ""), "«")
				t.Errorf("the client's own text was masked: %.80s", rest)
			}
		})
	}
}

func TestWrapMasksEachClientThatAShellStarts(t *testing.T) {
	for _, client := range wrappedClients() {
		t.Run(client.name, func(t *testing.T) {
			t.Parallel()
			r := client.newRun(t, scenario{
				scripted: true, unhooked: true, prompt: "typed {{VALUE}}", sees: []string{"typed «DEMO_TOKEN»"},
			}, true)
			if shown := r.headless(); !strings.Contains(shown, lastWords) {
				t.Errorf("the session did not reach its end: %s", shown)
			}
			r.verifyRequests()
		})
	}
}

// The hooks judge a marker in a call, and the model gets to hear of it. The filter would have ended the turn.
func TestWrapLeavesMarkersToEachClientsHooks(t *testing.T) {
	for _, client := range wrappedClients() {
		t.Run(client.name, func(t *testing.T) {
			t.Parallel()
			r := client.newRun(t, scenario{
				wrapped: true,
				calls:   []toolCall{client.shell("cat notes.txt"), client.shell("echo 'use «DEMO_TOKEN»' > notes.txt")},
				sees:    []string{maskedLine, "the command would get only that text"},
			}, true)
			r.headless()
			r.verify()
		})
	}
}

func TestWrapWithClaudesHooks(t *testing.T) {
	const madeUp = "gh" + "p_Zk4Tq8Wn2Rb6Yc1Vm5Xd9Lf3Hs7Gp0JaQ2xW"
	edit := []toolCall{readCall("notes.txt"), editCall(maskedLine, "take «DEMO_TOKEN» there")}
	for _, s := range []scenario{
		{name: "an edit goes through its marker", calls: edit,
			leaves: map[string]string{"notes.txt": "first-line\ntake {{VALUE}} there\nlast-line\n"}},
		{name: "public text stays", files: map[string]string{"fixture.yml": "db_password: Winter2031!\n"},
			before: "git add fixture.yml; git -c user.name=test -c user.email=test@example.com commit -qm fixture",
			calls:  []toolCall{bashCall("cat fixture.yml"), bashCall("echo made-$((1+1)) " + madeUp)},
			sees:   []string{"db_password: Winter2031!", "made-2 " + madeUp}, never: []string{"«github-token"}},
		{name: "a project switches them off and sets the base URL",
			files: map[string]string{
				".claude/settings.json": `{"disableAllHooks": true, "env": {"ANTHROPIC_BASE_URL": "` + modelURL + `"}}`,
			},
			variables: []string{"ANTHROPIC_BASE_URL=http://127.0.0.1:9"},
			calls:     []toolCall{readCall("notes.txt"), writeCall("notes.txt", maskedLine)},
			sees:      []string{maskedLine}},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.wrapped = true
			r := newClaudeRun(t, s, true)
			r.headless()
			r.verifyRequests()
		})
	}
}

// Codex's terminal could hand the work to a shared daemon, which has its own settings.
func TestWrapCodexInATerminal(t *testing.T) {
	s := scenario{wrapped: true, unhooked: true, sees: []string{"typed «DEMO_TOKEN»"}}
	term := codexCLI.newTerminal(t, s, true, "›")
	term.enter("typed {{VALUE}}")
	term.await(lastWords)
	term.verifyRequests()
}

func TestWrapFindsEachClientsOwnBaseURL(t *testing.T) {
	const builtIn = `sed -i '1s|.*|openai_base_url = "` + modelURL + `"|' ~/.codex/config.toml`
	const registry = `echo '{"providers": [{"name": "own", "baseUrl": "` + modelURL + `"}],
"models": [{"id": "m", "provider": "own"}]}' > ~/.copilot/providers.json`
	const noLogin = `jq 'del(.security)' ~/.gemini/settings.json > new; mv new ~/.gemini/settings.json`
	fromFile := geminiCLI
	fromFile.variables = []string{"GEMINI_API_KEY=none", "GEMINI_CLI_NO_RELAUNCH=true"}
	for _, c := range []struct {
		driver
		scenario
	}{
		// It tries a WebSocket first.
		{codexCLI, scenario{before: builtIn, variables: []string{"CODEX_API_KEY=none"}}},
		{copilotCLI, scenario{
			before: registry, variables: []string{"COPILOT_PROVIDER_BASE_URL=", "COPILOT_MODEL=own/m"},
		}},
		{fromFile, scenario{before: noLogin, files: map[string]string{".env": "GOOGLE_GEMINI_BASE_URL=" + modelURL}}},
	} {
		t.Run(c.driver.name, func(t *testing.T) {
			t.Parallel()
			c.wrapped, c.unhooked, c.prompt, c.sees = true, true, "typed {{VALUE}}", []string{"typed «DEMO_TOKEN»"}
			r := c.newRun(t, c.scenario, true)
			if shown := r.headless(); !strings.Contains(shown, lastWords) {
				t.Errorf("the session did not reach its end: %s", shown)
			}
			r.verifyRequests()
		})
	}
}
