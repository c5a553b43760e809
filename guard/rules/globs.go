package rules

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sec/sec/guard/shell"
)

// fileGlobs are the patterns by which a search picks files.
type fileGlobs struct{ include, exclude []string }

func (g *fileGlobs) addGlob(glob string) {
	if excluded, ok := strings.CutPrefix(glob, "!"); ok {
		g.exclude = append(g.exclude, excluded)
	} else {
		g.include = append(g.include, glob)
	}
}

// withTypes takes ripgrep's types of file for endings, as those are that a store can be of.
func (g fileGlobs) withTypes(o shell.Options) fileGlobs {
	for _, name := range o.Values("-t|--type") {
		g.addGlob("*." + name)
	}
	for _, name := range o.Values("-T|--type-not") {
		g.addGlob("!*." + name)
	}
	return g
}

// byName returns the patterns without their folders, for a search that may run anywhere.
func (g fileGlobs) byName() (names fileGlobs) {
	for _, glob := range g.include {
		names.include = append(names.include, filepath.Base(glob))
	}
	for _, glob := range g.exclude {
		names.exclude = append(names.exclude, filepath.Base(withoutStars("/"+glob)))
	}
	return names
}

// admit reads the patterns as a .gitignore in dir does: one without a folder counts at any depth.
func (g fileGlobs) admit(dir, path string) bool {
	relative, _ := filepath.Rel(dir, path)
	names := func(glob, below string) bool {
		if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/")+below, cmp.Or(relative, path))
	}
	excludes := func(glob string) bool { return names(glob, "") || names(glob, "/**") }
	includes := func(glob string) bool { return names(glob, "") }
	isIncluded := len(g.include) == 0 || slices.ContainsFunc(g.include, includes)
	return isIncluded && !slices.ContainsFunc(g.exclude, excludes)
}
