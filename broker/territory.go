package broker

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// A territory is the projects that some folders lie in: their repositories, and those round them.
type territory struct {
	dirs []string
	// roots are the work trees, innermost first. Each has a home, which is
	// what the memory calls its project, and the fingerprint of its clone.
	roots, homes, clones []string
}

func territoryOf(dirs []string) territory {
	t := territory{dirs: dirs}
	for _, dir := range dirs {
		for root, ok := paths.Repository(dir); ok; root, ok = paths.Repository(filepath.Dir(root)) {
			t.roots = append(t.roots, root)
			if root == filepath.Dir(root) {
				break
			}
		}
	}
	t.roots = distinct(t.roots)
	for _, root := range t.roots {
		home := git.CommonDir(root)
		t.homes, t.clones = append(t.homes, home), append(t.clones, git.Fingerprint(home))
	}
	return t
}

// homeOf names the project of a folder, for the memory: its clone's git folder,
// which all the clone's work trees share, or outside a repository the folder itself.
func homeOf(dir string) string {
	project := paths.Project(dir)
	if root, ok := paths.Repository(project); ok && root == project {
		return git.CommonDir(root)
	}
	return project
}

// owns reports whether home is one of the territory's projects.
func (t territory) owns(home string) bool {
	liesIn := func(dir string) bool { return paths.Within(home, dir) }
	return home == "" || slices.Contains(t.homes, home) || slices.ContainsFunc(t.dirs, liesIn)
}

// has reports whether a store that the memory knows of is one of the territory's.
func (t territory) has(p memory.Place) bool {
	holds := func(dir string) bool { return paths.Within(paths.Project(dir), p.Path) }
	if inRepository := !paths.Within(p.Home, p.Path); !inRepository {
		return t.owns(p.Home) || p.Named && slices.ContainsFunc(t.dirs, holds)
	}
	// Another work tree's stores are left to the memory's records.
	return t.owns(p.Home) && (p.Named || slices.ContainsFunc(t.dirs, holds))
}

// counterpart returns where a store that the memory knows of would lie in the territory, if it was
// seen in the same clone: in another of its work trees, or before its folder was moved or renamed.
func (t territory) counterpart(p memory.Place) (path string, ok bool) {
	i := slices.Index(t.clones, p.Clone)
	if i < 0 || p.Clone == "" {
		return "", false
	}
	if p.InClone == "" {
		return p.Path, p.Named
	}
	return filepath.Join(t.roots[i], p.InClone), true
}

// onTheWay returns the stores of all environments in the folders from here upward.
func (t territory) onTheWay() (found []string) {
	for _, dir := range t.dirs {
		for _, folder := range paths.Upward(dir) {
			found = append(found, storesIn(folder)...)
		}
	}
	return distinct(found)
}

// above returns the stores of the folders beyond those, which a nested
// repository would hide. Outside any repository, only a default one counts.
func (t territory) above() (found []string) {
	for _, dir := range t.dirs {
		for home := paths.Resolved(paths.Home()); dir != home && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			path := filepath.Join(dir, store.FileName)
			holdsDir := func(root string) bool { return paths.Within(root, dir) }
			if len(t.roots) > 1 && slices.ContainsFunc(t.roots, holdsDir) {
				found = append(found, storesIn(dir)...)
			} else if files.Exists(path) && !store.AnyoneCanWrite(dir) {
				found = append(found, path)
			}
		}
	}
	return found
}

func storesIn(folder string) (found []string) {
	var names []string
	if dir, err := os.Open(folder); err == nil {
		names, _ = dir.Readdirnames(0)
		dir.Close()
	} else if files.Exists(filepath.Join(folder, store.FileName)) {
		names = []string{store.FileName} // in a folder that can be entered but not listed
	}
	for _, name := range names {
		if isStoreName([]byte(name)) {
			found = append(found, filepath.Join(folder, name))
		}
	}
	slices.Sort(found)
	return found
}

func isStoreName(path []byte) bool {
	if !bytes.HasSuffix(path, []byte(filepath.Ext(store.FileName))) {
		return false // at once, as most paths do
	}
	_, ok := store.EnvironmentOf(string(path))
	return ok
}

// tracked returns what git tracks of stores in the work tree at root and its submodules, with no walk of the tree.
func tracked(root string) (found []indexed, err error) {
	var submodules []string
	unread := git.EachEntry(root, func(e git.Entry) {
		mayLeadToStore := e.Submodule || e.Folded || isStoreName(e.Path)
		if !mayLeadToStore || !filepath.IsLocal(string(e.Path)) {
			return
		}
		if absolute := filepath.Join(root, string(e.Path)); e.Submodule {
			submodules = append(submodules, absolute)
		} else {
			found = append(found, indexed{root, absolute, hex.EncodeToString(e.Object), e.Folded})
		}
	})
	if unread != nil {
		err = fmt.Errorf("the stores in other folders of %s cannot be listed: %w", hint.Printable(root), unread)
		err = hint.With(err, "see what git says: git status")
	}
	for _, dir := range distinct(submodules) {
		// A link in a submodule's place could lead back here.
		if inner, _ := paths.Repository(dir); inner == dir && dir != root && paths.Resolved(dir) == dir {
			more, unread := tracked(dir)
			found, err = append(found, more...), errors.Join(err, unread)
		}
	}
	return found, err
}

// stores returns every store of the territory that exists, those on the way first,
// and what git has that is not checked out. With an error it returns the rest.
func (t territory) stores(remembered []memory.Place) (found []string, absent []indexed, err error) {
	found = append(t.onTheWay(), t.above()...)
	for _, place := range remembered {
		if t.has(place) {
			found = append(found, place.Path)
		}
		if path, ok := t.counterpart(place); ok {
			found = append(found, path)
		}
	}
	for _, root := range t.roots {
		entries, unread := tracked(root)
		err = errors.Join(err, unread)
		for _, e := range entries {
			if e.isFolder || !files.Exists(e.path) {
				absent = append(absent, e)
			} else {
				found = append(found, e.path)
			}
		}
	}
	isNone := func(path string) bool { return !files.Exists(path) || store.IsUserStore(path) }
	return slices.DeleteFunc(distinct(found), isNone), absent, err
}

// ProjectStores returns every store of the project, whatever its folder or environment: those that git
// tracks, those on the way from here to the root, and those in the project that sec has made or been pointed at.
func (s Scope) ProjectStores() []string {
	dirs := s.dirs()
	if len(dirs) == 0 {
		return nil
	}
	t := territoryOf(dirs[:1])
	remembered, _ := s.openMemory()
	found, _, _ := t.stores(remembered.Places())
	project, onTheWay := paths.Project(dirs[0]), t.onTheWay()
	return slices.DeleteFunc(found, func(path string) bool {
		return !paths.Within(project, path) && !slices.Contains(onTheWay, path)
	})
}
