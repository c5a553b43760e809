package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"

	"github.com/sec/sec/internal/hint"
)

// A Draft is the content of a store during an Update.
type Draft struct {
	// Before is the store as it was.
	Before *Store

	document *document
	outline  *outline
	slots    map[string]*any
	// added holds new items by the slot of their map. Appending at once would move the other slots.
	added   map[*any][]*sops.TreeItem
	changed bool
	// set has the names that were given another value.
	set []string
}

// removed marks the slot of a value that is gone.
type removed struct{}

func newDraft(d *document, o *outline) *Draft {
	slots := make(map[string]*any, len(o.values))
	for _, n := range slices.Backward(slices.Concat(o.shown(), o.others)) {
		slots[n.path], slots[n.name] = n.slot, n.slot
	}
	return &Draft{document: d, outline: o, slots: slots, added: map[*any][]*sops.TreeItem{}}
}

// value returns the slot of the value called name, or nil.
func (d *Draft) value(name string) *any {
	slot := d.slots[name]
	if slot == nil || !isScalar(*slot) || *slot == (removed{}) {
		return nil
	}
	return slot
}

// Get returns the value called name, with the changes so far.
func (d *Draft) Get(name string) (Value, bool) {
	if slot := d.value(name); slot != nil {
		return d.outline.entry(node{slot: slot}).Value, true
	}
	return Value{}, false
}

// Set stores value under name, as a string. The name is a variable's name, or the
// path of a nested value that exists or whose map does.
func (d *Draft) Set(name string, value Value) error {
	slot := d.slots[name]
	if slot == nil {
		var err error
		if slot, err = d.add(name); err != nil {
			return err
		}
	}
	switch text := value.Reveal(); {
	case stores.IsComplexValue(*slot):
		return hint.With(fmt.Errorf("%s holds other values", hint.Printable(name)),
			"name one of them by its path, as `sec ls` shows it")
	case text == "":
		return fmt.Errorf("the value for %s is empty", hint.Printable(name))
	case len(text) > MaxValueSize:
		return fmt.Errorf("the value for %s is larger than the limit of %d MB", hint.Printable(name), MaxValueSize>>20)
	case d.outline.dotenv && withoutLineEnd(text) != text:
		return fmt.Errorf("the value for %s ends in a CR, which in a .env store is a line's end", hint.Printable(name))
	case *slot != sealable{text}:
		*slot, d.changed, d.set = sealable{text}, true, append(d.set, name)
	}
	return nil
}

// add makes room for a new name.
func (d *Draft) add(name string) (*any, error) {
	parent, key := &d.document.roots[0], name
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && d.slots[name[:dot]] != nil {
		if _, ok := (*d.slots[name[:dot]]).(sops.TreeBranch); ok {
			parent, key = d.slots[name[:dot]], name[dot+1:]
		}
	}
	if err := cmp.Or(checkName(key), checkNotBinding(key)); err != nil {
		return nil, err
	}
	if d.document.isReserved(name) || isLabelKey(name) {
		return nil, hint.With(errors.New("SOPS keeps that name for itself"), "choose another, such as %s",
			strings.ToUpper(name))
	}
	item := &sops.TreeItem{Key: key, Value: removed{}}
	d.added[parent] = append(d.added[parent], item)
	d.slots[name] = &item.Value
	return &item.Value, nil
}

// Remove takes out the value called name, or fails with ErrNotFound.
func (d *Draft) Remove(name string) error {
	slot := d.value(name)
	if slot == nil {
		return (&Store{Entries: d.outline.entries()}).notFound(name)
	}
	if binding := d.outline.bindings[slot]; binding != nil {
		*binding = removed{}
	}
	*slot, d.changed = removed{}, true
	return nil
}

func (d *Draft) result() []any {
	roots := make([]any, len(d.document.roots))
	for i := range roots {
		roots[i] = d.rebuilt(&d.document.roots[i])
	}
	return roots
}

func (d *Draft) rebuilt(slot *any) any {
	switch value := (*slot).(type) {
	case sops.TreeBranch:
		branch := make(sops.TreeBranch, 0, len(value)+len(d.added[slot]))
		for i, item := range value {
			if item.Value = d.rebuilt(&value[i].Value); item.Value != (removed{}) {
				branch = append(branch, item)
			} else if last := len(branch) - 1; last >= 0 && isInline(branch[last].Key) {
				branch = branch[:last]
			}
		}
		for _, item := range d.added[slot] {
			if item.Value != (removed{}) {
				branch = append(branch, *item)
			}
		}
		return branch
	case []any:
		list := make([]any, 0, len(value))
		for i := range value {
			if element := d.rebuilt(&value[i]); element != (removed{}) {
				list = append(list, element)
			}
		}
		return list
	}
	return *slot
}
