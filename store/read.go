package store

import (
	"errors"
	"slices"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// An Entry is a value of a store.
type Entry struct {
	// Name is the value's key, or its path if it is nested (db.password, hosts.0).
	// It holds only letters, digits and _ . - : so it can be printed and put in a marker.
	Name  string
	Value Value
	// Clear says that SOPS keeps the value unencrypted.
	Clear bool
	// Disputed says that the sides of a git conflict give the name different values. Each is an Entry.
	Disputed bool
	// Binding is what this store says of where the value may be sent. [List] leaves it out.
	Binding Binding

	path string
}

// A Store is the content of a file at the time it was read.
type Store struct {
	Path    string
	Entries []Entry // in the file's order
	// Conflicted says that the file has git's conflict markers in it. Entries then
	// has the values of both sides, each authenticated alone: the MAC cannot be checked.
	Conflicted bool
	// Version changes whenever the file does.
	Version string

	opened *plain // nil for a store that was only listed
}

// Read decrypts the store at path. It writes nothing and takes no lock.
// Its errors are ErrNoStore, ErrNoKey and ErrDamaged.
func Read(path string, keys *Keys) (*Store, error) { return Reread(nil, path, keys) }

// Reread is Read, but returns the very Store that it did before if the file is as it was then.
func Reread(earlier *files.Memo[*Store], path string, keys *Keys) (*Store, error) {
	text, err := readStore(path)
	if err != nil {
		return nil, err
	}
	return files.Recall(earlier, path, text, func() (*Store, error) { return Parse(path, text, keys) })
}

// Parse is Read for a text that is, or was, at path.
func Parse(path, text string, keys *Keys) (*Store, error) {
	p, err := open(path, text, keys)
	if errors.Is(err, ErrConflict) {
		return readConflict(path, text, keys)
	}
	if err != nil {
		return nil, err
	}
	return p.store(path), nil
}

func (p *plain) store(path string) *Store {
	return &Store{Path: path, Entries: p.entries(), Version: p.meta.MessageAuthenticationCode, opened: p}
}

func (o *outline) entries() []Entry {
	shown := o.shown()
	entries := make([]Entry, len(shown))
	for i, n := range shown {
		entries[i] = o.entry(n)
	}
	return entries
}

// List returns the entries of the store at path without their values. It needs no key.
func List(path string) (*Store, error) {
	text, err := readStore(path)
	if err != nil {
		return nil, err
	}
	documents, err := parseSides(text)
	if err != nil {
		return nil, damaged(path, err)
	}
	s := &Store{Path: path, Conflicted: len(documents) > 1}
	listed := map[string]bool{}
	for _, d := range documents {
		o, err := d.outline()
		if err != nil {
			return nil, damaged(path, err)
		}
		for _, n := range o.shown() {
			if text, _ := (*n.slot).(string); !listed[n.name] {
				listed[n.name] = true
				s.Entries = append(s.Entries, Entry{Name: n.name, path: n.path, Clear: !isCiphertext(text)})
			}
		}
	}
	return s, nil
}

// NamesIn returns the set of names in those of the stores that can be listed.
func NamesIn(stores []string) map[string]bool {
	names := map[string]bool{}
	for _, path := range stores {
		if s, err := List(path); err == nil {
			for _, e := range s.Entries {
				names[e.Name] = true
			}
		}
	}
	return names
}

// Names returns the names of the entries.
func (s *Store) Names() []string {
	names := make([]string, len(s.Entries))
	for i, e := range s.Entries {
		names[i] = e.Name
	}
	return names
}

// Get returns the entry called name, which may also be spelled as in the file.
// It fails with ErrNotFound, or with ErrConflict for a name in dispute.
func (s *Store) Get(name string) (Entry, error) {
	i := s.index(name)
	if i < 0 {
		return Entry{}, s.notFound(name)
	}
	if s.Entries[i].Disputed {
		err := fail(ErrConflict, "the two sides of a git conflict give %s different values", s.Entries[i].Name)
		return Entry{}, hint.With(err, "%s", hint.Of(inConflict(s.Path)))
	}
	return s.Entries[i], nil
}

func (s *Store) notFound(name string) error {
	isValue := slices.ContainsFunc(s.Entries, func(e Entry) bool { return !e.Clear && e.Value.Reveal() == name })
	return NotFound(name, s.Names(), isValue)
}

// Has reports whether there is an entry called name.
func (s *Store) Has(name string) bool { return s.index(name) >= 0 }

func (s *Store) index(name string) int {
	return slices.IndexFunc(s.Entries, func(e Entry) bool { return e.Name == name || e.path == name })
}

// IsSOPS reports whether content is a SOPS file that this package can parse.
func IsSOPS(content []byte) bool {
	_, err := parseSides(string(content))
	return err == nil
}
