package claude

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// written returns every file and folder that Install writes at s.
func (s Site) written() []string {
	return []string{s.Settings, s.Backup(), s.scriptsDir(), s.pluginDir()}
}

// untracked fails if git tracks anything that a project's install would write.
// It names this machine's paths, so it is no use to a teammate.
func (s Site) untracked() error {
	if s.project == "" {
		return nil
	}
	for _, path := range s.written() {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		if tracked, err := git.Tracks(path); err != nil {
			return err
		} else if tracked {
			return hint.With(fmt.Errorf("git tracks %s, and sec would write this machine's paths there", path),
				"run `sec hooks install` without --project, or untrack it: git rm -r --cached %s", hint.Quote(path))
		}
	}
	return nil
}

// hideFromGit lists a project's install in the repository's own exclude file, which is never committed.
func (s Site) hideFromGit() error {
	return s.editExcludes(func(text, block []byte) []byte {
		if bytes.Contains(text, block) {
			return text
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		return append(text, block...)
	})
}

// showToGit undoes hideFromGit, unless the backup is still there.
func (s Site) showToGit() error {
	if _, err := os.Lstat(s.Backup()); err == nil {
		return nil
	}
	return s.editExcludes(func(text, block []byte) []byte { return bytes.Replace(text, block, nil, 1) })
}

func (s Site) editExcludes(edit func(text, block []byte) []byte) error {
	if s.project == "" {
		return nil
	}
	if root, ok := paths.Repository(s.project); !ok || root != s.project {
		return nil
	}
	path, err := git.Output(s.project, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
	if err != nil {
		return err
	}
	path = strings.TrimSuffix(path, "\n")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	block := "# sec hooks install --project\n"
	for _, written := range s.written() {
		block += strings.TrimPrefix(written, s.project) + "\n"
	}
	if edited := edit(text, []byte(block)); !bytes.Equal(edited, text) {
		return file{path, edited, 0o644}.write()
	}
	return nil
}
