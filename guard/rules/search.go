package rules

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A search is a grep, by a tool or by a command.
type search struct {
	pattern          string // empty if any line may be shown
	include, exclude []string
	rule             string
	onDisk           bool
	recursive        bool
	context          bool // lines round a match may be shown too
	hidden           bool // it looks into hidden and ignored files without being told their names
}

func (s *search) addGlob(glob string) {
	if excluded, ok := strings.CutPrefix(glob, "!"); ok {
		s.exclude = append(s.exclude, filepath.Base(excluded))
	} else {
		s.include = append(s.include, filepath.Base(glob))
	}
}

// found returns what a search shows of the file or folder at path. A secret file
// that is named counts whatever the pattern. One that is only swept up counts if
// a line of it matches, so that a search of the whole project stays possible.
func (j *judge) found(s search, path string) string {
	if !strings.Contains(path, "*") || !s.onDisk {
		if text := j.content(path, s.rule, s.onDisk); shell.HasSecret(text) {
			return text
		}
	}
	var patterns []string
	switch usual := usualFile(path); {
	case strings.Contains(path, "*"):
		patterns = []string{path}
	case !s.recursive:
	case len(s.include) > 0:
		for _, glob := range s.include {
			patterns = append(patterns, filepath.Join(path, glob))
		}
	case usual != "":
		patterns = []string{filepath.Join(path, usual), path + "/*"}
	case s.hidden && s.onDisk:
		patterns = []string{path + "/.env*"}
	}
	named := len(s.include) > 0 || usualFile(path) != "" || strings.Contains(path, "*")
	for _, pattern := range patterns {
		for _, file := range candidates(pattern, s.onDisk) {
			form, secret := j.secretFile(file, s.onDisk)
			if !secret || shell.Among(filepath.Base(file), strings.Join(s.exclude, "|")) {
				continue
			}
			if _, err := os.Stat(file); err != nil && named || err == nil && s.matches(file, form) {
				found := j.fileSecret(file, s.rule, form)
				if !named {
					found.leak = found.leak.instead("Leave that file out of the search:", "grep -rn --exclude='.env*' PATTERN .")
				}
				return j.emit(found)
			}
		}
	}
	return shell.Unknown + "\n"
}

// matches errs towards yes: it ignores case, and takes a pattern that it cannot read to match.
func (s search) matches(file string, f form) bool {
	text, err := readSmall(file)
	pattern, patternErr := regexp.Compile("(?im)" + strings.ReplaceAll(s.pattern, `\|`, "|"))
	if err != nil || patternErr != nil || !shell.Known(s.pattern) {
		return true
	}
	for line := range strings.Lines(text) {
		if pattern.MatchString(line) && (s.context || f != pairs || looksSecret(line)) {
			return true
		}
	}
	return false
}
