package rules

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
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
	case err != nil && isFolder(paths.Resolved(path)): // such as a virtualenv called .env
		return holdsNothing
	case err != nil:
		return unseen
	case looksSecret(text) && looksSecret(withoutSamples(path, text)):
		return holdsSecret
	}
	return holdsNothing
}

// readSmall returns the text of a regular file.
func readSmall(path string) (string, error) {
	data, err := files.Read(path, maxInspected)
	return files.Text(data), err
}

// looksSecret is stricter than detection by shape, because it is asked only
// about files whose name already makes a secret likely.
func looksSecret(text string) bool {
	if isSOPS(text) {
		return false
	}
	if strings.Contains(text, "\x00") { // binary cannot be cleared
		return true
	}
	var unjudged []byte // the text less the values that have been cleared
	armoured := false   // within a certificate or a public key, whose lines look random
	for line := range strings.Lines(text) {
		name, value := splitSetting(line)
		class := secret.Entry(name, value, shape.Holds)
		if shell.Among(line, "*-----*PRIVATE KEY*") || !armoured && class.Secret() {
			return true
		}
		if class != secret.Setting && syntax.ValidName(name) && !strings.Contains(value, "-----") {
			unjudged = append(unjudged, strings.Replace(line, value, "", 1)...)
		} else {
			unjudged = append(unjudged, line...)
		}
		armoured = (armoured || strings.Contains(line, "-----BEGIN")) && !strings.Contains(line, "-----END")
	}
	return shape.Holds(unjudged)
}

// isSecretLine is inspect for one line of the file at path.
func isSecretLine(path, line string) bool {
	return looksSecret(line) && looksSecret(withoutSamples(path, line))
}

// hasShapelessSecret reports whether the .env at path has a secret that detection by shape
// would leave, such as a random value under a name that says nothing.
func hasShapelessSecret(path string) bool {
	text, _ := readSmall(path)
	for line := range strings.Lines(text) {
		name, _ := splitSetting(line)
		// The last line of a key can pass for a name with nothing after it.
		isSetting := syntax.ValidName(name) && !shell.Among(strings.TrimSpace(line), `*=|*="|*-----*`)
		if isSetting && !shape.Holds([]byte(line)) && isSecretLine(path, line) {
			return true
		}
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

// setsSecret reports whether sourcing the file at path may put a secret into the named variable.
func setsSecret(path, variable string) bool {
	text, err := readSmall(path)
	for line := range strings.Lines(text) {
		name, value := splitSetting(line)
		if name == variable && (isSecretLine(path, line) || strings.Contains(value, "$")) {
			return true
		}
	}
	return err != nil
}
