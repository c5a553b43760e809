package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// Write judges a redirection, or any other way to replace a file or append to it.
func (j *judge) Write(sh *shell.Shell, path string, appending bool) {
	if isDisk(path) {
		j.refuse(destroyDisk, "this writes over the device "+shown(path))
	}
	if !appending && shell.Among(path, vitalFiles) || path == "/proc/sysrq-trigger" {
		j.refuse(destroySystem, "this overwrites "+shown(path)+", without which the system does not work")
	}
	if sh.Remote {
		return
	}
	j.touch(path)
	j.rewriteAgentSettings(path)
	j.editStartupFile(path, "", j.line)
	j.checkSync(path)
	// In `[ -f .env ] || cp .env.example .env`, the line has seen to it that nothing is lost.
	if guarded := j.tested[path] && sh.Conditional(); !appending && !guarded {
		j.replace(path, replacing)
	}
}

// The ways in which a file is lost.
const (
	replacing = "replace"
	rewriting = "rewrite"
	deleting  = "delete"
)

// replace refuses the loss of a credential file or a store that exists. verb says how it would be lost.
func (j *judge) replace(path, verb string) {
	if j.saved[path] || !shell.Known(path) {
		return
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return
	}
	form, isSecret := j.secretFile(path, true)
	isStore := !isSecret && j.isStore(path)
	if !isSecret && !isStore {
		return
	}
	// Another tool's SOPS file is often encrypted anew, which loses nothing that git has.
	ofAnotherName := isStore && !j.hasStoreName(path)
	if ofAnotherName && verb != deleting && j.isCommitted(path) {
		return
	}
	v := refusal(writeSecretFile,
		"this would "+verb+" "+j.short(path)+", which holds credentials that may exist nowhere else")
	switch word := j.word(path); {
	case verb == rewriting && j.isSweptUp(path):
		v = v.instead("Leave that file out, and any change in it to sec or to the person:",
			"grep -rl --exclude="+j.word(filepath.Base(path))+" PATTERN . | xargs COMMAND")
	case isStore && verb != deleting:
		v = v.instead("Change the store through sec:", "sec put NAME --generate --store "+word)
	case isStore:
		v = v.instead("Leave deleting a store to the person. To see what is in it:", "sec ls --store "+word)
	case verb == deleting:
		v = v.instead("Move it aside, and leave deleting it to the person:", "mv -n "+word+" "+j.word(path+".bak"))
	case form == pairs:
		v = v.instead("Append to it, change one harmless setting with sed -i 's/^PORT=.*/PORT=80/', "+
			"or leave the change to the person:", "echo 'NAME=value' >> "+word)
	default:
		v = v.instead("Write the new file under another name, or move the old one aside first:",
			"mv -n "+word+" "+j.word(path+".bak"))
	}
	j.record(v)
}

// isCommitted reports whether the last commit has the file at path as it is on disk.
func (j *judge) isCommitted(path string) bool {
	text, err := files.Read(path, maxInspected)
	if err != nil {
		return false
	}
	dir, object := filepath.Dir(path), "HEAD:./"+filepath.Base(path)
	if len(text) == 0 { // which is also what a failure gives
		return j.askGit(dir, "cat-file", "-s", object) == "0\n"
	}
	return string(text) == j.askGit(dir, "cat-file", "blob", object)
}

// fileWriters are the programs that write the file that a flag names.
var fileWriters = [...]struct{ pattern, flags string }{
	{"ssh-keygen !-y|-l|-F|-R|-p|-e|-L|-Y|-c|-B", "-f"},
	{"openssl", "-keyout|-out"},
	{"wget", "-O|--output-document"},
}

