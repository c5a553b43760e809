package store

import "github.com/getsops/sops/v3"

// CanHold reports why the store at path would refuse any value for name. It needs
// no key, so it can be asked before the user has typed a value.
func CanHold(path, name string) error {
	text, err := readStore(path)
	if err != nil {
		return err
	}
	if err := checkSettled(path, text); err != nil {
		return err
	}
	d, err := parseDocument(text)
	if err != nil {
		return damaged(path, err)
	}
	o, err := outlineOf(d.roots)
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
