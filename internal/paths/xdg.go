package paths

import (
	"os"
	"path/filepath"
)

// A shell's start-up file can move sec's folders with an XDG variable, which an agent that is started
// from the Dock or a desktop's menu then lacks. So each folder may have a twin, which is read too: with
// the variable it is the usual folder, and without, the one that a signpost in the usual state folder leads to.

// A base is a folder of the XDG base directory specification.
type base struct{ variable, belowHome string }

var (
	configBase = base{"XDG_CONFIG_HOME", ".config"}
	stateBase  = base{"XDG_STATE_HOME", ".local/state"}
)

func (b base) usual() string { return filepath.Join(Home(), b.belowHome, "sec") }

// moved ignores a relative path, as the specification asks.
func (b base) moved() (dir string, ok bool) {
	dir = os.Getenv(b.variable)
	return filepath.Join(dir, "sec"), filepath.IsAbs(dir)
}

func (b base) folder() string {
	if dir, ok := b.moved(); ok {
		return dir
	}
	return b.usual()
}

func (b base) signpost() string { return filepath.Join(stateBase.usual(), b.variable) }

func (b base) withTwin() []string {
	dir, twin := b.folder(), b.usual()
	if _, ok := b.moved(); !ok {
		twin, _ = os.Readlink(b.signpost())
	}
	if twin == "" || twin == dir || SameFile(twin, dir) {
		return []string{dir}
	}
	return []string{dir, twin}
}

// Config returns the folder of the user's store and settings.
func Config() string { return configBase.folder() }

// State returns the folder of the memory, the audit log and the machine key.
func State() string { return stateBase.folder() }

// StandbyPrefix opens the name of a standby's folder, which holds only pipes and cannot be listed.
const StandbyPrefix = "sec-standby-"

// Configs returns Config, and then its twin if it has one.
func Configs() []string { return configBase.withTwin() }

// States returns State, and then its twin if it has one.
func States() []string { return stateBase.withTwin() }

// ConfigFile returns the path of a file in Config. Where no variable says otherwise, one in the twin stands in for it.
func ConfigFile(name string) string {
	if _, ok := configBase.moved(); !ok {
		for _, dir := range Configs() {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
	}
	return filepath.Join(Config(), name)
}

// PutUpSignposts tells processes that lack the XDG variables where those have moved sec's
// folders. One outside the home folder gets none, as it may be a throwaway or someone else's.
func PutUpSignposts() {
	for _, b := range []base{configBase, stateBase} {
		dir := b.folder()
		if present, _ := os.Readlink(b.signpost()); dir == present || dir == b.usual() || !Within(Home(), dir) {
			continue
		}
		if os.MkdirAll(stateBase.usual(), 0o700) == nil {
			os.Remove(b.signpost())
			_ = os.Symlink(dir, b.signpost()) // the variables still work without it
		}
	}
}
