// Package copilot fits sec to GitHub Copilot CLI.
//
// Hooks speak the protocol of [Client]. They refuse calls, mask results and prompts,
// and mend the transcript, which records every hook's input, when a turn ends.
//
// When a command ends in the background, the client reads its output past every hook.
// So commands are masked at the source too: an extension has bash run them through the shell
// script, as stdio MCP servers are. Failing that, the hook gives each a first line that does so.
//
// The client also runs a project's hooks for Claude Code: see [Agent.Visit].
package copilot

import (
	"os"
	"path/filepath"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/mask/jsonmask"
)

const (
	name            = "copilot"
	projectVariable = "COPILOT_PROJECT_DIR"
	// savedResults and detachedOutput match files in the temporary folder.
	savedResults, detachedOutput = "*copilot-tool-output*.txt", "copilot-detached-*.log"
	// rewindIndexes have each prompt after which a file changed. The copies of the files lie in folders beside them.
	rewindIndexes = "session-state/*/rewind-*/index.json"
)

// Agent is Copilot CLI.
type Agent struct{}

// Profile implements agent.Agent.
func (Agent) Profile(project string) agent.Profile {
	dir, projects := configDir(), filepath.Join(project, ".github", "copilot")
	p := agent.Profile{
		Name: name, Title: "Copilot CLI",

		Folders: agent.AndUsual(dir, ".copilot"),
		Traces:  agent.Patterns(os.TempDir(), savedResults, detachedOutput),

		SettingsFiles: []string{
			filepath.Join(dir, "config.json"), settingsFile(dir), serversFile(dir),
			settingsFile(projects), filepath.Join(projects, "settings.local.json"),
		},
		SettingsComments: true,
		Rules: rules.Agent{
			Programs:    []string{"copilot"},
			Folders:     map[string]string{"COPILOT_HOME": dir},
			OffSwitches: []string{"disableAllHooks", "allowManagedHooksOnly", "disabledHooks"},
		},

		SessionVariable: "COPILOT_AGENT_SESSION_ID", ProjectVariable: projectVariable,
		SteeringVariables: []string{
			"COPILOT_BASH_PATH", "COPILOT_HOME", "COPILOT_ALLOW_ALL", "COPILOT_CLI_DIST_DIR",
			"COPILOT_CUSTOM_INSTRUCTIONS_DIRS",
		},
		KeyVariables: []string{"COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"},
		KeyAdvice:    "run `copilot login`, or use COPILOT_PROVIDER_API_KEY_COMMAND",

		JSON: jsonOptions(), API: modelAPI(),
	}
	for _, dir := range p.Folders {
		p.Traces = append(p.Traces, agent.Patterns(dir, "session-store.db", "command-history-state.json", "logs/**",
			"session-state/*/{events.jsonl,workspace.yaml,session.db,checkpoints/**}", rewindIndexes)...)
		p.Rewind = append(p.Rewind, agent.Patterns(dir, "session-state/*/rewind-*/*/**/*")...)
		p.Kept = append(p.Kept, agent.Patterns(dir, "{config,settings,mcp-config,lsp-config,permissions-config}.json*",
			"{agents,extensions,hooks,installed-plugins,mcp-oauth-config,mcp-secrets,sec,skills}/**")...)
	}
	return p
}

// Client implements agent.Agent.
func (Agent) Client(event string) guard.Client { return Client{Event: event} }

func jsonOptions() jsonmask.Options {
	return jsonmask.Options{
		Notices:       []jsonmask.Notice{{Open: "[", Word: "truncated", Close: "]"}},
		MediaTypeKeys: []string{"type", "mimeType"},
		MediaDataKeys: []string{"data", "blob"},
	}
}

func configDir() string              { return agent.Folder("COPILOT_HOME", ".copilot") }
func settingsFile(dir string) string { return filepath.Join(dir, "settings.json") }
func serversFile(dir string) string  { return filepath.Join(dir, "mcp-config.json") }
