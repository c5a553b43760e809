package copilot

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/sec/sec/guard/agent"
)

func modelAPI() agent.ModelAPI {
	usual := "https://api.githubcopilot.com"
	host := strings.TrimPrefix(cmp.Or(os.Getenv("COPILOT_GH_HOST"), os.Getenv("GH_HOST")), "https://")
	if strings.HasSuffix(host, ".ghe.com") {
		usual = "https://copilot-api." + host
	}
	return agent.ModelAPI{
		Packages: []string{"copilot-linux-x64", "copilot-linux-arm64", "copilot-darwin-x64", "copilot-darwin-arm64"},
		Resumes:  []string{"--continue", "-r", "--resume"},
		Endpoints: []agent.Endpoint{
			{Variable: "COPILOT_PROVIDER_BASE_URL"}, {Variable: "COPILOT_API_URL", Usual: usual},
		},
		Registry: agent.Registry{
			File: filepath.Join(configDir(), "providers.json"), Variable: "COPILOT_PROVIDERS_CONFIG",
			Key: "providers", URLKey: "baseUrl",
		},
	}
}
