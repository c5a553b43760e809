package broker

import (
	"path/filepath"
	"slices"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// The box can write to the project. With the public keys alone it can make a valid store that binds a value of its
// own to any host, and it can copy or link another environment's store into place. So a server does not serve
// whatever it finds: a binding counts only if someone who has the key put it at that path.
type trust struct {
	// atStart are the stores as they were when the person started the server, by path.
	atStart map[string]*store.Store
	// proven are the bindings that have counted so far. Their salts outlast a new data key.
	proven map[lineage]bool
}

type lineage struct{ path, salt string }

func trustAtStart(known *Known) trust {
	t := trust{map[string]*store.Store{}, map[lineage]bool{}}
	for _, s := range known.servedStores() {
		t.atStart[s.Path] = s
	}
	return t
}

// servedStores returns the chosen environment's stores from here up to the root, and below here.
// The user's own is for every project, and is served only if it was chosen.
func (k *Known) servedStores() []*store.Store {
	return slices.DeleteFunc(slices.Clone(k.Stores), func(s *store.Store) bool {
		if store.IsUserStore(s.Path) {
			return !k.scope.User
		}
		if slices.Contains(k.handing, s.Path) {
			return false
		}
		isBelow := paths.Within(k.scope.Dirs[0], s.Path) && filepath.Base(s.Path) == store.FileNameFor(k.scope.Env)
		return !isBelow || k.scope.User || k.scope.Store != ""
	})
}

// served is what a Server has at one time.
type served struct {
	known *Known
	// stores are those that are served, and secrets has the usable values of each, by name.
	stores  []*store.Store
	secrets map[*store.Store]map[string]proxy.Secret
	bound   proxy.Bound
}

func (t trust) serve(known *Known) *served {
	for _, d := range known.memory.Decisions() {
		if d.MadeIn != "" {
			t.proven[lineage{d.MadeIn, d.Binding.Salt}] = true
		}
	}
	now := &served{known: known, stores: known.servedStores(), secrets: map[*store.Store]map[string]proxy.Secret{}}
	var secrets []proxy.Secret
	all := known.bindings()
	for _, s := range now.stores {
		now.secrets[s] = map[string]proxy.Secret{}
		hasSameKey := t.atStart[s.Path] != nil && s.SharesKeyWith(t.atStart[s.Path])
		for _, entry := range s.Entries {
			binding := all.ofEntry(entry)
			if !binding.Bound() || entry.Disputed || entry.Clear {
				continue
			}
			// A box that has come by a value's bytes could bind them in a store of its own, but not under this salt.
			isSealedHere := hasSameKey && binding.Salt == entry.Binding.Salt
			if line := (lineage{s.Path, binding.Salt}); isSealedHere || t.proven[line] {
				t.proven[line] = binding.Salt != ""
				now.secrets[s][entry.Name] = secretOf(entry.Name, entry.Value.Reveal(), binding)
				secrets = append(secrets, now.secrets[s][entry.Name])
			}
		}
	}
	now.bound = boundFor(secrets)
	// The box can choose what a host echoes.
	now.bound.Matcher = mask.New(nil).With(remote.WholeTexts(now.bound.Matcher.WithoutPieces().Find))
	return now
}

// offer lists the names that are found from dir, which is relative to the project. The nearest store wins.
func (now *served) offer(dir string) remote.Offer {
	scope := now.known.scope
	below := filepath.Join(paths.Project(scope.Dirs[0]), dir)
	if paths.Within(scope.Dirs[0], below) && scope.Store == "" {
		scope.Dirs = []string{below}
	}
	offer, seen := remote.Offer{Env: scope.Env, Markers: now.known.Names()}, map[string]bool{}
	searched, _ := scope.Stores()
	for _, path := range searched {
		at := slices.IndexFunc(now.stores, func(s *store.Store) bool { return s.Path == path })
		if at < 0 {
			continue
		}
		for _, name := range now.stores[at].Names() {
			if secret, isBound := now.secrets[now.stores[at]][name]; isBound && !seen[name] {
				offer.Bound = append(offer.Bound, secret)
			} else if !seen[name] {
				offer.Kept = append(offer.Kept, name)
			}
			seen[name] = true
		}
	}
	return offer
}
