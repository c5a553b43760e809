package opencode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/guard/agent"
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

func TestCalls(t *testing.T) {
	project := agenttest.NewProject(t)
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
		reply := adapter.Answer(t, project, fmt.Sprintf(call, beforeTool, c.tool, c.input))
		if !strings.Contains(reply.Get(c.member).String(), c.want) {
			t.Errorf("%s %s: got %s", c.tool, c.input, reply.Raw)
		}
	}
}

func TestOnlyTheClientsOwnFileIsMended(t *testing.T) {
	project := agenttest.NewProject(t)
	write(t, dataDir()+"/tool-output/tool_0", "") // one path leads through this folder, and the cases come in any order
	for path, stays := range map[string]bool{
		dataDir() + "/tool-output/tool_1": false, dataDir() + "/tool-output/../own": true, project + "/notes.txt": true,
	} {
		write(t, path, value)
		event := fmt.Sprintf(`{"hook_event_name": %q, "texts": ["a"], "saved_to": %q}`, afterTool, path)
		adapter.Answer(t, project, event)
		if read(t, path) == value != stays {
			t.Errorf("%s holds %q", path, read(t, path))
		}
	}
}

func TestInstallTouchesNothingElse(t *testing.T) {
	agenttest.NewProject(t)
	site := Agent{}.Site("")
	write(t, site.Entry, "// someone else's")
	if _, err := agent.Install(Agent{}, site); err == nil {
		t.Fatal("another plugin was overwritten")
	}
	if err := os.Remove(site.Entry); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(site.Dir, "opencode.jsonc"), "{} // mine")
	adapter.Install(t, site)
	// The client takes every export for a plugin.
	if code := read(t, site.Entry); strings.Count(code, "export ") != 1 || !strings.Contains(code, site.HookScript()) {
		t.Errorf("the plugin is %s", code)
	}
	adapter.Uninstall(t, site)
	if left, _ := os.ReadDir(site.Dir); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
