package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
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
	// givenSuffix makes a note's name that of the list of notices given.
	givenSuffix = ".notices"
	// refusedSuffix makes it that of the sign that every prompt is refused.
	refusedSuffix = ".refused"
	// noteLifetime is how long the note of a session that never ended is kept.
	noteLifetime = 30 * 24 * time.Hour
)

// Noting returns a check that also keeps the note of each session, from its start to its end.
// It gives the person each notice once in a session, though the audit log has the fault every time.
func Noting(check guard.Check) guard.Check {
	return func(ctx context.Context, e *guard.Event) (guard.Reply, error) {
		note, ok := sessionNote(e.Session)
		if !ok || e.Session == CanarySession {
			return check(ctx, e)
		}
		var unnoted error
		switch e.Kind {
		case guard.SessionStart:
			unnoted = writeNote(note, e.Project)
			os.Remove(note + refusedSuffix)
		case guard.SessionEnd:
			defer os.Remove(note)
			defer os.Remove(note + givenSuffix)
		}
		reply, err := check(ctx, e)
		if unnoted != nil {
			const effect = "commands that run outside the project are masked only once they end"
			reply.Degrade(fmt.Errorf("%s: %w", effect, unnoted))
		}
		keepRefusing(note+refusedSuffix, e, &reply)
		reply.Notices = newNotices(note+givenSuffix, reply.Notices)
		return reply, err
	}
}

// newNotices returns those whose digests the file at path lacks, and adds them to it.
// If that fails they are given again, which does no harm.
func newNotices(path string, notices []string) (fresh []string) {
	if len(notices) == 0 {
		return nil
	}
	given, _ := files.Read(path, maxNote)
	for _, notice := range notices {
		if digest := fmt.Appendf(nil, "%x\n", sha256.Sum256([]byte(notice))); !bytes.Contains(given, digest) {
			fresh, given = append(fresh, notice), append(given, digest...)
		}
	}
	if len(fresh) > 0 {
		_ = files.WritePrivate(path, given)
	}
	return fresh
}

func forgetNotices(session string) {
	if note, ok := sessionNote(session); ok {
		os.Remove(note + givenSuffix)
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
	files.RemoveOlder(filepath.Dir(note), noteLifetime)
	if NotedProject(filepath.Base(note)) == project {
		return nil // after a compaction: the note's time stays that of the start
	}
	return files.WritePrivate(note, []byte(project))
}
