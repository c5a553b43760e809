package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/paths"
)

const mainBranches = "main|master|trunk|develop|development|production|prod|stable|release|release/*"

const gitGrepFlags = "-e|-f|-A|-B|-C|-m|--max-depth"

var wholeTree = [...]string{".", "./", "..", "*", "./*", ":/", ":/.", ":/*", ":(top)"}

// everyFile stands for a list of all changed files: git takes it for the whole tree, and other programs for no file.
const everyFile = ":/\n"

// git judges a git command, and reports whether there is no more to say of it.
func (j *judge) git(c *shell.Command) bool {
	if c.Name != "git" {
		return false
	}
	global := shell.ParseLeading(c.Args, "-C|-c|--git-dir|--work-tree|--namespace")
	if len(global.Operands) == 0 {
		return true
	}
	sh := c.Shell
	for _, dir := range global.Values("-C") {
		sh = sh.In(dir)
	}
	verb, args := global.Operands[0], global.Operands[1:]
	defer j.gitFolders(sh, verb, shell.Parse(args, gitValued(verb))) // the disk is asked last
	switch verb {
	case "rev-parse":
		j.gitLocates(c, sh, args)
	case "ls-files":
		if names := shell.Parse(args, "").Operands; len(names) > 0 {
			c.Print(strings.Join(names, "\n") + "\n")
		} else if !shell.Parse(args, "").Has("-d|--deleted|-u|--unmerged") {
			c.Print(everyFile)
		}
		if j.gist().deletes {
			c.Print(asList(j.gitLists(sh, args...)))
		}
	case "push":
		j.gitPush(shell.Parse(args, "-o|--push-option|--repo"))
	case "stash":
		if len(args) > 0 && args[0] == "show" {
			c.Print(j.gitShows(sh, "log", args[1:]))
		}
		j.gitWork(sh, verb, shell.Parse(args, ""))
	case "show", "diff", "difftool", "log", "whatchanged", "blame", "annotate", "cat-file", "grep", "archive",
		"format-patch":
		if verb == "diff" && slices.Equal(args, []string{"--name-only"}) {
			c.Print(everyFile)
		} else {
			c.Print(j.gitShows(sh, verb, args))
		}
		if verb == "grep" {
			c.Print(j.gitGrepLists(sh, args))
		}
	case "config":
		if o := shell.Parse(args, "-f|--file"); o.Has("-l|--list") && o.Has("-f|--file") {
			c.Print(secretLines(sh.ReadFile(o.Value("-f|--file"))))
		}
		return false
	default:
		j.gitWork(sh, verb, shell.Parse(args, gitValued(verb)))
		return false
	}
	return true
}

// gitValued returns the flags of a subcommand that take a value.
func gitValued(verb string) string {
	if verb == "switch" {
		return "-c|-C|--create|--force-create"
	}
	return "-e|--exclude|-s|--source|-b|-B|-m|--expire|--expire-unreachable"
}

// gitLocates prints the project's folders, where `git rev-parse` asks for them.
func (j *judge) gitLocates(c *shell.Command, sh *shell.Shell, args []string) {
	switch {
	case c.Remote:
	case slices.Contains(args, "--show-toplevel") && paths.Within(j.project, sh.Dir):
		c.Print(j.project + "\n")
	case shell.Any(args, "--git-dir|--absolute-git-dir") && sh.Dir == j.project:
		c.Print(j.project + "/.git\n")
	}
}

// gitShows returns what a command that looks into history prints of secret files.
func (j *judge) gitShows(sh *shell.Shell, verb string, args []string) string {
	o := shell.Parse(args, "-S|-G|-L|-e|--grep|--author|--since|--until|-A|-B")
	files := o.Operands
	patch := o.Has("-p|-u|--patch|-L|--word-diff|--unified") || o.Has("-U") && verb != "grep"
	summary := o.Has("--stat|--numstat|--shortstat|--name-only|--name-status|--summary|--raw|--quiet|-s|--no-patch|" +
		"--check")
	switch verb {
	case "log", "whatchanged":
		summary = !patch
	case "cat-file":
		summary = o.Has("-e|-t|-s")
	case "blame", "annotate":
		summary = false
	case "archive", "format-patch":
		summary = o.Has("-o|--output") || verb == "format-patch" && !o.Has("--stdout")
	case "grep":
		o = shell.Parse(args, gitGrepFlags)
		_, files = program(o, "-e|-f")
		patch, summary = false, o.Has("-l|-L|-c|-q|--count|--name-only|--files-with-matches|--quiet")
	}
	if summary && (!patch || verb == "cat-file") {
		return shell.Unknown + "\n"
	}
	var text strings.Builder
	for _, file := range append(files, o.Values("-L")...) {
		if shell.Among(file, ":!*|:^*|:(exclude*") {
			continue
		}
		// The file on disk says nothing of what older commits hold.
		revision, name, inHistory := strings.Cut(file, ":")
		current := !inHistory || revision == "HEAD" || revision == ""
		onDisk := current && !sh.Remote && verb != "log"
		if !inHistory {
			name = file
		}
		if path := sh.Path(name[strings.LastIndexByte(name, ':')+1:]); sh.Remote || !j.isFixture(path) {
			text.WriteString(j.content(path, gitShowSecretFile, onDisk))
		}
	}
	return shell.Unknown + "\n" + text.String()
}

