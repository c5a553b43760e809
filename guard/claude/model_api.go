package claude

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/sec/sec/guard/agent"
)

func modelAPI() agent.ModelAPI {
	const signed = "requests are signed, and masking one would break its signature"
	state := filepath.Join(agent.Folder("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	managed := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode"
	}
	endpoint := func(variable, usual string) agent.Endpoint {
		return agent.Endpoint{Variable: variable, Setting: "env." + variable, Usual: usual}
	}
	obstacle := func(variable, why string) agent.Obstacle {
		return agent.Obstacle{Variable: variable, Setting: "env." + variable, Why: why}
	}
	direct := endpoint("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
	if os.Getenv("CLAUDE_CODE_USE_VERTEX")+os.Getenv("CLAUDE_CODE_USE_FOUNDRY") == "" {
		direct.AsUsual = map[string]string{"ENABLE_TOOL_SEARCH": "true"}
	}
	vertex := endpoint("ANTHROPIC_VERTEX_BASE_URL", "https://aiplatform.googleapis.com/v1")
	vertex.Cases = agent.VertexCases("/v1")
	return agent.ModelAPI{
		Packages:  []string{"claude-code"},
		Resumes:   []string{"-c", "--continue", "-r", "--resume", "--from-pr"},
		Endpoints: []agent.Endpoint{direct, vertex, endpoint("ANTHROPIC_FOUNDRY_BASE_URL", "")},
		Obstacles: []agent.Obstacle{
			obstacle("CLAUDE_CODE_USE_BEDROCK", signed), obstacle("CLAUDE_CODE_USE_MANTLE", signed),
			obstacle("CLAUDE_CODE_USE_ANTHROPIC_AWS", signed),
			obstacle("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "the client chooses its own address"),
			obstacle("ANTHROPIC_FOUNDRY_RESOURCE", "the client takes no ANTHROPIC_FOUNDRY_BASE_URL: set that instead"),
			obstacle("ANTHROPIC_UNIX_SOCKET", "requests go to that socket"),
		},
		Files:        []string{state, filepath.Join(configDir(), "settings.json")},
		ProjectFiles: []string{".claude/settings.json", ".claude/settings.local.json"},
		FixedFiles:   []string{filepath.Join(managed, "managed-settings.json")},
		Trust: agent.Trust{
			File: state, Key: "projects.%s.hasTrustDialogAccepted", Values: []string{"true"},
			Options: []string{"-p", "--print"}, Doubts: []string{"--setting-sources"},
		},
		FileOption: "--settings",
	}
}
