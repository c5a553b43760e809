package guard_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

// buildEnv is the environment before TestMain clears it, in which go finds its caches.
var buildEnv = os.Environ()

func TestMain(m *testing.M) { testhome.Main(m) }

const (
	value = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"

	callEvent   = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`
	resultEvent = `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"` + value + `"}}`
	promptEvent = `{"hook_event_name":"UserPromptSubmit","prompt":"` + value + `"}`

	decisionPath = "hookSpecificOutput.permissionDecision"
	stdoutPath   = "hookSpecificOutput.updatedToolOutput.stdout"
)

func secsCheck() guard.Check {
	policy := func(project, dir string) rules.Policy {
		return agent.Policy([]agent.Agent{claude.Agent{}}, project, dir)
	}
	return protect.Guard{Policy: policy}.Check
}

// The stores bring in the SDKs of three clouds, which a check of one's own should not have to link.
func TestACheckOfOnesOwnLinksNoStore(t *testing.T) {
	linksStore := func(pkg string) bool {
		cmd := exec.Command("go", "list", "-deps", pkg)
		cmd.Env = buildEnv
		deps, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(deps), "sec/store\n") || strings.Contains(string(deps), "getsops")
	}
	for pkg, want := range map[string]bool{
		".": false, "./agent": false, "./claude": false, "./protect": true,
		"./codex": false, "./copilot": false, "./gemini": false, "./opencode": false,
	} {
		if got := linksStore(pkg); got != want {
			t.Errorf("%s links a store: %v", pkg, got)
		}
	}
}

func run(t *testing.T, hook guard.Hook, in io.Reader) gjson.Result {
	t.Helper()
	var out bytes.Buffer
	hook.Client = claude.Client{}
	if err := hook.Run(in, &out); err != nil {
		t.Fatal(err)
	}
	if out.Len() > 0 && !gjson.ValidBytes(out.Bytes()) || strings.Contains(out.String(), value) {
		t.Fatalf("bad reply: %s", &out)
	}
	return gjson.Parse(out.String())
}

func records(t *testing.T) (all []guard.Record) {
	t.Helper()
	if damaged, err := guard.ReadAudit(func(r guard.Record) { all = append(all, r) }); err != nil || damaged > 0 {
		t.Fatalf("%d damaged lines, %v", damaged, err)
	}
	return all
}

func lastRecord(t *testing.T) guard.Record {
	t.Helper()
	all := records(t)
	return all[len(all)-1]
}

func TestFailuresByRole(t *testing.T) {
	faults := map[string]guard.Check{
		"check": func(context.Context, *guard.Event) (guard.Reply, error) {
			return guard.Reply{}, errors.New("broken")
		},
		"panic": func(context.Context, *guard.Event) (guard.Reply, error) { panic(value) },
		"deadline": func(context.Context, *guard.Event) (guard.Reply, error) {
			time.Sleep(time.Minute)
			return guard.Reply{}, nil
		},
	}
	for cause, check := range faults {
		for _, role := range []guard.Role{guard.Protecting, guard.Validating, guard.Logging} {
			testhome.New(t)
			var call, prompt, result gjson.Result
			synctest.Test(t, func(t *testing.T) {
				answer := func(event string) gjson.Result {
					return run(t, guard.Hook{Check: check, Role: role}, strings.NewReader(event))
				}
				call, prompt, result = answer(callEvent), answer(promptEvent), answer(resultEvent)
				time.Sleep(time.Hour) // for the checks that overran to end
			})
			refused := call.Get(decisionPath).Str == "deny" && prompt.Get("decision").Str == "block"
			if refused != (role != guard.Logging) {
				t.Errorf("%s, role %d: the call got %s, and the prompt %s", cause, role, call, prompt)
			}
			if got := strings.Contains(result.Get(stdoutPath).Str, "withheld"); got != (role == guard.Protecting) {
				t.Errorf("%s, role %d: the result got %s", cause, role, result)
			}
			if !strings.Contains(result.Get("systemMessage").Str, "touch "+guard.OffFile()) {
				t.Errorf("%s, role %d: the person is not told the way out: %s", cause, role, result)
			}
			if last := lastRecord(t); len(records(t)) != 3 || last.Outcome != guard.Failed || last.Cause != cause {
				t.Errorf("%s, role %d: audited as %v", cause, role, records(t))
			}
		}
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(b)
	}
	return len(p), nil
}

func TestBadInput(t *testing.T) {
	testhome.New(t)
	hook := guard.Hook{Client: claude.Client{}, Check: secsCheck(), Deadline: time.Minute}
	for _, input := range []string{"", "null", "[]", "{}", "not JSON " + value, `{"hook_event_name": 7}`} {
		if err := hook.Run(strings.NewReader(input), io.Discard); err == nil || strings.Contains(err.Error(), value) {
			t.Errorf("%q: %v", input, err)
		}
	}
	for _, input := range []string{
		callEvent[:len(callEvent)-4], strings.Replace(callEvent, `"ls"`, `["env"]`, 1),
		`{"hook_event_name":"PreToolUse","tool_name":"Bash"}`,
		`{"hook_event_name":"PreToolUse","tool_name":"New"}`,
		`{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"path":".env"}}`,
	} {
		if reply := run(t, hook, strings.NewReader(input)); reply.Get(decisionPath).Str != "deny" {
			t.Errorf("%s got %s", input, reply)
		}
	}
	start := resultEvent[:len(resultEvent)-3]
	for name, in := range map[string]io.Reader{
		"cut short": strings.NewReader(start),
		"too deep":  strings.NewReader(start + `","a":` + strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + "}}"),
		"too large": io.MultiReader(strings.NewReader(start), io.LimitReader(endless('x'), guard.MaxInput),
			strings.NewReader(`"}}`)),
	} {
		if name == "too large" && testing.Short() {
			continue
		}
		reply := run(t, hook, in)
		if !strings.Contains(reply.Get(stdoutPath).Str, "withheld") || lastRecord(t).Cause != "input" {
			t.Errorf("%s got %s", name, reply)
		}
	}
}

