package gemini

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/hint"
)

// extensionName is also that of each hook.
const extensionName = "sec"

// Site implements agent.Agent.
func (Agent) Site(project string) agent.Site {
	if project != "" {
		dir := filepath.Join(project, ".gemini")
		return agent.Site{Dir: dir, Project: project, Entry: filepath.Join(dir, "settings.json")}
	}
	dir := configDir()
	extension := filepath.Join(dir, "extensions", extensionName)
	return agent.Site{Dir: dir, Entry: filepath.Join(dir, "settings.json"), Own: []string{extension}}
}

// Prepare implements agent.Agent.
func (Agent) Prepare(site agent.Site) (agent.Record, error) {
	if strings.Contains(site.Dir, "$") {
		return nil, hint.With(fmt.Errorf("the client would take the $ in %s for a variable", site.Dir),
			"install for the user, with %s at a path that has none", homeVariable)
	}
	return nil, nil
}

// Plan implements agent.Agent. The user's hooks are there twice, and the client runs them once. It skips
// those of the settings in a folder that is not trusted, and those of an extension under --extensions.
func (a Agent) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	scripts := agent.Scripts{Events: hookedEvents(), KeepsStandby: true}
	if plan.Files, err = scripts.Files(a, site, record); err != nil {
		return plan, err
	}
	edit := agent.SettingsEdit{Path: site.Entry, Comments: true, Hooks: hookGroups(site)}.Edit()
	plan.Edits = []agent.Edit{edit}
	if site.Project != "" {
		plan.Notes = []string{"Gemini CLI runs a project's hooks only if it starts in that folder, and you trust it."}
		return plan, nil
	}
	hooks, err := edit.With(nil)
	manifest := fmt.Appendf(nil, `{"name": %q, "version": "1.0.0"}`+"\n", extensionName)
	plan.Files = append(plan.Files,
		agent.File{Path: filepath.Join(site.Own[0], "hooks", "hooks.json"), Content: hooks, Mode: 0o644},
		agent.File{Path: filepath.Join(site.Own[0], "gemini-extension.json"), Content: manifest, Mode: 0o644})
	return plan, err
}

func hookedEvents() []guard.Event {
	return []guard.Event{
		{Kind: guard.SessionStart, Name: sessionStart},
		{Kind: guard.Prompt, Name: beforeAgent},
		{Kind: guard.Reading, Name: beforeModel},
		{Kind: guard.ToolCall, Name: beforeTool},
		{Kind: guard.Reading, Name: afterTool},
		{Kind: guard.TurnEnd, Name: afterAgent},
		{Kind: guard.SessionEnd, Name: sessionEnd},
	}
}

// hookGroups need no answer for a script that is gone: the client takes bash's complaint for a refusal.
func hookGroups(site agent.Site) (groups []agent.HookGroup) {
	const group = `{"hooks": [{"type": "command", "name": %q, "command": %s, "timeout": %d}]}`
	for _, e := range hookedEvents() {
		command := agent.Quote(site.HookCommand(e.Name))
		text := fmt.Sprintf(group, extensionName, command, agent.ClientTimeout.Milliseconds())
		groups = append(groups, agent.HookGroup{Event: e.Name, JSON: text})
	}
	return groups
}
