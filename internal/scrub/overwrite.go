package scrub

import (
	"errors"
	"io/fs"
	"os"

	"github.com/sec/sec/mask"
)

// overwrite masks the file at path without moving a byte of it.
func overwrite(path string, m *mask.Matcher, found map[string]bool) error {
	f, before, err := openToWrite(path)
	if err != nil {
		return err
	}
	defer f.Close()
	err = plan(f, before.Size(), m, found, func(e edit) error {
		_, err := f.WriteAt([]byte(e.fitted()), e.start)
		return err
	})
	// A file that grew meanwhile has earned its new time.
	if after, statErr := f.Stat(); statErr == nil && after.Size() == before.Size() {
		// Only the owner may set times, and the values are gone all the same.
		_ = os.Chtimes(path, accessTime(before), before.ModTime())
	}
	return errors.Join(err, f.Sync())
}

// openToWrite also opens a file that its owner has made read-only.
func openToWrite(path string) (*os.File, fs.FileInfo, error) {
	f, info, err := Open(path, os.O_RDWR)
	if !errors.Is(err, fs.ErrPermission) {
		return f, info, err
	}
	locked, statErr := os.Stat(path)
	if statErr != nil || os.Chmod(path, locked.Mode()|0o200) != nil {
		return nil, nil, err
	}
	defer func() { _ = os.Chmod(path, locked.Mode()) }()
	return Open(path, os.O_RDWR)
}
