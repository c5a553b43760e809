// Package importer moves values from a .env, JSON, YAML or SOPS file into a store.
//
// A parser turns the file into entries. [Import] chooses among them, stores the
// chosen in one update, and for a move cuts their text out of the file. An entry
// that could be read in two ways carries a doubt, which stops the import only if
// the entry is chosen. One that refers to other names is left.
// No error or report holds a value or a line of the file.
package importer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/store"
)

// A Request says what to import, and where to.
type Request struct {
	// File is the source's path, or "-" for standard input.
	File  string
	Store string
	Keys  *store.Keys
	// Names are the entries to take, each NAME or NEW_NAME=NAME. With none, those that look secret are taken.
	Names []string
	// All takes every entry that has a value.
	All bool
	// Replace allows a different stored value to be replaced.
	Replace bool
	// Move removes what was taken from the source, once it reads back from the store.
	Move bool
	// SecretName, unless nil, says which further names count as secret.
	SecretName func(name string) bool
	// Opened, unless nil, is shown a source that is a SOPS file, whose values may have bindings.
	Opened func(*store.Store)
	// Stored, unless nil, says which names the stores have, so that a $NAME can be told from part of a password.
	Stored func(name string) bool
	// Update, unless nil, changes the store in place of [store.Update].
	Update func(edit func(*store.Draft) error) error
	// Check, unless nil, can refuse a value.
	Check func(store.Value, *store.Draft) error
}

// A Report lists the source's entries, in its order.
type Report struct {
	Taken []Taken
	Left  []Left
	// Refers says that a .env file has entries that are built from other names.
	Refers bool
	// Compose, unless empty, is a compose file that reads the source. A move has then left the names in it.
	Compose string
}

// An Outcome is what taking an entry did to the store.
type Outcome int

// The outcomes.
const (
	Added Outcome = iota
	Unchanged
	Replaced
)

// Taken is an entry that the store now has under Name. Label is what the source calls it.
type Taken struct {
	Name, Label string
	Value       store.Value
	Outcome     Outcome
}

// Left is an entry that was not taken. Reason is empty if it just was not chosen.
type Left struct{ Label, Reason string }

// Import takes all that r chooses, or nothing. Only if a move fails at its last
// step does it return a Report with its error: the values are then in both places.
func Import(r Request) (*Report, error) {
	src, err := readSource(r)
	if err != nil {
		return nil, err
	}
	if src.is(r.Store) {
		return nil, errors.New("that file is the store itself")
	}
	chosen, left, err := choose(src, r)
	if err != nil {
		return nil, err
	}
	report := &Report{Left: left}
	_, isDotenv := src.format.(dotenvFormat)
	report.Refers = isDotenv && slices.ContainsFunc(src.entries, func(e entry) bool { return e.refers })
	if len(chosen) == 0 {
		return report, nil
	}
	var remove func() error
	if r.Move {
		if isDotenv && src.isFile() {
			report.Compose = composeFileFor(r.File)
		}
		if remove, err = src.prepareRemoval(chosen, report.Compose != "", r.Keys); err != nil {
			return nil, err
		}
	}
	err = r.update(func(d *store.Draft) (err error) {
		report.Taken, err = add(d, src, chosen, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	if r.Move {
		if err = readBack(r, report.Taken); err == nil {
			err = remove()
		}
		if err != nil {
			return report, fmt.Errorf("the values are stored, but still in %s too: %w", src.name, err)
		}
	}
	return report, nil
}

func (r Request) update(edit func(*store.Draft) error) error {
	if r.Update != nil {
		return r.Update(edit)
	}
	return store.Update(r.Store, r.Keys, edit)
}

func add(d *store.Draft, src *source, chosen []choice, r Request) (taken []Taken, err error) {
	var different []string
	for _, c := range chosen {
		t := Taken{Name: c.name, Label: c.label(), Value: store.NewValue([]byte(c.value))}
		if old, ok := d.Get(c.name); ok && old.Equal(t.Value) {
			t.Outcome = Unchanged
		} else if ok {
			t.Outcome, different = Replaced, append(different, c.name)
		}
		if r.Check != nil {
			err = r.Check(t.Value, d)
		}
		if err == nil {
			err = d.Set(c.name, t.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", src.place(c.line), c.label(), err)
		}
		taken = append(taken, t)
	}
	if len(different) > 0 && !r.Replace {
		return nil, hint.With(fmt.Errorf("the store has a different value for %s, so nothing was imported",
			hint.List(different, mostListed)),
			"keep both with NEW=NAME or another --store, or add --replace to overwrite the stored value")
	}
	return taken, nil
}

func readBack(r Request, taken []Taken) error {
	s, err := store.Read(r.Store, r.Keys)
	if err != nil {
		return err
	}
	stored := make(map[string]store.Value, len(s.Entries))
	for _, e := range s.Entries {
		stored[e.Name] = e.Value
	}
	for _, t := range taken {
		if !stored[t.Name].Equal(t.Value) {
			return fmt.Errorf("%s does not read back from the store", t.Name)
		}
	}
	return nil
}
