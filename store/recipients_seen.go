package store

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// Recipient lines are outside the MAC, so anyone who can push can add one. It
// opens nothing until a rotation wraps the new data key for it. So each machine
// remembers whom it has seen in a store: those there when it first set the store
// up or wrote to it, those it added, and those its user has confirmed.
//
// A record that cannot be read or written only means that sec asks.

func seenPath(path string) string {
	return filepath.Join(paths.State(), "recipients", digest(paths.Resolved(path)))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// A seenSet holds the digests of recipients.
type seenSet map[string]bool

func seenIn(path string) seenSet {
	text, _ := readText(seenPath(path))
	seen := seenSet{}
	for line := range strings.FieldsSeq(text) {
		seen[line] = true
	}
	return seen
}

func (s seenSet) has(key masterKey) bool { return s[digest(recipientID(key))] }

func (s seenSet) with(recipients ...masterKey) seenSet {
	for _, key := range recipients {
		s[digest(recipientID(key))] = true
	}
	return s
}

func (s seenSet) without(recipients ...masterKey) seenSet {
	for _, key := range recipients {
		delete(s, digest(recipientID(key)))
	}
	return s
}

func (s seenSet) save(path string) {
	_ = files.WritePrivate(seenPath(path), []byte(strings.Join(slices.Sorted(maps.Keys(s)), "\n")+"\n"))
}

// meet records the recipients of a store that this machine has no record of.
func meet(path string, d *document) {
	if !files.Exists(seenPath(path)) {
		seenSet{}.with(d.recipients()...).save(path)
	}
}

// Meet takes the recipients of a store as seen, if this machine is new to it.
func Meet(path string) {
	if d, err := readSettled(path); err == nil {
		meet(path, d)
	}
}
