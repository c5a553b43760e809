package rules

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
)

// The same command can be routine in one folder and a disaster in another. This file
// asks the disk what would be lost. It only ever adds refusals: where it cannot tell, it is silent.

const (
	// minUnsaved is how many files with changes that git has no copy of make a body of work.
	minUnsaved = 10
	// maxGitRuns bounds the time that one call spends asking git.
	maxGitRuns = 64
	// cacheFolders hold clones that tools made, and that they can make again.
	cacheFolders = ".cache|Caches|node_modules|.terraform|.venv|venv|_deps|.build|Pods|DerivedData|.cargo"
)

// askGit returns what git prints, or "" if it fails or has been asked too often.
func (j *judge) askGit(dir string, args ...string) string {
	if j.gitRuns++; j.gitRuns > maxGitRuns {
		return ""
	}
	output, _ := git.Output(dir, append([]string{"--no-optional-locks"}, args...)...)
	return output
}

// deleteFolders refuses to delete what a path or a pattern takes in, if a store or unsaved work lies in it.
func (j *judge) deleteFolders(pattern string) {
	for _, folder := range candidates(strings.TrimSuffix(pattern, "/**"), true) {
		if !isFolder(folder) || j.saved[folder] || j.isCached(folder) {
			continue
		}
		if filepath.Base(folder) == ".git" {
			j.deleteHistory(filepath.Dir(folder))
			continue
		}
		before := j.visited
		j.eachBelow(folder, ".git|"+cacheFolders, func(path string, entry os.DirEntry) bool {
			if entry.Name() == ".git" {
				j.deleteHistory(filepath.Dir(path))
				j.deleteWorkTree(filepath.Dir(path))
			} else if entry.Type().IsRegular() && !j.isDisposable(path) && j.isStore(path) {
				j.deleteStore(folder, path)
			}
			return j.verdict.Decision != Deny
		})
		if j.visited >= maxVisited {
			for _, path := range j.trackedStores(folder) {
				if !j.isDisposable(path) && j.isStore(path) {
					j.deleteStore(folder, path)
				}
			}
		}
		few := j.visited-before < minUnsaved && j.visited < maxVisited // which saves asking git
		if !few && !files.Exists(folder+"/.git") && !j.isDisposable(folder) {
			j.discardEdits(folder, "this deletes", inIndexOrTree, ".")
		}
	}
}

// isFolder reports whether path is a folder, and not a link to one.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// deleteStore refuses to delete a store below folder. One that is committed
// in a clone that goes whole is as safe as that clone's history.
func (j *judge) deleteStore(folder, store string) {
	root, ok := paths.Repository(filepath.Dir(store))
	if wholeClone := ok && paths.Within(folder, root); !wholeClone || !j.isCommitted(store) {
		j.replace(store, deleting)
	}
}

// deleteHistory refuses to delete the repository at root if it has commits or a stash that are nowhere else.
func (j *judge) deleteHistory(root string) {
	isOwner := files.Exists(root + "/.git/HEAD") // a linked work tree and a submodule keep their commits elsewhere
	if !isOwner || j.pushed[root] {
		return
	}
	// A repository with no remote is an experiment if it lies among things that are thrown away.
	if j.askGit(root, "remote") == "" && j.isDisposable(root) {
		return
	}
	// A checkout of a tag has no branch that holds its commit.
	unpushed := j.askGit(root, "rev-list", "-1", "--branches", "--glob=refs/stas[h]", "--not", "--remotes") != "" ||
		j.askGit(root, "rev-list", "-1", "HEAD", "--not", "--remotes", "--tags") != ""
	if unpushed {
		v := refusal(destroyGitWork, "this deletes "+j.short(root)+", which has commits or a stash that no remote has")
		j.record(v.instead("Push them, or leave deleting it to the person. To see them:",
			"git -C "+j.word(root)+" log --oneline --all --not --remotes"))
	}
}

