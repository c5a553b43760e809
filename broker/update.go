package broker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// An Editor changes one store so that no value is lost: what it takes out goes into the memory first.
type Editor struct {
	// Path is the store's.
	Path string
	// Force lets a value go that was never committed, and that the memory cannot keep.
	Force bool
	// Bound has, by name, the hosts of the bound values that the last Update wrote.
	Bound map[string][]string

	scope  Scope
	memory *memory.Memory
}

// Edit returns an Editor for the store at path.
func (s Scope) Edit(path string) *Editor {
	if s.Keys == nil {
		s.Keys = store.AllKeys()
	}
	m, _ := s.openMemory() // a fault shows when it is written
	return &Editor{Path: path, scope: s, memory: m}
}

// Read returns the store as it is now.
func (e *Editor) Read() (*store.Store, error) { return store.Read(e.Path, e.scope.Keys) }

// Update is store.Update. Afterwards the store's values are known throughout the project.
func (e *Editor) Update(edit func(*store.Draft) error) error {
	held := map[string]store.Value{}
	err := store.Update(e.Path, e.scope.Keys, func(d *store.Draft) error {
		before := d.Before
		if err := edit(d); err != nil {
			return err
		}
		if err := e.carryBindings(d); err != nil {
			return err
		}
		var taken []store.Entry
		for _, entry := range before.Entries {
			held[entry.Name] = entry.Value
			if after, _ := d.Get(entry.Name); !after.Equal(entry.Value) {
				taken = append(taken, entry)
			}
		}
		return e.keepTaken(before, taken)
	})
	if err == nil {
		e.keepWritten(held)
	}
	return err
}

// keepTaken fails if a value that is about to leave the store would be gone for good.
func (e *Editor) keepTaken(from *store.Store, taken []store.Entry) error {
	if len(taken) == 0 {
		return nil
	}
	now := memory.Now()
	records := e.scope.recordsOf(from, taken, now+1)
	for i := range records {
		records[i].Asked, records[i].Uncommitted, records[i].Left = true, true, now+1
	}
	unkept := e.memory.Change(patiently, func(c *memory.Contents) {
		unversioned := *from
		unversioned.Version = "" // so that it is looked at again, should the write fail
		e.scope.observe(c, &unversioned, now)
		c.Add(records...)
	})
	if e.Force {
		return nil
	}
	kept := map[memory.Identity]bool{}
	for _, r := range e.memory.Saved() {
		kept[r.Identity()] = true
	}
	committed := committedUnder(e.scope.Keys)
	for _, entry := range taken {
		isKept := func(r memory.Record) bool { return r.Name == entry.Name && kept[r.Identity()] }
		if entry.Value.Reveal() == "" || slices.ContainsFunc(records, isKept) {
			continue
		}
		if !committed(memory.Record{Store: paths.Resolved(from.Path), Value: entry.Value}) {
			err := fmt.Errorf("the value of %s was never committed and would be lost, so nothing was changed (%w)",
				entry.Name, cmp.Or(unkept, errors.New("the memory is full")))
			return hint.With(err, "commit the store first, or add --force to drop the value")
		}
	}
	return nil
}

// keepWritten tells the memory what the store holds now, and which of that is new. Its failure loses nothing.
func (e *Editor) keepWritten(before map[string]store.Value) {
	after, err := e.Read()
	if err != nil {
		return
	}
	now := memory.Now()
	isOld := func(entry store.Entry) bool { return entry.Value.Equal(before[entry.Name]) }
	written := e.scope.recordsOf(after, slices.DeleteFunc(slices.Clone(after.Entries), isOld), now)
	for i := range written {
		written[i].Asked, written[i].Uncommitted = true, true
	}
	err = e.memory.Change(patiently, func(c *memory.Contents) {
		place := e.scope.placeOf(after, now)
		place.Named = true
		c.Observe(place, e.scope.recordsOf(after, after.Entries, now))
		c.Add(written...)
		c.Decide(decisionsIn(after, now)...)
	})
	if err != nil && len(written) > 0 {
		_ = e.memory.Leave(written...)
	}
}

// Introduce makes a store known throughout the project, whatever its name.
func (e *Editor) Introduce() {
	if s, err := store.Read(e.Path, e.scope.Keys.Unasked()); err == nil {
		held := map[string]store.Value{}
		for _, entry := range s.Entries {
			held[entry.Name] = entry.Value
		}
		e.keepWritten(held)
	}
}

// Restored describes a value that was brought back.
type Restored struct {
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
		_ = e.memory.Change(patiently, func(c *memory.Contents) { e.scope.observe(c, current, memory.Now()) })
		displaced, restored.Replaced = d.Get(name)
		if earlier, err = e.earlierValues(name, displaced); err != nil {
			return err
		}
		return d.Set(name, earlier[0].Value)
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
	records, path := e.memory.Records(), paths.Resolved(e.Path)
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
	if nearest := store.Nearest(name, names); nearest != "" && nearest != name {
		return nil, hint.With(err, "did you mean %s?", nearest)
	}
	return nil, hint.With(err, "one that was committed is in git's history: git log -p -- %s", hint.Quote(e.Path))
}

// Remembers reports whether the memory has a value of the store's, or a caught one, under the name.
func (e *Editor) Remembers(name string) bool {
	return slices.ContainsFunc(e.memory.Records(), e.isNamed(name))
}

func (e *Editor) isNamed(names ...string) func(memory.Record) bool {
	path := paths.Resolved(e.Path)
	return func(r memory.Record) bool { return (r.Store == path || r.Caught()) && slices.Contains(names, r.Name) }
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

// HoldsMarker reports whether a value is masked output, which must not be stored as if it were the secret. The
// marker may come from another machine, so any word in guillemets counts that does not read as French prose.
func HoldsMarker(value store.Value, into *store.Store) bool {
	data := value.Bytes()
	return slices.ContainsFunc(mask.Markers(data), func(marker mask.Match) bool {
		_, ours := mask.ParseMarker(marker.Name, func(name string) bool {
			isProse := name != strings.ToUpper(name) && !strings.ContainsAny(name, "_:.0123456789")
			return into.Has(name) || !isProse
		})
		return ours || marker.End-marker.Start == len(data)
	})
}
