package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	sopsage "github.com/getsops/sops/v3/age"
	"github.com/getsops/sops/v3/logging"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// The kinds of failure that callers tell apart, with errors.Is. The errors
// returned name the file and carry a hint.
var (
	// ErrNoStore says that there is no file at the path. It matches fs.ErrNotExist too.
	ErrNoStore = fmt.Errorf("no store: %w", fs.ErrNotExist)
	// ErrNoKey says that this user cannot open the store.
	ErrNoKey = errors.New("no key for this store")
	// ErrDamaged says that the file is no valid store, or fails its MAC.
	ErrDamaged = errors.New("damaged store")
	// ErrConflict says that a git conflict has to be settled first.
	ErrConflict = errors.New("store in conflict")
	// ErrNotFound says that the store has no value of that name.
	ErrNotFound = errors.New("no such name")
)

// A failure is of one of the kinds above, in words of its own.
type failure struct {
	kind error
	text string
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.kind }

func fail(kind error, format string, args ...any) error {
	return failure{kind, fmt.Sprintf(format, args...)}
}

func damaged(path string, why error) error {
	err := fail(ErrDamaged, "%s is damaged: %v", hint.Printable(path), why)
	if mend := hint.Of(why); mend != "" {
		return hint.With(err, "%s", mend)
	}
	if IsUserStore(path) && files.Exists(PreviousPath()) {
		return hint.With(err, "go back to its previous version: cp %s %s", hint.Quote(PreviousPath()), hint.Quote(path))
	}
	if _, ok := paths.Repository(filepath.Dir(path)); !ok {
		return hint.With(err, "restore it from a backup, or move it aside and run `sec init`")
	}
	return hint.With(err, "during a merge, run `sec merge`; otherwise go back to a good version: "+
		"git checkout HEAD -- %s", hint.Quote(path))
}

func inConflict(path string) error {
	return hint.With(fail(ErrConflict, "%s has a git conflict in it", hint.Printable(path)),
		"settle it with: sec merge%s", Option(path))
}

var silenceOnce sync.Once

// contained runs a call into sops or a parser with its logging off, and turns a
// panic into an error. Both can quote plaintext.
func contained(call func() error) (err error) {
	const panicsOnly = 0
	silenceOnce.Do(func() { logging.SetLevel(panicsOnly) })
	defer func() {
		if recover() != nil {
			err = errors.New("it is malformed")
		}
	}()
	return call()
}

// noKey tells a newcomer how to get in.
func (k *Keys) noKey(path string, d *document, detail string) error {
	err := fail(ErrNoKey, "you have no key for %s%s", hint.Printable(path), detail)
	public := k.Public()
	for _, key := range d.recipients() {
		if len(d.meta.KeyGroups) == 1 && slices.Contains(public, recipientID(key)) {
			return hint.With(err,
				"your key is listed but locked: use it in a terminal, or have an age key from `sec init` added")
		}
	}
	switch file, unreadable := os.Getenv(sopsage.SopsAgeKeyFileEnv), unreadableKeyFile(); {
	case unreadable != nil:
		return hint.With(err, "%v; %s", unreadable, hint.Of(unreadable))
	case file != "" && !files.Exists(file) && len(public) == 0:
		return hint.With(err, "%s names no file; for the key itself use %s, or make one with `sec init`",
			sopsage.SopsAgeKeyFileEnv, KeyVariable)
	case os.Getenv(KeyVariable) != "" && len(k.age()) == 0:
		return hint.With(err, "%s is set, but holds no age private key (AGE-SECRET-KEY-1...)", KeyVariable)
	case IsUserStore(path):
		return hint.With(err, "restore your age key to %s from your backup", hint.Printable(KeyPath()))
	case len(public) == 0:
		return hint.With(err, "run `sec init` to make a key and see how to get access; in CI, set %s", KeyVariable)
	}
	return hint.With(err, "ask a teammate to run this and push: sec recipients add %s%s", hint.Quote(public[0]),
		TeammateOption(path))
}

// TeammateOption is Option for someone at the root of a clone that lies elsewhere.
func TeammateOption(path string) string {
	if relative, err := filepath.Rel(paths.Project(filepath.Dir(path)), paths.Resolved(path)); err == nil {
		path = relative
	}
	switch env, _ := EnvironmentOf(path); {
	case path != FileNameFor(env):
		return " --store " + hint.Quote(path)
	case env != "":
		return " --env " + hint.Quote(env)
	}
	return ""
}
