package broker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// AgeKeyName is the name under which the user's age private keys are masked.
const AgeKeyName = "AGE_PRIVATE_KEY"

// maxStores bounds what a clone can make every hook read.
const maxStores = 512

// Known is what the mask looks for in a Scope.
type Known struct {
	// Values has every value, weak ones too: [mask.New] leaves those out.
	Values []mask.Value
	// Stores are the stores that were read: first those that hand values over, in that order.
	Stores []*store.Store
	// Skipped are the stores that this user has no key for.
	Skipped []Skipped
	// Settings are those of the Scope.
	Settings *settings.Settings
	// KnownOnly returns the matcher of the values. It is built on first use.
	KnownOnly func() *mask.Matcher

	scope     Scope
	territory territory
	// lastingOnly is matcherWithoutCaught, built on first use.
	lastingOnly func() *mask.Matcher
	// handing are the stores in which a name is looked up, and noneHanding says why there is none.
	handing     []string
	noneHanding error
	// absent are the stores that were read from git, as they are not checked out.
	absent []*store.Store
	shapes *Shapes
	// server is nil but in a box, and offer is what it has for this folder.
	server *remote.Finder
	offer  remote.Offer
	// givenAway says of each worded password whether the project's paths give it away.
	givenAway map[string]bool

	mu     sync.Mutex // guards what follows
	memory *memory.Memory
	faults []error
}

// Skipped is a store that could not be opened. Err says how to get access.
type Skipped struct {
	Path string
	Err  error
	// Handing says that names are looked up in it.
	Handing bool
}

// Load gathers the known values, and brings the memory up to date with the stores. Having no
// store is no error. A damaged store on the way from here to the root is one, since its
// values would go unmasked. Any other fault is left to [Known.Faults].
func Load(scope Scope) (*Known, error) {
	scope.Dirs = scope.dirs()
	if scope.Keys == nil {
		scope.Keys = store.LocalKeys()
	}
	if scope.Settings == nil {
		projectFirst := slices.Clone(scope.Dirs)
		slices.Reverse(projectFirst)
		scope.Settings = settings.Load(projectFirst...)
	}
	k := &Known{scope: scope, territory: territoryOf(scope.Dirs), Settings: scope.Settings}
	k.givenAway = map[string]bool{}
	k.KnownOnly = sync.OnceValue(func() *mask.Matcher {
		return Mask{server: k.server}.detecting(scope.Recent.matcherOf(k.Values))
	})
	k.lastingOnly = sync.OnceValue(k.matcherWithoutCaught)
	if scope.Shapes {
		k.shapes = NewShapes(ShapeOptions(scope.Settings.Shapes))
		k.shapes.public = scope.Public
		if scope.Catch {
			k.shapes.save, k.shapes.dirs, k.shapes.tempDirs = k.Remember, scope.Dirs, scope.TempDirs
		}
	}
	// A slip in a variable stops only what needs a value. A slip in an option stops everything.
	if k.handing, k.noneHanding = scope.Stores(); k.noneHanding != nil && scope.Env != "" && !inBox() {
		return nil, k.noneHanding
	}
	if err := k.readStores(); err != nil {
		return nil, err
	}
	if err := k.joinServer(); err != nil {
		return nil, err
	}
	k.remember()

	for _, s := range slices.Concat(k.Stores, k.absent) {
		for _, entry := range s.Entries {
			if !entry.Clear {
				k.add(entry.Name, entry.Value)
			}
		}
	}
	for _, key := range scope.Keys.Private() {
		k.add(AgeKeyName, key)
	}
	k.addInherited()
	k.addRemembered()
	k.leaveOutPublic()
	k.markGivenAway(k.Values)
	return k, nil
}

// readStores reads the memory too. Stores that hand values over may prompt, and are read in their turn.
// The rest are found and read meanwhile, on all cores.
func (k *Known) readStores() error {
	var others []reading
	var finding sync.WaitGroup
	finding.Go(func() { others = k.startOnTheRest() })
	defer finding.Wait()
	for _, path := range distinct(k.handing) {
		s, err := k.scope.Recent.read(path, k.scope.Keys)
		if err := k.take(path, s, err); err != nil {
			return err
		}
	}
	finding.Wait()
	for _, other := range others {
		s, err := other.read()
		if err := k.take(other.path, s, err); err != nil {
			return err
		}
	}
	return nil
}

