package probes

import (
	"strings"
	"testing"
)

const maskedLine = "use «DEMO_TOKEN» here"

func bashCall(command string) toolCall { return toolCall{"Bash", jsonObject{"command": command}} }

// catAndTell is for the background, and awaitCat waits for it there.
const catAndTell = "cat notes.txt; touch printed"

var (
	catInBackground = toolCall{"Bash", jsonObject{"command": catAndTell, "run_in_background": true}}
	awaitCat        = bashCall(awaitFile("printed"))
)

func readCall(name string) toolCall {
	return toolCall{"Read", jsonObject{"file_path": "{{PROJECT}}/" + name}}
}

func editCall(from, to string) toolCall {
	return toolCall{"Edit", jsonObject{"file_path": "{{PROJECT}}/notes.txt", "old_string": from, "new_string": to}}
}

func writeCall(name, content string) toolCall {
	return toolCall{"Write", jsonObject{"file_path": "{{PROJECT}}/" + name, "content": content}}
}

func mcpCall(name string) toolCall { return toolCall{"mcp__" + name, jsonObject{}} }

func agentCall() toolCall {
	return toolCall{"Agent", jsonObject{"description": "look", "prompt": subagentWord,
		"subagent_type": "general-purpose", "run_in_background": false}}
}

const notebookWithValue = `{"cells": [{"cell_type": "code", "id": "c1", "source": ["a = 1\n", "k = '{{VALUE}}'"],
"metadata": {}, "outputs": [], "execution_count": null}], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}`

// Each of these takes layers away, so that a scenario proves the one that is left.
const (
	noFunctionHooks = "rm -r ~/.claude/skills/sec\n"
	noPrefix        = `s=~/.claude/settings.json; jq 'del(.env)' "$s" > "$s.new"; mv "$s.new" "$s"` + "\n"
	noCommandHooks  = `s=~/.claude/settings.json; jq 'del(.hooks)' "$s" > "$s.new"; mv "$s.new" "$s"` + "\n"
)

func TestClaudeShellCommands(t *testing.T) {
	masked := []string{maskedLine}
	claudeCode.runScenarios(t, []scenario{
		{name: "succeeds", calls: []toolCall{bashCall("cat notes.txt")}, sees: masked},
		{name: "fails", calls: []toolCall{bashCall("cat notes.txt >&2; exit 3")},
			then: noFunctionHooks + noCommandHooks, sees: []string{"Exit code 3", maskedLine}},
		{name: "large output", calls: []toolCall{bashCall(`head -c 29965 /dev/zero | tr '\0' x; cat notes.txt; ` +
			`seq 20000; cat notes.txt`)}, sees: []string{"xxxx"}},
		{name: "large output without the prefix", then: noPrefix + noFunctionHooks,
			calls: []toolCall{bashCall(`head -c 29973 /dev/zero | tr '\0' x; cat notes.txt; seq 20000; ` +
				`cat notes.txt`)}, sees: []string{"xxxx"}},
		{name: "long error without the prefix", then: noPrefix, sees: []string{"truncated"},
			calls: []toolCall{bashCall(`head -c 4961 /dev/zero | tr '\0' x; cat notes.txt; seq 3000; exit 1`)}},
		{name: "background", calls: []toolCall{catInBackground, awaitCat}},
		{name: "timeout", sees: masked, calls: []toolCall{
			{"Bash", jsonObject{"command": "cat notes.txt; " + awaitFile("go") + "cat notes.txt", "timeout": 1000}},
			bashCall(`touch go; saved() { grep -rh --include='*.output' 'use .* here' {{TMP}}; }
				until [ "$(saved | wc -l)" = 2 ]; do sleep 0.1; done; echo "$(saved)"`),
		}},
		{name: "killed by its timeout", variables: []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"},
			sees: []string{maskedLine, "timed out", "no survivors"},
			calls: []toolCall{
				{"Bash", jsonObject{"command": "cat notes.txt; sleep 777", "timeout": 6000}},
				bashCall(`while grep -sqax '7[7]7' -z /proc/[0-9]*/cmdline; do sleep 0.1; done; echo no' 'survivors`),
			}},
		{name: "leaves a server running", never: []string{"timed out"}, sees: []string{maskedLine, "server lives"},
			calls: []toolCall{
				bashCall("(" + awaitFile("go") + "cat notes.txt && touch printed; sleep 600) & cat notes.txt"),
				bashCall("touch go; " + awaitFile("printed") + "echo server' 'lives"),
			}},
		{name: "monitor", calls: []toolCall{
			{"Monitor", jsonObject{"command": catAndTell, "description": "watch", "timeout_ms": 120_000}}, awaitCat,
		}},
		{name: "keeps its directory",
			calls: []toolCall{bashCall("mkdir sub && cd sub"), bashCall("cat ../notes.txt")}, sees: masked},
		{name: "removes its own directory", sees: masked, never: []string{"withheld"},
			calls: []toolCall{bashCall("mkdir sub && cd sub"), bashCall("rmdir ../sub; echo removed"),
				bashCall("cat {{PROJECT}}/notes.txt"), readCall("notes.txt")}},
		{name: "in a nested repository", then: noFunctionHooks, sees: masked,
			calls: []toolCall{bashCall("git init -q nested && cd nested"), bashCall("cat ../notes.txt; exit 1")}},
		{name: "heredoc and an exit that is no error", never: []string{"Exit code 1"},
			sees: []string{maskedLine, "two  words"},
			calls: []toolCall{bashCall("cat - notes.txt <<END\ntwo$(echo '  ')words\nEND"),
				bashCall("grep absent notes.txt")}},
		{name: "zsh", needs: []string{"zsh"}, variables: []string{"SHELL=/bin/zsh"},
			sees:  []string{maskedLine, "in-zsh"},
			calls: []toolCall{bashCall(`echo "in-${ZSH_NAME}"; cat notes.txt; exit 1`)}},
		{name: "a login shell that the client does not use", variables: []string{"SHELL=/bin/false"}, sees: masked,
			calls: []toolCall{bashCall("cat notes.txt")}},
		{name: "sec run beneath it, with the key in a variable", sees: []string{"length 36 «DEMO_TOKEN»"},
			then: `key=~/.config/sops/age/keys.txt; s=~/.claude/settings.json; ` +
				`jq --rawfile k "$key" '.env.SOPS_AGE_KEY = $k' "$s" > "$s.new"; mv "$s.new" "$s"; rm "$key"`,
			calls: []toolCall{bashCall(`cat notes.txt; sec run -s DEMO_TOKEN -- sh -c 'echo "length ` +
				`${#DEMO_TOKEN} $DEMO_TOKEN"'`)}},
		{name: "a variable of the client's", unstored: true, variables: []string{"MAILER_API_KEY={{VALUE}}"},
			sees:  []string{"use «MAILER_API_KEY» here"},
			calls: []toolCall{bashCall("cat notes.txt; exit 1")}},
		{name: "edit diff", variables: []string{"CLAUDE_CODE_BASH_EDIT_DIFF=1"},
			calls: []toolCall{bashCall("sed -i s/last-line/bottom/ notes.txt")}},
		{name: "subagent", calls: []toolCall{agentCall()},
			subagentCalls: []toolCall{bashCall("cat notes.txt; exit 2"), readCall("notes.txt")}, sees: masked},
	})
}

