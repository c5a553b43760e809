package copilot

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard/agent"
)

// Prove implements agent.Agent.
func (Agent) Prove(c agent.Canary) []agent.Finding {
	result := map[string]any{"toolName": "view", "toolResult": map[string]any{"textResultForLlm": c.Value}}
	return []agent.Finding{
		proveSource(c), c.ProveServer(), c.ProveHook("command hooks", "a tool's result", result, postToolUse),
		c.ProveHook("prompt hook", "a prompt", map[string]any{"transformedPrompt": c.Value}, promptTransformed),
	}
}

// proveSource runs a command as the client would.
func proveSource(c agent.Canary) agent.Finding {
	const layer, covers = "shell wrapper", "a command's output"
	if c.Site.Project == "" {
		return c.Judge(layer, c.Run(nil, "bash", "-p", c.Site.ShellScript(), "--norc", "-c", agent.EchoCanary), covers)
	}
	call := map[string]any{"toolName": "bash", "toolArgs": map[string]any{"command": "eval \"$SEC_DOCTOR_LINE\""}}
	command := gjson.GetBytes(c.Hook(call, preToolUse), "modifiedArgs.command").Str
	return c.Judge(layer, c.Run(nil, "env", "SEC_DOCTOR_LINE="+agent.EchoCanary, "bash", "-c", command), covers)
}

// Review implements agent.Agent.
func (a Agent) Review(exam agent.Exam) []agent.Finding {
	config, findings := agent.ReadConfig(a, exam)
	if !exam.Installed {
		return findings
	}
	for _, s := range config.Files {
		if s.Get("disableAllHooks").Bool() {
			findings = append(findings, agent.Defeat("disableAllHooks", s.Path, "turns hooks off", "remove it"))
		}
	}
	flag, _ := config.Setting(flagKey)
	mode, _ := config.Setting(modeKey)
	experimental, _ := config.Setting("experimental")
	loads := flag.Bool() || !flag.Exists() && experimental.Bool()
	if !loads || mode.Str == "disabled" {
		findings = append(findings, agent.Caution("extension",
			"the client loads no extensions, so it asks you to approve a line of sec's in each command",
			"take "+flagKey+" and "+modeKey+" out of its settings, and run `sec hooks install`"))
	}
	all := slices.Clone(config.Files)
	for _, name := range []string{".mcp.json", ".github/mcp.json"} {
		if s, err := agent.ReadCommentedSettings(filepath.Join(exam.Project, name)); err == nil {
			all = append(all, s)
		}
	}
	return append(findings, servers(a.Site("")).Review(serversFile(configDir()), all...)...)
}
