package broker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// sources are the stores that values are copied from.
	sources []*store.Store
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
