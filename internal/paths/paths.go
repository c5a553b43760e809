// Package paths says where sec keeps its files, and where a project begins.
package paths

import (
	"os"
	"path/filepath"
)

// Home returns the user's home folder. With none set it returns the root, so
// that no path built on it depends on the working directory.
func Home() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return "/"
}

// Config returns the folder of the user's store and settings.
func Config() string { return filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "sec") }

// State returns the folder of the audit log and the machine key.
func State() string { return filepath.Join(xdg("XDG_STATE_HOME", ".local/state"), "sec") }

// xdg ignores a relative path, as the base directory specification asks.
func xdg(variable, belowHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(Home(), belowHome)
}

// Repository returns the root of the git work tree that holds the absolute path dir.
func Repository(dir string) (root string, ok bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