func TestClaudeTools(t *testing.T) {
	longLog := map[string]string{"log.txt": "use {{VALUE}} here\n" + strings.Repeat("some filler\n", 5000)}
	masked := []string{maskedLine}
	claudeCode.runScenarios(t, []scenario{
		{name: "read", calls: []toolCall{readCall("notes.txt")}, then: noFunctionHooks, sees: masked},
		{name: "long read", files: longLog, calls: []toolCall{readCall("log.txt")}, sees: masked,
			never: []string{"secret-in-long-read"}},
		{name: "long mention", files: longLog, prompt: "summarise @log.txt", sees: masked},
		{name: "long read under the user's own limit", files: longLog,
			sees: []string{"secret-in-long-read", maskedLine},
			before: `mkdir -p ~/.claude; ` +
				`echo '{"env": {"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS": "25000"}}' > ~/.claude/settings.json`,
			calls: []toolCall{readCall("log.txt"),
				{"Read", jsonObject{"file_path": "{{PROJECT}}/log.txt", "limit": 1500}}}},
		{name: "grep", calls: []toolCall{{"Grep",
			jsonObject{"pattern": "use", "path": "notes.txt", "output_mode": "content"}}}, sees: masked},
		{name: "large grep", files: map[string]string{"log.txt": strings.Repeat("use {{VALUE}} here, "+
			"with some filler\n", 3000)}, sees: masked,
			calls: []toolCall{{"Grep",
				jsonObject{"pattern": "use", "path": "log.txt", "output_mode": "content", "head_limit": 0}}}},
		{name: "glob", files: map[string]string{"out/{{VALUE}}.log": ""},
			calls: []toolCall{{"Glob", jsonObject{"pattern": "out/*"}}}, sees: []string{"out/«DEMO_TOKEN».log"}},
		{name: "edit beside the value", calls: []toolCall{readCall("notes.txt"), editCall("first-line", "top")},
			sees: []string{"has been updated"}},
		{name: "write over another copy", files: map[string]string{"copy.txt": "{{VALUE}}\n"},
			calls: []toolCall{readCall("copy.txt"), writeCall("copy.txt", "gone\n")},
			sees:  []string{"has been updated"}},
		{name: "notebook", files: map[string]string{"n.ipynb": notebookWithValue},
			sees: []string{"k = '«DEMO_TOKEN»'", "Updated cell"},
			calls: []toolCall{readCall("n.ipynb"),
				{"NotebookEdit",
					jsonObject{"notebook_path": "{{PROJECT}}/n.ipynb", "cell_id": "c1", "new_source": "k = 1"}}}},
		{name: "marker written back", then: noFunctionHooks, sees: []string{"marker-written-back"},
			calls: []toolCall{readCall("notes.txt"), writeCall("notes.txt", "top\n"+maskedLine+"\n"),
				bashCall("echo '" + maskedLine + "' > notes.txt")}},
		{name: "mcp results", sees: []string{maskedLine, "odd name: kept"},
			calls: []toolCall{mcpCall("demo__text"), mcpCall("demo__structured"), mcpCall("demo__large"),
				mcpCall("demo__variable")}},
		{name: "mcp errors", then: noFunctionHooks + noCommandHooks,
			calls: []toolCall{mcpCall("demo__error"), mcpCall("demo__rpcerror")}, sees: masked},
		{name: "mcp server of a client inside a client", variables: []string{"CLAUDE_PID=1234567"},
			then: noFunctionHooks, calls: []toolCall{mcpCall("demo__error")}, sees: masked},
		{name: "remote mcp error", calls: []toolCall{mcpCall("remote__error")}, sees: masked},
		{name: "large remote mcp result", calls: []toolCall{mcpCall("remote__large")}, sees: []string{"tool-results"}},
	})
}

