package probes

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

func TestRunMasksOnATerminal(t *testing.T) {
	t.Parallel()
	const script = `test -t 0 -a -t 1 -a -t 2 && echo "out $TOKEN"; echo "err $TOKEN" >&2
		echo "tty $TOKEN" >/dev/tty; exit 3`
	u, token := userWithToken(t)
	want := "out " + token + "\r\nerr " + token + "\r\ntty " + token + "\r\n"
	if got := startConsole(u, bareRun(token, script)...).all(); got != want {
		t.Fatalf("the control shows %q", got)
	}
	c := startConsole(u, underRun(script)...)
	// There is no note: a person sees the markers.
	if got, want := c.all(), strings.ReplaceAll(want, token, "«TOKEN»"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if status := exitStatusOf(c.cmd); status != 3 {
		t.Errorf("exit status %d, want 3", status)
	}
}

// TestRunOnATerminalBehavesAsBare plays each dialogue twice at an interactive
// shell, with $RUN as nothing and as `sec run --`, and compares the screens.
func TestRunOnATerminalBehavesAsBare(t *testing.T) {
	t.Parallel()
	awaitUp := awaitFile("up")
	// A dialogue is a script and then, by turns, text to wait for and keys to press.
	for name, dialogue := range map[string][]string{
		"line editing":      {`$RUN sh -c 'printf "name? "; read x; echo "hello $x"'`, "name? ", "bob\x7fo\r"},
		"end of input":      {`$RUN sh -c 'echo go; wc -l'`, "go\r\n", "a\r", "a\r\n", "\x04"},
		"modes and size":    {`stty erase ^H; $RUN stty -a; stty erase '^?'`},
		"stderr to a file":  {`$RUN sh -c 'test -t 1 -a ! -t 2 && echo out; echo err >&2' 2>log; cat log`},
		"command not found": {`$RUN ./missing 2>/dev/null; echo $?`},
		"much output":       {`$RUN seq 20000; $RUN seq 20000 </dev/null`},
		"single keys": {
			`$RUN sh -c 's=$(stty -g); stty raw -echo; printf go; head -c 3 | od -An -tx1; stty $s'`,
			"go", "\x03\r\x1a",
		},
		"password on /dev/tty": {
			`echo piped | $RUN sh -c 'stty -echo </dev/tty; printf "pw: "; read x </dev/tty; stty echo </dev/tty
				echo ${#x}; cat'`, "pw: ", "hunter\r",
		},
		"question on /dev/tty": {
			`echo piped | $RUN sh -c 'printf "ok? " >/dev/tty; read x </dev/tty; echo "<$x>"; cat'`, "ok? ", "yes\r",
		},
		"upstream has the keys": {
			`sh -c '` + awaitUp + `printf "ok? " >&2; read x; echo "<$x>"' | $RUN sh -c 'touch up; exec cat'`,
			"ok? ", "yes\r",
		},
		"stdout to a pipe": {
			`$RUN sh -c 'printf "ok? " >&2; read x; test -t 0 -a ! -t 1 -a -t 2 && echo "<$x>"' | cat`, "ok? ", "yes\r",
		},
		"side by side": {
			`{ $RUN sh -c '` + awaitUp + `echo one'; touch done1; } &
			$RUN sh -c 'touch up; ` + awaitFile("done1") + `' & wait; echo both`,
		},
		"beside another writer": {
			`(` + awaitUp + `echo other; touch done1) & $RUN sh -c 'touch up; ` + awaitFile("done1") + `'`,
		},
		"Ctrl-C ends a loop": {`for i in 1 2; do $RUN sh -c 'echo go; exec sleep 600'; done`, "go\r\n", "\x03"},
		"Ctrl-C, piped stdin": {
			`for i in 1 2; do $RUN sh -c 'echo go; exec sleep 600' </dev/null; done`, "go\r\n", "\x03",
		},
		"Ctrl-C, no terminal": {
			`for i in 1 2; do $RUN sh -c 'echo go >/dev/tty; exec sleep 600' >log 2>&1; done`, "go\r\n", "\x03",
		},
		"Ctrl-C is handled": {
			`$RUN sh -c 'trap "echo bye; exit 0" INT; echo go; while :; do sleep 0.05; done'; echo after`,
			"go\r\n", "\x03",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, _ := userWithToken(t)
			u.write("script", dialogue[0])
			screen := func(run string) string {
				c := startInteractiveShell(u)
				modes := c.ask("export RUN='" + run + "'; stty -g")
				start := len(c.String())
				c.enter("bash script")
				for i := 1; i < len(dialogue); i += 2 {
					c.expect(dialogue[i])
					c.press(dialogue[i+1])
				}
				c.expect("ready> ")
				c.ask("echo $?")
				shown := c.String()[start:]
				if after := c.ask("stty -g"); after != modes {
					t.Errorf("the terminal's modes were %q and are %q", modes, after)
				}
				// The system sends the signal first, so its echo may come after what the command says to it.
				return strings.ReplaceAll(shown, "^C", "") + strings.Repeat("^C", strings.Count(shown, "^C"))
			}
			if got, bare := screen("sec run --"), screen(""); got != bare {
				t.Errorf("got  %.2000q\nbare %.2000q", got, bare)
			}
		})
	}
}

