package store

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
)

// Unasked returns those of the keys that need no network, prompt or subprocess.
func (k *Keys) Unasked() *Keys {
	if !k.asked {
		return k
	}
	return &Keys{ageTexts: k.ageTexts, age: k.age, ssh: k.ssh}
}

// A LocalKey is an age or SSH key that is at hand.
type LocalKey struct{ id identity }

// Local yields the keys at hand. SSH keys come last, and are loaded only if the loop gets that far.
func (k *Keys) Local() iter.Seq[LocalKey] {
	return func(yield func(LocalKey) bool) {
		for _, load := range []func() []identity{k.age, k.ssh} {
			for _, id := range load() {
				if id.Identity != nil && !yield(LocalKey{id}) {
					return
				}
			}
		}
	}
}

// ID names the key, in a form fit for a file's name.
func (k LocalKey) ID() string { return digest(k.id.public) }

// Seal encrypts plain to the key, as an age file.
func (k LocalKey) Seal(plain []byte) ([]byte, error) {
	recipient, err := k.recipient()
	if err != nil {
		return nil, err
	}
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, recipient)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(plain); err != nil {
		return nil, err
	}
	err = w.Close()
	return sealed.Bytes(), err
}

func (k LocalKey) recipient() (age.Recipient, error) {
	if strings.HasPrefix(k.id.public, "ssh-") {
		return agessh.ParseRecipient(k.id.public)
	}
	recipients, err := age.ParseRecipients(strings.NewReader(k.id.public))
	if err != nil {
		return nil, err
	}
	return recipients[0], nil
}

// Open undoes Seal.
func (k LocalKey) Open(sealed []byte) (io.Reader, error) {
	return age.Decrypt(bytes.NewReader(sealed), k.id)
}

// Excludes reports whether the store at path is certainly not meant for these keys: all its
// recipients are age or SSH keys, and none is the user's. A key service that is down proves no such thing.
func Excludes(path string, keys *Keys) bool {
	d, err := readSettled(path)
	if err != nil {
		return false
	}
	public := keys.Public()
	return !slices.ContainsFunc(d.recipients(), func(key masterKey) bool {
		return !isAge(key) || slices.Contains(public, recipientID(key))
	})
}
