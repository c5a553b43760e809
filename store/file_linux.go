package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createPending returns a file that is at path once name has been called. Until
// then it has no name if the file system allows, and a kill leaves nothing behind.
func createPending(path string, perm fs.FileMode) (f *os.File, name func() error, err error) {
	const descriptors = "/proc/self/fd/"
	if !exists(descriptors) {
		return createNamed(path, perm)
	}
	f, err = os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return createNamed(path, perm)
	}
	return f, func() error {
		return unix.Linkat(unix.AT_FDCWD, descriptors+strconv.Itoa(int(f.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
