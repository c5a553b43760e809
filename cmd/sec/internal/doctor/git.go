package doctor

import (
	"path/filepath"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

func (e *exam) checkGit(path string) {
	root, ok := paths.Repository(filepath.Dir(path))
	if !ok {
		return
	}
	untrack := "git rm --cached " + hint.Quote(path)
	if here, _ := paths.Repository(e.dir); here != root {
		untrack = "git -C " + hint.Quote(root) + " rm --cached " + hint.Quote(path)
	}
	ignore := "add " + hint.Printable(filepath.Base(path)) + " to " + hint.Printable(filepath.Join(root, ".gitignore"))
	switch tracked, err := git.Tracks(path); {
	case err != nil:
		e.add("git", Unchecked, "run git status there, and mend what it complains of",
			"cannot ask git about %s: %s", hint.Printable(path), hint.Printable(err.Error()))
	case tracked:
		e.add("git", Problem, untrack+", "+ignore+", and rotate what it held: history keeps it",
			"git tracks %s", hint.Printable(path))
	case git.IgnoredBy(path) == "":
		e.add("git", Problem, ignore, "git does not ignore %s", hint.Printable(path))
	}
}

// checkSharing is for a project's store, which belongs in git.
func (e *exam) checkSharing(path string) {
	_, inRepository := paths.Repository(filepath.Dir(path))
	if rule := git.IgnoredBy(path); rule != "" {
		e.add("git", Note, "to share it, add !"+hint.Printable(filepath.Base(path))+" to .gitignore",
			"git ignores the store %s (%s)", hint.Printable(path), hint.Printable(rule))
	} else if inRepository && !store.HasDriver(path) {
		e.add("git", Note, "sec init",
			"this clone does not merge %s through sec, so two branches that change it will conflict",
			hint.Printable(path))
	}
}
