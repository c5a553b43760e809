package store

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/getsops/sops/v3"
)

// An envelope is a store of one value, under the data key and the recipients of the store that the value came
// from. It keeps a value that only KMS, Vault, a plugin or a passphrase opens from resting under a weaker key.

const envelopeName = "value"

// OpensLocally reports whether the local ones among keys are enough to open s.
func (s *Store) OpensLocally(keys *Keys) bool {
	if !keys.asked {
		return true
	}
	_, err := keys.Unasked().cipherFor(s.Path, s.opened.document)
	return err == nil
}

// Envelope returns v in an envelope, and a digest that is equal for equal values and tells nothing else.
func (s *Store) Envelope(v Value) (envelope Value, digest string, err error) {
	meta := s.opened.meta
	d := &document{
		layout: layout{format: yamlFormat{}},
		meta:   sops.Metadata{KeyGroups: meta.KeyGroups, ShamirThreshold: meta.ShamirThreshold, Version: sopsVersion},
	}
	content := sops.TreeBranch{{Key: envelopeName, Value: sealable{v.Reveal()}}}
	text, err := d.seal([]any{content}, s.opened.cipher.fresh())
	sum := hmac.New(sha256.New, s.opened.cipher.key)
	sum.Write(v.Bytes())
	return valueOf(text), hex.EncodeToString(sum.Sum(nil)), err
}

// OpenEnvelope returns the value in an envelope from the store at path.
func OpenEnvelope(path string, envelope Value, keys *Keys) (Value, error) {
	s, err := Parse(path, envelope.Reveal(), keys)
	if err != nil {
		return Value{}, err
	}
	entry, err := s.Get(envelopeName)
	return entry.Value, err
}

// Lineage is equal for the versions and copies of one store, until its data key is rotated.
func (s *Store) Lineage() string { return digest("lineage " + string(s.opened.cipher.key)) }
