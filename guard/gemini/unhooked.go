package gemini

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// briefingOpens is how the briefing starts in a transcript.
const briefingOpens = "<hook_context>sec "

// readHistory returns the transcript, which the client writes as its history grows.
func readHistory(transcript string) []byte {
	history, _ := files.Read(transcript, guard.MaxInput)
	return history
}

// ownCommandOpens is how the client tells the model of a ! line.
const ownCommandOpens = "I ran the following shell command:"

// historyExposures cover what came into a conversation past the hooks: a session from before sec,
// or a ! line's output. Only that is searched by shape, as the rest has the model's own words.
func historyExposures(transcript string, history []byte) []guard.Exposure {
	isOwn := func(row []byte) bool {
		return bytes.Contains(row, []byte(ownCommandOpens)) && gjson.GetBytes(row, "type").Str == "user"
	}
	const quit, resume = "/quit", "gemini --resume"
	return []guard.Exposure{
		agent.History(func() []byte { return history }, false, quit, resume),
		agent.History(func() []byte { return agent.Rows(transcript, guard.MaxInput, isOwn) }, true, quit, resume),
	}
}

// instructionFiles returns those that the client loads as a session starts, and what they import.
func instructionFiles(e *guard.Event, transcript string) (found []string) {
	root := paths.Project(e.Dir)
	config, _ := agent.ReadConfig(Agent{}, agent.Exam{Dir: e.Dir, Project: root})
	names := []string{"GEMINI.md"}
	chosen, _ := config.Setting("context.fileName")
	for _, name := range chosen.Array() {
		names = append(names, name.Str)
	}
	dirs := []string{configDir()}
	for _, dir := range paths.Upward(e.Dir) {
		if paths.Within(root, dir) {
			dirs = append(dirs, dir)
		}
	}
	if own, ok := projectFolder(transcript); ok {
		found = append(found, filepath.Join(own, "memory", "MEMORY.md"))
	}
	for _, dir := range dirs {
		for _, name := range names {
			found = append(found, filepath.Join(dir, name))
		}
	}
	found = slices.DeleteFunc(found, func(path string) bool { return !files.Exists(path) })
	return agent.WithImports(found)
}

// projectFolder returns where the client keeps its files for the project that a transcript belongs to.
func projectFolder(transcript string) (dir string, ok bool) {
	dir, _, ok = strings.Cut(transcript, "/chats/")
	return dir, ok && filepath.IsAbs(dir)
}

// leftBehind returns what may hold a secret after a turn: the logs of background commands, what was
// typed, the reports of failed requests, and the transcripts, which have ! lines and instruction files.
func leftBehind(session, transcript string) []guard.File {
	patterns := append(agent.Patterns(configDir(), "tmp/background-processes/*.log"),
		agent.Patterns(os.TempDir(), errorReports)...)
	own, ok := projectFolder(transcript)
	if !ok {
		return agent.FilesMatching(patterns, agent.SessionBegan(session))
	}
	patterns = append(patterns, agent.Patterns(own, "{logs.json,shell_history,checkpoint-*.json}")...)
	left := agent.FilesMatching(patterns, agent.SessionBegan(session))
	subagents := agent.FilesMatching(agent.Patterns(filepath.Join(own, "chats", filepath.Base(session)), "*.jsonl"),
		agent.SessionBegan(session))
	for _, chat := range append(subagents, guard.File{Path: transcript}) {
		left = append(left, guard.File{Path: chat.Path, KnownOnly: true})
	}
	return left
}

// detachLogs has the logs of this conversation's background commands replaced by copies before they are mended.
// The client writes on until it has exited, and that then goes to a file without a name.
func detachLogs(left []guard.File, history []byte) {
	detach := func(path string) (unlock func(), err error) {
		text, err := files.Read(path, guard.MaxInput)
		if err == nil {
			err = files.WritePrivate(path, text)
		}
		return func() {}, err
	}
	for i, file := range left {
		pid, isLog := strings.CutPrefix(strings.TrimSuffix(filepath.Base(file.Path), ".log"), "background-")
		if isLog && bytes.Contains(history, []byte("(PID: "+pid+")")) {
			left[i].Lock = detach
		}
	}
}
