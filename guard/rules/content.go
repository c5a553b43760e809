package rules

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// A finding is what a look into a file shows.
type finding int

const (
	unseen finding = iota // missing, unreadable, or not a file of a size to read
	holdsNothing
	holdsSecret
)

// maxInspected is far more than any file of settings.
const maxInspected = 1 << 20

// HoldsSecret reports whether the file at path has something secret-looking in it.
// A file that cannot be read is taken to.
func HoldsSecret(path string) bool { return inspect(path) != holdsNothing }

func inspect(path string) finding {
	text, err := readSmall(path)
	switch {
	case errors.Is(err, errIsFolder): // such as a virtualenv called .env
		return holdsNothing
	case err != nil:
		return unseen
	case looksSecret(text):
		return holdsSecret
	}
	return holdsNothing
}

var errIsFolder = errors.New("is a folder")

// readSmall does not open a FIFO or a device, which could block.
func readSmall(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", errIsFolder
	case !info.Mode().IsRegular() || info.Size() > maxInspected:
		return "", fs.ErrInvalid
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// looksSecret is stricter than detection by shape, because it is asked only
// about files whose name already makes a secret likely.
func looksSecret(text string) bool {
	if strings.Contains(text, "ENC[AES256_GCM,") && strings.Contains(text, "lastmodified") { // a SOPS file
		return false
	}
	if strings.Contains(text, "\x00") || shape.Holds([]byte(text)) { // binary and UTF-16 cannot be cleared
		return true
	}
	armoured := false // within a certificate or a public key, whose lines look random
	for line := range strings.Lines(text) {
		if strings.Contains(line, "PRIVATE KEY") && strings.Contains(line, "-----") || !armoured && secretSetting(splitSetting(line)) {
			return true
		}
		armoured = (armoured || strings.Contains(line, "-----BEGIN")) && !strings.Contains(line, "-----END")
	}
	return false
}

// splitSetting reads NAME=value or name: value, with what people put round them.
func splitSetting(line string) (name, value string) {
	at := strings.IndexByte(line, '=')
	if colon := strings.Index(line, ": "); at < 0 || colon >= 0 && colon < at {
		at = colon
	}
	if at < 0 {
		return "", strings.TrimSpace(line)
	}
	name = strings.TrimPrefix(strings.Trim(line[:at], "\ufeff \t\"'#-"), "export ")
	value, _, _ = strings.Cut(line[at+1:], " #")
	return name, strings.Trim(value, " \t\r\n\"',")
}

const placeholders = "$*|<*>|{{*|your*|*_here|*-here|xxx*|changeme|change-me|change_me|changethis|replace*me|todo|placeholder|enc[*|op://*|encrypted:*|«*»"

func secretSetting(name, value string) bool {
	if shell.Among(strings.ToLower(value), placeholders) {
		return false
	}
	return looksRandom(value) && !shell.Among(strings.ToLower(name), "*public*|*sha*|*hash*|*_id|*commit*") ||
		secret.Variable(name, value) && !mask.Weak(name, []byte(value))
}

// looksRandom reports whether value is a long run in which letters and digits keep changing places.
func looksRandom(value string) bool {
	changes := 0
	for i, r := range value {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+/=_-", r) {
			return false
		}
		if i > 0 && unicode.IsDigit(r) != unicode.IsDigit(rune(value[i-1])) {
			changes++
		}
	}
	// Resource ids and UUIDs are in one case, and short or full of dashes.
	oneCase := value == strings.ToLower(value) || value == strings.ToUpper(value)
	return len(value) >= 20 && changes >= 6 && (!oneCase || len(value) >= 32 && !strings.Contains(value, "-"))
}

// setsSecret reports whether sourcing the file at path may put a secret into the named variable.
func setsSecret(path, variable string) bool {
	text, err := readSmall(path)
	for line := range strings.Lines(text) {
		if name, value := splitSetting(line); name == variable && (looksSecret(line) || strings.Contains(value, "$")) {
			return true
		}
	}
	return err != nil
}
