package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/internal/settings"
)

// CredentialFile reports whether the absolute path is, by its name and place or
// by the settings (which may be nil), where a credential lives: a .env, a private key, ~/.netrc.
func CredentialFile(path string, s *settings.Settings) bool {
	if s != nil && s.SecretPaths.Match(path) {
		return true
	}
	kind := classify(path)
	return kind.certainty >= likely || kind.certainty == possible && inspect(path) == holdsSecret
}

// classify judges a path by the tables alone.
func classify(path string) fileKind {
	path = tableForm(path)
	name := filepath.Base(path)
	if isHarmless(name) {
		return fileKind{}
	}
	for _, kind := range filesByPlace {
		if shell.Among(path, kind.patterns) {
			return kind
		}
	}
	var kind fileKind
	fits := func(kind fileKind) bool { return shell.Among(name, kind.patterns) }
	if i := slices.IndexFunc(filesByName[:], fits); i >= 0 {
		kind = filesByName[i]
	}
	if kind.certainty < likely && namedForSecret(path) {
		return fileKind{form: max(kind.form, formByExtension(name)), certainty: likely}
	}
	return kind
}

// tableForm returns a path as the tables have it: in lower case, and with
// the folders in which programs keep their settings on a Mac as ~/.config.
func tableForm(path string) string {
	path = strings.Replace(strings.ToLower(path), "/library/application support/", "/.config/", 1)
	return strings.Replace(path, "/library/preferences/", "/.config/", 1)
}

// toolFolderDepth is how far below its hidden folder a tool keeps a credential.
const toolFolderDepth = 3

// namedForSecret recognises the files of tools that no table has: a secret's
// name on a note, or on data in a hidden folder, as in ~/.config/acme/token.
func namedForSecret(path string) bool {
	name := strings.TrimPrefix(filepath.Base(path), ".")
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	if extension != "" && !shell.Among(extension, ".txt|.csv|.json|.yaml|.yml|.toml|.ini|.conf") {
		return false
	}
	if !secret.Sounds(stem) && !shell.Among(stem, "secrets|tokens") {
		return false
	}
	if shell.Among(extension, ".txt|.csv") {
		return !shell.Among(stem, "auth|pass|tokens|requirements*")
	}
	folders := strings.Split(filepath.Dir(path), "/")
	return slices.ContainsFunc(folders[max(0, len(folders)-toolFolderDepth):], func(folder string) bool {
		return strings.HasPrefix(folder, ".") && !shell.Among(folder, ".git*|.cache|.worktrees|.venv|.storybook")
	}) && !inFolder(filepath.Dir(path), "bin|worktrees|skills|commands")
}

