package broker

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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

	command   Command
	variables map[string][]byte
	files     map[string][]byte
}

// Withheld is a name that was not set, and why.
type Withheld struct{ Name, Reason string }

// Grant looks up what r asks for. It fails unless all of that can be handed over.
func (k *Known) Grant(r Request) (*Grant, error) {
	g := &Grant{command: Command{Argv: r.Argv}, variables: map[string][]byte{}, files: map[string][]byte{}}
	// Named values come first, so that one stored under two names is masked under the one asked for.
	var named []mask.Value
	take := func(name string) ([]byte, error) {
		entry, err := k.lookup(name)
		data := append([]byte{}, entry.Value.Bytes()...)
		if err == nil && !entry.Clear {
			named = append(named, mask.Value{Name: entry.Name, Data: data, Named: true})
		}
		return data, err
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
		if !store.IsVariableName(variable) {
			return nil, hint.With(fmt.Errorf("%s needs a variable's name of letters, digits and _", hint.Printable(name)), "give it one, as in -s DB_PASSWORD=%s", hint.Printable(name))
		}
		isFile := i >= len(r.Variables)
		if earlier, ok := boundTo[variable]; ok && (earlier != name || isFile && g.files[variable] == nil) {
			return nil, fmt.Errorf("the variable %s is asked for twice, with different contents", variable)
		}
		boundTo[variable] = name
		if isFile {
			g.files[variable] = data
			continue
		}
		if err := fitsVariable(variable, data); err != nil {
			return nil, hint.With(fmt.Errorf("%s cannot go into a variable: %w", name, err), "hand it over with --file %s=%s or --stdin %[2]s", variable, name)
		}
		g.variables[variable] = data
	}
	if r.Stdin != "" {
		var err error
		if g.command.Stdin, err = take(r.Stdin); err != nil {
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
	g.command.Mask.Values = append(named, k.Values...)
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
		data := entry.Value.Bytes()
		err := fitsVariable(entry.Name, data)
		switch {
		case !store.IsVariableName(entry.Name):
			err = errors.New("it is no variable's name")
		case steers(entry.Name):
			err = errors.New("it steers what programs run or trust")
		case holdsPrivateKey(entry.Name, string(data)):
			err = errors.New("it is an age private key")
		}
		if err == nil {
			g.variables[entry.Name] = data
		} else if !handed[entry.Name] {
			g.Withheld = append(g.Withheld, Withheld{entry.Name, err.Error()})
		}
	}
}

func fitsVariable(name string, data []byte) error {
	if bytes.IndexByte(data, 0) >= 0 {
		return errors.New("it holds a NUL byte")
	}
	if len(name)+len("=")+len(data) >= maxVariable {
		return fmt.Errorf("it is past the system's limit of %d KB", maxVariable>>10)
	}
	return nil
}

// Run runs the command with its values. Its files are gone when it returns.
func (g *Grant) Run() (Result, error) {
	command := g.command
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		_, isVariable := g.variables[name]
		return isVariable || g.files[name] != nil || holdsPrivateKey(name, value)
	})
	inherited := len(command.Env)
	for name, data := range g.variables {
		command.Env = append(command.Env, name+"="+string(data))
	}
	if len(g.files) > 0 {
		folder, err := newFolder()
		if err != nil {
			return Result{Status: StatusFailed}, err
		}
		defer folder.remove()
		for name, data := range g.files {
			path, err := folder.write(name, data)
			if err != nil {
				return Result{Status: StatusFailed}, err
			}
			command.Env = append(command.Env, name+"="+path)
		}
	}
	slices.Sort(command.Env[inherited:])
	return command.Run()
}
