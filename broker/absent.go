package broker

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// A tracked store need not be on disk: a sparse checkout leaves it out, or it was deleted. It is then read from
// git, once for each of its versions. After that the memory has its values, so that a hook starts no git.

// An indexed is a store in git's index, or a folder that a sparse index has folded into one entry.
type indexed struct {
	root, path, object string
	isFolder           bool
}

// texts returns the text of each store that e is or holds, by its path.
func (e indexed) texts() map[string]string {
	objects := map[string]string{e.path: e.object}
	if e.isFolder {
		clear(objects)
		listed, _ := git.Output(e.root, "ls-tree", "-r", "-z", e.object)
		for line := range strings.SplitSeq(listed, "\x00") {
			about, name, _ := strings.Cut(line, "\t")
			if isStoreName([]byte(name)) && filepath.IsLocal(name) && len(objects) < maxStores {
				objects[filepath.Join(e.path, name)] = about[strings.LastIndexByte(about, ' ')+1:]
			}
		}
	}
	texts := map[string]string{}
	for path, object := range objects {
		// A partial clone may lack it, and then no value of it has reached this clone.
		if text, err := git.Output(e.root, "cat-file", "blob", object); err == nil {
			texts[path] = text
		}
	}
	return texts
}

// readAbsent returns the stores among absent that the memory has not seen as they are, and tells it of them.
func (k *Known) readAbsent(absent []indexed) (opened []*store.Store) {
	// Many more would outlast a hook. The next one goes on where this one stops.
	const mostAtOnce = 32
	now := memory.Now()
	absent = slices.DeleteFunc(absent, func(e indexed) bool {
		return slices.ContainsFunc(k.memory.Places(), func(p memory.Place) bool {
			return p.Path == e.path && p.Version == e.object && time.Duration(now-p.Seen) < refreshEvery
		})
	})
	if absent = absent[:min(len(absent), mostAtOnce)]; len(absent) == 0 {
		return nil
	}
	held := map[string][]memory.Record{}
	for _, e := range absent {
		for path, text := range e.texts() {
			if s, err := store.Parse(path, text, k.scope.Keys.Unasked()); err == nil {
				opened = append(opened, s)
				held[e.path] = append(held[e.path], k.scope.recordsOf(s, s.Entries, now)...)
			}
		}
	}
	// Should this fail, they are read again the next time.
	_ = k.memory.Change(briefly, func(c *memory.Contents) {
		for _, e := range absent {
			c.Observe(memory.Place{Path: e.path, Home: homeOf(e.root), Version: e.object, Seen: now}, held[e.path])
		}
	})
	return opened
}

// AbsentStores returns, by path, the text of each store that the project tracks and has not checked out.
func (s Scope) AbsentStores() map[string]string {
	texts := map[string]string{}
	for _, dir := range s.dirs() {
		_, absent, _ := territoryOf([]string{dir}).stores(nil)
		for _, e := range absent {
			if paths.Within(paths.Project(dir), e.path) {
				maps.Copy(texts, e.texts())
			}
		}
	}
	return texts
}
