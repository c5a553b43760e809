package probes

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A wrappedShell is a program under `sec wrap`, in whose place the test sends requests.
type wrappedShell struct {
	*user
	// url is the filter's, and direct the model's, which answers with the request's body unless it is quiet.
	url, direct string
}

func startWrapped(u *user, quiet bool) *wrappedShell {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !quiet {
			_, _ = w.Write(body)
		}
	}))
	u.t.Cleanup(model.Close)
	cmd := u.command("sec", "wrap", "--", "sh", "-c", `echo "$OPENAI_BASE_URL"; read end`)
	cmd.Env = append(cmd.Env, "OPENAI_BASE_URL="+model.URL)
	end, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() {
		end.Close()
		_ = cmd.Wait()
		u.awaitNoFilter()
	})
	url, _ := bufio.NewReader(out).ReadString('\n')
	return &wrappedShell{u, strings.TrimSpace(url), model.URL}
}

func (u *user) awaitNoFilter() {
	eventually(u.t, func() (bool, string) {
		left, _ := os.ReadDir(filepath.Join(u.home, ".local/state/sec/wraps"))
		return len(left) == 0, "a filter outlives its agent"
	})
}

func (w *wrappedShell) post(url, body string) string {
	w.t.Helper()
	reply, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return string(text)
}

func history(texts ...string) string {
	var messages []jsonObject
	for _, text := range texts {
		messages = append(messages, jsonObject{"role": "user", "content": text})
	}
	body, _ := json.Marshal(jsonObject{"messages": messages})
	return string(body)
}

func TestWrapFollowsTheStoresAndKeepsItsHistory(t *testing.T) {
	t.Parallel()
	u, token := userWithToken(t)
	w, later, bare := startWrapped(u, false), canary()[4:], canary()[4:]
	if !strings.Contains(w.post(w.direct, history(token)), token) {
		t.Fatal("the model does not show what it gets")
	}
	expect := func(when string, texts []string, want ...string) {
		t.Helper()
		if got := w.post(w.url, history(texts...)); got != history(want...) {
			t.Fatalf("%s the model got %s", when, got)
		}
	}
	texts := []string{"a " + token, "b " + later, "c " + bare}
	expect("at first", texts, "a «TOKEN»", texts[1], texts[2])

	got := w.post(w.url, history("d "+bare, "API_SECRET="+bare))
	_, caught, _ := strings.Cut(got, "API_SECRET=«")
	caught, _, _ = strings.Cut(caught, "»")
	if caught == "" || strings.Contains(got, bare) {
		t.Fatalf("a value with a telling name, and again without: %s", got)
	}
	texts = append(texts, "d "+bare)
	expect("after a catch", texts, "a «TOKEN»", texts[1], texts[2], "d «"+caught+"»")

	u.must(later, "sec", "put", "LATER")
	u.must("", "sec", "put", "KEPT", "--from", caught)
	u.must("", "sec", "rm", "--forget", "--force", "TOKEN")
	expect("after a put", texts, "a «TOKEN»", "b «LATER»", "c «KEPT»", "d «"+caught+"»")

	if audit := u.must("", "sec", "audit").stdout; !strings.Contains(audit, "LATER") || strings.Contains(audit, later) {
		t.Errorf("the audit log has %s", audit)
	}
	u.write("sec.sops.yaml", "damaged: [")
	if got := w.post(w.url, history(later)); !strings.Contains(got, "the request was not sent") {
		t.Errorf("with a damaged store: %s", got)
	}
}

func TestWrapIsTheAgentsOwnProcess(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	defer u.awaitNoFilter()
	if got := u.run("in", "sec", "wrap", "--", "sh", "-c", "cat; exit 7"); got != (result{stdout: "in", status: 7}) {
		t.Errorf("got %+v", got)
	}
	if got := u.run("", "sec", "wrap", "--", "no-such-agent"); got.status != 127 {
		t.Errorf("got %+v", got)
	}
	killed := u.command("sec", "wrap", "--", "sh", "-c", "echo $$; kill $$")
	pid, _ := killed.Output()
	signal := killed.ProcessState.Sys().(syscall.WaitStatus).Signal()
	if string(pid) != fmt.Sprintln(killed.Process.Pid) || signal != syscall.SIGTERM {
		t.Errorf("process %d was %s, and ended by %v", killed.Process.Pid, pid, signal)
	}
}

