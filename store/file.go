package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sec/sec/internal/hint"
)

var (
	errNotRegular = errors.New("it is not a regular file")
	errTooLarge   = fmt.Errorf("it is larger than the limit of %d MB", MaxStoreSize>>20)
)

// readRegular reads a file that a stranger may have chosen. It opens no device,
// waits for no FIFO, and reads no more than the size that the file admits to.
func readRegular(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errNotRegular
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > MaxStoreSize {
		return "", errTooLarge
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.Copy(&text, io.LimitReader(f, info.Size()))
	return text.String(), err
}

// readStore returns the text of the store at path, or an error of one of the package's kinds.
func readStore(path string) (string, error) {
	text, err := readRegular(path)
	switch {
	case err == nil:
		return text, nil
	case errors.Is(err, fs.ErrPermission):
		return "", fail(ErrNoKey, "cannot read %s: %v", hint.Printable(path), hint.Cause(err))
	case !exists(path):
		return "", hint.With(fail(ErrNoStore, "there is no store at %s", hint.Printable(path)), "make it with: sec init%s", Option(path))
	case errors.Is(err, fs.ErrNotExist):
		return "", damaged(path, hint.With(errors.New("it is a link to a file that is not there"), "mend the link, or remove it: rm %s", hint.Quote(path)))
	}
	return "", damaged(path, hint.Cause(err))
}

// A lockedFile is a path that no other sec writes to until unlock.
type lockedFile struct {
	path string // with links followed, so that a link survives a write
	dir  *os.File
}

// lock takes the lock on the file's folder. The file itself is replaced by each
// write, and a lock file would be left lying in the user's repository.
func lock(path string) (*lockedFile, error) {
	path = resolved(path)
	dir, err := os.OpenFile(filepath.Dir(path), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err == nil {
		if err = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
			dir.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", hint.Printable(path), hint.Cause(err))
	}
	return &lockedFile{path, dir}, nil
}

func (l *lockedFile) unlock() { l.dir.Close() }

// write replaces the file in one step, and durably. A new file gets perm, less the umask.
func (l *lockedFile) write(text string, perm fs.FileMode) error {
	if err := replace(l.path, text, perm); err != nil {
		return err
	}
	// The new file is in place; some file systems cannot sync a folder.
	_ = l.dir.Sync()
	return nil
}

// replace must be called under a lock. That lets the temporary file have a fixed
// name, so that one left by a kill goes with the next write.
func replace(path, text string, perm fs.FileMode) (err error) {
	temporary := filepath.Join(filepath.Dir(path), ".sec-write.tmp")
	os.Remove(temporary)
	defer func() {
		if err != nil {
			os.Remove(temporary)
			err = fmt.Errorf("cannot write %s, so it is unchanged: %w", hint.Printable(path), hint.Cause(err))
		}
	}()
	f, name, err := createPending(temporary, perm)
	if err != nil {
		return err
	}
	defer f.Close()
	if old, err := os.Stat(path); err == nil {
		// Both fail, harmlessly, where there are no owners or modes to keep.
		owner := old.Sys().(*syscall.Stat_t)
		_ = f.Chown(int(owner.Uid), int(owner.Gid))
		_ = f.Chmod(old.Mode().Perm())
	}
	if _, err := f.WriteString(text); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	if err := name(); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func createNamed(path string, perm fs.FileMode) (f *os.File, name func() error, err error) {
	f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	return f, func() error { return nil }, err
}
