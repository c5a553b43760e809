package copilot

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/internal/agenttest"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

const value = agenttest.Value

var (
	adapter     = agenttest.Adapter{Agent: Agent{}}
	read, write = testhome.Read, testhome.Write
)

// answer takes an event with no name for one that is sent to the hooks for Claude Code.
func answer(t *testing.T, name, event string) gjson.Result {
	t.Helper()
	client := adapter.Client(name)
	if name == "" {
		client = agent.Hosting(claude.Client{}, []agent.Agent{Agent{}})
	}
	reply := adapter.Reply(t, client, event)
	if strings.Contains(reply, value) {
		t.Fatal(reply)
	}
	return gjson.Parse(reply)
}

// testdata has events as Copilot CLI 1.0.102 sent them.
func TestRealEvents(t *testing.T) {
	agenttest.NewProject(t)
	for path, payload := range agenttest.Payloads(t) {
		name, _, _ := strings.Cut(path, "-")
		event := strings.ReplaceAll(payload, "{{VALUE}}", value)
		reply := answer(t, strings.TrimPrefix(name, "PascalCase"), event)
		masked := strings.Contains(reply.Get("modifiedResult.textResultForLlm").Str, "use «DEMO_TOKEN» here")
		if masked != strings.Contains(payload, "{{VALUE}}") || reply.Get("permissionDecision").Exists() {
			t.Errorf("%s: got %s", path, reply)
		}
	}
}

func TestCalls(t *testing.T) {
	agenttest.NewProject(t)
	const patch = `"*** Begin Patch\n*** Add File: a\n+x\n*** Add File: b\n+«DEMO_TOKEN»\n*** End Patch"`
	rerun := func(command string) string { return `{"command":` + string(agent.Quote(rerunLine()+command)) + `}` }
	for _, c := range []struct{ tool, args, rule string }{
		{"bash", `{"command":"printenv"}`, "dump-environment"},
		{"bash", rerun("printenv"), "dump-environment"},
		{"bash", `{"cmd":"ls"}`, guard.FailureRule},
		{"bash", `{"command":"SEC_RERUN= ~/.copilot/sec/rerun 'touch a'"}`, guard.FailureRule},
		{"apply_patch", patch, rules.MarkerWrittenBack},
		{"str_replace_editor", `{"command":"create","path":"a","file_text":"«DEMO_TOKEN»"}`, rules.MarkerWrittenBack},
		{"db-write", `{"text":"«DEMO_TOKEN»"}`, rules.MarkerWrittenBack},
		{"create", `{"path":"~/.copilot/hooks/sec.json","file_text":"{}"}`, "sec-"},
		{"create", `{"path":"~/.copilot/settings.json","file_text":"{\"disableAllHooks\":true}"}`, "sec-"},
	} {
		reply := answer(t, preToolUse, `{"toolName":"`+c.tool+`","toolArgs":`+c.args+`}`)
		if !strings.HasPrefix(reply.Get("permissionDecisionReason").Str, "sec: "+c.rule) {
			t.Errorf("%s %s: got %s", c.tool, c.args, reply)
		}
	}
	for _, args := range []string{`{"command":"ls"}`, rerun("ls")} {
		reply := answer(t, preToolUse, `{"toolName":"bash","toolArgs":`+args+`}`)
		if reply.Raw != `{"modifiedArgs":`+rerun("ls")+"}\t\n" {
			t.Errorf("%s: got %q", args, reply)
		}
	}
}

func TestWhatCannotBeReadIsHeldBack(t *testing.T) {
	testhome.New(t)
	for name, key := range map[string]string{
		postToolUse: "modifiedResult.textResultForLlm", promptSubmitted: "reason",
		promptTransformed: "modifiedTransformedPrompt", preToolUse: "permissionDecisionReason",
	} {
		reply := answer(t, name, `{"toolResult":{"text":"x"}}`)
		if !strings.Contains(reply.Get(key).Str, guard.Unchecked) {
			t.Errorf("%s: got %s", name, reply)
		}
	}
}

