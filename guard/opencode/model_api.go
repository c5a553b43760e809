package opencode

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/sec/sec/guard/agent"
)

func modelAPI() agent.ModelAPI {
	const copilot = "https://api.githubcopilot.com"
	api := agent.ModelAPI{
		Packages: []string{"opencode-ai"},
		Resumes:  []string{"-c", "--continue", "-s", "--session"},
		Providers: agent.Providers{
			Key: "provider", URLKeys: []string{"options.baseURL", "api"}, AllowKey: "enabled_providers",
			Catalog: cmp.Or(os.Getenv("OPENCODE_MODELS_PATH"),
				filepath.Join(agent.Folder("XDG_CACHE_HOME", ".cache"), name, "models.json")),
			Logins: filepath.Join(dataDir(), "auth.json"), OwnAddress: []string{"oauth"},
			// The catalog leaves out an address that a provider's own library knows.
			Usual: map[string]agent.Endpoint{
				"opencode":   {Usual: "https://opencode.ai/zen/v1"},
				"anthropic":  {Variable: "ANTHROPIC_API_KEY", Usual: libraryURL("ANTHROPIC", "api.anthropic.com")},
				"openai":     {Variable: "OPENAI_API_KEY", Usual: libraryURL("OPENAI", "api.openai.com")},
				"openrouter": {Variable: "OPENROUTER_API_KEY", Usual: "https://openrouter.ai/api/v1"},
				"groq":       {Variable: "GROQ_API_KEY", Usual: "https://api.groq.com/openai/v1"},
				"mistral":    {Variable: "MISTRAL_API_KEY", Usual: "https://api.mistral.ai/v1"},
				"xai":        {Variable: "XAI_API_KEY", Usual: "https://api.x.ai/v1"},
				"cerebras":   {Variable: "CEREBRAS_API_KEY", Usual: "https://api.cerebras.ai/v1"},
				"google": {
					Variable: "GOOGLE_GENERATIVE_AI_API_KEY", Usual: "https://generativelanguage.googleapis.com/v1beta",
				},
				"github-copilot": {
					Variable: "GITHUB_TOKEN", Usual: copilot,
					Cases: []agent.Case{{Path: `^/messages`, URL: copilot + "/v1"}},
				},
			},
		},
		Obstacles: []agent.Obstacle{{Options: []string{"--attach"}, Why: "another process talks to the model"}},
		ProjectFiles: []string{
			"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
		},
		SettingsVariable: "OPENCODE_CONFIG_CONTENT",
	}
	for _, dir := range []string{configDir(), os.Getenv("OPENCODE_CONFIG_DIR")} {
		for _, file := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
			if dir != "" {
				api.Files = append(api.Files, filepath.Join(dir, file))
			}
		}
	}
	if chosen := os.Getenv("OPENCODE_CONFIG"); chosen != "" {
		api.Files = append(api.Files, chosen)
	}
	return api
}

// libraryURL returns where a vendor's library goes unless it is told.
func libraryURL(vendor, host string) string {
	return cmp.Or(os.Getenv(vendor+"_BASE_URL"), "https://"+host+"/v1")
}