func TestInputThatNeverEnds(t *testing.T) {
	testhome.New(t)
	synctest.Test(t, func(t *testing.T) {
		in, w := io.Pipe()
		defer w.Close()
		hook := guard.Hook{Client: claude.Client{}, Check: secsCheck()}
		if err := hook.Run(in, io.Discard); err == nil || lastRecord(t).Cause != "deadline" {
			t.Errorf("got %v, and %v", err, records(t))
		}
	})
}

func TestBypass(t *testing.T) {
	testhome.New(t)
	t.Setenv("DEMO_TOKEN", value)
	hook := guard.Hook{Check: secsCheck()}
	expect := func(state, decision string, outcome guard.Outcome, masks bool) {
		t.Helper()
		reply := run(t, hook, strings.NewReader(strings.Replace(callEvent, `"ls"`, `"printenv"`, 1)))
		if reply.Get(decisionPath).Str != decision || lastRecord(t).Outcome != outcome {
			t.Errorf("%s: the call got %s, audited as %v", state, reply, lastRecord(t))
		}
		if reply := run(t, hook, strings.NewReader(resultEvent)); reply.Get(stdoutPath).Exists() != masks {
			t.Errorf("%s: the result got %s", state, reply)
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	expect("at first", "deny", guard.Found, true)
	must(guard.Lift(time.Now().Add(time.Hour)))
	expect("lifted", "", guard.Bypassed, true)
	must(guard.Lift(time.Now().Add(-time.Second)))
	expect("expired", "deny", guard.Found, true)
	must(os.WriteFile(guard.LiftFile(), nil, 0o600))
	expect("an empty file", "deny", guard.Found, true)
	must(guard.SwitchOff())
	expect("off", "", guard.Bypassed, false)
	must(guard.Revoke())
	expect("revoked", "deny", guard.Found, true)

	reply := run(t, hook, strings.NewReader(strings.Replace(callEvent, `"ls"`, `"SEC_BYPASS=1 printenv"`, 1)))
	if reply.Get(decisionPath).Str != "ask" || lastRecord(t).Outcome != guard.Bypassed {
		t.Errorf("SEC_BYPASS=1 got %s, audited as %v", reply, lastRecord(t))
	}
	must(protect.AuditBypass("revoked", "rotating "+value, t.TempDir()))
	if note := lastRecord(t).Note; note != "revoked: rotating «DEMO_TOKEN»" {
		t.Errorf("the reason is audited as %q", note)
	}
}
