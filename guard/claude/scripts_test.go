package claude

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/testhome"
)

// withStub installs the scripts, below an awkward path, for a sec that is the given shell code. "" is a missing one.
func withStub(t *testing.T, stub string) agent.Site {
	t.Helper()
	home := filepath.Join(testhome.New(t), `it's "$a" home`)
	t.Setenv("HOME", home)
	t.Setenv("PATH", "/usr/bin:/bin")
	site, binary := userSite(), filepath.Join(home, "sec")
	if stub != "" {
		write(t, binary, "#!/bin/bash\n"+stub)
	} else if _, err := exec.LookPath("sec"); err == nil {
		t.Skip("this machine has a sec of its own")
	}
	writeScripts(t, site, binary, strings.NewReplacer("sec_seconds=10", "sec_seconds=1"))
	return site
}

func runScript(stdin string, argv ...string) (output string, status int) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// shells are what /bin/sh is on Debian and on macOS.
func shells() [][]string { return [][]string{{"/bin/sh"}, {"bash", "--posix"}} }

func TestHookScriptPassesOnlyAWholeReply(t *testing.T) {
	const whole = `{"a":{"b":"\n %s «"}}` + "\t\n"
	for stub, want := range map[string]string{"cat": whole, "cat >/dev/null": ""} {
		for _, shell := range shells() {
			got, status := runScript(whole, append(shell, withStub(t, stub).HookScript(), postToolUse, "Read")...)
			if got != want || status != 0 {
				t.Errorf("%v, %s: got %q, exit %d", shell, stub, got, status)
			}
		}
	}
	for _, stub := range []string{"", "exit 1", "echo " + value + " >&2; kill -SEGV $$", `echo '{"a":{}'`,
		"cat; exit 2", "echo usage"} {
		site := withStub(t, stub)
		for _, shell := range shells() {
			for args, path := range map[[2]string]string{
				{postToolUse, "Read"}: "hookSpecificOutput.updatedToolOutput.file.content",
				{postToolUse}:         "hookSpecificOutput.updatedToolOutput",
				{preToolUse}:          "hookSpecificOutput.permissionDecisionReason",
				{userPromptSubmit}:    "reason",
				{sessionStart}:        "systemMessage",
			} {
				got, status := runScript(whole, append(shell, site.HookScript(), args[0], args[1])...)
				text := gjson.Get(got, path).Str
				explained := strings.Contains(text, "withheld") &&
					strings.HasSuffix(text, "touch "+hint.Quote(guard.OffFile()))
				if status != 0 || !gjson.Valid(got) || !explained {
					t.Errorf("%v, %q, %v: got %q, exit %d", shell, stub, args, got, status)
				}
			}
		}
	}
}

func TestHookScriptWithholdsForAnEmptyBinary(t *testing.T) {
	site := withStub(t, ":")
	write(t, filepath.Join(os.Getenv("HOME"), "sec"), "")
	if got, _ := runScript("", site.HookScript(), postToolUse, "Bash"); !strings.Contains(got, "withheld") {
		t.Errorf("got %q", got)
	}
}

func TestHookScriptEndsAHangAndItsChildren(t *testing.T) {
	for _, shell := range shells() {
		site := withStub(t, `trap '' TERM; sleep 600 & echo $$ $! > "$HOME/pids"; wait`)
		got, _ := runScript("", append(shell, site.HookScript(), postToolUse, "Bash")...)
		if !gjson.Valid(got) || !strings.Contains(got, "withheld") {
			t.Errorf("%v: got %q", shell, got)
		}
		for field := range strings.FieldsSeq(read(t, filepath.Join(os.Getenv("HOME"), "pids"))) {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", field).Output()
			if strings.Contains(string(state), "S") {
				t.Errorf("%v: process %s lives on", shell, field)
				pid, _ := strconv.Atoi(field)
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}

const shellTail = " && pwd -P >| /dev/null"

func TestShellScriptTellsItsCallersApart(t *testing.T) {
	script := withStub(t, `echo "sec $1 $2"; shift 5; exec "$@"`).ShellScript()
	t.Setenv("odd.name", "kept")
	t.Setenv("SHELL", "bash")
	for _, c := range []struct{ clientPID, command, want string }{
		{strconv.Itoa(os.Getpid()), "printenv odd.name" + shellTail, "sec hooks shell\nkept\n"},
		{strconv.Itoa(os.Getpid()), "cat", "input"},
		{"", "printenv odd.name", "sec hooks server\nkept\n"},
		{"99999999", "cat", "sec hooks server\ninput"},
	} {
		t.Setenv("CLAUDE_PID", c.clientPID)
		if got, status := runScript("input", script, c.command); got != c.want || status != 0 {
			t.Errorf("%+v: got %q, exit %d", c, got, status)
		}
	}
}

func TestScriptsWithoutTheBinary(t *testing.T) {
	site := withStub(t, "")
	const event = `{"session_id":"s"}` + "\n"
	if got, status := runScript(event, site.ShellScript(), "cat; exit 2"); got != event || status != 2 {
		t.Errorf("someone else's hook: got %q, exit %d", got, status)
	}
	commands := []string{"echo ran" + shellTail, "echo ran"}
	for _, command := range commands {
		got, status := runScript(`{"jsonrpc":"2.0"}`, site.ShellScript(), command)
		if !strings.HasPrefix(got, "withheld") || status != 127 {
			t.Errorf("%s: got %q, exit %d", command, got, status)
		}
	}
	if err := guard.SwitchOff(); err != nil {
		t.Fatal(err)
	}
	for _, command := range commands {
		if got, status := runScript("", site.ShellScript(), command); got != "ran\n" || status != 0 {
			t.Errorf("switched off, %s: got %q, exit %d", command, got, status)
		}
	}
	for event, want := range map[string]string{preToolUse: "", postToolUse: "", userPromptSubmit: "",
		"module": "{}\n"} {
		if got, status := runScript("{}", site.HookScript(), event); got != want || status != 0 {
			t.Errorf("switched off, %s: got %q, exit %d", event, got, status)
		}
	}
}

func TestHookScriptStandsDownOnlyForItsOwnSessionsStandby(t *testing.T) {
	site := withStub(t, `cat >/dev/null; printf '{"ran":true}\t\n'`)
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CLAUDE_CODE_SESSION_ID", "mine")
	self, gone := strconv.Itoa(os.Getpid()), strconv.Itoa(ended.Process.Pid)
	own := "mine:" + self + ":" + self
	for _, c := range []struct {
		standby, event string
		runs           bool
	}{
		{own, preToolUse, false},
		{own, postToolUse, false},
		{own, userPromptSubmit, true},
		{own, sessionEnd, true},
		{"", postToolUse, true},
		{"other:" + self + ":" + self, postToolUse, true},
		{"mine:1:" + self, postToolUse, true},
		{"mine:" + self + ":" + gone, postToolUse, true},
		{"mine:undefined", postToolUse, true},
	} {
		t.Setenv(agent.StandbyVariable, c.standby)
		for _, shell := range shells() {
			got, status := runScript("{}", append(shell, site.HookScript(), c.event)...)
			if strings.Contains(got, "ran") != c.runs || status != 0 {
				t.Errorf("%v, %s with %q: got %q, exit %d", shell, c.event, c.standby, got, status)
			}
		}
	}
}
