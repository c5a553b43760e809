package agent

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// Patterns returns doublestar patterns below dir, whose own name is taken literally.
func Patterns(dir string, patterns ...string) []string {
	return paths.Patterns(dir, patterns...)
}

// FilesBelow returns the regular files below dir that were written at or after a time.
func FilesBelow(dir string, since time.Time) (found []guard.File) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && !info.ModTime().Before(since) {
				found = append(found, guard.File{Path: path})
			}
		}
		return nil
	})
	return found
}

// Matching returns the files that match a pattern below any of dirs. It follows links, as a client does.
func Matching(pattern string, dirs ...string) (found []string) {
	for _, dir := range dirs {
		names, _ := doublestar.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// FilesMatching returns the regular files that match any of the Patterns, and were written at or after a time.
func FilesMatching(patterns []string, since time.Time) (found []guard.File) {
	for _, pattern := range patterns {
		matches, _ := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly())
		for _, path := range matches {
			found = append(found, FilesBelow(path, since)...)
		}
	}
	return found
}

// Rows returns the lines that are wanted, among the first so many bytes of a transcript.
func Rows(transcript string, limit int, wanted func(row []byte) bool) (text []byte) {
	f, _, err := files.Open(transcript, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	rows := bufio.NewScanner(io.LimitReader(f, int64(limit)))
	for rows.Buffer(nil, limit+1); rows.Scan(); {
		if wanted(rows.Bytes()) {
			text = append(append(text, rows.Bytes()...), '\n')
		}
	}
	return text
}

// A client holds its lock for one append, and takes a lock older than staleLock for a dead process's.
const (
	lockWait  = time.Second
	lockRetry = 10 * time.Millisecond
	staleLock = 10 * time.Second
)

// LockByFolder locks the file at path as Node programs do, with a folder beside it.
func LockByFolder(path string) (unlock func(), err error) {
	lock := path + ".lock"
	for start := time.Now(); time.Since(start) <= lockWait; time.Sleep(lockRetry) {
		err := os.Mkdir(lock, 0o700)
		if !errors.Is(err, fs.ErrExist) {
			return func() { os.Remove(lock) }, err
		}
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > staleLock {
			os.Remove(lock)
		}
	}
	return nil, errors.New("the client keeps it locked")
}
