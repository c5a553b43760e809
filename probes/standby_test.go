package probes

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sec/sec/internal/files"
)

// notingStarts has an agent's hook script list in ~/starts each event for which it starts sec.
func notingStarts(agent string) string {
	return `h=~/.` + agent + `/sec/hook
s=$(sed 's|^run_sec() {|& echo "$1" >>~/starts;|' "$h"); printf '%s\n' "$s" > "$h"
`
}

// A hooked user plays a client, whose hook script has a standby.
type hooked struct {
	*user
	agent, value string
	shell        []string
	// client is the process that the script takes for the client.
	client *os.Process
}

// withStandby runs a test under what /bin/sh is on Debian and on macOS, once the standby answers.
func withStandby(t *testing.T, agent string, test func(t *testing.T, h *hooked)) {
	t.Parallel()
	needProgram(t, "pgrep")
	for _, shell := range [][]string{{"/bin/sh"}, {"bash", "--posix"}} {
		t.Run(filepath.Base(shell[0]), func(t *testing.T) {
			t.Parallel()
			h := &hooked{user: newUser(t), agent: agent, value: canary(), shell: shell}
			client := h.command("sleep", "600")
			if err := client.Start(); err != nil {
				t.Fatal(err)
			}
			go func() { _ = client.Wait() }()
			h.client = client.Process
			t.Cleanup(func() { _ = h.client.Kill() })
			h.env = append(h.env, "SEC_CLIENT="+strconv.Itoa(h.client.Pid), "EMPTY=", "odd.name=1",
				"ODD=it's \"a\" \\ $(line) `and` ~\n\tanother é\x01\x7f", "PATH="+h.home+"/bin:/usr/bin:/bin")
			h.must(h.value, "/bin/sh", "-ec", `mkdir ~/bin; cp "$0" ~/bin; git init -q; sec init; sec put DEMO_TOKEN
				sec hooks install --agent `+agent+"\n"+notingStarts(agent), secPath)
			h.awaitStandby()
			test(t, h)
		})
	}
}

// hook returns the script's reply, and whether that started sec.
func (h *hooked) hook(name string, event benchEvent) (reply string, started bool) {
	h.t.Helper()
	for range 100 { // the standby ends the last script's turn just after that has exited
		if folders := h.folders(); len(folders) == 0 || !files.Exists(folders[0]+"/turn") {
			break
		}
		time.Sleep(time.Millisecond)
	}
	before, _ := os.ReadFile(h.home + "/starts")
	argv := append(h.shell[:len(h.shell):len(h.shell)], h.home+"/."+h.agent+"/sec/hook", name)
	reply = h.must(string(h.encodeEvent(event)), argv...).stdout
	after, _ := os.ReadFile(h.home + "/starts")
	return reply, len(after) > len(before)
}

func (h *hooked) result(text string) (reply string, started bool) {
	h.t.Helper()
	if h.agent == "copilot" {
		return h.hook("postToolUse", benchEvent{"toolName": "view", "toolResult": benchEvent{"textResultForLlm": text}})
	}
	return h.hook("PostToolUse", afterBash(text))
}

func (h *hooked) awaitStandby() {
	h.t.Helper()
	eventually(h.t, func() (bool, string) {
		reply, started := h.result("plain words, é «» \x7f")
		return reply == "" && !started, "no standby answers: " + reply
	})
}

// masks fails the test unless a result with the value comes back with that marker.
func (h *hooked) masks(value, marker string) {
	h.t.Helper()
	if reply, _ := h.result("use " + value + " here"); !strings.Contains(reply, "use "+marker+" here") {
		h.t.Errorf("want %s, got %.300q", marker, reply)
	}
}

func (h *hooked) folders() []string {
	name := fmt.Sprintf("/sec-standby-%s-*.%d", h.agent, h.client.Pid)
	shared, _ := filepath.Glob("/dev/shm" + name)
	own, _ := filepath.Glob(h.home + "/.local/state/sec" + name)
	return append(shared, own...)
}

func (h *hooked) signalStandby(signal syscall.Signal) (pid int) {
	h.t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(h.must("", "pgrep", "-f", h.home+"/bin/sec .* standby$").stdout))
	if err != nil || syscall.Kill(pid, signal) != nil {
		h.t.Fatalf("no standby got the signal: %v", err)
	}
	return pid
}

func (h *hooked) awaitEnd() {
	h.t.Helper()
	eventually(h.t, func() (bool, string) {
		running := h.run("", "pgrep", "-f", h.home+"/bin/sec .* standby$").stdout
		return running == "" && len(h.folders()) == 0, fmt.Sprint("still there: ", running, h.folders())
	})
}

