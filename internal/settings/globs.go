package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/sec/sec/internal/paths"
)

// Globs is a set of paths, each with all that lies below it.
type Globs []glob

type glob struct{ base, pattern string }

// Match reports whether the set holds the clean, absolute path.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g, func(g glob) bool {
		below := strings.TrimPrefix(strings.TrimPrefix(path, g.base), "/")
		return paths.Within(g.base, path) && doublestar.MatchUnvalidated(g.pattern+"/**", below)
	})
}

// newGlobs reads a pattern as .gitignore does: with no slash it matches at any
// depth below base. With no base, a relative pattern matches anywhere.
func newGlobs(base, pattern string) Globs {
	pattern = strings.TrimSuffix(pattern, "/")
	switch {
	case pattern == "~" || strings.HasPrefix(pattern, "~/"):
		base, pattern = paths.Home(), "."+pattern[1:]
	case filepath.IsAbs(pattern):
		base = "/"
	case base == "":
		base, pattern = "/", filepath.Join("**", pattern)
	case !strings.Contains(pattern, "/"):
		pattern = "**/" + pattern
	}
	fixed, pattern := doublestar.SplitPattern(filepath.Clean(pattern))
	if base = filepath.Join(base, fixed); pattern == "." {
		pattern = "**"
	}
	globs := Globs{{base, pattern}}
	if real := paths.Resolved(base); real != base {
		globs = append(globs, glob{real, pattern})
	}
	return globs
}
