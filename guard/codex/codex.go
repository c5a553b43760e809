// Package codex fits sec to OpenAI's Codex CLI.
//
// At the source, the client's settings give every command a start-up file that
// reruns it under the mask, and stdio MCP servers start through the shell script.
// Only this layer sees a command that is still running, or a server's error.
//
// Hooks speak the protocol of [Client]. They refuse calls and prompts, replace
// results, and mend the transcript and the databases when a turn ends. The
// client skips a hook that it does not trust, so the install records that trust.
package codex

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/mask/jsonmask"
)

const (
	name = "codex"
	// databases matches those that hold what was said.
	databases = "{thread_history,state,logs,memories,queue}_*.sqlite"
)

// Agent is Codex.
type Agent struct{}

// Profile implements agent.Agent.
func (Agent) Profile(project string) agent.Profile {
	dir, projects := configDir(), filepath.Join(project, ".codex")
	p := agent.Profile{
		Name: name, Title: "Codex",

		SettingsFiles: []string{configFile(dir), hooksFile(dir), configFile(projects), hooksFile(projects)},
		VariablesKey:  variablesKey,
		Rules: rules.Agent{
			Programs:  []string{"codex"},
			Folders:   map[string]string{"CODEX_HOME": dir},
			HookWords: []string{agent.RerunSuffix},
			OffSwitches: []string{
				"features.hooks", "features.codex_hooks", "hooks.state", "allow_managed_hooks_only", policyKey,
			},
			RefusedCommands: []string{
				"codex features disable ~hooks|codex_hooks", "codex --disable=hooks|codex_hooks",
				"codex ~*features.hooks*|*features.codex_hooks*|*" + policyKey + "*",
			},
		},

		SessionVariable:   "CODEX_SESSION_ID",
		TempDirs:          slices.Compact([]string{os.TempDir(), "/tmp"}),
		SteeringVariables: []string{"CODEX_HOME", "CODEX_SQLITE_HOME"},
		KeyVariables:      []string{"CODEX_API_KEY"},
		KeyAdvice:         "run `codex login`",

		JSON: jsonOptions(), API: modelAPI(),
	}
	for _, dir := range slices.Compact(append([]string{databaseDir()}, agent.AndUsual(dir, ".codex")...)) {
		p.Folders = append(p.Folders, dir)
		p.Traces = append(p.Traces, agent.Patterns(dir,
			"{sessions,archived_sessions,log}/**", "history.jsonl", "session_index.jsonl", databases)...)
		p.Kept = append(p.Kept, agent.Patterns(dir,
			"auth.json", ".credentials.json", "*config.toml*", "hooks.json*", "{hooks,plugins,sec,skills}/**")...)
	}
	return p
}

// Client implements agent.Agent.
func (Agent) Client(string) guard.Client { return Client{} }

func jsonOptions() jsonmask.Options {
	return jsonmask.Options{
		Notices: []jsonmask.Notice{
			{Open: "…", Word: "truncated", Close: "…"}, {Open: "...", Word: "omitted", Close: "..."},
		},
		MediaTypeKeys: []string{"type", "mimeType"},
		MediaDataKeys: []string{"data", "blob"},
	}
}

func configDir() string            { return agent.Folder("CODEX_HOME", ".codex") }
func configFile(dir string) string { return filepath.Join(dir, "config.toml") }
func hooksFile(dir string) string  { return filepath.Join(dir, "hooks.json") }

func databaseDir() string {
	if os.Getenv("CODEX_SQLITE_HOME") == "" {
		return configDir()
	}
	return agent.Folder("CODEX_SQLITE_HOME", "")
}
