package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/keys"
	"github.com/sec/sec/internal/hint"
)

type masterKey = keys.MasterKey

// A Recipient is a key that a store's data key is wrapped for.
type Recipient struct {
	Key  string `json:"key"`            // safe to print
	Name string `json:"name,omitempty"` // likewise
	Kind string `json:"kind"`           // as sops calls it: age (SSH keys too), pgp, kms, hc_vault and so on
	Own  bool   `json:"own"`            // one of this user's age or SSH keys
	Seen bool   `json:"seen"`           // own, or known to this machine in this store
}

// String returns the key, and its name as a comment. A file of such lines can be given to AddRecipients.
func (r Recipient) String() string {
	if r.Name == "" {
		return r.Key
	}
	return r.Key + "  # " + r.Name
}

// An Approver is shown everyone who is about to be given a store's data key, and stops that by returning an error.
type Approver func(path string, recipients []Recipient) error

func (d *document) recipients() sops.KeyGroup { return slices.Concat(d.meta.KeyGroups...) }

func describe(path string, group sops.KeyGroup, keys *Keys, labels map[string]string) []Recipient {
	seen, own := seenIn(path), keys.Public()
	recipients := make([]Recipient, len(group))
	for i, key := range group {
		isOwn := slices.Contains(own, recipientID(key))
		recipients[i] = Recipient{
			Key: hint.Printable(key.ToString()), Name: labels[labelKey(key)], Kind: key.TypeToIdentifier(),
			Own: isOwn, Seen: isOwn || seen.has(key),
		}
	}
	return recipients
}

func indexOf(group sops.KeyGroup, id string) int {
	return slices.IndexFunc(group, func(key masterKey) bool { return recipientID(key) == id })
}

// Recipients lists the recipients of the store at path. It needs no key.
func Recipients(path string) ([]Recipient, error) {
	d, err := readSettled(path)
	if err != nil {
		return nil, err
	}
	keys := LocalKeys()
	_, _ = d.unseal(path, keys) // for a file whose rule encrypts the names
	return describe(path, d.recipients(), keys, d.labels()), nil
}

// Joiners are public keys that are to be added.
type Joiners struct {
	// Words are a command's arguments: age or SSH public keys, each spelled out or in a file.
	Words []string
	// Name, unless empty, is given to each. Otherwise a key keeps the name that it has here, or in one of Others.
	Name   string
	Others []string
}

// AddRecipients gives joiners the data key of the store at path. It returns those that lacked it, or their name.
func AddRecipients(path string, joiners Joiners, keys *Keys) (added []Recipient, err error) {
	if err := checkLabel(joiners.Name); err != nil {
		return nil, err
	}
	wanted, err := parsePublicKeys(joiners.Words)
	if err != nil {
		return nil, err
	}
	elsewhere := membersOf(joiners.Others...)
	err = rewrite(path, keys, func(p *plain) (string, error) {
		meet(path, p.document)
		seen, labels := seenIn(path), p.labels()
		var changed sops.KeyGroup
		for _, key := range wanted {
			isNew, err := p.admit(path, key, seen)
			if err != nil {
				return "", err
			}
			name := cmp.Or(joiners.Name, labels[labelKey(key)], nameAmong(elsewhere, key))
			if isNew || name != labels[labelKey(key)] {
				p.setLabel(key, name)
				changed, labels[labelKey(key)] = append(changed, key), name
			}
		}
		if added = describe(path, changed, keys, labels); len(added) == 0 {
			return "", nil
		}
		return p.seal(p.roots, p.cipher)
	})
	if err == nil {
		seenIn(path).with(wanted...).save(path)
	}
	return added, err
}

// admit wraps the data key for a recipient, unless they are known to have it.
func (p *plain) admit(path string, key masterKey, seen seenSet) (isNew bool, err error) {
	group := p.recipients()
	i := indexOf(group, recipientID(key))
	switch {
	case i >= 0 && seen.has(key) && !isBorrowed(group, i):
		return false, nil
	case len(p.meta.KeyGroups) > 1:
		err := errors.New("this store splits its key among key groups, and sec cannot tell which group is meant")
		return false, hint.With(err,
			"add the key to its group in .sops.yaml, then run: sops updatekeys %s", hint.Quote(path))
	case i >= 0:
		group[i] = key // the line may have been put there by hand, with no data key in it
	case len(group) >= maxRecipients:
		return false, fmt.Errorf("a store can have at most %d recipients", maxRecipients)
	default:
		group = append(group, key)
	}
	seen.with(key)
	p.meta.KeyGroups[0], p.written = group, nil
	return true, wrap(key, p.cipher.key)
}

// isBorrowed reports whether an entry's wrapped key is missing, or a copy of another's.
func isBorrowed(group sops.KeyGroup, i int) bool {
	wrapped := group[i].EncryptedDataKey()
	return len(wrapped) == 0 || slices.ContainsFunc(group, func(other masterKey) bool {
		return other != group[i] && slices.Equal(other.EncryptedDataKey(), wrapped)
	})
}
