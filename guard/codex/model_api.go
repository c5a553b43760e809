package codex

import (
	"path/filepath"
	"strings"

	"github.com/sec/sec/guard/agent"
)

func modelAPI() agent.ModelAPI {
	openAI := agent.Endpoint{
		Setting: "openai_base_url", Usual: "https://api.openai.com/v1",
		Cases: []agent.Case{{Header: "ChatGPT-Account-ID", URL: "https://chatgpt.com/backend-api/codex"}},
	}
	return agent.ModelAPI{
		Packages: []string{
			"codex-x86_64-unknown-linux-musl", "codex-aarch64-unknown-linux-musl",
			"codex-x86_64-apple-darwin", "codex-aarch64-apple-darwin",
		},
		Resumes:   []string{"resume", "fork"},
		Endpoints: []agent.Endpoint{openAI, {Variable: "CODEX_OSS_BASE_URL"}},
		Providers: agent.Providers{
			Key: "model_providers", URLKeys: []string{"base_url"}, Usual: map[string]agent.Endpoint{"": openAI},
		},
		Obstacles: []agent.Obstacle{
			{Setting: "model_provider", Value: "amazon-bedrock", Why: "masking would break the signatures"},
			{Options: []string{"--remote"}, Why: "another process talks to the model"},
		},
		// The client takes no provider from a project's settings.
		Files:          []string{configFile("/etc/codex"), configFile(configDir())},
		FixedFiles:     []string{"/etc/codex/managed_config.toml"},
		ProfileOptions: []string{"-p", "--profile"},
		ProfileFile:    filepath.Join(strings.ReplaceAll(configDir(), "%", "%%"), "%s.config.toml"),
		KeyOptions:     []string{"-c", "--config"},
	}
}
