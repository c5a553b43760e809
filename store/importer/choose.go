package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// A choice is an entry to store under name.
type choice struct {
	entry
	name string
}

// choose divides a source's entries, one for each path, into those to take and those to leave.
func choose(src *source, r Request) (chosen []choice, left []Left, err error) {
	entries, isSecret := fold(src.entries, r.SecretName)
	named, err := resolveNames(src, entries, r.Names)
	if err != nil {
		return nil, nil, err
	}
	taken := map[string]entry{}
	for _, e := range entries {
		names, isNamed := named[e.path]
		wanted := isNamed || r.All || len(r.Names) == 0 && isSecret[e.path]
		switch {
		case wanted && e.doubt != nil:
			return nil, nil, fmt.Errorf("%s: %s: %w", src.place(e.line), e.label(), e.doubt)
		case e.doubt != nil:
			left = append(left, Left{e.label(), fmt.Sprintf("line %d: %v", e.line, e.doubt)})
			continue
		case e.value == "" && isNamed:
			return nil, nil, fmt.Errorf("%s: %s is empty", src.place(e.line), e.label())
		case e.value == "":
			left = append(left, Left{e.label(), "empty"})
			continue
		case !wanted:
			left = append(left, Left{Label: e.label()})
			continue
		case !isNamed:
			names = []string{storeName(e.path)}
		}
		for _, name := range names {
			// Names are stored in clear.
			if secret.IsValue(name, shape.Holds) || name == storeName(e.path) && e.label() != hint.Printable(e.path) {
				return nil, nil, hint.With(fmt.Errorf("%s: the name looks like a secret itself", src.place(e.line)), "name the other entries, and store this one with `sec put NAME`")
			}
			if other, ok := taken[name]; !ok {
				taken[name], chosen = e, append(chosen, choice{e, name})
			} else if other.path != e.path {
				return nil, nil, hint.With(fmt.Errorf("%s: %s and %s would both be called %s", src.place(e.line), other.label(), e.label(), name),
					"give one a name of its own: NEW_NAME=%s", e.label())
			}
		}
	}
	return chosen, left, nil
}

// fold keeps the first entry of each path, in doubt if a later one differs, and says which paths look secret.
func fold(all []entry, secretName func(string) bool) (entries []entry, secret map[string]bool) {
	secret = map[string]bool{}
	index := map[string]int{}
	for _, e := range all {
		if e.doubt == nil && (strings.HasPrefix(e.value, "ENC[AES256_GCM,") || strings.HasPrefix(e.value, "encrypted:B")) {
			e.doubt = doubt("the value is still encrypted", "decrypt the file with the tool that encrypted it, and pipe it to `sec import -`")
		}
		secret[e.path] = secret[e.path] || e.isSecret() || secretName != nil && secretName(e.path)
		i, seen := index[e.path]
		if !seen {
			index[e.path], entries = len(entries), append(entries, e)
		} else if first := &entries[i]; first.value != e.value || e.doubt != nil {
			first.doubt = cmp.Or(first.doubt, doubt(fmt.Sprintf("line %d gives the name another value", e.line), "remove the line that is out of date"))
		}
	}
	return entries, secret
}

// resolveNames returns the names to store under, by the path of each entry that was named.
func resolveNames(src *source, entries []entry, wanted []string) (map[string][]string, error) {
	paths := make(map[string]string, 2*len(entries))
	for _, e := range entries {
		paths[storeName(e.path)] = e.path
	}
	var labels []string
	for _, e := range entries {
		paths[e.path], labels = e.path, append(labels, e.label())
	}
	named := map[string][]string{}
	for _, word := range wanted {
		name, asked, renamed := strings.Cut(word, "=")
		if !renamed {
			asked = word
		}
		path, ok := paths[asked]
		if !ok {
			err := fmt.Errorf("%s has no entry %s", src.name, asked)
			if renamed || secret.MayBeValue(asked) || slices.ContainsFunc(entries, func(e entry) bool { return e.value == asked }) {
				err = errors.New(src.name + " has no entry of that name, which is not repeated here as it may be a value")
			}
			if nearest := store.Nearest(asked, labels); nearest != "" {
				return nil, hint.With(err, "did you mean %s?", nearest)
			}
			return nil, hint.With(err, "it has %s", cmp.Or(hint.List(labels, mostListed), "no entries"))
		}
		if !renamed {
			name = storeName(path)
		}
		named[path] = append(named[path], name)
	}
	return named, nil
}

func (e entry) isSecret() bool {
	class := secret.Entry(e.path, e.value, shape.Holds)
	// What is unreadable or masked under a secret's name stops the import, and is not passed over in silence.
	isSpoilt := e.doubt != nil && class != secret.Reference || len(mask.Markers([]byte(e.value))) > 0
	return class.Secret() || isSpoilt && secret.Sounds(e.path)
}
