package broker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// A Request is a command and the values that it asks for.
type Request struct {
	Argv []string
	// Variables and Files are each NAME or ENV=NAME. ENV is set to the value, or to the path of a file that holds it.
	Variables, Files []string
	// Stdin, unless empty, names the value to feed to the command.
	Stdin string
	// All asks for every value of the project's that is safe to set under its own name.
	All bool
	// EnvFiles are .env files, whose entries fill in what is left. A later one beats an earlier one.
	EnvFiles []string
}

// Keys returns the keys to load the stores with: all of them only if a value is asked for.
func (r Request) Keys() *store.Keys {
	if r.All || r.Stdin != "" || len(r.Variables)+len(r.Files) > 0 {
		return store.AllKeys()
	}
	return store.LocalKeys()
}

// A Grant is a Request whose values have all been found.
type Grant struct {
	Command proc.Command
	// Notes tell the user where the command does not get what they may expect.
	Notes []string
	// Afterwards are more of those, which [Grant.Run] has found cause for.
	Afterwards []string

	known *Known
	// given is all that the command gets, and named counts the first of those, which it asked for by name.
	given []Found
	named int
	// bound are the values of which it gets a placeholder.
	bound []proxy.Secret
}

// Grant looks up what r asks for. It fails unless all of that can be handed over.
// A value asked for by name beats the caller's variable, which beats Request.All, which beats the files.
func (k *Known) Grant(r Request) (*Grant, error) {
	g := &Grant{known: k}
	g.Command = proc.Command{Argv: r.Argv, Variables: map[string]proc.Secret{}, Files: map[string]proc.Secret{}}
	g.Command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return holdsPrivateKey(name, value)
	})
	if err := g.addNamed(r); err != nil {
		return nil, err
	}
	g.named = len(g.given)
	// Named values come first, so that one stored under two names is masked under the one asked for.
	var named []mask.Value
	for _, found := range g.given {
		if !found.Clear {
			named = append(named, mask.Value{Name: found.Name, Data: found.Value.Bytes(), Named: true})
		}
	}
	if r.All {
		if err := g.addAll(); err != nil {
			return nil, err
		}
	}
	plain, err := g.addEnvFiles(r.EnvFiles)
	if err != nil {
		return nil, err
	}
	k.markGivenAway(named)
	g.Command.Mask = k.maskOf(slices.Concat(named, k.Values, plain))
	k.noteAsked(g.given...)
	g.withhold()
	return g, nil
}

func (g *Grant) addNamed(r Request) error {
	nameIn := map[string]string{}
	for i, pair := range slices.Concat(r.Variables, r.Files) {
		variable, name, renamed := strings.Cut(pair, "=")
		if !renamed {
			name = variable
		}
		value, err := g.take(name)
		if err != nil {
			return err
		}
		if !syntax.ValidName(variable) {
			err := fmt.Errorf("%s needs a variable's name of letters, digits and _", hint.Printable(name))
			return hint.With(err, "give it one, as in -s DB_PASSWORD=%s", hint.Printable(name))
		}
		into := g.Command.Variables
		if i >= len(r.Variables) {
			into = g.Command.Files
		} else if err := fitsVariable(variable, value); err != nil {
			return hint.With(fmt.Errorf("%s cannot go into a variable: %w", name, err),
				"hand it over with --file %s=%s or --stdin %[2]s", variable, name)
		}
		if earlier, ok := nameIn[variable]; ok && (earlier != name || into[variable] == nil) {
			return fmt.Errorf("the variable %s is asked for twice, with different contents", variable)
		}
		nameIn[variable], into[variable] = name, value
	}
	if r.Stdin == "" {
		return nil
	}
	value, err := g.take(r.Stdin)
	g.Command.Stdin = value
	return err
}

// take looks up a value that was asked for by name.
func (g *Grant) take(name string) (store.Value, error) {
	found, err := g.known.Lookup(name)
	if err != nil {
		return store.Value{}, err
	}
	if found.Note != "" && !slices.Contains(g.Notes, found.Note) {
		g.Notes = append(g.Notes, found.Note)
	}
	g.given = append(g.given, found)
	return found.Value, nil
}

// sets reports whether the command gets a value in the variable.
func (g *Grant) sets(variable string) bool {
	return g.Command.Variables[variable] != nil || g.Command.Files[variable] != nil
}

