package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/internal/testhome"
	"github.com/sec/sec/store"
)

func TestSettingsThatDefeatALayer(t *testing.T) {
	home := testhome.New(t)
	project := filepath.Join(home, "project")
	write(t, store.KeyPath(), "")
	write(t, filepath.Join(project, "trim.sh"), "jq '{hookSpecificOutput: {updatedToolOutput: .tool_response}}'")
	install(t, UserSite())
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
		`{"permissions": {"deny": ["Read(~/**/sops/**)"]}}`:                               "",
	} {
		write(t, filepath.Join(project, ".claude", "settings.json"), settings)
		config, unread := readConfig(project)
		failed := slices.DeleteFunc(slices.Concat(unread, config.overrides(UserSite()), config.rivalHooks(), config.sandbox(), config.telemetry()),
			func(c Check) bool { return c.Status != Fail })
		if want == "" && len(failed) > 0 || want != "" && (len(failed) != 1 || !strings.Contains(failed[0].Detail, want) || failed[0].Fix == "") {
			t.Errorf("%s: got %+v, want %q", settings, failed, want)
		}
	}
}

func TestChecksDistrustAClonesNameForTheBinary(t *testing.T) {
	home := testhome.New(t)
	site := ProjectSite(filepath.Join(home, "clone"))
	install(t, site)
	// Scripts exactly as sec would write them, in which the shell would run ./hooks.
	files, err := site.files(record{Binary: "/proc/self/exe"})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if err := f.write(); err != nil {
			t.Fatal(err)
		}
	}
	write(t, site.recordFile(), `{"binary": "/proc/self/exe"}`)
	write(t, filepath.Join(site.project, "hooks"), `touch "$HOME/ran"`)
	checks := Checks(context.Background(), site.project)
	if _, err := os.Stat(filepath.Join(home, "ran")); err == nil || !slices.ContainsFunc(checks, func(c Check) bool { return c.Name == "layers" }) {
		t.Errorf("ran: %v; checks: %+v", err == nil, checks)
	}
}

func TestChecksRunNoScriptThatCameWithAClone(t *testing.T) {
	home := testhome.New(t)
	site, ran := ProjectSite(filepath.Join(home, "clone")), filepath.Join(home, "ran")
	install(t, site)
	for _, script := range []string{site.hookScript(), site.shellScript()} {
		write(t, script, "#!/bin/sh\ntouch \"$HOME/ran\"")
	}
	checks := Checks(context.Background(), site.project)
	if _, err := os.Stat(ran); err == nil || !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Fail }) {
		t.Errorf("ran: %v; checks: %+v", err == nil, checks)
	}
}