func isHarmless(name string) bool {
	if shell.Among(filepath.Ext(name), harmlessEndings) {
		return true
	}
	for _, domain := range [...]string{"example.com", "example.org"} { // whose keys are no examples
		name = strings.ReplaceAll(name, domain, "")
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	isKey := shell.Among(name, "*.key|*key.txt|*keys.txt")
	return slices.ContainsFunc(words, func(word string) bool {
		return shell.Among(word, harmlessWords) || !isKey && shell.Among(word, cipherWords)
	})
}

// secretFile reports whether the file at path is to be kept out of sight. If
// onDisk is false it is on another machine or in history, and only its name can tell.
func (j *judge) secretFile(path string, onDisk bool) (form, bool) {
	real := path
	if onDisk = onDisk && shell.Known(path); onDisk {
		real = j.resolve(path)
	}
	kind, ok := j.kinds[path]
	if !ok {
		kind = classify(path)
		j.kinds[path] = kind
	}
	if real != path {
		if target := classify(real); target.certainty > kind.certainty {
			kind = target
		}
	}
	switch {
	case j.Settings.AllowPaths.Match(real):
		return bare, false
	case j.isSecretPath(path) || j.isSecretPath(real):
		if kind.certainty == ordinary {
			kind.form = formByExtension(real)
		}
		return kind.form, true
	case onDisk && j.same(real, j.resolve(os.Getenv("SOPS_AGE_KEY_FILE"))):
		return bare, true
	case kind.certainty == ordinary || !onDisk:
		return kind.form, kind.certainty >= likely
	}
	isSecret, ok := j.inspected[real]
	if !ok {
		isSecret = kind.holdsSecret(real) && !j.isFixture(real)
		j.inspected[real] = isSecret
	}
	return kind.form, isSecret
}

// holdsSecret reports whether a file of this kind is secret, by its content where its name leaves that open.
func (kind fileKind) holdsSecret(path string) bool {
	if kind.certainty == certain {
		return true
	}
	content := inspect(path)
	return content == holdsSecret || content == unseen && kind.certainty == likely
}

// isSecretPath reports whether the settings name a file.
func (j *judge) isSecretPath(path string) bool {
	return len(j.Settings.SecretPaths) > 0 && j.Settings.SecretPaths.Match(j.spelt(path))
}

func formByExtension(path string) form {
	switch filepath.Ext(path) {
	case ".json", ".yaml", ".yml":
		return document
	case ".ini", ".toml", ".conf", ".cfg", ".properties":
		return pairs
	}
	return bare
}

// Open returns the content of a file: a mark, if it is secret or is a pattern that takes in a secret one.
func (j *judge) Open(sh *shell.Shell, path string) string {
	return j.content(path, readSecretFile, !sh.Remote)
}

func (j *judge) content(pattern, rule string, onDisk bool) string {
	for _, path := range candidates(pattern, onDisk) {
		form, isSecret := j.secretFile(path, onDisk)
		guessed := isSecret && path != pattern && !files.Exists(path)
		if guessed && onDisk && j.onlyOrdinaryBelow(pattern) {
			break
		}
		if isSecret {
			return j.emit(j.fileSecret(path, rule, form))
		}
	}
	return shell.Unknown + "\n"
}

// onlyOrdinaryBelow reports whether a pattern, as one of find's, has matches in deeper folders, and no secret one.
func (j *judge) onlyOrdinaryBelow(pattern string) (ordinary bool) {
	isSecret := false
	j.eachBelow(filepath.Dir(pattern), ".git", func(path string, entry os.DirEntry) bool {
		if matchesAny([]string{filepath.Base(pattern)}, entry.Name()) {
			_, isSecret = j.secretFile(path, true)
			ordinary = true
		}
		return !isSecret
	})
	return ordinary && !isSecret && j.visited < maxVisited
}

func (j *judge) fileSecret(path, rule string, form form) exposure {
	if strings.HasPrefix(path, "/proc/") {
		return environmentSecret(dumpEnvironment, "reading "+shown(path))
	}
	s := exposure{what: j.short(path), form: form, path: path}
	s.leak = refusal(rule, "this would print the credentials in "+s.what)
	switch word := j.word(path); {
	case rule == gitShowSecretFile:
		s.leak.Instead = "git log --stat -- " + word
	case form == pairs && (!isEnvFile(path) || hasShapelessSecret(path)):
		s.leak.Instead = "grep -oE '^[A-Za-z0-9_]+ *=' " + word
	case form == pairs, form == document:
		s.leak = s.leak.instead("Read it with the secrets masked, or hand the file to the program that needs it:",
			"sec mask --shapes < "+word)
	default:
		s.leak = s.leak.instead("Hand the file to the program that needs it. To see that it is there:", "ls -l "+word)
	}
	return s
}

// maxMatches bounds how many files of one pattern are looked at.
const maxMatches = 2000

// splitPattern returns the deepest folder on a pattern's way that exists under
// that very name, which may have brackets or a star in it, and the rest.
func splitPattern(pattern string) (folder, rest string) {
	for folder = filepath.Dir(pattern); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if !strings.ContainsAny(folder, "*?[") || files.Exists(folder) {
			break
		}
	}
	rest, _ = filepath.Rel(folder, pattern)
	return folder, rest
}

// candidates returns the files that a name may stand for. A pattern that matches
// nothing here stands for the names that it was probably written for.
func candidates(pattern string, onDisk bool) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	dir, name := filepath.Dir(pattern), filepath.Base(pattern)
	// Each wildcard among the folders multiplies the listing.
	folder, rest := splitPattern(pattern)
	listable := strings.Count(filepath.Dir(rest), "*") <= 1 && !strings.HasPrefix(pattern, "/proc/")
	if onDisk && shell.Known(pattern) && listable {
		all, _ := filepath.Glob(filepath.Join(paths.Literal(folder), rest))
		var matches []string
		for _, match := range all[:min(len(all), maxMatches)] {
			if name[0] == '.' || filepath.Base(match)[0] != '.' {
				matches = append(matches, match)
			}
		}
		if files.Exists(pattern) {
			matches = append(matches, pattern)
		}
		if len(matches) > 0 {
			return matches
		}
	}
	guesses := []string{
		filepath.Join(dir, strings.Replace(name, "*", "x", 1)),
		filepath.Join(dir, strings.Trim(name, "*")),
	}
	if name == "*.pem" {
		guesses = append(guesses, filepath.Join(dir, "key.pem"))
	}
	for _, usual := range [...]string{".env", usualFile(dir)} {
		if matched, _ := filepath.Match(name, usual); matched && (name[0] == '.' || usual != ".env") {
			guesses = append(guesses, filepath.Join(dir, usual))
		}
	}
	return guesses
}

// usualFile returns the name of the credential that a folder is known for, or "".
func usualFile(dir string) string {
	for _, known := range secretFolders {
		if shell.Among(tableForm(dir), known.folders) {
			return known.file
		}
	}
	return ""
}
