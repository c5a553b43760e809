package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// FileName is the name under which a store is found. An environment's has its name in the middle.
const FileName = namePrefix + nameSuffix

const namePrefix, nameSuffix = "sec", ".sops.yaml"

// FileNameFor returns the name of an environment's store. The default environment is "".
func FileNameFor(env string) string {
	if env == "" {
		return FileName
	}
	return namePrefix + "." + env + nameSuffix
}

// EnvironmentOf undoes FileNameFor. ok is false for a path with any other name.
func EnvironmentOf(path string) (env string, ok bool) {
	name := filepath.Base(path)
	env = strings.TrimPrefix(strings.TrimSuffix(name, nameSuffix), namePrefix)
	env = strings.TrimPrefix(env, ".")
	if name != FileNameFor(env) {
		return "", false
	}
	return env, true
}

// UserPath returns the path of the user's store, whether or not there is one.
func UserPath() string { return paths.ConfigFile(FileName) }

// UserPaths returns the user's stores that exist. There are two if one was made with XDG_CONFIG_HOME and one without.
func UserPaths() (found []string) {
	for _, dir := range paths.Configs() {
		if path := filepath.Join(dir, FileName); files.Exists(path) {
			found = append(found, path)
		}
	}
	return found
}

// PreviousPath returns where the user's store keeps its version before the last write.
func PreviousPath() string { return UserPath() + ".bak" }

// IsUserStore reports whether path leads to the user's store.
func IsUserStore(path string) bool { return path == UserPath() || paths.SameFile(path, UserPath()) }

// BelongsToUser reports whether path leads to any of [UserPaths], and so to no project's store.
func BelongsToUser(path string) bool {
	return slices.ContainsFunc(UserPaths(), func(own string) bool { return paths.SameFile(path, own) })
}

// Find returns an environment's stores from the absolute path dir upward, nearest first. The
// user's store is never among them, nor one in a folder that any user can write.
func Find(dir, env string) (found []string) {
	for _, folder := range paths.Upward(dir) {
		path := filepath.Join(folder, FileNameFor(env))
		if files.Exists(path) && !AnyoneCanWrite(folder) && !paths.SameFile(folder, paths.Config()) {
			found = append(found, path)
		}
	}
	return found
}

// AnyoneCanWrite reports whether another user could have put a file in dir.
func AnyoneCanWrite(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode().Perm()&0o002 != 0
}

// Option returns what a command in a hint needs in order to mean the store at path.
func Option(path string) string {
	if IsUserStore(path) {
		return " --user"
	}
	dir, _ := os.Getwd()
	env, _ := EnvironmentOf(path)
	switch found := Find(dir, env); {
	case len(found) == 0 || found[0] != path:
		return " --store " + hint.Quote(path)
	case env != "":
		return " --env " + hint.Quote(env)
	}
	return ""
}

// CreateUsers makes the user's store if they have an age key and no store yet.
func CreateUsers(keys *Keys) error {
	public := keys.publicAge()
	if len(public) == 0 || files.Exists(UserPath()) {
		return nil
	}
	_, err := Create(UserPath(), public[0])
	return err
}