func TestLoadedInstructionsRefuseEveryPromptOfTheSession(t *testing.T) {
	agenttest.NewProject(t)
	path, event := filepath.Join(configDir(), "instructions", "a.instructions.md"), `{"sessionId":"s","prompt":"go"}`
	refused := func() bool { return answer(t, promptSubmitted, event).Get("decision").Str == "block" }
	write(t, path, value)
	first := refused()
	write(t, path, "clean")
	second := refused()
	answer(t, sessionStart, event)
	if third := refused(); !first || !second || third {
		t.Errorf("refused: %v, then %v, and after a new start %v", first, second, third)
	}
}

func TestUninstallRestoresTheServers(t *testing.T) {
	testhome.New(t)
	const saved = `{"mcpServers": {"a": {"command": "a"}, "b": {"url": "u"}}}`
	site, path := Agent{}.Site(""), serversFile(configDir())
	write(t, path, saved)
	adapter.Install(t, site)
	wrapped := read(t, path)
	if got := gjson.Get(wrapped, "mcpServers.a"); got.Get("command").Str != site.ShellScript() {
		t.Errorf("installed %s", wrapped)
	}
	adapter.Uninstall(t, site)
	restored := read(t, path)
	if left, _ := os.ReadDir(site.Dir); restored != saved || len(left) != 1 {
		t.Errorf("left %v, and %s", left, restored)
	}
}

func TestOnlyASessionWithoutTheExtensionGetsAFirstLine(t *testing.T) {
	testhome.New(t)
	write(t, filepath.Join(joinedDir(), "joined"), strconv.Itoa(os.Getpid()))
	write(t, filepath.Join(joinedDir(), "killed"), strconv.Itoa(math.MaxInt32))
	for session, want := range map[string]bool{"joined": false, "killed": true, "other": true, "": true} {
		reply := answer(t, preToolUse, `{"sessionId":"`+session+`","toolName":"bash","toolArgs":{"command":"ls"}}`)
		if reply.Get("modifiedArgs").Exists() != want {
			t.Errorf("%q: got %s", session, reply)
		}
	}
}

func TestExtensionsAreSwitchedOnUnlessThePersonHasChosen(t *testing.T) {
	const on = `"enabledFeatureFlags": {"EXTENSIONS": true}`
	for saved, want := range map[string]string{
		`{}`: `{` + on + `, "extensions": {"mode": "load_only"}}`,

		`{"extensions": {"mode": "disabled"}}`:           `{"extensions": {"mode": "disabled"}, ` + on + `}`,
		`{"experimental": true}`:                         "",
		`{"enabledFeatureFlags": {"EXTENSIONS": false}}`: "",
		`{` + on + `}`: "",
	} {
		testhome.New(t)
		site, path := Agent{}.Site(""), settingsFile(configDir())
		write(t, path, saved)
		for range 2 {
			_, err := agent.Install(Agent{}, site)
			if got, _ := os.ReadFile(path); err != nil || !agent.SameJSON(got, []byte(cmp.Or(want, saved))) {
				t.Errorf("%s became %s: %v", saved, got, err)
			}
		}
		_, err := agent.Uninstall(Agent{}, site)
		if got, _ := os.ReadFile(path); err != nil || string(got) != saved {
			t.Errorf("%s came back as %s: %v", saved, got, err)
		}
	}
}

func TestAFolderThatWasLeftBehindIsStillSwept(t *testing.T) {
	usual := filepath.Join(testhome.New(t), ".copilot")
	t.Setenv("COPILOT_HOME", t.TempDir())
	if p := (Agent{}).Profile(""); !slices.Equal(p.Folders, []string{configDir(), usual}) || len(p.Rewind) != 2 {
		t.Errorf("got %q and %q", p.Folders, p.Rewind)
	}
}
