// Package git runs git in a repository that may be a stranger's.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// Command prepares git to run in dir, and keeps it from fetching or from starting a monitor.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return cmd
}

// Output runs git in dir. The first line of its complaint becomes the error.
func Output(dir string, args ...string) (string, error) {
	out, err := Command(dir, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		line, _, _ := bytes.Cut(exit.Stderr, []byte{'\n'})
		err = fmt.Errorf("git: %s", bytes.TrimPrefix(line, []byte("fatal: ")))
	}
	return string(out), err
}
