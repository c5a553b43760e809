package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sec/sec/internal/hint"
)

// A Settlement says what Settle did.
type Settlement struct {
	// Merged says that there was a conflict, and Staged that the result is in git's index.
	Merged, Staged bool
	// NoBase says that git no longer had the merge. The sides were taken from the
	// markers, unchecked by a MAC, and a name that one side removed is back.
	NoBase   bool
	Disputes []Dispute
}

// InConflict reports whether git has left the store at path for Settle.
func InConflict(path string) bool {
	if t, ok := track(path); ok && t.stages() != (versions{}) {
		return true
	}
	_, err := readSettled(path)
	return errors.Is(err, ErrConflict)
}

// Settle merges the two sides of a git conflict in the store at path. Where both
// changed a name it keeps both values, unless choices has a side for that name.
// With no conflict, it applies choices to the pairs that an earlier call kept.
func Settle(path string, keys *Keys, choices map[string]Side, approve Approver) (*Settlement, error) {
	s, err := settleConflict(path, keys, choices, approve)
	if err != nil || s.Merged || len(choices) == 0 {
		return s, err
	}
	t, inGit := track(path)
	wasStaged := inGit && t.isStaged()
	err = Update(path, keys, func(d *Draft) error {
		for _, name := range slices.Sorted(maps.Keys(choices)) {
			if err := d.keepOne(name, choices[name]); err != nil {
				return err
			}
			s.Disputes = append(s.Disputes, Dispute{Name: hint.Printable(name), Kept: choices[name]})
		}
		return nil
	})
	// Otherwise the commit that ends the merge would have both values.
	s.Staged = err == nil && wasStaged && t.stage()
	return s, err
}

func (d *Draft) keepOne(name string, side Side) error {
	ours, theirs := d.slots[name], d.slots[name+TheirsSuffix]
	if ours == nil || theirs == nil {
		return notDisputed(name)
	}
	if side == Theirs {
		*ours = *theirs
	}
	*theirs, d.changed = removed{}, true
	return nil
}

func notDisputed(name string) error {
	return hint.With(fmt.Errorf("%s is not in dispute, so nothing was changed", Mention(name, "a name that you gave")),
		"`sec merge` with no option names those that are")
}

func settleConflict(path string, keys *Keys, choices map[string]Side, approve Approver) (*Settlement, error) {
	old, unlock, err := lockStore(path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s := &Settlement{}
	m, err := s.findMerge(path, old, keys)
	if err != nil || m == nil {
		return s, err
	}
	text, err := m.settle(s, choices, approve)
	if err != nil {
		return nil, err
	}
	if err := writeStore(path, old, text); err != nil {
		return nil, err
	}
	t, _ := track(path)
	s.Merged, s.Staged = true, !s.NoBase && t.stage()
	return s, nil
}

// findMerge returns the merge that left text at path, from git or else from its markers. With none it returns nil.
func (s *Settlement) findMerge(path, text string, keys *Keys) (*merger, error) {
	_, unreadable := open(path, text, keys)
	t, inGit := track(path)
	var v versions
	if inGit {
		v = t.stages()
	}
	if inGit && unreadable != nil && v == (versions{}) {
		v = t.undone(text)
	}
	switch {
	case v.ours != "" && v.theirs != "":
		if unreadable == nil && !sameText(text, v.theirs) {
			v.ours = text // it may hold a value that was put since git stopped
		}
		v.base = t.mendBase(v.base, keys) // the setting may have gone since git stopped
		return newMerger(path, v, keys)
	case v != versions{}:
		err := fmt.Errorf("one side of the merge has no %s", hint.Printable(path))
		return nil, hint.With(err, "keep it with `git add`, or drop it with `git rm`")
	case errors.Is(unreadable, ErrConflict):
		s.NoBase = true
		return mergerFromMarkers(path, text, keys)
	}
	return nil, unreadable
}

// sameText compares a file with a version of it in git, which may have converted the ends of its lines.
func sameText(a, b string) bool {
	a, _ = cleanText(a)
	b, _ = cleanText(b)
	return a == b
}

func mergerFromMarkers(path, text string, keys *Keys) (*merger, error) {
	texts, _ := splitConflict(text)
	sides, err := openSides(path, texts, keys)
	if err != nil {
		return nil, hint.With(err,
			"go back to before the merge (`git merge --abort`, or `git reset`), run `sec init`, and merge again")
	}
	for _, side := range sides {
		if side.cipher == nil {
			return nil, keys.noKey(path, side.document, " on one side of the conflict")
		}
	}
	return &merger{path: path, keys: keys, ours: sides[0], theirs: sides[1]}, nil
}

func (m *merger) settle(s *Settlement, choices map[string]Side, approve Approver) (string, error) {
	roots, disputes, err := m.mergeValues(func(name string) Side { return choices[name] })
	if err != nil {
		return "", err
	}
	s.Disputes = disputes
	for name := range choices {
		if !slices.Contains(disputedNames(disputes), name) {
			return "", notDisputed(name)
		}
	}
	d, c, err := m.mergeKeys(approve)
	if err != nil {
		return "", err
	}
	text, err := d.seal(roots, c)
	if err != nil && len(disputes) > len(choices) {
		return "", hint.With(err, "choose a side for each of %v with --ours NAME or --theirs NAME",
			disputedNames(disputes))
	}
	return text, err
}
