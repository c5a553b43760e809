package broker

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// Found is an entry, and where it was found.
type Found struct {
	store.Entry
	// Store is nil for a value that detection by shape has caught.
	Store *store.Store
	// Note, unless empty, tells the user that the value is not from the store that they may expect.
	Note string
}

// Lookup returns the entry called name from the first store that has one. A marker's name finds a caught value.
func (k *Known) Lookup(name string) (Found, error) {
	if k.Served() {
		return k.lookUpServed(name)
	}
	var names []string
	for _, path := range k.handing {
		s, noKey := k.opened(path), k.locked(path)
		if noKey != nil {
			s, _ = store.List(path)
		}
		switch {
		case s == nil:
		case !s.Has(name):
			names = append(names, s.Names()...)
		case noKey != nil:
			return k.standIn(name, path, noKey)
		default:
			entry, err := s.Get(name)
			return Found{entry, s, k.passedOver(name, path)}, err
		}
	}
	marker, _ := mask.ParseMarker(name, nil)
	if value, ok := k.Caught(marker); ok {
		return Found{Entry: store.Entry{Name: marker, Value: value}}, nil
	}
	return Found{}, k.notFound(name, names)
}

// Ask is Lookup for a value that the user is about to get, and so is masked outside its project too.
func (k *Known) Ask(name string) (Found, error) {
	if k.Served() {
		return Found{}, hint.With(errors.New("no value leaves the server"), "run this outside the box")
	}
	found, err := k.Lookup(name)
	if err == nil {
		k.noteAsked(found)
	}
	return found, err
}

// standIn returns the user's own value for a name in a store that is not meant for them.
// No other store stands in: a value from further up is not the one that this folder uses.
func (k *Known) standIn(name, locked string, noKey error) (Found, error) {
	own := k.opened(store.UserPath())
	mayStandIn := slices.Contains(k.handing, store.UserPath()) && store.Excludes(locked, k.scope.Keys)
	if own == nil || !own.Has(name) || !mayStandIn {
		return Found{}, noKey
	}
	entry, err := own.Get(name)
	note := fmt.Sprintf("using your own %s, as you have no key for %s", entry.Name, hint.Printable(locked))
	return Found{entry, own, note}, err
}

// passedOver says so if a store that is nearer than the one used has the name too, and is not trusted.
func (k *Known) passedOver(name, used string) string {
	for _, s := range k.Stores {
		isNearer := len(s.Path) > len(used) || used == store.UserPath()
		if isNearer && s.Has(name) && slices.Contains(k.scope.Chosen().untrusted(), s.Path) {
			return fmt.Sprintf("not using the %s in %s, since any user can write to its folder",
				name, hint.Printable(s.Path))
		}
	}
	return ""
}

func (k *Known) notFound(name string, names []string) error {
	if _, isMarker := mask.ParseMarker(name, nil); isMarker {
		err := errors.New("no value is remembered for that marker: a random one is kept for a day, a worded one never")
		return hint.With(err, "have the command read the value from where it lies, or get a new one")
	}
	chosen := k.scope.Chosen()
	if _, err := chosen.Target(); k.noneHanding != nil || err != nil && len(chosen.untrusted()) > 0 {
		return err
	}
	own := k.opened(store.UserPath())
	if own != nil && own.Has(name) && store.AnyoneCanWrite(filepath.Dir(own.Path)) {
		err := errors.New("your own store is skipped, since any user can write to its folder")
		return hint.With(err, "chmod o-w %s", hint.Quote(filepath.Dir(own.Path)))
	}
	err := store.NotFound(name, names, len(k.KnownOnly().Find([]byte(name))) > 0)
	if path := k.storeThatLost(name); path != "" {
		restore := fmt.Sprintf("to bring back the value that it had: sec restore%s %s", store.Option(path), name)
		if store.Nearest(name, names) != "" {
			restore = hint.Of(err) + " Or, " + restore
		}
		return hint.With(err, "%s", restore)
	}
	for _, offer := range k.Elsewhere() {
		switch {
		case !slices.Contains(offer.Names, name):
		case offer.Dir != "" && offer.Env == chosen.Env:
			return hint.With(err, "it is used from another folder: cd %s", hint.Quote(offer.Dir))
		case offer.Dir == "" && offer.Env != "" && chosen.Env == "":
			return hint.With(err, "the environment %s has it: add --env %[1]s", hint.Quote(offer.Env))
		case offer.Dir == "" && chosen.Env != "":
			return hint.With(err, "one environment never falls back to another: sec put --env %s %s", chosen.Env, name)
		}
	}
	return err
}

// storeThatLost returns the first store to look a name up in from which rm or git has taken it, or "".
func (k *Known) storeThatLost(name string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, path := range k.handing {
		if k.opened(path) == nil {
			continue
		}
		resolved, wasAt := paths.Resolved(path), k.scope.wasAt(k.opened(path), k.memory)
		wasThere := func(r memory.Record) bool { return r.Name == name && (r.Store == resolved || wasAt(r)) }
		if slices.ContainsFunc(k.memory.Records(), wasThere) {
			return path
		}
	}
	return ""
}