func TestStandbyAnswersOnlyWhatIsClear(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		audited := func() int { return strings.Count(h.must("", "sec", "audit").stdout, "\n") }
		before := audited()
		if reply, started := h.hook("PreToolUse", beforeBash()); reply != "" || started {
			t.Errorf("a clear call: got %q, started %v", reply, started)
		}
		risky := beforeBash()
		risky["tool_input"] = benchEvent{"command": "cat ~/.config/sops/age/keys.txt"}
		if reply, started := h.hook("PreToolUse", risky); !strings.Contains(reply, `"deny"`) || !started {
			t.Errorf("a risky call: got %q, started %v", reply, started)
		}
		h.masks(h.value, "«DEMO_TOKEN»")
		if got := audited() - before; got != 3 {
			t.Errorf("three events left %d records", got)
		}
		for _, size := range []int{60 << 10, 250 << 10, 3 << 20} {
			filler := strings.Repeat("é %s \\n\n", size/12)
			if reply, _ := h.result(filler + h.value); !strings.Contains(reply, `\n«DEMO_TOKEN»`) {
				t.Errorf("after %d bytes: got %.100q", size, reply)
			}
			if reply, _ := h.result(filler); reply != "" {
				t.Errorf("%d clear bytes: got %.100q", size, reply)
			}
		}
		if _, started := h.result("plain"); started {
			t.Error("the standby did not outlast what was not clear")
		}
	})
}

// A client whose write fails does not read the reply.
func TestStandbyLetsTheClientFinishItsEvent(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		event := strings.TrimSpace(string(h.encodeEvent(beforeBash())))
		const slowly = `event=$1; shift
			{ for piece in '{' ' ' ' ' "${event#?}"; do printf %s "$piece"; sleep 0.2; done
				echo && touch ~/written; } |
			"$@" ~/.codex/sec/hook PreToolUse`
		h.must("", append([]string{"/bin/sh", "-c", slowly, "client", event}, h.shell...)...)
		if !files.Exists(h.home + "/written") {
			t.Error("the script ended before the event did")
		}
	})
}

// Each text is first clear to the standby, which is the control.
func TestStandbyKnowsWhatANewSecWould(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		clearUntil := func(marker string, change func(value string)) {
			value := strings.TrimPrefix(canary(), "tok_")
			h.awaitStandby()
			if reply, started := h.result("use " + value + " here"); reply != "" || started {
				t.Fatalf("before %s: got %q, started %v", marker, reply, started)
			}
			change(value)
			h.masks(value, marker)
		}
		clearUntil("«LATER»", func(value string) { h.must(value, "sec", "put", "LATER") })
		clearUntil("«MAILER_API_KEY»", func(value string) { h.env = append(h.env, "MAILER_API_KEY="+value) })
		clearUntil("«MAILER_API_KEY»", func(value string) { h.env = append(h.env, "MAILER_API_KEY="+value) })

		for name, script := range map[string]string{
			"a damaged store": `cp sec.sops.yaml ~/whole; echo '<<<' > sec.sops.yaml`,
			"no program":      `cp sec.sops.yaml ~/whole; rm ~/bin/sec`,
			"a broken one":    `cp sec.sops.yaml ~/whole; rm ~/bin/sec; echo 'exit 1' > ~/bin/sec; chmod +x ~/bin/sec`,
		} {
			h.awaitStandby()
			h.must("", "/bin/sh", "-ec", script)
			if reply, _ := h.result("plain"); !strings.Contains(reply, "withheld") {
				t.Errorf("with %s: got %q", name, reply)
			}
			h.must("", "/bin/sh", "-ec", `cp ~/whole sec.sops.yaml; rm -f ~/bin/sec; cp "$0" ~/bin`, secPath)
		}
	})
}

func TestStandbyKeepsEventsApart(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		before := strings.Count(h.read("../starts"), "\n")
		var calls sync.WaitGroup
		for range 4 {
			calls.Go(func() {
				for range 10 {
					h.masks(h.value, "«DEMO_TOKEN»")
					if reply, _ := h.result("plain"); reply != "" {
						t.Errorf("a clear result: got %q", reply)
					}
				}
			})
		}
		calls.Wait()
		// Each event with the value starts sec, and so does one that finds the turn taken.
		if starts := strings.Count(h.read("../starts"), "\n") - before; starts < 40 || starts == 80 {
			t.Errorf("80 events, half of them clear, started sec %d times", starts)
		}
	})
}

