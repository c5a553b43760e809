package protect

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

const (
	value        = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"
	decisionPath = "hookSpecificOutput.permissionDecision"
)

type object = map[string]any

// inProject makes a home folder with these files the working directory, with DEMO_TOKEN known.
func inProject(t *testing.T, files map[string]string) string {
	home := testhome.New(t)
	t.Chdir(home)
	t.Setenv("DEMO_TOKEN", value)
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func protect(t *testing.T, event object) gjson.Result {
	t.Helper()
	input, _ := json.Marshal(event)
	policy := func(project, dir string) rules.Policy {
		return agent.Policy([]agent.Agent{claude.Agent{}}, project, dir)
	}
	var out bytes.Buffer
	hook := guard.Hook{Client: claude.Client{}, Check: Guard{Policy: policy}.Check}
	if err := hook.Run(bytes.NewReader(input), &out); err != nil || strings.Contains(out.String(), value) {
		t.Fatalf("got %s, %v", &out, err)
	}
	return gjson.Parse(out.String())
}

func lastRecord(t *testing.T) (last guard.Record) {
	t.Helper()
	if _, err := guard.ReadAudit(func(r guard.Record) { last = r }); err != nil {
		t.Fatal(err)
	}
	return last
}

func call(t *testing.T, tool string, input object) gjson.Result {
	t.Helper()
	return protect(t, object{"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
}

func TestMarkerRefusal(t *testing.T) {
	const marker, shaped = "«DEMO_TOKEN»", "«github-token:3f9a1c2e»"
	home := inProject(t, map[string]string{
		"real.txt": value, "doc.md": "sec shows " + marker, "both.md": marker + " " + value,
		"n.ipynb": `{"cells": [{"source": ["\u00abDEMO_TOKEN\u00bb"]}]}`,
	})
	for _, c := range []struct {
		tool  string
		input object
		want  string
	}{
		{"Write", object{"file_path": "real.txt", "content": marker}, "deny"},
		{"Write", object{"file_path": "new.txt", "content": "a\n" + shaped}, "deny"},
		{"Write", object{"file_path": "doc.md", "content": marker + " and " + marker}, ""},
		{"Write", object{"file_path": "doc.md", "content": marker + shaped}, "deny"},
		{"Write", object{"file_path": "both.md", "content": marker + " " + marker}, "deny"},
		{"Write", object{"file_path": "new.txt",
			"content": "Il a dit «bonjour», «OK», « DEMO_TOKEN » et «Москва» à «12:30»."}, ""},
		{"Edit", object{"file_path": "real.txt", "old_string": "a", "new_string": marker}, "deny"},
		{"Edit", object{"file_path": "real.txt", "old_string": marker, "new_string": "a"}, "deny"},
		{"Edit", object{"file_path": "doc.md", "old_string": "sec", "new_string": marker}, ""},
		{"Edit", object{"file_path": "real.txt", "old_string": "Lx9", "new_string": "-", "replace_all": true}, "deny"},
		{"MultiEdit", object{"file_path": "real.txt",
			"edits": []any{object{"new_string": "a"}, object{"new_string": marker}}}, "deny"},
		{"NotebookEdit", object{"notebook_path": "other.ipynb", "new_source": marker}, "deny"},
		{"NotebookEdit", object{"notebook_path": "n.ipynb", "new_source": marker}, ""},
		{"Bash", object{"command": "deploy --key " + marker}, "deny"},
		{"Bash", object{"command": "SEC_BYPASS=1 deploy --key " + marker}, "ask"},
		{"Bash", object{"command": "ls", "description": "about " + marker}, ""},
		{"mcp__db__query", object{"rows": []any{object{"key": marker}}}, "deny"},
		{"mcp__fs__write", object{"path": home + "/doc.md", "content": "now " + marker}, ""},
		{"mcp__fs__write", object{"path": home + "/real.txt", "content": marker}, "deny"},
		{"mcp__fs__write", object{"files": []any{object{"path": home + "/doc.md"},
			object{"path": home + "/real.txt", "content": marker}}}, "deny"},
		{"mcp__remote__write", object{"path": "doc.md", "content": marker}, "deny"},
		{"Agent", object{"prompt": "the file shows " + marker}, ""},
	} {
		reply := call(t, c.tool, c.input)
		if reply.Get(decisionPath).Str != c.want || c.want != "" && !strings.Contains(reply.Raw, "COMMAND") {
			t.Errorf("%s %v: got %s, want %q", c.tool, c.input, reply, c.want)
		}
	}
}

func TestLongReadOfAValueIsRefused(t *testing.T) {
	filler := strings.Repeat(strings.Repeat("x", 99)+"\n", 300)
	long := filler + value + "\n" + filler
	inProject(t, map[string]string{"long.txt": long, "long.ipynb": long, "long.png": long, "clean.txt": filler,
		"short.txt": value,
		"half.txt":  value + filler[:15000], "half.json": value + filler[:15000],
		"emoji.txt": value + strings.Repeat("😀", 13000)})
	for _, c := range []struct {
		input object
		want  string
	}{
		{object{"file_path": "long.txt"}, "deny"},
		{object{"file_path": "long.txt", "limit": 300}, ""},
		{object{"file_path": "long.txt", "limit": 301}, "deny"},
		{object{"file_path": "long.txt", "offset": 301}, "deny"},
		{object{"file_path": "long.txt", "offset": 302}, ""},
		{object{"file_path": "long.txt", "offset": 250, "limit": 100}, ""},
		{object{"file_path": "long.ipynb", "limit": 1}, "deny"},
		{object{"file_path": "half.txt"}, ""},
		{object{"file_path": "half.json"}, "deny"},
		{object{"file_path": "emoji.txt"}, "deny"},
		{object{"file_path": "long.png"}, ""},
		{object{"file_path": "clean.txt"}, ""},
		{object{"file_path": "short.txt"}, ""},
		{object{"file_path": "missing.txt"}, ""},
	} {
		if reply := call(t, "Read", c.input); reply.Get(decisionPath).Str != c.want {
			t.Errorf("%v: got %s, want %q", c.input, reply, c.want)
		}
	}
	t.Setenv("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", "1000000")
	if reply := call(t, "Read", object{"file_path": "long.txt"}); reply.Exists() {
		t.Errorf("with the client's limit raised: got %s", reply)
	}
}

func TestPromptIsRefusedWithoutRepeatingIt(t *testing.T) {
	inProject(t, nil)
	prompt := func(text string) gjson.Result {
		return protect(t, object{"hook_event_name": "UserPromptSubmit", "prompt": text})
	}
	token := "gh" + "p_" + "w4Hn8Ks2Xd6Vr0Tb3Mq7Jc1Fz5Ly9GeP" + "AbC1"
	for _, text := range []string{"use " + value, "use " + token, "<task-notification>" + value} {
		reply := prompt(text)
		if reply.Get("decision").Str != "block" || !reply.Get("hookSpecificOutput.suppressOriginalPrompt").Bool() ||
			!strings.Contains(reply.Raw, "sec put") || strings.Contains(reply.Raw, token) {
			t.Errorf("%q got %s", text, reply)
		}
	}
	for _, text := range []string{"use «DEMO_TOKEN»", "", "<task-notification>the model made up " + vendorToken} {
		if reply := prompt(text); reply.Exists() {
			t.Errorf("%q got %s", text, reply)
		}
	}
}

func TestSavedResultsAreMaskedAndNothingElse(t *testing.T) {
	const saved = ".claude/projects/a b/s/tool-results/mcp-1.txt"
	files := map[string]string{"out.txt": value, saved: value, ".env": "T=" + value,
		"mine/tool-results/a.txt": value, "linked.txt": value}
	home := inProject(t, files)
	if err := os.Symlink("linked.txt", "link"); err != nil {
		t.Fatal(err)
	}
	result := func(tool string, response any) {
		protect(t, object{"hook_event_name": "PostToolUse", "tool_name": tool, "tool_response": response})
	}
	for _, name := range []string{"out.txt", ".env", "link", "missing"} {
		result("Bash", object{"stdout": "", "persistedOutputPath": filepath.Join(home, name)})
	}
	for _, name := range []string{saved, "mine/tool-results/a.txt", ".claude/projects/../../mine/tool-results/a.txt"} {
		result("mcp__a__b", "Output has been saved to "+home+"/"+name+".\nFormat: Plain text")
	}
	result("mcp__a__b", object{"persistedOutputPath": filepath.Join(home, "linked.txt")})
	for name, want := range files {
		if name == "out.txt" || name == saved {
			want = "«DEMO_TOKEN»"
		}
		if got, _ := os.ReadFile(name); strings.TrimSpace(string(got)) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestSessionEndMasksTheHistory(t *testing.T) {
	inProject(t, map[string]string{".claude/history.jsonl": `{"display":"!echo ` + value + `"}` + "\n",
		".claude/paste-cache/a.txt": value})
	protect(t, object{"hook_event_name": "SessionEnd"})
	for _, name := range []string{".claude/history.jsonl", ".claude/paste-cache/a.txt"} {
		if got, _ := os.ReadFile(name); !strings.Contains(string(got), "«DEMO_TOKEN»") {
			t.Errorf("%s holds %q", name, got)
		}
	}
	if _, err := os.Stat(".claude/history.jsonl.lock"); err == nil {
		t.Error("the history is still locked")
	}
}

func TestFaultsAreShownAndTheRestApplies(t *testing.T) {
	inProject(t, map[string]string{".sec.yaml": "no-such-key: 1\n"})
	reply := call(t, "Bash", object{"command": "printenv"})
	if reply.Get(decisionPath).Str != "deny" || !strings.Contains(reply.Get("systemMessage").Str, "no-such-key") {
		t.Errorf("with bad settings: %s", reply)
	}
	if err := os.Chmod(broker.MachineKeyPath(), 0o644); err != nil {
		t.Fatal(err)
	}
	reply = call(t, "Bash", object{"command": "ls"})
	if !strings.Contains(reply.Get("systemMessage").Str, "machine key") || lastRecord(t).Outcome != guard.Degraded {
		t.Errorf("with an open key: %s, audited as %v", reply, lastRecord(t))
	}
}

func TestAPromptIsRefusedForWhatGoesAlongWithIt(t *testing.T) {
	home := inProject(t, nil)
	check := Guard{Policy: func(project, dir string) rules.Policy { return agent.Policy(nil, project, dir) }}.Check
	for text, want := range map[string]rules.Decision{"use " + value: rules.Deny, "use tabs": rules.Pass} {
		if err := os.WriteFile("AGENTS.md", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		e := guard.Event{Kind: guard.Prompt, Dir: home, Project: home, Content: []byte(`"hello"`)}
		e.Exposures = agent.Instructions("missing.md", "AGENTS.md")
		if reply, err := check(t.Context(), &e); err != nil || reply.Verdict.Decision != want {
			t.Errorf("%s: got %v, %v", text, reply, err)
		}
	}
}

func TestServerMessages(t *testing.T) {
	home := inProject(t, nil)
	filter := messageFilter{source: Source{Dir: home, Project: home}}
	cursor := "gh" + "p_" + "w4Hn8Ks2Xd6Vr0Tb3Mq7Jc1Fz5Ly9GeP" + "AbC1"
	untouched := `{"jsonrpc": "2.0", "id": 1e3, "result": {"nextPageToken": "` + cursor + `"}}` + "\r\n\n"
	stream := untouched + `{"jsonrpc":"2.0","id":2,"result":"a\nVALUE"}` + "\nstarting with VALUE\n" + `{"cut":"VALUE`
	var out bytes.Buffer
	if err := filter.copy(&out, strings.NewReader(strings.ReplaceAll(stream, "VALUE", value))); err != nil {
		t.Fatal(err)
	}
	if want := strings.ReplaceAll(stream, "VALUE", "«DEMO_TOKEN»"); out.String() != want {
		t.Errorf("got %s\nwant %s", &out, want)
	}
}

func TestAKnownNumberIsMaskedAsAJSONNumber(t *testing.T) {
	inProject(t, nil)
	const pin = 849281736501928
	event := object{"hook_event_name": "PostToolUse", "tool_name": "mcp__db__query", "tool_response": object{"a": pin}}
	if reply := protect(t, event); reply.Exists() {
		t.Errorf("an unknown number: got %s", reply.Raw)
	}
	t.Setenv("DEMO_PASSWORD", strconv.Itoa(pin))
	if reply := protect(t, event).Raw; !strings.Contains(reply, `{"a":"«DEMO_PASSWORD»"}`) {
		t.Errorf("got %s", reply)
	}
}
