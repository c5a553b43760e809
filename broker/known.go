package broker

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// AgeKeyName is the name under which the user's age private keys are masked.
const AgeKeyName = "AGE_PRIVATE_KEY"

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
	// tried are the stores that have been read, with or without success.
	tried []string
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
	finish, err := BeginLoad(scope)
	if err != nil {
		return nil, err
	}
	return finish(), nil
}

// BeginLoad is Load for a command that is waiting to start. It returns as soon as nothing is left that can fail,
// which is before the memory has been read. finish does the rest, once, and is safe for concurrent use.
func BeginLoad(scope Scope) (finish func() *Known, err error) {
	k := newKnown(scope)
	// A slip in a variable stops only what needs a value. A slip in an option stops everything.
	if k.handing, k.noneHanding = k.scope.Stores(); k.noneHanding != nil && scope.Env != "" && !inBox() {
		return nil, k.noneHanding
	}
	openMemory := sync.OnceValues(k.scope.openMemory)
	go func() { _, _ = openMemory() }()
	absent, err := k.readStores()
	if err == nil {
		err = k.joinServer()
	}
	if err != nil {
		_, _ = openMemory() // nothing is left running
		return nil, err
	}
	return sync.OnceValue(func() *Known {
		var fault error
		k.memory, fault = openMemory()
		k.note(fault)
		k.absent = k.readAbsent(absent)
		k.readRememberedStores()
		if k.Served() {
			k.Skipped = nil // the server has the key
		}
		k.remember()
		k.gatherValues()
		return k
	}), nil
}

func newKnown(scope Scope) *Known {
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
	return k
}

func (k *Known) gatherValues() {
	for _, s := range slices.Concat(k.Stores, k.absent) {
		for _, entry := range s.Entries {
			if !entry.Clear {
				k.add(entry.Name, entry.Value)
			}
		}
	}
	for _, key := range k.scope.Keys.Private() {
		k.add(AgeKeyName, key)
	}
	k.addInherited()
	k.addRemembered()
	k.leaveOutPublic()
	k.markGivenAway(k.Values)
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