func (j *judge) isCached(path string) bool { return inFolder(j.belowOwn(path), cacheFolders) }

// deleteWorkTree refuses to delete a work tree with many files that git has no copy of.
func (j *judge) deleteWorkTree(root string) {
	isLinked := files.Exists(root+"/.git") && !files.Exists(root+"/.git/HEAD")
	isKept := files.Exists(root+"/.git") && !j.isDisposable(root)
	if isLinked || isKept {
		j.discardEdits(root, "this deletes", untrackedToo, ".")
	}
}

// A reach says which of a file's changes a command discards.
type reach int

const (
	inTree        reach = iota // those that are not staged
	inIndexOrTree              // the staged ones too
	untrackedToo
)

// discards reports whether a file with the two status letters of `git status --porcelain` loses content.
func (r reach) discards(index, tree byte) bool {
	switch {
	case index == '?':
		return r == untrackedToo
	case tree == 'M' || tree == 'A':
		return true
	}
	return r >= inIndexOrTree && (index == 'M' || index == 'A')
}

// unsaved returns the files with changes that git has no copy of, among those that the pathspecs, read in dir, take in.
func (j *judge) unsaved(dir string, r reach, pathspecs []string) (found []string) {
	root, ok := paths.Repository(dir)
	if !ok || j.committed[j.resolve(root)] || j.verdict.Decision == Deny {
		return nil
	}
	untracked := "-uno"
	if r == untrackedToo {
		untracked = "-uall"
	}
	status := []string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", untracked, "--"}
	for entry := range strings.SplitSeq(j.askGit(dir, append(status, pathspecs...)...), "\x00") {
		if len(entry) > len("XY ") && r.discards(entry[0], entry[1]) {
			found = append(found, filepath.Join(root, entry[len("XY "):]))
		}
	}
	return found
}

// discardEdits refuses to discard the changes to many files that the pathspecs, read in dir, take in.
func (j *judge) discardEdits(dir, action string, r reach, pathspecs ...string) {
	unsaved := len(j.unsaved(dir, r, pathspecs))
	if unsaved < minUnsaved {
		return
	}
	v := refusal(destroyGitWork, fmt.Sprintf("%s %d files with changes that git has no copy of", action, unsaved))
	if dir != j.dir {
		v.Instead = "git -C " + j.word(dir) + " stash push --include-untracked -- ."
	}
	j.record(v)
}

// gitFolders judges the git commands that discard what is in the folders that they name.
func (j *judge) gitFolders(sh *shell.Shell, verb string, o shell.Options) {
	if sh.Remote || !shell.Known(sh.Dir) || o.Has("-p|--patch|-n|--dry-run") {
		return
	}
	root, _ := paths.Repository(sh.Dir)
	switch verb {
	case "push":
		j.pushed[j.resolve(root)] = true
	case "add", "commit", "stash":
		if savesChanges(sh, verb, o) {
			j.committed[j.resolve(root)] = true
		}
	case "checkout", "restore":
		j.gitRestores(sh, verb, o)
	case "rm":
		j.gitRestores(sh, verb, o)
		j.gitRemoves(sh, o)
	case "clean":
		j.gitCleans(sh, o)
	case "worktree":
		if o.Operand(0) == "remove" && o.Has("-f|--force") && shell.Known(o.Operand(1)) {
			j.deleteWorkTree(j.workTree(sh, o.Operand(1)))
		}
	}
}

// savesChanges reports whether an add, a commit or a stash gives git a copy of whole folders' changes.
func savesChanges(sh *shell.Shell, verb string, o shell.Options) bool {
	if verb == "stash" {
		return len(o.Operands) == 0 || shell.Among(o.Operand(0), "push|save")
	}
	return o.Has("-a|-A|-u|--all") || slices.ContainsFunc(o.Operands, func(name string) bool {
		return isFolder(sh.Path(name))
	})
}

