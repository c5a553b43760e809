package broker

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// AgeKeyName is the name under which the user's age private keys are masked.
const AgeKeyName = "AGE_PRIVATE_KEY"

// A Scope says where to look for values.
type Scope struct {
	// Dirs are the absolute folders that count as "here". Empty ones are skipped,
	// and with none it is the working directory.
	Dirs []string
	// Store replaces the project's store, and must exist. If it is empty, SEC_STORE is tried.
	Store string
	// Environment adds the values of this process's secret-named variables.
	Environment bool
	// Settings name further secret variables. If nil they are loaded when needed.
	Settings *settings.Settings
	// Keys open the stores. If nil they are the local ones, which is right for all work that runs unasked.
	Keys *store.Keys
}

// Known is what the mask looks for in a Scope.
type Known struct {
	// Values has every value, weak ones too: [mask.New] leaves those out.
	Values []mask.Value
	// Stores are the stores that were read, nearest first and the user's last.
	Stores []*store.Store
	// Skipped are the stores that this user has no key for.
	Skipped []Skipped

	// searched are the paths of the stores in which a name is looked up, in order.
	searched []string
}

// Skipped is a store that could not be opened. Err says how to get access.
type Skipped struct {
	Path string
	Err  error
}

// Load reads every store from each folder up to its repository's root, and the
// user's. Having no store is no error. A damaged store is one, since its values would go unmasked.
func Load(scope Scope) (*Known, error) {
	dirs := slices.DeleteFunc(slices.Clone(scope.Dirs), func(dir string) bool { return dir == "" })
	if len(dirs) == 0 {
		// In a folder that has been removed, the user's store still applies.
		if dir, err := os.Getwd(); err == nil {
			dirs = []string{dir}
		}
	}
	keys := scope.Keys
	if keys == nil {
		keys = store.LocalKeys()
	}
	k := &Known{}
	paths, err := k.findStores(dirs, scope.Store)
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		s, err := store.Read(path, keys)
		switch {
		case err == nil:
			k.addStore(s)
		case errors.Is(err, store.ErrNoKey):
			k.Skipped = append(k.Skipped, Skipped{path, err})
		case !errors.Is(err, store.ErrNoStore), i == 0 && scope.Store != "":
			return nil, err
		}
	}
	for _, key := range keys.Private() {
		k.Values = append(k.Values, mask.Value{Name: AgeKeyName, Data: key.Bytes()})
	}
	if scope.Environment {
		if scope.Settings == nil {
			scope.Settings = settings.Load(dirs...)
		}
		k.addEnvironment(scope.Settings)
	}
	return k, nil
}

// findStores returns the paths of all stores, of which some may not exist.
func (k *Known) findStores(dirs []string, chosen string) (paths []string, err error) {
	if chosen != "" {
		if chosen, err = filepath.Abs(chosen); err != nil {
			return nil, err
		}
	}
	chosen = cmp.Or(chosen, os.Getenv("SEC_STORE"))
	if filepath.IsAbs(chosen) {
		k.searched = []string{chosen}
	}
	var found []string
	for _, dir := range dirs {
		above := store.Find(dir)
		switch {
		case chosen == "" && len(above) > 0:
			k.searched = append(k.searched, above[0])
		case chosen != "" && !filepath.IsAbs(chosen):
			k.searched = append(k.searched, filepath.Join(dir, chosen))
		}
		found = append(found, above...)
	}
	paths = distinct(slices.Concat(k.searched, found, []string{store.UserPath()}))
	k.searched = distinct(append(k.searched, store.UserPath()))
	return paths, nil
}

func (k *Known) addStore(s *store.Store) {
	k.Stores = append(k.Stores, s)
	for _, entry := range s.Entries {
		if !entry.Clear {
			k.Values = append(k.Values, mask.Value{Name: entry.Name, Data: entry.Value.Bytes()})
		}
	}
}

func (k *Known) addEnvironment(s *settings.Settings) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		// The age keys are known already, without the comments round them.
		if name != store.KeyVariable && value != "" && (secret.Variable(name, value) || s.SecretVariable(name)) {
			k.Values = append(k.Values, mask.Value{Name: store.SafeName(name), Data: []byte(value)})
		}
	}
}

// Matcher returns a new matcher for the values. Its first use takes milliseconds with many of them, so keep it.
func (k *Known) Matcher() *mask.Matcher { return mask.New(k.Values) }

// Names returns, sorted, every name that a marker of a known value can have.
func (k *Known) Names() []string {
	names := make([]string, len(k.Values))
	for i, v := range k.Values {
		names[i] = v.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Usable returns, sorted, the names that `sec run -s` would find.
func (k *Known) Usable() []string {
	var names []string
	for _, path := range k.searched {
		if s := k.opened(path); s != nil {
			names = append(names, s.Names()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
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

// distinct keeps the first of equal paths.
func distinct(paths []string) (kept []string) {
	for _, path := range paths {
		if !slices.Contains(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}
