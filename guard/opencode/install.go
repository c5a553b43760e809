package opencode

import (
	_ "embed"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard/agent"
)

//go:embed plugin/sec.ts
var plugin string

//go:embed wrapper.sh
var wrapperScript string

// Site implements agent.Agent.
func (Agent) Site(project string) agent.Site {
	dir := configDir()
	if project != "" {
		dir = filepath.Join(project, ".opencode")
	}
	entry := filepath.Join(dir, "plugins", "sec.ts")
	return agent.Site{Dir: dir, Project: project, Entry: entry, Own: []string{entry}}
}

// Prepare implements agent.Agent.
func (Agent) Prepare(agent.Site) (agent.Record, error) { return nil, nil }

// Plan implements agent.Agent.
func (a Agent) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	if plan.Files, err = (agent.Scripts{Choose: wrapperScript}).Files(a, site, record); err != nil {
		return plan, err
	}
	wrapper := plan.Files[slices.IndexFunc(plan.Files, func(f agent.File) bool { return f.Path == site.ShellScript() })]
	for _, shell := range []string{"bash", "sh", "zsh"} {
		wrapper.Path = shellWrapper(site, shell)
		plan.Files = append(plan.Files, wrapper)
	}
	plan.Files = append(plan.Files, agent.LonePlugin(site, plugin, site.Entry))
	return plan, nil
}

func shellWrapper(site agent.Site, shell string) string {
	return filepath.Join(site.ScriptsDir(), "shells", shell)
}
