package store

import (
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
)

// A tracked is a store's place in a git work tree.
type tracked struct{ root, name string }

func track(path string) (t tracked, ok bool) {
	path = paths.Resolved(path)
	if t.root, ok = paths.Repository(filepath.Dir(path)); ok {
		t.name, _ = filepath.Rel(t.root, path)
	}
	return t, ok
}

func (t tracked) path() string { return filepath.Join(t.root, t.name) }

func (t tracked) git(args ...string) (string, error) { return git.Output(t.root, args...) }

// stages returns the versions of a file that git could not merge. One that is absent is empty.
func (t tracked) stages() versions { return t.listed("--unmerged") }

// undone returns the versions that git remembers from before a `git add` of text, which
// does not open: it has markers, or was settled by hand. That memory may be of an
// earlier merge, so it counts only if it accounts for every line, the date among them.
func (t tracked) undone(text string) versions {
	if !strings.Contains(text, "lastmodified") {
		return versions{}
	}
	v := t.listed("--resolve-undo")
	known := map[string]bool{"": true}
	for line := range strings.Lines(v.base + "\n" + v.ours + "\n" + v.theirs) {
		known[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(text) {
		if conflictMarker(line) == 0 && !known[strings.TrimSpace(line)] {
			return versions{}
		}
	}
	return v
}

// listed reads the versions that an option of `git ls-files` lists, as "MODE OBJECT STAGE PATH".
func (t tracked) listed(option string) (v versions) {
	stages := map[string]*string{"1": &v.base, "2": &v.ours, "3": &v.theirs}
	list, _ := t.git("ls-files", option, "--", t.pathspec())
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) > 2 && stages[fields[2]] != nil {
			*stages[fields[2]] = t.blob(fields[1])
		}
	}
	return v
}

// blob returns the content of one of git's objects, or "" if there is none that could be a store.
func (t tracked) blob(object string) string {
	text, err := t.git("cat-file", "blob", object)
	if err != nil || len(text) > MaxStoreSize {
		return ""
	}
	return text
}

func (t tracked) pathspec() string { return ":(literal)" + t.name }

// isStaged reports whether the file has changes, and all of them are in git's index.
func (t tracked) isStaged() bool {
	status, _ := t.git("status", "--porcelain", "--", t.pathspec())
	return strings.HasPrefix(status, "M ") || strings.HasPrefix(status, "A ")
}

func (t tracked) stage() (ok bool) {
	_, err := t.git("add", "--force", "--", t.pathspec())
	return err == nil
}