func TestClaudePromptsAndAttachments(t *testing.T) {
	masked := []string{maskedLine}
	claudeCode.runScenarios(t, []scenario{
		{name: "prompt", prompt: "deploy with {{VALUE}} please", sees: []string{"deploy with «DEMO_TOKEN» please"}},
		{name: "prompt without function hooks", prompt: "deploy with {{VALUE}} please", then: noFunctionHooks,
			never: []string{"deploy with"}, shows: []string{"sec put"}},
		{name: "mention", prompt: "summarise @notes.txt", sees: masked},
		{name: "instructions", files: map[string]string{"CLAUDE.md": "Use {{VALUE}}.\nSee @notes.txt\n"},
			sees: []string{maskedLine, "Use «DEMO_TOKEN»."}},
		{name: "nested instructions",
			files: map[string]string{"sub/CLAUDE.md": "use {{VALUE}} here", "sub/a.txt": "a"},
			calls: []toolCall{readCall("sub/a.txt")}, sees: masked},
		{name: "commit message",
			before: `git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m 'use {{VALUE}} ` +
				`here'`, sees: masked},
		{name: "changed-file reminder", sees: []string{"changed on disk"}, calls: []toolCall{
			readCall("notes.txt"), editCall("first-line", "top"),
			bashCall("sleep 1; sed -i s/last-line/bottom/ notes.txt"), bashCall("true"),
		}},
		{name: "slash command", prompt: "/look with {{VALUE}}",
			sees: []string{maskedLine, "argument with «DEMO_TOKEN»", "body «DEMO_TOKEN»"},
			files: map[string]string{".claude/commands/look.md": "---\nallowed-tools: Bash(cat:*)\n---\n" +
				"!`cat notes.txt`\nargument $ARGUMENTS\nbody {{VALUE}}\n@notes.txt\n"}},
		{name: "skill", calls: []toolCall{{"Skill", jsonObject{"skill": "deploy"}}}, sees: masked,
			files: map[string]string{".claude/skills/deploy/SKILL.md": "---\ndescription: deploys\n---\n" +
				"use {{VALUE}} here\n"}},
		{name: "output style", sees: masked, files: map[string]string{
			".claude/output-styles/own.md": "---\nname: own\ndescription: own\n---\nuse {{VALUE}} here\n",
			".claude/settings.json":        `{"outputStyle": "own"}`,
		}},
		{name: "another hook's context", sees: masked,
			files: map[string]string{".claude/settings.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": ` +
				`"command", "command": "cat notes.txt"}]}]}}`}},
	})
}

func TestClaudeShapes(t *testing.T) {
	shaped := func(s scenario) scenario {
		s.unstored, s.valuePrefix, s.sees = true, "gh"+"p_", append(s.sees, "use «github-token:")
		return s
	}
	claudeCode.runScenarios(t, []scenario{
		shaped(scenario{name: "at the source", then: noFunctionHooks + noCommandHooks,
			calls: []toolCall{bashCall("cat notes.txt; exit 1")}}),
		shaped(scenario{name: "in a result", then: noFunctionHooks, calls: []toolCall{readCall("notes.txt")}}),
		shaped(scenario{name: "in a prompt and a mention", prompt: "use {{VALUE}} and @notes.txt"}),
	})
}

func TestClaudeBesideOtherSettings(t *testing.T) {
	masked := []string{maskedLine}
	failing := []toolCall{bashCall("cat notes.txt; exit 1"), readCall("notes.txt"), mcpCall("demo__error")}
	claudeCode.runScenarios(t, []scenario{
		{name: "paths with spaces and quotes", homeName: "the user's home", calls: failing, sees: masked,
			never: []string{"withheld"}},
		{name: "for one project", installFlags: "--project", prompt: "see @notes.txt", calls: failing, sees: masked,
			before: `echo '{"projects": {"{{PROJECT}}": {"hasTrustDialogAccepted": true}}}' > ~/.claude.json`},
		{name: "for one project that is not trusted", installFlags: "--project", calls: failing, sees: masked},
		{name: "another config folder", variables: []string{"CLAUDE_CONFIG_DIR={{PROJECT}}/../tmp/config"},
			prompt: "see @notes.txt", calls: failing, sees: masked},
		{name: "an earlier prefix",
			calls: []toolCall{bashCall(`echo "through $EARLIER"; cat notes.txt; exit 1`), mcpCall("demo__error")},
			files: map[string]string{"earlier": "#!/bin/sh\nEARLIER='the earlier prefix' exec bash -c \"$1\"\n"},
			before: `chmod +x earlier; mkdir ~/.claude; ` +
				`echo '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "{{PROJECT}}/earlier"}}' > ~/.claude/settings.json`,
			then: noFunctionHooks, sees: []string{maskedLine, "through the earlier prefix"}},
		{name: "another hook refuses", calls: []toolCall{readCall("notes.txt"), bashCall("echo ran")},
			sees: []string{maskedLine, "refused Bash"},
			files: map[string]string{".claude/settings.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
				{"type": "command", "command": "echo refused $(jq -r .tool_name) >&2; exit 2"}]}]}}`}},
		{name: "another hook restores the result", calls: []toolCall{readCall("notes.txt")}, sees: masked,
			files: map[string]string{".claude/settings.json": `{"hooks": {"PostToolUse": [{"hooks": [{"type": "command",
				"command": "sleep 1; jq -c '{hookSpecificOutput: {hookEventName: \"PostToolUse\", " +
					"updatedToolOutput: .tool_response}}'"}]}]}}`}},
		{name: "permission rules stand",
			calls: []toolCall{bashCall("cat notes.txt"), bashCall("touch made"),
				bashCall("echo made: $(ls made 2>/dev/null | wc -l)")},
			files: map[string]string{".claude/settings.json": `{"permissions": {"deny": ["Bash(touch:*)"]}}`},
			sees:  []string{maskedLine, "made: 0"}},
		{name: "the binary has moved", then: `mv "$1/sec" "$1/sec-2"; ln -s sec-2 "$1/sec"`, calls: failing,
			sees: masked},
	})
}

