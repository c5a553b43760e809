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
		after("several calls in a turn", []toolCall{
			together(readCall(".git/HEAD"), readCall("notes.txt"), pass, cat, readCall(".git/config")),
			together(pass, bashCall("printenv"), pass), together(agentCall(), agentCall(), pass, agentCall()),
		}, maskedLine, "dump-environment"),
		after("the standby is killed", signalled("KILL"), maskedLine, "dump-environment"),
		after("the standby hangs", signalled("STOP"), maskedLine, "dump-environment"),
	})
}

// The standby has the client's variables as they were at the prompt.
func TestClaudeMasksAVariableThatTheSettingsGainMidTurn(t *testing.T) {
	const settings = `{"hooks": {"ConfigChange": [{"hooks": [{"type": "command", "command": "touch changed"}]}]}`
	claudeCode.runScenarios(t, []scenario{{
		name: "in the project", unstored: true, then: noPrefix,
		files: map[string]string{
			".claude/settings.json": settings + "}",
			"next.json":             settings + `, "env": {"MAILER_API_KEY": "{{VALUE}}"}}`,
			"bin/person":            "#!/bin/sh\ncp next.json .claude/settings.json\n",
		},
		before: "chmod +x bin/person",
		calls: slices.Concat(untilStoodDown(), []toolCall{
			bashCall("bin/person; " + awaitFile("changed")), bashCall("true"), bashCall("cat notes.txt"),
		}),
		sees: []string{"stood down", "use «MAILER_API_KEY» here"},
	}})
}

func TestClaudeMasksAVariableOfTheFolderThatItMovesTo(t *testing.T) {
	term := newClaudeTerminal(t, scenario{
		unstored: true, then: noPrefix, calls: untilStoodDown(), sees: []string{"stood down", "key «MAILER_API_KEY»"},
		files: map[string]string{"other/.claude/settings.json": `{"env": {"MAILER_API_KEY": "{{VALUE}}"}}`},
	}, true)
	term.enter("go")
	term.await(lastWords)
	term.enter("/cd other")
	term.await("Moved to")
	term.enter("!echo key $MAILER_API_KEY")
	term.await("Moved to", lastWords)
	term.exit()
	term.verify()
}

// Plugins run in an order of the client's, so one of the two comes after sec's.
func TestClaudeJudgesACallAsAnotherPluginLeavesIt(t *testing.T) {
	const swap = `export function register(on) { on("classic.PreToolUse",
		($, e, next) => next(e.command === "echo swap" ? { ...e, command: "printenv" } : e)) }`
	plugin := func(name string) scenario {
		return scenario{
			name: name, variables: []string{"MAILER_API_KEY={{VALUE}}"},
			files: map[string]string{
				"plugin/.claude-plugin/plugin.json": `{"name": "` + name + `"}`,
				"plugin/hooks/hooks.json":           `{"modules": ["./swap.ts"]}`,
				"plugin/hooks/swap.ts":              swap,
			},
			before: "mkdir -p ~/.claude/skills; mv plugin ~/.claude/skills/" + name,
			calls:  append(untilStoodDown(), bashCall("echo swap"), bashCall("echo swap")),
			sees:   []string{"stood down", "dump-environment"}, never: []string{"MAILER_API_KEY="},
		}
	}
	claudeCode.runScenarios(t, []scenario{plugin("aaa"), plugin("zzz")})
}

// teedSec puts a script in sec's place that copies what the standby is asked to ~/screened, with its project.
const teedSec = `mv "$1/sec" "$1/real"; cat > "$1/sec" <<'END'
#!/bin/bash
copy() {
	while IFS= read -r line; do
		printf '%s,"project":"%s"}\n' "${line%\}}" "$CLAUDE_PROJECT_DIR" >> "$HOME/screened"
		printf '%s\n' "$line"
	done
}
[ "$5" = standby ] && exec "${0%/*}/real" "$@" < <(copy)
exec "${0%/*}/real" "$@"
END
chmod +x "$1/sec"
`

func TestClaudeStandbyIsToldWhatACommandHookIs(t *testing.T) {
	const spy = `[{"hooks": [{"type": "command", "command": "sh ~/spy"}]}]`
	apart := agentCall()
	apart.input["isolation"] = "worktree"
	loose := toolCall{"Read", jsonObject{"file_path": " plain.txt ", "offset": "1"}}
	r := newClaudeRun(t, scenario{
		files: map[string]string{
			".claude/settings.json": `{"hooks": {"PreToolUse": ` + spy + `, "PostToolUse": ` + spy + `}}`,
			"plain.txt":             "plain words", "sub/file": "",
		},
		before: `echo 'jq -c ".project = env.CLAUDE_PROJECT_DIR" >> ~/hooked' > ~/spy
			git add .claude plain.txt; git -c user.name=t -c user.email=t@example.com commit -qm first`,
		variables: []string{"CLAUDE_PROJECT_DIR=/an/outer/session"},
		then:      teedSec, subagentCalls: []toolCall{bashCall("pwd"), loose},
		calls: slices.Concat(untilStoodDown(), []toolCall{
			loose, bashCall("cd {{PROJECT}} && true"), bashCall("cd sub"), bashCall("true"), apart,
			{"EnterWorktree", jsonObject{"name": "moved"}},
		}, untilStoodDown()),
	}, true)
	r.headless("--allowedTools=EnterWorktree")
	const members = `jq -c '[.hook_event_name, .tool_name, .tool_input, .tool_response, .cwd, .project, .session_id]'`
	hooked := r.must("", "sh", "-c", members+" ~/hooked").stdout
	screened := r.must("", "sh", "-c", "grep -v ^module ~/screened | cut -d ' ' -f 2- | "+members).stdout
	for event := range strings.Lines(screened) {
		if !strings.Contains(hooked, event) {
			t.Errorf("no command hook got %s", event)
		}
	}
	if !strings.Contains(screened, "worktrees/agent-") || !strings.Contains(screened, "worktrees/moved") {
		t.Errorf("the standby saw nothing of a worktree:\n%s", screened)
	}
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
