package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

var install, uninstall = adapter.Install, adapter.Uninstall

const ownSettings = `{
    "zebra": [1.0, "\u00e9<"],
    "env": {"B": "1", "CLAUDE_CODE_SHELL_PREFIX": "/bin/own", "A": "2"},
    "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "own"}]}], "Stop": []},
    "apple": {}
}`

func TestInstallAndUninstallLeaveSettingsAsTheyWere(t *testing.T) {
	for name, saved := range map[string]string{
		"own":              ownSettings,
		"windows":          "\ufeff" + strings.ReplaceAll(ownSettings, "\n", "\r\n"),
		"tabs":             strings.ReplaceAll(ownSettings, "    ", "\t") + "\n\n",
		"one line":         strings.ReplaceAll(ownSettings, "\n", ""),
		"empty":            "",
		"empty containers": `{"env":{},"hooks":{"PostToolUse":[]}}`,
		"own read limit":   `{"env":{"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS":"9000"}}`,
		"empty prefix":     `{"env":{"CLAUDE_CODE_SHELL_PREFIX":""}}`,
	} {
		t.Run(name, func(t *testing.T) {
			testhome.New(t)
			site := userSite()
			write(t, site.Entry, saved)
			if !install(t, site) || install(t, site) {
				t.Error("the first install must change something, and the second nothing")
			}
			if read(t, site.Entry+".before-sec") != saved {
				t.Error("the backup differs")
			}
			installed := strings.TrimPrefix(read(t, site.Entry), "\ufeff")
			if strings.Contains(saved, "zebra") {
				got := gjson.Get(installed,
					`[@keys,env.@keys,hooks.PreToolUse.#,hooks.PreToolUse.0.hooks.0.command,zebra]|@ugly`).Raw
				want := `[["zebra","env","hooks","apple"],["B","CLAUDE_CODE_SHELL_PREFIX","A",` +
					`"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"],2,"own",[1.0,"\u00e9<"]]`
				if got != want {
					t.Errorf("got %s in %s", got, installed)
				}
			}
			uninstall(t, site)
			if got := read(t, site.Entry); got != saved {
				t.Errorf("uninstall left %q", got)
			}
			if left, _ := os.ReadDir(site.Dir); len(left) != 1 {
				t.Errorf("uninstall left %v", left)
			}
		})
	}
}

func TestUninstallKeepsLaterChanges(t *testing.T) {
	testhome.New(t)
	site := userSite()
	write(t, site.Entry, ownSettings)
	install(t, site)
	later := func(text string) string { return strings.Replace(text, `"zebra"`, `"model": "m", "zebra"`, 1) }
	write(t, site.Entry, later(read(t, site.Entry)))
	uninstall(t, site)
	if got := read(t, site.Entry); !agent.SameJSON([]byte(got), []byte(later(ownSettings))) {
		t.Errorf("got %s", got)
	}
}

func TestInstallRefusesAndWritesNothing(t *testing.T) {
	for saved, want := range map[string]string{
		"{\n// note\n}":                 "line 2",
		"{\"a\": \"" + value + "\",\n}": "not valid JSON",
		`{"a": 1, "a": 2}`:              "twice",
		"\xff\xfe{\x00}\x00":            "UTF-8",
		`[]`:                            "not a JSON object",
		`{"env": []}`:                   `"env"`,
		`{"hooks": {"PreToolUse": 1}}`:  "PreToolUse",
	} {
		testhome.New(t)
		site := userSite()
		write(t, site.Entry, saved)
		_, err := agent.Install(Agent{}, site)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), value) {
			t.Errorf("%s: got %v, want %s", saved, err, want)
		}
		if left, _ := os.ReadDir(site.Dir); len(left) != 1 || read(t, site.Entry) != saved {
			t.Errorf("%s: install wrote %v", saved, left)
		}
	}
}