func TestRunCtrlCArrivesOnce(t *testing.T) {
	t.Parallel()
	needProgram(t, "python3")
	for _, redirect := range []string{"", " </dev/null", " 2>&1 | (trap '' INT; cat)"} {
		t.Run("run"+redirect, func(t *testing.T) {
			t.Parallel()
			u, _ := userWithToken(t)
			u.write("count.py", signalCounter)
			c := startInteractiveShell(u)
			c.enter("sh -c 'echo $$ >sec.pid; exec sec run -- python3 count.py'" + redirect)
			c.expect("counting")
			secPID, err := strconv.Atoi(strings.TrimSpace(u.read("sec.pid")))
			if err != nil {
				t.Fatal(err)
			}
			for range 2 {
				c.press("\x03")
				c.expect("got 2")
				catchUp(secPID, c.liveOutput)
			}
			if n := strings.Count(c.String(), "got 2"); n != 2 {
				t.Errorf("two Ctrl-C gave %d signals:\n%s", n, c)
			}
		})
	}
}

func TestRunStopsAndContinuesAsAJob(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"sec run -s TOKEN -- sh job",
		"sec run -s TOKEN -- sh job </dev/null",
		"sec run -s TOKEN -- sh job 2>&1 | cat",
		"sh -c 'sec run -s TOKEN -- sh job; :'",
		"sec run -s TOKEN -- sec run -- sh job",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			u, _ := userWithToken(t)
			u.write("job", `sleep 600 & echo $! >child
echo started; read x </dev/tty; kill $!; echo "$x $TOKEN"`)
			c := startInteractiveShell(u)
			modes := c.ask("stty -g")
			awaitStopped := func(want bool) {
				eventually(t, func() (bool, string) {
					state := u.processState("child")
					return (state == "T") == want, "the command's child is in state " + state + ":\n" + c.String()
				})
			}
			c.enter(line)
			c.expect("started")
			for range 2 {
				awaitStopped(false)
				c.press("\x1a")
				c.expect("Stopped")
				c.expect("ready> ")
				if status := c.ask("echo $?"); status != strconv.Itoa(128+int(syscall.SIGTSTP))+"\r\n" {
					t.Errorf("the status of the stopped job is %q, want that of SIGTSTP", status)
				}
				awaitStopped(true)
				if now := c.ask("stty -g"); now != modes {
					t.Errorf("the terminal's modes were %q and are %q", modes, now)
				}
				c.enter("fg")
			}
			awaitStopped(false)
			c.press("again\r")
			c.expect("again «TOKEN»")
			c.expect("ready> ")
		})
	}
}

func TestRunStopsWhileOnlyItsReaderIsLeft(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	c := startInteractiveShell(u)
	modes := c.modes()
	c.enter(`sec run -- sh -c 'echo $$ >command; ` + overfillPipe + `' | { read x </dev/tty; tail -1; }`)
	u.awaitEnd("command")
	eventually(t, func() (bool, string) { return c.modes() == modes, "sec keeps the keyboard" })
	c.press("\x1a")
	c.expect("Stopped")
	c.expect("ready> ")
	c.enter("fg")
	c.expect("tail -1")
	c.press("\r")
	c.expect("000\r\nready> ")
}

func TestRunGoesOnIfNoShellCouldContinueIt(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	c := startConsole(u, underRun(`echo started; read -r x; echo "got $x"`)...)
	c.expect("started")
	c.press("\x1a")
	c.expect("^Z")
	c.press("on\r")
	c.expect("got on")
}

func TestRunInTheBackgroundLeavesTheKeyboardAlone(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	c := startInteractiveShell(u)
	c.enter(`sec run -s TOKEN -- sh -c 'echo "up $TOKEN"; read x; echo "got $x"' &`)
	c.expect("up «TOKEN»")
	c.enter("echo $((6 * 7))")
	c.expect("42\r\nready> ")
	c.enter("fg")
	c.expect("sec run")
	c.press("line\r")
	c.expect("got line")
}

func TestRunFollowsTheTerminalsSize(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	c := startConsole(u, underRun(`trap 'stty size' WINCH; stty size; while :; do sleep 0.02; done`)...)
	c.expect("24 200")
	if err := pty.Setsize(c.master, &pty.Winsize{Rows: 50, Cols: 132}); err != nil {
		t.Fatal(err)
	}
	c.expect("50 132")
}

func TestRunRestoresTheTerminalAfterACommandThatDidNot(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	u.write("script", `stty -g; sec run -- sh -c 'stty raw -echo; kill -KILL $$'; echo $?; stty -g`)
	lines := strings.Fields(startConsole(u, "sh", "script").all())
	if len(lines) != 3 || lines[1] != "137" || lines[0] != lines[2] {
		t.Errorf("got %q", lines)
	}
}

func TestRunMasksADaemonOnATerminal(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	c := startInteractiveShell(u)
	// Even on Linux, /dev/tty works only for as long as the session's leader stays.
	u.write("start", `echo $PPID >leader
(until [ -e go ]; do sleep 0.02; done; echo "late $TOKEN"; echo "tty $TOKEN" >/dev/tty) 5>&- &`)
	// The pipe to cat ends only if neither the leader nor the copier keeps it.
	c.ask(`sec run -s TOKEN -- sh start 5>&1 >/dev/tty | cat`)
	u.write("go", "")
	c.expect("late «TOKEN»\r\ntty «TOKEN»\r\n")
	u.awaitEnd("leader")
}

// macOS would take the terminal from the daemon if the leader went first.
func TestRunKeepsTheSessionForADaemonThatLeavesTheGroup(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	c := startInteractiveShell(u)
	u.write("start", `echo $PPID >leader; set -m
(until [ -e go ]; do sleep 0.02; done; echo "tty $TOKEN" >/dev/tty) &`)
	c.ask(`sec run -s TOKEN -- bash start`)
	u.write("go", "")
	c.expect("tty «TOKEN»\r\n")
	u.awaitEnd("leader")
}
