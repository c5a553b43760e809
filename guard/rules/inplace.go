package rules

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard/shell"
)

// editInPlace judges a change to files. script is the change, if it is in sed's language.
func (j *judge) editInPlace(c *shell.Command, files []string, script string) {
	changes, whole := changesOf(script)
	keepsOtherLines := c.Is("sed|gsed !"+sedQuietFlags) || c.Is("perl -p !-n")
	isReadable := whole && keepsOtherLines
	trial := sync.OnceValue(func() lineEdit { return trialEdit(c, changes) })
	for _, file := range files {
		if c.Remote {
			return
		}
		for _, path := range candidates(c.Path(file), true) {
			j.touch(path)
			j.rewriteAgentSettings(path)
			j.editStartupFile(path, "", script)
			j.checkSync(path)
			if !isReadable || !editsOnlySettings(path, changes) && !j.survivesTrial(c, path, trial) {
				j.replace(path, rewriting)
			}
			if shell.HasSecret(script) {
				c.WriteFile(path, shell.Unknown+"="+shell.Secrets(script), true)
			}
		}
	}
}

// editsOnlySettings reports whether changes are only to harmless lines of a file of
// NAME=value lines, as s/^PORT=.*/PORT=80/ is. Each must start with a
// setting's name, which every dialect of pattern reads alike, and the file must have it.
func editsOnlySettings(path string, changes []change) bool {
	if classify(path).form != pairs {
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

// survivesTrial edits a copy of a file that the line only sweeps up. It reports whether a .env then
// has each of its secrets, under a name of its own, and whether any other file is as it was.
func (j *judge) survivesTrial(c *shell.Command, path string, trial func() lineEdit) bool {
	if !mayHoldValues(path) || !j.isSweptUp(path) {
		return false
	}
	text, err := readSmall(path)
	edit := trial()
	if err != nil || edit == nil {
		return false
	}
	mayChange := isEnvFile(path) && !j.hasStoreName(path)
	for line, isPart := range partsOfValues(text) {
		line = strings.TrimSuffix(line, "\n")
		edited := edit(line)
		if edited != line && (!mayChange || isPart || losesValue(path, text, line, edited)) {
			return false
		}
		// Perl's patterns also see the end of the line.
		if c.Name == "perl" && !strings.HasSuffix(edit(line+"\n"), "\n") {
			return false
		}
	}
	return true
}

// trialEdit returns what a command makes of a line, or nil if that cannot be told.
func trialEdit(c *shell.Command, changes []change) lineEdit {
	if c.Is("sed|gsed "+sedNullFlags) || c.Is("perl -0") || len(changes) > maxSubstitutions {
		return nil
	}
	var edits []lineEdit
	for _, change := range changes {
		hasVariable := c.Name == "perl" && strings.Contains(strings.TrimSuffix(change.pattern, "$"), "$")
		change.flags += "g" // whichever match a number picks
		if edits = append(edits, change.compile(sedDialect(c))); hasVariable || edits[len(edits)-1] == nil {
			return nil
		}
	}
	return func(line string) string {
		for _, edit := range edits {
			if line = edit(line); len(line) > maxInspected {
				return ""
			}
		}
		return line
	}
}

// losesValue reports whether an edit of a line of the .env at path, which holds text, spoils or hides a secret.
func losesValue(path, text, line, edited string) bool {
	name, _ := splitSetting(line)
	newName, _ := splitSetting(edited)
	isComment := strings.HasPrefix(line, "#")
	switch {
	case newName != name && syntax.ValidName(newName) && strings.Contains("\n"+text, "\n"+newName+"="):
		return true
	case isSecretLine(path, line):
		return edited != strings.Replace(line, name, newName, 1) || !syntax.ValidName(newName)
	}
	return !isComment && line != "" && !syntax.ValidName(name) // it goes on from the line before
}
