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
	dir := configDir()
	if project != "" {
		dir = filepath.Join(project, ".github")
	}
	entry := filepath.Join(dir, "hooks", "sec.json")
	return agent.Site{Dir: dir, Project: project, Entry: entry, Own: []string{entry}}
}

// Prepare implements agent.Agent. The install replaces nothing.
func (Agent) Prepare(agent.Site) (agent.Record, error) { return nil, nil }

func servers(site agent.Site) agent.Servers {
	return agent.Servers{Key: "mcpServers", Site: site, Agent: name}
}

// Plan implements agent.Agent.
func (a Agent) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	scripts := agent.Scripts{Events: hookedEvents(), Choose: chooseScript}
	if site.Project == "" {
		scripts.Rerun = rerunScript
		wrap := agent.SettingsEdit{
			Path: serversFile(site.Dir), Comments: true, Add: servers(site).Wrap, Remove: servers(site).Unwrap,
		}
		plan.Edits = []agent.Edit{wrap.Edit()}
		plan.Notes = []string{"After you add an MCP server, run `sec hooks install` again."}
	} else {
		plan.Notes = []string{"Copilot CLI loads a project's hooks only in a folder that you have trusted."}
	}
	if !startsInBashsPlace() {
		plan.Notes = append(plan.Notes, "Each command gets a first line that masks it, "+
			"which Copilot CLI asks you to approve. To do without that line: "+exportBashPath(site))
	}
	if plan.Files, err = scripts.Files(a, site, record); err != nil {
		return plan, err
	}
	hooks, err := hooksFile(site)
	plan.Files = append(plan.Files, agent.File{Path: site.Entry, Content: hooks, Mode: 0o644})
	return plan, err
}

func exportBashPath(site agent.Site) string {
	return fmt.Sprintf("put `export %s=%s` in your shell's profile.", bashVariable, hint.Quote(site.ShellScript()))
}

func hooksFile(site agent.Site) ([]byte, error) {
	// The client would pass by a script that is gone.
	gone := agent.BlockAnything("sec: withheld, because its hook script is gone. Run: sec hooks install")
	hook := func(command string) map[string]any {
		return map[string]any{"type": "command", "bash": command, "timeoutSec": agent.ClientTimeout.Seconds()}
	}
	hooks := map[string][]any{}
	for _, e := range hookedEvents() {
		command := hint.Quote(site.HookScript()) + " " + e.Name
		if e.Kind == guard.Reading {
			command += " || echo " + hint.Quote(strings.TrimSpace(string(gone)))
		}
		hooks[e.Name] = []any{hook(command)}
	}
	// This starts sec only for a command that the first hook has not rewritten.
	const second = `case $%s in */sec/shell) exit ;; esac; event=$(cat); ` +
		`case $event in *BASH_EXECUTION_STRING*) ;; *) printf %%s "$event" | %s %s ;; esac`
	rewrite := hook(fmt.Sprintf(second, bashVariable, hint.Quote(site.HookScript()), afterAsking))
	rewrite["matcher"] = "bash"
	hooks[preToolUse] = append(hooks[preToolUse], rewrite)
	text, err := json.MarshalIndent(map[string]any{"version": 1, "hooks": hooks}, "", "  ")
	return append(text, '\n'), err
}
