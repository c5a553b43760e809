package store

import (
	"fmt"
	"io/fs"
	"time"

	"filippo.io/age"
	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/sec/sec/internal/files"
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
	unlock, err := lockNew(path, 0o700)
	if err != nil {
		return "", "", err
	}
	defer unlock()
	if found := LocalKeys().publicAge(); len(found) > 0 {
		return found[0], "", nil // another sec was quicker
	}
	if files.Exists(path) {
		err := fmt.Errorf("%s holds no age key that can be read without a passphrase, and is left as it is",
			hint.Printable(path))
		return "", "", hint.With(err, "move it aside, or set %s to a new file", sopsage.SopsAgeKeyFileEnv)
	}
	id, public, err := NewKey()
	if err != nil {
		return "", "", err
	}
	return public, path, write(path, id.Reveal(), 0o600)
}

// NewKey returns the text of a new age key file, as age-keygen writes it, and its public key.
func NewKey() (file Value, public string, err error) {
	id, err := age.GenerateX25519Identity()
	if err != nil {
		return Value{}, "", err
	}
	public = id.Recipient().String()
	text := fmt.Sprintf("# created: %s\n# public key: %s\n%s\n", time.Now().Format(time.RFC3339), public, id)
	return valueOf(text), public, nil
}

// Create makes an empty store at path for one age or SSH public key, unless a file
// is there. As with sops, the ending .json or .env chooses that format over YAML.
func Create(path, public string) (created bool, err error) {
	dirPerm, perm := fs.FileMode(0o755), fs.FileMode(0o644)
	if IsUserStore(path) {
		dirPerm, perm = 0o700, 0o600
	}
	unlock, err := lockNew(path, dirPerm)
	if err != nil {
		return false, err
	}
	defer unlock()
	if files.Exists(path) {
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
	return true, write(path, text, perm)
}
