package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// A store may be read, as it is encrypted, but neither it nor its key may be lost.
const (
	// storeNames are those that sec finds by itself.
	storeNames = "sec.sops.yaml|sec.*.sops.yaml"
	// storeEndings are those that a store of another name may have.
	storeEndings = "*.yaml|*.yml|*.json|*.env|*.sops|*.enc"
)

func (j *judge) hasStoreName(path string) bool { return j.among(filepath.Base(path), storeNames) }

// isStore reports whether the file at path is one of sec's stores, or any SOPS file that could serve as one.
func (j *judge) isStore(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	if j.hasStoreName(path) {
		return true
	}
	if !shell.Among(name, storeEndings) && filepath.Ext(name) != "" {
		return false
	}
	text, err := readSmall(path)
	if err != nil { // it is too large to look into
		return shell.Among(name, "*.sops.*")
	}
	isManifest := strings.Contains("\n"+text, "\napiVersion:")
	return isSOPS(text) && !isManifest
}

func isSOPS(text string) bool {
	return strings.Contains(text, "ENC[AES256_GCM,") && strings.Contains(text, "lastmodified")
}

// A keepsake is a file or a folder of the user's without which stored values are lost.
type keepsake struct{ path, what string }

func (j *judge) keepsakes() []keepsake {
	const key = "the key to the stores"
	found := []keepsake{
		{filepath.Join(filepath.Dir(paths.Config()), "sops/age"), key},
		{filepath.Join(j.home, ".config/sops/age"), key},
		{filepath.Join(j.home, "Library/Application Support/sops/age"), key},
		{paths.Config(), "the user's store"},
		{paths.State(), "sec's memory, which has the values that were replaced or removed"},
	}
	for _, variable := range [...]string{"SOPS_AGE_KEY_FILE", "SOPS_AGE_SSH_PRIVATE_KEY_FILE"} {
		if path := os.Getenv(variable); filepath.IsAbs(path) {
			found = append(found, keepsake{path, key})
		}
	}
	return found
}

// keepsakeIn says which keepsake a path or a pattern takes in, if any. Its own folder
// counts by name alone, and a folder further up only if the keepsake is there.
func (j *judge) keepsakeIn(sh *shell.Shell, path string) string {
	for _, k := range j.keepsakes() {
		places := []string{k.path}
		if !sh.Remote {
			places = append(places, j.resolve(k.path), filepath.Dir(j.resolve(k.path+"/keys.txt")))
		}
		covered := slices.ContainsFunc(places, func(place string) bool { return j.covers(path, place) })
		named := j.among(filepath.Base(path), "sec|sops|age")
		if !covered {
			continue
		}
		if named || !sh.Remote && files.Exists(k.path) {
			return k.what
		}
	}
	return ""
}
