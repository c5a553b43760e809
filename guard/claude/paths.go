package claude

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sec/sec/internal/paths"
)

// ConfigDir returns the folder of the client's settings, transcripts and history.
func ConfigDir() string {
	if dir, err := filepath.Abs(os.Getenv("CLAUDE_CONFIG_DIR")); err == nil && os.Getenv("CLAUDE_CONFIG_DIR") != "" {
		return dir
	}
	return filepath.Join(paths.Home(), ".claude")
}

// Traces returns the folders in which the client leaves what it has seen: its
// own folder, its task output and its MCP logs. They need not exist.
func Traces() []string {
	return append([]string{ConfigDir(), cacheDir()}, taskDirs()...)
}

// CredentialFiles returns the files and folders, among the Traces or beside them,
// where a credential lives because the client or the person put it there. They
// must not be scrubbed.
func CredentialFiles() []string {
	files := []string{filepath.Join(paths.Home(), ".claude.json")}
	for _, pattern := range []string{
		".credentials.json*", ".claude.json*", "settings*.json*", "*mcp*.json", "backups", "ide",
		"agents", "commands", "hooks", "plugins", "sec", "skills",
		// An apiKeyHelper or a status line, which may hold the only copy of a key.
		"bin", "scripts", "*.*sh", "*.py", "*.*js", "*.ts",
	} {
		names, _ := fs.Glob(os.DirFS(ConfigDir()), pattern)
		for _, name := range names {
			files = append(files, filepath.Join(ConfigDir(), name))
		}
	}
	return files
}

func cacheDir() string {
	const name = "claude-cli-nodejs"
	if runtime.GOOS == "darwin" {
		return filepath.Join(paths.Home(), "Library", "Caches", name)
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(paths.Home(), ".cache")), name)
}

// taskDirs returns where the output of commands lies while they run, and after if they ran in the background.
func taskDirs() []string {
	name := fmt.Sprintf("claude-%d", os.Getuid())
	dirs := []string{filepath.Join(os.TempDir(), name)}
	own := os.Getenv("CLAUDE_CODE_TMPDIR")
	if own == "" && runtime.GOOS == "darwin" {
		own = "/tmp"
	}
	if dir := filepath.Join(own, name); own != "" && dir != dirs[0] {
		dirs = append(dirs, dir)
	}
	return dirs
}
