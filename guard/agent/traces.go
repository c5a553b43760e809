package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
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

// Instructions returns the exposures of a prompt, for a client that sends these files along with it
// and shows them to no hook. A file that is missing is passed over.
func Instructions(paths ...string) (exposures []guard.Exposure) {
	for _, path := range paths {
		exposures = append(exposures, guard.Exposure{
			Shapes: true,
			Text: func() []byte {
				text, _ := files.Read(path, maxFile)
				return text
			},
			Refusal: func(marker string) rules.Verdict {
				return rules.Verdict{
					Rule: "secret-in-instructions",
					Reason: "this was held back, because " + hint.Printable(path) + " holds " + marker +
						", and this client would send that file along unmasked.",
					Advice: "Take the value out of the file, give the agent only its name, " +
						"and start the client again.",
				}
			},
		})
	}
	return exposures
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
