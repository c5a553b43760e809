package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/getsops/sops/v3/shamir"
	"github.com/sec/sec/internal/hint"
)

var errOwnEntry = hint.With(errors.New("it lists your public key, but your key does not open that entry"),
	"restore it with git; a key is added with `sec recipients add`, and not by hand")

// cipherFor recovers the data key of the store at path.
func (k *Keys) cipherFor(path string, d *document) (*valueCipher, error) {
	groups, needed := d.meta.KeyGroups, 1
	if len(groups) > 1 {
		// The data key is split among the groups, and sops takes no threshold to mean all.
		if needed = d.meta.ShamirThreshold; needed < 2 {
			needed = len(groups)
		}
	}
	attempts := []func(sops.KeyGroup) ([]byte, error){k.unwrapLocally}
	if k.asked {
		attempts = append(attempts, k.unwrapWithSOPS)
	}
	var shares [][]byte
	var problems []error
	opened := make([]bool, len(groups))
	for _, unwrap := range attempts {
		for i, group := range groups {
			if opened[i] || len(shares) == needed {
				continue
			}
			if share, err := unwrap(group); share != nil {
				shares, opened[i] = append(shares, share), true
			} else if err != nil {
				problems = append(problems, err)
			}
		}
	}
	switch {
	case len(shares) == needed:
		c, err := combine(shares)
		if err != nil {
			return nil, damaged(path, err)
		}
		return c, nil
	case slices.Contains(problems, errOwnEntry):
		return nil, damaged(path, errOwnEntry)
	case len(problems) > 0:
		return nil, k.noKey(path, d, fmt.Sprintf(" (%v)", problems[0]))
	case needed > 1:
		detail := fmt.Sprintf(" (it takes keys from %d groups, and you have %d)", needed, len(shares))
		return nil, k.noKey(path, d, detail)
	}
	if others := slices.DeleteFunc(d.recipients(), isAge); len(others) > 0 {
		detail := fmt.Sprintf(" (its %s key is tried only when you ask for a value)", others[0].TypeToIdentifier())
		return nil, k.noKey(path, d, detail)
	}
	return nil, k.noKey(path, d, "")
}

func isAge(key masterKey) bool { return key.TypeToIdentifier() == sopsage.KeyTypeIdentifier }

func combine(shares [][]byte) (*valueCipher, error) {
	key := shares[0]
	if len(shares) > 1 && contained(func() (err error) { key, err = shamir.Combine(shares); return err }) != nil {
		key = nil
	}
	return newCipher(key)
}

// unwrapLocally tries only the entries that are addressed to a key at hand, so
// that a store of many recipients costs no more than one of few.
func (k *Keys) unwrapLocally(group sops.KeyGroup) (share []byte, err error) {
	for _, key := range group {
		if !isAge(key) {
			continue
		}
		recipient, identities := recipientID(key), k.age
		if strings.HasPrefix(recipient, "ssh-") {
			identities = k.ssh
		}
		for _, id := range identities() {
			if id.public != recipient || id.Identity == nil {
				continue
			}
			if share = unwrapAge(key, id); share != nil {
				return share, nil
			}
			err = errOwnEntry
		}
	}
	// sops pays no heed to an entry's label, and neither may the mask: what sops can print must be known.
	for _, key := range group {
		for _, id := range k.age() {
			if share = unwrapAge(key, id); share != nil {
				return share, nil
			}
		}
	}
	return nil, err
}

func unwrapAge(key masterKey, id identity) []byte {
	r, err := age.Decrypt(armor.NewReader(strings.NewReader(string(key.EncryptedDataKey()))), id)
	if err != nil {
		return nil
	}
	share, err := io.ReadAll(io.LimitReader(r, 2*dataKeySize))
	if err != nil {
		return nil
	}
	return share
}

// unwrapWithSOPS tries each key in sops's order. Its error says why a key other than an age key failed.
func (k *Keys) unwrapWithSOPS(group sops.KeyGroup) (share []byte, problem error) {
	group = slices.Clone(group)
	rank := func(key masterKey) int {
		kind := key.TypeToIdentifier()
		return slices.Index(append(slices.Clip(sops.DefaultDecryptionOrder), kind), kind) // any other kind comes last
	}
	slices.SortStableFunc(group, func(a, b masterKey) int { return rank(a) - rank(b) })
	for _, key := range group {
		if known, ok := k.unwrapped.Load(string(key.EncryptedDataKey())); ok {
			return known.([]byte), nil
		}
	}
	for _, key := range group {
		err := contained(func() (err error) { share, err = key.Decrypt(); return err })
		if err == nil {
			k.unwrapped.Store(string(key.EncryptedDataKey()), share)
			return share, nil
		}
		// An age error may quote a key file, and only ever means "not yours".
		if problem == nil && !isAge(key) {
			problem = fmt.Errorf("%s: %s", key.TypeToIdentifier(), oneLine(err))
		}
	}
	return nil, problem
}

// oneLine shortens what a key service said. It has seen no value.
func oneLine(err error) string {
	const longest = 300
	text := strings.Join(strings.Fields(err.Error()), " ")
	return hint.Printable(text[:min(len(text), longest)])
}

// newDataKey gives all of d's recipients a fresh data key.
func (d *document) newDataKey() (*valueCipher, error) {
	key := make([]byte, dataKeySize)
	rand.Read(key)
	d.written = nil
	if len(d.meta.KeyGroups) > 1 {
		if err := contained(func() error { return errors.Join(d.meta.UpdateMasterKeys(key)...) }); err != nil {
			return nil, fmt.Errorf("cannot give the new data key to every key group: %s", oneLine(err))
		}
		return newCipher(key)
	}
	for _, recipient := range d.meta.KeyGroups[0] {
		if err := wrap(recipient, key); err != nil {
			return nil, err
		}
	}
	return newCipher(key)
}

// wrap encrypts the data key for one recipient.
func wrap(recipient masterKey, dataKey []byte) error {
	if err := contained(func() error { return recipient.Encrypt(dataKey) }); err != nil {
		return fmt.Errorf("cannot give the data key to %s, so nothing was changed: %s",
			hint.Printable(recipient.ToString()), oneLine(err))
	}
	return nil
}
