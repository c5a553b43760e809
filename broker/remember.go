package broker

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

const (
	// How long to wait for the memory's lock: briefly in passing, and longer where a value could be lost.
	briefly   = 250 * time.Millisecond
	patiently = 10 * time.Second
	// refreshEvery is how often an unchanged store's values have their lifetime renewed.
	refreshEvery = 24 * time.Hour
)

// openMemory returns a usable memory even with an error.
func (s Scope) openMemory() (*memory.Memory, error) {
	keys := s.Keys
	if keys == nil {
		keys = store.LocalKeys()
	}
	return memory.Open(memory.Options{
		Keys: func(yield func(memory.Key) bool) {
			for key := range keys.Local() {
				if !yield(key) {
					return
				}
			}
			yield(machineMemoryKey{})
		},
		TempDirs:  s.TempDirs,
		Committed: committedUnder(keys.Unasked()),
		Earlier:   s.Recent.memory(),
	})
}

// CheckMemory reports why the machine's memory cannot be read or written.
func (s Scope) CheckMemory() error {
	m, err := s.openMemory()
	if err != nil {
		return err
	}
	return m.Change(patiently, func(*memory.Contents) {})
}

// committedUnder returns a function that reports whether HEAD's version of a record's store holds its value.
func committedUnder(keys *store.Keys) func(memory.Record) bool {
	heads := map[string]map[string]bool{}
	return func(r memory.Record) bool {
		if heads[r.Store] == nil {
			heads[r.Store] = map[string]bool{}
			if s, err := store.Parse(r.Store, git.Committed(r.Store), keys); err == nil {
				for _, entry := range s.Entries {
					heads[r.Store][entry.Value.Reveal()] = true
				}
			}
		}
		return heads[r.Store][r.Value.Reveal()]
	}
}

// recordsOf returns entries of s as the memory may hold them: in envelopes, unless a local key opens s.
func (s Scope) recordsOf(from *store.Store, entries []store.Entry, now memory.Time) (records []memory.Record) {
	path, home := paths.Resolved(from.Path), ""
	if !store.BelongsToUser(path) {
		home = homeOf(filepath.Dir(path))
	}
	local, r := from.OpensLocally(s.Keys), memory.Record{Store: path, Home: home, Lineage: from.Lineage(), Seen: now}
	for _, entry := range entries {
		r.Name, r.Value, r.Clear = entry.Name, entry.Value, entry.Clear
		var err error
		if !local {
			r.Value, r.Digest, err = from.Envelope(entry.Value)
		}
		if err == nil && entry.Value.Reveal() != "" {
			records = append(records, r)
		}
	}
	return records
}

// placeOf returns a store as the memory lists it. One that was chosen belongs to the project in which that was done.
func (s Scope) placeOf(from *store.Store, now memory.Time) memory.Place {
	place := memory.Place{Path: paths.Resolved(from.Path), Version: from.Version, Seen: now}
	dir, chosen := filepath.Dir(place.Path), s.Chosen()
	if chosen.Store != "" || chosen.Env != "" {
		place.Named = slices.Contains(chosen.projectStores(), from.Path)
	}
	if dirs := s.dirs(); place.Named && len(dirs) > 0 && !paths.Within(paths.Project(dirs[0]), place.Path) {
		dir = dirs[0]
	}
	if store.BelongsToUser(place.Path) {
		return place
	}
	place.Home = homeOf(dir)
	place.Clone = git.Fingerprint(place.Home)
	if inClone, ok := strings.CutPrefix(place.Path, paths.Project(dir)+"/"); ok {
		place.InClone = inClone
	}
	return place
}

// observe tells the memory what a store holds now.
func (s Scope) observe(c *memory.Contents, from *store.Store, now memory.Time) {
	c.Observe(s.placeOf(from, now), s.recordsOf(from, from.Entries, now))
	c.Decide(decisionsIn(from, now)...)
}

// remember tells the memory of each store that has changed since it was last seen. Most calls write nothing.
func (k *Known) remember() {
	now := memory.Now()
	changed := slices.DeleteFunc(slices.Clone(k.Stores), func(s *store.Store) bool { return k.isUpToDate(s, now) })
	if len(changed) == 0 && !k.memory.Unsaved() {
		return
	}
	err := k.memory.Change(briefly, func(c *memory.Contents) {
		for _, s := range changed {
			k.scope.observe(c, s, now)
		}
	})
	if !isReadOnly(err) && len(k.faults) == 0 {
		k.note(err)
	}
}

