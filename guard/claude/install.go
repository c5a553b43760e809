package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// Install puts all three layers in place at s, or brings them up to date, and
// reports whether it changed anything. It checks all that it can before it writes.
func Install(s Site) (changed bool, err error) {
	settings, err := readSettings(s.Settings)
	if err != nil {
		return false, err
	}
	if err := s.fit(); err != nil {
		return false, err
	}
	record, err := s.newRecord(settings)
	if err != nil {
		return false, err
	}
	files, err := s.files(record)
	if err != nil {
		return false, err
	}
	recorded, err := json.Marshal(record)
	if err != nil {
		return false, err
	}
	files = append([]file{{s.recordFile(), append(recorded, '\n'), 0o644}}, files...)
	if again := removeHooks(settings) || isOurPrefix(settings.get(prefixKey).Str); !again && settings.saved != nil {
		files = append(files, file{s.Backup(), settings.saved, 0o600})
	}
	s.addEntries(settings)
	if err := cmp.Or(settings.err, s.hideFromGit()); err != nil {
		return false, err
	}
	// The client's sandbox may not write the machine key, and the bypass file needs
	// its folder. A fault here stops no hook, and SessionStart reports it.
	_ = broker.PrepareMachineKey()
	// The settings go last, so that they never name a script that is not there.
	for _, f := range append(files, settings.file(settings.text())) {
		if f.current() {
			continue
		}
		if err := f.write(); err != nil {
			return changed, hint.With(fmt.Errorf("cannot write %s: %w", f.path, err), "make it and its folder writable, and try again")
		}
		changed = true
	}
	return changed, nil
}

// fit says why the hooks cannot go to s.
func (s Site) fit() error {
	if s.posesAsUsers() {
		return hint.With(fmt.Errorf("%s is, or leads to, your own folder and not a project's", s.dir), "run `sec hooks install`, which covers every project")
	}
	if len(prefixWords(s.shellScript())) > 1 {
		return hint.With(fmt.Errorf("the client cannot run a shell prefix from %s, as it takes \" -\" for the start of a flag", s.scriptsDir()),
			"install for the user, with CLAUDE_CONFIG_DIR at a path that has no \" -\"")
	}
	for _, dir := range []string{s.scriptsDir(), s.pluginDir()} {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 && !s.owns(dir) {
			return hint.With(fmt.Errorf("%s is in the way, and is not sec's", dir), "rename it, and try again")
		}
	}
	return s.untracked()
}

// posesAsUsers reports whether a project's site is the user's: in the home folder, or by a link that came with a clone.
func (s Site) posesAsUsers() bool {
	user := UserSite()
	return s.project != "" && (s.dir == user.dir || paths.SameFile(s.dir, user.dir) ||
		paths.SameFile(s.scriptsDir(), user.scriptsDir()) || paths.SameFile(s.pluginDir(), user.pluginDir()))
}

// owns reports whether the scripts' or the plugin's folder is one that Install made.
func (s Site) owns(dir string) bool {
	for _, own := range []string{s.recordFile(), s.hookScript(), s.moduleFile(), filepath.Join(s.pluginDir(), "hooks", "installed.ts")} {
		if _, err := os.Stat(own); err == nil && strings.HasPrefix(own, dir+"/") {
			return true
		}
	}
	return false
}

func (s Site) newRecord(settings *settingsFile) (r record, err error) {
	own := settings.get(prefixKey)
	switch {
	case isOurPrefix(own.Str):
		r = s.record()
	case own.Exists():
		r.Replaced, r.Runs = &own.Str, own.Str
	}
	if r.Replaced == nil {
		r.Runs = cmp.Or(s.inheritedPrefix(), r.Runs)
	}
	r.Binary, err = binaryPath()
	return r, err
}

// inheritedPrefix returns the prefix that sec's would override from outside the settings file of s.
func (s Site) inheritedPrefix() string {
	prefix := os.Getenv(prefixVariable)
	if s.project != "" {
		for _, path := range []string{UserSite().Settings, filepath.Join(s.dir, "settings.json")} {
			if f, err := readSettings(path); err == nil && f.get(prefixKey).Exists() {
				prefix = f.get(prefixKey).Str
			}
		}
	}
	if prefix == UserSite().shellScript() {
		return UserSite().record().Runs
	}
	if isOurPrefix(prefix) {
		return ""
	}
	return prefix
}

// binaryPath prefers the name on PATH: where that is a link into a versioned folder, it outlives an upgrade.
func binaryPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, name := range []string{"sec", os.Args[0]} {
		if path, err := exec.LookPath(name); err == nil && paths.SameFile(path, running) {
			return filepath.Abs(path)
		}
	}
	return running, nil
}
