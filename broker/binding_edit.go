package broker

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/store"
)

// maxBoundSize is what servers commonly allow for a header.
const maxBoundSize = 8 << 10

// ErrWidens says that a change would let a bound value go somewhere new, which only a person may decide.
var ErrWidens = errors.New("widening or removing a binding is for a person to do, and needs a terminal")

// A Rebinding is what Bind changed.
type Rebinding struct {
	// Names are those in the store that hold the value.
	Names []string
	// Before is where it could go until now, and is empty if it was not bound.
	Before []string
}

// Bind lets the value called name go to hosts alone, or with none lifts its binding.
// Unless mayWiden, it fails with ErrWidens for any change but a first binding or a narrower one.
func (e *Editor) Bind(name string, hosts proxy.Hosts, mayWiden bool) (change Rebinding, err error) {
	// Other stores may hold the same bytes, bound, and not have been seen yet.
	known, err := Load(e.scope)
	if err != nil {
		return change, err
	}
	var made memory.Decision
	err = e.Update(func(d *store.Draft) error {
		entry, err := d.Before.Get(name)
		if err != nil {
			return err
		}
		current := bindingsOf(known.memory, append(known.Stores, d.Before)...).ofEntry(entry)
		change.Before = current.Hosts
		allowed := proxy.HostsOf(current.Hosts)
		widens := len(hosts) == 0 || len(coveredBy(allowed, hosts)) < len(hosts)
		switch {
		case current.Bound() && widens && !mayWiden:
			return ErrWidens
		case !current.Bound() && len(hosts) == 0:
			return nil
		case len(hosts) > 0:
			if err := checkBindable(entry); err != nil {
				return err
			}
		}
		next := current
		if !slices.Equal(allowed, hosts) {
			next = current.Next(textsOf(hosts))
		}
		made = memory.Decision{Print: memory.PrintOf(bare(entry.Value.Reveal())), Binding: next, MadeIn: e.Path}
		for _, other := range d.Before.Entries {
			if !other.Clear && bare(other.Value.Reveal()) == bare(entry.Value.Reveal()) {
				change.Names = append(change.Names, other.Name)
				err = errors.Join(err, d.Bind(other.Name, next))
			}
		}
		return err
	})
	if made.Seen = memory.Now(); err == nil && made.Binding.Bound() {
		// Without this, a running server takes the binding up only if the store's data key is the one that it knows.
		_ = e.memory.Change(patiently, func(c *memory.Contents) { c.Decide(made) })
	}
	return change, err
}

// coveredBy returns those of hosts that allowed covers.
func coveredBy(allowed, hosts proxy.Hosts) proxy.Hosts {
	return slices.DeleteFunc(slices.Clone(hosts), func(h proxy.Host) bool { return !allowed.Cover(h) })
}

func textsOf(hosts proxy.Hosts) (texts []string) {
	for _, host := range hosts {
		texts = append(texts, string(host))
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// checkBindable refuses a value that no proxy could put into a request, or keep from a command.
func checkBindable(entry store.Entry) error {
	var why string
	switch text := bare(entry.Value.Reveal()); {
	case entry.Clear:
		why = "SOPS keeps it in clear"
	case strings.Contains(text, "://"):
		why = "it is a URL, which a program takes apart, and no header carries whole"
	case len(text) > maxBoundSize, strings.ContainsFunc(text, unicode.IsControl), strings.HasPrefix(text, "{"):
		why = "it is a key or a file, which no header carries"
	case secret.Weak([]byte(text)):
		why = "it is too short or too common to be told from other text in a reply"
	default:
		return nil
	}
	return hint.With(fmt.Errorf("%s cannot be bound: %s", entry.Name, why),
		"bind a token that is sent as it is over https; database logins, SSH and signing keys cannot be bound")
}

// CopiesFrom has the values of a store, which this machine may never have seen, bring their bindings along.
func (e *Editor) CopiesFrom(source *store.Store) { e.sources = append(e.sources, source) }

// carryBindings gives each value that a change has written the binding that it must have: its
// name's, which stays through a rotation, and its bytes', which comes along from anywhere else.
func (e *Editor) carryBindings(d *store.Draft) error {
	known := bindingsOf(e.memory, append(e.sources, d.Before)...)
	e.Bound = map[string][]string{}
	for _, name := range d.Changed() {
		value, isThere := d.Get(name)
		if !isThere {
			continue
		}
		if strings.Contains(value.Reveal(), secret.BoundMark) {
			err := fmt.Errorf("the value for %s holds a bound value's placeholder, so nothing was stored", name)
			return hint.With(err, "a command never has a bound value; to give it another name: sec run -s NEW=OLD")
		}
		var ofName store.Binding
		if d.Before.Has(name) { // Get's error would look for a like name, which is slow for a large import
			if before, err := d.Before.Get(name); err == nil {
				ofName = known.ofEntry(before)
			}
		}
		binding, ok := narrower(ofName, known.of(value.Reveal()))
		if !ok {
			err := fmt.Errorf("that value is bound to other hosts than %s is, so nothing was stored", name)
			return hint.With(err, "to keep the value's own hosts, first run: sec rm %s%s", name, store.Option(e.Path))
		}
		if err := d.Bind(name, binding); err != nil {
			return err
		}
		e.Bound[name] = binding.Hosts
	}
	return nil
}

// narrower returns the binding that allows only what both do. It reports false if that is nothing.
func narrower(ofName, ofBytes store.Binding) (binding store.Binding, ok bool) {
	switch {
	case !ofName.Bound():
		return ofBytes, true
	case ofBytes.Decided == 0:
		return ofName, true
	case !ofBytes.Bound():
		return ofName.Later(ofBytes).Next(ofName.Hosts), true
	case slices.Equal(ofName.Hosts, ofBytes.Hosts):
		return ofName.Later(ofBytes), true
	}
	a, b := proxy.HostsOf(ofName.Hosts), proxy.HostsOf(ofBytes.Hosts)
	both := append(coveredBy(a, b), coveredBy(b, a)...)
	return ofName.Later(ofBytes).Next(textsOf(both)), len(both) > 0
}
