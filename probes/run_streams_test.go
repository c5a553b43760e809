package probes

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// TestRunBehavesAsBare runs each script twice, with $RUN as nothing and as `sec run --`.
func TestRunBehavesAsBare(t *testing.T) {
	t.Parallel()
	const interleave = `sh -c 'for i in $(seq 300); do echo out $i; echo err $i >&2; done'`
	awaitGo := awaitFile("go")
	for name, script := range map[string]string{
		"order of 2>&1 in a pipe": `$RUN ` + interleave + ` 2>&1`,
		"order of 2>&1 in a file": `echo before >log; $RUN ` + interleave + ` >>log 2>&1; cat log`,
		"separate streams":        `$RUN ` + interleave,
		"exit status":             `$RUN sh -c 'exit 37'`,
		"stdin is shared":         `printf 'a\nb\n' | { $RUN sh -c 'read x; echo "inner $x"'; cat; }`,
		"binary data":             `head -c 3000000 /dev/urandom >f; $RUN cat f | cmp - f`,
		"no final newline":        `$RUN printf 'tok_'`,
		"closed reader":           `$RUN yes | head -1; echo "${PIPESTATUS[0]}"`,
		"inherited descriptors":   `$RUN sh -c 'cat "$1"; echo five >&5' sh <(echo substituted) 5>f; cat f`,
		"script without #!":       `echo 'echo "plain $1"' >s; chmod +x s; $RUN ./s arg`,
		"arguments":               `$RUN printf '[%s]' '' -s --help 'a b' -- $'\xff'`,
		"limits and umask":        `ulimit -Sn 200; umask 027; $RUN sh -c 'ulimit -Sn; umask'`,
		"environment":             `$RUN env | grep -v -e ^_= -e ^RUN= | sort`,

		"relative PATH": `mkdir -p bin; printf '#!/bin/sh\necho local\n' >bin/tool; chmod +x bin/tool
			PATH=bin:$PATH $RUN tool`,
		"closed reader, slow writer": `$RUN sh -c 'while echo a; do sleep 0.02; done; echo reached >&2' | head -1`,
		"closed stdout is seen":      `$RUN sh -c 'echo a; exec >&-; ` + awaitGo + `' | { cat; touch go; }`,

		"daemon that redirects": `echo "$($RUN sh -c '(` + awaitGo + `) >/dev/null 2>&1 & echo now')"
			touch go; while [ -e go ]; do sleep 0.02; done`,
		"daemon on stderr only": `echo "$($RUN sh -c '(` + awaitGo + `echo late >&2) >/dev/null & echo now')"
			touch go`,
		"daemon on stdout":          `echo "$($RUN sh -c '(` + awaitGo + `echo late) & echo now'; touch go)"`,
		"daemon frees a descriptor": `$RUN sh -c '(` + awaitGo + `) 5>&- &' 5>&1 >&2 | cat; touch go`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, _ := userWithToken(t)
			bare := u.run("", "env", "RUN=", "bash", "-c", script)
			if got := u.run("", "env", "RUN=sec run --", "bash", "-c", script); got != bare {
				t.Errorf("got  %+v\nbare %+v", got, bare)
			}
		})
	}
}

func TestRunClosesAnIdleCommandsOutputWithItsReader(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs poll to tell of a closed reader")
	}
	needProgram(t, "python3")
	const awaitClosed = `import select; p = select.poll(); p.register(1, 0); exit(not p.poll(60000))`
	newUser(t).must("", "bash", "-o", "pipefail", "-c", `sec run -- python3 -c "$0" | true`, awaitClosed)
}

