package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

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

// testdata has events as Gemini CLI 0.72.0 sent them.
func TestRealEvents(t *testing.T) {
	const placeholder = "made-up-value-0123456789abcdefgh"
	project := agenttest.NewProject(t)
	for path, payload := range agenttest.Payloads(t) {
		reply := adapter.Answer(t, project, strings.ReplaceAll(payload, placeholder, value))
		if !strings.Contains(reply.Raw, `\u00abDEMO_TOKEN\u00bb`) || strings.Contains(reply.Raw, value) {
			t.Errorf("%s: got %s", path, reply.Raw)
		}
		clean := adapter.Answer(t, project, strings.ReplaceAll(payload, placeholder, "none"))
		if clean.Get("decision").Exists() || clean.Get("hookSpecificOutput.llm_request").Exists() {
			t.Errorf("%s without a secret: got %s", path, clean.Raw)
		}
	}
}

func TestCalls(t *testing.T) {
	project := agenttest.NewProject(t)
	write(t, filepath.Join(project, "app", ".env"), "PORT=1\nAPI_TOKEN="+value+"\n")
	write(t, filepath.Join(project, "notes.txt"), "use "+value+"\n")
	for _, c := range []struct{ tool, input, want string }{
		{shellTool, `{"command": "ls"}`, ""},
		{shellTool, `{"command": "cat .env", "dir_path": "app"}`, ".env"},
		{shellTool, `{"command": "SEC_BYPASS=1 printenv"}`, "cannot ask"},
		{shellTool, `{"command": "gemini extensions disable sec"}`, "for the person"},
		{shellTool, `{"command": "gemini extensions list"}`, ""},
		{shellTool, `{"cmd": "printenv"}`, "withheld"},
		{"read_many_files", `{"include": ["notes.txt", "app/.env"]}`, ".env"},
		{"read_many_files", `{"include": ["**/*.go"]}`, ""},
		{"grep_search", `{"pattern": "TOKEN", "dir_path": "app", "include_pattern": ".env", "names_only": true}`, ""},
		{"grep_search", `{"pattern": "^PORT=", "dir_path": "app", "include_pattern": ".env"}`, ".env"},
		{"grep_search", `{"pattern": "^PORT=", "dir_path": "app", "include_pattern": ".env", "context": 0}`, ""},
		{"replace", `{"file_path": ".gemini/settings.json", "old_string": "",
			"new_string": "{\"hooksConfig\": {\"enabled\": false}}"}`, "person"},
		{"write_file", `{"file_path": "notes.txt", "content": "keep «DEMO_TOKEN»"}`, rules.MarkerWrittenBack},
		{"replace", `{"file_path": "notes.txt", "old_string": "use", "new_string": "keep"}`, ""},
		{"write_file", `{"file_path": ".gemini/settings.json", "content": "{\"hooksConfig\": {\"enabled\": false}}"}`,
			"person"},
		{"write_file", `{"file_path": "~/.gemini/extensions/sec/hooks/hooks.json", "content": "{}"}`, "person"},
		{"mcp_demo_send", `{"token": "«DEMO_TOKEN»"}`, rules.MarkerWrittenBack},
	} {
		const call = `{"hook_event_name": "BeforeTool", "tool_name": %q, "tool_input": %s}`
		reply := adapter.Answer(t, project, fmt.Sprintf(call, c.tool, c.input))
		denied := reply.Get("decision").Str == "deny" && strings.Contains(reply.Get("reason").Str, c.want)
		if c.want == "" && reply.Exists() || c.want != "" && !denied {
			t.Errorf("%s %s: got %s", c.tool, c.input, reply.Raw)
		}
	}
}

func TestWhatGoesAlongWithAPrompt(t *testing.T) {
	const chat, shaped = ".gemini/tmp/p/chats/s.jsonl", "MAILER_API_KEY=Hx4Tq9Zr2Wm7Lk5Vb8Nc3Jd6Fg1Ps0Ya"
	row := func(from string) string {
		return fmt.Sprintf(`{"type":%q,"text":"%s %s"}`, from, ownCommandOpens, shaped)
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"nothing":     {map[string]string{"project/GEMINI.md": "@GEMINI.md `see @a.md`", "project/a.md": value}, ""},
		"the user's":  {map[string]string{".gemini/GEMINI.md": value}, "secret-in-instructions"},
		"the root's":  {map[string]string{"project/GEMINI.md": "@app/a.md", "project/app/a.md": value}, "a.md"},
		"the memory":  {map[string]string{".gemini/tmp/p/memory/MEMORY.md": value}, "MEMORY.md"},
		"the history": {map[string]string{".gemini/tmp/p/chats/s.jsonl": value}, "secret-in-history"},

		"a shape in the user's":  {map[string]string{".gemini/GEMINI.md": shaped}, "secret-in-instructions"},
		"a shape after a ! line": {map[string]string{chat: row("user")}, "secret-in-history"},
		"the model's own words":  {map[string]string{chat: row("gemini")}, ""},
		"another name": {map[string]string{
			".gemini/settings.json": `{"context": {"fileName": "AGENTS.md"}} // shared`, "project/app/AGENTS.md": value,
		}, "AGENTS.md"},
	} {
		t.Run(name, func(t *testing.T) {
			project := agenttest.NewProject(t)
			for path, text := range c.files {
				write(t, filepath.Join(project, "..", path), text)
			}
			event := fmt.Sprintf(`{"hook_event_name": "BeforeAgent", "prompt": "go", "transcript_path": %q}`,
				filepath.Join(configDir(), "tmp/p/chats/s.jsonl"))
			reason := adapter.Answer(t, filepath.Join(project, "app"), event).Get("reason").Str
			if !strings.Contains(reason, c.want) || c.want == "" && reason != "" {
				t.Errorf("got %q", reason)
			}
		})
	}
}

