package probes

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// signalCounter prints a line for each signal. Unlike a shell's trap, the
// wake-up pipe keeps apart two that come close together.
const signalCounter = `
import os, signal, sys
r, w = os.pipe()
os.set_blocking(w, False)
signal.set_wakeup_fd(w)
for name in "INT", "TERM", "HUP", "QUIT", "USR1", "USR2", "WINCH":
    signal.signal(signal.Signals["SIG" + name], lambda *_: None)
signal.alarm(600)
print("counting", flush=True)
while (number := os.read(r, 1)[0]) != signal.SIGUSR2:
    print("caught up" if number == signal.SIGWINCH else f"got {number}", flush=True)
sys.exit(7)
`

// catchUp waits until sec has dealt with the signals so far, so that a second delivery of one would have shown.
func catchUp(secPID int, out *liveOutput) {
	_ = syscall.Kill(secPID, syscall.SIGWINCH)
	out.expect("caught up")
}

func TestRunDeliversEachSignalOnce(t *testing.T) {
	t.Parallel()
	needProgram(t, "python3")
	for _, target := range []string{"process", "group"} {
		for _, output := range []string{"pipe", "terminal"} {
			t.Run(target+" with a "+output, func(t *testing.T) {
				t.Parallel()
				u, _ := userWithToken(t)
				argv := []string{"sec", "run", "--", "python3", "-c", signalCounter}
				cmd := u.command(argv...)
				var out *liveOutput
				if output == "terminal" {
					c := startConsole(u, argv...)
					cmd, out = c.cmd, c.liveOutput
				} else {
					cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
					out = startWatched(t, cmd)
				}
				out.expect("counting")
				pid := cmd.Process.Pid
				if target == "group" {
					pid = -pid
				}
				want := "counting\n"
				for _, sig := range []syscall.Signal{
					syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGTERM,
				} {
					line := "got " + strconv.Itoa(int(sig))
					_ = syscall.Kill(pid, sig)
					out.expect(line)
					catchUp(cmd.Process.Pid, out)
					want += line + "\ncaught up\n"
				}
				_ = syscall.Kill(pid, syscall.SIGUSR2)
				if got := strings.ReplaceAll(out.all(), "\r", ""); got != want {
					t.Errorf("got:\n%swant:\n%s", got, want)
				}
				if status := exitStatusOf(cmd); status != 7 {
					t.Errorf("exit status %d, want the command's 7", status)
				}
			})
		}
	}
}

func TestRunEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	needProgram(t, "python3")
	for _, probe := range []struct {
		name   string
		sig    syscall.Signal
		group  bool
		script string
		status int
	}{
		{"SIGTERM", syscall.SIGTERM, false, "echo started; exec sleep 600", 143},
		{"SIGINT", syscall.SIGINT, false, "echo started; exec sleep 600", 130},
		{"SIGTERM to the group ends grandchildren", syscall.SIGTERM, true, "sleep 600 & echo started; wait", 143},
		{"SIGTERM to a group that the command has left", syscall.SIGTERM, true,
			"exec python3 -uc 'import os, time; os.setpgid(0, 0); print(\"started\"); time.sleep(600)'", 143},
		{"SIGKILL to the group ends grandchildren", syscall.SIGKILL, true, "sleep 600 & echo started; wait", -1},
	} {
		t.Run(probe.name, func(t *testing.T) {
			t.Parallel()
			u, _ := userWithToken(t)
			// The command holds descriptor 3 directly, so its end shows that nothing is left running.
			cmd := u.command(append([]string{"sh", "-c", `exec "$@" 3>&1`, "sh"}, underRun(probe.script)...)...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			out := startWatched(t, cmd)
			out.expect("started")
			pid := cmd.Process.Pid
			if probe.group {
				pid = -pid
			}
			_ = syscall.Kill(pid, probe.sig)
			out.all()
			if status := exitStatusOf(cmd); status != probe.status {
				t.Errorf("exit status %d, want %d", status, probe.status)
			}
		})
	}
}

func TestRunInterruptStopsTheCallingScript(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, want string }{
		"the command dies of it": {`sh -c 'echo started; exec sleep 600'`, "started\n"},
		"the command handles it": {
			`sh -c 'trap "exit 0" INT; echo started; while :; do sleep 0.02; done'`, "started\nnext step\n",
		},
	} {
		for _, run := range []string{"", "sec run -- ", "sec run -- sec run -- "} {
			t.Run(name+"/"+run, func(t *testing.T) {
				t.Parallel()
				cmd := newUser(t).command("bash", "-c", run+c.command+"; echo next step; :")
				cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
				out := startWatched(t, cmd)
				out.expect("started")
				_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
				if got := out.all(); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		}
	}
}

func TestRunKeepsNohup(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	script := `trap 'echo alive; exit' USR1; kill -HUP $$ $PPID; kill -USR1 $PPID; while :; do sleep 0.02; done`
	if r := u.must("", append([]string{"nohup"}, underRun(script)...)...); r.stdout != "alive\n" {
		t.Errorf("got %+v", r)
	}
}

// overfillPipe prints more than one pipe holds and less than two, so that it ends though nobody reads sec's output.
const overfillPipe = "seq 14000"

func TestRunCanBeEndedWhileItsReaderIsStuck(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	cmd := u.command("sec", "run", "--", "sh", "-c", overfillPipe+"; echo $$ >written; exec sleep 600")
	if _, err := cmd.StdoutPipe(); err != nil {
		t.Fatal(err)
	}
	startUntilCleanup(t, cmd)
	u.processState("written")
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if status := exitStatusOf(cmd); status != 143 {
		t.Errorf("exit status %d, want 143", status)
	}
}

func TestRunRemovesItsFilesWhateverEndsIt(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(sig.String(), func(t *testing.T) {
			t.Parallel()
			u, token := userWithToken(t)
			cmd := u.command("sec", "run", "--file", "F=TOKEN", "--", "sh", "-c", `echo "$F"; exec sleep 600`)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			path := startWatched(t, cmd).expect("\n")
			content, err := os.ReadFile(path)
			if err != nil || string(content) != token {
				t.Fatalf("%s does not hold the value: %v", path, err)
			}
			if info, err := os.Lstat(path); err != nil || info.Mode() != 0o600 {
				t.Errorf("%s is not a plain file of mode 0600: %v, %v", path, info, err)
			}
			_ = syscall.Kill(-cmd.Process.Pid, sig)
			_ = cmd.Wait()
			gone := func() (bool, string) {
				_, err := os.Stat(strings.TrimSuffix(path, "/F"))
				return os.IsNotExist(err), path + " is still there"
			}
			if sig == syscall.SIGKILL {
				eventually(t, gone)
			} else if ok, state := gone(); !ok {
				t.Error(state)
			}
		})
	}
}

func TestRunTakesItsCommandAlongWhenKilled(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs a signal on a parent's death")
	}
	u, _ := userWithToken(t)
	cmd := u.command("sh", "-c", `exec sec run -- sh -c 'echo started; exec sleep 600' 3>&1`)
	out := startWatched(t, cmd)
	out.expect("started")
	_ = cmd.Process.Kill()
	out.all() // ends only once the command has let go of descriptor 3
}
