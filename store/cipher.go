package store

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/getsops/sops/v3"
	sopsaes "github.com/getsops/sops/v3/aes"
)

const (
	ciphertextPrefix = "ENC[AES256_GCM,data:"
	dataKeySize      = 32
	nonceSize        = 32
)

var errUndecryptable = errors.New("a value in it does not decrypt")

func isCiphertext(text string) bool {
	return strings.HasPrefix(text, ciphertextPrefix) && strings.HasSuffix(text, "]")
}

// A valueCipher is a sops.Cipher for one data key. It leaves encryption to sops,
// but decrypts by itself: sops runs a regular expression over each value and
// expands the key anew for it, which is many times the work of decrypting.
type valueCipher struct {
	key     []byte
	gcm     cipher.AEAD
	scratch []byte
	// opened holds what was decrypted, so that a value that has not changed keeps its line in the file.
	opened []openedValue
	reuse  map[plainValue][]string
}

type plainValue struct {
	path   string
	scalar any
}

type openedValue struct {
	plainValue
	ciphertext string
}

func newCipher(key []byte) (*valueCipher, error) {
	block, err := aes.NewCipher(key)
	if err != nil || len(key) != dataKeySize {
		return nil, errors.New("its data key is malformed")
	}
	gcm, err := cipher.NewGCMWithNonceSize(block, nonceSize)
	return &valueCipher{key: key, gcm: gcm}, err
}

// fresh returns a cipher for the same key that has opened nothing.
func (c *valueCipher) fresh() *valueCipher { return &valueCipher{key: c.key, gcm: c.gcm} }

// Decrypt implements sops.Cipher.
func (c *valueCipher) Decrypt(ciphertext string, _ []byte, path string) (any, error) {
	scalar, err := c.open(ciphertext, path)
	if err == nil {
		c.opened = append(c.opened, openedValue{plainValue{path, scalar}, ciphertext})
	}
	return scalar, err
}

func (c *valueCipher) open(ciphertext, path string) (any, error) {
	if ciphertext == "" {
		return "", nil
	}
	if !isCiphertext(ciphertext) {
		return nil, errUndecryptable
	}
	data, rest, _ := strings.Cut(ciphertext[len(ciphertextPrefix):len(ciphertext)-1], ",iv:")
	nonce, rest, _ := strings.Cut(rest, ",tag:")
	tag, kind, _ := strings.Cut(rest, ",type:")
	raw, err := base64.StdEncoding.AppendDecode(c.scratch[:0], []byte(nonce))
	if err != nil || len(raw) != nonceSize {
		return nil, errUndecryptable
	}
	for _, part := range [...]string{data, tag} {
		if raw, err = base64.StdEncoding.AppendDecode(raw, []byte(part)); err != nil {
			return nil, errUndecryptable
		}
	}
	c.scratch = raw
	plain, err := c.gcm.Open(raw[nonceSize:nonceSize], raw[:nonceSize], raw[nonceSize:], []byte(path))
	if err != nil {
		return nil, errUndecryptable
	}
	// The kind is not authenticated, and the parsers' errors quote their input.
	scalar, err := scalarOf(kind, string(plain))
	if err != nil {
		return nil, errUndecryptable
	}
	return scalar, nil
}

func scalarOf(kind, text string) (any, error) {
	switch kind {
	case "str":
		return text, nil
	case "int":
		return strconv.Atoi(text)
	case "float":
		return strconv.ParseFloat(text, 64)
	case "bool":
		return strconv.ParseBool(text)
	case "time":
		return time.Parse(time.RFC3339, text)
	case "comment":
		return sops.Comment{Value: text}, nil
	}
	return nil, errUndecryptable
}

// rewind makes each ciphertext that was opened available to Encrypt, once.
func (c *valueCipher) rewind() {
	c.reuse = make(map[plainValue][]string, len(c.opened))
	for _, value := range c.opened {
		c.reuse[value.plainValue] = append(c.reuse[value.plainValue], value.ciphertext)
	}
}

// Encrypt implements sops.Cipher.
func (c *valueCipher) Encrypt(scalar any, _ []byte, path string) (string, error) {
	if comment, ok := scalar.(sops.Comment); ok {
		scalar = sops.Comment{Value: comment.Value}
	}
	value := plainValue{path, scalar}
	if known := c.reuse[value]; len(known) > 0 {
		c.reuse[value] = known[1:]
		return known[0], nil
	}
	return sopsaes.Cipher{}.Encrypt(scalar, c.key, path)
}
