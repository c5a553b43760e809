package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
)

// withoutFunctionHooks says what only the third layer covers.
const withoutFunctionHooks = "@-mentioned files, CLAUDE.md, changed-file reminders and the errors of remote " +
	"MCP servers are not masked, and a prompt with a secret is refused, not masked"

// Prove implements agent.Agent.
func (Agent) Prove(c agent.Canary) []agent.Finding {
	result := map[string]any{"stdout": c.Value}
	event := map[string]any{"hook_event_name": postToolUse, "tool_name": "Bash", "tool_response": result}
	commandHooks := c.ProveHook("command hooks", "a tool's result", event, postToolUse, "Bash")
	return []agent.Finding{provePrefix(c), commandHooks, proveFunctionHooks(c)}
}

func provePrefix(c agent.Canary) agent.Finding {
	const layer = "shell prefix"
	if earlier := c.Site.Record()[earlierPrefix]; c.Site.Project != "" && earlier != "" {
		detail := fmt.Sprintf("not proved, as that would run %q on the project's say-so", earlier)
		return agent.Caution(layer, detail, "install without --project")
	}
	out := c.Run(nil, c.Site.ShellScript(), agent.EchoCanary+" && pwd -P >| /dev/null")
	return c.Judge(layer, out, "a command's output")
}

// proveFunctionHooks proves sec's side with the canary. Whether the client loads the plugin shows in the audit log.
func proveFunctionHooks(c agent.Canary) agent.Finding {
	const layer = "function hooks"
	if !files.Exists(filepath.Join(c.Site.Own[0], "hooks", "mask.ts")) {
		return agent.Fault(layer, "the plugin is missing, so "+withoutFunctionHooks, c.InstallCommand())
	}
	out := c.Hook(map[string]any{"hook_event_name": "session.append", "texts": []string{c.Value}}, agent.PluginEvent)
	proof := c.Judge(layer, out, "a prompt or an attached file")
	if proof.Status != agent.OK {
		return proof
	}
	events := c.LastSession(userPromptSubmit)
	if events == nil {
		detail := ", but no session has shown yet that the client loads them; if it does not, " + withoutFunctionHooks
		return agent.Caution(layer, proof.Detail+detail, "send Claude Code a prompt, and run `sec doctor` again")
	}
	for event := range events {
		if strings.Contains(event, ".") { // as only function hooks' events do
			proof.Detail += ", and the client loaded them in its last session"
			return proof
		}
	}
	fix := "update Claude Code, or put CLAUDE_CODE_DISABLE_ATTACHMENTS=1 in its settings' env, " +
		"which turns mentions and reminders off"
	if project := c.Site.Project; project != "" {
		fix = "start Claude Code in " + project + " and trust the folder, " +
			"or install without --project; failing that, " + fix
	}
	return agent.Fault(layer, "the client did not load them in its last session, so "+withoutFunctionHooks, fix)
}

// Review implements agent.Agent.
func (a Agent) Review(exam agent.Exam) []agent.Finding {
	config, findings := agent.ReadConfig(a, exam)
	if exam.Installed {
		findings = slices.Concat(findings, overrides(config, exam), config.MovedFolders(),
			config.RivalHooks(postToolUse, "updatedToolOutput", "updatedMCPToolOutput"), sandbox(config, exam.KeyFiles))
	}
	return append(findings, telemetry(config)...)
}

// overrides finds the settings that take a layer away.
func overrides(config agent.Config, exam agent.Exam) (findings []agent.Finding) {
	defeats := func(setting, where, effect, fix string) {
		findings = append(findings, agent.Defeat(setting, where, effect, fix))
	}
	findings = config.DefeatedBy(true, "turns the command hooks and the function hooks off", "disableAllHooks")
	if value, from := config.Setting(`enabledPlugins.sec\@skills-dir`); value.Type == gjson.False {
		defeats("enabledPlugins", from, "turns the function hooks off, so "+withoutFunctionHooks,
			"claude plugin enable sec@skills-dir")
	}
	const unmasked = ", so commands are not masked at the source"
	switch value, from := config.Setting(prefixKey); {
	case value.Str == exam.Site.ShellScript():
	case from == "" || from == exam.Site.Entry:
		defeats(prefixVariable, exam.Site.Entry, "is not sec's"+unmasked, exam.InstallCommand())
	default:
		defeats(prefixVariable, from, "replaces sec's"+unmasked,
			"remove it, or run `sec hooks install --project`, which keeps both")
	}
	for _, variable := range hooksOffVariables() {
		if where, on := config.SwitchedOn(variable); on {
			defeats(variable, where, "turns hooks off", "remove it")
		}
	}
	return findings
}

// sandbox finds a rule that hides a key from the shell prefix, which runs inside the sandbox.
func sandbox(config agent.Config, keys []string) []agent.Finding {
	if enabled, _ := config.Setting("sandbox.enabled"); !enabled.Bool() {
		return nil
	}
	covers := func(pattern, path string) bool {
		return doublestar.MatchUnvalidated(filepath.Join(config.Absolute(pattern), "**"), path)
	}
	// allowRead opens what it names inside a denied folder, but not a rule further down.
	reopened := func(rule, key string) bool {
		return slices.ContainsFunc(config.Files, func(s *agent.Settings) bool {
			return slices.ContainsFunc(s.Get("sandbox.filesystem.allowRead").Array(), func(allow gjson.Result) bool {
				return covers(allow.Str, key) && covers(rule, config.Absolute(allow.Str))
			})
		})
	}
	for _, s := range config.Files {
		for _, rule := range deniedReads(s) {
			hides := func(key string) bool { return covers(rule, key) && !reopened(rule, key) }
			if i := slices.IndexFunc(keys, hides); i >= 0 {
				const effect = "`sec run` fails there, and stored values are masked only by the other two layers, " +
					"so they stay in the files of background commands"
				detail := fmt.Sprintf("%q in %s hides %s from the client's sandbox: %s", rule, s.Path, keys[i], effect)
				const fix = "remove that rule; sec itself refuses the agent's reads of the key"
				return []agent.Finding{agent.Fault("sandbox", detail, fix)}
			}
		}
	}
	return nil
}

func deniedReads(s *agent.Settings) (patterns []string) {
	for _, rule := range s.Get("[sandbox.filesystem.denyRead,sandbox.credentials.files.#.path]|@flatten").Array() {
		patterns = append(patterns, rule.Str)
	}
	for _, rule := range s.Get("permissions.deny").Array() {
		if pattern, ok := strings.CutPrefix(rule.Str, "Read("); ok {
			patterns = append(patterns, strings.TrimSuffix(pattern, ")"))
		}
	}
	return patterns
}

// telemetry finds exports that take text before any hook has masked it.
func telemetry(config agent.Config) (findings []agent.Finding) {
	for _, export := range []struct {
		variable, what string
		finding        func(check, detail, fix string) agent.Finding
	}{
		{"OTEL_LOG_TOOL_CONTENT", "what tools read and print", agent.Fault},
		{"OTEL_LOG_TOOL_DETAILS", "tools' input and errors", agent.Caution},
		{"OTEL_LOG_USER_PROMPTS", "prompts", agent.Caution},
		{"OTEL_LOG_RAW_API_BODIES", "whole requests", agent.Caution},
	} {
		if where, on := config.SwitchedOn(export.variable); on {
			const logs = "%s in %s has the client's telemetry log %s, which may be unmasked"
			detail := fmt.Sprintf(logs, export.variable, where, export.what)
			findings = append(findings, export.finding("telemetry", detail, "unset it"))
		}
	}
	return findings
}