func TestWrapsFilterOutlastsTheTerminalsSignals(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	defer u.awaitNoFilter()
	u.write("agent", `trap 'echo interrupted' INT; trap 'echo continued' CONT; echo started
`+awaitFile("go")+`
curl -s --noproxy '*' -d 'not JSON' "$OPENAI_BASE_URL"`)
	c := startInteractiveShell(u)
	c.enter("OPENAI_BASE_URL=http://127.0.0.1:9 sec wrap -- bash --posix agent")
	c.expect("started")
	c.press("\x1a")
	c.expect("Stopped")
	c.expect("ready> ")
	c.enter("fg")
	c.expect("continued")
	c.press("\x03")
	c.expect("interrupted")
	u.write("go", "")
	c.expect("the request was not sent")
	c.expect("ready> ")
}

// BenchmarkWrap times a request through the filter against one without. In a
// conversation only the last message is new; after a resume all of them are.
func BenchmarkWrap(b *testing.B) {
	const messageSize = 2 << 10
	forEachStore(b, "request", benchStores([]int{20}), func(b *testing.B, u *user, values []string) {
		w, text := startWrapped(u, true), string(u.writeCorpus("go", 1<<20, values))
		for _, c := range []struct {
			name     string
			messages int
			resumed  bool
		}{{"2KB", 1, false}, {"1MB", 500, false}, {"1MB-resumed", 500, true}} {
			b.Run(c.name, func(b *testing.B) {
				texts := make([]string, c.messages)
				for i := range texts {
					texts[i] = "TURN " + text[i*messageSize:][:messageSize]
				}
				texts[0] += values[0]
				body, turn, changed := history(texts...), 0, 1
				if c.resumed {
					changed = -1
				}
				to := func(url string) contender {
					return func() {
						turn++
						if said := w.post(url, strings.Replace(body, "TURN", fmt.Sprint(turn), changed)); said != "" {
							b.Fatal(said)
						}
					}
				}
				race(b, to(w.url), to(w.direct))
			})
		}
	})
}

func TestWrapReachesAnAgentThatAProgramStarts(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	defer u.awaitNoFilter()
	u.write("../.codex/config.toml", "[model_providers.own]\nbase_url = 'http://127.0.0.1:9/v1'\n")
	u.write("../.claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9/own"}}`)
	u.write("opencode.json", `{"provider": {"own": {"options": {"baseURL": "http://127.0.0.1:9/v1"}}}}`)
	var bin string
	for name, script := range map[string]string{
		"codex": `echo "$@" "[$OPENAI_API_BASE]"`, "claude": `cat "$2"`, "opencode": `echo "$OPENCODE_CONFIG_CONTENT"`,
		"start": `exec "$(dirname "$0")/opencode"`, "by-path": "exec ./bin/codex",
	} {
		path := u.write("bin/"+name, "#!/bin/sh\n"+script+"\n")
		if err := os.Chmod(path, 0o700); err != nil {
			t.Fatal(err)
		}
		bin = filepath.Dir(path)
	}
	if err := os.Symlink("codex", filepath.Join(bin, "assistant")); err != nil {
		t.Fatal(err)
	}
	const redirected = `own.base_url="http://127.0.0.1:`
	for line, want := range map[string]string{
		`sh -c 'cd /; codex exec'`: redirected,
		`sh -c 'codex exec'`:       "exec []", // nothing of the outer filter is left
		`sh -c claude`:             `"ANTHROPIC_BASE_URL":"http://127.0.0.1:`,
		`assistant`:                redirected,
		`start`:                    `"own":{"options":{"baseURL":"http://127.0.0.1:`,
		`by-path`:                  "starts Codex by its path",
		`true`:                     "Codex is filtered only if",
		// As npm starts a script.
		`sh -c 'PATH=$PWD/bin:$PATH "$npm_config_script_shell" -c codex'`: redirected,
	} {
		got := u.run("", "sh", "-c", `PATH=$0:$PATH; sec wrap -- `+line, bin)
		if !strings.Contains(got.stdout+got.stderr, want) || strings.Contains(got.stdout, ":9/") {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}
