package probes

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// An agentTerminal is an interactive client in a tmux server of the test's own.
type agentTerminal struct{ *agentRun }

// newTerminal returns once the client shows the text ready.
func (d driver) newTerminal(t *testing.T, s scenario, protected bool, ready string) agentTerminal {
	s.needs = append(s.needs, "tmux")
	term := agentTerminal{d.newRun(t, s, protected)}
	t.Cleanup(func() { term.tmux("", "kill-server") })
	term.tmux("", append([]string{"-f", "/dev/null", "new-session", "-d", "-x", "160", "-y", "100"}, term.argv()...)...)
	term.await(ready)
	return term
}

func (term agentTerminal) tmux(stdin string, args ...string) result {
	return term.run(stdin, append([]string{"tmux", "-S", filepath.Join(filepath.Dir(term.socket), "tmux")}, args...)...)
}

func (term agentTerminal) screen() result { return term.tmux("", "capture-pane", "-p", "-S", "-") }

func (term agentTerminal) until(what string, done func(screen result) bool) {
	term.t.Helper()
	var screen result
	for start := time.Now(); time.Since(start) < outputLimit; time.Sleep(100 * time.Millisecond) {
		if screen = term.screen(); done(screen) {
			return
		}
	}
	term.t.Fatalf("waited in vain for %s:\n%s%s", what, strings.TrimSpace(screen.stdout), screen.stderr)
}

// await returns once the texts are on the screen, in that order.
func (term agentTerminal) await(texts ...string) {
	term.t.Helper()
	term.until(strings.Join(texts, " and then "), func(screen result) (found bool) {
		rest := screen.stdout
		for _, text := range texts {
			if _, rest, found = strings.Cut(rest, text); !found {
				break
			}
		}
		return found
	})
}

// pasteWindow is longer than any client counts keys as one paste.
const pasteWindow = 300 * time.Millisecond

// typeLine returns once the client has shown the line: an Enter that came sooner would count as pasted.
func (term agentTerminal) typeLine(line string) {
	term.t.Helper()
	line = term.expand(line)
	before := strings.Split(term.screen().stdout, "\n")
	term.tmux("", "send-keys", "-l", line)
	isEcho := func(row string) bool {
		return strings.Contains(row, strings.TrimLeft(line, "! ")) && !slices.Contains(before, row)
	}
	term.until("the echo of "+line, func(screen result) bool {
		return slices.ContainsFunc(strings.Split(screen.stdout, "\n"), isEcho)
	})
	time.Sleep(pasteWindow)
}

// enter types a line, and sends it.
func (term agentTerminal) enter(line string) {
	term.t.Helper()
	term.typeLine(line)
	term.tmux("", "send-keys", "Enter")
}

// pressUntil presses a key, and again now and then, since a client ignores one just after it has opened a dialog.
func (term agentTerminal) pressUntil(key, what string, done func(screen result) bool) {
	term.t.Helper()
	const pause = 3 * time.Second
	var pressed time.Time
	term.until(what, func(screen result) bool {
		if done(screen) {
			return true
		}
		if time.Since(pressed) > pause {
			term.tmux("", "send-keys", key)
			pressed = time.Now()
		}
		return false
	})
}

// dismiss waits for a dialog or a mode that shows text, and ends it with a key.
func (term agentTerminal) dismiss(text, key string) {
	term.t.Helper()
	term.await(text)
	term.pressUntil(key, text+" to go", func(screen result) bool { return !strings.Contains(screen.stdout, text) })
}

// leave enters the command that ends the client, and waits for that.
func (term agentTerminal) leave(command string) {
	term.t.Helper()
	term.typeLine(command)
	term.pressUntil("Enter", "the client to exit", func(screen result) bool { return screen.status != 0 })
}
