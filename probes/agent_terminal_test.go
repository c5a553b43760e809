package probes

import (
	"path/filepath"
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

func (term agentTerminal) until(what string, done func(screen result) bool) {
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
func (term agentTerminal) await(text string) {
	term.t.Helper()
	term.until(text, func(screen result) bool { return strings.Contains(screen.stdout, text) })
}

// enter types a line, and sends it once the client has shown it: an Enter that came sooner would count as pasted.
func (term agentTerminal) enter(line string) {
	term.t.Helper()
	line = term.expand(line)
	term.tmux("", "send-keys", "-l", line)
	term.await(strings.TrimLeft(line, "! "))
	time.Sleep(300 * time.Millisecond)
	term.tmux("", "send-keys", "Enter")
}

// confirm answers a dialog with Enter until it has gone, since a client ignores keys just after it has opened one.
func (term agentTerminal) confirm(question string) {
	term.t.Helper()
	term.await(question)
	term.until("the dialog to close", func(screen result) bool {
		isOpen := strings.Contains(screen.stdout, question)
		if isOpen {
			term.tmux("", "send-keys", "Enter")
		}
		return !isOpen
	})
}

// leave enters the command that ends the client, and waits for that.
func (term agentTerminal) leave(command string) {
	term.t.Helper()
	term.enter(command)
	term.until("the client to exit", func(screen result) bool { return screen.status != 0 })
}
