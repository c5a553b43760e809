package sweep

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/internal/paths"
)

// Places are the absolute files and folders in which programs leave what they have seen. They need not exist.
type Places struct {
	Traces []string
	// Kept are those that a program needs as they are: its login, its settings
	// and the code that it runs. They are swept, and never mended.
	Kept []string
}

// DefaultPlaces returns the places of Codex, Gemini CLI and the shells. Where a
// variable moves one, the usual place is listed too, for what was left there before.
func DefaultPlaces() Places {
	var p Places
	home := paths.Home()
	agent := func(dir string, kept ...string) {
		p.Traces = append(p.Traces, below(dir, ".")...)
		p.Kept = append(p.Kept, below(dir, kept...)...)
	}
	for _, dir := range []string{filepath.Join(home, ".codex"), variable("CODEX_HOME")} {
		agent(dir, "auth.json", ".credentials.json", "config.toml", ".env", "hooks.json", "hooks", "plugins", "skills", "worktrees")
	}
	agent(variable("CODEX_SQLITE_HOME"))
	for _, dir := range append(below(home, ".gemini"), below(variable("GEMINI_CLI_HOME"), ".gemini")...) {
		agent(dir, "oauth_creds.json", "mcp-oauth-tokens.json", "settings.json", ".env", "extensions", "hooks", "skills")
	}
	p.Traces = append(p.Traces, shellHistories(home)...)
	return p
}

func shellHistories(home string) []string {
	xdg := func(name, usual string) string { return cmp.Or(variable(name), filepath.Join(home, usual)) }
	data := xdg("XDG_DATA_HOME", ".local/share")
	zsh := []string{".zsh_history", ".zhistory", ".histfile", ".zsh_sessions"}
	nushell := []string{"nushell/history.txt", "nushell/history.sqlite3", "nushell/history.sqlite3-wal"}
	return slices.Concat(
		below(variable("HISTFILE"), "."),
		below(home, ".bash_history", ".bash_sessions", ".sh_history", ".ash_history", ".history"),
		below(home, zsh...), below(variable("ZDOTDIR"), zsh...),
		below(xdg("XDG_STATE_HOME", ".local/state"), "bash/history", "zsh/history"),
		below(data, "fish/fish_history", "fish/"+cmp.Or(os.Getenv("fish_history"), "fish")+"_history"),
		below(data, "powershell/PSReadLine", "atuin/history.db", "atuin/history.db-wal"),
		below(xdg("XDG_CONFIG_HOME", ".config"), nushell...), below(filepath.Join(home, "Library/Application Support"), nushell...),
	)
}

// variable returns the absolute path that an environment variable holds, or "".
func variable(name string) string {
	path, err := filepath.Abs(os.Getenv(name))
	if err != nil || os.Getenv(name) == "" {
		return ""
	}
	return path
}

// below joins each name to dir, unless that is "".
func below(dir string, names ...string) (joined []string) {
	if dir == "" {
		return nil
	}
	for _, name := range names {
		joined = append(joined, filepath.Join(dir, name))
	}
	return joined
}

// resolved returns where the places really are. A folder linked from the top of
// one, as when transcripts are moved to another disk, is a place too.
func (p Places) resolved() Places {
	traces := slices.Clone(p.Traces)
	for _, dir := range p.Traces {
		entries, _ := os.ReadDir(dir) // the walk reports what cannot be read
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); entry.Type() == os.ModeSymlink && isFolder(path) {
				traces = append(traces, path)
			}
		}
	}
	// A variable or a link that leads to the home folder does not make all of that an agent's.
	home, _ := realPath(paths.Home())
	traces = slices.DeleteFunc(realPaths(traces), func(dir string) bool { return paths.Within(dir, home) })
	return Places{traces, realPaths(p.Kept)}
}

func (p Places) keeps(path string) bool { return withinAny(path, p.Kept) }

func realPath(path string) (string, error) {
	// Links first: Abs would take link/.. for the folder that holds the link.
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, path), err
}

// realPaths leaves out those that lead nowhere.
func realPaths(paths []string) (found []string) {
	for _, path := range paths {
		if path, err := realPath(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}
