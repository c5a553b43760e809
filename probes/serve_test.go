package probes

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// startServer starts sec serve with its socket and token in a folder of their own, and returns the box's variables.
func (u *user) startServer() (server *exec.Cmd, variables []string) {
	u.t.Helper()
	dir := tempDir(u.t)
	server = u.command("sec", "serve", "--listen", "unix:"+dir+"/sec.sock", "--token-file", dir+"/token")
	said := startWatched(u.t, server)
	said.expect("In the box, set:\n")
	return server, []string{said.expect("\n"), said.expect("\n")}
}

// boxed returns a user with no key, who works in u's project.
func (u *user) boxed(variables ...string) *user {
	box := newUser(u.t)
	box.dir, box.env = u.dir, append(box.env, variables...)
	return box
}

func TestABoxUsesBoundValuesAndGetsNone(t *testing.T) {
	u := newUser(t)
	u.initStore()
	api, plain := u.startAPI(), canary()
	_, variables := u.startServer()
	bound, box := u.putBound("TOKEN"), u.boxed(variables...)
	u.must(plain, "sec", "put", "PLAIN")
	u.write("notes.txt", "use "+plain+" here\n")
	u.write(".env", "HEADER=Authorization: Bearer ${TOKEN}\n")

	if info, err := os.Stat(strings.TrimPrefix(variables[1], "SEC_SERVER_TOKEN=")); err != nil || info.Mode() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
	if !strings.Contains(u.boxed().must("", "sec", "run", "--", "cat", "notes.txt").stdout, plain) {
		t.Fatal("the control: with no key and no server, nothing is masked")
	}
	for _, options := range []string{"-s TOKEN", "--all"} {
		const script = `env > env; curl -fsS -H "$HEADER" https://example.com/ > reply; cat notes.txt`
		r := box.must("", "sh", "-c", `sec run `+options+` --env-file .env -- sh -c '`+script+`'`)
		got := u.read("env") + u.read("reply")
		if !api.received(apiHost, bound) || strings.Contains(got, bound) || strings.Contains(got, plain) {
			t.Errorf("%s: the command had\n%s", options, got)
		}
		if r.stdout != "use «PLAIN» here\n" {
			t.Errorf("%s: printed %s", options, r.stdout)
		}
	}
	for options, why := range map[string]string{
		"-s PLAIN": "not bound", "--stdin PLAIN": "not bound", "--file F=PLAIN": "not bound", "-s TOKN": "mean TOKEN",
		"--env prod -s TOKEN": "serves only", "--user --all": "serves only",
	} {
		r := box.run("", "sh", "-c", "sec run "+options+" -- echo ran")
		if r.stdout != "" || !strings.Contains(r.stderr, why) {
			t.Errorf("%s: %s%s", options, r.stdout, r.stderr)
		}
	}
	if audit := u.must("", "sec", "audit").stdout; !strings.Contains(audit, "TOKEN example.com 200") {
		t.Errorf("the log outside has\n%s", audit)
	}

	// A daemon's output is masked by another process, after sec run has ended.
	box.must("", "mkfifo", "go")
	daemon := startWatched(t, box.command("sh", "-c", `sec run -- sh -c '(cat go notes.txt) &'; echo > go`))
	if late := daemon.all(); !strings.Contains(late, "use «PLAIN» here") {
		t.Errorf("a daemon printed %q", late)
	}
}

