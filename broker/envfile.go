package broker

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
	"github.com/sec/sec/store/dotenv"
)

// addEnvFiles sets the entries of .env files that nothing else has set. A reference in one gets what the command
// gets, so a file cannot reach into a store. It returns the secrets that the files still hold, to be masked.
func (g *Grant) addEnvFiles(paths []string) (secrets []mask.Value, err error) {
	var entries []dotenv.Entry
	var places []string
	for _, path := range paths {
		more, err := readEnvFile(path)
		if err != nil {
			return nil, err
		}
		for _, e := range more {
			entries = append(entries, e)
			places = append(places, fmt.Sprintf("%s, line %d", hint.Printable(path), e.Line))
		}
	}
	set := g.environment()
	filler := dotenv.NewFiller(entries, func(name string) (string, bool) {
		value, ok := set[name]
		return value, ok
	})
	for i, e := range entries {
		if secret.Entry(e.Name, e.Value, shape.Holds).Secret() && syntax.ValidName(e.Name) {
			secrets = append(secrets, mask.Value{Name: store.SafeName(e.Name), Data: []byte(e.Value)})
		}
		if !filler.Stands(i) || g.sets(e.Name) {
			continue
		}
		name := hint.Printable(store.Mention(e.Name, "an entry"))
		entry := store.Entry{Name: e.Name, Value: store.NewValue([]byte(e.Value))}
		if g.known.unfitForAll(entry) == nil {
			value, err := filler.Fill(i)
			if fault, ok := errors.AsType[dotenv.FillError](err); ok {
				return nil, g.explain(fmt.Errorf("%s: %w", places[fault.Index], err))
			}
			entry.Value = store.NewValue([]byte(value))
		}
		if err := g.known.unfitForAll(entry); err != nil {
			g.Notes = append(g.Notes, fmt.Sprintf("--env-file leaves out %s: %v", name, err))
			continue
		}
		if e.IsCommand() {
			g.Notes = append(g.Notes, fmt.Sprintf("%s: %s is set as it stands: sec runs no command", places[i], name))
		}
		g.Command.Variables[e.Name] = entry.Value
	}
	return secrets, nil
}

// readEnvFile waits for a pipe, since the user has named it.
func readEnvFile(path string) ([]dotenv.Entry, error) {
	file, err := os.Open(path)
	var entries []dotenv.Entry
	if err == nil {
		defer file.Close()
		entries, err = dotenv.Read(file)
	} else if strings.ContainsAny(path, "=\n") {
		path = "the --env-file" // as after --env-file "$(cat .env)"
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", hint.Printable(path), hint.Cause(err))
	}
	isCiphertext := func(e dotenv.Entry) bool { return strings.HasPrefix(e.Value, "ENC[AES256_GCM,") }
	if slices.ContainsFunc(entries, isCiphertext) {
		err := fmt.Errorf("%s is encrypted by SOPS", hint.Printable(path))
		return nil, hint.With(err, "use it as a store: --store %s --all", hint.Quote(path))
	}
	return entries, nil
}

// environment returns the variables that the command has so far.
func (g *Grant) environment() map[string]string {
	set := map[string]string{}
	for _, variable := range g.Command.Env {
		// The path of a file is not known yet.
		if name, value, _ := strings.Cut(variable, "="); !g.sets(name) {
			set[name] = value
		}
	}
	for name, value := range g.Command.Variables {
		set[name] = value.Reveal()
	}
	return set
}

// explain adds the way out to an error about a name that nothing sets.
func (g *Grant) explain(err error) error {
	unset, ok := errors.AsType[dotenv.UnsetError](err)
	if !ok {
		return err
	}
	name := store.Mention(unset.Name, "NAME")
	if g.Command.Files[unset.Name] != nil {
		return hint.With(err, "the path that --file gives cannot be filled in: use $%s in the command", name)
	}
	if _, missing := g.known.Lookup(unset.Name); missing == nil {
		return hint.With(err, "a store has it: add -s %s", name)
	}
	return hint.With(err, "set it, or write ${%s:-} for an empty value, or use single quotes if it is text", name)
}
