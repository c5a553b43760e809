package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// editInPlace judges a change to files. script is the change, if it is in sed's language.
func (j *judge) editInPlace(c *shell.Command, files []string, script string) {
	for _, file := range files {
		if c.Remote {
			return
		}
		for _, path := range candidates(c.Path(file), true) {
			j.touch(path)
			j.rewriteAgentSettings(path)
			j.editStartupFile(path, "", script)
			j.checkSync(path)
			isSpared := sparesSecrets(path, script) || j.isSweptUp(path) && j.sparesValues(path, script)
			if c.Is("sed|gsed|perl|ruby -n|--quiet") || !isSpared {
				j.replace(path, rewriting)
			}
			if shell.HasSecret(script) {
				c.WriteFile(path, shell.Unknown+"="+shell.Secrets(script), true)
			}
		}
	}
}

// sparesSecrets reports whether a script changes only harmless lines of a file of
// NAME=value lines, as s/^PORT=.*/PORT=80/ does. Each command must start with a
// setting's name, which every dialect of pattern reads alike, and the file must have it.
func sparesSecrets(path, script string) bool {
	changes, whole := changesOf(script)
	if !whole || classify(path).form != pairs {
		return false
	}
	text, _ := readSmall(path)
	for _, change := range changes {
		pattern, anchored := strings.CutPrefix(change.pattern, "^")
		name := leadingName(pattern)
		isSetting := name != "" && strings.HasPrefix(pattern, name+"=") && !strings.Contains(pattern, "|")
		if !isSetting || !strings.Contains(text, name+"=") {
			return false
		}
		for line := range strings.Lines(text) {
			at := strings.Index(line, name+"=")
			edited := at == 0 || at > 0 && !anchored
			if edited && isSecretLine(path, line) {
				return false
			}
		}
	}
	return true
}

// sparesValues reports whether a script leaves a store as it is, or changes no secret of another file but by its name.
func (j *judge) sparesValues(path, script string) bool {
	text, err := readSmall(path)
	form, isSecret := j.secretFile(path, true)
	harms := func(change change) bool {
		s := search{lineTest: lineTest{pattern: change.pattern}}
		pattern := s.compile()
		switch {
		case pattern == nil:
			return true
		case !isSecret:
			return hasLine(text, pattern.MatchString)
		case form == pairs && change.renames():
			return hasLine(text, func(line string) bool {
				_, value := splitSetting(line)
				return pattern.MatchString(value) && isSecretLine(path, line)
			})
		}
		return s.matches(path, form)
	}
	changes, whole := changesOf(script)
	return err == nil && whole && !slices.ContainsFunc(changes, harms)
}
