package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// storeFile is the name of sec's store, which may be read, as it is encrypted, but not lost.
const storeFile = "sec.sops.yaml"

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
		j.replace(path, "replace")
	}
}

// replace refuses the loss of a credential file that exists. verb says how it would be lost.
func (j *judge) replace(path, verb string) {
	if j.saved[path] || !shell.Known(path) {
		return
	}
	if _, exposure := j.secretFile(path, true); !exposure && filepath.Base(path) != storeFile {
		return
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return
	}
	v := refusal(writeSecretFile, "this would "+verb+" "+j.short(path)+", which holds credentials that may exist nowhere else")
	if filepath.Base(path) == storeFile {
		v = v.instead("Change the store through sec:", "sec put NAME --generate")
	} else if verb == "delete" {
		v = v.instead("Move it aside, and leave deleting it to the person:", "mv -n "+j.word(path)+" "+j.word(path+".bak"))
	} else {
		v.Advice = "Append to it, change one harmless setting with sed -i 's/^PORT=.*/PORT=80/', or leave the change to the person:"
		v.Instead = "echo 'NAME=value' >> " + j.word(path)
	}
	j.record(v)
}

// editInPlace judges a change to files. script is the change, if it is in sed's language.
func (j *judge) editInPlace(c *shell.Command, files []string, script string) {
	for _, file := range files {
		if c.Remote {
			return
		}
		for _, path := range candidates(c.Path(file), true) {
			j.touch(path)
			j.rewriteAgentSettings(path)
			j.checkSync(path)
			if c.Is("sed|gsed|perl|ruby -n|--quiet") || !sparesSecrets(path, script) {
				j.replace(path, "rewrite")
			}
		}
	}
}

// sparesSecrets reports whether a script changes only harmless lines of a file of
// NAME=value lines, as s/^PORT=.*/PORT=80/ does. Each command must start with a
// setting's name, which every dialect of pattern reads alike, and the file must have it.
func sparesSecrets(path, script string) bool {
	if script == "" || classify(path).form != pairs {
		return false
	}
	text, _ := readSmall(path)
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == ';' || r == '\n' }) {
		command = strings.TrimSpace(command)
		substitutes := strings.HasPrefix(command, "s")
		if command = strings.TrimPrefix(command, "s"); command == "" {
			return false
		}
		pattern, rest, _ := strings.Cut(command[1:], command[:1])
		name := leadingName(strings.TrimPrefix(pattern, "^"))
		if !strings.HasPrefix(strings.TrimPrefix(pattern, "^"), name+"=") || strings.Contains(pattern, "|") || !substitutes && rest != "d" || !strings.Contains(text, name+"=") {
			return false
		}
		for line := range strings.Lines(text) {
			if at := strings.Index(line, name+"="); (at == 0 || at > 0 && pattern[0] != '^') && looksSecret(line) {
				return false
			}
		}
	}
	return true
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
				text = c.ReadFile(j.expandHome(value))
			} else if name == "of" {
				target = j.expandHome(value)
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
		c.WriteFile(cmp.Or(shell.Parse(rest, "--environment").Operand(0), ".env.local"), shell.Unknown, false)
	}
	for _, w := range fileWriters {
		if c.Is(w.pattern) {
			for _, file := range shell.Parse(c.Args, w.flags).Values(w.flags) {
				c.WriteFile(file, c.ReadFile(file), false)
			}
		}
	}
}

func (j *judge) expandHome(path string) string {
	if below, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(j.home, below)
	}
	return path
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
	if c.Name == "rsync" && o.Has("--delete*") && !o.Has("-n|--dry-run") && shell.Among(o.Operand(0), "*empty*") {
		j.deleteTree(c.Shell, c.Path(target))
	}
	info, err := os.Stat(c.Path(target))
	intoFolder := err == nil && info.IsDir() || len(sources) > 1 || strings.HasSuffix(target, "/")
	keeps := o.Has("-n|--no-clobber|-i|--interactive|-b|--backup|--ignore-existing") && c.Name != "scp" || o.Value("--update") == "none" || c.Name == "ln" && !o.Has("-f|--force")
	for _, source := range sources {
		from, to := c.Path(source), target
		if intoFolder {
			to = filepath.Join(target, filepath.Base(from))
		}
		if c.Name == "mv" && !c.Remote {
			j.touchBelow(from)
			j.rewriteAgentSettings(from)
		}
		if c.Name == "mv" && (target == "/dev/null" || slices.Contains([]string{"/", "/*", "/etc", "/usr", "/bin"}, from)) {
			j.deleteTree(c.Shell, from)
		}
		if c.Name != "ln" && !strings.HasPrefix(target, "/dev/") {
			j.saved[from] = true
		}
		c.WriteFile(to, c.ReadFile(source), keeps)
	}
}
