package store

import (
	"errors"
	"slices"

	"github.com/getsops/sops/v3"

	"github.com/sec/sec/internal/hint"
)

// readConflict returns the values of both sides of a text with conflict markers.
func readConflict(path, text string, keys *Keys) (*Store, error) {
	texts, _ := splitConflict(text)
	sides, err := openSides(path, texts, keys)
	if t, ok := track(path); ok && err != nil {
		// If one side rotated, git took its wrapped keys without a conflict. The other's data key is only in git.
		v := t.stages()
		if v == (versions{}) {
			v = t.undone(text)
		}
		if v.ours != "" && v.theirs != "" {
			sides, err = openSides(path, []string{v.ours, v.theirs}, keys)
		}
	}
	if err != nil {
		return nil, err
	}
	opened := sides[slices.IndexFunc(sides, func(side *plain) bool { return side.cipher != nil })]
	s := &Store{Path: path, Conflicted: true, Version: digest(text), opened: opened}
	first := map[string]int{}
	for _, side := range sides {
		for _, n := range side.shown() {
			if *n.slot == (sealable{""}) {
				continue
			}
			e := side.entry(n)
			if e.Binding.Bound() {
				e.Binding = untrusted() // with no MAC, it may have been put beside any value that the name has had
			} else {
				e.Binding = Binding{}
			}
			if i, ok := first[e.Name]; !ok {
				first[e.Name] = len(s.Entries)
			} else if s.Entries[i].Value.Equal(e.Value) {
				s.Entries[i].Binding = s.Entries[i].Binding.Later(e.Binding)
				continue
			} else {
				s.Entries[i].Disputed, e.Disputed = true, true
			}
			s.Entries = append(s.Entries, e)
		}
	}
	return s, nil
}

// openSides decrypts both sides of a conflict. Git has merged the lines outside
// the markers, so a side may fail its MAC, and hold values under either's data
// key. A side that keys do not open has no cipher.
func openSides(path string, texts []string, keys *Keys) ([]*plain, error) {
	unreadable := func(why error) error { return damaged(path, hint.With(why, "%s", hint.Of(inConflict(path)))) }
	documents, err := parseAll(texts)
	if err != nil {
		return nil, unreadable(err)
	}
	ring := cipherRing{ciphers: make([]*valueCipher, len(documents))}
	var refusal error
	for i, d := range documents {
		if ring.ciphers[i], err = keys.cipherFor(path, d); errors.Is(err, ErrDamaged) {
			return nil, unreadable(errOwnEntry)
		} else if err != nil && refusal != nil {
			return nil, refusal
		} else if err != nil {
			refusal, ring.partial = err, true
		}
	}
	sides := make([]*plain, len(documents))
	for i, d := range documents {
		if sides[i], _, err = d.decryptWith(ring); err != nil {
			return nil, unreadable(err)
		}
		sides[i].cipher = ring.ciphers[i]
	}
	return sides, nil
}

// A cipherRing is a sops.Cipher that decrypts with any of several data keys.
type cipherRing struct {
	sops.Cipher
	ciphers []*valueCipher
	// partial says that this user was never given one of the keys. What is under it reads as empty.
	partial bool
}

// Decrypt implements sops.Cipher.
func (r cipherRing) Decrypt(ciphertext string, _ []byte, path string) (any, error) {
	for _, c := range r.ciphers {
		if c == nil {
			continue
		}
		if scalar, err := c.Decrypt(ciphertext, nil, path); err == nil {
			return scalar, nil
		}
	}
	if r.partial && isCiphertext(ciphertext) {
		return "", nil
	}
	return nil, errUndecryptable
}
