package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// maxEntries ends the walk of a folder that is far too large to be a project.
const maxEntries = 500_000

func (e *exam) project() string { return paths.Project(e.dir) }

func (e *exam) checkFiles() {
	project, home := e.project(), paths.Resolved(paths.Home())
	// From the home folder or above it, only the top is looked at.
	e.walk(project, !paths.Within(project, home))
	if project != home {
		e.walk(paths.Home(), false)
	}
	e.otherwiseOK("files", "no unencrypted secret file in the project or at the top of your home folder")
}

func (e *exam) walk(root string, deep bool) {
	seen := 0
	// The slash makes the walk enter a root that is a symlink.
	root = strings.TrimSuffix(root, "/") + "/"
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case err != nil && path == root:
			e.addError("files", Unchecked, err, "make the folder readable")
		case err != nil:
			e.addError("files", Note, err, "if it is yours, make it readable")
		case seen > maxEntries:
			e.add("files", Unchecked, "run sec doctor in one project",
				"%s has more than %d files", hint.Printable(root), maxEntries)
			return filepath.SkipAll
		case !entry.IsDir():
			e.checkFile(path)
		case path != root && (!deep || holdsNoSecrets(entry.Name())):
			return filepath.SkipDir
		}
		return nil
	})
}

// holdsNoSecrets is for dependencies, and for the made-up keys of tests.
func holdsNoSecrets(folder string) bool {
	return slices.Contains([]string{
		".git", "node_modules", "vendor", "site-packages", ".venv", ".tox", ".terraform", "testdata",
	}, folder)
}

func (e *exam) checkFile(path string) {
	name := filepath.Base(path)
	if isTemplate(name) && paths.Within(e.project(), path) {
		e.checkTemplate(path)
	}
	credential := rules.CredentialFile(path, e.settings)
	// Secrets end up in these two sooner or later, whatever they hold today.
	dotenv := name == ".env" || name == ".env.local"
	mayBeNote := namedLikeSecrets(name) || noteInHome(path)
	if !credential && !dotenv && !mayBeNote {
		return
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || e.isMeantToBeThere(path) {
		return
	}
	text := []byte(readSmall(path))
	if store.IsSOPS(text) {
		return
	}
	// The rules err towards secret, also for a keystore that they cannot read.
	rulesCanTell := credential && len(text) > 0 && !slices.Contains(text, 0)
	holds := len(e.matcher.Find(text)) > 0 || holdsUnstored(path, text, rulesCanTell)
	if holds {
		e.add("files", Problem, e.fileFix(path), "%s holds secrets in plaintext", hint.Printable(path))
		if inHome(path) {
			e.checkMode(path, info.Mode(), "the secret file")
		}
	}
	if holds || dotenv {
		e.checkGit(path)
	}
}

// isMeantToBeThere is for the age key, and for what the user's settings allow.
func (e *exam) isMeantToBeThere(path string) bool {
	isThisFile := func(key string) bool { return paths.SameFile(key, path) }
	return slices.ContainsFunc(store.AgeKeyFiles(), isThisFile) || e.settings.AllowPaths.Match(path)
}

func inHome(path string) bool { return paths.SameFile(filepath.Dir(path), paths.Home()) }

// holdsUnstored leaves a credential file to the rules, so that both say the same of a copy of a template.
func holdsUnstored(path string, text []byte, credential bool) bool {
	if credential {
		return rules.HoldsSecret(path)
	}
	return shape.Holds(text)
}

// namedLikeSecrets is for notes such as api-keys.txt, and not for source such as token.go.
func namedLikeSecrets(name string) bool {
	stem, extension, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	if !slices.Contains([]string{"", "txt", "csv", "json", "yaml", "yml", "toml", "ini", "bak"}, extension) {
		return false
	}
	return stem == "keys" || secret.Sounds(stem) || secret.Sounds(strings.TrimSuffix(stem, "s"))
}

// noteInHome is for a download or a note at the top of the home folder, under any name.
func noteInHome(path string) bool {
	isNote := slices.Contains([]string{".txt", ".csv", ".json"}, filepath.Ext(path))
	return isNote && !strings.HasPrefix(filepath.Base(path), ".") && inHome(path)
}

func (e *exam) fileFix(path string) string {
	name, first, user := filepath.Base(path), "", ""
	if inHome(path) {
		user = " --user"
	} else if !e.hasStore {
		first = "sec init && "
	}
	if strings.HasPrefix(name, ".env") && name != ".envrc" || strings.HasSuffix(name, ".env") {
		return first + "sec import" + user + " --move " + hint.Quote(path) + e.commentFix(path)
	}
	return first + "sec put" + user + " --file " + hint.Quote(path) +
		" NAME, delete the file, and hand it to commands with sec run --file"
}

// commentFix is for an old key that was commented out, which an import leaves where it is.
func (e *exam) commentFix(path string) string {
	for i, line := range strings.Split(readSmall(path), "\n") {
		comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
		if ok && (shape.Holds([]byte(comment)) || len(e.matcher.Find([]byte(comment))) > 0) {
			return fmt.Sprintf(", after deleting the secret in the comment on line %d", i+1)
		}
	}
	return ""
}
