package sweep

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sec/sec/internal/paths"
)

// Places are where programs leave what they have seen. Paths are absolute and need not exist,
// and all but Folders, Undo and the keys of Locks are patterns, in which ** crosses folders.
type Places struct {
	// Folders are searched whole.
	Folders []string
	// Traces are what Fix mends unasked: transcripts, saved results, logs and histories.
	Traces []string
	// Rewind copies are those from which an agent restores a file. Fix mends
	// one only if a store holds each of its values, as it may be their last copy.
	Rewind []string
	// Undo names the members of a trace's JSON that have a file before and after an edit.
	// Where the edit took a value out, the trace is a rewind copy of it.
	Undo [][2]string
	// Kept are an agent's login, settings and code. Fix leaves them even if they are named.
	Kept []string
	// Locks has the lock that a program takes before it writes to a trace.
	Locks map[string]Lock
}

// A Lock keeps a program from writing to the file at path.
type Lock = func(path string) (unlock func(), err error)

// Add takes in another program's places.
func (p *Places) Add(other Places) {
	p.Folders = append(p.Folders, other.Folders...)
	p.Traces = append(p.Traces, other.Traces...)
	p.Rewind = append(p.Rewind, other.Rewind...)
	p.Undo = append(p.Undo, other.Undo...)
	p.Kept = append(p.Kept, other.Kept...)
	for path, lock := range other.Locks {
		if p.Locks == nil {
			p.Locks = map[string]Lock{}
		}
		p.Locks[path] = lock
	}
}

// ShellPlaces returns the shells' histories. Where a variable moves one, the
// usual place is listed too, for what was left there before.
func ShellPlaces() Places {
	home := paths.Home()
	xdg := func(name, usual string) string { return cmp.Or(pathIn(name), filepath.Join(home, usual)) }
	data := xdg("XDG_DATA_HOME", ".local/share")
	zsh := []string{".zsh_history", ".zhistory", ".histfile", ".zsh_sessions/*.history*"}
	nushell := []string{"nushell/history.txt", "nushell/history.sqlite3"}
	traces := slices.Concat(
		below(home, ".bash_history", ".bash_sessions/*.history*", ".sh_history", ".ash_history", ".history"),
		below(home, zsh...),
		below(pathIn("ZDOTDIR"), zsh...),
		below(xdg("XDG_STATE_HOME", ".local/state"), "bash/history", "zsh/history"),
		below(data, "fish/*_history", "powershell/PSReadLine/*_history.txt", "atuin/history.db"),
		below(xdg("XDG_CONFIG_HOME", ".config"), nushell...),
		below(filepath.Join(home, "Library/Application Support"), nushell...),
	)
	if history := pathIn("HISTFILE"); history != "" {
		traces = append(traces, paths.Literal(history))
	}
	return Places{Traces: traces}
}

// pathIn returns the absolute path that an environment variable holds, or "".
func pathIn(variable string) string {
	path, err := filepath.Abs(os.Getenv(variable))
	if err != nil || os.Getenv(variable) == "" {
		return ""
	}
	return path
}

// below returns patterns for the names in dir, unless that is "".
func below(dir string, names ...string) []string {
	if dir == "" {
		return nil
	}
	return paths.Patterns(dir, names...)
}

// roots returns where a sweep of the places starts: the folders, and what the patterns match outside them.
func (p Places) roots() []string {
	roots := slices.Clone(p.Folders)
	for _, pattern := range slices.Concat(p.Traces, p.Rewind, p.Kept) {
		dir, rest := doublestar.SplitPattern(pattern)
		if withinAny(dir, p.Folders) {
			continue
		}
		if !isPattern(rest) {
			roots = append(roots, filepath.Join(dir, rest)) // the walk reports it if it cannot be reached
			continue
		}
		names, _ := doublestar.Glob(os.DirFS(dir), rest, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, name := range names {
			roots = append(roots, filepath.Join(dir, name))
		}
	}
	return roots
}

func isPattern(text string) bool { return strings.ContainsAny(text, `\*?[{`) }

// A pathSet matches real paths. A link among the files that a pattern covers
// does not bring its target in, but a link in the pattern's fixed part does.
type pathSet []string

func newPathSet(patterns []string) (set pathSet) {
	home := paths.Resolved(paths.Home())
	for _, pattern := range patterns {
		dir, rest := doublestar.SplitPattern(pattern)
		switch realDir := paths.Resolved(dir); {
		case !isPattern(rest):
			set = append(set, paths.Literal(paths.Resolved(filepath.Join(dir, rest))))
		case strings.HasPrefix(rest, "**") && paths.Within(realDir, home):
			// A variable or a link that leads to the home folder does not make all of that an agent's.
		default:
			set = append(set, paths.Patterns(realDir, rest)...)
		}
	}
	return set
}

func (s pathSet) has(path string) bool {
	return slices.ContainsFunc(s, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path) })
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}
