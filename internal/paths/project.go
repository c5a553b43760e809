package paths

import (
	"os"
	"path/filepath"
)

// Repository returns the root of the git work tree that holds the absolute path dir.
// As git does, it passes over an empty .git, such as a sandbox leaves.
func Repository(dir string) (root string, ok bool) {
	for !isWorkTree(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

func isWorkTree(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err != nil {
		return false
	}
	if !info.IsDir() {
		return info.Size() > 0 // the pointer of a linked work tree or a submodule
	}
	_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	return !os.IsNotExist(err)
}

// Project returns the root of the project that the absolute path dir lies in, with links followed: its
// repository's, or else dir. A home folder under git does not make one project of all that is in it.
func Project(dir string) string {
	dir = Resolved(dir)
	if root, ok := Repository(dir); ok && !SameFile(root, Home()) {
		return root
	}
	return dir
}

// Upward lists the folders whose stores and settings apply in the absolute path dir: dir and its parents, up to
// the repository's root or else the home folder. As git does, it takes them as they are and not as a link spells them.
func Upward(dir string) []string {
	dir = Resolved(dir)
	top, ok := Repository(dir)
	if !ok {
		top = Resolved(Home())
	}
	folders := []string{dir}
	for dir != top && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}
