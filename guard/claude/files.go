package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
)

// maxSavedNotice bounds the text that stands in for an MCP result which went to a file.
const maxSavedNotice = 16 << 10

// savedResults returns the files to which the client wrote a large result before the hook ran.
func savedResults(e *guard.Event, transcript string) []guard.File {
	if !isMCP(e.Tool) {
		if path := rareMember(e.Content, "persistedOutputPath").Str; filepath.IsAbs(path) {
			return []guard.File{{Path: path}}
		}
		return nil
	}
	if len(e.Content) > maxSavedNotice {
		return nil
	}
	// A server can write such a notice too, so only the client's own folders count.
	notice := gjson.ParseBytes(e.Content).String()
	roots := []string{filepath.Join(ConfigDir(), "projects") + "/"}
	if filepath.IsAbs(transcript) {
		roots = append(roots, filepath.Dir(transcript)+"/")
	}
	for _, root := range roots {
		_, below, _ := strings.Cut(notice, root)
		folder, name, ok := strings.Cut(below, "tool-results/")
		if end := strings.IndexAny(name, " \n\\\"/"); end >= 0 {
			name = name[:end]
		}
		if below = folder + "tool-results/" + strings.TrimRight(name, ".,)"); ok && filepath.IsLocal(below) {
			return []guard.File{{Path: filepath.Join(root, below)}}
		}
	}
	return nil
}

// leftBehind returns what may still hold a secret when a session ends: what was
// typed or pasted but passed no hook, a refused prompt's row in the transcript,
// and the errors of remote MCP servers in their logs.
func leftBehind(session, transcript string) []guard.File {
	files := []guard.File{{Path: HistoryFile(), Lock: LockHistory}}
	add := func(dir string, since time.Time) {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil && !info.ModTime().Before(since) {
					files = append(files, guard.File{Path: path})
				}
			}
			return nil
		})
	}
	add(filepath.Join(ConfigDir(), "paste-cache"), time.Time{})
	if filepath.IsAbs(transcript) && filepath.Ext(transcript) == ".jsonl" {
		files = append(files, guard.File{Path: transcript, KnownOnly: true})
		// Servers start a little before SessionStart.
		add(filepath.Join(cacheDir(), filepath.Base(filepath.Dir(transcript))), sessionBegan(session).Add(-time.Minute))
	}
	return files
}

// HistoryFile returns the path of the prompt history, which all projects share.
func HistoryFile() string { return filepath.Join(ConfigDir(), "history.jsonl") }

// The client holds its lock for one append, and takes a lock older than staleLock for a dead process's.
const (
	lockWait  = time.Second
	staleLock = 10 * time.Second
)

// LockHistory takes the client's own lock on the history at path, which is a folder beside it.
func LockHistory(path string) (unlock func(), err error) {
	lock := path + ".lock"
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := os.Mkdir(lock, 0o700)
		if !errors.Is(err, fs.ErrExist) {
			return func() { os.Remove(lock) }, err
		}
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > staleLock {
			os.Remove(lock)
		}
		if time.Since(start) > lockWait {
			return nil, errors.New("the client keeps it locked")
		}
	}
}
