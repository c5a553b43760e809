package store

import (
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
	Key  string `json:"key"`  // safe to print
	Kind string `json:"kind"` // as sops calls it: age (SSH keys too), pgp, kms, hc_vault and so on
	Own  bool   `json:"own"`  // one of this user's age or SSH keys
	Seen bool   `json:"seen"` // own, or known to this machine in this store
}

// An Approver is shown everyone who is about to be given a data key, and stops that by returning an error.
type Approver func([]Recipient) error

func (d *document) recipients() sops.KeyGroup { return slices.Concat(d.meta.KeyGroups...) }

func describe(path string, group sops.KeyGroup, keys *Keys) []Recipient {
	seen, own := seenIn(path), keys.Public()
	recipients := make([]Recipient, len(group))
	for i, key := range group {
		isOwn := slices.Contains(own, recipientID(key))
		recipients[i] = Recipient{hint.Printable(key.ToString()), key.TypeToIdentifier(), isOwn, isOwn || seen.has(key)}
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
	return describe(path, d.recipients(), LocalKeys()), nil
}

// AddRecipients gives the data key to age or SSH public keys, each spelled out or
// in a file, and returns those that did not have it.
func AddRecipients(path string, keys *Keys, words []string) (added []string, err error) {
	wanted, err := parsePublicKeys(words)
	if err != nil {
		return nil, err
	}
	err = rewrite(path, keys, func(p *plain) (string, error) {
		if len(p.meta.KeyGroups) > 1 {
			err := errors.New("this store splits its key among key groups, and sec cannot tell which group is meant")
			return "", hint.With(err,
				"add the key to its group in .sops.yaml, then run: sops updatekeys %s", hint.Quote(path))
		}
		meet(path, p.document)
		group, seen := p.meta.KeyGroups[0], seenIn(path)
		for _, key := range wanted {
			i := indexOf(group, recipientID(key))
			if i >= 0 && seen.has(key) && !isBorrowed(group, i) {
				continue
			}
			if err := wrap(key, p.cipher.key); err != nil {
				return "", err
			}
			if i >= 0 {
				group[i] = key // the line may have been put there by hand, with no data key in it
			} else {
				group = append(group, key)
			}
			seen.with(key)
			added = append(added, hint.Printable(key.ToString()))
		}
		if len(added) == 0 {
			return "", nil
		}
		if len(group) > maxRecipients {
			return "", fmt.Errorf("a store can have at most %d recipients", maxRecipients)
		}
		p.meta.KeyGroups[0], p.written = group, nil
		return p.seal(p.roots, p.cipher)
	})
	if err == nil {
		seenIn(path).with(wanted...).save(path)
	}
	return added, err
}

// isBorrowed reports whether an entry's wrapped key is missing, or a copy of another's.
func isBorrowed(group sops.KeyGroup, i int) bool {
	wrapped := group[i].EncryptedDataKey()
	return len(wrapped) == 0 || slices.ContainsFunc(group, func(other masterKey) bool {
		return other != group[i] && slices.Equal(other.EncryptedDataKey(), wrapped)
	})
}

// RemoveRecipients takes out recipients, named as for AddRecipients or as
// Recipients lists them, and rotates the data key. It returns the names of the
// values that they could read, and still can in git's history.
func RemoveRecipients(path string, keys *Keys, words []string, approve Approver) (exposed []string, err error) {
	var before, remaining sops.KeyGroup
	err = rewrite(path, keys, func(p *plain) (string, error) {
		before = p.recipients()
		if err := p.dropRecipients(words); err != nil {
			return "", err
		}
		if err := checkAccess(path, p.document, keys); err != nil {
			return "", err
		}
		remaining = p.recipients()
		if err := approve(describe(path, remaining, keys)); err != nil {
			return "", err
		}
		c, err := p.newDataKey()
		if err != nil {
			return "", err
		}
		// Again, since an entry under the wrong label may have let the user in before.
		if err := checkAccess(path, p.document, keys); err != nil {
			return "", err
		}
		for _, e := range p.entries() {
			if !e.Clear {
				exposed = append(exposed, e.Name)
			}
		}
		return p.seal(p.roots, c)
	})
	if err != nil {
		return nil, err
	}
	// Whoever was added on another branch stays seen.
	seenIn(path).without(before...).with(remaining...).save(path)
	return exposed, nil
}

func (d *document) dropRecipients(words []string) error {
	var ids, others []string
	for _, word := range words {
		isListedAs := func(key masterKey) bool { return hint.Printable(key.ToString()) == word }
		if i := slices.IndexFunc(d.recipients(), isListedAs); i >= 0 {
			ids = append(ids, recipientID(d.recipients()[i]))
		} else {
			others = append(others, word)
		}
	}
	if len(others) > 0 {
		parsed, err := parsePublicKeys(others)
		if err != nil {
			return err
		}
		for _, key := range parsed {
			if indexOf(d.recipients(), recipientID(key)) < 0 {
				return hint.With(fmt.Errorf("%s is not a recipient", hint.Printable(recipientID(key))),
					"`sec recipients ls` lists them")
			}
			ids = append(ids, recipientID(key))
		}
	}
	leaves := func(key masterKey) bool { return slices.Contains(ids, recipientID(key)) }
	for i, group := range d.meta.KeyGroups {
		d.meta.KeyGroups[i] = slices.DeleteFunc(group, leaves)
		if len(d.meta.KeyGroups) > 1 && len(d.meta.KeyGroups[i]) == 0 {
			return hint.With(errors.New("that would leave a key group empty"),
				"change the groups in .sops.yaml, then run `sops updatekeys` and `sops rotate -i`")
		}
	}
	return nil
}

func checkAccess(path string, d *document, keys *Keys) error {
	if _, err := keys.cipherFor(path, d); err != nil {
		return hint.With(errors.New("that is your own last key to this store, so nothing was changed"),
			"add another key of yours first, or have a teammate remove this one")
	}
	return nil
}