func (j *judge) gitPush(o shell.Options) {
	if o.Has("-n|--dry-run") {
		return
	}
	if o.Has("-f|--force|--mirror") {
		j.refuse(destroyForcePush, "a forced push overwrites commits on the remote, whoever made them")
	}
	for _, refspec := range o.Operands {
		from, to, _ := strings.Cut(refspec, ":")
		if o.Has("-d|--delete") {
			from, to = "", refspec
		}
		if strings.HasPrefix(refspec, "+") {
			j.refuse(destroyForcePush, "a + before a ref forces the push, and overwrites commits on the remote")
		} else if from == "" && shell.Among(strings.TrimPrefix(to, "refs/heads/"), mainBranches) {
			j.refuse(destroyForcePush, "this deletes a main branch on the remote")
		}
	}
}

// gitWork refuses what throws away work that git cannot bring back.
func (j *judge) gitWork(sh *shell.Shell, verb string, o shell.Options) {
	whole := slices.ContainsFunc(o.Operands, func(path string) bool {
		return slices.Contains(wholeTree[:], path) || path == j.project || path == sh.Dir
	})
	whole = whole && !o.Has("-p|--patch|--ours|--theirs")
	const discards = "discards every uncommitted change"
	lose := func(reason, advice, instead string) {
		j.record(refusal(destroyGitWork, "this `git "+verb+"` "+reason).instead(advice, instead))
	}
	switch verb {
	case "reset", "read-tree":
		if o.Has("--hard") || o.Has("--reset") && o.Has("-u") {
			lose(discards, "Stash the changes, or move the branch in a way that stops before it loses any:",
				"git reset --keep COMMIT")
		}
	case "checkout", "switch", "checkout-index":
		namesNoFile := o.Dashes < 0 || o.Dashes == len(o.Operands)
		if whole || o.Has("-f|--force|--discard-changes") && namesNoFile {
			lose(discards, "", "")
		}
	case "restore":
		if whole && (!o.Has("-S|--staged") || o.Has("-W|--worktree")) {
			lose(discards, "", "")
		}
	case "rm":
		if whole && o.Has("-f|--force") && !o.Has("--cached|-n|--dry-run") {
			lose(discards, "", "")
		}
	case "clean":
		sources := o.Has("-d") && !o.Has("-X") && slices.ContainsFunc(o.Operands, func(path string) bool {
			return shell.Known(path) && !inFolder(path, generatedFolders+"|"+fixtureFolders)
		})
		deletes := o.Has("-f|--force|-d") && !o.Has("-n|--dry-run|-i")
		broad := whole || sources || len(o.Operands) == 0
		if deletes && broad {
			lose("deletes untracked files, of which git has no copy",
				"See what would go, and delete by name what you mean to:", "git clean -nd")
		}
	case "stash":
		if o.Operand(0) == "clear" {
			lose("drops every stash", "Drop one that you made, after a look at the list:", "git stash list")
		}
	case "branch", "update-ref":
		main := slices.ContainsFunc(o.Operands, func(ref string) bool {
			return shell.Among(strings.TrimPrefix(ref, "refs/heads/"), mainBranches+"|HEAD")
		})
		unchecked := verb == "update-ref" || o.Has("-D|-f|--force")
		if main && o.Has("-D|-d|--delete") && unchecked {
			lose("deletes a main branch, merged or not", "Use the form that refuses to lose commits:",
				"git branch -d BRANCH")
		}
	case "reflog":
		atOnce := shell.Among(o.Value("--expire|--expire-unreachable"), "now|all|0")
		if o.Operand(0) == "expire" && atOnce && !o.Has("-n|--dry-run") {
			lose("erases the record by which lost commits are found", "Let git expire it in its own time:", "git gc")
		}
	case "filter-branch", "filter-repo":
		if o.Has("-f|--force") {
			lose("rewrites all history and keeps no backup", "Rewrite a fresh clone:",
				"git clone --no-local . ../rewritten")
		}
	}
}
