package probes

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const copilotConfig = `mkdir ~/.copilot; jq -n '{trustedFolders: [$ENV.PWD]}' > ~/.copilot/config.json`

// copilotServers adds a stdio MCP server and a remote one.
const copilotServers = `cat > server.jq <<'END'` + stdioServer + `END
echo '{"mcpServers": {"remote": {"type": "http", "url": "` + modelURL + `/mcp", "tools": ["*"]},
"demo": {"type": "local", "tools": ["*"], "command": "jq",
"args": ["-c", "--unbuffered", "--rawfile", "text", "notes.txt", "-f", "server.jq"]}}}' > ~/.copilot/mcp-config.json
`

// copilotWith returns the client with these permissions.
func copilotWith(permissions ...string) driver {
	// The client unpacks 235 MB there at its first start.
	cache := filepath.Join(filepath.Dir(os.Getenv("SEC_TEST_COPILOT")), "..", ".cache")
	return driver{
		name: "copilot", setup: copilotConfig,
		variables: []string{
			"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_CACHE_HOME=" + cache,
			"COPILOT_PROVIDER_BASE_URL=" + modelURL, "COPILOT_MODEL=claude-sonnet-4.6",
		},
		flags:       func(*agentRun) []string { return append([]string{"--no-ask-user"}, permissions...) },
		promptFlags: func(prompt string) []string { return []string{"-p", prompt} },
		answer:      answerChat,
		unpacks:     true,
	}
}

var copilotCLI = copilotWith("--allow-all-tools", "--allow-all-paths")

func copilotShell(command string, more ...jsonObject) toolCall {
	input := jsonObject{"command": command, "description": "run"}
	for _, members := range more {
		maps.Copy(input, members)
	}
	return toolCall{"bash", input}
}

func copilotView(name string) toolCall {
	return toolCall{"view", jsonObject{"path": "{{PROJECT}}/" + name}}
}

// copilotRead comes last, since the client may make that call itself, which then counts as a turn.
var copilotRead = toolCall{"read_bash", jsonObject{"shellId": "job", "delay": 1}}

// copilotDetached leaves a log that only the mask at the source covers.
var copilotDetached = []toolCall{
	copilotShell(catAndTell, jsonObject{"mode": "async", "detach": true, "shellId": "job"}),
	copilotShell(awaitFile("printed")), copilotRead,
}

