package opencode

import (
	"bytes"
	"embed"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard/agent"
)

//go:embed plugin/installed.ts plugin/sec.ts
var plugin embed.FS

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
	whole, err := pluginFile(site)
	plan.Files = append(plan.Files, whole)
	return plan, err
}

func shellWrapper(site agent.Site, shell string) string {
	return filepath.Join(site.ScriptsDir(), "shells", shell)
}

// pluginFile joins the plugin and this machine's values. The client goes on in silence
// without a plugin that fails to load, so it imports no file that could go missing.
func pluginFile(site agent.Site) (agent.File, error) {
	const importLine = `import { failure, script, timeoutMs } from "./installed.ts";` + "\n"
	parts, err := agent.PluginFiles(site, plugin, "plugin", filepath.Dir(site.Entry))
	if err != nil {
		return agent.File{}, err
	}
	values, code := parts[0], parts[1]
	constants := bytes.ReplaceAll(values.Content, []byte("export const "), []byte("const "))
	code.Content = bytes.Replace(code.Content, []byte(importLine), append([]byte("\n"), constants...), 1)
	return code, nil
}
