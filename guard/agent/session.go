package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// A client tells its hooks where a session started, but not its shell commands, and some
// tell only the first hook. So the start of a session leaves a note, which holds that path.
const (
	maxNote = 16 << 10
	// noteLifetime is how long the note of a session that never ended is kept.
	noteLifetime = 30 * 24 * time.Hour
)

// Noting returns a check that also keeps the note of each session, from its start to its end.
func Noting(check guard.Check) guard.Check {
	return func(ctx context.Context, e *guard.Event) (guard.Reply, error) {
		var unnoted error
		switch note, ok := sessionNote(e.Session); {
		case ok && e.Kind == guard.SessionStart:
			unnoted = writeNote(note, e.Project)
		case ok && e.Kind == guard.SessionEnd:
			defer os.Remove(note)
		}
		reply, err := check(ctx, e)
		if unnoted != nil {
			reply.Degrade(fmt.Errorf("commands that run outside the project are masked only once they end: %w", unnoted))
		}
		return reply, err
	}
}

// Locate completes an event that has its Session and Dir as the client gave them. project
// is where the client says that the session started, and may be empty.
func Locate(e *guard.Event, project string) {
	if !filepath.IsAbs(e.Dir) {
		e.Dir = WorkingDir()
	}
	if filepath.IsAbs(project) {
		e.Project = filepath.Clean(project)
	} else {
		e.Project = cmp.Or(NotedProject(e.Session), e.Dir)
	}
}

// WorkingDir falls back to the root if the agent has removed the folder that it was in.
func WorkingDir() string {
	dir, _ := os.Getwd()
	return cmp.Or(dir, "/")
}

// NotedProject returns where a session started, or "" if that was not noted.
func NotedProject(session string) string {
	if note, ok := sessionNote(session); ok {
		if dir, err := files.Read(note, maxNote); err == nil && filepath.IsAbs(string(dir)) {
			return string(dir)
		}
	}
	return ""
}

// SessionBegan returns the zero time if the start was not noted.
func SessionBegan(session string) time.Time {
	if note, ok := sessionNote(session); ok {
		if info, err := os.Stat(note); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// sessionNote reports false for a session whose name is not a plain file's.
func sessionNote(session string) (path string, ok bool) {
	isFileName := filepath.IsLocal(session) && filepath.Base(session) == session && session != "."
	return filepath.Join(paths.State(), "sessions", session), isFileName
}

func writeNote(note, project string) error {
	dir := filepath.Dir(note)
	others, _ := os.ReadDir(dir)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > noteLifetime {
			os.Remove(filepath.Join(dir, other.Name()))
		}
	}
	if NotedProject(filepath.Base(note)) == project {
		return nil // after a compaction: the note's time stays that of the start
	}
	return files.WritePrivate(note, []byte(project))
}