// addAll sets each entry of the project's stores under its own name. The nearest wins.
func (g *Grant) addAll() error {
	k, seen := g.known, map[string]bool{}
	if k.Served() {
		return g.addAllServed()
	}
	nearest, err := k.scope.Target()
	if err != nil {
		return err
	}
	if chosen := k.scope.Chosen(); chosen.passesOverFor(nearest) {
		g.Notes = append(g.Notes, chosen.noStore().Error())
	}
	byName := map[string]bool{}
	for _, found := range g.given {
		byName[found.Name] = true
	}
	for i, path := range k.handing {
		if i > 0 && path == store.UserPath() {
			break // personal tokens are not for every project
		}
		s, err := g.allOf(path)
		if err != nil {
			return err
		}
		for _, entry := range s.Entries {
			if seen[entry.Name] || g.sets(entry.Name) {
				continue
			}
			seen[entry.Name] = true
			if entry.Disputed {
				_, err := s.Get(entry.Name)
				return err
			}
			if err := k.unfitForAll(entry); err == nil {
				if err := g.offer(Found{Entry: entry, Store: s}); err != nil {
					return err
				}
			} else if !byName[entry.Name] {
				g.Notes = append(g.Notes, fmt.Sprintf("--all leaves out %s: %v", entry.Name, err))
			}
		}
	}
	return nil
}

// allOf returns the store at path. Of one that is locked it needs
// nothing, if the command gets each of its names in some other way.
func (g *Grant) allOf(path string) (*store.Store, error) {
	if s := g.known.opened(path); s != nil {
		return s, nil
	}
	listed, err := store.List(path)
	if err != nil {
		return nil, err
	}
	isMissing := func(name string) bool { return !g.sets(name) && os.Getenv(name) == "" }
	if g.known.scope.Chosen().Env != "" || slices.ContainsFunc(listed.Names(), isMissing) {
		return nil, g.known.locked(path)
	}
	return &store.Store{Path: path}, nil
}

// unfitForAll says why only a request by name may set an entry.
func (k *Known) unfitForAll(entry store.Entry) error {
	switch {
	case !syntax.ValidName(entry.Name):
		return errors.New("it is no variable's name")
	case steers(entry.Name, k.scope.Steering):
		return errors.New("it steers what programs run or trust")
	case holdsPrivateKey(entry.Name, entry.Value.Reveal()):
		return errors.New("it is an age private key")
	}
	return fitsVariable(entry.Name, entry.Value)
}

// offer sets a variable, unless the caller has set it on purpose.
func (g *Grant) offer(found Found) error {
	inherited := g.known.behindPlaceholder(os.Getenv(found.Name))
	switch env := g.known.scope.Chosen().Env; {
	case inherited == "", inherited == found.Value.Reveal(), g.known.inAnotherEnvironment(found, inherited):
		g.Command.Variables[found.Name] = found.Value
		g.given = append(g.given, found)
	case env != "":
		// Neither value is safe to guess: the command would run half in one environment, and half in another.
		err := fmt.Errorf("%s is set already, and not to its value in %s, so nothing was run", found.Name, env)
		return hint.With(err, "unset it, or add -s %s for the stored value", found.Name)
	default:
		note := fmt.Sprintf("--all leaves %s as you set it; -s %[1]s gives the stored value", found.Name)
		g.Notes = append(g.Notes, note)
	}
	return nil
}

// inAnotherEnvironment reports whether another environment's store gives the same name that value.
func (k *Known) inAnotherEnvironment(found Found, value string) bool {
	return found.Store != nil && slices.ContainsFunc(k.Stores, func(s *store.Store) bool {
		if filepath.Base(s.Path) == filepath.Base(found.Store.Path) || store.BelongsToUser(s.Path) {
			return false
		}
		entry, err := s.Get(found.Name)
		return err == nil && entry.Value.Reveal() == value
	})
}

func fitsVariable(name string, value store.Value) error {
	if strings.Contains(value.Reveal(), "\x00") {
		return errors.New("it holds a NUL byte")
	}
	if len(name)+len("=")+len(value.Reveal()) >= proc.MaxVariable {
		return fmt.Errorf("it is past the system's limit of %d KB", proc.MaxVariable>>10)
	}
	return nil
}
