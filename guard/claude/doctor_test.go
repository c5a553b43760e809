package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/testhome"
)

func TestSettingsThatDefeatALayer(t *testing.T) {
	home := testhome.New(t)
	project := filepath.Join(home, "project")
	key := filepath.Join(home, ".config/sops/age/keys.txt")
	sandbox := func(rules string) string { return `{"sandbox": {"enabled": true, ` + rules + `}}` }
	write(t, filepath.Join(project, "trim.sh"), "jq '{hookSpecificOutput: {updatedToolOutput: .tool_response}}'")
	install(t, userSite())
	postHook := func(command string) string {
		return `{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}}`
	}
	for settings, want := range map[string]string{
		`{}`:                         "",
		`{`:                          "not valid JSON",
		`{"disableAllHooks": true}`:  "disableAllHooks",
		`{"disableAllHooks": false}`: "",
		`{"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}`:                                       "replaces sec's",
		`{"enabledPlugins": {"sec@skills-dir": false}}`:                                   "@-mentioned files",
		`{"env": {"XDG_STATE_HOME": "/elsewhere"}}`:                                       "XDG_STATE_HOME",
		`{"env": {"OTEL_LOG_TOOL_CONTENT": "1"}}`:                                         "OTEL_LOG_TOOL_CONTENT",
		`{"env": {"OTEL_LOG_TOOL_CONTENT": "0"}}`:                                         "",
		postHook(`\"$CLAUDE_PROJECT_DIR\"/trim.sh`):                                       "undo the mask",
		postHook("gofmt -w ."):                                                            "",
		`{"sandbox": {"enabled": true}}`:                                                  "",
		`{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/"]}}}`:              "keys.txt",
		`{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/.aws"]}}}`:          "",
		`{"sandbox": {"enabled": true}, "permissions": {"deny": ["Read(~/**/sops/**)"]}}`: "keys.txt",

		sandbox(`"filesystem": {"denyRead": ["~/.config"], "allowRead": ["~/.config/sops"]}`): "",
		sandbox(`"filesystem": {"denyRead": ["~/.config/sops"], "allowRead": ["~/.config"]}`): "keys.txt",
		sandbox(`"credentials": {"files": [{"path": "~/.config", "mode": "deny"}]}`):          "keys.txt",

		`{"permissions": {"deny": ["Read(~/**/sops/**)"]}}`: "",
	} {
		write(t, filepath.Join(project, ".claude", "settings.json"), settings)
		exam := agent.Exam{Dir: project, Project: project, Site: userSite(), Installed: true, KeyFiles: []string{key}}
		failed := slices.DeleteFunc(Agent{}.Review(exam),
			func(f agent.Finding) bool { return f.Status != agent.Problem })
		reported := len(failed) == 1 && strings.Contains(failed[0].Detail, want) && failed[0].Fix != ""
		if expected := want != ""; reported != expected || len(failed) > 1 {
			t.Errorf("%s: got %+v, want %q", settings, failed, want)
		}
	}
}

func TestChecksDistrustAClonesNameForTheBinary(t *testing.T) {
	home := testhome.New(t)
	site := Agent{}.Site(filepath.Join(home, "clone"))
	install(t, site)
	// Scripts exactly as sec would write them, in which the shell would run ./hooks.
	writeScripts(t, site, "/proc/self/exe", strings.NewReplacer())
	write(t, filepath.Join(site.ScriptsDir(), "installed.json"), `{"binary": "/proc/self/exe"}`)
	write(t, filepath.Join(site.Project, "hooks"), `touch "$HOME/ran"`)
	checks := agent.Examine(context.Background(), Agent{}, site.Project, nil)
	_, err := os.Stat(filepath.Join(home, "ran"))
	if err == nil || !slices.ContainsFunc(checks, func(c agent.Finding) bool { return c.Check == "layers" }) {
		t.Errorf("ran: %v; checks: %+v", err == nil, checks)
	}
}

func TestChecksRunNoScriptThatCameWithAClone(t *testing.T) {
	home := testhome.New(t)
	site, ran := Agent{}.Site(filepath.Join(home, "clone")), filepath.Join(home, "ran")
	install(t, site)
	for _, script := range []string{site.HookScript(), site.ShellScript()} {
		write(t, script, "#!/bin/sh\ntouch \"$HOME/ran\"")
	}
	checks := agent.Examine(context.Background(), Agent{}, site.Project, nil)
	_, err := os.Stat(ran)
	if err == nil || !slices.ContainsFunc(checks, func(c agent.Finding) bool { return c.Status == agent.Problem }) {
		t.Errorf("ran: %v; checks: %+v", err == nil, checks)
	}
}
