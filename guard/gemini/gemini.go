// Package gemini fits sec to Gemini CLI, through its command hooks.
//
// The client shows a hook every result before it cuts or saves it, so commands need no wrapper, and its
// approval rules judge what the model wrote. But a hook can replace a result only by refusing it: the masked
// text travels as the reason.
//
// The client also sends its history in side requests, to pick a model or to compress, which pass no hook.
// So a prompt is refused while it, an instruction file or the history holds a secret.
package gemini

import (
	"os"
	"path/filepath"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/mask/jsonmask"
)

const (
	name            = "gemini"
	homeVariable    = "GEMINI_CLI_HOME"
	projectVariable = "GEMINI_PROJECT_DIR"
	// errorReports are in the temporary folder, and hold the history of a request that failed.
	errorReports = "gemini-client-error-*.json"
)

// Agent is Gemini CLI.
type Agent struct{}

// Profile implements agent.Agent.
func (Agent) Profile(project string) agent.Profile {
	dir := configDir()
	steering := []string{homeVariable, "GEMINI_CLI_SYSTEM_*_PATH"}
	p := agent.Profile{
		Name: name, Title: "Gemini CLI",
		Folders: agent.AndUsual(dir, ".gemini"),
		Traces:  agent.Patterns(os.TempDir(), errorReports),
		Undo:    [][2]string{{"originalContent", "newContent"}},

		SettingsFiles: []string{
			filepath.Join(dir, "settings.json"), enablementFile(), filepath.Join(project, ".gemini", "settings.json"),
		},
		SettingsComments: true,
		Rules: rules.Agent{
			Programs: []string{"gemini"},
			Folders:  map[string]string{homeVariable: filepath.Dir(dir)},
			// The last is the extension's entry in the enablement file.
			OffSwitches:       []string{"hooksConfig.enabled", "hooksConfig.disabled", llmCorrectionOff, extensionName},
			SteeringVariables: steering,
			RefusedCommands:   []string{"gemini extension|extensions disable|uninstall ~sec|--all"},
		},

		SessionVariable: "GEMINI_SESSION_ID", ProjectVariable: projectVariable,
		SteeringVariables: append(steering, "GEMINI_SANDBOX*", "GEMINI_SYSTEM_MD"),
		KeyVariables:      []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		KeyAdvice:         "have Gemini CLI log in, or keep the key itself with /auth",

		JSON: jsonOptions(), API: modelAPI(),
	}
	for _, dir := range p.Folders {
		p.Traces = append(p.Traces, agent.Patterns(dir, "tmp/**/background-*.log",
			"tmp/*/{chats,tool-outputs}/**", "tmp/*/{logs.json,shell_history,checkpoint-*.json}")...)
		p.Rewind = append(p.Rewind, agent.Patterns(dir, "history/**", "tmp/*/checkpoints/**")...)
		p.Kept = append(p.Kept, agent.Patterns(dir, "*oauth*.json", "*credentials*.json", ".env", "settings.json*",
			"{agents,commands,extensions,hooks,policies,sec,skills}/**")...)
	}
	return p
}

// Client implements agent.Agent.
func (Agent) Client(string) guard.Client { return Client{} }

func jsonOptions() jsonmask.Options {
	return jsonmask.Options{
		Notices:       []jsonmask.Notice{{Open: "... [", Word: "truncated", Close: "]"}},
		MediaTypeKeys: []string{"mimeType"},
		MediaDataKeys: []string{"data"},
	}
}

func configDir() string { return filepath.Join(agent.Folder(homeVariable, ""), ".gemini") }

// enablementFile says in which folders each extension is switched off.
func enablementFile() string {
	return filepath.Join(configDir(), "extensions", "extension-enablement.json")
}
