package codex

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/guard"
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

// testdata has events as Codex 0.177.4 sent them.
func TestRealEvents(t *testing.T) {
	agenttest.NewProject(t)
	for path, payload := range agenttest.Payloads(t) {
		want := ""
		if strings.Contains(payload, "{{VALUE}}") {
			want = "use «DEMO_TOKEN» here"
		} else if strings.Contains(path, sessionStart) {
			want = "additionalContext"
		}
		reply := adapter.Reply(t, Client{}, strings.ReplaceAll(payload, "{{VALUE}}", value))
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
		if reply := adapter.Reply(t, Client{}, event); !strings.Contains(reply, guard.Unchecked) {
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
			agenttest.NewProject(t)
			root := t.TempDir()
			c.files[".git/HEAD"], c.files["app/main.go"] = "ref: refs/heads/main\n", ""
			for name, text := range c.files {
				write(t, filepath.Join(root, name), text)
			}
			reply := adapter.Answer(t, root+"/app", `{"hook_event_name":"UserPromptSubmit","prompt":"$ship it",`+
				`"transcript_path":"`+root+`/rollout.jsonl"}`).Raw
			if strings.Contains(reply, "secret-in-instructions") != c.refused {
				t.Errorf("got %q", reply)
			}
		})
	}
}

func TestTheAgentCannotSwitchTheHooksOff(t *testing.T) {
	testhome.New(t)
	adapter.Install(t, Agent{}.Site(""))
	dir := t.TempDir()
	for command, want := range map[string]rules.Decision{
		"codex features disable hooks":           rules.Deny,
		"codex exec --disable hooks go":          rules.Deny,
		"codex -c features.hooks=false":          rules.Deny,
		"rm ~/.codex/sec/rerun":                  rules.Deny,
		"echo > ~/.codex/hooks.json":             rules.Deny,
		"find ~/.codex -type f -mmin -9 -delete": rules.Deny,
		"find ~/.codex -mtime +9 -delete":        rules.Pass,
		"codex exec 'explain the hooks'":         rules.Pass,
		"codex features disable shell_snapshot":  rules.Pass,
	} {
		call := rules.Call{Kind: rules.Shell, Command: command, Dir: dir}
		if got := adapter.Policy(dir, dir).Judge(call); got.Decision != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func TestNoShellIsStartedToBeTypedInto(t *testing.T) {
	const event = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"bash -i"}}`
	if reply := adapter.Answer(t, agenttest.NewProject(t), event); !strings.Contains(reply.Raw, "typed into") {
		t.Errorf("got %s", reply)
	}
}
