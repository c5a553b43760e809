package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/getsops/sops/v3"
	"github.com/sec/sec/internal/hint"
)

var errMAC = errors.New("its values do not match its MAC, so it was changed without sec or sops")

// A plain is a document whose tree is decrypted.
type plain struct {
	*document
	*outline
	cipher *valueCipher
}

// open parses and decrypts the text of the store at path.
func open(path, text string, keys *Keys) (*plain, error) {
	d, err := parseSettled(path, text)
	if err != nil {
		return nil, err
	}
	return d.unseal(path, keys)
}

// readSettled parses the store at path, which must have no conflict in it.
func readSettled(path string) (*document, error) {
	text, err := readStore(path)
	if err != nil {
		return nil, err
	}
	return parseSettled(path, text)
}

// parseSettled returns the document of a text that has no conflict in it.
func parseSettled(path, text string) (*document, error) {
	sides, err := splitConflict(text)
	if sides != nil {
		return nil, inConflict(path)
	}
	var d *document
	if err == nil {
		d, err = parseDocument(text)
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	return d, nil
}

// unseal decrypts d in place with whichever of keys fits.
func (d *document) unseal(path string, keys *Keys) (*plain, error) {
	c, err := keys.cipherFor(path, d)
	if err != nil {
		return nil, err
	}
	p, err := d.decrypt(c)
	if err != nil {
		return nil, damaged(path, err)
	}
	return p, nil
}

// decrypt decrypts d in place, and checks its MAC.
func (d *document) decrypt(c *valueCipher) (*plain, error) {
	p, sum, err := d.decryptWith(c)
	if err != nil {
		return nil, err
	}
	if want, err := c.open(d.meta.MessageAuthenticationCode, d.modified()); err != nil || want != sum {
		return nil, errMAC
	}
	p.cipher = c
	return p, nil
}

// decryptWith decrypts d in place, and returns the MAC that its values add up to.
func (d *document) decryptWith(c sops.Cipher) (p *plain, sum string, err error) {
	o, err := d.outline()
	if err != nil {
		return nil, "", err
	}
	before := make([]any, len(o.values))
	for i, n := range o.values {
		before[i] = *n.slot
	}
	if contained(func() (err error) { sum, err = d.tree().Decrypt(nil, c); return err }) != nil {
		return nil, "", errUndecryptable
	}
	for i, n := range o.values {
		if text, ok := before[i].(string); ok && *n.slot != text {
			if _, ok := (*n.slot).(sops.Comment); ok {
				return nil, "", errUndecryptable
			}
			*n.slot = sealable{*n.slot}
		}
	}
	// sops forgets where a comment stood as it decrypts it.
	for _, slot := range o.inline {
		*slot = sops.Comment{Value: (*slot).(sops.Comment).Value, Inline: true}
	}
	return &plain{document: d, outline: o}, sum, nil
}

// seal returns the file that holds roots under the keys and the layout of d.
func (d *document) seal(roots []any, c *valueCipher) (string, error) {
	sealed := *d
	sealed.roots = cloneTree(roots).([]any)
	c.rewind()
	sum, err := sealed.encrypt(c)
	if err != nil {
		return "", err
	}
	sealed.meta.LastModified = time.Now().UTC()
	if sealed.meta.MessageAuthenticationCode, err = c.Encrypt(sum, nil, sealed.modified()); err != nil {
		return "", err
	}
	text, err := sealed.text()
	if err != nil {
		return "", err
	}
	// A file that does not read back would lose every value, so none is written untried.
	written, err := parseSettled("", text)
	if err == nil {
		_, err = written.decrypt(c.fresh())
	}
	if err != nil {
		return "", hint.With(errors.New("the changed store would not read back, so it was not written"),
			"make this change with `sops edit`")
	}
	return text, nil
}

// encrypt encrypts d in place and returns its MAC. It fails if the file's rules leave a secret in clear.
func (d *document) encrypt(c sops.Cipher) (sum string, err error) {
	o, err := d.outline()
	if err != nil {
		return "", fmt.Errorf("the store cannot take that: %w", err)
	}
	secrets := make([]any, len(o.values))
	for i, n := range o.values {
		if wrapped, ok := (*n.slot).(sealable); ok {
			*n.slot, secrets[i] = wrapped.scalar, wrapped.scalar
		}
	}
	if contained(func() (err error) { sum, err = d.tree().Encrypt(nil, c); return err }) != nil {
		return "", errors.New("the store cannot be encrypted")
	}
	for i, n := range o.values {
		if text, ok := (*n.slot).(string); secrets[i] != nil && (!ok || secrets[i] == text) {
			return "", hint.With(fmt.Errorf("SOPS would store %s in clear", n.name),
				"choose a name that this file's rule encrypts (%s)", hint.Printable(d.rule()))
		}
	}
	return sum, nil
}

// rule says what the file encrypts, in the words of its sops section.
func (d *document) rule() string {
	m := d.meta
	for _, rule := range [][2]string{
		{"encrypted_suffix", m.EncryptedSuffix},
		{"unencrypted_regex", m.UnencryptedRegex},
		{"encrypted_regex", m.EncryptedRegex},
		{"unencrypted_comment_regex", m.UnencryptedCommentRegex},
		{"encrypted_comment_regex", m.EncryptedCommentRegex},
	} {
		if rule[1] != "" {
			return rule[0] + ": " + rule[1]
		}
	}
	return "unencrypted_suffix: " + m.UnencryptedSuffix
}
