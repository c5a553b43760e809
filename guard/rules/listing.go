package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/git"
)

// A list of files may go on to rm or sed -i. This file asks the disk which stores and credentials would be on it.

// mayDelete reports whether the line has a program in it that deletes files.
func (j *judge) mayDelete() bool {
	return shell.Any(strings.Fields(j.line), "rm|*/rm|'rm|\"rm|unlink|shred")
}

// listedToDelete returns the stores and .env files that `git ls-files` lists, on a line that may delete them.
func (j *judge) listedToDelete(sh *shell.Shell, args []string) (listed string) {
	if !j.mayDelete() || sh.Remote || !shell.Known(sh.Dir+strings.Join(args, "")) {
		return ""
	}
	for name := range strings.SplitSeq(j.askGit(sh.Dir, slices.Concat([]string{"ls-files", "-z"}, args)...), "\x00") {
		if j.hasStoreName(name) || shell.Among(filepath.Base(name), envFiles) {
			listed += name + "\n"
		}
	}
	return listed
}

// listedBy returns those of the files that [judge.Below] knows which a search of roots
// lists: for having a line that matches, or if wanted is false, for having none.
func (j *judge) listedBy(sh *shell.Shell, s search, roots []string, wanted bool) (listed string) {
	pattern := s.compile()
	if pattern == nil || !s.onDisk || !s.recursive || !sh.OutputIsUsed() {
		return ""
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		folder := sh.Path(root)
		if !shell.Known(folder) {
			continue
		}
		isListed := func(path string) bool {
			if !s.reaches(folder, path) {
				return false
			}
			text, err := readSmall(path)
			return err == nil && slices.ContainsFunc(strings.Split(text, "\n"), pattern.MatchString) == wanted
		}
		for _, path := range j.Below(folder, j.mayDelete(), isListed) {
			if s.ignored || git.IgnoredBy(path) == "" {
				listed += filepath.Join(root, path[len(folder):]) + "\n"
			}
		}
	}
	return listed
}

// reaches reports whether a search of folder looks into the file at path, by its name and those of its folders.
func (s search) reaches(folder, path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	names := strings.Split(strings.TrimPrefix(path[len(folder):], "/"), "/")
	return !slices.ContainsFunc(names, s.skips) && s.includes(filepath.Base(path))
}

// ofTypes narrows a search to ripgrep's types of file. Those that a store can be of are named as their endings are.
func (s search) ofTypes(o shell.Options) search {
	for _, name := range o.Values("-t|--type") {
		s.addGlob("*." + name)
	}
	for _, name := range o.Values("-T|--type-not") {
		s.addGlob("!*." + name)
	}
	return s
}

// gitGrepLists returns what listedBy does for `git grep`, whose operands are folders and patterns.
func (j *judge) gitGrepLists(sh *shell.Shell, args []string) string {
	o := shell.Parse(args, "-e|-f|-A|-B|-C|-m|--max-depth")
	if !o.Has("-l|-L|--name-only|--files-with-matches|--files-without-match") {
		return ""
	}
	patterns, pathspecs := program(o, "-e|-f")
	s := patternSearch(sh, o, patterns)
	s.recursive, s.hidden = true, true
	var roots []string
	for _, spec := range pathspecs {
		if excluded := gitExcluded(spec); excluded != "" {
			s.addGlob("!" + excluded)
		} else if strings.Contains(spec, "*") {
			s.addGlob(spec)
		} else {
			roots = append(roots, spec)
		}
	}
	return j.listedBy(sh, s, roots, !o.Has("-L|--files-without-match"))
}

// gitExcluded returns the pattern that a pathspec leaves out, or "".
func gitExcluded(pathspec string) string {
	if !shell.Among(pathspec, ":!*|:^*|:(exclude*") {
		return ""
	}
	_, afterMagic, _ := strings.Cut(pathspec, ")")
	return cmp.Or(afterMagic, pathspec[len(":!"):])
}