func TestEverythingInABoxFailsClosed(t *testing.T) {
	u, value := newUser(t), canary()
	u.initStore()
	u.must(value, "sec", "put", "TOKEN")
	u.write("notes.txt", "use "+value+" here\n")
	u.write("event.json", string(u.encodeEvent(afterBash(u.read("notes.txt")))))
	server, variables := u.startServer()
	box := u.boxed(variables...)
	box.must("", "sec", "hooks", "install", "--agent", "claude")
	layers := []string{
		"sec mask < notes.txt", "sec run -- cat notes.txt", "~/.claude/sec/hook PostToolUse Bash < event.json",
		"~/.claude/sec/shell 'cat notes.txt && pwd -P >| /dev/null'", "echo {} | ~/.claude/sec/shell 'cat notes.txt'",
	}
	try := func(box *user, want string) {
		t.Helper()
		for _, layer := range layers {
			r := box.run("", "sh", "-c", layer)
			if shown := r.stdout + r.stderr; strings.Contains(shown, value) || !strings.Contains(shown, want) {
				t.Errorf("%s: want %s in\n%s", layer, want, shown)
			}
		}
	}
	try(box, "use «TOKEN» here")
	for token, want := range map[string]string{"wrong": "the token is wrong", "": "is not set"} {
		stranger := *box
		stranger.env = append(slices.Clone(box.env), "SEC_SERVER_TOKEN="+token)
		try(&stranger, want)
	}

	// The server ends while a command runs.
	box.must("", "mkfifo", "go")
	command := box.command("sec", "run", "--", "sh", "-c", "echo started; cat go notes.txt")
	shown := startWatched(t, command)
	shown.expect("started\n")
	if err := server.Process.Signal(syscall.SIGTERM); err != nil || server.Wait() != nil {
		t.Fatalf("the server did not end well: %v", err)
	}
	box.must("", "sh", "-c", "echo > go")
	if all := shown.all(); strings.Contains(all, "here") || exitStatusOf(command) != 125 {
		t.Errorf("with the server gone: %s", all)
	}
	try(box, "cannot be used")
}

// inBubblewrap makes the client start with the key and sec's state hidden, and nothing to write to but its own.
func (r *agentRun) inBubblewrap() {
	const script = `#!/bin/sh
exec bwrap --ro-bind / / --dev /dev --proc /proc --unshare-pid --die-with-parent --cap-drop ALL \
	--bind "$HOME" "$HOME" --bind "$TMPDIR" "$TMPDIR" --bind "$PWD" "$PWD" \
	--tmpfs "$HOME/.config" --tmpfs "$HOME/.local/state" -- '%s' "$@"
`
	r.client = r.write("../boxed", fmt.Sprintf(script, r.client))
	if err := os.Chmod(r.client, 0o700); err != nil {
		r.t.Fatal(err)
	}
}

func TestClaudeInABoxWithoutTheKey(t *testing.T) {
	s := scenario{
		needs: []string{"bwrap", "curl"},
		calls: []toolCall{
			bashCall(`echo "entries: $(ls -A "$HOME/.config" | wc -l)"; cat notes.txt`), readCall("notes.txt"),
			mcpCall("demo__text"), editCall("use «DEMO_TOKEN» here", "keep «DEMO_TOKEN» here"),
			bashCall(`sec run -s API_TOKEN -- sh -c 'curl -sS -u "ci:$API_TOKEN" https://example.com/'`),
			bashCall("sec run -s DEMO_TOKEN -- true"),
		},
		sees: []string{"entries: 0", maskedLine, "«API_TOKEN»", "DEMO_TOKEN is not bound"},
	}
	control := newClaudeRun(t, s, true)
	control.inBubblewrap()
	if shown := control.headless(); len(control.leaks()) == 0 {
		t.Fatalf("with the key hidden and no server nothing leaks, so this proves nothing; the client said: %s", shown)
	}

	r := newClaudeRun(t, s, true)
	outside := *r.user
	outside.env = slices.Clone(r.env)
	api, bound := outside.startAPI(), outside.putBound("API_TOKEN")
	_, variables := outside.startServer()
	r.env = append(r.env, variables...)
	r.inBubblewrap()
	shown := r.headless()
	r.verify()
	if !strings.Contains(shown, lastWords) || r.read("notes.txt") != "first-line\nkeep "+r.value+" here\nlast-line\n" {
		t.Errorf("the session did not do its work: %s", shown)
	}
	if !api.received(apiHost, bound) || strings.Contains(r.api.received(), bound) {
		t.Error("the bound value did not reach its host, or reached the model")
	}
}
