package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard/shell"
)

// editInPlace judges a change to files. script is the change, if it is in sed's language.
func (j *judge) editInPlace(c *shell.Command, files []string, script string) {
	changes, whole := changesOf(script)
	keepsOtherLines := c.Is("sed|gsed !-n|--quiet|--silent") || c.Is("perl -p !-n")
	for _, file := range files {
		if c.Remote {
			return
		}
		for _, path := range candidates(c.Path(file), true) {
			j.touch(path)
			j.rewriteAgentSettings(path)
			j.editStartupFile(path, "", script)
			j.checkSync(path)
			isHarmless := func() bool {
				return editsOnlySettings(path, changes) || j.isSweptUp(path) && j.survivesTrial(c, path, changes)
			}
			if !whole || !keepsOtherLines || !isHarmless() {
				j.replace(path, rewriting)
			}
			if shell.HasSecret(script) {
				c.WriteFile(path, shell.Unknown+"="+shell.Secrets(script), true)
			}
		}
	}
}

// looseWords cuts a piece of a line into words, whatever its quoting.
func looseWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) })
}

// mayEditInPlace reports whether sed or perl is among words, with the flag for that among its first ones.
func mayEditInPlace(words []string) bool {
	inFlags := false
	return slices.ContainsFunc(words, func(word string) bool {
		inFlags = shell.Among(word, "sed|gsed|perl") || inFlags && strings.HasPrefix(word, "-")
		return inFlags && isInPlaceFlag(word)
	})
}

func isInPlaceFlag(word string) bool {
	return shell.Among(word, "--in-place*|--inplace") || shell.Among(word, "-*i*") && !shell.Among(word, "--*")
}

// isSweptUp reports whether an edit in place comes to a file by a search or a pattern, and does not name it.
func (j *judge) isSweptUp(path string) bool {
	names := func(word string) bool { return filepath.Base(word) == filepath.Base(path) }
	return !slices.ContainsFunc(strings.Split(j.line, "&&"), func(command string) bool {
		words := looseWords(command)
		return slices.ContainsFunc(words, isInPlaceFlag) && slices.ContainsFunc(words, names)
	})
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

// survivesTrial makes the changes to a copy of a file. It reports whether a .env then
// has each of its secrets, under a name of its own, and whether any other file is as it was.
func (j *judge) survivesTrial(c *shell.Command, path string, changes []change) bool {
	if !mayHoldValues(path) {
		return false // which is no loss, unless it is a store all the same
	}
	text, err := readSmall(path)
	edit := trialEdit(c, changes)
	if err != nil || edit == nil {
		return false
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		edited := edit(line)
		if edited != line && (!isEnvFile(path) || j.hasStoreName(path) || losesValue(path, text, line, edited)) {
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
func trialEdit(c *shell.Command, changes []change) func(line string) string {
	if c.Is("sed|gsed -z|--null-data") || c.Is("perl -0") || len(changes) > maxSubstitutions {
		return nil
	}
	var edits []func(string) string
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

func sedDialect(c *shell.Command) dialect {
	if c.Is("sed|gsed !-E|-r|--regexp-extended") {
		return basic
	}
	return extended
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