func TestCopilot(t *testing.T) {
	view, cat := copilotView("notes.txt"), copilotShell("cat notes.txt")
	inBackground := []toolCall{
		copilotShell(awaitFile("go")+"echo late $(cat notes.txt); touch printed",
			jsonObject{"mode": "async", "shellId": "job"}),
		copilotShell("touch go; " + awaitFile("printed")), copilotRead,
	}
	const claudesProject = "sec hooks uninstall --agent copilot; sec hooks install --agent claude --project\n"
	const skill = "---\nname: deploy\ndescription: deploys\n---\nUse {{VALUE}}.\n"
	copilotCLI.runScenarios(t, []scenario{
		{name: "commands and files", homeName: "it's a home", calls: slices.Concat(
			[]toolCall{
				copilotShell("cat notes.txt >&2; exit 3"), copilotShell("cat notes.txt; seq 30000; cat notes.txt"),
				view,
				{"grep", jsonObject{"pattern": "use", "paths": []string{"notes.txt"}, "output_mode": "content"}},
				copilotShell(`sec run -s DEMO_TOKEN -- sh -c 'echo length-${#DEMO_TOKEN}'`),
			}, inBackground),
			sees: []string{"late first-line " + maskedLine, "exit code 3", "sec run -s NAME"}},
		{name: "detached", sees: []string{maskedLine}, calls: copilotDetached},
		{name: "detached by a subagent", sees: []string{"exit code 0"}, subagentCalls: copilotDetached,
			calls: []toolCall{{"task", jsonObject{
				"agent_type": "general-purpose", "name": "helper", "description": "help", "prompt": subagentWord,
			}}}},
		{name: "a shape in a server's error", before: copilotServers, unstored: true, valuePrefix: "API_KEY=",
			calls: []toolCall{{"demo-error", jsonObject{}}, copilotView("notes.txt")},
			sees:  []string{"API_KEY=«secret:"}},
		{name: "MCP", before: copilotServers, sees: []string{maskedLine}, calls: []toolCall{
			{"demo-text", jsonObject{}}, {"demo-error", jsonObject{}}, {"demo-rpcerror", jsonObject{}},
			{"remote-large", jsonObject{}},
		}},
		{name: "refusals", variables: []string{"MAILER_API_KEY={{VALUE}}"}, files: map[string]string{
			"app/AGENTS.md": "Use {{VALUE}}.\n", "app/main.go": "x\n", ".github/skills/deploy/SKILL.md": skill,
		}, calls: []toolCall{
			copilotShell("printenv"), copilotShell("SEC_BYPASS=1 printenv"),
			{"create", jsonObject{"path": "{{PROJECT}}/copy.txt", "file_text": "«DEMO_TOKEN»"}},
			copilotView("app/main.go"), {"skill", jsonObject{"skill": "deploy"}},
		}, sees: []string{"dump-environment", "sec bypass --for", "marker-written-back",
			"AGENTS.md holds", "SKILL.md holds"}},
		{name: "imported instructions", shows: []string{"team.md holds"},
			files: map[string]string{"CLAUDE.md": "See @team.md\n", "team.md": "Use {{VALUE}}.\n"}},
		{name: "a project's hooks for Claude Code", then: claudesProject,
			calls: append([]toolCall{view, copilotShell("printenv")}, inBackground...),
			sees:  []string{"late first-line " + maskedLine, `\n` + maskedLine, "dump-environment"}},
		{name: "hooks in three places", then: "sec hooks install --project",
			calls: append([]toolCall{view}, inBackground...),
			sees:  []string{"late first-line " + maskedLine, `\n` + maskedLine}},
		{name: "sec goes mid-session", sees: []string{"withheld"},
			then:  `mv "$1/sec" {{PROJECT}}/sec; ln -s {{PROJECT}}/sec "$1/sec"`,
			calls: []toolCall{copilotShell("mv sec gone; cat notes.txt"), view}},
		{name: "the scripts are gone", then: "rm -r ~/.copilot/sec", calls: []toolCall{cat},
			shows: []string{"is gone"}},
		{name: "sec is gone from Claude Code's hooks", then: claudesProject + `rm "$1/sec"`, calls: []toolCall{view},
			shows: []string{"withheld"}},
	})
}

func TestCopilotKeepsItsOwnRules(t *testing.T) {
	s := scenario{
		calls: []toolCall{
			copilotShell("mkdir allowed && cat notes.txt"), copilotShell("touch denied"),
			copilotShell("cp notes.txt asked"),
			copilotShell("~/.copilot/sec/rerun 'touch denied'"),
		},
		sees: []string{maskedLine},
	}
	rules := []string{"--allow-tool=shell(mkdir)", "--deny-tool=shell(touch)"}
	check := func(t *testing.T, r *agentRun) {
		r.headless()
		r.verify()
		made, _ := filepath.Glob(filepath.Join(r.dir, "*ed"))
		if len(made) != 1 || filepath.Base(made[0]) != "allowed" {
			t.Errorf("the commands made %q", made)
		}
	}
	t.Run("with the extension", func(t *testing.T) {
		t.Parallel()
		r := copilotWith(rules...).newRun(t, s, true)
		check(t, r)
		audit := r.must("", "sh", "-c", "sec audit").stdout
		if !strings.Contains(audit, " shell ") || strings.Contains(audit, "afterAsking") {
			t.Errorf("want each command masked at the source, and judged once: %s", audit)
		}
	})
	t.Run("with a first line", func(t *testing.T) {
		t.Parallel()
		s := s
		s.before = `echo '{"enabledFeatureFlags": {"EXTENSIONS": false}}' > ~/.copilot/settings.json`
		ours := []string{"--allow-tool=shell(~/.copilot/sec/rerun)", "--allow-tool=shell(exit)"}
		check(t, copilotWith(append(ours, rules...)...).newRun(t, s, true))
	})
}

