package opencode

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

const value = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"

func TestMain(m *testing.M) { testhome.Main(m) }

// newProject returns the folder of one in a new home, where DEMO_TOKEN is a known value.
func newProject(t *testing.T) string {
	project := filepath.Join(testhome.New(t), "project")
	write(t, filepath.Join(project, ".git", "HEAD"), "")
	t.Setenv("DEMO_TOKEN", value)
	return project
}

var write = testhome.Write

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// answer returns the reply to an event in the folder dir.
func answer(t *testing.T, dir, event string) gjson.Result {
	t.Helper()
	event, _ = sjson.Set(event, "cwd", dir)
	policy := func(project, dir string) rules.Policy { return agent.Policy([]agent.Agent{Agent{}}, project, dir) }
	hook := guard.Hook{Client: Agent{}.Client(""), Check: protect.Guard{Policy: policy}.Check}
	var out bytes.Buffer
	if err := hook.Run(strings.NewReader(event), &out); err != nil {
		t.Fatal(err)
	}
	return gjson.Parse(out.String())
}

func TestCalls(t *testing.T) {
	project := newProject(t)
	write(t, filepath.Join(project, "app", ".env"), "PORT=1\nAPI_TOKEN="+value+"\n")
	write(t, filepath.Join(project, "notes.txt"), "top\nuse "+value+"\n")
	patch := func(body string) string {
		return fmt.Sprintf(`{"patchText": %q}`, "*** Begin Patch\n*** Add File: new\n+a\n"+body+"\n*** End Patch")
	}
	for _, c := range []struct{ tool, input, member, want string }{
		{"bash", `{"command": "ls"}`, "@ugly", "{}"},
		{"bash", `{"command": "cat .env", "workdir": "app"}`, "refusal", ".env"},
		{"bash", `{"command": "SEC_BYPASS=1 printenv"}`, "refusal", "cannot ask"},
		{"bash", `{"command": "opencode run --pure go"}`, "refusal", "for the person"},
		{"bash", `{"cmd": "printenv"}`, "refusal", "withheld"},
		{"bash", `null`, "refusal", "withheld"},
		{"read", `{"filePath": "app/.env"}`, "refusal", ".env"},
		{"grep", `{"pattern": "^PORT=", "path": "app/.env"}`, "@ugly", "{}"},
		{"write", `{"filePath": "~/.config/opencode/plugins/sec.ts", "content": ""}`, "refusal", "person"},
		{"write", `{"filePath": "other.txt", "content": "«DEMO_TOKEN»"}`, "refusal", rules.MarkerWrittenBack},
		{"write", `{"filePath": "notes.txt", "content": "top\nkeep «DEMO_TOKEN»\n"}`, "input.content", "keep " + value},
		{"edit", `{"filePath": "notes.txt", "oldString": "use «DEMO_TOKEN»", "newString": "keep «DEMO_TOKEN»"}`,
			"input.newString", "keep " + value},
		{"apply_patch", patch("*** Update File: notes.txt\n@@\n-top\n+first\n use «DEMO_TOKEN»"), "input.patchText",
			"new\n+a\n*** Update File: notes.txt\n@@\n-top\n-use " + value + "\n+first\n+use " + value + "\n*** End"},
		{"apply_patch", patch("*** Add File: b\n+«DEMO_TOKEN»"), "refusal", rules.MarkerWrittenBack},
		{"apply_patch", patch("*** Delete File: app/.env"), "refusal", ".env"},
		{"demo_send", `{"token": "«DEMO_TOKEN»"}`, "refusal", rules.MarkerWrittenBack},
	} {
		const call = `{"hook_event_name": %q, "tool_name": %q, "tool_input": %s}`
		reply := answer(t, project, fmt.Sprintf(call, beforeTool, c.tool, c.input))
		if !strings.Contains(reply.Get(c.member).String(), c.want) {
			t.Errorf("%s %s: got %s", c.tool, c.input, reply.Raw)
		}
	}
}

func TestOnlyTheClientsOwnFileIsMended(t *testing.T) {
	project := newProject(t)
	write(t, dataDir()+"/tool-output/tool_0", "") // one path leads through this folder, and the cases come in any order
	for path, stays := range map[string]bool{
		dataDir() + "/tool-output/tool_1": false, dataDir() + "/tool-output/../own": true, project + "/notes.txt": true,
	} {
		write(t, path, value)
		answer(t, project, fmt.Sprintf(`{"hook_event_name": %q, "texts": ["a"], "saved_to": %q}`, afterTool, path))
		if read(path) == value != stays {
			t.Errorf("%s holds %q", path, read(path))
		}
	}
}

func TestInstallTouchesNothingElse(t *testing.T) {
	newProject(t)
	site := Agent{}.Site("")
	write(t, site.Entry, "// someone else's")
	if _, err := agent.Install(Agent{}, site); err == nil {
		t.Fatal("another plugin was overwritten")
	}
	if err := os.Remove(site.Entry); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(site.Dir, "opencode.jsonc"), "{} // mine")
	if _, err := agent.Install(Agent{}, site); err != nil {
		t.Fatal(err)
	}
	// The client takes every export for a plugin.
	if code := read(site.Entry); strings.Count(code, "export ") != 1 || !strings.Contains(code, site.HookScript()) {
		t.Errorf("the plugin is %s", code)
	}
	if found, err := agent.Uninstall(Agent{}, site); !found || err != nil {
		t.Fatal(found, err)
	}
	if left, _ := os.ReadDir(site.Dir); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
