package claude

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/sec/sec/internal/paths"
)

// A Site is a place where the hooks can be installed.
type Site struct {
	// Settings is the client's settings file that names the hooks.
	Settings string
	dir      string
	// project is empty for the user's site.
	project string
}

// UserSite covers every project of this user.
func UserSite() Site {
	return Site{Settings: filepath.Join(ConfigDir(), "settings.json"), dir: ConfigDir()}
}

// ProjectSite covers the repository round the absolute path dir, or else dir itself, for this user alone.
func ProjectSite(dir string) Site {
	if root, ok := paths.Repository(dir); ok && root != paths.Home() {
		dir = root
	}
	own := filepath.Join(dir, ".claude")
	return Site{Settings: filepath.Join(own, "settings.local.json"), dir: own, project: dir}
}

func (s Site) scriptsDir() string  { return filepath.Join(s.dir, "sec") }
func (s Site) hookScript() string  { return filepath.Join(s.scriptsDir(), "hook") }
func (s Site) shellScript() string { return filepath.Join(s.scriptsDir(), "shell") }
func (s Site) recordFile() string  { return filepath.Join(s.scriptsDir(), "installed.json") }
func (s Site) pluginDir() string   { return filepath.Join(s.dir, "skills", "sec") }
func (s Site) moduleFile() string  { return filepath.Join(s.pluginDir(), "hooks", "mask.ts") }

// Backup returns where Install keeps the settings as they were.
func (s Site) Backup() string { return s.Settings + ".before-sec" }

// A record is what Install must remember.
type record struct {
	Binary string `json:"binary"`
	// Replaced is the shell prefix that the settings file had, for Uninstall to put back.
	Replaced *string `json:"replaced_prefix,omitempty"`
	// Runs is the prefix that was in force, wherever it was set. It still runs, beneath sec's.
	Runs string `json:"earlier_prefix,omitempty"`
}

// record returns the zero value if there is none.
func (s Site) record() (r record) {
	if text, err := os.ReadFile(s.recordFile()); err == nil {
		_ = json.Unmarshal(text, &r)
	}
	return r
}
