package store

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
)

const mergeByHand = "take one side with `git checkout --ours` or `--theirs`, and make the other's changes again"

// versions are the texts of a three-way merge. The base is empty if there is none.
type versions struct{ base, ours, theirs string }

// A merger holds them decrypted.
type merger struct {
	path         string
	keys         *Keys
	base         ancestor
	ours, theirs *plain
}

func newMerger(path string, v versions, keys *Keys) (m *merger, err error) {
	m = &merger{path: path, keys: keys}
	if m.ours, err = open(path, v.ours, keys); err != nil {
		return nil, fmt.Errorf("on our side, %w", err)
	}
	if m.theirs, err = open(path, v.theirs, keys); err != nil {
		return nil, fmt.Errorf("on their side, %w", err)
	}
	m.base = m.readBase(v.base)
	return m, nil
}

func (m *merger) mergeValues(choose func(name string) Side) ([]any, []Dispute, error) {
	base := m.base.tree(len(m.ours.roots))
	t := treeMerge{choose: choose}
	roots, ok := t.mergeLists(base, m.ours.roots, m.theirs.roots, func(int) string { return "" })
	if !ok {
		err := errors.New("one side added or removed a YAML document, so the names cannot be paired")
		return nil, nil, hint.With(err, mergeByHand)
	}
	return roots.([]any), t.disputes, nil
}

// MergeFiles is git's merge driver for the store at path: it merges the files base,
// ours and theirs into ours. If it fails, ours holds both sides between conflict
// markers, each a whole store.
func MergeFiles(path, base, ours, theirs string, keys *Keys) error {
	var v versions
	for file, text := range map[string]*string{base: &v.base, ours: &v.ours, theirs: &v.theirs} {
		var err error
		if *text, err = readText(file); err != nil {
			return fmt.Errorf("cannot merge %s: %w", hint.Printable(path), hint.Cause(err))
		}
	}
	if t, ok := track(path); ok && t.hasStaleSetting() {
		// In a criss-cross the setting stays for now: it is how the driver knows, for each further store.
		if v.base = t.mendBase(v.base, keys); len(t.mergeBases("HEAD", t.mergeHead())) < 2 {
			MendClone(t.root)
		}
	}
	text, err := mergeTexts(path, v, keys)
	if err := os.WriteFile(ours, []byte(text), 0o600); err != nil {
		return fmt.Errorf("cannot merge %s: %w", hint.Printable(path), hint.Cause(err))
	}
	return err
}

// mergeTexts returns the merged store, or with an error a conflict between two whole stores.
func mergeTexts(path string, v versions, keys *Keys) (text string, err error) {
	defer func() {
		if text == "" {
			text = joinConflict(v.ours, v.theirs)
		}
	}()
	m, err := newMerger(path, v, keys)
	if err != nil {
		return "", err
	}
	settle := hint.Of(inConflict(path))
	d, c, err := m.mergeKeys(func(_ string, recipients []Recipient) error {
		if i := slices.IndexFunc(recipients, func(r Recipient) bool { return !r.Seen }); i >= 0 {
			err := fmt.Errorf("this merge would give a rotated data key to %s, whom this machine has not seen in %s",
				recipients[i].Key, hint.Printable(path))
			return hint.With(err, "%s", settle)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	var texts, names []string
	for _, side := range []Side{Ours, Theirs} {
		roots, disputes, err := m.mergeValues(func(string) Side { return side })
		if err != nil {
			return "", err
		}
		text, err := d.seal(roots, c)
		if err != nil || len(disputes) == 0 {
			return text, err
		}
		texts, names = append(texts, text), disputedNames(disputes)
	}
	err = fail(ErrConflict, "both sides changed %s in %s", strings.Join(names, ", "), hint.Printable(path))
	return joinConflict(texts[0], texts[1]), hint.With(err, "%s", settle)
}

func disputedNames(disputes []Dispute) []string {
	names := make([]string, len(disputes))
	for i, dispute := range disputes {
		names[i] = dispute.Name
	}
	return names
}
