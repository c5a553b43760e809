package store

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// Several files cannot be replaced in one step. So a removal first notes in a journal all that it
// is about to write, which is ciphertext, and if it is killed on the way, the next command does the rest.

// A pendingWrite is one store of a removal. The names of its fields are the journal's format.
type pendingWrite struct {
	Removal
	Old, New string
	// Seen is whom this machine has seen in the store, once it is written.
	Seen seenSet
}

func journalsDir() string { return filepath.Join(paths.State(), "removals") }

// startJournal notes the removals, until end. Where sec's state cannot be written, they go ahead without.
func startJournal(removals []*Removal) (end func()) {
	if len(removals) < 2 {
		return func() {}
	}
	var writes []pendingWrite
	for _, r := range removals {
		w := pendingWrite{*r, digest(r.old), r.text, r.seenAfter()}
		w.Path = paths.Resolved(r.Path)
		writes = append(writes, w)
	}
	journal := filepath.Join(journalsDir(), rand.Text()+".json")
	if text, err := json.Marshal(writes); err == nil {
		_ = files.WritePrivate(journal, text)
	}
	return func() { os.Remove(journal) }
}

// FinishRemovals completes each removal that was killed between two stores, and returns all of its stores.
func FinishRemovals() (finished []*Removal, err error) {
	journals, _ := filepath.Glob(filepath.Join(paths.Literal(journalsDir()), "*.json"))
	for _, journal := range journals {
		removals, err := finishRemoval(journal)
		if finished = append(finished, removals...); err != nil {
			return finished, fmt.Errorf("a `sec recipients rm` was cut short, and is not finished: %w", err)
		}
	}
	return finished, nil
}

func finishRemoval(journal string) (finished []*Removal, err error) {
	var writes []pendingWrite
	text, _ := os.ReadFile(journal)
	_ = json.Unmarshal(text, &writes) // a damaged one has nothing to do
	writes = slices.DeleteFunc(writes, func(w pendingWrite) bool { return !files.Exists(w.Path) })
	var stores []string
	for _, w := range writes {
		stores = append(stores, w.Path)
	}
	unlock, err := lockAll(stores)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !files.Exists(journal) { // the removal was still under way
		return nil, nil
	}
	isWritten := func(w pendingWrite) bool { text, _ := readText(w.Path); return text == w.New }
	if !slices.ContainsFunc(writes, isWritten) { // it had not begun, or git has undone it
		return nil, os.Remove(journal)
	}
	var changed []string
	for _, w := range writes {
		switch text, _ := readText(w.Path); {
		case digest(text) == w.Old:
			if err := writeStore(w.Path, text, w.New); err != nil {
				return finished, err
			}
		case text != w.New:
			changed = append(changed, hint.Printable(w.Path))
			continue
		}
		w.Seen.save(w.Path)
		finished = append(finished, &w.Removal)
	}
	os.Remove(journal)
	if changed != nil {
		err = hint.With(fmt.Errorf("%s changed since", strings.Join(changed, ", ")), "run it again")
	}
	return finished, err
}
