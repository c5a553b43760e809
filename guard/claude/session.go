package claude

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/paths"
)

// Protect is sec's own check, with the rules that Policy gives.
func Protect(ctx context.Context, e *guard.Event) (guard.Reply, error) {
	var unnoted error
	switch e.Kind {
	case guard.ToolCall:
		e.SentAhead = countedText(e)
	case guard.SessionStart:
		unnoted = noteSession(e.Session, e.Project)
	case guard.SessionEnd:
		if note, ok := sessionNote(e.Session); ok {
			defer os.Remove(note)
		}
	}
	reply, err := guard.Protect(ctx, e, Policy(e.Project, e.Dir))
	if unnoted != nil {
		reply.Degrade(fmt.Errorf("commands that run outside the project are masked only once they end: %w", unnoted))
	}
	return reply, err
}

// projectDir returns where a session started. The client tells its hooks, but
// not its shell commands, for which SessionStart leaves a note.
func projectDir(session, fallback string) string {
	if dir := os.Getenv("CLAUDE_PROJECT_DIR"); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return notedProject(session, fallback)
}

func notedProject(session, fallback string) string {
	if note, ok := sessionNote(session); ok {
		if dir, err := os.ReadFile(note); err == nil && filepath.IsAbs(string(dir)) {
			return string(dir)
		}
	}
	return fallback
}

func sessionNote(session string) (path string, ok bool) {
	return filepath.Join(paths.State(), "sessions", session), filepath.IsLocal(session) && filepath.Base(session) == session && session != "."
}

// noteLifetime is how long the note of a session that never ended is kept.
const noteLifetime = 30 * 24 * time.Hour

func noteSession(session, project string) error {
	note, ok := sessionNote(session)
	if !ok {
		return nil
	}
	dir := filepath.Dir(note)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	others, _ := os.ReadDir(dir)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > noteLifetime {
			os.Remove(filepath.Join(dir, other.Name()))
		}
	}
	if notedProject(session, "") == project {
		return nil // after a compaction: the note's time stays that of the start
	}
	return os.WriteFile(note, []byte(project), 0o600)
}

// sessionBegan returns the zero time if the start was not noted.
func sessionBegan(session string) time.Time {
	if note, ok := sessionNote(session); ok {
		if info, err := os.Stat(note); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
