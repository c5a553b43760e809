package claude

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/internal/agenttest"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

const value = agenttest.Value

var (
	adapter              = agenttest.Adapter{Agent: Agent{}}
	answer, policy, read = adapter.Reply, adapter.Policy, testhome.Read
)

// testdata has results as Claude Code 2.1.358 sent them.
func TestRealResultsKeepTheirForm(t *testing.T) {
	testhome.New(t)
	t.Setenv("DEMO_TOKEN", value)
	placeholder := regexp.MustCompile(`CANARY[0-9a-f]{24}`)
	payloads, _ := filepath.Glob("testdata/*.json")
	if len(payloads) == 0 {
		t.Fatal("no payloads")
	}
	for _, path := range payloads {
		payload := read(t, path)
		reply := answer(t, Client{}, placeholder.ReplaceAllString(payload, value))
		want := gjson.Get(placeholder.ReplaceAllString(payload, "«DEMO_TOKEN»"), "tool_response").Raw
		got := gjson.Get(reply, "hookSpecificOutput.updatedToolOutput").Raw
		if !agent.SameJSON([]byte(got), []byte(want)) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
		if strings.IndexAny(reply, "\t\n") != len(reply)-2 {
			t.Errorf("%s: the reply is not one line with a tab at its end: %q", path, reply)
		}
		if reply := answer(t, Client{}, placeholder.ReplaceAllString(payload, "none")); reply != "" {
			t.Errorf("%s without a secret: got %s", path, reply)
		}
	}
}

func TestReplies(t *testing.T) {
	testhome.New(t)
	t.Setenv("DEMO_TOKEN", value)
	for _, c := range []struct {
		client      guard.Client
		event, want string
	}{
		{Client{}, `{"hook_event_name":"PostToolUse","tool_name":"New","tool_output":"` + value + `"}`,
			`{"hookSpecificOutput":{"updatedToolOutput":"«DEMO_TOKEN»","hookEventName":"PostToolUse"}}`},
		{Client{}, `{"hook_event_name":"PostToolUse","tool_name":"New","tool_response":null}`, ""},
		{Client{}, `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`, ""},
		{Client{}, `{"hook_event_name":"SomeLaterEvent"}`, ""},
		{Agent{}.Client(agent.PluginEvent), `{"hook_event_name":"session.append","texts":["a","` + value + `"]}`,
			`{"texts":["a","«DEMO_TOKEN»"]}`},
		{Agent{}.Client(agent.PluginEvent), `{"hook_event_name":"session.append","texts":["a"]}`, `{}`},
	} {
		if got := strings.TrimSpace(answer(t, c.client, c.event)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.event, got, c.want)
		}
	}
}

func userSite() agent.Site { return Agent{}.Site("") }

// writeScripts writes what an install would for a sec at binary, after an edit.
func writeScripts(t *testing.T, site agent.Site, binary string, edit *strings.Replacer) {
	t.Helper()
	plan, err := Agent{}.Plan(site, agent.Record{"binary": binary})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range plan.Files {
		write(t, f.Path, edit.Replace(string(f.Content)))
		if err := os.Chmod(f.Path, f.Mode); err != nil {
			t.Fatal(err)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(files.WritePrivate(path, []byte(text)), os.Chmod(path, 0o755)); err != nil {
		t.Fatal(err)
	}
}
