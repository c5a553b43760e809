package doctor

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
	"github.com/sec/sec/store/dotenv"
)

// isTemplate reports whether a file lists the variables that the app beside it needs.
func isTemplate(name string) bool {
	return slices.Contains([]string{
		".env.example", ".env.sample", ".env.template", ".env.dist", ".env.local.example", "example.env", "env.example",
	}, name)
}

// checkTemplate names the secrets in a template that nothing provides. It is a note, as many are optional.
func (e *exam) checkTemplate(path string) {
	listed, err := readDotenv(path)
	if err != nil {
		e.add("template", Note, hint.Of(err), "cannot check %s: %v", hint.Printable(path), hint.Cause(err))
		return
	}
	scope := e.scope
	scope.Dirs = []string{filepath.Dir(path)}
	if scope.Store != "" && !filepath.IsAbs(scope.Store) {
		scope.Store = filepath.Join(e.dir, scope.Store)
	}
	stores, _ := scope.Stores()
	provided := store.NamesIn(stores)
	// The plain files are for development, and stand in for no other environment.
	if scope.Chosen().Env == "" {
		addPlainNames(provided, filepath.Dir(path))
	}
	var missing []string
	for _, entry := range listed {
		if asksForSecret(entry) && !provided[entry.Name] && os.Getenv(entry.Name) == "" {
			provided[entry.Name] = true // so that it is named once
			missing = append(missing, hint.Printable(entry.Name))
		}
	}
	if len(missing) == 0 {
		return
	}
	fix := "store each one that you need: sec put NAME"
	if target, err := scope.Target(); err == nil {
		fix += store.Option(target)
	}
	e.add("template", Note, fix, "%s lists secrets that nothing provides: %s",
		hint.Printable(path), hint.List(missing, len(missing)))
}

func readDotenv(path string) ([]dotenv.Entry, error) {
	file, _, err := files.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return dotenv.Read(file)
}

// addPlainNames adds the names that have a real value in the .env files in dir.
func addPlainNames(names map[string]bool, dir string) {
	for _, file := range []string{".env", ".env.local", ".env.development", ".env.development.local"} {
		entries, _ := readDotenv(filepath.Join(dir, file))
		for _, entry := range entries {
			if entry.Value != "" && secret.Entry(entry.Name, entry.Value, shape.Holds) != secret.StandIn {
				names[entry.Name] = true
			}
		}
	}
}

// asksForSecret reports whether a template's entry keeps the place of a secret.
func asksForSecret(entry dotenv.Entry) bool {
	value := entry.Value
	if value == "" {
		value = "any-w0rd!" // which only its name can make a secret
	}
	class := secret.Entry(entry.Name, value, shape.Holds)
	return class.Secret() || class == secret.StandIn || class == secret.Default
}
