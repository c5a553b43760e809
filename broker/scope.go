package broker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// The variables that stand in for Scope.Store and Scope.Env.
const (
	StoreVariable = "SEC_STORE"
	EnvVariable   = "SEC_ENV"
)

// A Scope says where one stands, and which stores one has chosen. The zero value is the working directory.
type Scope struct {
	// Dirs are the absolute folders that count as "here", the one to look names up from first. Empty ones are skipped.
	Dirs []string
	// Store is a path, Env an environment's name, and User the user's store. At most
	// one is set. With none, SEC_STORE and SEC_ENV are tried.
	Store, Env string
	User       bool

	// Shapes adds detection by shape to the mask.
	Shapes bool
	// Catch has the memory keep the random values that it finds. See [Known.Flush].
	Catch bool
	// Overwrites says that what is found will be overwritten in files. A server that
	// fails then withholds nothing, and the caller must ask [Known.Unreached] at the end.
	Overwrites bool
	// Public, unless nil, returns the names of those findings that the reader can see anyway, and that are not masked.
	Public func([]shape.Finding) map[string]bool
	// Began, unless nil, returns the commit that was current when the reader began, or "" if that is not known.
	Began func(dir string) string
	// Settings are loaded if nil.
	Settings *settings.Settings
	// Keys open the stores that hand values over. If nil they are the local ones, which
	// is right for all work that runs unasked. Other stores get only the local ones.
	Keys *store.Keys
	// Steering has patterns of further variables that `--all` never sets, such as those that steer an agent.
	Steering []string
	// TempDirs are the temporary folders of an agent's sandbox, where sec may have left records for the memory.
	TempDirs []string
	// Recent, unless nil, spares the work that an earlier Load has done.
	Recent *Recent
}

func (s Scope) dirs() (dirs []string) {
	for _, dir := range s.Dirs {
		if dir != "" {
			dirs = append(dirs, paths.Resolved(dir))
		}
	}
	// In a folder that has been removed, the user's store still applies.
	if dir, err := os.Getwd(); len(dirs) == 0 && err == nil {
		dirs = []string{paths.Resolved(dir)}
	}
	return distinct(dirs)
}

// Chosen returns s with the variables applied, so that a slip in one is as much an error as in an option.
func (s Scope) Chosen() Scope {
	if s.Store == "" && s.Env == "" && !s.User {
		s.Store, s.Env = os.Getenv(StoreVariable), os.Getenv(EnvVariable)
	}
	return s
}

// check refuses a choice that could mean two stores.
func (s Scope) check() error {
	const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	switch {
	case s.Store != "" && s.Env != "":
		return hint.With(errors.New("both a store and an environment are chosen"),
			"give one of --store (%s) and --env (%s)", StoreVariable, EnvVariable)
	case s.User && s.Env != "":
		return hint.With(errors.New("your own store has no environments"), "give one of --user and --env")
	case strings.Trim(s.Env, nameBytes) != "":
		return hint.With(errors.New("that is no environment's name"), "use letters, digits, - and _, as in --env prod")
	}
	return nil
}

// Stores returns the stores in which a name is looked up, in order. It fails with
// store.ErrNoStore if there is none. A store that was chosen by its path need not exist.
func (s Scope) Stores() ([]string, error) {
	s = s.Chosen()
	if err := s.check(); err != nil {
		return nil, err
	}
	if s.User {
		return []string{store.UserPath()}, nil
	}
	found := s.projectStores()
	own := store.UserPath()
	isUsable := s.Env == "" && files.Exists(own) && !store.AnyoneCanWrite(filepath.Dir(own))
	if isUsable && !slices.ContainsFunc(found, store.IsUserStore) {
		found = append(found, own)
	}
	if len(found) == 0 {
		return nil, s.noStore()
	}
	return found, nil
}

func (s Scope) projectStores() (found []string) {
	if filepath.IsAbs(s.Store) {
		return []string{filepath.Clean(s.Store)}
	}
	for _, dir := range s.dirs() {
		if s.Store != "" {
			found = append(found, filepath.Join(dir, s.Store))
		} else {
			found = append(found, store.Find(dir, s.Env)...)
		}
	}
	return distinct(found)
}

// Environments returns, sorted, the environments that have a store from here upward. The default one is "".
func (s Scope) Environments() (envs []string) {
	for _, path := range territoryOf(s.dirs()).onTheWay() {
		if env, _ := store.EnvironmentOf(path); len(s.StoresOf(env)) > 0 {
			envs = append(envs, env)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(envs)))
}

// StoresOf returns the project's stores for an environment, nearest first, whatever s or a variable has chosen.
func (s Scope) StoresOf(env string) []string { return Scope{Dirs: s.Dirs, Env: env}.projectStores() }

