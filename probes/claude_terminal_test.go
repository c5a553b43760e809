package probes

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A claudeTerminal is the interactive client in a tmux server of the test's own.
type claudeTerminal struct{ *agentRun }

const pastOnboarding = `echo '{"hasCompletedOnboarding": true, "theme": "dark", ` +
	`"projects": {"{{PROJECT}}": {"hasTrustDialogAccepted": true}}}' > ~/.claude.json` + "\n"

func newClaudeTerminal(t *testing.T, s scenario, protected bool) claudeTerminal {
	s.needs, s.before = append(s.needs, "tmux"), pastOnboarding+s.before
	term := claudeTerminal{newClaudeRun(t, s, protected)}
	t.Cleanup(func() { term.tmux("", "kill-server") })
	term.tmux("", append([]string{"-f", "/dev/null", "new-session", "-d", "-x", "160", "-y", "100"}, term.argv()...)...)
	term.await("❯")
	return term
}

func (term claudeTerminal) tmux(stdin string, args ...string) result {
	return term.run(stdin, append([]string{"tmux", "-S", filepath.Join(filepath.Dir(term.socket), "tmux")}, args...)...)
}

func (term claudeTerminal) until(what string, done func(screen result) bool) {
	term.t.Helper()
	var screen result
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(100 * time.Millisecond) {
		if screen = term.tmux("", "capture-pane", "-p", "-S", "-"); done(screen) {
			return
		}
	}
	term.t.Fatalf("waited in vain for %s:\n%s%s", what, strings.TrimSpace(screen.stdout), screen.stderr)
}

// await returns once text is on the screen.
func (term claudeTerminal) await(text string) {
	term.t.Helper()
	term.until(text, func(screen result) bool { return strings.Contains(screen.stdout, text) })
}

// enter types a line, and sends it once the client has shown it: an Enter that came sooner would count as pasted.
func (term claudeTerminal) enter(line string) {
	term.t.Helper()
	line = term.expand(line)
	term.tmux("", "send-keys", "-l", line)
	term.await(strings.TrimLeft(line, "! "))
	time.Sleep(300 * time.Millisecond)
	term.tmux("", "send-keys", "Enter")
}

func (term claudeTerminal) paste(text string) {
	term.t.Helper()
	term.tmux(term.expand(text), "load-buffer", "-")
	term.tmux("", "paste-buffer", "-p")
	term.await("[Pasted text")
}

func (term claudeTerminal) exit() {
	term.t.Helper()
	term.enter("/exit")
	term.until("the client to exit", func(screen result) bool { return screen.status != 0 })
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
				term.until("the paste",
					func(result) bool { return strings.Contains(term.api.received(), "and that is all") })
				term.enter("!echo bang {{VALUE}}; cat notes.txt")
				term.until("the ! command", func(result) bool { return strings.Contains(term.api.received(), "bang ") })
				term.enter("/nosuchcommand {{VALUE}}")
				time.Sleep(time.Second)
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
			{"Bash", jsonObject{"command": "cat notes.txt", "run_in_background": true}},
			bashCall("sh -c 'sleep 60 &'; cat notes.txt"),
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
	term.await("Do you want to proceed?")
	time.Sleep(time.Second)
	term.tmux("", "send-keys", "Enter")
	term.await("all done")
	term.exit()
	term.verify()
}
