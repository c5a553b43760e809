package broker

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// markGivenAway tells each value which of its worded passwords the project's paths give away.
// Masking those hides nothing, and garbles every path and import that has the word in it.
func (k *Known) markGivenAway(values []mask.Value) {
	const longestWithPassword = 4 << 10
	for i, v := range values {
		if v.RandomOnly || len(v.Data) > longestWithPassword || len(k.scope.Dirs) == 0 {
			continue
		}
		for _, word := range v.WordedPasswords() {
			given, asked := k.givenAway[word]
			if !asked {
				given = slices.ContainsFunc(k.scope.Dirs, func(dir string) bool { return k.pathsHave(dir, word) })
				k.givenAway[word] = given
			}
			if given {
				values[i].GivenAway = append(values[i].GivenAway, word)
			}
		}
	}
}

// pathsHave reports whether a word is in the name of the project round dir, or in a path that it has committed.
// An agent's own commits do not count.
func (k *Known) pathsHave(dir, word string) bool {
	// maxTried bounds the calls to git. A staged path does not count, since a slip can name a file after a password.
	const maxTried = 3
	root := paths.Project(dir)
	if secret.HasWord(filepath.Base(root), word) {
		return true
	}
	var tracked []string
	exact := []byte(word)
	lower := bytes.ToLower(exact)
	_ = git.EachTracked(root, func(path []byte, _ bool) {
		mayHave := len(tracked) < maxTried && (bytes.Contains(path, exact) || bytes.Contains(path, lower))
		if mayHave && secret.HasWord(string(path), word) {
			tracked = append(tracked, string(path))
		}
	})
	commit := "HEAD"
	if k.scope.Began != nil && len(tracked) > 0 {
		commit = cmp.Or(k.scope.Began(root), commit)
	}
	return slices.ContainsFunc(tracked, func(path string) bool {
		_, err := git.Output(root, "cat-file", "-e", commit+":"+path)
		return err == nil
	})
}
