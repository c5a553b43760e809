package gemini

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard/agent"
)

const llmCorrectionOff = "tools.disableLLMCorrection"

// Prove implements agent.Agent.
func (Agent) Prove(c agent.Canary) []agent.Finding {
	prove := func(layer, covers, event string, members map[string]any) agent.Finding {
		members["hook_event_name"] = event
		return c.ProveHook(layer, covers, members, event)
	}
	messages := []any{map[string]any{"role": "user", "content": c.Value}}
	return []agent.Finding{
		prove("result hook", "a tool's result", afterTool,
			map[string]any{"tool_name": shellTool, "tool_response": map[string]any{"llmContent": c.Value}}),
		prove("prompt hook", "the refusal of a prompt", beforeAgent, map[string]any{"prompt": c.Value}),
		prove("request hook", "a request's messages", beforeModel,
			map[string]any{"llm_request": map[string]any{"messages": messages}}),
	}
}

// Review implements agent.Agent.
func (a Agent) Review(exam agent.Exam) []agent.Finding {
	config, findings := agent.ReadConfig(a, exam)
	if !exam.Installed {
		return findings
	}
	defeats := func(setting, where, effect, fix string) {
		findings = append(findings, agent.Defeat(setting, where, effect, fix))
	}
	findings = slices.Concat(findings, config.DefeatedBy(false, "turns all hooks off", "hooksConfig.enabled"),
		config.DefeatedBy(false, "has the client send a file unmasked when an edit fails", llmCorrectionOff))
	for _, s := range config.Files {
		isOurs := func(hook gjson.Result) bool { return hook.Str == extensionName }
		if slices.ContainsFunc(s.Get("hooksConfig.disabled").Array(), isOurs) {
			defeats("hooksConfig.disabled", s.Path, "turns sec's hooks off", `take "sec" out of the list`)
		}
	}
	if overrides, from := config.Setting(extensionName + ".overrides"); disabledIn(exam.Dir, overrides) {
		defeats(extensionName, from, "is disabled, so no hook runs unless the folder is trusted",
			"gemini extensions enable "+extensionName)
	}
	if value, from := config.Setting("telemetry.enabled"); value.Bool() {
		if logs, _ := config.Setting("telemetry.logPrompts"); logs.Type != gjson.False {
			findings = append(findings, agent.Caution("telemetry",
				"telemetry in "+from+" logs prompts, even those that sec refuses", "set telemetry.logPrompts to false"))
		}
	}
	const redaction = "security.environmentVariableRedaction"
	if value, from := config.Setting(redaction + ".enabled"); value.Bool() {
		allowed, _ := config.Setting(redaction + ".allowed")
		for _, variable := range []string{"SOPS_AGE_KEY", "SOPS_AGE_KEY_FILE", "SEC_SERVER_TOKEN"} {
			if os.Getenv(variable) != "" && !strings.Contains(allowed.Raw, `"`+variable+`"`) {
				defeats(redaction, from, "keeps "+variable+" from the hooks", "add it to "+redaction+".allowed")
			}
		}
	}
	sandbox, _ := config.Setting("tools.sandbox")
	if slices.Contains([]string{"true", "docker", "podman"}, sandbox.String()) || os.Getenv("GEMINI_SANDBOX") != "" {
		findings = append(findings, agent.Caution("sandbox",
			"in a container the hooks refuse everything, unless sec and its key are there",
			"mount both with SANDBOX_MOUNTS"))
	}
	return findings
}

// disabledIn applies an extension's overrides: folders that may start with ! and end in *, of which the last wins.
func disabledIn(dir string, overrides gjson.Result) (disabled bool) {
	for _, override := range overrides.Array() {
		rule, disables := strings.CutPrefix(override.Str, "!")
		folder, andBelow := strings.CutSuffix(rule, "*")
		if path.Clean(folder) == dir || andBelow && strings.HasPrefix(dir+"/", folder) {
			disabled = disables
		}
	}
	return disabled
}