func TestStandbyPassesOnANoticeAndARewrite(t *testing.T) {
	withStandby(t, "copilot", func(t *testing.T, h *hooked) {
		bash := func(command string) benchEvent {
			return benchEvent{"sessionId": "one", "toolName": "bash", "toolArgs": benchEvent{"command": command}}
		}
		call := bash(`echo '%s \n'`)
		want := h.must(string(h.encodeEvent(call)), "sec", "hooks", "run", "--agent", "copilot", "preToolUse").stdout
		if reply, started := h.hook("preToolUse", call); reply != want || want == "" || started {
			t.Errorf("got %q, want %q, started %v", reply, want, started)
		}
		h.write(".sec.yaml", "rules:\n  disable: [no-such-rule]\n")
		h.write(".sec.yaml", "rules:\n  disable: [no-such-rule]\n")
		for session, first := range map[string]benchEvent{"refused": bash("sec bypass --for 1h"), "clear": call} {
			for i, event := range []benchEvent{first, call} {
				event["sessionId"] = session
				reply, _ := h.hook("preToolUse", event)
				if noticed := strings.Contains(reply, "ignored in the settings"); noticed != (i == 0) {
					t.Errorf("a notice belongs with a session's first event; in %q, %d got %q", session, i, reply)
				}
			}
		}
	})
}

func TestStandbyIsOutOfTheWayOfOtherPrograms(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		folder := h.folders()[0]
		if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o300 {
			t.Errorf("its folder can be listed: %v, %v", info, err)
		}
		if pipes := h.run("", "find", filepath.Dir(h.home), "-type", "p").stdout; pipes != "" {
			t.Errorf("a search of the home and temporary folders meets %s", pipes)
		}
		h.signalStandby(syscall.SIGTERM)
		h.awaitEnd()

		// Whoever reads a pipe that the client had inherited sees it end with the script.
		h.shell = append([]string{"/bin/sh", "-c", `"$@" 9>&1 >/dev/null | cat`, "sh"}, h.shell...)
		h.result("plain")
		h.signalStandby(0)
	})
}

func TestStandbyThatCannotServeIsNotStartedAgain(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		standbys := map[int]bool{}
		for i := range 6 {
			h.env = append(h.env, fmt.Sprint("EACH_TIME=", i))
			if reply, started := h.result("plain"); reply != "" || !started {
				t.Fatalf("got %q, started %v", reply, started)
			}
			standbys[h.signalStandby(0)] = true
		}
		if len(standbys) != 1 {
			t.Errorf("six events started %d standbys", len(standbys))
		}
	})
}

func TestStandbyThatFailsCostsNoEvent(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		for name, mishap := range map[string]func(folder string){
			"is killed":             func(string) { h.signalStandby(syscall.SIGKILL) },
			"loses its folder":      func(folder string) { os.RemoveAll(folder) },
			"loses a pipe":          func(folder string) { os.Remove(folder + "/answers") },
			"has a turn left taken": func(folder string) { h.must("", "touch", folder+"/turn") },
			"is sent half a question": func(folder string) {
				h.must("", "/bin/sh", "-c", `printf '1\0PostToolUse\0' > "$0/questions"`, folder)
			},
		} {
			mishap(h.folders()[0])
			h.masks(h.value, "«DEMO_TOKEN»")
			if reply, _ := h.result("plain"); reply != "" {
				t.Errorf("when it %s: got %q", name, reply)
			}
			h.awaitStandby()
		}
		_ = h.client.Kill()
		h.awaitEnd()
	})
}

func TestStandbyThatIsStoppedWithholdsOneEvent(t *testing.T) {
	withStandby(t, "codex", func(t *testing.T, h *hooked) {
		stopped := h.signalStandby(syscall.SIGSTOP)
		if reply, _ := h.result(h.value); !strings.Contains(reply, "withheld") {
			t.Errorf("got %q", reply)
		}
		h.masks(h.value, "«DEMO_TOKEN»")
		_ = syscall.Kill(stopped, syscall.SIGCONT)
		h.awaitEnd()
	})
}

func TestRealClientsHooksAskTheStandby(t *testing.T) {
	for _, c := range []struct {
		driver
		shell func(command string) toolCall
	}{
		{codexCLI, codexShell}, {geminiCLI, geminiShell},
		{copilotCLI, func(command string) toolCall { return copilotShell(command) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			const clear = 8
			s := scenario{then: notingStarts(c.name), sees: []string{"42 ran", "DEMO_TOKEN"}}
			for i := range clear {
				s.calls = append(s.calls, c.shell(fmt.Sprintf("echo $((35 + %d)) ran", i)))
			}
			s.calls = append(s.calls, c.shell("cat notes.txt"))
			r := c.newRun(t, s, true)
			r.headless()
			r.verify()
			// On a busy machine a standby may lose patience now and then.
			if starts := r.read("../home/starts"); strings.Count(starts, "Tool") >= clear {
				t.Errorf("%d clear calls started sec for:\n%s", clear, starts)
			}
		})
	}
}
