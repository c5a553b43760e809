package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

func (e *exam) checkKey() {
	public := e.keys.Public()
	hasAge := slices.ContainsFunc(public, func(key string) bool { return strings.HasPrefix(key, "age1") })
	for _, path := range store.AgeKeyFiles() {
		if _, err := os.Lstat(path); err == nil && !hasAge {
			e.add("key", Problem, "restore it from your backup; "+
				"if it has a passphrase, give the hooks a key without one (sec recipients add KEY)",
				"%s holds no age key that can be read unasked", hint.Printable(path))
		} else if err != nil && path != store.KeyPath() {
			e.add("key", Problem, "correct the variable, or unset it",
				"SOPS_AGE_KEY_FILE names %s, which is not there", hint.Printable(path))
		}
		if tracked, _ := git.Tracks(path); tracked {
			e.add("key", Problem, "untrack it, make a new key, "+
				"and rotate every value that the old one opens: git history keeps it",
				"git tracks the private key %s", hint.Printable(path))
		}
	}
	if len(public) == 0 {
		e.add("key", Problem, "sec init", "you have no age or SSH key")
		return
	}
	e.otherwiseOK("key", "your public key is "+public[0])
}

func (e *exam) checkModes() {
	ssh, _ := filepath.Glob(filepath.Join(paths.Home(), ".ssh", "id_*"))
	keys := slices.Concat(store.AgeKeyFiles(), store.SSHKeyFiles(), ssh, []string{broker.MachineKeyPath()})
	slices.Sort(keys)
	var folders []string
	for _, path := range slices.Compact(keys) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || filepath.Ext(path) == ".pub" {
			continue
		}
		e.checkMode(path, info.Mode(), "the key")
		folders = append(folders, filepath.Dir(path))
	}
	for _, path := range slices.Compact(folders) {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o002 != 0 && info.Mode()&os.ModeSticky == 0 {
			e.add("modes", Problem, "chmod go-w "+hint.Quote(path),
				"anyone can replace the keys in %s (mode %04o)", hint.Printable(path), info.Mode().Perm())
		}
	}
	e.otherwiseOK("modes", "only you can read your keys")
}

func (e *exam) checkMode(path string, mode os.FileMode, what string) {
	if mode&0o077 != 0 {
		e.add("modes", Problem, "chmod 600 "+hint.Quote(path),
			"%s %s is open to others (mode %04o)", what, hint.Printable(path), mode.Perm())
	}
}