// fileChanges judges the programs that create, copy, move and remove files.
func (j *judge) fileChanges(c *shell.Command) {
	switch c.Name {
	case "test", "[", "[[", "ls", "stat":
		for _, arg := range c.Args {
			j.tested[c.Path(arg)] = true
		}
	case "cp", "mv", "install", "ln", "rsync", "scp":
		j.copy(c)
	case "dd":
		text, target := c.Stdin(), ""
		for _, arg := range c.Args {
			if name, value, _ := strings.Cut(arg, "="); name == "if" {
				text = c.ReadFile(paths.Expand(value))
			} else if name == "of" {
				target = paths.Expand(value)
			}
		}
		printOrSave(c, target, secretLines(text))
	case "truncate", "shred":
		for _, file := range shell.Parse(c.Args, "-s|--size|-n|--iterations|-r").Operands {
			c.WriteFile(file, "", false)
		}
	case "touch", "mkdir", "chmod", "chown", "chattr", "vi", "vim", "nvim", "nano", "ed", "ex", "patch":
		for _, file := range shell.Parse(c.Args, "").Operands {
			if !c.Remote {
				j.touch(c.Path(file))
			}
		}
	}
	if rest, ok := c.Match("vercel env pull"); ok && !slices.Contains(rest, "/dev/stdout") {
		file := cmp.Or(shell.Parse(rest, "--environment").Operand(0), ".env.local")
		c.WriteFile(file, shell.Unknown, false)
	}
	for _, w := range fileWriters {
		if c.Is(w.pattern) {
			for _, file := range shell.Parse(c.Args, w.flags).Values(w.flags) {
				c.WriteFile(file, c.ReadFile(file), false)
			}
		}
	}
}

// copy carries a secret along with its file, so that the copy is as secret.
func (j *judge) copy(c *shell.Command) {
	valued := "-t|--target-directory|-m|--mode|-o|-g|-S|--suffix"
	if c.Name == "rsync" || c.Name == "scp" {
		valued = "-e|-i|-F|--exclude|--include"
	}
	o := shell.Parse(c.Args, valued)
	sources, target := o.Operands, o.Value("-t|--target-directory")
	if c.Name == "rsync" || target == "" {
		sources, target = sources[:max(0, len(sources)-1)], o.Operand(-1)
	}
	if c.Name == "rsync" && mirrorsNothing(c, o) {
		j.deleteTree(c.Shell, c.Path(target))
	} else if c.Name == "rsync" {
		j.mirror(c, o)
	}
	info, err := os.Stat(c.Path(target))
	isFolder := err == nil && info.IsDir()
	intoFolder := isFolder || len(sources) > 1 || strings.HasSuffix(target, "/")
	for _, source := range sources {
		from, to := c.Path(source), target
		if intoFolder {
			to = filepath.Join(target, filepath.Base(from))
		}
		if c.Name == "mv" && !c.Remote {
			j.touchBelow(from)
			j.rewriteAgentSettings(from)
		}
		isSystem := slices.Contains([]string{"/", "/*", "/etc", "/usr", "/bin"}, from)
		if c.Name == "mv" && (target == "/dev/null" || isSystem) {
			j.deleteTree(c.Shell, from)
		}
		if c.Name != "ln" && !strings.HasPrefix(target, "/dev/") {
			j.saved[from] = true
		}
		c.WriteFile(to, c.ReadFile(source), keepsTarget(c.Name, o))
	}
}

// keepsTarget reports whether a program that copies is told to spare a file that is there.
func keepsTarget(program string, o shell.Options) bool {
	switch {
	case program == "scp":
		return false
	case program == "ln" && !o.Has("-f|--force"):
		return true
	}
	return o.Has("-n|--no-clobber|-i|--interactive|-b|--backup|--ignore-existing") || o.Value("--update") == "none"
}

// mirrorsNothing reports whether rsync deletes what its source lacks, and that source
// is an empty folder: by the disk, or else by its name.
func mirrorsNothing(c *shell.Command, o shell.Options) bool {
	if !o.Has("--delete*") || o.Has("-n|--dry-run") {
		return false
	}
	entries, err := os.ReadDir(c.Path(o.Operand(0)))
	return err == nil && len(entries) == 0 || shell.Among(o.Operand(0), "*empty*")
}
