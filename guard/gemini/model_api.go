package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sec/sec/guard/agent"
)

func modelAPI() agent.ModelAPI {
	system := "/etc/gemini-cli/settings.json"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/GeminiCli/settings.json"
	}
	api := agent.ModelAPI{
		Packages: []string{"gemini-cli"},
		Resumes:  []string{"-r", "--resume"},
		Endpoints: []agent.Endpoint{
			{Variable: "GOOGLE_GEMINI_BASE_URL", Usual: "https://generativelanguage.googleapis.com"},
			{Variable: "CODE_ASSIST_ENDPOINT", Usual: "https://cloudcode-pa.googleapis.com"},
			{
				Variable: "GOOGLE_VERTEX_BASE_URL", Usual: "https://aiplatform.googleapis.com",
				Cases: agent.VertexCases(""),
			},
		},
		Login: agent.ImpliedLogin{
			KeyVariable: "GEMINI_API_KEY", Variable: "GEMINI_CLI_AUTH_OVERRIDE", Value: "gemini-api-key",
			Others: []string{
				"security.auth.selectedType", "security.auth.useExternal",
				"GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI", "GEMINI_CLI_AUTH_OVERRIDE",
			},
		},
		FixedFiles:   []string{cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), system)},
		Files:        []string{filepath.Join(configDir(), "settings.json")},
		ProjectFiles: []string{".gemini/settings.json"},
		EnvFiles:     []string{".gemini/.env", ".env"},
		Trust: agent.Trust{
			File: filepath.Join(configDir(), "trustedFolders.json"), Key: "%s",
			Values: []string{"TRUST_FOLDER", "TRUST_PARENT"}, Doubts: []string{"--ignore-env"},
			Options: []string{"--skip-trust"}, Variable: "GEMINI_CLI_TRUST_WORKSPACE",
		},
	}
	contained := agent.Obstacle{
		Variable: "GEMINI_SANDBOX", Setting: "tools.sandbox",
		Why: "the client runs in a container, which cannot reach the filter",
	}
	if runtime.GOOS != "darwin" {
		contained.Options = []string{"-s", "--sandbox"}
		api.Obstacles = []agent.Obstacle{contained}
		return api
	}
	// There the usual sandbox is the system's own, which shares loopback.
	for _, contained.Value = range []string{"docker", "podman"} {
		api.Obstacles = append(api.Obstacles, contained)
	}
	return api
}
