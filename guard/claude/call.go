package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/settings"
)

// neutralCall translates a tool's input for the rules.
func neutralCall(tool string, input gjson.Result) (call rules.Call, err error) {
	text := func(key string) string {
		field := input.Get(key)
		if field.Type != gjson.String && field.Type != gjson.Null {
			err = fmt.Errorf("%s is not a string", key)
		}
		return field.Str
	}
	switch tool {
	case "Bash", "Monitor":
		call = rules.Call{Kind: rules.Shell, Command: text("command")}
	case "PowerShell":
		call = rules.Call{Kind: rules.PowerShell, Command: text("command")}
	case "Read":
		call = rules.Call{Kind: rules.Read, Path: text("file_path")}
	case "Grep":
		if text("output_mode") == "content" {
			call = rules.Call{Kind: rules.Search, Path: cmp.Or(text("path"), "."), Pattern: text("pattern"), Glob: text("glob")}
		}
	case "Write":
		call = rules.Call{Kind: rules.Write, Path: text("file_path"), Content: text("content")}
	case "Edit":
		call = rules.Call{Kind: rules.Edit, Path: text("file_path"), Old: text("old_string"), Content: text("new_string")}
	case "MultiEdit":
		var olds, news []string
		for _, edit := range input.Get("edits").Array() {
			olds, news = append(olds, edit.Get("old_string").Str), append(news, edit.Get("new_string").Str)
		}
		call = rules.Call{Kind: rules.Edit, Path: text("file_path"), Old: strings.Join(olds, "\n"), Content: strings.Join(news, "\n")}
	case "NotebookEdit":
		call = rules.Call{Kind: rules.Edit, Path: text("notebook_path"), Content: text("new_source")}
	}
	if call.Kind != rules.Other && !input.IsObject() {
		err = fmt.Errorf("the call to %s has no input", tool)
	}
	return call, err
}

// Policy returns the rules for an agent that started in project and is now in
// dir. They keep it from the bypass files and from what Install wrote.
func Policy(project, dir string) rules.Policy {
	user, local := UserSite(), ProjectSite(project)
	return rules.Policy{
		Settings: settings.Load(project, dir),
		Protected: []string{
			guard.OffFile(), guard.LiftFile(),
			user.scriptsDir(), user.pluginDir(), local.scriptsDir(), local.pluginDir(),
		},
		Agents: []rules.Agent{{
			Programs:          []string{"claude"},
			Folders:           map[string]string{"CLAUDE_CONFIG_DIR": user.dir, "CLAUDE_PROJECT_DIR": project},
			SettingsFiles:     []string{user.Settings, filepath.Join(local.dir, "settings.json"), local.Settings},
			HookWords:         []string{"/sec/hook", "hooks run", ".sec@", `"sec@`},
			OffSwitches:       []string{"disableAllHooks", "allowManagedHooksOnly"},
			SteeringVariables: []string{prefixVariable, "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"},
			RefusedCommands: []string{
				"claude plugin|plugins disable|uninstall|remove|rm ~sec|sec@*", "claude --bare|--safe-mode",
			},
		}},
	}
}
