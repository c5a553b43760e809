package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
		return nil, k.noKey(path, d, fmt.Sprintf(" (it takes keys from %d groups, and you have %d)", needed, len(shares)))
	}
	if i := slices.IndexFunc(d.recipients(), func(key masterKey) bool { return !isAge(key) }); i >= 0 {
		return nil, k.noKey(path, d, fmt.Sprintf(" (its %s key is tried only when you ask for a value)", d.recipients()[i].TypeToIdentifier()))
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
		return slices.Index(append(slices.Clip(sops.DefaultDecryptionOrder), key.TypeToIdentifier()), key.TypeToIdentifier())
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
	text := strings.Join(strings.Fields(err.Error()), " ")
	return hint.Printable(text[:min(len(text), 300)])
}

// noKey tells a newcomer how to get in.
func (k *Keys) noKey(path string, d *document, detail string) error {
	err := fail(ErrNoKey, "you have no key for %s%s", hint.Printable(path), detail)
	public := k.Public()
	for _, key := range d.recipients() {
		if len(d.meta.KeyGroups) == 1 && slices.Contains(public, recipientID(key)) {
			return hint.With(err, "your key is listed but locked: use it in a terminal, or have an age key from `sec init` added")
		}
	}
	switch file, unreadable := os.Getenv(sopsage.SopsAgeKeyFileEnv), unreadableKeyFile(); {
	case unreadable != nil:
		return hint.With(err, "%v; %s", unreadable, hint.Of(unreadable))
	case file != "" && !exists(file) && len(public) == 0:
		return hint.With(err, "%s names no file; for the key itself use %s, or make one with `sec init`", sopsage.SopsAgeKeyFileEnv, KeyVariable)
	case os.Getenv(KeyVariable) != "" && len(k.age()) == 0:
		return hint.With(err, "%s is set, but holds no age private key (AGE-SECRET-KEY-1...)", KeyVariable)
	case isUserStore(path):
		return hint.With(err, "restore your age key to %s from your backup", hint.Printable(KeyPath()))
	case len(public) == 0:
		return hint.With(err, "run `sec init` to make a key and see how to get access; in CI, set %s", KeyVariable)
	}
	return hint.With(err, "ask a teammate to run this and push: sec recipients add %s%s", hint.Quote(public[0]), teammateOption(path))
}

// teammateOption is Option for someone whose clone lies elsewhere.
func teammateOption(path string) string {
	if filepath.Base(path) == FileName {
		return ""
	}
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
	}
	return " --store " + hint.Quote(path)
}
