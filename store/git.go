package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

const driverArguments = " merge --driver -- %O %A %B %P"

// A tracked is a store's place in a git work tree.
type tracked struct{ root, name string }

func track(path string) (t tracked, ok bool) {
	path = resolved(path)
	if t.root, ok = paths.Repository(filepath.Dir(path)); ok {
		t.name, _ = filepath.Rel(t.root, path)
	}
	return t, ok
}

// git runs git in the work tree, and takes no more of its output than a store may hold.
func (t tracked) git(args ...string) (string, error) {
	cmd := git.Command(t.root, args...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	out, _ := io.ReadAll(io.LimitReader(pipe, MaxStoreSize))
	pipe.Close() // so that git fails if it had more to say
	if err := cmd.Wait(); err != nil {
		return "", fmt.Errorf("git %s failed: %s", args[0], oneLine(errors.New(complaint.String())))
	}
	return string(out), nil
}

// stages returns the versions of a file that git could not merge. One that is absent is empty.
func (t tracked) stages() versions { return t.listed("--unmerged") }

// undone returns the versions that git remembers from before a `git add` of text, which
// does not open: it has markers, or was settled by hand. That memory may be of an
// earlier merge, so it counts only if it accounts for every line, the date among them.
func (t tracked) undone(text string) versions {
	if !strings.Contains(text, "lastmodified") {
		return versions{}
	}
	v := t.listed("--resolve-undo")
	known := map[string]bool{"": true}
	for line := range strings.Lines(v.base + "\n" + v.ours + "\n" + v.theirs) {
		known[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(text) {
		if conflictMarker(line) == 0 && !known[strings.TrimSpace(line)] {
			return versions{}
		}
	}
	return v
}

// listed reads the versions that an option of `git ls-files` lists, as "MODE OBJECT STAGE PATH".
func (t tracked) listed(option string) (v versions) {
	stages := map[string]*string{"1": &v.base, "2": &v.ours, "3": &v.theirs}
	list, _ := t.git("ls-files", option, "--", t.pathspec())
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) > 2 && stages[fields[2]] != nil {
			*stages[fields[2]], _ = t.git("cat-file", "blob", fields[1])
		}
	}
	return v
}

func (t tracked) pathspec() string { return ":(literal)" + t.name }

// isStaged reports whether the file has changes, and all of them are in git's index.
func (t tracked) isStaged() bool {
	status, _ := t.git("status", "--porcelain", "--", t.pathspec())
	return strings.HasPrefix(status, "M ") || strings.HasPrefix(status, "A ")
}

func (t tracked) stage() (ok bool) {
	_, err := t.git("add", "--force", "--", t.pathspec())
	return err == nil
}

// A Git says how git treats a store.
type Git struct {
	// InRepository is false if the store is in no work tree, or git cannot be run there. The rest is then empty.
	InRepository bool
	// Driver says that git merges and shows the store through a sec that exists.
	Driver bool
	// IgnoredBy is the rule that keeps the store from being committed, as file:line:pattern.
	IgnoredBy string
}

// GitStatus asks git about the store at path.
func GitStatus(path string) Git {
	t, ok := track(path)
	if !ok {
		return Git{}
	}
	attributes, err := t.git("check-attr", "merge", "diff", "--", t.name)
	if err != nil {
		return Git{}
	}
	status := Git{InRepository: true}
	if driver, err := t.git("config", "merge.sec.driver"); err == nil && strings.Count(attributes, ": sec\n") == 2 {
		quoted, _, _ := strings.Cut(driver, driverArguments)
		_, err := exec.LookPath(strings.NewReplacer("%%", "%", `'\''`, "'", "'", "").Replace(quoted))
		status.Driver = err == nil
	}
	// With --verbose git reports a rule that brings the file back in too.
	if _, err := t.git("check-ignore", "--quiet", "--", t.name); err == nil {
		rule, _ := t.git("check-ignore", "--verbose", "--", t.name)
		rule, _, _ = strings.Cut(rule, "\t")
		status.IgnoredBy = hint.Printable(rule)
	}
	return status
}

// SetUpGit makes this clone merge and show the store at path through the running
// sec. It changes nothing that is committed, and nothing outside a repository.
func SetUpGit(path string) error {
	t, ok := track(path)
	if !ok {
		return nil
	}
	program, err := ownCommand()
	if err != nil {
		return err
	}
	for _, setting := range [][2]string{
		{"merge.sec.name", "sec: merge a store name by name"},
		{"merge.sec.driver", strings.ReplaceAll(program, "%", "%%") + driverArguments},
		// Several merge bases could conflict with each other: take their own ancestor then.
		{"merge.sec.recursive", "binary"},
		{"diff.sec.textconv", program + " merge --textconv --"},
	} {
		if current, _ := t.git("config", "--local", setting[0]); current != setting[1]+"\n" {
			if _, err := t.git("config", "--local", setting[0], setting[1]); err != nil {
				return err
			}
		}
	}
	return t.addAttributes()
}

// ownCommand returns sec's full path, since an editor's git may have another
// PATH. The path that PATH gives is preferred, as it outlasts an upgrade.
func ownCommand() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("sec"); err == nil && filepath.IsAbs(onPath) && paths.SameFile(onPath, program) {
		program = onPath
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'", nil
}

// addAttributes uses the clone's own attributes file, which holds on every branch and for all of history.
func (t tracked) addAttributes() error {
	path, err := t.git("rev-parse", "--git-path", "info/attributes")
	if err != nil {
		return err
	}
	if path = strings.TrimSuffix(path, "\n"); !filepath.IsAbs(path) {
		path = filepath.Join(t.root, path)
	}
	pattern := FileName
	if filepath.Base(t.name) != FileName {
		glob := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(t.name)
		pattern = `"/` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(glob) + `"`
	}
	line := pattern + " merge=sec diff=sec"
	file, err := lockNew(path, 0o755)
	if err != nil {
		return err
	}
	defer file.unlock()
	text, err := readRegular(path)
	if err != nil && exists(path) {
		return fmt.Errorf("cannot read %s: %w", hint.Printable(path), hint.Cause(err))
	}
	if slices.Contains(strings.Split(text, "\n"), line) {
		return nil
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return file.write(text+line+"\n", 0o644)
}
