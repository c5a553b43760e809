// Package paths says where sec keeps its files, and where a project begins.
package paths

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Home returns the user's home folder. With none set it returns the root, so
// that no path built on it depends on the working directory.
func Home() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return "/"
}

// Expand returns path with a leading ~ replaced by the home folder.
func Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(Home(), path[1:])
	}
	return path
}

// Resolved returns path with its links followed, or only cleaned if that fails.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}

// Within reports whether the clean path is dir or lies below it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	if !ok {
		return false
	}
	return rest == "" || rest[0] == '/' || dir == "/"
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Distinct returns the paths in order, without those that lead to the same file as an earlier one.
func Distinct(all []string) (distinct []string) {
	for _, path := range all {
		isSame := func(earlier string) bool { return earlier == path || SameFile(earlier, path) }
		if !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, path)
		}
	}
	return distinct
}

// Self returns the absolute path of the running sec, for others to start it by. It prefers
// the name on PATH: where that is a link into a versioned folder, it outlives an upgrade.
func Self() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, name := range []string{"sec", os.Args[0]} {
		if path, err := exec.LookPath(name); err == nil && SameFile(path, running) {
			return filepath.Abs(path)
		}
	}
	return running, nil
}

// Literal returns the glob pattern that matches path alone, whatever characters it has.
func Literal(path string) string {
	var pattern strings.Builder
	for _, c := range []byte(path) {
		if strings.IndexByte(`\*?[]{}`, c) >= 0 {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(c)
	}
	return pattern.String()
}

// Patterns puts each glob pattern below the folder dir.
func Patterns(dir string, patterns ...string) (joined []string) {
	for _, pattern := range patterns {
		joined = append(joined, Literal(strings.TrimSuffix(dir, "/"))+"/"+pattern)
	}
	return joined
}
