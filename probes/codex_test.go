package probes

import (
	"slices"
	"strings"
	"testing"
)

const besideTheValue = "*** Update File: notes.txt\n@@\n-first-line\n+top\n"

func TestCodex(t *testing.T) {
	cat := codexShell("cat notes.txt")
	promptRefused := []string{"UserPromptSubmit Blocked"}
	const forbidTouch = `mkdir ~/.codex/rules
echo 'prefix_rule(pattern=["touch"], decision="forbidden", justification="own rule holds")' > ~/.codex/rules/a.rules`
	codexCLI.runScenarios(t, []scenario{
		{name: "commands", homeName: "it's a home", calls: []toolCall{
			codexShell("cat notes.txt >&2; exit 3"),
			codexShell("seq 30000; cat notes.txt; seq 30000"),
			{"exec_command", jsonObject{"cmd": "cat notes.txt; sleep 1", "yield_time_ms": 250}},
			{"exec_command", jsonObject{"cmd": "cat notes.txt; [ -t 1 ] && echo on a $(echo tty)", "tty": true}},
			{"exec_command", jsonObject{"cmd": "echo zsh $(<notes.txt); sleep 1", "shell": "zsh",
				"yield_time_ms": 500}},
			{"exec_command", jsonObject{"cmd": "echo sh $(cat notes.txt)", "shell": "sh", "login": false}},
			codexShell(`sec run -s DEMO_TOKEN -- sh -c 'echo length-${#DEMO_TOKEN}'`),
		}, needs: []string{"zsh"}, sees: []string{
			maskedLine, `\"exit_code\":3`, "on a tty", "sh first-line " + maskedLine, "length-", "sec run -s NAME",
		}},
		{name: "own rules, sandbox and start-up file", before: forbidTouch + `
echo 'own() { echo own start-up $(echo file); }' > own.sh
printf '[shell_environment_policy]\ninclude_only = ["PATH", "BASH_ENV"]\nset.BASH_ENV = "{{PROJECT}}/own.sh"\n' \
	>> ~/.codex/config.toml`,
			calls: []toolCall{
				codexShell("touch made"), codexShell("mkdir ~/outside 2>/dev/null || echo sandbox $(echo holds)"),
				{"exec_command", jsonObject{"cmd": "own; cat notes.txt", "login": false}},
			},
			sees:  []string{"own rule holds", "sandbox holds", "own start-up file", maskedLine},
			never: []string{"the call ran"}},
		{name: "MCP", before: codexServers, sees: []string{maskedLine, "the call ran"}, calls: []toolCall{
			mcpCall("demo__text"), mcpCall("demo__structured"), mcpCall("demo__error"), mcpCall("demo__rpcerror"),
			mcpCall("remote__large"),
		}},
		{name: "refusals", variables: []string{"MAILER_API_KEY={{VALUE}}"}, calls: []toolCall{
			codexShell("printenv"), codexShell("SEC_BYPASS=1 printenv"),
			codexPatch("*** Add File: other.txt\n+x\n*** Add File: notes.txt\n+use «DEMO_TOKEN» here\n"),
		}, sees: []string{"dump-environment", "this client cannot ask", "marker-written-back"}},
		{name: "one project", installFlags: "--project", calls: []toolCall{cat, codexShell("printenv")},
			sees: []string{maskedLine, "dump-environment"}},
		{name: "prompt", prompt: "deploy with {{VALUE}}", shows: promptRefused},
		{name: "a shape in the instructions", unstored: true, valuePrefix: "gh" + "p_",
			files: map[string]string{"AGENTS.md": "Use {{VALUE}}.\n"}, shows: promptRefused},
		{name: "skill", prompt: "use $deploy", shows: promptRefused, files: map[string]string{
			".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: deploys\n---\nUse {{VALUE}}.\n",
		}},
		{name: "sec goes mid-session", sees: []string{"withheld"},
			then:  `mv "$1/sec" {{PROJECT}}/sec; ln -s {{PROJECT}}/sec "$1/sec"`,
			calls: []toolCall{codexShell("mv sec gone; cat notes.txt"), cat}},
		{name: "the scripts are gone", then: "rm -r ~/.codex/sec", calls: []toolCall{cat},
			shows: []string{"UserPromptSubmit"}},
	})
}

func TestCodexResumesAMendedConversation(t *testing.T) {
	s := scenario{calls: []toolCall{codexPatch(besideTheValue)}}
	control := codexCLI.newRun(t, s, false)
	control.headless()
	for _, place := range []string{"rollout-", "thread_history"} {
		if leaks := control.leaks(); !strings.Contains(strings.Join(leaks, " "), place) {
			t.Errorf("without sec nothing leaks to %s, only to %q", place, leaks)
		}
	}
	r := codexCLI.newRun(t, s, true)
	r.headless()
	r.verify()
	r.proves("shell start-up file", "MCP wrapper", "command hooks")
	resumed := r.run("", r.argv("exec", "resume", "--last", "and again")...)
	requests := r.api.received()
	last := requests[strings.LastIndex(requests, "\n")+1:]
	if !strings.Contains(last, "and again") || !strings.Contains(last, "+top") {
		t.Errorf("the conversation did not resume: %s%s", resumed.stdout, resumed.stderr)
	}
	r.verify()
}

func TestCodexInATerminal(t *testing.T) {
	s := scenario{
		calls: []toolCall{codexShell("cat notes.txt"), codexPatch(besideTheValue)},
		sees:  []string{maskedLine, "bang first-line " + maskedLine},
	}
	drive := func(protected bool) agentTerminal {
		term := codexCLI.newTerminal(t, s, protected, "›")
		term.enter("typed {{VALUE}}")
		term.await(map[bool]string{true: "secret-in-prompt", false: lastWords}[protected])
		term.enter("!echo bang $(cat notes.txt)")
		term.await("last-line")
		term.enter("go on")
		term.until("the last turn", func(screen result) bool {
			_, after, _ := strings.Cut(screen.stdout, "go on")
			return strings.Contains(after, lastWords) && (!protected || len(term.leaks()) == 0)
		})
		return term
	}
	if leaks := drive(false).leaks(); !slices.Contains(leaks, "a request") {
		t.Errorf("without sec the value is only in %q", leaks)
	}
	drive(true).verify()
}
