package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"
)

// Uninstall takes the hooks out of s, and reports whether there were any. Settings
// that have not changed since Install come back byte for byte.
func Uninstall(s Site) (found bool, err error) {
	settings, err := readSettings(s.Settings)
	if err != nil {
		return false, err
	}
	found = removeHooks(settings)
	if isOurPrefix(settings.get(prefixKey).Str) {
		found = true
		if settings.get(readLimitKey).Str == ourReadLimit {
			settings.delete(readLimitKey)
		}
		if replaced := s.record().Replaced; replaced != nil {
			settings.set(prefixKey, quote(*replaced))
		} else {
			settings.delete(prefixKey)
		}
	}
	if found {
		if err := s.restore(settings); err != nil {
			return true, err
		}
	}
	if s.posesAsUsers() {
		return found, nil // the scripts there are the user's
	}
	for _, dir := range []string{s.pluginDir(), s.scriptsDir()} {
		if s.owns(dir) {
			found, err = true, cmp.Or(err, os.RemoveAll(dir))
		}
	}
	if !found {
		return false, nil
	}
	// These go only if nothing else is in them.
	_ = syscall.Rmdir(filepath.Dir(s.pluginDir()))
	_ = syscall.Rmdir(s.dir)
	return true, cmp.Or(err, s.showToGit())
}

// restore saves settings from which sec's entries are gone.
func (s Site) restore(settings *settingsFile) error {
	dropEmptied(settings)
	settings.indent()
	if settings.err != nil {
		return settings.err
	}
	if before, err := readSettings(s.Backup()); err == nil {
		dropEmptied(before)
		switch {
		case !sameJSON(before.json, settings.json):
		case before.saved == nil:
			return os.Remove(s.Settings)
		default:
			if err := settings.file(before.saved).write(); err != nil {
				return err
			}
			return os.Remove(s.Backup())
		}
	}
	return settings.file(settings.text()).write()
}
