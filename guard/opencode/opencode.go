// Package opencode fits sec to OpenCode, which has no command hooks.
//
// One plugin file, plugin/sec.ts, runs inside the client and speaks the protocol of [Client]. It changes the
// live configuration so that commands and local MCP servers start through sec, since the client stores their
// output as it comes. No file of the user's is edited.
package opencode

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask/jsonmask"
)

const (
	name = "opencode"
	// pureVariable has the client load no plugin.
	pureVariable = "OPENCODE_PURE"
	// noProjectVariable has it pass over a project's folder.
	noProjectVariable = "OPENCODE_DISABLE_PROJECT_CONFIG"
)

// Agent is OpenCode.
type Agent struct{}

// Profile implements agent.Agent.
func (Agent) Profile(project string) agent.Profile {
	p := agent.Profile{
		Name: name, Title: "OpenCode",

		Folders: []string{dataDir(), stateDir()},
		Traces: slices.Concat(databases(), agent.Patterns(stateDir(), "prompt-{history,stash}.jsonl"),
			agent.Patterns(dataDir(), "{log,tool-output}/**", "storage/{message,part,session_diff}/**")),
		Rewind: agent.Patterns(dataDir(), "snapshot/**"),
		Kept:   append(agent.Patterns(dataDir(), "*auth.json", "account.json"), agent.Patterns(configDir(), "**")...),

		SettingsComments: true,
		Rules: rules.Agent{
			Programs:          []string{"opencode"},
			SteeringVariables: []string{pureVariable, noProjectVariable, "OPENCODE_SEC_*"},
			RefusedCommands:   []string{"opencode --pure"},
		},

		// The plugin sets these two.
		SessionVariable: "OPENCODE_SEC_SESSION", ProjectVariable: "OPENCODE_SEC_PROJECT",
		SteeringVariables: []string{
			pureVariable, noProjectVariable, "OPENCODE_SEC_*", "OPENCODE_CONFIG*", "OPENCODE_PERMISSION",
		},

		JSON: jsonOptions(), API: modelAPI(),
	}
	for _, dir := range []string{configDir(), project, filepath.Join(project, ".opencode")} {
		settings := filepath.Join(dir, "opencode.json")
		p.SettingsFiles = append(p.SettingsFiles, settings, settings+"c")
	}
	return p
}

// Client implements agent.Agent.
func (Agent) Client(string) guard.Client {
	return Client{agent.Plugin{Agent: name, JSON: jsonOptions(), Tools: tools}}
}

func jsonOptions() jsonmask.Options {
	return jsonmask.Options{
		Notices:       []jsonmask.Notice{{Open: "... (", Word: "truncated", Close: ")"}},
		MediaTypeKeys: []string{"mimeType"},
		MediaDataKeys: []string{"data", "blob"},
	}
}

// The client uses these folders on macOS too.
func configDir() string { return filepath.Join(agent.Folder("XDG_CONFIG_HOME", ".config"), name) }
func dataDir() string   { return filepath.Join(agent.Folder("XDG_DATA_HOME", ".local/share"), name) }
func stateDir() string  { return filepath.Join(agent.Folder("XDG_STATE_HOME", ".local/state"), name) }

// databases returns the patterns of those that hold the conversations. Each release channel has its own.
func databases() []string {
	patterns := agent.Patterns(dataDir(), "opencode*.db")
	if chosen := os.Getenv("OPENCODE_DB"); chosen != "" {
		patterns = append(patterns, paths.Literal(guard.Target(rules.Call{Dir: dataDir(), Path: chosen})))
	}
	return patterns
}
