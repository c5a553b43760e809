package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sec": main}) }

// TestScripts runs testdata/*.txtar. Each starts in its own empty HOME, with a cleared environment.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			// AGE_KEYS is where sec init puts the key.
			keys := filepath.Join(env.WorkDir, ".config/sops/age/keys.txt")
			if runtime.GOOS == "darwin" {
				keys = filepath.Join(env.WorkDir, "Library/Application Support/sops/age/keys.txt")
			}
			env.Setenv("AGE_KEYS", keys)
			// On macOS the client ignores TMPDIR, so a sweep would reach its real folder in /tmp.
			env.Setenv("CLAUDE_CODE_TMPDIR", env.Getenv("TMPDIR"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			const config = "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
			return os.WriteFile(filepath.Join(env.WorkDir, ".gitconfig"), []byte(config), 0o600)
		},
	})
}
