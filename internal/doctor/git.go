package doctor

import (
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// A use is what git does with a file.
type use int

const (
	leftOut use = iota // ignored, or in no repository
	unignored
	tracked
)

func gitUse(path string) (use, error) {
	dir, name := filepath.Split(path)
	if _, ok := paths.Repository(filepath.Clean(dir)); !ok {
		return leftOut, nil
	}
	listed, err := git.Output(dir, "--literal-pathspecs", "ls-files", "--", name)
	if err != nil || listed != "" {
		return tracked, err
	}
	_, err = git.Output(dir, "check-ignore", "--quiet", "--", "./"+name)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return unignored, nil
	}
	return leftOut, err
}

func (e *exam) checkGit(path string) {
	root, _ := paths.Repository(filepath.Dir(path))
	ignore := "add " + store.Display(filepath.Base(path)) + " to " + store.Display(filepath.Join(root, ".gitignore"))
	switch use, err := gitUse(path); {
	case err != nil:
		e.add("git", Unchecked, "run git status there, and mend what it complains of", "cannot ask git about %s: %s", store.Display(path), store.Display(err.Error()))
	case use == tracked:
		e.add("git", Problem, "git rm --cached "+hint.Quote(path)+", "+ignore+", and rotate what it held: history keeps it", "git tracks %s", store.Display(path))
	case use == unignored:
		e.add("git", Problem, ignore, "git does not ignore %s", store.Display(path))
	}
}

// checkSharing is for a project's store, which belongs in git.
func (e *exam) checkSharing(path string) {
	status := store.GitStatus(path)
	if status.IgnoredBy != "" {
		e.add("git", Note, "to share it, add !"+store.Display(filepath.Base(path))+" to .gitignore", "git ignores the store %s (%s)", store.Display(path), status.IgnoredBy)
	} else if status.InRepository && !status.Driver {
		e.add("git", Note, "sec init", "this clone does not merge %s through sec, so two branches that change it will conflict", store.Display(path))
	}
}
