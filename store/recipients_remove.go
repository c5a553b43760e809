package store

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// Leavers are recipients who are to be removed.
type Leavers struct{ keys sops.KeyGroup }

// FindLeavers reads a command's arguments: keys as for AddRecipients or as Recipients lists them, and
// the names that stores give them. A name stands for every key that has it in any of those.
func FindLeavers(words, stores []string) (l Leavers, err error) {
	members := membersOf(stores...)
	var others, names []string
	for _, word := range words {
		before := len(l.keys)
		for _, m := range members {
			names = append(names, m.name)
			if word != "" && (word == m.name || word == hint.Printable(m.ToString())) {
				l.keys = append(l.keys, m.masterKey)
			}
		}
		if len(l.keys) == before {
			others = append(others, word)
		}
	}
	if len(others) == 0 {
		return l, nil
	}
	if first := others[0]; checkLabel(first) == nil && !files.Exists(first) {
		err := fmt.Errorf("no recipient is called %s", Mention(first, "that"))
		if nearest := Nearest(first, names); nearest != "" {
			return l, hint.With(err, "did you mean %s?", hint.Quote(nearest))
		}
		return l, hint.With(err, "`sec recipients ls` lists them")
	}
	parsed, err := parsePublicKeys(others)
	l.keys = append(l.keys, parsed...)
	return l, err
}

func (l Leavers) has(key masterKey) bool { return indexOf(l.keys, recipientID(key)) >= 0 }

// needles returns a word for each leaver that is in any file which lists them, however that wraps its lines.
func (l Leavers) needles() (words []string) {
	for _, key := range l.keys {
		id := recipientID(key)
		words = append(words, id[strings.LastIndexByte(id, ' ')+1:])
	}
	return words
}

// MayOpen reports whether the store at path lists a leaver, or cannot be read to see.
func (l Leavers) MayOpen(path string) bool {
	text, err := readText(path)
	return err != nil || l.AreIn(text)
}

// AreIn reports whether a store's text lists a leaver.
func (l Leavers) AreIn(text string) bool {
	if sides, err := parseSides(text); err == nil {
		return slices.ContainsFunc(sides, func(d *document) bool { return slices.ContainsFunc(d.recipients(), l.has) })
	}
	return slices.ContainsFunc(l.needles(), func(word string) bool { return strings.Contains(text, word) })
}

// Search returns the SOPS files of any name, and the settings of sops, that list a leaver in this work tree.
func (l Leavers) Search() (found []string) {
	dir, _ := os.Getwd()
	root := paths.Project(dir)
	args := []string{"grep", "--untracked", "--files-with-matches", "--fixed-strings", "-z"}
	for _, word := range l.needles() {
		args = append(args, "-e", word)
	}
	list, _ := git.Output(root, args...) // fails if there is none
	for name := range strings.SplitSeq(list, "\x00") {
		path := filepath.Join(root, name)
		if text, _ := readText(path); strings.Contains(text, ciphertextPrefix) || filepath.Base(name) == ".sops.yaml" {
			found = append(found, path)
		}
	}
	return found
}

// A Removal says what RemoveRecipients did to one store.
type Removal struct {
	Path    string
	Removed []Recipient
	// Exposed has the names of the values that they could read, and still can in git's history.
	Exposed []string

	opened    *plain
	left      sops.KeyGroup
	old, text string
}

// RemoveRecipients takes leavers out of those of the stores that list them, and rotates
// the data key of each. It changes all of those stores, or none.
func RemoveRecipients(stores []string, leavers Leavers, keys *Keys, approve Approver) ([]*Removal, error) {
	unlock, err := lockAll(stores)
	if err != nil {
		return nil, err
	}
	defer unlock()
	removals, err := leavers.plan(stores, keys)
	if err != nil {
		return nil, err
	}
	for _, r := range removals {
		if err := r.rotate(keys, approve); err != nil {
			return nil, err
		}
	}
	defer startJournal(removals)()
	for i, r := range removals {
		if err := writeStore(r.Path, r.old, r.text); err != nil {
			return nil, undo(removals[:i], err)
		}
	}
	for _, r := range removals {
		r.seenAfter().save(r.Path)
	}
	return removals, nil
}

