package agent

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/sec/sec/internal/paths"
)

// Uninstall takes the agent's hooks out of a site, and reports whether there were any.
// A file that has not changed since Install comes back byte for byte.
func Uninstall(a Agent, site Site) (found bool, err error) {
	plan, err := a.Plan(site, site.Record())
	if err != nil {
		return false, err
	}
	for _, edit := range slices.Backward(plan.Edits) {
		undone, err := edit.undo()
		if found = found || undone; err != nil {
			return found, err
		}
	}
	if posesAsUsers(a, site) {
		return found, nil // the scripts there are the user's
	}
	// The record goes last, so that an uninstall that fails can be run again.
	for _, path := range slices.Backward(site.owned()) {
		if plan.owns(site, path) {
			found = true
			if err := os.RemoveAll(path); err != nil {
				return true, err
			}
		}
	}
	if !found {
		return false, nil
	}
	for _, path := range slices.Backward(site.owned()) {
		removeEmptyParents(path, site.Dir)
	}
	return true, plan.showToGit(site)
}

// undo takes sec's part out of the file. If the rest is as it was, the backup takes its place.
func (e Edit) undo() (found bool, err error) {
	_, rest, found, err := e.read()
	if err != nil || !found {
		return false, err
	}
	original, unchanged := e.original(rest)
	switch {
	case !unchanged:
		return true, e.save(rest)
	case original == nil:
		return true, os.Remove(e.Path)
	}
	if err := e.save(original); err != nil {
		return true, err
	}
	return true, os.Remove(e.backup())
}

// original returns the backup, and reports whether it says the same as rest.
func (e Edit) original(rest []byte) (backup []byte, same bool) {
	backup, err := readIfThere(e.backup())
	if err != nil {
		return nil, false
	}
	before, _, err := e.Without(backup)
	return backup, err == nil && e.Same(before, rest)
}

// removeEmptyParents goes up as far as top, and stops at a folder with something in it.
func removeEmptyParents(path, top string) {
	for dir := filepath.Dir(path); paths.Within(top, dir); dir = filepath.Dir(dir) {
		if syscall.Rmdir(dir) != nil {
			return
		}
	}
}
