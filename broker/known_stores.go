package broker

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// maxStores bounds what a clone can make every hook read.
const maxStores = 512

// readStores reads those that can be found without the memory, and returns what git has that is not checked out.
// Stores that hand values over may prompt, and are read in their turn. The rest are found and read meanwhile.
func (k *Known) readStores() (absent []indexed, err error) {
	var others []reading
	var finding sync.WaitGroup
	k.tried = distinct(k.handing)
	finding.Go(func() {
		var found []string
		var fault error
		found, absent, fault = k.territory.stores()
		k.note(fault)
		others = k.startReading(append(k.nearest(found), store.UserPaths()...))
	})
	defer finding.Wait()
	for _, path := range distinct(k.handing) {
		s, err := k.scope.Recent.read(path, k.scope.Keys)
		if err := k.take(path, s, err); err != nil {
			return nil, err
		}
	}
	finding.Wait()
	for _, other := range others {
		s, err := other.read()
		if err := k.take(other.path, s, err); err != nil {
			return nil, err
		}
	}
	return absent, nil
}

// readRememberedStores reads those that only the memory knows of. None of them is on the way from here.
func (k *Known) readRememberedStores() {
	for _, other := range k.startReading(k.nearest(k.territory.remembered(k.memory.Places()))) {
		s, err := other.read()
		k.note(k.take(other.path, s, err))
	}
}

func (k *Known) nearest(found []string) []string {
	if len(found) > maxStores && !slices.Contains(k.faults, errManyStores) {
		k.note(errManyStores)
	}
	return found[:min(len(found), maxStores)]
}

var errManyStores = fmt.Errorf("this project has more than %d stores, and only the nearest are masked", maxStores)

// A reading is a store that is being read.
type reading struct {
	path string
	read func() (*store.Store, error)
}

// startReading starts, on all cores, on those of some stores that have not been tried.
func (k *Known) startReading(found []string) (readings []reading) {
	unasked, before := k.scope.Keys.Unasked(), len(k.tried)
	k.tried = distinct(slices.Concat(k.tried, found))
	for _, path := range k.tried[before:] {
		read := sync.OnceValues(func() (*store.Store, error) { return k.scope.Recent.read(path, unasked) })
		go func() { _, _ = read() }()
		readings = append(readings, reading{path, read})
	}
	return readings
}

// take notes how the reading of a store went, and returns the error if it must stop the load.
func (k *Known) take(path string, s *store.Store, err error) error {
	switch handing := slices.Contains(k.handing, path); {
	case err == nil:
		k.Stores = append(k.Stores, s)
	case errors.Is(err, store.ErrNoKey):
		k.Skipped = append(k.Skipped, Skipped{path, err, handing})
	case errors.Is(err, store.ErrNoStore):
		if handing && k.scope.Store != "" {
			return err
		}
	case handing || k.isOnTheWay(path):
		return err
	default:
		k.note(hint.With(fmt.Errorf("%w; the values that this machine has seen in it are still masked", err),
			"%s", hint.Of(err)))
	}
	return nil
}

// isOnTheWay reports whether a store lies between here and the root, or is the user's. One that
// another user could have planted outside any repository, as in /tmp, must not stop all work.
func (k *Known) isOnTheWay(path string) bool {
	if path == store.UserPath() {
		return true
	}
	_, inRepository := paths.Repository(filepath.Dir(path))
	mayBePlanted := !inRepository && store.AnyoneCanWrite(filepath.Dir(path))
	return !mayBePlanted && slices.Contains(k.territory.onTheWay(), path)
}