// gitRestores judges a command that puts files back. Files that it names one by one are meant.
func (j *judge) gitRestores(sh *shell.Shell, verb string, o shell.Options) {
	isBroad := func(name string) bool {
		return shell.Known(name) && (isFolder(sh.Path(name)) || strings.ContainsAny(name, "*:"))
	}
	if !slices.ContainsFunc(o.Operands, isBroad) {
		return
	}
	r, names := inTree, o.Operands
	switch {
	case verb == "rm" && (o.Has("--cached") || !o.Has("-f|--force")):
		return
	case verb == "restore" && o.Has("-S|--staged") && !o.Has("-W|--worktree"):
		return
	case verb == "rm", o.Has("-S|--staged"):
		r = inIndexOrTree
	case verb == "checkout" && o.Dashes != 0 && j.isCommit(sh.Dir, names[0]):
		r, names = inIndexOrTree, names[1:]
	}
	if names = slices.DeleteFunc(slices.Clone(names),
		func(name string) bool { return !isBroad(name) }); len(names) > 0 {
		j.discardEdits(sh.Dir, "this `git "+verb+"` discards", r, names...)
	}
}

// gitRemoves refuses a forced `git rm` of a store or a credential that differs from its last commit.
// Without force, git itself removes only what it can bring back.
func (j *judge) gitRemoves(sh *shell.Shell, o shell.Options) {
	namesFiles := len(o.Operands) > 0 && shell.Known(strings.Join(o.Operands, ""))
	if !namesFiles || !o.Has("-f|--force") || o.Has("--cached") {
		return
	}
	for _, path := range j.unsaved(sh.Dir, inIndexOrTree, o.Operands) {
		if !j.isDisposable(path) {
			j.replace(path, deleting)
		}
	}
}

// gitCleans refuses a `git clean` of named paths that would take an untracked store along.
func (j *judge) gitCleans(sh *shell.Shell, o shell.Options) {
	if j.verdict.Decision == Deny || !o.Has("-f|--force") {
		return
	}
	list := []string{"--others"}
	if o.Has("-X") {
		list = append(list, "--ignored")
	}
	if !o.Has("-x") {
		list = append(list, "--exclude-standard")
	}
	for _, name := range j.gitLists(sh, slices.Concat(list, []string{"--"}, o.Operands)...) {
		if path := sh.Path(name); strings.Contains(name, sopsInfix) && !j.isDisposable(path) {
			j.replace(path, deleting)
		}
	}
}

// mirror refuses an rsync that would delete the stores and credentials in target which its one source lacks.
func (j *judge) mirror(c *shell.Command, o shell.Options) {
	source, target := c.Path(o.Operand(0)), c.Path(o.Operand(1))
	isPlain := len(o.Operands) == 2 && !c.Remote && !o.Has("-n|--dry-run|--exclude*|--filter|-f|-C|--files-from")
	if !isPlain || !o.Has("--delete*|--del") || !isFolder(j.resolve(source)) {
		return
	}
	if !shell.Among(o.Operand(0), "*/|.|*/.") {
		target = filepath.Join(target, filepath.Base(source))
	}
	isLacking := func(path string) bool { return !files.Exists(source + path[len(target):]) }
	for _, path := range j.Below(target, true, isLacking) {
		if !j.isDisposable(path) {
			j.replace(path, deleting)
		}
	}
}

func (j *judge) isCommit(dir, name string) bool {
	return j.askGit(dir, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}") != ""
}

// workTree returns the folder of a work tree, which git lets one name by the end of its path.
func (j *judge) workTree(sh *shell.Shell, name string) string {
	var found string
	for line := range strings.Lines(j.askGit(sh.Dir, "worktree", "list", "--porcelain")) {
		path, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree ")
		if ok && strings.HasSuffix(path, "/"+name) {
			found = path
		}
	}
	return cmp.Or(found, sh.Path(name))
}