// seenAfter leaves the leavers out, so that sec asks if one comes back. Whoever was added on another branch stays seen.
func (r *Removal) seenAfter() seenSet {
	return seenIn(r.Path).without(r.left...).with(r.opened.recipients()...)
}

// lockAll locks each folder once, and in an order that every sec keeps.
func lockAll(stores []string) (unlock func(), err error) {
	byFolder := map[string]string{}
	for _, path := range stores {
		byFolder[filepath.Dir(paths.Resolved(path))] = path
	}
	var held []func()
	unlock = func() {
		for _, release := range held {
			release()
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		release, err := lock(byFolder[folder])
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, release)
	}
	return unlock, nil
}

// plan opens each store that lists a leaver, and takes them off its list.
func (l Leavers) plan(stores []string, keys *Keys) (removals []*Removal, err error) {
	var left sops.KeyGroup
	for _, path := range stores {
		isPlanned := func(r *Removal) bool { return paths.SameFile(r.Path, path) }
		if !l.MayOpen(path) || slices.ContainsFunc(removals, isPlanned) {
			continue
		}
		r := &Removal{Path: path}
		if r.old, err = readStore(path); err == nil {
			r.opened, err = open(path, r.old, keys)
		}
		if errors.Is(err, ErrNoKey) && len(stores) > 1 {
			err = hint.With(err, "have someone who opens every store run this, or name one with --env or --store")
		}
		if err == nil {
			err = r.drop(l, keys)
		}
		if err != nil {
			return nil, fmt.Errorf("nobody was removed: %w", err)
		}
		removals, left = append(removals, r), append(left, r.left...)
	}
	for _, key := range l.keys {
		if indexOf(left, recipientID(key)) < 0 {
			err := fmt.Errorf("%s is not a recipient", hint.Printable(recipientID(key)))
			return nil, hint.With(err, "`sec recipients ls` lists them")
		}
	}
	return removals, nil
}

func (r *Removal) drop(leavers Leavers, keys *Keys) error {
	d := r.opened.document
	r.left = slices.DeleteFunc(d.recipients(), func(key masterKey) bool { return !leavers.has(key) })
	r.Removed = describe(r.Path, r.left, keys, d.labels())
	for _, e := range r.opened.entries() {
		if !e.Clear {
			r.Exposed = append(r.Exposed, e.Name)
		}
	}
	for _, key := range r.left {
		d.setLabel(key, "")
	}
	for i, group := range d.meta.KeyGroups {
		d.meta.KeyGroups[i] = slices.DeleteFunc(group, leavers.has)
		if len(d.meta.KeyGroups) > 1 && len(d.meta.KeyGroups[i]) == 0 {
			return hint.With(fmt.Errorf("that would leave a key group of %s empty", hint.Printable(r.Path)),
				"change the groups in .sops.yaml, then run `sops updatekeys` and `sops rotate -i`")
		}
	}
	return r.checkAccess(keys)
}

// rotate works out the store's text under a new data key.
func (r *Removal) rotate(keys *Keys, approve Approver) error {
	d := r.opened.document
	if err := approve(r.Path, describe(r.Path, d.recipients(), keys, d.labels())); err != nil {
		return err
	}
	c, err := d.newDataKey()
	if err != nil {
		return fmt.Errorf("%s: %w", hint.Printable(r.Path), err)
	}
	// Again, since an entry under the wrong label may have let the user in before.
	if err := r.checkAccess(keys); err != nil {
		return err
	}
	r.text, err = d.seal(d.roots, c)
	return err
}

func (r *Removal) checkAccess(keys *Keys) error {
	if _, err := keys.cipherFor(r.Path, r.opened.document); err != nil {
		return hint.With(fmt.Errorf("that is your own last key to %s", hint.Printable(r.Path)),
			"add another key of yours first, or have a teammate remove this one")
	}
	return nil
}

// undo puts back the stores that were written before one failed, and says how that went.
func undo(written []*Removal, cause error) error {
	var changed []string
	for _, r := range written {
		if write(r.Path, r.old, 0o600) != nil {
			changed = append(changed, hint.Printable(r.Path))
		}
	}
	if len(changed) > 0 {
		err := fmt.Errorf("they were removed only from %s: %w", strings.Join(changed, ", "), cause)
		return hint.With(err, "mend that, and run the command again")
	}
	return fmt.Errorf("nobody was removed: %w", cause)
}
