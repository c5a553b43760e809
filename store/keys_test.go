package store

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestUnreadableKeyFileIsNamedAsTheCause(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads any file")
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("SOPS_AGE_KEY_FILE", "")
	t.Setenv(KeyVariable, "")
	_, file, err := EnsureKey()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(file, 0); err != nil {
		t.Fatal(err)
	}
	if _, _, err := EnsureKey(); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}
