package copilot

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// The instruction files of a folder in a project, and those of the user's own.
const (
	folderInstructions = "{AGENTS.md,CLAUDE.md,GEMINI.md,.claude/CLAUDE.md,.claude/rules/**/*.md," +
		".github/copilot-instructions.md,.github/instructions/**/*.instructions.md}"
	userInstructions = "{copilot-instructions.md,instructions/**/*.instructions.md}"
)

// sentAlong returns what the client adds to a prompt, and shows to no hook.
func sentAlong(e *guard.Event, prompt string) []guard.Exposure {
	dir := e.Dir
	chosen := strings.FieldsFunc(os.Getenv("COPILOT_CUSTOM_INSTRUCTIONS_DIRS"), func(r rune) bool { return r == ',' })
	sent := agent.Matching(folderInstructions, append(paths.Upward(dir), chosen...)...)
	sent = agent.WithImports(append(sent, agent.Matching(userInstructions, append(chosen, configDir())...)...))
	named := agent.Instructions(skills(dir, agent.WordsAfter("/", prompt))...)
	return append(append(agent.LoadedInstructions(sent...), named...), ownCommands(e.Session))
}

// ownCommands are the person's ! lines and their output. The transcript
// has them unmasked until the session ends, as no turn ends meanwhile.
func ownCommands(session string) guard.Exposure {
	isOwn := func(row []byte) bool {
		head := row[:min(len(row), rowHead)]
		isOutput := bytes.Contains(head, []byte(`"isUserRequested":true`))
		return isOutput || bytes.Contains(head, []byte(`"tool.user_requested"`))
	}
	rows := func() []byte { return agent.Rows(transcript(session), guard.MaxInput, isOwn) }
	return agent.History(rows, true, "/exit", "copilot --continue")
}

// rowHead is enough of a row to tell its kind.
const rowHead = 256

func sessionDir(session string) string {
	return filepath.Join(configDir(), "session-state", filepath.Base(session))
}

func transcript(session string) string { return filepath.Join(sessionDir(session), "events.jsonl") }

// attachedToCall returns what the client adds to a call's result: a skill's text, or the
// instructions of the folders between a file and the place where the session started.
func attachedToCall(e *guard.Event) []guard.Exposure {
	if strings.EqualFold(e.Tool, "skill") {
		return agent.Instructions(skills(e.Dir, []string{gjson.GetBytes(e.Input, "skill").Str})...)
	}
	if e.Call.Kind != rules.Read {
		return nil
	}
	var attached []string
	for dir := filepath.Dir(e.Target()); dir != e.Dir && paths.Within(e.Project, dir); dir = filepath.Dir(dir) {
		if attached = append(attached, agent.Matching(folderInstructions, dir)...); dir == e.Project {
			break
		}
	}
	return agent.Instructions(agent.WithImports(attached)...)
}

func skills(dir string, names []string) []string {
	roots := []string{configDir()}
	for _, folder := range append(paths.Upward(dir), paths.Home()) {
		for _, own := range []string{".github", ".agents", ".claude"} {
			roots = append(roots, filepath.Join(folder, own))
		}
	}
	return agent.Skills(roots, names)
}

// savedResult returns the file to which the client wrote a large result before the hook ran.
// A tool can print such a notice too, so only the client's own files count.
func savedResult(text string) []guard.File {
	first, _, _ := strings.Cut(text, "\n")
	_, path, _ := strings.Cut(first, "Saved to: ")
	if isSaved, _ := filepath.Match(savedResults, filepath.Base(path)); !isSaved {
		return nil
	}
	if !paths.SameFile(filepath.Dir(path), os.TempDir()) {
		return nil
	}
	return []guard.File{{Path: path}}
}

// leftBehind returns what may hold a secret when a turn ends. The client records a hook's input as it was.
func leftBehind(e *guard.Event) []guard.File {
	return append(latestRewindIndexes(), []guard.File{
		{Path: filepath.Join(configDir(), "command-history-state.json")},
		{Path: transcript(e.Session), KnownOnly: true},
		{Path: filepath.Join(sessionDir(e.Session), "workspace.yaml"), KnownOnly: true},
		// It may get a turn's row only after that turn's hook.
		{Path: filepath.Join(configDir(), "session-store.db"), KnownOnly: true, Repeats: e.Kind == guard.TurnEnd},
	}...)
}

// latestRewindIndexes includes earlier sessions', since the client writes a last turn's entry after every hook.
func latestRewindIndexes() (latest []guard.File) {
	const sessions = 8
	all, _ := filepath.Glob(filepath.Join(paths.Literal(configDir()), rewindIndexes))
	changed := map[string]time.Time{}
	for _, path := range all {
		if info, err := os.Stat(path); err == nil {
			changed[path] = info.ModTime()
		}
	}
	slices.SortFunc(all, func(a, b string) int { return changed[b].Compare(changed[a]) })
	for _, path := range all[:min(len(all), sessions)] {
		latest = append(latest, guard.File{Path: path, KnownOnly: true})
	}
	return latest
}

// The client writes its transcript about a tenth of a second late.
const (
	rowWait, rowRetry = 2 * time.Second, 10 * time.Millisecond
	transcriptTail    = 64 << 10
)

// awaitRow waits until the transcript has the row of the hook that
// is running, and so all that came before. now is the event's time, as JSON.
func awaitRow(session string, now []byte) {
	if at, err := time.Parse(`"`+time.RFC3339+`"`, string(now)); err == nil {
		now = strconv.AppendInt(nil, at.UnixMilli(), 10)
	}
	for start := time.Now(); files.Exists(sessionDir(session)) && time.Since(start) < rowWait; time.Sleep(rowRetry) {
		if bytes.Contains(tail(transcript(session)), now) {
			return
		}
	}
}

func tail(path string) []byte {
	f, info, err := files.Open(path, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.NewSectionReader(f, max(info.Size()-transcriptTail, 0), transcriptTail))
	return text
}