func TestARequestKeepsTheModelsWords(t *testing.T) {
	const request = `[{"role":"user","content":"a"},{"role":"model","content":"b"},{"role":"user","content":"%s"}]`
	event := `{"hook_event_name": "BeforeModel", "llm_request": {"messages": ` + fmt.Sprintf(request, value) + "}}"
	got := adapter.Answer(t, agenttest.NewProject(t), event).Get("hookSpecificOutput.llm_request.messages").Raw
	if !agent.SameJSON([]byte(got), fmt.Appendf(nil, request, "«DEMO_TOKEN»")) {
		t.Errorf("got %s", got)
	}
}

func TestShorteningSplitsNoMarker(t *testing.T) {
	text := strings.Repeat("é «NAME» ", 100)
	for limit := 40; limit < 80; limit++ {
		got := shortened(text, limit)
		whole := strings.Count(got, "«NAME»")
		if strings.Count(got, "«") != whole || strings.Count(got, "»") != whole || !utf8.ValidString(got) {
			t.Errorf("at %d: %q", limit, got)
		}
	}
}

func TestInstallKeepsComments(t *testing.T) {
	agenttest.NewProject(t)
	const saved = "{\n  // mine\n  \"z\": 1, /* too */\n  \"a\": {\"b\": \"http://c\"}\n}\n"
	site := Agent{}.Site("")
	write(t, site.Entry, saved)
	adapter.Install(t, site)
	installed := read(t, site.Entry)
	for _, want := range []string{"// mine", "/* too */", "/sec/hook AfterTool"} {
		if !strings.Contains(installed, want) {
			t.Errorf("no %q in %s", want, installed)
		}
	}
	adapter.Uninstall(t, site)
	if left, _ := os.ReadDir(site.Dir); read(t, site.Entry) != saved || len(left) != 1 {
		t.Errorf("left %v, and %s", left, read(t, site.Entry))
	}
}

func TestSettingsThatDefeatTheHooks(t *testing.T) {
	project := agenttest.NewProject(t)
	t.Setenv("SOPS_AGE_KEY_FILE", "/elsewhere")
	const redaction = `{"security": {"environmentVariableRedaction": {"enabled": true`
	for settings, defeats := range map[string]bool{
		redaction + `}}}`: true,
		redaction + `, "allowed": ["SOPS_AGE_KEY_FILE"]}}}`: false,

		`{} // plain`:                                  false,
		`{"hooksConfig": {"enabled": false}}`:          true,
		`{"hooksConfig": {"disabled": ["sec"]}}`:       true,
		`{"hooksConfig": {"disabled": ["other"]}}`:     false,
		`{"tools": {"disableLLMCorrection": false}}`:   true,
		`{"sec": {"overrides": ["!/*"]}}`:              true,
		`{"sec": {"overrides": ["!/*", "PROJECT/"]}}`:  false,
		`{"sec": {"overrides": ["!PROJECT-other/*"]}}`: false,
	} {
		write(t, filepath.Join(project, ".gemini", "settings.json"), strings.ReplaceAll(settings, "PROJECT", project))
		found := Agent{}.Review(agent.Exam{Dir: project, Project: project, Installed: true})
		if len(found) > 0 != defeats {
			t.Errorf("%s: got %+v", settings, found)
		}
	}
}

func TestALogTakesNothingMoreAfterTheExit(t *testing.T) {
	project := agenttest.NewProject(t)
	transcript := filepath.Join(configDir(), "tmp/p/chats/s.jsonl")
	write(t, transcript, `{"output": "Command moved to background (PID: 12)."}`)
	logs := map[string]*os.File{}
	for _, pid := range []string{"12", "1"} {
		path := filepath.Join(configDir(), "tmp/background-processes/background-"+pid+".log")
		write(t, path, value+"\n")
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer log.Close()
		logs[pid] = log
	}
	adapter.Answer(t, project, fmt.Sprintf(`{"hook_event_name": "SessionEnd", "reason": "exit", "transcript_path": %q}`,
		transcript))
	for pid, log := range logs {
		fmt.Fprint(log, "later")
		anotherSessions := pid == "1"
		got := read(t, log.Name())
		if strings.Contains(got, value) || strings.Contains(got, "later") != anotherSessions {
			t.Errorf("log %s has %q", pid, got)
		}
	}
}
