package store

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/getsops/sops/v3"

	"github.com/sec/sec/internal/hint"
)

// A value's binding is an encrypted entry beside it, whose key is the value's with this before it. To sops it
// is one more value, so nobody without the key can change, move or drop it. One in clear would not do:
// the MAC leaves keys out, so it could be renamed into an ordinary entry.
const bindingPrefix = "sec_binding_"

// Nowhere is the host of a value whose binding cannot be trusted. The name never resolves.
const Nowhere = "nowhere.invalid"

// A Binding is a decision on where a value may be sent. The zero Binding is none.
type Binding struct {
	// Hosts is empty for a binding that was lifted. That is kept, to tell it from a checkout from before the binding.
	Hosts []string
	// Decided is in nanoseconds since 1970. Of two decisions on one value, the later holds.
	Decided int64
	// Salt is random. It keeps the entry's text from being guessed, and keys the value's placeholder.
	Salt string
}

// Bound reports whether the value is kept from commands.
func (b Binding) Bound() bool { return len(b.Hosts) > 0 }

// Next returns a decision that replaces b, whatever the clocks say.
func (b Binding) Next(hosts []string) Binding {
	return Binding{hosts, max(time.Now().UnixNano(), b.Decided+1), cmp.Or(b.Salt, rand.Text())}
}

// Later returns the later of two decisions.
func (b Binding) Later(other Binding) Binding {
	if other.Decided > b.Decided {
		return other
	}
	return b
}

// untrusted is bound to no real host, and gives way to any decision that this machine has seen.
func untrusted() Binding { return Binding{Hosts: []string{Nowhere}, Decided: 1} }

// text is the entry's: the time, the salt and the hosts, with spaces between.
func (b Binding) text() string {
	decided := time.Unix(0, b.Decided).UTC().Format(time.RFC3339Nano)
	return strings.Join(append([]string{decided, b.Salt}, b.Hosts...), " ")
}

// bindingIn reads a decrypted entry.
func bindingIn(value any) Binding {
	if value == nil || value == (removed{}) {
		return Binding{}
	}
	wrapped, _ := value.(sealable)
	text, _ := wrapped.scalar.(string)
	words := strings.Fields(text)
	if len(words) < 2 || hint.Printable(strings.Join(words, "")) != strings.Join(words, "") {
		return untrusted()
	}
	decided, err := time.Parse(time.RFC3339Nano, words[0])
	if err != nil || decided.UnixNano() <= 0 {
		return untrusted()
	}
	return Binding{words[2:], decided.UnixNano(), words[1]}
}

// noteBindings finds the bindings among the items of a map.
func (o *outline) noteBindings(branch sops.TreeBranch) {
	var byKey map[any]*any
	for i, item := range branch {
		text, _ := item.Key.(string)
		key, isBinding := strings.CutPrefix(text, bindingPrefix)
		if !isBinding || !isScalar(item.Value) {
			continue
		}
		if o.bindings == nil {
			o.bindings, o.isBinding = map[*any]*any{}, map[*any]bool{}
		}
		if byKey == nil {
			byKey = make(map[any]*any, len(branch))
			for j := range slices.Backward(branch) {
				byKey[branch[j].Key] = &branch[j].Value
			}
		}
		o.isBinding[&branch[i].Value] = true
		if value := byKey[key]; value != nil {
			o.bindings[value] = &branch[i].Value
		}
	}
}

func (o *outline) bindingOf(value *any) Binding {
	if slot := o.bindings[value]; slot != nil {
		return bindingIn(*slot)
	}
	return Binding{}
}

// checkNotBinding keeps a value from being put in a binding's place.
func checkNotBinding(key string) error {
	if strings.HasPrefix(key, bindingPrefix) {
		return hint.With(errors.New("sec keeps names that start with "+bindingPrefix+" for bindings"), "choose another")
	}
	return nil
}

// Binding returns that of the value called name, with the changes so far.
func (d *Draft) Binding(name string) Binding { return d.outline.bindingOf(d.slots[name]) }

// Bind gives the value called name a binding, or with the zero Binding takes its entry out.
func (d *Draft) Bind(name string, b Binding) error {
	value := d.value(name)
	if value == nil {
		return d.Before.notFound(name)
	}
	var entry any = removed{}
	if b.Decided != 0 {
		entry = sealable{b.text()}
	}
	slot := d.outline.bindings[value]
	if slot == nil && b.Decided == 0 {
		return nil
	}
	if slot == nil {
		parent, key := d.holderOf(value)
		if parent == nil {
			return fmt.Errorf("%s is in a list, where it cannot have a binding beside it", hint.Printable(name))
		}
		// One may be left from a value of that name which sops has removed.
		if slot = d.itemOf(parent, bindingPrefix+key); slot == nil {
			item := &sops.TreeItem{Key: bindingPrefix + key}
			d.added[parent], slot = append(d.added[parent], item), &item.Value
		}
		if d.outline.bindings == nil {
			d.outline.bindings = map[*any]*any{}
		}
		d.outline.bindings[value] = slot
	}
	if *slot != entry {
		*slot, d.changed = entry, true
	}
	return nil
}

// holderOf returns the map that holds the value at slot, and its key there. It returns nil for one in a list.
func (d *Draft) holderOf(slot *any) (parent *any, key string) {
	var maps []*any
	for i := range d.document.roots {
		maps = append(maps, &d.document.roots[i])
	}
	for _, n := range d.outline.others {
		maps = append(maps, n.slot)
	}
	for _, parent := range maps {
		for _, item := range d.itemsOf(parent) {
			if &item.Value == slot {
				return parent, item.Key.(string)
			}
		}
	}
	return nil, ""
}

func (d *Draft) itemsOf(parent *any) (items []*sops.TreeItem) {
	branch, _ := (*parent).(sops.TreeBranch)
	for i := range branch {
		items = append(items, &branch[i])
	}
	return append(items, d.added[parent]...)
}

func (d *Draft) itemOf(parent *any, key string) *any {
	for _, item := range d.itemsOf(parent) {
		if item.Key == key && isScalar(item.Value) {
			return &item.Value
		}
	}
	return nil
}

// Changed returns the names that Set has given another value.
func (d *Draft) Changed() []string { return slices.Clone(d.set) }

// SharesKeyWith reports whether two stores that were read have one data key, which only a recipient could bring about.
func (s *Store) SharesKeyWith(other *Store) bool {
	a, b := s.opened.cipher, other.opened.cipher
	return a != nil && b != nil && hmac.Equal(a.key, b.key)
}
