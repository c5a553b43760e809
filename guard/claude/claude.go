// Package claude fits sec to Claude Code, in three layers.
//
// At the source, the client starts every shell command and stdio MCP server
// through a prefix. Only this layer keeps a value out of the files that the
// client writes as a command runs.
//
// Command hooks speak the protocol of [Client]. They refuse calls and mask
// results, but cannot replace an error or a prompt.
//
// The function hooks in plugin/ can, and they see the files that the client
// attaches unasked. They hand each text to sec as an [agent.Plugin], and put
// each event to an [agent.Standby] first, the command hooks' events too.
package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask/jsonmask"
)

const (
	name            = "claude"
	projectVariable = "CLAUDE_PROJECT_DIR"
)

// Agent is Claude Code.
type Agent struct{}

// Profile implements agent.Agent.
func (Agent) Profile(project string) agent.Profile {
	dir := configDir()
	p := agent.Profile{
		Name: name, Title: "Claude Code",

		Folders: append([]string{dir, cacheDir()}, taskDirs()...),
		Traces: slices.Concat(agent.Patterns(cacheDir(), "**"), agent.Patterns(dir,
			"projects/**/*.jsonl", "projects/**/tool-results/**", "history.jsonl", "paste-cache/**",
			"debug/**", "shell-snapshots/**", "telemetry/**", "todos/**")),
		Rewind: agent.Patterns(dir, "file-history/**"),
		Kept: append(agent.Patterns(paths.Home(), ".claude.json"), agent.Patterns(dir,
			".credentials.json*", ".claude.json*", "settings*.json*", "*mcp*.json",
			"{backups,ide,agents,commands,hooks,plugins,sec,skills}/**",
			// An apiKeyHelper or a status line, which may hold the only copy of a key.
			"{bin,scripts}/**", "*.{*sh,py,*js,ts}")...),
		Locks: map[string]func(string) (func(), error){historyFile(): agent.LockByFolder},

		SettingsFiles: []string{
			filepath.Join(dir, "settings.json"),
			filepath.Join(project, ".claude", "settings.json"),
			filepath.Join(project, ".claude", "settings.local.json"),
		},
		VariablesKey: "env",
		Rules: rules.Agent{
			Programs:          []string{"claude"},
			Folders:           map[string]string{"CLAUDE_CONFIG_DIR": dir},
			HookWords:         []string{".sec@", `"sec@`},
			OffSwitches:       []string{"disableAllHooks", "allowManagedHooksOnly"},
			SteeringVariables: append(hooksOffVariables(), prefixVariable, agent.StandbyVariable),
			RefusedCommands: []string{
				"claude plugin|plugins disable|uninstall|remove|rm ~sec|sec@*", "claude --bare|--safe-mode",
			},
		},

		SessionVariable: "CLAUDE_CODE_SESSION_ID", ProjectVariable: projectVariable,
		TempDirs:          taskDirs(),
		HookKeys:          []string{"session_id", "hook_event_name"},
		SteeringVariables: append(hooksOffVariables(), "CLAUDE_CODE_SHELL*", "CLAUDE_CONFIG_DIR", "CLAUDE_ENV_FILE"),
		KeyVariables:      []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
		KeyAdvice:         "have Claude Code log in or use an apiKeyHelper",

		JSON: jsonOptions(), API: modelAPI(),
	}
	p.Servers = serverLists(project, p.SettingsFiles)
	for _, tasks := range taskDirs() {
		p.Traces = append(p.Traces, agent.Patterns(tasks, "**/*.output")...)
	}
	return p
}

// serverLists returns the client's local, project and user scopes.
func serverLists(project string, settings []string) []guard.ServerList {
	const servers = "mcpServers"
	state := filepath.Join(agent.Folder("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	at := func(file string, keys ...string) guard.Setting { return guard.Setting{File: file, Keys: keys} }
	var approvals []guard.Setting
	for _, key := range []string{"enabledMcpjsonServers", "enableAllProjectMcpServers"} {
		approvals = append(approvals, at(state, "projects", project, key))
		for _, file := range settings {
			approvals = append(approvals, at(file, key))
		}
	}
	return []guard.ServerList{
		{Setting: at(state, "projects", project, servers)},
		{Setting: at(filepath.Join(project, ".mcp.json"), servers), Approvals: approvals},
		{Setting: at(state, servers)},
	}
}

// Client implements agent.Agent.
func (Agent) Client(event string) guard.Client {
	if event == agent.PluginEvent {
		return agent.Plugin{Agent: name, JSON: jsonOptions(), Tools: tools}
	}
	return Client{}
}

func hooksOffVariables() []string { return []string{"CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"} }

func jsonOptions() jsonmask.Options {
	return jsonmask.Options{
		OutputKeys: []string{"stdout"},
		Notices: []jsonmask.Notice{
			{Open: "[", Word: "truncated", Close: "]"}, {Open: "[", Word: "TRUNCATED", Close: "]"},
		},
		MediaTypeKeys: []string{"type", "media_type", "mediaType", "mimeType"},
		MediaDataKeys: []string{"data", "base64", "blob", "image_data"},
		TagKeys:       []string{"type", "kind", "status", "mode", "operation"},
	}
}

func configDir() string   { return agent.Folder("CLAUDE_CONFIG_DIR", ".claude") }
func historyFile() string { return filepath.Join(configDir(), "history.jsonl") }

// cacheDir returns where the logs of MCP servers lie.
func cacheDir() string {
	const own = "claude-cli-nodejs"
	if runtime.GOOS == "darwin" {
		return filepath.Join(paths.Home(), "Library", "Caches", own)
	}
	return filepath.Join(agent.Folder("XDG_CACHE_HOME", ".cache"), own)
}

// taskDirs returns where the output of commands lies while they run, and after if they ran in the background.
func taskDirs() []string {
	own := fmt.Sprintf("claude-%d", os.Getuid())
	dirs := []string{filepath.Join(os.TempDir(), own)}
	if chosen := os.Getenv("CLAUDE_CODE_TMPDIR"); chosen != "" {
		dirs = append(dirs, filepath.Join(chosen, own))
	} else if runtime.GOOS == "darwin" {
		dirs = append(dirs, filepath.Join("/tmp", own))
	}
	return slices.Compact(dirs)
}
