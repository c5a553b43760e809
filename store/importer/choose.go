package importer

import (
	"cmp"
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
		byItsLooks := len(r.Names) == 0 && isSecret[e.path]
		wanted := isNamed || r.All || byItsLooks
		switch {
		case e.refers && isNamed:
			return nil, nil, fmt.Errorf("%s: %s: %w", src.place(e.line), e.label(), errReference())
		case e.value == "" && e.doubt == nil && isNamed:
			return nil, nil, fmt.Errorf("%s: %s is empty", src.place(e.line), e.label())
		case wanted && e.doubt != nil && !e.refers:
			return nil, nil, fmt.Errorf("%s: %s: %w", src.place(e.line), e.label(), e.doubt)
		case !wanted, e.refers, e.value == "":
			left = append(left, Left{e.label(), e.whyLeft()})
			continue
		case !isNamed:
			names = []string{storeName(e.path)}
		}
		for _, name := range names {
			other, isTaken := taken[name]
			if err := e.checkName(name, other, isTaken); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", src.place(e.line), err)
			}
			if !isTaken {
				taken[name], chosen = e, append(chosen, choice{e, name})
			}
		}
	}
	return chosen, left, nil
}

func errReference() error {
	return doubt("the value refers to another variable or a command",
		"leave it for `sec run --env-file`, or put it in single quotes if it is meant as it stands")
}

// checkName reports why e cannot be stored under name, which other may have taken.
func (e entry) checkName(name string, other entry, isTaken bool) error {
	isUnprinted := name == storeName(e.path) && e.label() != hint.Printable(e.path)
	switch {
	case isUnprinted || secret.IsValue(name, shape.Holds):
		// Names are stored in clear.
		return doubt("the name looks like a secret itself",
			"name the other entries, and store this one with `sec put NAME`")
	case isTaken && other.path != e.path:
		err := fmt.Errorf("%s and %s would both be called %s", other.label(), e.label(), name)
		return hint.With(err, "give one a name of its own: NEW_NAME=%s", e.label())
	}
	return nil
}

// whyLeft is empty for a plain setting, and for a secret that just was not named.
func (e entry) whyLeft() string {
	switch class := secret.Entry(e.path, e.value, shape.Holds); {
	case e.refers && class.Secret():
		return "a reference with a secret in it: give that a line of its own"
	case e.refers:
		return secret.Reference.String()
	case e.doubt != nil:
		return fmt.Sprintf("line %d: %v", e.line, e.doubt)
	case e.value == "":
		return "empty"
	case class != secret.Setting && !class.Secret():
		return class.String()
	}
	return ""
}

// fold keeps the first entry of each path, in doubt if a later one differs, and says which paths look secret.
func fold(all []entry, secretName func(string) bool) (entries []entry, secret map[string]bool) {
	secret = map[string]bool{}
	index := map[string]int{}
	for _, e := range all {
		if e.doubt == nil && isEncrypted(e.value) {
			e.doubt = doubt("the value is still encrypted",
				"decrypt the file with the tool that encrypted it, and pipe it to `sec import -`")
		}
		if e.isSecret() || secretName != nil && secretName(e.path) {
			secret[e.path] = true
		}
		i, seen := index[e.path]
		if !seen {
			index[e.path], entries = len(entries), append(entries, e)
		} else if first := &entries[i]; first.value != e.value || e.doubt != nil {
			differs := fmt.Sprintf("line %d gives the name another value", e.line)
			first.doubt = cmp.Or(first.doubt, doubt(differs, "remove the line that is out of date"))
			first.refers = first.refers && e.refers
		}
	}
	return entries, secret
}

// isEncrypted knows the ciphertexts of SOPS and of dotenvx.
func isEncrypted(value string) bool {
	return strings.HasPrefix(value, "ENC[AES256_GCM,") || strings.HasPrefix(value, "encrypted:B")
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
			isValue := slices.ContainsFunc(entries, func(e entry) bool { return e.value == asked })
			if renamed || isValue || secret.MayBeValue(asked) {
				err = fmt.Errorf("%s has no entry of that name, which is not repeated here as it may be a value",
					src.name)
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
