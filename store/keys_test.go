package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/sec/sec/internal/paths"
)

func TestUnreadableKeyFileIsNamedAsTheCause(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads any file")
	}
	newHome(t)
	must(t, os.Chmod(KeyPath(), 0))
	if _, _, err := EnsureKey(); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestKeyIsFoundWhereverXDGConfigHomePutsIt(t *testing.T) {
	path := newStore(t, FileName, "A", "one")
	key, places := KeyPath(), []string{".config", "Library/Application Support"}
	for _, place := range places {
		moved := filepath.Join(paths.Home(), place, "sops/age/keys.txt")
		must(t, os.MkdirAll(filepath.Dir(moved), 0o700))
		must(t, os.Rename(key, moved))
		key = moved
		for _, variable := range []string{"", filepath.Join(paths.Home(), ".config"), t.TempDir()} {
			t.Setenv("XDG_CONFIG_HOME", variable)
			if _, err := Read(path, LocalKeys()); err != nil || len(LocalKeys().Private()) != 1 {
				t.Errorf("with the key in %s and XDG_CONFIG_HOME=%s: %v", place, variable, err)
			}
		}
	}
}
