package rules

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
)

// A store may be read, as it is encrypted, but neither it nor its key may be lost.
const (
	// storeNames are those that sec finds by itself.
	storeNames = "sec.sops.yaml|sec.*.sops.yaml"
	// sopsInfix is in those names, and in most others.
	sopsInfix = ".sops."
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

// files returns those of a keepsake's that hold values or keys.
func (k keepsake) files() []string {
	const names = "{keys.txt,sec.sops.yaml,machine.key,memory/*}"
	if info, err := os.Stat(k.path); err == nil && !info.IsDir() {
		return []string{k.path}
	}
	found, _ := doublestar.Glob(os.DirFS(k.path), names)
	for i, name := range found {
		found[i] = filepath.Join(k.path, name)
	}
	return found
}

func (j *judge) keepsakes() []keepsake {
	const key = "the key to the stores"
	found := []keepsake{
		{filepath.Join(j.home, ".config/sops/age"), key},
		{filepath.Join(j.home, "Library/Application Support/sops/age"), key},
	}
	for _, dir := range paths.Configs() {
		beside := filepath.Join(filepath.Dir(dir), "sops/age")
		found = append(found, keepsake{beside, key}, keepsake{dir, "the user's store"})
	}
	for _, dir := range paths.States() {
		found = append(found, keepsake{dir, "sec's memory, which has the values that were replaced or removed"})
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

// trackedStores returns the stores below a folder that git tracks, however many other files lie before them.
func (j *judge) trackedStores(folder string) (found []string) {
	root, ok := paths.Repository(folder)
	if j.gitRuns++; !ok || j.gitRuns > maxGitRuns {
		return nil
	}
	_ = git.EachTracked(root, func(name []byte, _ bool) {
		if !bytes.Contains(name, []byte(sopsInfix)) {
			return
		}
		if path := filepath.Join(root, string(name)); paths.Within(folder, path) && files.Exists(path) {
			found = append(found, path)
		}
	})
	return found
}

// Below returns the stores and keys that a search finds, and the folders
// that hold them. For one that deletes or may lead to an edit, other credentials and the hooks' settings count as well.
func (j *judge) Below(folder string, deletes bool, matches func(path string) bool) (found []string) {
	deletes = deletes || j.gist().editsInPlace
	// onTheWay returns what the search finds from folder down to a file.
	onTheWay := func(file string) (matched []string) {
		for path := file; paths.Within(folder, path); path = filepath.Dir(path) {
			if matches(path) {
				matched = append(matched, path)
			}
			if path == folder {
				break
			}
		}
		return matched
	}
	for _, k := range j.keepsakes() {
		if paths.Within(folder, k.path) || paths.Within(k.path, folder) {
			for _, file := range k.files() {
				found = append(found, onTheWay(file)...)
			}
		}
	}
	for _, guard := range j.guards() {
		isAtRisk := deletes && paths.Within(folder, guard)
		if isAtRisk && files.Exists(guard) && matches(guard) {
			found = append(found, guard)
		}
	}
	addStore := func(file string) {
		if matched := onTheWay(file); matched != nil && !j.isDisposable(file) && j.isStore(file) {
			found = append(found, matched...)
		}
	}
	for _, file := range j.trackedStores(folder) {
		addStore(file)
	}
	// The walk has a bound of its own, so as to leave the judge's for what the search leads to.
	visited := j.visited
	j.visited = j.findVisits
	j.eachBelow(folder, ".git|"+cacheFolders, func(path string, entry os.DirEntry) bool {
		if entry.Type().IsRegular() && shell.Among(entry.Name(), storeEndings) {
			addStore(path)
		}
		if deletes && classify(path).certainty != ordinary && matches(path) {
			found = append(found, path)
		}
		return true
	})
	j.findVisits, j.visited = j.visited, visited
	slices.Sort(found)
	return slices.Compact(found)
}

// deepMatches returns the stores and keys that a pattern takes in through wildcards among its folders, or zsh's **.
func (j *judge) deepMatches(pattern string) []string {
	folder, rest := splitPattern(pattern)
	if strings.Count(filepath.Dir(rest), "*") <= 1 || !shell.Known(pattern) {
		return nil
	}
	pattern = filepath.Join(paths.Literal(folder), rest)
	return j.Below(folder, true, func(path string) bool {
		return doublestar.MatchUnvalidated(pattern, path) && !isFolder(path)
	})
}
