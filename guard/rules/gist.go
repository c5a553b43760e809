package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A gist is what the bare words of a line suggest that it does to files. It tells
// a search what its results may go on to, before the walk has come that far.
type gist struct {
	deletes, editsInPlace bool
	// namedInEdits has the last part of each word in the commands that may edit in place.
	namedInEdits map[string]bool
}

func gistOf(line string) gist {
	g := gist{namedInEdits: map[string]bool{}}
	inFlags := false // of sed or perl
	for command := range strings.SplitSeq(line, "&&") {
		words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) })
		mayEdit := slices.ContainsFunc(words, isInPlaceFlag)
		for _, word := range words {
			inFlags = shell.Among(word, "sed|gsed|perl") || inFlags && strings.HasPrefix(word, "-")
			g.editsInPlace = g.editsInPlace || inFlags && isInPlaceFlag(word)
			g.deletes = g.deletes || shell.Among(filepath.Base(word), shell.Deleters)
			if mayEdit {
				g.namedInEdits[filepath.Base(word)] = true
			}
		}
	}
	return g
}

func isInPlaceFlag(word string) bool {
	return shell.Among(word, "--in-place*|--inplace") || shell.Among(word, "-*i*") && !shell.Among(word, "--*")
}

// isSweptUp reports whether an edit in place comes to a file by a search or a pattern, and does not name it.
func (j *judge) isSweptUp(path string) bool { return !j.gist().namedInEdits[filepath.Base(path)] }
