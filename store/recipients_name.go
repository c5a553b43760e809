package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
)

// A recipient's name is an entry of the store, since sops drops what it does not know from its own section,
// and encrypts comments. The entry is in clear where the file's rule allows, so that a list needs no key.
const labelPrefix, labelSuffix, labelDigits = "sec_recipient_", sops.DefaultUnencryptedSuffix, 12

// labelKey returns the key of the entry that names a recipient.
func labelKey(recipient masterKey) string {
	return labelPrefix + digest(recipientID(recipient))[:labelDigits] + labelSuffix
}

func isLabelKey(key string) bool {
	return len(key) == len(labelPrefix)+labelDigits+len(labelSuffix) &&
		strings.HasPrefix(key, labelPrefix) && strings.HasSuffix(key, labelSuffix)
}

// checkLabel does not repeat the name, which may be a key typed in the wrong place.
func checkLabel(name string) error {
	const longest = 64
	switch {
	case startsKey(name), secret.Random(name), len(name) > longest:
		return hint.With(errors.New("that name is too long, or looks like a key"),
			"the name comes first: sec recipients add --name ci KEY")
	case hint.Printable(name) != name, strings.TrimSpace(name) != name, strings.HasPrefix(name, "-"):
		return errors.New("a name is one line of text, and starts with no - or space")
	}
	return nil
}

// labels returns the names that d has, by labelKey.
func (d *document) labels() map[string]string {
	labels := map[string]string{}
	for _, item := range d.roots[0].(sops.TreeBranch) {
		if key, _ := item.Key.(string); isLabelKey(key) {
			if wrapped, ok := item.Value.(sealable); ok {
				item.Value = wrapped.scalar
			}
			if name, _ := item.Value.(string); !isCiphertext(name) {
				labels[key] = hint.Printable(name)
			}
		}
	}
	return labels
}

// setLabel names a recipient in a decrypted document, or with "" takes the name away.
func (d *document) setLabel(recipient masterKey, name string) {
	key := labelKey(recipient)
	// A copy, since an outline points into the old one.
	root := slices.Clone(d.roots[0].(sops.TreeBranch))
	root = slices.DeleteFunc(root, func(item sops.TreeItem) bool { return item.Key == key })
	if name != "" {
		root = append(root, sops.TreeItem{Key: key, Value: name})
	}
	d.roots = append([]any{root}, d.roots[1:]...)
}

// A member is a recipient of some store, and the name that it has there.
type member struct {
	masterKey
	name string
}

// membersOf returns the recipients of those stores that can be parsed, with both sides of a conflict.
func membersOf(stores ...string) (members []member) {
	for _, path := range stores {
		text, _ := readText(path)
		sides, _ := parseSides(text)
		for _, d := range sides {
			_, _ = d.unseal(path, LocalKeys()) // for a file whose rule encrypts the names
			labels := d.labels()
			for _, key := range d.recipients() {
				members = append(members, member{key, labels[labelKey(key)]})
			}
		}
	}
	return members
}

// nameAmong returns the first name that members give a recipient, or "".
func nameAmong(members []member, recipient masterKey) string {
	for _, m := range members {
		if m.name != "" && recipientID(m) == recipientID(recipient) {
			return m.name
		}
	}
	return ""
}