// isUpToDate reports whether the memory has a store as it is now, and knows it if the store was chosen here.
func (k *Known) isUpToDate(s *store.Store, now memory.Time) bool {
	path := paths.Resolved(s.Path)
	chosen := k.scope.Chosen().Store != "" && slices.Contains(k.handing, s.Path) && !store.BelongsToUser(path)
	return slices.ContainsFunc(k.memory.Places(), func(p memory.Place) bool {
		if p.Path != path || p.Version != s.Version || time.Duration(now-p.Seen) >= refreshEvery {
			return false
		}
		return !chosen || p.Named && k.territory.has(p)
	})
}

// isReadOnly reports whether err is what an agent's sandbox, a read-only home or none at all gives, which is no fault.
func isReadOnly(err error) bool {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return true
	}
	home, missing := os.Stat(paths.Home())
	return missing != nil || !home.IsDir()
}

// keep adds records to the memory, or where that cannot be written, leaves them for a process that can.
func keep(m *memory.Memory, records []memory.Record) error {
	err := m.Change(briefly, func(c *memory.Contents) { c.Add(records...) })
	if err != nil && m.Leave(records...) == nil {
		return nil
	}
	return err
}

// keepAsked adds those of records that the memory does not hold as asked for.
func (k *Known) keepAsked(records []memory.Record, renewAfter time.Duration) {
	if len(records) == 0 {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	held, now := map[memory.Identity]bool{}, memory.Now()
	for _, r := range k.memory.Records() {
		held[r.Identity()] = held[r.Identity()] || r.Asked && time.Duration(now-r.Seen) < renewAfter
	}
	records = slices.DeleteFunc(records, func(r memory.Record) bool { return held[r.Identity()] })
	for i := range records {
		records[i].Asked = true
	}
	if len(records) == 0 {
		return
	}
	if err := keep(k.memory, records); !isReadOnly(err) && len(k.faults) == 0 {
		k.note(err)
	}
}

// addRemembered adds the values that only the memory has. A clone is untrusted, and a word that is secret in one
// project is code in another. So outside its own, a value counts only if it is random and was asked for here.
func (k *Known) addRemembered() {
	// A store's values are its project's wherever it was cloned or moved to, and so are those of a moved clone.
	present, lineages, formerHomes := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, s := range slices.Concat(k.Stores, k.absent) {
		lineages[s.Lineage()] = true
		for _, entry := range s.Entries {
			present[entry.Value.Reveal()] = true
		}
	}
	named := map[string]bool{}
	for _, place := range k.memory.Places() {
		named[place.Path] = named[place.Path] || place.Named && k.territory.has(place)
		if _, ok := k.territory.counterpart(place); ok {
			formerHomes[place.Home] = true
		}
	}
	owned := map[string]bool{}
	belongsHere := func(r memory.Record) bool {
		if _, asked := owned[r.Home]; !asked {
			owned[r.Home] = k.territory.owns(r.Home)
		}
		hasMovedHere := lineages[r.Lineage] || formerHomes[r.Home]
		return hasMovedHere || named[r.Store] || owned[r.Home]
	}
	var last *memory.Record
	records, belongs := k.memory.Records(), false
	k.Values = slices.Grow(k.Values, len(records))
	for i, r := range records {
		if r.Digest != "" || r.Clear || present[r.Value.Reveal()] {
			continue
		}
		if last == nil || !r.HasOriginOf(*last) {
			last, belongs = &records[i], belongsHere(r)
		}
		if belongs || r.Asked {
			k.Values = append(k.Values, mask.Value{Name: r.Name, Data: r.Value.ReadOnly(), RandomOnly: !belongs})
		}
	}
}

// noteAsked has the memory mask the given values outside their project too.
func (k *Known) noteAsked(given ...Found) {
	entries := map[*store.Store][]store.Entry{}
	for _, found := range given {
		if found.Store != nil {
			entries[found.Store] = append(entries[found.Store], found.Entry)
		}
	}
	var records []memory.Record
	for s, asked := range entries {
		if s.OpensLocally(k.scope.Keys) {
			records = append(records, k.scope.recordsOf(s, asked, memory.Now())...)
		}
	}
	k.keepAsked(records, memory.Lifetime)
}
