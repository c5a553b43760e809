package store

import (
	"path/filepath"

	"github.com/getsops/sops/v3"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// Update calls edit on the content of the store at path, under a lock, and writes
// the result. If edit fails, or any part of its work is refused, nothing is written.
// Beside the errors of Read, it fails with ErrConflict while the file has conflict markers.
func Update(path string, keys *Keys, edit func(*Draft) error) error {
	return rewrite(path, keys, func(p *plain) (string, error) {
		meet(path, p.document)
		draft := newDraft(p.document, p.outline)
		draft.Before = p.store(path)
		if err := edit(draft); err != nil || !draft.changed {
			return "", err
		}
		return p.seal(draft.result(), p.cipher)
	})
}

// rewrite replaces the store at path with the text that change returns, unless that is empty.
func rewrite(path string, keys *Keys, change func(*plain) (string, error)) error {
	old, unlock, err := lockStore(path)
	if err != nil {
		return err
	}
	defer unlock()
	p, err := open(path, old, keys)
	if err != nil {
		return err
	}
	text, err := change(p)
	if err != nil || text == "" {
		return err
	}
	return writeStore(path, old, text)
}

// lockStore returns the text of the store at path, which stays as it is until unlock.
func lockStore(path string) (text string, unlock func(), err error) {
	if !files.Exists(path) {
		_, err := readStore(path)
		return "", nil, err
	}
	if unlock, err = lock(path); err != nil {
		return "", nil, err
	}
	if text, err = readStore(path); err != nil {
		unlock()
		return "", nil, err
	}
	return text, unlock, nil
}

// writeStore replaces the text old. The user's store, which has no git history, keeps that beside it.
func writeStore(path, old, text string) error {
	if IsUserStore(path) {
		if err := write(PreviousPath(), old, 0o600); err != nil {
			return err
		}
	}
	MendClone(filepath.Dir(paths.Resolved(path)))
	return write(path, text, 0o600)
}

// CanHold reports why the store at path would refuse any value for name. It needs
// no key, so it can be asked before the user has typed a value.
func CanHold(path, name string) error {
	d, err := readSettled(path)
	if err != nil {
		return err
	}
	o, err := d.outline()
	if err != nil {
		return damaged(path, err)
	}
	draft := newDraft(d, o)
	if err := draft.Set(name, valueOf("trial")); err != nil {
		return err
	}
	d.roots = draft.result()
	_, err = d.encrypt(blankCipher{})
	return err
}

// blankCipher encrypts everything to nothing, which shows what sops would encrypt.
type blankCipher struct{ sops.Cipher }

// Encrypt implements sops.Cipher.
func (blankCipher) Encrypt(any, []byte, string) (string, error) { return "", nil }
