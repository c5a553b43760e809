package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
)

// What everyone with a clone can read is no secret, whatever it looks like: the
// sample values of a committed template, and the made-up keys of committed tests.

// templateWords follow or precede a file's name in its template's.
var templateWords = [...]string{"example", "sample", "template", "dist", "defaults", "default", "tpl", "tmpl"}

// templatesOf returns the templates that lie beside the file at path: .env.example for .env and .env.local.
func templatesOf(path string) (found []string) {
	dir, name := filepath.Split(path)
	stems := []string{name}
	if isEnvFile(path) && name != ".env" {
		stems = append(stems, ".env")
	}
	for _, stem := range stems {
		extension := filepath.Ext(stem)
		for _, word := range templateWords {
			for _, template := range [...]string{
				stem + "." + word, stem + "-" + word, stem + "_" + word, strings.TrimPrefix(stem, ".") + "." + word,
				strings.TrimSuffix(stem, extension) + "." + word + extension, word + extension,
			} {
				if files.Exists(dir + template) {
					found = append(found, dir+template)
				}
			}
		}
	}
	return found
}

// withoutSamples returns the text of the file at path, with an empty value
// in each setting that is as a committed template has it.
func withoutSamples(path, text string) string {
	type setting struct{ name, value string }
	samples := map[setting]bool{}
	for _, template := range slices.Compact(slices.Sorted(slices.Values(templatesOf(path)))) {
		for line := range strings.Lines(files.Text([]byte(git.Committed(template)))) {
			name, value := splitSetting(line)
			samples[setting{name, value}] = true
		}
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		// The first line of a key is the same for every key.
		name, value := splitSetting(line)
		if at := strings.LastIndex(line, value); samples[setting{name, value}] && !strings.Contains(value, "-----") {
			line = line[:at] + line[at+len(value):]
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// testFolders hold tests and what they need.
const testFolders = fixtureFolders + "|test|tests|__tests__|spec|specs|fixture|test-fixtures|test_data|test-data|" +
	"testfixtures|e2e|example|examples|testing"

// isFixture reports whether the file at path belongs to a repository's tests, and is as it was committed.
func (j *judge) isFixture(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	ofTests := func(path string) bool {
		return inFolder(filepath.Dir(path), testFolders) || shell.Among(name, ".env.test|.env.testing|.env.ci|test.env")
	}
	if !ofTests(path) {
		return false
	}
	root, ok := paths.Repository(filepath.Dir(path))
	return ok && ofTests(strings.TrimPrefix(path, root)) && j.isCommitted(path)
}