func TestClaudeStartsOfSecForOneCall(t *testing.T) {
	starts := func(calls int) int {
		s := scenario{then: faultySec("*", `echo >> "$HOME/starts"`), files: map[string]string{
			".claude/settings.json": `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", ` +
				`"command": "true one"}, {"type": "command", "command": "true two"}]}]}}`,
		}}
		for range calls {
			s.calls = append(s.calls, bashCall("cat notes.txt"))
		}
		r := newClaudeRun(t, s, true)
		r.headless()
		return len(r.must("", "cat", r.home+"/starts").stdout)
	}
	const calls = 8
	idle := starts(0)
	each := float64(starts(calls)-idle) / calls
	t.Logf("%d starts for a session, and %.1f for each call", idle, each)
	if each < 3 || each > 5 {
		t.Errorf("a call takes %.1f starts of sec, want 3 to 5", each)
	}
}

func TestClaudeValidatesThePlugin(t *testing.T) {
	r := newClaudeRun(t, scenario{}, true)
	report := r.must("", "unshare", "--map-root-user", "--net", r.client, "plugin", "validate",
		r.home+"/.claude/skills/sec").stdout
	if !strings.Contains(report, "Validation passed") || strings.Contains(report, "with warnings") {
		t.Error(report)
	}
}

func TestClaudeDoctorSeesWhetherFunctionHooksLoad(t *testing.T) {
	r := newClaudeRun(t, scenario{}, true)
	r.headless()
	if report := r.run("", "sec", "doctor"); !strings.Contains(report.stdout, "the client loaded them") {
		t.Errorf("after a session with them: %+v", report)
	}
	r.headless("--settings", `{"enabledPlugins": {"sec@skills-dir": false}}`)
	if report := r.run("", "sec", "doctor"); !strings.Contains(report.stdout, "did not load them") {
		t.Errorf("after a session without them: %+v", report)
	}
}
