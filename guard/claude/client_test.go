package claude

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

const value = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"

func answer(t *testing.T, client guard.Client, event string) string {
	t.Helper()
	var out bytes.Buffer
	if err := (guard.Hook{Client: client, Check: Protect}).Run(strings.NewReader(event), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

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
		if got := gjson.Get(reply, "hookSpecificOutput.updatedToolOutput").Raw; !sameJSON([]byte(got), []byte(want)) {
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
		{Client{}, `{"hook_event_name":"PostToolUse","tool_name":"New"}`, ""},
		{Client{}, `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`, ""},
		{Client{}, `{"hook_event_name":"SomeLaterEvent"}`, ""},
		{Module{}, `{"hook_event_name":"session.append","texts":["a","` + value + `"]}`, `{"texts":["a","«DEMO_TOKEN»"]}`},
		{Module{}, `{"hook_event_name":"session.append","texts":["a"]}`, `{}`},
	} {
		if got := strings.TrimSpace(answer(t, c.client, c.event)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.event, got, c.want)
		}
	}
}

func TestServerMessages(t *testing.T) {
	home := testhome.New(t)
	t.Setenv("DEMO_TOKEN", value)
	filter := messageFilter{load: func() (*guard.Secrets, error) { return guard.Load(home, home, nil) }}
	untouched := `{"jsonrpc": "2.0", "id": 1e3, "result": {"nextPageToken": "gh` + `p_` + strings.ToLower(value) + `AbC1"}}` + "\r\n\n"
	stream := untouched + `{"jsonrpc":"2.0","id":2,"result":"a\nVALUE"}` + "\nstarting with VALUE\n" + `{"cut":"VALUE`
	var out bytes.Buffer
	if err := filter.copy(&out, strings.NewReader(strings.ReplaceAll(stream, "VALUE", value))); err != nil {
		t.Fatal(err)
	}
	if want := strings.ReplaceAll(stream, "VALUE", "«DEMO_TOKEN»"); out.String() != want {
		t.Errorf("got %s\nwant %s", &out, want)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := (file{path, []byte(text), 0o755}).write(); err != nil {
		t.Fatal(err)
	}
}
