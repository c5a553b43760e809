package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A list of files may go on to rm, cat or sed -i. This file says which stores and credentials would be on it.

// maxFileList is the length of the longest input that is taken for a list of files.
const maxFileList = 16 << 10

// secretFileNames returns the lines of the input that name a store or a secret file, which
// `find -name .env | head | xargs cat` goes on to read. keeps, unless nil, says which get through.
func (j *judge) secretFileNames(c *shell.Command, keeps func(name string) bool) (kept string) {
	list := c.Stdin()
	if len(list) > maxFileList || shell.HasSecret(list) {
		return ""
	}
	for name := range strings.SplitSeq(list, "\n") {
		matters := j.hasStoreName(name) || classify(c.Path(strings.Trim(name, "*"))).certainty >= likely
		if matters && (keeps == nil || keeps(name)) {
			kept += name + "\n"
		}
	}
	return kept
}

// mayHoldValues reports whether a file has the name of a store or of a credential.
func mayHoldValues(path string) bool {
	return strings.Contains(path, sopsInfix) || classify(path).certainty != ordinary
}

// gitLists returns the names that `git ls-files` gives, of the files that may hold values.
func (j *judge) gitLists(sh *shell.Shell, args ...string) []string {
	if sh.Remote || !shell.Known(sh.Dir+strings.Join(args, "")) {
		return nil
	}
	names := strings.Split(j.askGit(sh.Dir, append([]string{"ls-files", "-z"}, args...)...), "\x00")
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || !mayHoldValues(sh.Path(name)) })
}

func asList(names []string) string { return strings.Join(append(names, ""), "\n") }

// having returns a test for the files that grep -l lists, or unless wanted, grep -L. It is false where it cannot tell.
func having(test lineTest, o shell.Options, wanted bool) func(path string) bool {
	pattern, inverted := test.compile(), o.Has(invertFlags)
	passes := func(line string) bool { return pattern.MatchString(line) != inverted }
	return func(path string) bool {
		if pattern == nil {
			return false
		}
		text, err := readSmall(path)
		return err == nil && hasLine(text, passes) == wanted
	}
}

// unreadSecretFiles returns those of the files that may be secret, and of which [having] cannot tell.
func unreadSecretFiles(c *shell.Command, test lineTest, names []string) []string {
	secret := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return classify(c.Path(name)).certainty == ordinary
	})
	if len(secret) == 0 || c.Remote || test.compile() == nil {
		return secret
	}
	return slices.DeleteFunc(secret, func(name string) bool {
		_, err := readSmall(c.Path(name))
		return err == nil
	})
}

// gitGrepLists returns the list that `git grep` prints, if it prints one.
func (j *judge) gitGrepLists(sh *shell.Shell, args []string) string {
	o := shell.Parse(args, gitGrepFlags)
	without := o.Has("-L|--files-without-match")
	if !without && !o.Has("-l|--name-only|--files-with-matches") || !sh.OutputIsUsed() {
		return ""
	}
	patterns, pathspecs := program(o, "-e|-f")
	isListed := having(grepTest("git", o, patterns), o, !without)
	tracked := j.gitLists(sh, append([]string{"--"}, pathspecs...)...)
	return asList(slices.DeleteFunc(tracked, func(name string) bool { return !isListed(sh.Path(name)) }))
}

// grepLists returns the list that a search of files and folders prints.
func (j *judge) grepLists(c *shell.Command, o shell.Options, s search, roots []string, is func(string) bool) string {
	if !s.onDisk || !c.OutputIsUsed() {
		return ""
	}
	if len(roots) == 0 && s.recursive {
		roots = []string{"."}
	}
	var listed []string
	globs := s.withTypes(o)
	isTaken := func(path string) bool { return globs.admit(c.Dir, path) && is(path) }
	for _, root := range roots {
		for _, path := range candidates(c.Path(root), true) {
			var found []string
			if s.recursive && isFolder(j.resolve(path)) {
				found = j.searchedBelow(path, s, isTaken)
			} else if mayHoldValues(path) && (isTaken(path) || isRipgrep(c) && is(path)) {
				found = []string{path}
			}
			for _, file := range found {
				listed = append(listed, spelling(c.Dir, root, file))
			}
		}
	}
	return asList(listed)
}

// spelling returns the name that a search of root in dir gives the file at path, which a later grep may go by.
func spelling(dir, root, path string) string {
	relative, err := filepath.Rel(dir, path)
	switch {
	case filepath.IsAbs(root), err != nil:
		return path
	case shell.Among(root, ".|./*"):
		return "./" + relative
	}
	return relative
}

// searchedBelow returns the stores and credentials in a folder that a search looks into, and that pass a test.
func (j *judge) searchedBelow(folder string, s search, is func(string) bool) []string {
	found := j.Below(folder, true, func(path string) bool {
		isHidden := strings.Contains(path[len(folder):], "/.")
		return (s.hidden || !isHidden) && !isFolder(path) && is(path)
	})
	if s.ignored || len(found) == 0 {
		return found
	}
	ask := append([]string{"-c", "core.quotePath=false", "check-ignore", "--"}, found...)
	ignored := strings.Split(j.askGit(folder, ask...), "\n")
	return slices.DeleteFunc(found, func(path string) bool { return slices.Contains(ignored, path) })
}