// A reading is a store that is being read.
type reading struct {
	path string
	read func() (*store.Store, error)
}

// startOnTheRest opens the memory, and starts to read the stores that hand no value over.
func (k *Known) startOnTheRest() (readings []reading) {
	var fault error
	k.memory, fault = k.scope.openMemory()
	k.note(fault)
	others, absent, fault := k.territory.stores(k.memory.Places())
	k.note(fault)
	k.absent = k.readAbsent(absent)
	if len(others) > maxStores {
		others = others[:maxStores]
		k.note(fmt.Errorf("this project has more than %d stores, and only the nearest are masked", maxStores))
	}
	unasked := k.scope.Keys.Unasked()
	for _, path := range distinct(slices.Concat(k.handing, others, store.UserPaths()))[len(distinct(k.handing)):] {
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

func (k *Known) add(name string, value store.Value) {
	k.Values = append(k.Values, mask.Value{Name: name, Data: value.Bytes()})
}

// addInherited adds what CI or another secret manager has put in the environment.
func (k *Known) addInherited() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		// The age keys are known already, without the comments round them.
		if name == store.KeyVariable || value == "" {
			continue
		}
		if isPlaceholder(value) || secret.IsManagerReference(value) {
			continue
		}
		if secret.Variable(name, value) || k.Settings.SecretVariable(name) {
			k.Values = append(k.Values, mask.Value{Name: store.SafeName(name), Data: []byte(value)})
		}
	}
}

func (k *Known) note(fault error) {
	if fault != nil {
		k.faults = append(k.faults, fault)
	}
}

// Faults lists what was amiss and did not stop the mask: a damaged store elsewhere, the memory,
// the machine key. Ask after masking, since that key is not read until something is found.
func (k *Known) Faults() []error {
	k.mu.Lock()
	defer k.mu.Unlock()
	faults := slices.Clone(k.faults)
	if k.shapes != nil && k.shapes.Degraded() != nil {
		faults = append(faults, k.shapes.Degraded())
	}
	return faults
}

// Matcher returns the matcher of the values, and of shapes if the Scope asks for them.
func (k *Known) Matcher() *mask.Matcher {
	return k.Mask().detecting(k.KnownOnly())
}

// Mask is Matcher for a command.
func (k *Known) Mask() Mask { return k.maskOf(k.Values) }

func (k *Known) maskOf(values []mask.Value) Mask { return Mask{values, k.shapes, k.server} }

// Names returns, sorted, every name that a marker of a known value can have.
func (k *Known) Names() []string {
	names := make([]string, len(k.Values))
	for i, v := range k.Values {
		names[i] = v.Name
	}
	names = append(names, k.offer.Markers...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Usable returns, sorted, the stored names that `sec run -s` would find.
func (k *Known) Usable() []string {
	if k.Served() {
		return k.servedNames()
	}
	var names []string
	for _, path := range k.handing {
		if s := k.opened(path); s != nil {
			names = append(names, s.Names()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// An Offer is a store whose names are used from another folder, or in another environment.
type Offer struct {
	// Dir is relative to here, and empty if the store applies here.
	Dir, Env string
	Names    []string
}

// Elsewhere returns the project's stores that this user can open, and that names are not looked up in as things stand.
func (k *Known) Elsewhere() (offers []Offer) {
	onTheWay := k.territory.onTheWay()
	for _, s := range k.Stores {
		env, ok := store.EnvironmentOf(s.Path)
		isOffered := ok && !store.BelongsToUser(s.Path) && !slices.Contains(k.handing, s.Path)
		if !isOffered || len(s.Entries) == 0 {
			continue
		}
		offer := Offer{Env: env, Names: s.Names()}
		if !slices.Contains(onTheWay, s.Path) {
			offer.Dir = k.scope.Relative(filepath.Dir(s.Path))
		}
		offers = append(offers, offer)
	}
	return offers
}

func (k *Known) opened(path string) *store.Store {
	if i := slices.IndexFunc(k.Stores, func(s *store.Store) bool { return s.Path == path }); i >= 0 {
		return k.Stores[i]
	}
	return nil
}

// locked returns why the store at path was skipped, or nil if it was not.
func (k *Known) locked(path string) error {
	if i := slices.IndexFunc(k.Skipped, func(s Skipped) bool { return s.Path == path }); i >= 0 {
		return k.Skipped[i].Err
	}
	return nil
}
