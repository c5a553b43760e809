package opencode

import (
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard/agent"
)

// Prove implements agent.Agent.
func (Agent) Prove(c agent.Canary) []agent.Finding {
	command := c.Run(nil, shellWrapper(c.Site, "sh"), "-c", agent.EchoCanary)
	return []agent.Finding{
		c.Judge("shell wrapper", command, "a command's output"),
		c.ProveServer(),
		provePlugin(c),
	}
}

// provePlugin proves sec's side with the canary. Whether the client loads the plugin shows in the audit log.
func provePlugin(c agent.Canary) agent.Finding {
	const layer = "plugin"
	event := map[string]any{"hook_event_name": afterTool, "texts": []string{c.Value}}
	proof := c.ProveHook(layer, "a result or a prompt", event, agent.PluginEvent)
	switch events := c.LastSession(beforeTool); {
	case proof.Status != agent.OK:
	case events == nil:
		return agent.Caution(layer, proof.Detail+", but no session has shown yet that the client loads the plugin",
			"have OpenCode run a tool, and run `sec doctor` again")
	case !events["chat.system"]:
		return agent.Fault(layer, "the client did not call its experimental hooks in its last session, "+
			"so instruction files and tools' errors are not masked", "sec wrap -- opencode")
	default:
		proof.Detail += ", and the client loaded it in its last session"
	}
	return proof
}

// Review implements agent.Agent.
func (a Agent) Review(exam agent.Exam) []agent.Finding {
	config, findings := agent.ReadConfig(a, exam)
	if !exam.Installed {
		return findings
	}
	if where, on := config.SwitchedOn(pureVariable); on {
		findings = append(findings, agent.Defeat(pureVariable, where, "turns plugins off", "unset it"))
	}
	if where, on := config.SwitchedOn(noProjectVariable); on && exam.Site.Project != "" {
		findings = append(findings,
			agent.Defeat(noProjectVariable, where, "turns a project's plugins off", "install without --project"))
	}
	if snapshot, _ := config.Setting("snapshot"); snapshot.Type != gjson.False {
		findings = append(findings, agent.Caution("snapshots",
			"OpenCode keeps a compressed copy of each file that git does not ignore, which no sweep can search",
			`have git ignore the files that hold secrets, or set "snapshot": false and do without /undo`))
	}
	return findings
}
