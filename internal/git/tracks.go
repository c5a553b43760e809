package git

import (
	"path/filepath"

	"github.com/sec/sec/internal/paths"
)

// Tracks reports whether git tracks the file at an absolute path, or any file below it.
func Tracks(path string) (bool, error) {
	dir := filepath.Dir(path)
	if _, ok := paths.Repository(dir); !ok {
		return false, nil
	}
	listed, err := Output(dir, "--literal-pathspecs", "ls-files", "--", filepath.Base(path))
	return listed != "", err
}
