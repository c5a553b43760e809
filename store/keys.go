package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"filippo.io/age"
	"filippo.io/age/agessh"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// KeyVariable is the environment variable that holds age private keys.
const KeyVariable = sopsage.SopsAgeKeyEnv

// Keys are what a user can open stores with. Each is loaded when first needed.
// They are safe for concurrent use.
type Keys struct {
	// asked says that the user asked for a value, so that sops may prompt, run programs and call servers.
	asked    bool
	ageTexts func() []string
	age, ssh func() []identity
	// unwrapped holds data keys by their wrapped form, so that nobody is prompted twice.
	unwrapped sync.Map
}

type identity struct {
	age.Identity
	public string
}

// Unwrap looks only at the one stanza that sops writes. Each costs a key exchange, and a file could hold any number.
func (id identity) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	return id.Identity.Unwrap(stanzas[:min(1, len(stanzas))])
}

// LocalKeys returns the age and SSH keys that can be used with no network,
// prompt or subprocess. They are for work that runs unasked in any folder.
func LocalKeys() *Keys { return newKeys(false) }

// AllKeys returns every key that sops can use: age, SSH, PGP, KMS and Vault.
// The local ones are tried first.
func AllKeys() *Keys { return newKeys(true) }

func newKeys(asked bool) *Keys {
	k := &Keys{asked: asked}
	k.ageTexts = sync.OnceValue(k.readAgeTexts)
	k.age = sync.OnceValue(k.loadAge)
	k.ssh = sync.OnceValue(k.loadSSH)
	return k
}

// usualConfigFolders are where sops looks with no XDG_CONFIG_HOME: on macOS, and elsewhere.
func usualConfigFolders() (macOS, other string) {
	return filepath.Join(paths.Home(), "Library", "Application Support"), filepath.Join(paths.Home(), ".config")
}

// KeyPath returns the age key file that sops reads with none of its own variables set.
func KeyPath() string {
	config := filepath.Dir(paths.Config())
	if runtime.GOOS == "darwin" && os.Getenv("XDG_CONFIG_HOME") == "" {
		config, _ = usualConfigFolders()
	}
	return filepath.Join(config, sopsage.SopsAgeKeyUserConfigPath)
}

// AgeKeyFiles returns the files in which age private keys are looked for: those that sops reads, whether or
// not they exist, and then any in another usual place. XDG_CONFIG_HOME moves KeyPath, and a
// program started from the Dock or a desktop's menu lacks the variables of the shell that made the key.
func AgeKeyFiles() []string {
	found := withVariable(sopsage.SopsAgeKeyFileEnv, KeyPath())
	macOS, other := usualConfigFolders()
	configs := []string{other, macOS}
	for _, dir := range paths.Configs() {
		configs = append(configs, filepath.Dir(dir))
	}
	for _, config := range configs {
		file := filepath.Join(config, sopsage.SopsAgeKeyUserConfigPath)
		if !slices.Contains(found, file) && files.Exists(file) {
			found = append(found, file)
		}
	}
	return found
}

// SSHKeyFiles returns the same for SSH private keys.
func SSHKeyFiles() []string {
	dir := filepath.Join(paths.Home(), ".ssh")
	ed25519, rsa := filepath.Join(dir, "id_ed25519"), filepath.Join(dir, "id_rsa")
	return withVariable(sopsage.SopsAgeSshPrivateKeyFileEnv, ed25519, rsa)
}

// withVariable puts the file that a variable names, if any, before the usual ones.
func withVariable(variable string, usual ...string) []string {
	if file := os.Getenv(variable); file != "" && !slices.Contains(usual, file) {
		return append([]string{file}, usual...)
	}
	return usual
}

// Private returns the user's age private keys, which are to be masked like any value.
func (k *Keys) Private() []Value {
	var found []Value
	for _, word := range k.ageWords() {
		if strings.HasPrefix(word, "AGE-SECRET-KEY-") {
			found = append(found, valueOf(word))
		}
	}
	return found
}

