package codex

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/paths"
)

// Prove implements agent.Agent.
func (Agent) Prove(c agent.Canary) []agent.Finding {
	event := map[string]any{"hook_event_name": postToolUse, "tool_name": "Bash", "tool_response": c.Value}
	printed := c.Run(nil, "env", "BASH_ENV="+c.Site.RerunScript(), "SHLVL=1", "bash", "-c", agent.EchoCanary)
	return []agent.Finding{
		c.Judge("shell start-up file", printed, "a command's output"), c.ProveServer(),
		c.ProveHook("command hooks", "a tool's result", event, postToolUse),
	}
}

// Review implements agent.Agent.
func (a Agent) Review(exam agent.Exam) []agent.Finding {
	config, findings := agent.ReadConfig(a, exam)
	if exam.Installed {
		findings = slices.Concat(findings, trusted(exam.Site), overrides(config, exam), config.MovedFolders(),
			servers(exam.Site).Review(configFile(exam.Site.Dir), config.Files...), hiddenKey(config, exam.KeyFiles))
	}
	if value, from := config.Setting("otel.log_user_prompt"); value.Bool() {
		detail := "otel.log_user_prompt in " + from + " has the client's telemetry log prompts, even refused ones"
		findings = append(findings, agent.Caution("telemetry", detail, "remove it"))
	}
	return findings
}

// trusted finds a hook that the client would skip in silence.
func trusted(site agent.Site) []agent.Finding {
	hooks, errHooks := agent.ReadSettings(site.Entry)
	config, errConfig := agent.ReadSettings(configFile(configDir()))
	if errHooks != nil || errConfig != nil {
		return nil // ReadConfig says so
	}
	if err := (trust{site, hooks}).lacks(config); err != nil {
		return []agent.Finding{agent.Fault("trust", err.Error(), agent.Exam{Site: site}.InstallCommand())}
	}
	level := config.Get("projects." + gjson.Escape(site.Project) + ".trust_level").Str
	if site.Project != "" && level != "trusted" {
		return []agent.Finding{agent.Fault("trust", "the client does not trust "+site.Project+", so it skips its hooks",
			"start Codex there and trust the folder, or install without --project")}
	}
	return nil
}

// overrides finds the settings that take a layer away.
func overrides(config agent.Config, exam agent.Exam) (findings []agent.Finding) {
	findings = config.DefeatedBy(false, "turns hooks off", "features.hooks", "features.codex_hooks")
	const unmasked = "keeps commands from being masked at the source"
	own := configFile(exam.Site.Dir)
	only, onlyFrom := config.Setting(includedKey)
	for _, variable := range startVariables(exam.Site)[:2] {
		name, fix := variable[0], exam.InstallCommand()
		value, from := config.Setting(variablesKey + "." + name)
		if value.Str == variable[1] && len(only.Array()) > 0 && !slices.ContainsFunc(only.Array(), is(name)) {
			return append(findings, agent.Defeat(includedKey, onlyFrom, unmasked, "add BASH_ENV, ZDOTDIR and SHLVL"))
		} else if value.Str == variable[1] {
			continue
		}
		if from == "" {
			name, from = "the lack of "+name, own
		} else if from != own {
			fix = "remove it, or run `sec hooks install --project`, which keeps both"
		}
		return append(findings, agent.Defeat(name, from, unmasked, fix))
	}
	return findings
}

// hiddenKey finds a permission that hides a key from the mask at the source, which runs inside the sandbox.
func hiddenKey(config agent.Config, keys []string) []agent.Finding {
	profile, _ := config.Setting("default_permissions")
	permissions, from := config.Setting("permissions." + gjson.Escape(profile.Str) + ".filesystem")
	for path, access := range permissions.ForEach {
		folder := config.Absolute(strings.TrimSuffix(path.Str, "/**"))
		hidden := func(key string) bool { return paths.Within(folder, key) }
		if (access.Str == "deny" || access.Str == "none") && slices.ContainsFunc(keys, hidden) {
			const effect = "hides sec's key from the sandbox: `sec run` fails there, " +
				"and stored values are not masked in the output of a command that is still running"
			const fix = "remove that rule; sec itself refuses the agent's reads of the key"
			return []agent.Finding{agent.Defeat(path.Str, from, effect, fix)}
		}
	}
	return nil
}
