package broker

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// Restored describes a value that was brought back.
type Restored struct {
	// Name is the one that was asked for, unless the list or the map that held the value has no place for it any more.
	Name string
	// Taken is when it was seen to have left the store.
	Taken time.Time
	// Replaced says that the name had another value, and Others counts those that are still remembered for it.
	Replaced bool
	Others   int
}

// Restore brings back the value that was last taken from the name. The one that it displaces goes
// to the end of the line, so that restoring again and again reaches each value that is remembered.
func (e *Editor) Restore(name string) (restored Restored, err error) {
	var earlier []memory.Record
	var displaced store.Value
	err = e.Update(func(d *store.Draft) error {
		current := d.Before
		// What git has taken is noticed here, at the latest.
		inherited := e.inherited(current)
		_ = e.memory.Change(patiently, func(c *memory.Contents) {
			c.Add(inherited...)
			e.scope.observe(c, current, memory.Now())
		})
		displaced, restored.Replaced = d.Get(name)
		if earlier, err = e.earlierValues(name, displaced); err != nil {
			return err
		}
		restored.Name = name
		err := d.Set(name, earlier[0].Value)
		if flat := strings.NewReplacer(".", "_", "-", "_", ":", "_").Replace(name); err != nil && !current.Has(flat) {
			restored.Name, restored.Replaced = flat, false
			err = d.Set(flat, earlier[0].Value)
		}
		return err
	})
	if err != nil {
		return restored, err
	}
	restored.Taken, restored.Others = earlier[0].Seen.Time(), len(earlier)-1
	if last := earlier[len(earlier)-1]; restored.Replaced {
		restored.Others++
		_ = e.memory.Change(patiently, func(c *memory.Contents) {
			if r := newest(c.Records, last.Store, name); r != nil {
				r.Left = cmp.Or(last.Left, last.Seen) - 1
			}
		})
	}
	return restored, nil
}

// wasAt returns a test for the records from a path that the store no longer has: it was moved,
// alone or with its project, or that was a copy in a clone or a work tree which has been removed.
func (s Scope) wasAt(current *store.Store, m *memory.Memory) func(memory.Record) bool {
	path, lineage := paths.Resolved(current.Path), current.Lineage()
	here, sameClone := territoryOf([]string{filepath.Dir(path)}), map[string]bool{}
	for _, place := range m.Places() {
		if counterpart, _ := here.counterpart(place); counterpart == path {
			sameClone[place.Path] = true
		}
	}
	left := map[string]bool{path: false}
	return func(r memory.Record) bool {
		if r.Lineage != lineage && !sameClone[r.Store] {
			return false
		}
		if _, known := left[r.Store]; !known {
			there, err := store.Read(r.Store, s.Keys.Unasked())
			isAnotherProjects := err == nil && r.Lineage == lineage && there.Lineage() != lineage
			left[r.Store] = isAnotherProjects || errors.Is(err, store.ErrNoStore)
		}
		return left[r.Store]
	}
}

// inherited returns copies, as the store's own, of the records from its former paths.
func (e *Editor) inherited(current *store.Store) (records []memory.Record) {
	path, wasAt := paths.Resolved(e.Path), e.scope.wasAt(current, e.memory)
	for _, r := range e.memory.Records() {
		if wasAt(r) {
			r.Store, r.Left = path, cmp.Or(r.Left, r.Seen)
			records = append(records, r)
		}
	}
	return records
}

// newest returns the record of the value that left a name last, or nil.
func newest(records []memory.Record, path, name string) (found *memory.Record) {
	for i, r := range records {
		isLater := found == nil || r.Left > found.Left
		if r.Store == path && r.Name == name && isLater {
			found = &records[i]
		}
	}
	return found
}

// earlierValues returns, opened, the values other than present that a name has had, last taken first.
func (e *Editor) earlierValues(name string, present store.Value) (found []memory.Record, err error) {
	records, path := slices.Clone(e.memory.Records()), paths.Resolved(e.Path)
	slices.SortStableFunc(records, func(a, b memory.Record) int {
		return cmp.Compare(cmp.Or(b.Left, b.Seen), cmp.Or(a.Left, a.Seen))
	})
	var names []string
	for _, r := range records {
		if r.Store != path {
			continue
		}
		if names = append(names, r.Name); r.Name != name {
			continue
		}
		if r.Digest != "" {
			if r.Value, err = store.OpenEnvelope(e.Path, r.Value, e.scope.Keys); err != nil {
				return nil, err
			}
		}
		isSame := func(f memory.Record) bool { return f.Value.Equal(r.Value) }
		if !r.Value.Equal(present) && !slices.ContainsFunc(found, isSame) {
			found = append(found, r)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	err = fmt.Errorf("this machine remembers no earlier value of %s in %s",
		store.Mention(name, "that name"), hint.Printable(e.Path))
	if other := e.otherStoreOf(name, records); other != "" {
		return nil, hint.With(err, "it remembers one in another store: sec restore%s %s", store.Option(other), name)
	}
	if nearest := store.Nearest(name, names); nearest != "" && nearest != name {
		return nil, hint.With(err, "did you mean %s?", nearest)
	}
	return nil, hint.With(err, "one that was committed is in git's history: git log -p -- %s", hint.Quote(e.Path))
}

// otherStoreOf returns another store that has lost a value of the name, and is the user's or this project's, or "".
func (e *Editor) otherStoreOf(name string, records []memory.Record) string {
	here, path := territoryOf(e.scope.dirs()), paths.Resolved(e.Path)
	for _, r := range records {
		hasLeft := r.Name == name && !r.Caught() && r.Left != 0
		if hasLeft && r.Store != path && here.owns(r.Home) {
			return r.Store
		}
	}
	return ""
}

// Remembers reports whether the memory has a value of the store's, or a caught one, under the name.
func (e *Editor) Remembers(name string) bool {
	return slices.ContainsFunc(e.memory.Records(), e.isNamed(name))
}

func (e *Editor) isNamed(names ...string) func(memory.Record) bool {
	path, wasAt := paths.Resolved(e.Path), func(memory.Record) bool { return false }
	if current, err := e.Read(); err == nil {
		wasAt = e.scope.wasAt(current, e.memory)
	}
	return func(r memory.Record) bool {
		if !slices.Contains(names, r.Name) {
			return false
		}
		return r.Store == path || r.Caught() || wasAt(r)
	}
}

// Forget drops from the memory every value that the names have had in the store, or that was caught under them.
// Copies under other names go too, but for one that may be all that is left of another store's value.
func (e *Editor) Forget(names ...string) error {
	isNamed, values := e.isNamed(names...), map[string]bool{}
	for _, r := range e.memory.Records() {
		values[r.Value.Reveal()] = values[r.Value.Reveal()] || isNamed(r)
	}
	return e.memory.Forget(patiently, func(r memory.Record) bool {
		return isNamed(r) || values[r.Value.Reveal()] && !r.Uncommitted
	})
}
