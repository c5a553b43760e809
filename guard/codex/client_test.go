package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

const value = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"

func policy(project, dir string) rules.Policy {
	return agent.Policy([]agent.Agent{Agent{}}, project, dir)
}

func answer(t *testing.T, event string) string {
	t.Helper()
	var out bytes.Buffer
	hook := guard.Hook{Client: Client{}, Check: protect.Guard{Policy: policy}.Check}
	if err := hook.Run(strings.NewReader(event), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var write = testhome.Write

// testdata has events as Codex 0.177.4 sent them.
func TestRealEvents(t *testing.T) {
	testhome.New(t)
	t.Setenv("DEMO_TOKEN", value)
	payloads, _ := filepath.Glob("testdata/*.json")
	if len(payloads) == 0 {
		t.Fatal("no payloads")
	}
	for _, path := range payloads {
		payload, want := read(t, path), ""
		if strings.Contains(payload, "{{VALUE}}") {
			want = "use «DEMO_TOKEN» here"
		} else if strings.Contains(path, sessionStart) {
			want = "additionalContext"
		}
		reply := answer(t, strings.ReplaceAll(payload, "{{VALUE}}", value))
		if !strings.Contains(reply, want) || (want == "") != (reply == "") || strings.Contains(reply, value) {
			t.Errorf("%s: got %s", path, reply)
		}
	}
}

func TestWhatCannotBeReadIsHeldBack(t *testing.T) {
	testhome.New(t)
	for _, event := range []string{
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","result":"x"}`,
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"cmd":"env"}}`,
		`{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"patch":""}}`,
	} {
		if reply := answer(t, event); !strings.Contains(reply, guard.Unchecked) {
			t.Errorf("%s: got %s", event, reply)
		}
	}
}

func TestAPromptIsRefusedForWhatGoesAlong(t *testing.T) {
	const loaded = `{"payload":{"role":"user","content":[{"text":"# AGENTS.md instructions\n` + value + `"}]}}`
	for name, c := range map[string]struct {
		files   map[string]string
		refused bool
	}{
		"at the root":    {map[string]string{"AGENTS.md": value}, true},
		"overridden":     {map[string]string{"AGENTS.md": value, "AGENTS.override.md": "x"}, false},
		"not on the way": {map[string]string{"other/AGENTS.md": value}, false},
		"another name": {map[string]string{
			".codex/config.toml": `project_doc_fallback_filenames = ["TEAM.md"]`, "app/TEAM.md": value,
		}, true},
		"a named skill":    {map[string]string{".agents/skills/ship/SKILL.md": value}, true},
		"another skill":    {map[string]string{".agents/skills/shi/SKILL.md": value}, false},
		"loaded, now gone": {map[string]string{"rollout.jsonl": loaded}, true},
	} {
		t.Run(name, func(t *testing.T) {
			testhome.New(t)
			t.Setenv("DEMO_TOKEN", value)
			root := t.TempDir()
			c.files[".git/HEAD"], c.files["app/main.go"] = "ref: refs/heads/main\n", ""
			for name, text := range c.files {
				write(t, filepath.Join(root, name), text)
			}
			reply := answer(t, `{"hook_event_name":"UserPromptSubmit","prompt":"$ship it","cwd":"`+root+
				`/app","transcript_path":"`+root+`/rollout.jsonl"}`)
			if strings.Contains(reply, "secret-in-instructions") != c.refused {
				t.Errorf("got %q", reply)
			}
		})
	}
}

func TestTheAgentCannotSwitchTheHooksOff(t *testing.T) {
	testhome.New(t)
	install(t, Agent{}.Site(""))
	dir := t.TempDir()
	for command, want := range map[string]rules.Decision{
		"codex features disable hooks":          rules.Deny,
		"codex exec --disable hooks go":         rules.Deny,
		"codex -c features.hooks=false":         rules.Deny,
		"rm ~/.codex/sec/rerun":                 rules.Deny,
		"echo > ~/.codex/hooks.json":            rules.Deny,
		"codex exec 'explain the hooks'":        rules.Pass,
		"codex features disable shell_snapshot": rules.Pass,
	} {
		call := rules.Call{Kind: rules.Shell, Command: command, Dir: dir}
		if got := policy(dir, dir).Judge(call); got.Decision != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
