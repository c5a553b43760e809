package probes

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// outputLimit is generous, as only a probe that fails reaches it. A command that is to be ended sleeps longer.
const outputLimit = 2 * time.Minute

// eventually fails the test unless done comes to hold. It reports the last state that done described.
func eventually(t testing.TB, done func() (ok bool, state string)) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		ok, state := done()
		if ok {
			return
		}
		if time.Since(start) > outputLimit {
			t.Fatalf("gave up waiting: %s", state)
		}
	}
}

// awaitFile is a line of shell that waits for a file to appear, and removes it.
func awaitFile(name string) string {
	return "until [ -e " + name + " ]; do sleep 0.02; done; rm " + name + "; "
}

// processState returns the first letter of a process's state, as ps has it, or "" if it has ended.
// The process has written its id to a file, or is about to.
func (u *user) processState(pidFile string) string {
	u.t.Helper()
	needProgram(u.t, "ps")
	var pid []byte
	eventually(u.t, func() (bool, string) {
		pid, _ = os.ReadFile(filepath.Join(u.dir, pidFile))
		return bytes.HasSuffix(pid, []byte("\n")), "no process has written " + pidFile
	})
	state := strings.TrimSpace(u.run("", "ps", "-o", "stat=", "-p", strings.TrimSpace(string(pid))).stdout)
	return strings.TrimPrefix(state[:min(1, len(state))], "Z")
}

// awaitEnd waits until the process whose id is in a file has ended.
func (u *user) awaitEnd(pidFile string) {
	u.t.Helper()
	eventually(u.t, func() (bool, string) {
		return u.processState(pidFile) == "", "the process in " + pidFile + " goes on"
	})
}

// A liveOutput collects what a command prints while it runs.
type liveOutput struct {
	t     testing.TB
	ended chan struct{}

	mu   sync.Mutex
	text []byte
	seen int
}

func watchOutput(t testing.TB, r io.Reader) *liveOutput {
	o := &liveOutput{t: t, ended: make(chan struct{})}
	go func() {
		defer close(o.ended)
		_, _ = io.Copy(o, r)
	}()
	return o
}

func (o *liveOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, p...)
	return len(p), nil
}

func (o *liveOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text)
}

// expect waits for want to appear after what was last expected, and returns the text in between.
func (o *liveOutput) expect(want string) (before string) {
	o.t.Helper()
	eventually(o.t, func() (ok bool, _ string) {
		text := o.String()
		if before, _, ok = strings.Cut(text[o.seen:], want); ok {
			o.seen += len(before) + len(want)
		}
		return ok, "want " + want + " at the end of:\n" + text
	})
	return before
}

// all waits until nothing holds the output open, and returns it whole.
func (o *liveOutput) all() string {
	o.t.Helper()
	select {
	case <-o.ended:
	case <-time.After(outputLimit):
		o.t.Fatalf("the output does not end:\n%s", o)
	}
	return o.String()
}

// startWatched starts cmd with one pipe for stdout and stderr.
func startWatched(t testing.TB, cmd *exec.Cmd) *liveOutput {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	cmd.Stdout, cmd.Stderr = w, w
	startUntilCleanup(t, cmd)
	t.Cleanup(func() { r.Close() })
	return watchOutput(t, r)
}

func startUntilCleanup(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func exitStatusOf(cmd *exec.Cmd) int {
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

// A runConsole is a terminal with a person at it.
type runConsole struct {
	*liveOutput
	master *os.File
	cmd    *exec.Cmd
}

func startConsole(u *user, argv ...string) *runConsole {
	u.t.Helper()
	cmd := u.command(argv...)
	cmd.Env = append(cmd.Env, "TERM=dumb", "PS1=ready> ")
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 200})
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() {
		master.Close()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return &runConsole{watchOutput(u.t, master), master, cmd}
}

// startInteractiveShell has no line editor, which would hide a terminal left in the wrong modes.
func startInteractiveShell(u *user) *runConsole {
	u.t.Helper()
	c := startConsole(u, "bash", "--norc", "--noediting", "-i")
	c.expect("ready> ")
	return c
}

func (c *runConsole) press(keys string) {
	c.t.Helper()
	if _, err := c.master.WriteString(keys); err != nil {
		c.t.Fatal(err)
	}
}

// enter types a line, and passes over its echo.
func (c *runConsole) enter(line string) {
	c.t.Helper()
	c.press(line + "\r")
	c.expect(line + "\r\n")
}

// modes returns the terminal's modes, in a form that can only be compared.
func (c *runConsole) modes() term.State {
	c.t.Helper()
	state, err := term.GetState(int(c.master.Fd()))
	if err != nil {
		c.t.Fatal(err)
	}
	return *state
}

// ask enters a command line and returns its output.
func (c *runConsole) ask(line string) string {
	c.t.Helper()
	c.enter(line)
	return c.expect("ready> ")
}