// Target returns the store that a command changes: the first of Stores, but the user's only if that was chosen.
func (s Scope) Target() (string, error) {
	found, err := s.Stores()
	if err != nil {
		return "", err
	}
	if s = s.Chosen(); !s.User && len(s.projectStores()) == 0 {
		return "", s.noStore()
	}
	return found[0], nil
}

// Writable is Target, but makes the user's store if that is chosen and missing. It
// does not pass over a store that is not trusted, which is the one that the user means.
func (s Scope) Writable() (string, error) {
	path, err := s.Target()
	switch {
	case err != nil:
		return "", err
	case s.User:
		return path, store.CreateUsers(store.AllKeys())
	case s.Chosen().passesOverFor(path):
		return "", s.Chosen().noStore()
	}
	return path, nil
}

// passesOverFor reports whether a store that is nearer than the one at path is skipped.
func (s Scope) passesOverFor(path string) bool {
	skipped := s.untrusted()
	return len(skipped) > 0 && paths.Within(filepath.Dir(path), skipped[0])
}

// InitPath returns where the chosen store is or should be made. In a repository that is beside the nearest
// store, so as not to hide it, or else at the root. Elsewhere it is in the working directory.
func (s Scope) InitPath() (string, error) {
	if s = s.Chosen(); s.User || s.Store != "" {
		return s.Target()
	}
	if err := s.check(); err != nil {
		return "", err
	}
	dirs := s.dirs()
	if len(dirs) == 0 {
		return "", errors.New("the working directory has been removed")
	}
	dir := paths.Project(dirs[0])
	for _, path := range slices.Concat(store.Find(dirs[0], ""), store.Find(dirs[0], s.Env)) {
		if paths.Within(dir, path) {
			dir = filepath.Dir(path)
		}
	}
	if store.AnyoneCanWrite(dir) {
		err := fmt.Errorf("any user can write to %s, so a store there would not be trusted", hint.Printable(dir))
		return "", hint.With(err, "work in a folder of your own, or run: chmod o-w %s", hint.Quote(dir))
	}
	return filepath.Join(dir, store.FileNameFor(s.Env)), nil
}

// A missingStore is a store.ErrNoStore in other words.
type missingStore string

func (m missingStore) Error() string { return string(m) }
func (missingStore) Unwrap() error   { return store.ErrNoStore }

// noStore says why the project has no store to use here, and where the nearest thing to one is.
func (s Scope) noStore() error {
	name := store.FileNameFor(s.Env)
	if skipped := s.untrusted(); len(skipped) > 0 {
		folder := s.Relative(filepath.Dir(skipped[0]))
		err := missingStore("the " + name + " here is skipped, since any user can write to this folder")
		return hint.With(err, "chmod o-w %s", hint.Quote(folder))
	}
	err := missingStore("this project has no store")
	if s.Env != "" {
		err = missingStore("there is no environment " + store.Mention(s.Env, "of that name") + " here")
	}
	var others []string
	for _, path := range s.ProjectStores() {
		if env, _ := store.EnvironmentOf(path); filepath.Base(path) == name {
			return hint.With(err, "there is one in another folder: cd %s", hint.Quote(s.Relative(filepath.Dir(path))))
		} else if env != "" {
			others = append(others, env)
		}
	}
	switch nearest := store.Nearest(s.Env, others); {
	case s.Env == "" && len(others) > 0:
		return hint.With(err, "choose an environment with --env: %s", hint.Printable(hint.List(distinct(others), 8)))
	case s.Env == "":
		return hint.With(err, "make one with `sec init`, or use your own with --user")
	case nearest != "":
		return hint.With(err, "did you mean --env %s?", hint.Quote(nearest))
	}
	return hint.With(err, "`sec ls --envs` lists them, and `sec init --env NAME` makes one")
}

// untrusted returns the stores that would be looked in, were their folders not open to any user.
func (s Scope) untrusted() (found []string) {
	if s.User || s.Store != "" {
		return nil
	}
	for _, dir := range s.dirs() {
		for _, folder := range paths.Upward(dir) {
			path := filepath.Join(folder, store.FileNameFor(s.Env))
			if files.Exists(path) && store.AnyoneCanWrite(folder) {
				found = append(found, path)
			}
		}
	}
	return found
}

// Relative returns an absolute path as one would write it here.
func (s Scope) Relative(path string) string {
	for _, dir := range s.dirs() {
		if relative, err := filepath.Rel(dir, path); err == nil {
			return relative
		}
	}
	return path
}

// distinct keeps the first of equal texts.
func distinct(texts []string) (kept []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			kept = append(kept, text)
		}
	}
	return kept
}
