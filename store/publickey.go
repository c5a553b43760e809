package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/sec/sec/internal/hint"
)

// parsePublicKeys reads the age and SSH public keys in a command's arguments. An
// argument may name a file of keys, and an SSH key may come unquoted as several.
// No error repeats an argument, which may be a private key.
func parsePublicKeys(arguments []string) (sops.KeyGroup, error) {
	var text strings.Builder
	for _, argument := range arguments {
		if content, err := readText(argument); err == nil {
			argument, _ = cleanText(content)
			argument = "\n" + argument + "\n"
		} else if startsKey(argument) {
			argument = "\n" + argument
		}
		text.WriteString(" " + argument)
	}
	if strings.Contains(text.String(), "AGE-SECRET-KEY-") || strings.Contains(text.String(), "PRIVATE KEY") {
		return nil, hint.With(errors.New("that is a private key, which must stay with its owner"),
			"ask for the public key: the age1... line that `sec init` prints, or an SSH .pub file")
	}
	var group sops.KeyGroup
	for line := range strings.Lines(text.String()) {
		line, _, _ = strings.Cut(strings.Join(strings.Fields(line), " "), " #")
		if line == "" || line[0] == '#' {
			continue
		}
		key, err := sopsage.MasterKeyFromRecipient(line)
		if err != nil || hint.Printable(line) != line {
			return nil, errNoPublicKey()
		}
		group = append(group, key)
	}
	if len(group) == 0 {
		return nil, errNoPublicKey()
	}
	return group, nil
}

func startsKey(word string) bool {
	prefixes := []string{"age1", "ssh-", "ecdsa-", "sk-"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func errNoPublicKey() error {
	return hint.With(errors.New("that is not a whole public key of a kind that age takes"),
		"give an age1..., ssh-ed25519 or ssh-rsa public key, or a file that holds one")
}

// recipientID returns the text by which a recipient is compared: an SSH key's comment is no part of it.
func recipientID(key masterKey) string {
	if fields := strings.Fields(key.ToString()); len(fields) > 1 && strings.HasPrefix(fields[0], "ssh-") {
		return fields[0] + " " + fields[1]
	}
	return strings.TrimSpace(key.ToString())
}
