package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/paths"
)

// foldsCase reports whether the disk takes the folder's name in either case, as a Mac's does.
func foldsCase(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		other := strings.ToUpper(name)
		if other == name {
			other = strings.ToLower(name)
		}
		if other != name {
			return paths.SameFile(dir, filepath.Join(filepath.Dir(dir), other))
		}
	}
	return false
}

// fold returns a path, or a pattern for one, in the form in which the disk compares it.
func (j *judge) fold(path string) string {
	if j.caseless() {
		return strings.ToLower(path)
	}
	return path
}

func (j *judge) among(path, choices string) bool { return shell.Among(j.fold(path), j.fold(choices)) }
func (j *judge) within(dir, path string) bool    { return paths.Within(j.fold(dir), j.fold(path)) }
func (j *judge) same(a, b string) bool           { return j.fold(a) == j.fold(b) }

// covers reports whether a path, which may be a pattern, names target or a folder above it.
func (j *judge) covers(pattern, target string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		return j.within(pattern, target)
	}
	have := strings.Split(j.fold(target), "/")
	for i, part := range strings.Split(strings.ReplaceAll(j.fold(pattern), "[!", "[^"), "/") {
		if i == len(have) || strings.HasPrefix(have[i], ".") && !strings.HasPrefix(part, ".") { // * skips hidden names
			return false
		}
		if matched, _ := filepath.Match(part, have[i]); !matched && part != have[i] {
			return false
		}
	}
	return true
}

// spelt returns a path as the disk spells it, for the patterns of the settings to be matched against.
func (j *judge) spelt(path string) string {
	if !j.caseless() || path == filepath.Dir(path) {
		return path
	}
	if j.same(path, j.project) {
		return j.project
	}
	if j.same(path, j.home) {
		return j.home
	}
	dir, name := j.spelt(filepath.Dir(path)), filepath.Base(path)
	entries, _ := os.ReadDir(dir)
	if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return j.same(e.Name(), name) }); i >= 0 {
		name = entries[i].Name()
	}
	return filepath.Join(dir, name)
}

// belowOwn returns the part of a path that lies below the project or else the home folder, whose own names say nothing.
func (j *judge) belowOwn(path string) string {
	for _, own := range [...]string{j.resolve(j.project), j.project, j.resolve(j.home)} {
		if below, ok := strings.CutPrefix(path, own+"/"); ok {
			return below
		}
	}
	return path
}

// maxVisited bounds how many names below folders one call looks at.
const maxVisited = 2000

// eachBelow visits what lies below root, the shallowest first, until visit
// returns false. It does not go into the folders whose names are among skipped.
func (j *judge) eachBelow(root, skipped string, visit func(path string, entry os.DirEntry) bool) {
	for folders := []string{root}; len(folders) > 0 && j.visited < maxVisited; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0])
		j.visited += 1 + len(entries)
		for _, entry := range entries[:min(len(entries), maxVisited)] {
			path := filepath.Join(folders[0], entry.Name())
			if !visit(path, entry) {
				return
			}
			if entry.IsDir() && !shell.Among(entry.Name(), skipped) {
				folders = append(folders, path)
			}
		}
	}
}

// resolve follows the links in as much of path as exists, and a last link that leads nowhere yet.
func (j *judge) resolve(path string) string {
	if !filepath.IsAbs(path) || shell.Among(path, "/|/proc/*|/dev/*") {
		return path
	}
	if real, ok := j.real[path]; ok {
		return real
	}
	j.real[path] = path // which ends a loop of links
	dir := j.resolve(filepath.Dir(path))
	real := filepath.Join(dir, filepath.Base(path))
	if target, err := os.Readlink(real); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		real = j.resolve(filepath.Clean(target))
	}
	j.real[path] = real
	return real
}

// absolute returns the file that a tool's path names. The kernel follows a link
// before the ".." after it, so that is done here too.
func (j *judge) absolute(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = j.home + path[1:] // paths.Expand would clean the ".." away
	} else if !filepath.IsAbs(path) {
		path = j.dir + "/" + path
	}
	if before, after, ok := strings.Cut(path, "/../"); ok {
		return filepath.Join(j.resolve(filepath.Clean(before+"/")), "..", after)
	}
	return filepath.Clean(path)
}
