package rules

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/git"
)

// A search is a grep, by a tool or by a command.
type search struct {
	lineTest
	fileGlobs
	rule      string
	onDisk    bool
	recursive bool
	context   bool // lines round a match may be shown too
	hidden    bool // it looks into hidden files without being told their names
	ignored   bool // and into those that git ignores
}

// found returns what a search shows of the file or folder at path. A secret file that is named counts
// unless the search picks harmless settings from it. One that is only swept up counts if a
// secret line of it matches, so that a search of the whole project stays possible.
func (j *judge) found(s search, path string) string {
	s.fileGlobs = s.byName()
	if !strings.Contains(path, "*") || !s.onDisk {
		if text := j.withoutUnmatched(s, j.content(path, s.rule, s.onDisk), path); shell.HasSecret(text) {
			return text
		}
	}
	for _, pattern := range s.named(path) {
		for _, file := range candidates(pattern, s.onDisk) {
			if matchesAny(s.exclude, filepath.Base(file)) {
				continue
			}
			if form, isSecret := j.secretFile(file, s.onDisk); isSecret && s.matches(file, form) {
				return j.emit(j.fileSecret(file, s.rule, form))
			}
		}
	}
	if s.recursive && s.onDisk && shell.Known(path+s.pattern) {
		return j.sweptUp(s, path)
	}
	return shell.Unknown + "\n"
}

// named returns patterns for the files that a search asks for in so many words.
func (s search) named(path string) (patterns []string) {
	switch usual := usualFile(path); {
	case strings.Contains(path, "*"):
		return []string{path}
	case !s.recursive:
	case len(s.include) > 0:
		for _, glob := range s.include {
			patterns = append(patterns, filepath.Join(path, glob))
		}
	case usual != "":
		return []string{filepath.Join(path, usual), path + "/*"}
	}
	return patterns
}

// sweptUp returns what a recursive search shows of the secret files below root.
func (j *judge) sweptUp(s search, root string) (text string) {
	skipped := strings.Join(append([]string{".git", generatedFolders, fixtureFolders}, s.exclude...), "|")
	if !s.hidden {
		skipped += "|.*"
	}
	j.eachBelow(root, skipped, func(path string, entry os.DirEntry) bool {
		switch name := entry.Name(); {
		case name[0] == '.' && !s.hidden || matchesAny(s.exclude, name):
		case !entry.Type().IsRegular() || len(s.include) > 0 && !matchesAny(s.include, name):
		case classify(path).certainty != ordinary || j.Settings.SecretPaths.Match(path):
			text = j.sweptFile(s, path)
		}
		return text == ""
	})
	return text + shell.Unknown + "\n"
}

// sweptFile returns the secret that a recursive search shows of one file, or "".
func (j *judge) sweptFile(s search, path string) string {
	form, isSecret := j.secretFile(path, true)
	if !isSecret || !s.matches(path, form) {
		return ""
	}
	if !s.ignored && git.IgnoredBy(path) != "" {
		return ""
	}
	found := j.fileSecret(path, s.rule, form)
	found.leak = found.leak.instead("Leave that file out of the search:",
		"grep -rn --exclude="+j.word(filepath.Base(path))+" PATTERN .")
	return j.emit(found)
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := filepath.Match(glob, name)
		return matched
	})
}

// withoutUnmatched takes the secret of the .env at path out of text, if the search asks it only for harmless settings.
func (j *judge) withoutUnmatched(s search, text, path string) string {
	// A search for a secret's name is refused even where the file has none today.
	if !s.onDisk || s.context || slices.ContainsFunc(variableNames(s.pattern), j.secretName) {
		return text
	}
	j.each(text, func(file exposure) {
		isEnv := file.path == path && file.form == pairs && isEnvFile(path)
		if isEnv && !j.isSecretPath(path) && !s.matches(path, pairs) {
			text = strings.ReplaceAll(text, j.emit(file), shell.Unknown+"\n")
		}
	})
	return text
}

// matches reports whether the search would show a secret line of a file. A pattern that cannot be read is taken to.
func (s search) matches(file string, f form) bool {
	text, err := readSmall(file)
	pattern := s.compile()
	if err != nil || pattern == nil {
		return true
	}
	anyLineTells := s.context || f == bare
	for line, isPart := range partsOfValues(text) {
		tells := anyLineTells || f == pairs && isPart
		if pattern.MatchString(strings.TrimRight(line, "\r\n")) && (tells || isSecretLine(file, line)) {
			return true
		}
	}
	return false
}

// partsOfValues yields each line of a file of NAME=value lines, and whether it is
// part of a value of several lines, which cannot be judged a line at a time.
func partsOfValues(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		quote := "" // what ends such a value
		for line := range strings.Lines(text) {
			continued := quote != ""
			if !continued {
				quote = openQuote(line)
			}
			if !yield(line, quote != "") {
				return
			}
			if continued && strings.HasSuffix(strings.TrimSpace(line), quote) {
				quote = ""
			}
		}
	}
}

// openQuote returns the quote with which a line of NAME=value starts a value that it does not end, or "".
func openQuote(line string) string {
	_, value, _ := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	if shell.Among(value, "\"*|'*|`*") && !strings.Contains(value[1:], value[:1]) && !strings.HasPrefix(line, "#") {
		return value[:1]
	}
	return ""
}
