package jsonmask

import (
	"bytes"

	"github.com/sec/sec/internal/secret"
)

const (
	// minSecretDigits is the length from which a number may be a secret.
	minSecretDigits = 12
	// minSecretKey is the length from which a key can be told from a field's name by its randomness.
	minSecretKey = 16
	// maxTag is the length of the longest word that counts as a tag.
	maxTag = 20
)

// Blank returns doc with the same structure and none of its text: the first string says text, the
// rest are empty, and long numbers are 0. The values of o.TagKeys stay if they are plain words,
// and keys stay if they are the names of fields.
func Blank(doc []byte, text string, o Options) ([]byte, error) {
	if err := Check(doc); err != nil {
		return nil, err
	}
	var out []byte
	at := 0
	for l := range members(doc) {
		switch {
		case l.isNumber && len(l.text) >= minSecretDigits:
			out, at = append(append(out, doc[at:l.start]...), '0'), l.end
		case l.isKey && !isFieldName(l.text):
			out, at = append(out, doc[at:l.start]...), l.end
		case l.isStringValue() && !o.isTag(l):
			out, at = append(append(out, doc[at:l.start-1]...), quote(text)...), l.end+1
			text = ""
		}
	}
	return append(out, doc[at:]...), nil
}

func (o *Options) isTag(l member) bool {
	isWord := len(l.text) <= maxTag && len(bytes.Trim(l.text, "abcdefghijklmnopqrstuvwxyz_")) == 0
	return isWord && l.hasKeyIn(o.TagKeys)
}

// isFieldName tells a key that is part of a form from one that is data, as in a table by URL or by token.
func isFieldName(key []byte) bool {
	const nameChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-$"
	return len(bytes.Trim(key, nameChars)) == 0 && (len(key) < minSecretKey || !secret.Random(key))
}
