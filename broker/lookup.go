package broker

import "github.com/sec/sec/store"

// lookup returns the entry called name from the project's store, or else the user's.
func (k *Known) lookup(name string) (store.Entry, error) {
	var names []string
	for _, path := range k.searched {
		s, noKey := k.opened(path), k.locked(path)
		if noKey != nil {
			// If it has the name, the user's value of that name is not the one meant.
			s, _ = store.List(path)
		}
		switch {
		case s == nil:
		case !s.Has(name):
			names = append(names, s.Names()...)
		case noKey != nil:
			return store.Entry{}, noKey
		default:
			return s.Get(name)
		}
	}
	if err := k.needStore(); err != nil {
		return store.Entry{}, err
	}
	return store.Entry{}, store.NotFound(name, names, len(k.Matcher().Find([]byte(name))) > 0)
}

// everything returns the entries that lookup can find.
func (k *Known) everything() (entries []store.Entry, err error) {
	seen := map[string]bool{}
	for _, path := range k.searched {
		if err := k.locked(path); err != nil {
			return nil, err
		}
		s := k.opened(path)
		if s == nil {
			continue
		}
		for _, entry := range s.Entries {
			if seen[entry.Name] {
				continue
			}
			if entry.Disputed {
				_, err := s.Get(entry.Name)
				return nil, err
			}
			seen[entry.Name] = true
			entries = append(entries, entry)
		}
	}
	return entries, k.needStore()
}

func (k *Known) needStore() error {
	if len(k.Stores)+len(k.Skipped) > 0 {
		return nil
	}
	_, err := store.Search("")
	return err
}
