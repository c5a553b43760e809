package doctor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// checkStores examines every store of the project, whatever its folder or environment, and the user's.
func (e *exam) checkStores(scope broker.Scope) {
	handing, unchosen := scope.Stores()
	found := slices.Clone(handing)
	for _, path := range append(scope.ProjectStores(), store.UserPath()) {
		if files.Exists(path) && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	e.hasStore = slices.ContainsFunc(found, func(path string) bool { return path != store.UserPath() })
	switch {
	case len(found) == 0:
		e.add("store", Problem, "sec init, or for one that every project sees, sec init --user",
			"there is no store here")
	case unchosen != nil && (scope.Env != "" || !errors.Is(unchosen, store.ErrNoStore)):
		e.addError("store", Problem, unchosen, "")
	case unchosen != nil:
		e.addError("store", Note, unchosen, "")
	}
	if err := scope.CheckMemory(); err != nil {
		e.addError("memory", Problem, err, "")
	}
	for _, path := range found {
		switch s, err := store.Read(path, e.keys); {
		case err == nil:
			e.checkValues(s)
		case errors.Is(err, store.ErrNoKey):
			e.reportLocked(path, slices.Contains(handing, path))
		case errors.Is(err, store.ErrNoStore):
			e.addError("store", Unchecked, err, "correct --store or SEC_STORE")
		default:
			e.addError("store", Problem, err, "restore it from git")
		}
		if path != store.UserPath() {
			e.checkSharing(path)
		}
	}
}

// reportLocked names the values that the hooks, with local keys alone, cannot decrypt.
// That is as it should be for an environment or an app that this user has no part in.
func (e *exam) reportLocked(path string, inUse bool) {
	var names []string
	if s, err := store.List(path); err == nil {
		for _, entry := range s.Entries {
			if !entry.Clear {
				names = append(names, entry.Name)
			}
		}
	}
	fix := "run sec init --user for a key, " +
		"and have someone who can open the store run sec recipients add with its public key"
	if public := e.keys.Public(); len(public) > 0 {
		fix = fmt.Sprintf("have someone who can open it run: sec recipients add %s%s",
			hint.Quote(public[0]), store.TeammateOption(path))
	}
	detail := "the hooks cannot decrypt " + hint.Printable(path) +
		" (they use only age and SSH keys that need no prompt, program or server)"
	if len(names) > 0 {
		detail += ", so they do not mask " + hint.List(names, shown)
	}
	status := Problem
	if !inUse && store.Excludes(path, e.keys) {
		status = Note
	}
	e.add("locked", status, fix, "%s", detail)
}

func (e *exam) checkValues(s *store.Store) {
	path := hint.Printable(s.Path)
	if s.Conflicted {
		e.add("store", Problem, "sec merge", "%s has an unsettled git conflict", path)
	} else {
		e.add("store", OK, "", "%s opens (values: %d)", path, len(s.Entries))
	}
	// Not --generate: whatever checks the old value has to learn the new one.
	strengthen := "give it a long random value where it is issued, and store that with sec put" + store.Option(s.Path)
	var settings []string
	for _, entry := range s.Entries {
		data, secret := entry.Value.Bytes(), secret.Sounds(entry.Name)
		switch {
		case len(data) == 0:
		case entry.Clear && secret:
			e.add("clear", Problem, "rotate it, and store it under a name that the file's SOPS rules encrypt",
				"%s lies unencrypted in %s, and is never masked", entry.Name, path)
		case entry.Clear:
		case !mask.Weak(entry.Name, data):
			e.stored = append(e.stored, mask.Value{Name: entry.Name, Data: data})
		case secret:
			e.add("weak", Problem, strengthen+" "+hint.Quote(entry.Name),
				"%s in %s is weak (short or common), so the hooks and the sweep do not look for it", entry.Name, path)
		default:
			settings = append(settings, entry.Name)
		}
	}
	if len(settings) > 0 {
		e.add("weak", Note, "if one is a secret, "+strengthen+" NAME",
			"the hooks and the sweep do not look for the weak values in %s (short, common or like a setting): %s",
			path, hint.List(settings, shown))
	}
}

// checkServer stands in for the checks of the key and the stores in a box, where having a key is the fault.
func (e *exam) checkServer(server remote.Server) {
	known, err := broker.Load(e.scope)
	if err != nil {
		e.addError("server", Problem, err, "")
		return
	}
	e.hasStore = true
	for _, s := range known.Stores {
		e.add("server", Problem, "keep the key out of the box: no mount of it, and no SOPS_AGE_KEY",
			"a key in here opens %s, so the server protects nothing", hint.Printable(s.Path))
	}
	e.otherwiseOK("server", "the server at "+hint.Printable(server.Address)+" answers, and no key here opens a store")
}
