// Package git runs git in a repository that may be a stranger's.
package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// maxOutput bounds what a stranger's repository can make sec hold in memory.
const maxOutput = 256 << 20

// Command prepares git to run in dir, and keeps it from fetching or from starting a monitor.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return cmd
}

// Output runs git in dir. The first line of its complaint becomes the error.
func Output(dir string, args ...string) (string, error) {
	cmd := Command(dir, args...)
	var out, complaint strings.Builder
	cmd.Stderr = &complaint
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	_, _ = io.Copy(&out, io.LimitReader(pipe, maxOutput))
	pipe.Close() // so that git fails if it had more to say
	if err = cmd.Wait(); err != nil && complaint.Len() > 0 {
		line, _, _ := strings.Cut(complaint.String(), "\n")
		err = fmt.Errorf("git: %s", strings.TrimPrefix(line, "fatal: "))
	}
	return out.String(), err
}

// Tracks reports whether git tracks the file at an absolute path, or any file below it.
func Tracks(path string) (bool, error) {
	dir := filepath.Dir(path)
	if _, ok := paths.Repository(dir); !ok {
		return false, nil
	}
	listed, err := Output(dir, "--literal-pathspecs", "ls-files", "--", filepath.Base(path))
	return listed != "", err
}

// IgnoredBy returns the rule that keeps the file at an absolute path out of git, as file:line:pattern, or "".
func IgnoredBy(path string) string {
	cmd := Command(filepath.Dir(path), "check-ignore", "--verbose", "--stdin", "-z")
	cmd.Stdin = strings.NewReader("./" + filepath.Base(path) + "\x00")
	out, _ := cmd.Output()
	// Git also reports a rule that brings the file back in.
	if rule := strings.Split(string(out), "\x00"); len(rule) > 3 && !strings.HasPrefix(rule[2], "!") {
		return strings.Join(rule[:3], ":")
	}
	return ""
}

// EditInfo rewrites a file of the clone round dir, "attributes" or "exclude", which
// holds on every branch and is never committed. A missing file counts as empty.
func EditInfo(dir, name string, edit func(text string) string) error {
	path, err := Output(dir, "rev-parse", "--path-format=absolute", "--git-path", "info/"+name)
	if err != nil {
		return err
	}
	path = strings.TrimSuffix(path, "\n")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	unlock, err := files.Lock(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()
	text, err := files.Read(path, maxOutput)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if edited := edit(string(text)); edited != string(text) {
		return files.Write(path, []byte(edited), 0o644)
	}
	return nil
}

// AddInfoLine is EditInfo that appends a line, unless the file has it.
func AddInfoLine(dir, name, line string) error {
	return EditInfo(dir, name, func(text string) string {
		if slices.Contains(strings.Split(text, "\n"), line) {
			return text
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return text + line + "\n"
	})
}

// Grep returns the lines of a commit that hold any of the texts, as far as it gets within patience.
// The texts may be secret, so they are no part of git's arguments.
func Grep(dir, commit string, texts []string, patience time.Duration) (lines []string) {
	const maxFound = 8 << 20
	cmd := Command(dir, "grep", "-hIF", "--no-color", "--no-line-number", "--no-textconv", "-f", "-", commit, "--")
	cmd.Stdin = strings.NewReader(strings.Join(texts, "\n") + "\n")
	pipe, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	found, _ := io.ReadAll(io.LimitReader(pipe, maxFound))
	pipe.Close()
	_ = cmd.Wait() // it fails if it finds nothing
	return strings.Split(string(found), "\n")
}