func TestRunWaitsForASlowReader(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	cmd := u.command(underRun(`echo $$ >command; ` + overfillPipe + `; echo "$TOKEN"`)...)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	cmd.Stdout = w
	startUntilCleanup(t, cmd)
	// Node.js leaves a pipe that it shares like this.
	if err := syscall.SetNonblock(int(w.Fd()), true); err != nil {
		t.Fatal(err)
	}
	w.Close()
	u.awaitEnd("command")
	// This returns only once a stream has been open for long enough to count as a daemon's.
	u.must("", "sh", "-c", `sec run -- sh -c '(`+awaitFile("go")+`) &'; touch go`)
	if got, _ := io.ReadAll(r); string(got) != u.must("", "sh", "-c", overfillPipe).stdout+"«TOKEN»\n" {
		t.Errorf("got %d bytes", len(got))
	}
	if status := exitStatusOf(cmd); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestRunReportsOutputThatItCouldNotWrite(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	u, _ := userWithToken(t)
	r := u.run("", "sh", "-c", "sec run -- echo lost >/dev/full")
	if r.status != 125 || !strings.Contains(r.stderr, "no space left") {
		t.Errorf("got %+v", r)
	}
}

func TestRunNestsWithNothingWritable(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs bubblewrap")
	}
	needProgram(t, "bwrap")
	u, _ := userWithToken(t)
	// The daemon waits for the inner sec to end.
	const script = `sec run -s TOKEN -- sh -c 'echo "now $TOKEN"
		(while kill -0 $PPID 2>/dev/null; do sleep 0.02; done; echo "late $TOKEN") &'; :`
	r := u.must("", "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "sec", "run", "--", "sh", "-c", script)
	if r.stdout != "now «TOKEN»\nlate «TOKEN»\n" {
		t.Errorf("got %+v", r)
	}
}

func TestRunShowsAPromptAtOnce(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	cmd := u.command(underRun(`printf 'Continue? t'; read -r answer; echo "got $answer"`)...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out := startWatched(t, cmd)
	out.expect("Continue? t")
	_, _ = io.WriteString(stdin, "yes\n")
	out.expect("got yes\n")
}

func TestRunMasksADaemonAfterItHasReturned(t *testing.T) {
	t.Parallel()
	const wait = `until [ -e go ]; do sleep 0.02; done`
	for name, script := range map[string]string{
		"whole value":        `(` + wait + `; echo "late $TOKEN.") &`,
		"after other output": `echo early; (` + wait + `; echo "late $TOKEN." >&2) &`,
		"split by the end":   `printf 'late %s' "${TOKEN:0:12}"; (` + wait + `; echo "${TOKEN:12}.") &`,
		"never silent":       `(until [ -e go ]; do echo tick; done; echo "late $TOKEN.") &`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, token := userWithToken(t)
			daemonOutput := func(argv []string, whileRunning func()) string {
				cmd := u.command(argv...)
				out := startWatched(t, cmd)
				if status := exitStatusOf(cmd); status != 0 {
					t.Fatalf("exit status %d: %s", status, out)
				}
				whileRunning()
				defer os.Remove(u.write("go", ""))
				return out.all()
			}
			if got := daemonOutput(bareRun(token, script), func() {}); !strings.HasSuffix(got, "late "+token+".\n") {
				t.Fatalf("the control shows no leak: %q", got)
			}
			got := daemonOutput(underRun(script), func() { assertNotAtRest(u, token) })
			// The value's start is a piece, so it may be masked, and noted, before the daemon writes the rest.
			got = strings.Replace(got, "\nsec: masked in this output: TOKEN\n", "", 1)
			if !strings.HasSuffix(got, "late «TOKEN».\n") {
				t.Errorf("the output ends in %q", got[max(0, len(got)-100):])
			}
		})
	}
}

// assertNotAtRest looks for token in the user's files, TMPDIR included, and in every command line.
func assertNotAtRest(u *user, token string) {
	u.t.Helper()
	needProgram(u.t, "ps")
	processes := u.must("", "ps", "axww", "-o", "args").stdout
	if !strings.Contains(processes, "sec-mask-daemon-output") || strings.Contains(processes, token) {
		u.t.Error("ps shows the value, or no copier")
	}
	_ = filepath.WalkDir(filepath.Dir(u.home), func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(token)) {
			u.t.Errorf("%s holds the value", path)
		}
		return nil
	})
}
