package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxStoreSize>>20)

// readText returns the content of a regular file that is no larger than a store may be.
func readText(path string) (string, error) {
	data, err := files.Read(path, MaxStoreSize)
	return string(data), err
}

// readStore returns the text of the store at path, or an error of one of the package's kinds.
func readStore(path string) (string, error) {
	text, err := readText(path)
	switch {
	case err == nil:
		return text, nil
	case errors.Is(err, fs.ErrPermission):
		return "", fail(ErrNoKey, "cannot read %s: %v", hint.Printable(path), hint.Cause(err))
	case !files.Exists(path):
		err = fail(ErrNoStore, "there is no store at %s", hint.Printable(path))
		return "", hint.With(err, "make it with: sec init%s", Option(path))
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("it is a link to a file that is not there")
		return "", damaged(path, hint.With(err, "mend the link, or remove it: rm %s", hint.Quote(path)))
	case errors.Is(err, files.ErrTooLarge):
		return "", damaged(path, errTooLarge)
	}
	return "", damaged(path, hint.Cause(err))
}

// lock waits until no other sec writes to the file at path, by whichever link.
func lock(path string) (unlock func(), err error) {
	if unlock, err = files.Lock(filepath.Dir(paths.Resolved(path))); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", hint.Printable(path), hint.Cause(err))
	}
	return unlock, nil
}

// lockNew is lock for a path whose folder may have to be made.
func lockNew(path string, dirPerm fs.FileMode) (unlock func(), err error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, dirPerm); err != nil {
		return nil, fmt.Errorf("cannot make %s: %w", hint.Printable(dir), hint.Cause(err))
	}
	return lock(path)
}

// write replaces the file at path, which the caller has locked. A new file gets perm, less the umask.
func write(path, text string, perm fs.FileMode) error {
	removeLeftovers(paths.Resolved(path))
	if err := files.Write(path, []byte(text), perm); err != nil {
		return fmt.Errorf("cannot write %s, so it is unchanged: %w", hint.Printable(path), hint.Cause(err))
	}
	return nil
}

// removeLeftovers deletes what killed writes have left beside path: a dot, its name and a long random number.
func removeLeftovers(path string) {
	const longerThanADate = len("20270102150405") + 1
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		number, ok := strings.CutPrefix(entry.Name(), "."+name)
		if ok && len(number) >= longerThanADate && strings.Trim(number, "0123456789") == "" {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
