package copilot

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/hint"
)

// Site implements agent.Agent. The hooks have a file of their own.
func (Agent) Site(project string) agent.Site {
	site := agent.Site{Dir: configDir(), Project: project}
	if project != "" {
		site.Dir = filepath.Join(project, ".github")
	} else {
		site.Own = []string{extensionDir(site)}
	}
	site.Entry = filepath.Join(site.Dir, "hooks", "sec.json")
	site.Own = append(site.Own, site.Entry)
	return site
}

// Prepare implements agent.Agent.
func (Agent) Prepare(site agent.Site) (agent.Record, error) {
	if site.Project != "" {
		return nil, nil
	}
	return wantedSettings(site)
}

func servers(site agent.Site) agent.Servers {
	return agent.Servers{Key: "mcpServers", Site: site, Agent: name}
}

// Plan implements agent.Agent.
func (a Agent) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	scripts := agent.Scripts{Events: hookedEvents(), KeepsStandby: true, Choose: chooseScript}
	if site.Project == "" {
		scripts.Rerun = rerunScript
	}
	if plan.Files, err = scripts.Files(a, site, record); err != nil {
		return plan, err
	}
	hooks, err := hooksFile(site)
	plan.Files = append(plan.Files, agent.File{Path: site.Entry, Content: hooks, Mode: 0o644})
	if site.Project != "" {
		plan.Notes = []string{"Copilot CLI loads a project's hooks only in a folder that you have trusted. " +
			"Unless you also install without --project, it asks you to approve a line of sec's in each command."}
		return plan, err
	}
	wrap := agent.SettingsEdit{
		Path: serversFile(site.Dir), Comments: true, Add: servers(site).Wrap, Remove: servers(site).Unwrap,
	}
	plan.Edits = []agent.Edit{wrap.Edit(), settingsEdit(site, record).Edit()}
	code := filepath.Join(extensionDir(site), "extension.mjs")
	plan.Files = append(plan.Files, agent.LonePlugin(site, extension, code))
	if record[flagKey] != "" {
		plan.Notes = []string{"Switched on Copilot CLI's extensions, as one of sec's masks commands while they run."}
	}
	plan.Notes = append(plan.Notes, "After you add an MCP server, run `sec hooks install` again.")
	return plan, err
}

func hooksFile(site agent.Site) ([]byte, error) {
	// The client would pass by a script that is gone.
	gone := agent.BlockAnything("sec: withheld, because its hook script is gone. Run: sec hooks install")
	hook := func(command string) map[string]any {
		return map[string]any{"type": "command", "bash": command, "timeoutSec": agent.ClientTimeout.Seconds()}
	}
	hooks := map[string][]any{}
	for _, e := range hookedEvents() {
		command := agent.ClientVariable + "=$PPID " + site.HookCommand(e.Name)
		if e.Kind == guard.Reading {
			command += " || echo " + hint.Quote(strings.TrimSpace(string(gone)))
		}
		hooks[e.Name] = []any{hook(command)}
	}
	// This starts sec only for a command that neither the extension nor the first hook has seen to.
	const second = `event=$(cat); for sign in %s/*; do case $event in *"${sign##*/}"*) ` +
		`kill -0 "$(<"$sign")" 2>/dev/null && exit ;; esac; done; ` +
		`case $event in *BASH_EXECUTION_STRING*) ;; *) printf %%s "$event" | %s ;; esac`
	rewrite := hook(fmt.Sprintf(second, hint.Quote(joinedDir()), site.HookCommand(afterAsking)))
	rewrite["matcher"] = "bash"
	hooks[preToolUse] = append(hooks[preToolUse], rewrite)
	text, err := json.MarshalIndent(map[string]any{"version": 1, "hooks": hooks}, "", "  ")
	return append(text, '\n'), err
}
