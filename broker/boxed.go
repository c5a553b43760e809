package broker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/term"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// In a box, a [Server] outside has the key. A Known there has the box's own values, and
// asks the server for the rest: its matchers send it their texts, and a name finds a placeholder.

// joinServer fails if the environment names a server that cannot be used, since nothing could then be masked.
func (k *Known) joinServer() (err error) {
	server := remote.FromEnvironment()
	if server == nil {
		return nil
	}
	k.server = &remote.Finder{
		Client: server.Client(), Lenient: k.scope.Overwrites, Typing: term.IsTerminal(int(os.Stdin.Fd())),
	}
	dir := "."
	if len(k.scope.Dirs) > 0 {
		dir, _ = filepath.Rel(paths.Project(k.scope.Dirs[0]), k.scope.Dirs[0])
	}
	k.offer, err = k.server.Offer(dir)
	k.offer.Markers, k.Skipped = append(k.offer.Markers, remote.Withheld), nil
	return err
}

func inBox() bool { return remote.FromEnvironment() != nil }

// Served reports whether a server holds the key.
func (k *Known) Served() bool { return k.server != nil }

// Unreached returns an error if the server has failed since Load. Text was then withheld,
// or under Scope.Overwrites went unsearched, so whatever was made of it must be dropped.
func (k *Known) Unreached() error {
	if k.server == nil {
		return nil
	}
	return k.server.Err()
}

// Checked passes on how a command ended, but as a failure if some of its output had to be withheld.
func (k *Known) Checked(result proc.Result, err error) (proc.Result, error) {
	if unreached := k.Unreached(); err == nil && unreached != nil {
		result.Status, err = proc.StatusFailed, fmt.Errorf("output was withheld, since %w", unreached)
	}
	return result, err
}

// Rehearse makes ready for work that is about to search many short texts. Without a server it does nothing.
func (k *Known) Rehearse(work func(*mask.Matcher)) {
	if k.server != nil {
		k.server.Rehearse(work)
	}
}

// checkChoice refuses a store other than the server's: a value from that one would be the wrong one.
func (k *Known) checkChoice() error {
	chosen := k.scope.Chosen()
	isSameEnv := chosen.Env == "" || chosen.Env == k.offer.Env
	if isSameEnv && chosen.Store == "" && !chosen.User {
		return nil
	}
	return hint.With(errors.New("the server serves only the project and environment that it was started in"),
		"leave out --env, --store and --user, or have the person start `sec serve` with them")
}

// lookUpServed returns a bound value's placeholder. It counts as clear, so that it is not masked.
func (k *Known) lookUpServed(name string) (Found, error) {
	marker, _ := mask.ParseMarker(name, nil)
	if value, ok := k.Caught(marker); ok {
		return Found{Entry: store.Entry{Name: marker, Value: value}}, nil // it was in the box to begin with
	}
	if err := k.checkChoice(); err != nil {
		return Found{}, err
	}
	if s, ok := k.servedSecret(name); ok {
		return Found{Entry: store.Entry{Name: name, Value: store.NewValue([]byte(s.Placeholder)), Clear: true}}, nil
	}
	if slices.Contains(k.offer.Kept, name) {
		return Found{}, hint.With(fmt.Errorf("%s is not bound, and no value leaves the server", name),
			"have the person run this outside: sec bind %s HOST...", name)
	}
	isValue := len(k.KnownOnly().Find([]byte(name))) > 0
	return Found{}, store.NotFound(name, append(k.servedNames(), k.offer.Kept...), isValue)
}

func (k *Known) servedSecret(name string) (s proxy.Secret, ok bool) {
	if i := slices.IndexFunc(k.offer.Bound, func(s proxy.Secret) bool { return s.Name == name }); i >= 0 {
		return k.offer.Bound[i], true
	}
	return s, false
}

func (k *Known) servedNames() (names []string) {
	for _, s := range k.offer.Bound {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return names
}

// addAllServed is addAll for the values that a server has bound.
func (g *Grant) addAllServed() error {
	k := g.known
	if err := k.checkChoice(); err != nil {
		return err
	}
	for _, s := range k.offer.Bound {
		found, err := k.lookUpServed(s.Name)
		if err != nil {
			return err
		}
		if g.sets(s.Name) {
			continue
		}
		if err := k.unfitForAll(found.Entry); err != nil {
			g.Notes = append(g.Notes, fmt.Sprintf("--all leaves out %s: %v", s.Name, err))
		} else if err := g.offer(found); err != nil {
			return err
		}
	}
	const namesShown = 8
	isSet := func(name string) bool { return g.sets(name) || os.Getenv(name) != "" }
	if lacking := slices.DeleteFunc(slices.Clone(k.offer.Kept), isSet); len(lacking) > 0 {
		g.Notes = append(g.Notes, "--all leaves out what is not bound, since no value leaves the server: "+
			hint.List(lacking, namesShown))
	}
	return nil
}

// servedSecrets returns those whose placeholders the command was given.
func (g *Grant) servedSecrets() []proxy.Secret {
	return slices.DeleteFunc(slices.Clone(g.known.offer.Bound), func(s proxy.Secret) bool {
		return !slices.ContainsFunc(g.given, func(f Found) bool { return f.Value.Reveal() == s.Placeholder })
	})
}
