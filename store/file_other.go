//go:build !linux

package store

import (
	"io/fs"
	"os"
)

// createPending returns a file that is at path once name has been called.
func createPending(path string, perm fs.FileMode) (f *os.File, name func() error, err error) {
	return createNamed(path, perm)
}
