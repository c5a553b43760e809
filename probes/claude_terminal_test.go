package probes

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A claudeTerminal is Claude Code, past its first questions.
type claudeTerminal struct{ agentTerminal }

const pastOnboarding = `echo '{"hasCompletedOnboarding": true, "theme": "dark", ` +
	`"projects": {"{{PROJECT}}": {"hasTrustDialogAccepted": true}}}' > ~/.claude.json` + "\n"

func newClaudeTerminal(t *testing.T, s scenario, protected bool) claudeTerminal {
	s.before = pastOnboarding + s.before
	return claudeTerminal{claudeCode.newTerminal(t, s, protected, "❯")}
}

func (term claudeTerminal) paste(text string) {
	term.t.Helper()
	term.tmux(term.expand(text), "load-buffer", "-")
	term.tmux("", "paste-buffer", "-p")
	term.await("[Pasted text")
}

func (term claudeTerminal) exit() {
	term.t.Helper()
	term.leave("/exit")
}

const sandboxOn = `mkdir -p ~/.claude; ` +
	`echo '{"sandbox": {"enabled": true, "failIfUnavailable": true, ` +
	`"enableWeakerNestedSandbox": true}}' > ~/.claude/settings.json` + "\n"

func TestClaudeInATerminal(t *testing.T) {
	needClaude(t)
	for name, s := range map[string]scenario{
		"plain":   {},
		"sandbox": {before: sandboxOn, needs: []string{"bwrap"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s.calls = []toolCall{bashCall("cat notes.txt; exit 1")}
			s.files = map[string]string{".claude/settings.json": `{"statusLine": {"type": "command", ` +
				`"command": "echo status of $(jq -r .cwd | wc -l) session"}}`}
			s.sees = []string{"typed «DEMO_TOKEN»", "pasted «DEMO_TOKEN»", "bang «DEMO_TOKEN»", maskedLine}
			drive := func(protected bool) claudeTerminal {
				term := newClaudeTerminal(t, s, protected)
				term.await("status of 1 session")
				term.enter("typed {{VALUE}}")
				term.await("all done")
				term.paste("pasted {{VALUE}}\n" + strings.Repeat(strings.Repeat("a long line ", 12)+"\n", 15))
				term.enter(" and that is all")
				term.await("and that is all", lastWords)
				term.enter("!echo bang {{VALUE}}; cat notes.txt")
				term.await("bang ", lastWords)
				term.enter("/nosuchcommand {{VALUE}}")
				term.await("Unknown")
				term.exit()
				return term
			}
			leaks := drive(false).leaks()
			for _, place := range []string{"a request", "history.jsonl", "paste-cache", "projects"} {
				if !slices.ContainsFunc(leaks, func(leak string) bool { return strings.Contains(leak, place) }) {
					t.Errorf("without sec nothing leaks to %s, only to %q", place, leaks)
				}
			}
			drive(true).verify()
		})
	}
}

func TestClaudeSandbox(t *testing.T) {
	sandboxed := func(s scenario) scenario {
		s.before, s.needs = sandboxOn+s.before, []string{"bwrap"}
		s.calls, s.sees = append(s.calls, bashCall("echo sandbox=$SANDBOX_RUNTIME")), append(s.sees, "sandbox=1")
		return s
	}
	failing := bashCall("cat notes.txt; exit 1")
	claudeCode.runScenarios(t, []scenario{
		sandboxed(scenario{name: "at the source", then: noFunctionHooks,
			sees: []string{maskedLine, "ran with «DEMO_TOKEN»"}, never: []string{"audit log"},
			calls: []toolCall{failing, bashCall(`sec run -s DEMO_TOKEN -- sh -c 'echo ran with $DEMO_TOKEN'`)}}),
		sandboxed(scenario{name: "background and a server", sees: []string{maskedLine}, calls: []toolCall{
			catInBackground, bashCall("sh -c 'sleep 600 &'; cat notes.txt"), awaitCat,
		}}),
		// The profile's TempDirs must be where the prefix can leave records.
		sandboxed(scenario{name: "its temporary folder", sees: []string{maskedLine, "temporary folder as expected"},
			calls: []toolCall{bashCall(`cat notes.txt; [ "${TMPDIR%-*}" = {{TMP}}/claude ] && ` +
				`echo temporary folder as $(echo expected) || echo "$TMPDIR"`)}}),
		sandboxed(scenario{name: "the key is hidden", sees: []string{maskedLine},
			calls: []toolCall{failing, bashCall("cat notes.txt")},
			files: map[string]string{".claude/settings.json": `{"sandbox": {"filesystem": {"denyRead": ` +
				`["~/.config/sops"]}}}`}}),
	})
}

func TestClaudeGivesAShapeOneMarkerInEveryLayer(t *testing.T) {
	r := newClaudeRun(t, scenario{
		before: sandboxOn, needs: []string{"bwrap"}, unstored: true, valuePrefix: "gh" + "p_",
		prompt: "use {{VALUE}}", calls: []toolCall{bashCall("cat notes.txt; exit 1"), readCall("notes.txt")},
	}, true)
	r.headless()
	r.verify()
	requests := strings.Split(r.api.received(), "\n")
	markers := regexp.MustCompile(`«github-token:\w+»`).FindAllString(requests[len(requests)-1], -1)
	if len(markers) != 3 || len(slices.Compact(slices.Clone(markers))) != 1 {
		t.Errorf("the prompt, the sandboxed command and the read gave %q", markers)
	}
}

func TestClaudeAsksThePersonAboutABypass(t *testing.T) {
	term := newClaudeTerminal(t, scenario{
		variables: []string{"MAILER_API_KEY={{VALUE}}"}, unstored: true,
		calls: []toolCall{bashCall("printenv"), bashCall("SEC_BYPASS=1 printenv")},
		sees:  []string{"dump-environment", "MAILER_API_KEY=«MAILER_API_KEY»"},
	}, true)
	term.enter("go")
	term.dismiss("Do you want to proceed?", "Enter")
	term.await("all done")
	term.exit()
	term.verify()
}
