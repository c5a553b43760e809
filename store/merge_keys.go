package store

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/getsops/sops/v3"
	"github.com/sec/sec/internal/hint"
)

// mergeKeys returns the metadata and the data key of a merge. A recipient whom
// either side removed is out, and never holds the data key that is chosen.
func (m *merger) mergeKeys(approve Approver) (*document, *valueCipher, error) {
	lead, other := m.leadFirst()
	d, c := *lead.document, lead.cipher
	sameKey := bytes.Equal(c.key, other.cipher.key)
	if sameKey {
		c.opened = append(c.opened, other.cipher.opened...)
	}
	if rule := other.rule(); rule != d.rule() && m.base.document != nil && rule != m.base.rule() {
		d.meta, d.written = other.meta, nil
		d.meta.KeyGroups, d.meta.ShamirThreshold = lead.meta.KeyGroups, lead.meta.ShamirThreshold
	}
	if sameRecipients(other.document, lead.document) || sameRecipients(other.document, m.base.document) {
		return &d, c, nil
	}
	if len(lead.meta.KeyGroups) > 1 || len(other.meta.KeyGroups) > 1 {
		return nil, nil, hint.With(errors.New("both sides changed the store's key groups or its data key"), mergeByHand)
	}
	if m.base.unreadable {
		return nil, nil, hint.With(errors.New("the sides have different recipients, and no base says why"), mergeByHand)
	}
	inBase := func(key masterKey) bool { return m.base.document != nil && m.base.lists(key) }
	kept := slices.DeleteFunc(lead.recipients(), func(key masterKey) bool { return inBase(key) && !other.lists(key) })
	added := slices.DeleteFunc(other.recipients(), func(key masterKey) bool { return inBase(key) || lead.lists(key) })
	group := slices.Concat(kept, added)
	d.meta.KeyGroups, d.written = []sops.KeyGroup{group}, nil
	switch {
	case len(group) == 0:
		return nil, nil, errors.New("between them, the two sides removed every recipient")
	case len(kept) < len(lead.recipients()):
		// Someone who holds the lead's data key is out.
		if err := m.grant(group, approve); err != nil {
			return nil, nil, err
		}
		c, err := d.newDataKey()
		return &d, c, err
	case !sameKey && len(added) > 0:
		if err := m.grant(added, approve); err != nil {
			return nil, nil, err
		}
		for _, key := range added {
			if err := wrap(key, c.key); err != nil {
				return nil, nil, err
			}
		}
	}
	return &d, c, nil
}

// leadFirst orders the sides. The lead is the one whose data key and sops section the merge starts from.
func (m *merger) leadFirst() (lead, other *plain) {
	switch {
	case m.rotated(m.ours):
		return m.ours, m.theirs
	case m.rotated(m.theirs):
		// Whoever they removed still holds our data key.
		return m.theirs, m.ours
	case sameRecipients(m.base.document, m.ours.document) && !sameRecipients(m.ours.document, m.theirs.document):
		// Only they changed the recipients, so their section serves as it is.
		return m.theirs, m.ours
	}
	return m.ours, m.theirs
}

// grant asks whether group may be given a data key, and remembers the answer.
func (m *merger) grant(group sops.KeyGroup, approve Approver) error {
	labels := m.theirs.labels()
	maps.Copy(labels, m.ours.labels())
	if err := approve(m.path, describe(m.path, group, m.keys, labels)); err != nil {
		return err
	}
	seenIn(m.path).with(group...).save(m.path)
	return nil
}

// rotated takes a side to have rotated unless it is known not to have.
func (m *merger) rotated(side *plain) bool { return !m.base.hadDataKey(side.cipher.key) }

func (d *document) lists(key masterKey) bool {
	return indexOf(d.recipients(), recipientID(key)) >= 0
}

func sameRecipients(a, b *document) bool {
	if a == nil || b == nil || a.meta.ShamirThreshold != b.meta.ShamirThreshold {
		return false
	}
	return slices.EqualFunc(a.meta.KeyGroups, b.meta.KeyGroups, func(a, b sops.KeyGroup) bool {
		return slices.EqualFunc(a, b, func(a, b masterKey) bool { return recipientID(a) == recipientID(b) })
	})
}
