package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// FileName is the name under which a store is found.
const FileName = "sec.sops.yaml"

// UserPath returns the path of the user's store, whether or not there is one.
func UserPath() string { return filepath.Join(paths.Config(), FileName) }

// PreviousPath returns where the user's store keeps its version before the last write.
func PreviousPath() string { return UserPath() + ".bak" }

// Find returns the stores from the absolute path dir up to the root of its
// repository, or outside one up to the home folder. The first is the project's.
// The user's store is never among them.
func Find(dir string) []string {
	// As git does, follow the folders as they are and not as a link spells them.
	dir = resolved(dir)
	top, ok := paths.Repository(dir)
	if !ok {
		top = resolved(paths.Home())
	}
	var found []string
	for {
		path := filepath.Join(dir, FileName)
		if exists(path) && !anyoneCanWrite(dir) && !paths.SameFile(dir, paths.Config()) {
			found = append(found, path)
		}
		if dir == top || dir == filepath.Dir(dir) {
			return found
		}
		dir = filepath.Dir(dir)
	}
}

// Project returns the project's store: chosen (the value of --store) if that is
// set, else the nearest from the working directory. With neither it fails with ErrNoStore.
func Project(chosen string) (string, error) {
	if chosen != "" {
		return filepath.Abs(chosen)
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if found := Find(dir); len(found) > 0 {
		return found[0], nil
	}
	if exists(filepath.Join(dir, FileName)) && anyoneCanWrite(dir) {
		return "", hint.With(fail(ErrNoStore, "the %s here is skipped, since any user can write to this folder", FileName), "chmod o-w .")
	}
	return "", hint.With(fail(ErrNoStore, "this project has no store"), "make one with `sec init`, or use your own with --user")
}

// Target returns the store that a command writes to: the user's if user is set, else the project's.
func Target(chosen string, user bool) (string, error) {
	if user {
		return UserPath(), nil
	}
	return Project(chosen)
}

// Writable is Target, but makes the user's store if they have a key and no store yet.
func Writable(chosen string, user bool, keys *Keys) (string, error) {
	if user && !exists(UserPath()) {
		if public := keys.publicAge(); len(public) > 0 {
			_, err := Create(UserPath(), public[0])
			return UserPath(), err
		}
	}
	return Target(chosen, user)
}

// InitPath returns where a store is or should be made. Within a repository that is
// the nearest one, so as not to hide it, or else at the root. Elsewhere it is the working directory.
func InitPath(chosen string, user bool) (string, error) {
	if user || chosen != "" {
		return Target(chosen, user)
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	dir = resolved(dir)
	// A home folder under git is no reason for every project in it to share a store.
	if root, ok := paths.Repository(dir); ok && !paths.SameFile(root, paths.Home()) {
		if found := Find(dir); len(found) > 0 {
			return found[0], nil
		}
		dir = root
	}
	if anyoneCanWrite(dir) {
		return "", hint.With(fmt.Errorf("any user can write to %s, so a store there would not be trusted", hint.Printable(dir)),
			"work in a folder of your own, or run: chmod o-w %s", hint.Quote(dir))
	}
	return filepath.Join(dir, FileName), nil
}

// Search returns the stores in which a name is looked up, in order: the
// project's, then the user's. It leaves out one that is missing, unless it was chosen.
func Search(chosen string) ([]string, error) {
	var found []string
	project, err := Project(chosen)
	if err == nil {
		found = append(found, project)
	} else if !errors.Is(err, ErrNoStore) {
		return nil, err
	}
	if exists(UserPath()) && !isUserStore(project) {
		found = append(found, UserPath())
	}
	if len(found) == 0 {
		return nil, err
	}
	return found, nil
}

// Option returns what a command in a hint needs in order to mean the store at path.
func Option(path string) string {
	if isUserStore(path) {
		return " --user"
	}
	if nearest, err := Project(""); err == nil && nearest == path {
		return ""
	}
	return " --store " + hint.Quote(path)
}

func isUserStore(path string) bool { return path == UserPath() || paths.SameFile(path, UserPath()) }

// anyoneCanWrite reports whether another user could have put a file in dir.
func anyoneCanWrite(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode().Perm()&0o002 != 0
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolved returns path with its links followed, or as it is if that fails.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
