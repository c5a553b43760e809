package copilot

import (
	_ "embed"
	"path/filepath"
	"strconv"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
)

//go:embed plugin/extension.ts
var extension string

func extensionDir(site agent.Site) string { return filepath.Join(site.Dir, "extensions", "sec") }

// joinedDir has a file for each session whose shell the extension has wrapped, with the extension's process in it.
func joinedDir() string { return filepath.Join(Agent{}.Site("").ScriptsDir(), "joined") }

// joined reports whether the extension is at work in a session. One that was killed leaves its file.
func joined(session string) bool {
	const maxProcess = 32
	text, _ := files.Read(filepath.Join(joinedDir(), filepath.Base(session)), maxProcess)
	process, err := strconv.Atoi(string(text))
	return err == nil && proc.IsRunning(process)
}

// The client loads extensions only with this flag. In this mode, the model gets no tools to write or reload them.
const (
	flagKey, flagOn   = "enabledFeatureFlags.EXTENSIONS", "true"
	modeKey, loadOnly = "extensions.mode", `"load_only"`
)

// wantedSettings returns those that the install adds, as JSON by key. The person's own choice stands.
func wantedSettings(site agent.Site) (agent.Record, error) {
	s, err := agent.ReadCommentedSettings(settingsFile(site.Dir))
	if err != nil {
		return nil, err
	}
	record, earlier := agent.Record{}, site.Record()
	decided := s.Get(flagKey).Exists() || s.Get("experimental").Bool()
	for key, value := range map[string]string{flagKey: flagOn, modeKey: loadOnly} {
		isOurs := earlier[key] == value && s.Get(key).Raw == value
		if isOurs || !decided && !s.Get(key).Exists() {
			record[key] = value
		}
	}
	return record, nil
}

func settingsEdit(site agent.Site, record agent.Record) agent.SettingsEdit {
	keys := []string{flagKey, modeKey}
	return agent.SettingsEdit{
		Path: settingsFile(site.Dir), Comments: true, Objects: []string{"enabledFeatureFlags", "extensions"},
		Add: func(s *agent.Settings) {
			for _, key := range keys {
				if record[key] != "" {
					s.Set(key, []byte(record[key]))
				}
			}
		},
		Remove: func(s *agent.Settings) (found bool) {
			for _, key := range keys {
				if record[key] != "" && s.Get(key).Raw == record[key] {
					s.Delete(key)
					found = true
				}
			}
			return found
		},
	}
}
