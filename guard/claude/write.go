package claude

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A file is one that Install writes.
type file struct {
	path    string
	content []byte
	mode    fs.FileMode
}

// file returns the settings with new content: in their present mode, and behind their symlink if they are one.
func (f *settingsFile) file(content []byte) file {
	target := file{f.path, content, 0o600}
	if path, err := filepath.EvalSymlinks(f.path); err == nil {
		target.path = path
	}
	if info, err := os.Stat(target.path); err == nil {
		target.mode = info.Mode().Perm()
	}
	return target
}

func (f file) current() bool {
	content, err := os.ReadFile(f.path)
	info, statErr := os.Stat(f.path)
	return errors.Join(err, statErr) == nil && info.Mode().Perm() == f.mode && bytes.Equal(content, f.content)
}

func (f file) write() error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(f.path, f.content, f.mode, renameio.WithStaticPermissions(f.mode), renameio.IgnoreUmask(), renameio.WithTempDir(filepath.Dir(f.path)))
}