// Public returns the public keys of the user's age keys, and then of their SSH keys.
func (k *Keys) Public() []string {
	public := k.publicAge()
	for _, id := range k.ssh() {
		public = append(public, id.public)
	}
	return public
}

func (k *Keys) publicAge() (public []string) {
	for _, id := range k.age() {
		public = append(public, id.public)
	}
	// A plugin's key, such as a hardware token's, gives its public key only in a comment.
	for _, text := range k.ageTexts() {
		if !strings.Contains(text, "AGE-PLUGIN-") {
			continue
		}
		for word := range strings.FieldsSeq(text) {
			if strings.HasPrefix(word, "age1") && !slices.Contains(public, word) {
				public = append(public, word)
			}
		}
	}
	return public
}

// readKeyFile returns "" for a file that cannot be read. It waits for a pipe,
// such as <(pass show age), only if the user asked for a value.
func (k *Keys) readKeyFile(path string) string {
	if k.asked {
		content, _ := os.ReadFile(path)
		return string(content)
	}
	text, _ := readText(path)
	return text
}

// unreadableKeyFile explains an age key file that this user may not read, or returns nil.
func unreadableKeyFile() error {
	for _, file := range AgeKeyFiles() {
		if err := unix.Access(file, unix.R_OK); errors.Is(err, os.ErrPermission) && files.Exists(file) {
			return hint.With(fmt.Errorf("cannot read your key file %s: %w", hint.Printable(file), err),
				"make it yours, with mode 600: ls -l %s", hint.Quote(file))
		}
	}
	return nil
}

func (k *Keys) readAgeTexts() []string {
	// A key file pasted into a one-line field has its key after its comments.
	texts := []string{strings.ReplaceAll(os.Getenv(KeyVariable), "AGE-SECRET-KEY-", "\nAGE-SECRET-KEY-")}
	for _, file := range AgeKeyFiles() {
		text, _ := cleanText(k.readKeyFile(file))
		texts = append(texts, text)
	}
	return texts
}

// ageWords returns the distinct words of the key files, outside comments.
func (k *Keys) ageWords() (words []string) {
	for _, text := range k.ageTexts() {
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			for word := range strings.FieldsSeq(line) {
				if strings.HasPrefix(word, "AGE-") && !slices.Contains(words, word) {
					words = append(words, word)
				}
			}
		}
	}
	return words
}

func (k *Keys) loadAge() (found []identity) {
	for _, word := range k.ageWords() {
		parse, _ := parsedKeys.LoadOrStore(word, sync.OnceValue(func() identity { return parseAge(word) }))
		if id := parse.(func() identity)(); id.Identity != nil {
			found = append(found, id)
		}
	}
	return found
}

// parsedKeys spares a process that reads its keys again and again the working out of their public halves.
var parsedKeys sync.Map

// parseAge returns no Identity for a word that is not a private key.
func parseAge(word string) identity {
	if id, err := age.ParseX25519Identity(word); err == nil {
		return identity{id, id.Recipient().String()}
	}
	if id, err := age.ParseHybridIdentity(word); err == nil {
		return identity{id, id.Recipient().String()}
	}
	return identity{}
}

// loadSSH gives a key behind a passphrase no Identity: sops prompts for that one.
func (k *Keys) loadSSH() (found []identity) {
	for _, file := range SSHKeyFiles() {
		pem := []byte(k.readKeyFile(file))
		var public ssh.PublicKey
		signer, err := ssh.ParsePrivateKey(pem)
		if err == nil {
			public = signer.PublicKey()
		} else if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
			public = locked.PublicKey
		}
		if public != nil {
			id := identity{public: sshKeyText(public)}
			if parsed, err := agessh.ParseIdentity(pem); err == nil {
				id.Identity = parsed
			}
			found = append(found, id)
		}
	}
	return found
}

func sshKeyText(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}
