package claude

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/hint"
)

//go:embed plugin/.claude-plugin plugin/hooks plugin/README.md
var plugin embed.FS

//go:embed prefix.sh
var prefixScript string

const (
	prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	prefixKey      = "env." + prefixVariable

	// The client sends a file that may be over its limit to the API to be counted, before any
	// hook sees it. The install sets a limit that no attached file comes near, unless the user has one.
	readLimitVariable = "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"
	readLimitKey      = "env." + readLimitVariable
	// ourReadLimit is no round number, so that the uninstall can tell it from the user's.
	ourReadLimit = "600001"

	// The record has the prefix that the settings file had, for the uninstall to put back,
	// and the one that was in force, wherever it was set. That still runs, beneath sec's.
	replacedPrefix = "replaced_prefix"
	earlierPrefix  = "earlier_prefix"
)

// Site implements agent.Agent.
func (Agent) Site(project string) agent.Site {
	dir, settings := configDir(), "settings.json"
	if project != "" {
		dir, settings = filepath.Join(project, ".claude"), "settings.local.json"
	}
	pluginDir := filepath.Join(dir, "skills", "sec")
	return agent.Site{Dir: dir, Project: project, Entry: filepath.Join(dir, settings), Own: []string{pluginDir}}
}

// Prepare implements agent.Agent.
func (a Agent) Prepare(site agent.Site) (agent.Record, error) {
	if len(prefixWords(site.ShellScript())) > 1 {
		const why = `the client cannot run a shell prefix from %s, as it takes " -" for the start of a flag`
		return nil, hint.With(fmt.Errorf(why, site.ScriptsDir()),
			`install for the user, with CLAUDE_CONFIG_DIR at a path that has no " -"`)
	}
	settings, err := agent.ReadSettings(site.Entry)
	if err != nil {
		return nil, err
	}
	record := agent.Record{}
	if own := settings.Get(prefixKey); agent.IsShellScript(own.Str) {
		record = site.Record()
	} else if own.Exists() {
		record[replacedPrefix], record[earlierPrefix] = own.Str, own.Str
	}
	if _, replaced := record[replacedPrefix]; !replaced {
		record[earlierPrefix] = cmp.Or(a.inheritedPrefix(site), record[earlierPrefix])
	}
	return record, nil
}

// inheritedPrefix returns the prefix that sec's would override from outside the site's settings file.
func (a Agent) inheritedPrefix(site agent.Site) string {
	prefix := os.Getenv(prefixVariable)
	for _, path := range a.Profile(site.Project).SettingsFiles {
		if path == site.Entry {
			break
		}
		if settings, err := agent.ReadSettings(path); err == nil && settings.Get(prefixKey).Exists() {
			prefix = settings.Get(prefixKey).Str
		}
	}
	if user := a.Site(""); prefix == user.ShellScript() {
		return user.Record()[earlierPrefix]
	} else if agent.IsShellScript(prefix) {
		return ""
	}
	return prefix
}

// prefixWords splits a shell prefix as the client does: what follows the last " -" is flags.
func prefixWords(prefix string) []string {
	if i := strings.LastIndex(prefix, " -"); i > 0 {
		return append([]string{prefix[:i]}, strings.Fields(prefix[i:])...)
	}
	if prefix == "" {
		return nil
	}
	return []string{prefix}
}

// Plan implements agent.Agent.
func (a Agent) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	scripts := agent.Scripts{
		Events: hookedEvents(), Screened: []string{preToolUse, postToolUse},
		Choose: prefixScript, Data: prefixWords(record[earlierPrefix]),
	}
	if plan.Files, err = scripts.Files(a, site, record); err != nil {
		return plan, err
	}
	pluginFiles, err := agent.PluginFiles(site, plugin, "plugin", site.Own[0])
	plan.Files = append(plan.Files, pluginFiles...)
	plan.Edits = []agent.Edit{settingsEdit(site, record).Edit()}
	if site.Project != "" {
		plan.Notes = []string{"Claude Code loads a project's plugin only in a folder that you have trusted. " +
			"For `claude -p` in a fresh clone, install without --project."}
	}
	return plan, err
}

// hookedEvents has a result for each tool with a form of its own to withhold in, and one for the rest.
func hookedEvents() (events []guard.Event) {
	for _, e := range eventKinds() {
		if e.Kind == guard.Reading {
			for tool := range gjson.Parse(withheldForms).ForEach {
				events = append(events, guard.Event{Kind: e.Kind, Name: e.Name, Tool: tool.Str})
			}
		}
		events = append(events, e)
	}
	return events
}

// hookGroups are in exec form, which the client does not send through the shell prefix.
func hookGroups(site agent.Site) (groups []agent.HookGroup) {
	const group = `{%s"hooks": [{"type": "command", "command": %s, "args": [%s], "timeout": %.0f%s}]}`
	script, tools := agent.Quote(site.HookScript()), ""
	for _, e := range hookedEvents() {
		matcher, args, onFailure := "", `"`+e.Name+`"`, ""
		switch {
		case e.Tool != "":
			matcher, args, tools = `"matcher": "`+e.Tool+`", `, args+`, "`+e.Tool+`"`, tools+e.Tool+"|"
		case e.Kind == guard.Reading:
			// The client also tries a pattern on Task, which Agent used to be called.
			matcher = `"matcher": "^(?!(` + tools + `Task)$).*", `
		case e.Kind == guard.ToolCall || e.Kind == guard.Prompt:
			onFailure = `, "onFailure": "block"`
		}
		text := fmt.Sprintf(group, matcher, script, args, agent.ClientTimeout.Seconds(), onFailure)
		groups = append(groups, agent.HookGroup{Event: e.Name, JSON: text})
	}
	return groups
}

func settingsEdit(site agent.Site, record agent.Record) agent.SettingsEdit {
	return agent.SettingsEdit{
		Path: site.Entry, Hooks: hookGroups(site), Objects: []string{"env"},
		Add: func(s *agent.Settings) {
			s.Set(prefixKey, agent.Quote(site.ShellScript()))
			if !s.Get(readLimitKey).Exists() {
				s.Set(readLimitKey, agent.Quote(ourReadLimit))
			}
		},
		Remove: func(s *agent.Settings) bool {
			if !agent.IsShellScript(s.Get(prefixKey).Str) {
				return false
			}
			if s.Get(readLimitKey).Str == ourReadLimit {
				s.Delete(readLimitKey)
			}
			if replaced, ok := record[replacedPrefix]; ok {
				s.Set(prefixKey, agent.Quote(replaced))
			} else {
				s.Delete(prefixKey)
			}
			return true
		},
	}
}
