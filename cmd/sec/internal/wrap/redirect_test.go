package wrap

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/codex"
	"github.com/sec/sec/guard/copilot"
	"github.com/sec/sec/guard/gemini"
	"github.com/sec/sec/guard/opencode"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

type texts = map[string]string

// launched describes the launch of a command line in ~/project, with each local URL as <where it leads>.
func launched(t *testing.T, line string, variables, files texts) string {
	home := testhome.New(t)
	project, private := filepath.Join(home, "project"), t.TempDir()
	for name, value := range variables {
		t.Setenv(name, value)
	}
	write := func(name, text string) {
		path := filepath.Join(home, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "PROJECT", project)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("project/.git/HEAD", "")
	for name, text := range files {
		write(name, text)
	}
	var profiles []agent.Profile
	for _, a := range []agent.Agent{claude.Agent{}, codex.Agent{}, copilot.Agent{}, gemini.Agent{}, opencode.Agent{}} {
		profile := a.Profile(project)
		profile.API.FixedFiles = []string{filepath.Join(home, "managed.json")}
		isSystems := func(path string) bool { return !strings.HasPrefix(path, home) }
		profile.API.Files = slices.DeleteFunc(profile.API.Files, isSystems)
		profiles = append(profiles, profile)
	}
	routes := proxy.Routes{Address: "127.0.0.1:1", Token: "T"}
	l, err := Redirect(Recognise(strings.Fields(line), profiles), project, private, routes)
	if err != nil {
		return "error: " + err.Error()
	}
	text := fmt.Sprint(l.Argv, l.Variables, l.WayOut, l.Notes)
	written, _ := filepath.Glob(filepath.Join(private, "*"))
	for _, path := range written {
		content, _ := os.ReadFile(path)
		text += string(content)
	}
	for i, route := range slices.Backward(l.Routes.List) {
		local, _ := (&proxy.Routes{Address: routes.Address, Token: "T", List: l.Routes.List[:i:i]}).Add(route)
		text = strings.ReplaceAll(text, local, "<"+route.Base+">")
	}
	return strings.ReplaceAll(text, private, "PRIVATE")
}

func TestRedirect(t *testing.T) {
	const claudeURL = `{"env": {"ANTHROPIC_BASE_URL": "https://%s.test"}}`
	claudes := texts{
		".claude/settings.json":         fmt.Sprintf(claudeURL, "user"),
		"project/.claude/settings.json": fmt.Sprintf(claudeURL, "project"),
	}
	for _, c := range []struct {
		name, line       string
		variables, files texts
		want             []string
	}{
		{"the vendor", "npx -y @anthropic-ai/claude-code@latest -c", nil, nil, []string{
			"@latest --settings PRIVATE/settings.json -c]", `"ANTHROPIC_BASE_URL":"<https://api.anthropic.com>"`,
		}},
		{"settings beat the environment", "claude -p", texts{"ANTHROPIC_BASE_URL": "https://env.test"}, claudes,
			[]string{"ANTHROPIC_BASE_URL:<https://project.test>"}},
		{"an untrusted project", "claude", nil, claudes, []string{"error: ", "to trust this folder"}},
		{"a trusted project", "claude", nil, texts{
			"project/.claude/settings.local.json": fmt.Sprintf(claudeURL, "local"),

			".claude.json": `{"cut": "\ud83d", "projects": {"PROJECT": {"hasTrustDialogAccepted": true}}}`,
		}, []string{"<https://local.test>"}},
		{"given settings", `claude --settings={"model":"m","env":{"ANTHROPIC_BASE_URL":"http://a.test/x"}} go`,
			nil, nil, []string{"settings.json go]", `{"model":"m","env":{"ANTHROPIC_BASE_URL":"<http://a.test/x>"`}},
		{"a proxy", "claude", texts{"NO_PROXY": "inner.test"},
			texts{".claude/settings.json": `{"env": {"HTTPS_PROXY": "http://proxy.test"}}`},
			[]string{`"no_proxy":"inner.test,127.0.0.1"`, "map[HTTPS_PROXY:http://proxy.test NO_PROXY:inner.test]"}},
		{"managed", "claude", nil, texts{"managed.json": fmt.Sprintf(claudeURL, "it")},
			[]string{"nothing can override"}},
		{"signed", "claude", texts{"CLAUDE_CODE_USE_BEDROCK": "1"}, nil, []string{"cannot be filtered"}},
		{"no URL", "claude", texts{"ANTHROPIC_BASE_URL": "host:80"}, nil, []string{"not an http or https URL"}},
		{"set on the way", "env GOOGLE_GEMINI_BASE_URL=http://a.test gemini", nil, nil,
			[]string{"lead round the filter"}},
		{"profiles and keys", "codex exec -p work -c model_providers.b.base_url='http://b.test' go", nil, texts{
			".codex/config.toml":      "[model_providers.a]\nbase_url = 'http://old.test'\n[model_providers.c]\n",
			".codex/work.config.toml": "model_providers.a.base_url = 'http://a.test/v1'",
		}, []string{
			`'http://b.test' -c model_providers.a.base_url="<http://a.test/v1>"`, `b.base_url="<http://b.test>"`,
			`c.base_url="<https://api.openai.com/v1>"`, `openai_base_url="<https://api.openai.com/v1>" go]`,
		}},
		{"an env file", "gemini", nil, texts{".gemini/.env": "odd line\r\nCODE_ASSIST_ENDPOINT=\"http://a.test\"\r\n"},
			[]string{"CODE_ASSIST_ENDPOINT:<http://a.test>"}},
		{"a registry", "copilot", texts{"GH_HOST": "firm.ghe.com"},
			texts{".copilot/providers.json": `{"providers": [{"baseUrl": "http://a.test"}]}`},
			[]string{"<https://copilot-api.firm.ghe.com>", `"<http://a.test>"`, "CONFIG:PRIVATE/providers.json"}},
		{"providers", "opencode", texts{"OWN": "http://own.test", "LISTED_KEY": "x"}, texts{
			"project/opencode.jsonc":          `{"provider": {"a.b": {"options": {"baseURL": "{env:OWN}"}}}, /* c */}`,
			".local/share/opencode/auth.json": `{"openai": {"type": "oauth"}, "groq": {"type": "api"}, "odd": {}}`,
			".cache/opencode/models.json":     `{"listed": {"env": ["LISTED_KEY"], "api": "http://l.test"}, "x": {}}`,
		}, []string{
			`"enabled_providers":["a.b","groq","listed","opencode"]`, `"a.b":{"options":{"baseURL":"<http://own.test>"`,
			"<http://l.test>", "odd, openai",
		}},
		{"a package that is named first", "npx -p @openai/codex codex go", nil, nil, []string{"codex codex -c "}},
		{"a script's name", "npm run codex", nil, nil, []string{"[npm run codex]"}},
		{"a script's argument", "timeout 9 sh codex", nil, nil, []string{"[timeout 9 sh codex]"}},
		{"any other", "aider --model gemini", texts{"OPENAI_API_BASE": "http://a.test/v1"}, nil,
			[]string{"[aider --model gemini]", "OPENAI_BASE_URL:<http://a.test/v1>",
				"ANTHROPIC_BASE_URL:<https://api."}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := launched(t, c.line, c.variables, c.files)
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("no %s in %s", want, got)
				}
			}
		})
	}
}