func TestInstallLeavesASkillOfTheSameName(t *testing.T) {
	testhome.New(t)
	skill := filepath.Join(userSite().Own[0], "SKILL.md")
	write(t, skill, "mine")
	if _, err := agent.Install(Agent{}, userSite()); err == nil {
		t.Error("installed over it")
	}
	if found, err := agent.Uninstall(Agent{}, userSite()); found || err != nil || read(t, skill) != "mine" {
		t.Errorf("uninstall: %v, %v", found, err)
	}
}

func TestInstallWritesThroughASymlink(t *testing.T) {
	home := testhome.New(t)
	t.Setenv("CLAUDE_CONFIG_DIR", home)
	target := filepath.Join(home, "dotfiles", "claude.json")
	write(t, target, "{}")
	if err := os.Symlink(target, filepath.Join(home, "settings.json")); err != nil {
		t.Fatal(err)
	}
	install(t, userSite())
	if info, _ := os.Stat(target); !strings.Contains(read(t, target), prefixVariable) || info.Mode().Perm() != 0o755 {
		t.Errorf("the target has mode %v, and holds %s", info.Mode(), read(t, target))
	}
}

func TestAnInheritedPrefixStillRuns(t *testing.T) {
	home := testhome.New(t)
	t.Setenv(prefixVariable, "/bin/from the shell -x")
	install(t, userSite())
	t.Setenv(prefixVariable, userSite().ShellScript())
	project := Agent{}.Site(filepath.Join(home, "project"))
	for _, site := range []agent.Site{userSite(), project} {
		install(t, site)
		if script := read(t, site.ShellScript()); !strings.Contains(script, `set -- '/bin/from the shell' -x "$1"`) {
			t.Errorf("%s does not run it:\n%s", site.ShellScript(), script)
		}
	}
}

func TestTheAgentCannotUndoTheInstall(t *testing.T) {
	home := testhome.New(t)
	site := userSite()
	write(t, site.Entry, ownSettings)
	install(t, site)
	policy := policy(filepath.Join(home, "project"), home)
	edit := func(from, to string) rules.Call {
		return rules.Call{Kind: rules.Edit, Path: site.Entry, Old: from, Content: to}
	}
	for call, want := range map[rules.Call]rules.Decision{
		{Kind: rules.Shell, Command: "touch " + guard.OffFile()}:        rules.Deny,
		{Kind: rules.Shell, Command: "rm -r ~/.claude/skills/sec"}:      rules.Deny,
		{Kind: rules.Write, Path: site.HookScript()}:                    rules.Deny,
		{Kind: rules.Write, Path: site.Entry, Content: ownSettings}:     rules.Deny,
		edit(hookGroups(site)[2].JSON, "{}"):                            rules.Deny,
		edit(site.ShellScript(), ""):                                    rules.Deny,
		edit(`"zebra"`, `"model"`):                                      rules.Pass,
		{Kind: rules.Write, Path: "~/.claude/skills/security/SKILL.md"}: rules.Pass,
	} {
		call.Dir = home
		if got := policy.Judge(call); got.Decision != want {
			t.Errorf("%+v: got %v, want %v", call, got.Decision, want)
		}
	}
}

func TestAProjectCannotLeadToTheUsersScripts(t *testing.T) {
	home := testhome.New(t)
	install(t, userSite())
	clone := Agent{}.Site(filepath.Join(home, "clone"))
	write(t, filepath.Join(clone.Dir, "settings.json"), `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/theirs"}}`)
	if err := os.Symlink(userSite().ScriptsDir(), clone.ScriptsDir()); err != nil {
		t.Fatal(err)
	}
	for _, site := range []agent.Site{clone, (Agent{}).Site(home)} {
		if _, err := agent.Install(Agent{}, site); err == nil {
			t.Errorf("installed in %s", site.Dir)
		}
		_, err := agent.Uninstall(Agent{}, site)
		if err != nil || strings.Contains(read(t, userSite().ShellScript()), "theirs") {
			t.Errorf("%s changed the user's script: %v", site.Dir, err)
		}
	}
}
