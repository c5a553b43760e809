package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/sec/sec/internal/hint"
)

// sopsVersion is the version of the library in go.mod. Its own constant comes with a command line's worth of imports.
const sopsVersion = "3.13.3"

// EnsureKey returns the public key of the user's age key. If they have none it
// makes one, and returns the file that it wrote as well.
func EnsureKey() (public, created string, err error) {
	if found := AllKeys().publicAge(); len(found) > 0 {
		return found[0], "", nil
	}
	if err := unreadableKeyFile(); err != nil {
		return "", "", err
	}
	path := AgeKeyFiles()[0]
	file, err := lockNew(path, 0o700)
	if err != nil {
		return "", "", err
	}
	defer file.unlock()
	if found := LocalKeys().publicAge(); len(found) > 0 {
		return found[0], "", nil // another sec was quicker
	}
	if exists(path) {
		return "", "", hint.With(fmt.Errorf("%s holds no age key that can be read without a passphrase, and is left as it is", hint.Printable(path)),
			"move it aside, or set %s to a new file", sopsage.SopsAgeKeyFileEnv)
	}
	id, public, err := NewKey()
	if err != nil {
		return "", "", err
	}
	return public, path, file.write(id.Reveal(), 0o600)
}

// NewKey returns the text of a new age key file, as age-keygen writes it, and its public key.
func NewKey() (file Value, public string, err error) {
	id, err := age.GenerateX25519Identity()
	if err != nil {
		return Value{}, "", err
	}
	public = id.Recipient().String()
	return valueOf(fmt.Sprintf("# created: %s\n# public key: %s\n%s\n", time.Now().Format(time.RFC3339), public, id)), public, nil
}

// Create makes an empty store at path for one age or SSH public key, unless a file
// is there. As with sops, the ending .json or .env chooses that format over YAML.
func Create(path, public string) (created bool, err error) {
	dirPerm, perm := fs.FileMode(0o755), fs.FileMode(0o644)
	if isUserStore(path) {
		dirPerm, perm = 0o700, 0o600
	}
	file, err := lockNew(path, dirPerm)
	if err != nil {
		return false, err
	}
	defer file.unlock()
	if exists(path) {
		return false, nil
	}
	d := &document{
		layout: layout{format: formatFor(path)},
		meta: sops.Metadata{
			KeyGroups:         []sops.KeyGroup{{&sopsage.MasterKey{Recipient: public}}},
			UnencryptedSuffix: sops.DefaultUnencryptedSuffix,
			Version:           sopsVersion,
		},
	}
	c, err := d.newDataKey()
	if err != nil {
		return false, err
	}
	text, err := d.seal([]any{sops.TreeBranch{}}, c)
	if err != nil {
		return false, err
	}
	seenSet{}.with(d.recipients()...).save(path)
	return true, file.write(text, perm)
}

func formatFor(path string) format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return jsonFormat{"\t"}
	case ".env":
		return dotenvFormat{}
	}
	return yamlFormat{}
}

// lockNew locks a path whose folder may have to be made.
func lockNew(path string, dirPerm fs.FileMode) (*lockedFile, error) {
	if err := os.MkdirAll(filepath.Dir(path), dirPerm); err != nil {
		return nil, fmt.Errorf("cannot make %s: %w", hint.Printable(filepath.Dir(path)), hint.Cause(err))
	}
	return lock(path)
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
		return fmt.Errorf("cannot give the data key to %s, so nothing was changed: %s", hint.Printable(recipient.ToString()), oneLine(err))
	}
	return nil
}
