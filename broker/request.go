package broker

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
	"mvdan.cc/sh/v3/syntax"
)

// A Request is a command and the values that it asks for.
type Request struct {
	Argv []string
	// Variables and Files are each NAME or ENV=NAME. ENV is set to the value, or to the path of a file that holds it.
	Variables, Files []string
	// Stdin, unless empty, names the value to feed to the command.
	Stdin string
	// All asks for every value that is safe to set under its own name.
	All bool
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
	// Withheld lists what Request.All left out.
	Withheld []Withheld

	Command proc.Command
}

// Withheld is a name that was not set, and why.
type Withheld struct{ Name, Reason string }

// Grant looks up what r asks for. It fails unless all of that can be handed over.
func (k *Known) Grant(r Request) (*Grant, error) {
	g := &Grant{Command: proc.Command{Argv: r.Argv, Variables: map[string]proc.Secret{}, Files: map[string]proc.Secret{}}}
	g.Command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return holdsPrivateKey(name, value)
	})
	// Named values come first, so that one stored under two names is masked under the one asked for.
	var named []mask.Value
	take := func(name string) (store.Value, error) {
		entry, err := k.lookup(name)
		if err == nil && !entry.Clear {
			named = append(named, mask.Value{Name: entry.Name, Data: entry.Value.Bytes(), Named: true})
		}
		return entry.Value, err
	}
	boundTo := map[string]string{}
	for i, binding := range slices.Concat(r.Variables, r.Files) {
		variable, name, renamed := strings.Cut(binding, "=")
		if !renamed {
			name = variable
		}
		data, err := take(name)
		if err != nil {
			return nil, err
		}
		if !syntax.ValidName(variable) {
			return nil, hint.With(fmt.Errorf("%s needs a variable's name of letters, digits and _", hint.Printable(name)), "give it one, as in -s DB_PASSWORD=%s", hint.Printable(name))
		}
		isFile := i >= len(r.Variables)
		if earlier, ok := boundTo[variable]; ok && (earlier != name || isFile && g.Command.Files[variable] == nil) {
			return nil, fmt.Errorf("the variable %s is asked for twice, with different contents", variable)
		}
		boundTo[variable] = name
		if isFile {
			g.Command.Files[variable] = data
			continue
		}
		if err := fitsVariable(variable, data); err != nil {
			return nil, hint.With(fmt.Errorf("%s cannot go into a variable: %w", name, err), "hand it over with --file %s=%s or --stdin %[2]s", variable, name)
		}
		g.Command.Variables[variable] = data
	}
	if r.Stdin != "" {
		var err error
		if g.Command.Stdin, err = take(r.Stdin); err != nil {
			return nil, err
		}
	}
	if r.All {
		entries, err := k.everything()
		if err != nil {
			return nil, err
		}
		g.addAll(entries, boundTo)
	}
	g.Command.Mask = Mask{Values: append(named, k.Values...)}
	return g, nil
}

// addAll sets each entry under its own name, unless that variable is bound already.
func (g *Grant) addAll(entries []store.Entry, boundTo map[string]string) {
	handed := map[string]bool{}
	for _, name := range boundTo {
		handed[name] = true
	}
	for _, entry := range entries {
		if _, bound := boundTo[entry.Name]; bound {
			continue
		}
		data := entry.Value
		err := fitsVariable(entry.Name, data)
		switch {
		case !syntax.ValidName(entry.Name):
			err = errors.New("it is no variable's name")
		case steers(entry.Name):
			err = errors.New("it steers what programs run or trust")
		case holdsPrivateKey(entry.Name, data.Reveal()):
			err = errors.New("it is an age private key")
		}
		if err == nil {
			g.Command.Variables[entry.Name] = data
		} else if !handed[entry.Name] {
			g.Withheld = append(g.Withheld, Withheld{entry.Name, err.Error()})
		}
	}
}

func fitsVariable(name string, data store.Value) error {
	if strings.IndexByte(data.Reveal(), 0) >= 0 {
		return errors.New("it holds a NUL byte")
	}
	if len(name)+len("=")+len(data.Reveal()) >= proc.MaxVariable {
		return fmt.Errorf("it is past the system's limit of %d KB", proc.MaxVariable>>10)
	}
	return nil
}