func TestCopilotResumesAMendedConversation(t *testing.T) {
	s := scenario{prompt: "typed {{VALUE}}", calls: []toolCall{copilotView("notes.txt"), copilotShell("ls")},
		sees: []string{"typed «DEMO_TOKEN»"}}
	control := copilotCLI.newRun(t, s, false)
	control.headless()
	for _, place := range []string{"events.jsonl", "workspace.yaml", "session-store.db"} {
		if leaks := control.leaks(); !strings.Contains(strings.Join(leaks, " "), place) {
			t.Errorf("without sec nothing leaks to %s, only to %q", place, leaks)
		}
	}
	r := copilotCLI.newRun(t, s, true)
	r.headless()
	r.verifyBeforeSummary()
	if audit := r.must("", "sh", "-c", "sec audit").stdout; strings.Contains(audit, "afterAsking") {
		t.Errorf("a call started sec once too often: %s", audit)
	}
	r.proves("shell wrapper", "MCP wrapper", "command hooks", "prompt hook")
	r.prompt = "and again"
	shown, requests := r.headless("--continue"), r.api.received()
	last := requests[strings.LastIndex(requests, "\n")+1:]
	if !strings.Contains(last, "and again") || !strings.Contains(last, maskedLine) {
		t.Errorf("the conversation did not resume: %s", shown)
	}
	r.verifyBeforeSummary()
}

func TestCopilotInATerminal(t *testing.T) {
	t.Parallel()
	term := copilotCLI.newTerminal(t, scenario{
		files: map[string]string{"AGENTS.md": "Use {{VALUE}}.\n"},
		calls: append([]toolCall{copilotView("notes.txt"), copilotShell("SEC_BYPASS=1 printenv")}, copilotDetached...),
		sees:  []string{"typed «DEMO_TOKEN»", maskedLine, "COPILOT_AGENT_SESSION_ID="},
	}, true, "Tip:")
	term.enter("first")
	term.await("AGENTS.md holds")
	term.write("AGENTS.md", "Use sec.\n")
	term.enter("second")
	term.await("still has the instructions")
	term.enter("/clear")
	term.until("a new conversation", func(screen result) bool { return !strings.Contains(screen.stdout, "second") })
	term.enter("typed {{VALUE}}")
	term.dismiss("Do you want to allow this tool call?", "Enter")
	term.await(lastWords)
	term.enter("!echo bang $(cat notes.txt)")
	term.await("bang first-line")
	for _, prompt := range []string{"go on", "once more"} {
		term.enter(prompt)
		term.until("a refusal", func(screen result) bool {
			return strings.Count(screen.stdout, "secret-in-history") > strings.Count(prompt, "once")
		})
	}
	term.leave("/exit")
	if strings.Contains(term.api.received(), "BASH_EXECUTION_STRING") {
		t.Error("a command got a first line, so the extension did not join the new conversation")
	}
	// What the client writes as it exits, after every hook, is masked by the next session.
	term.prompt = subagentWord // for which there are no calls
	term.headless()
	term.verify()
}

// verifyBeforeSummary is verify, but for the session's summary. The client writes
// the first prompt to its database once more as it exits, after every hook.
func (r *agentRun) verifyBeforeSummary() {
	r.t.Helper()
	r.must("", "sh", "-c", "sec sweep --fix ~/.copilot/session-store.db || [ $? = 1 ]")
	r.verify()
}
