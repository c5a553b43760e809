package doctor

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// An assignment is a line that sets a variable.
type assignment struct {
	file        string
	line        int
	name, value string
	literal     bool // the value stands in the file
	fetched     bool // a command's output is exported
}

// startup reads shells' start-up files a line at a time, and runs nothing. No
// one parser takes bash, zsh, fish and csh, and a line that one of them rejects
// must not hide the rest.
type startup struct {
	word  *regexp.Regexp
	read  map[string]bool
	found []assignment
}

// shellWord matches a comment, an operator, or a word with all that is quoted or substituted in it.
const shellWord = `#.*|[;&|]+|(?:` +
	`\$\([^)]*\)?|\([^)]*\)|` + // $(command), and fish's (command)
	`"(?:\\.|[^"\\])*"?|'[^']*'?|` + "`[^`]*`?|" +
	`\\.|[^\s;&|])+`

// maxRead is how much of a file the doctor looks at.
const maxRead = 1 << 20

func startupAssignments(project string) []assignment {
	home := paths.Home()
	config, zsh := filepath.Dir(paths.Config()), cmp.Or(os.Getenv("ZDOTDIR"), home)
	s := &startup{word: regexp.MustCompile(shellWord), read: map[string]bool{}}
	for _, group := range [][]string{
		{home, ".profile", ".bash_profile", ".bash_login", ".bashrc", ".bash_aliases", ".bashrc.d/*"},
		{home, ".zshenv", ".kshrc", ".cshrc", ".tcshrc", ".login", ".xprofile", ".pam_environment"},
		{zsh, ".zshenv", ".zprofile", ".zshrc", ".zlogin", ".oh-my-zsh/custom/*.zsh"},
		{config, "fish/config.fish", "fish/conf.d/*.fish", "environment.d/*.conf"},
		{project, ".envrc"},
	} {
		for _, pattern := range group[1:] {
			s.readAll(filepath.Join(group[0], pattern))
		}
	}
	return s.found
}

// readAll reads the files that match the last element of pattern.
func (s *startup) readAll(pattern string) {
	dir, base := filepath.Split(pattern)
	if !strings.Contains(base, "*") {
		s.readFile(pattern)
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if matches, _ := filepath.Match(base, entry.Name()); matches {
			s.readFile(dir + entry.Name())
		}
	}
}

func (s *startup) readFile(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || s.read[resolved] {
		return
	}
	s.read[resolved] = true
	for i, line := range strings.Split(readSmall(path), "\n") {
		var command []string
		for _, word := range append(s.word.FindAllString(line, -1), ";") {
			if strings.ContainsAny(word[:1], "#;&|") {
				s.command(command, assignment{file: path, line: i + 1})
				command = nil
			} else if len(command) > 0 || !slices.Contains([]string{"then", "else", "do", "{", "and", "or"}, word) {
				command = append(command, word)
			}
		}
	}
}

// command notes what one simple command sets, and follows a file that it sources.
func (s *startup) command(words []string, at assignment) {
	if len(words) == 0 {
		return
	}
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word[0] == '-' })
	switch words[0] {
	case "source", ".", `\.`, "source_env", "dotenv", "dotenv_if_exists":
		s.source(append(operands, ".env")[0], at.file)
	case "for":
		// As in: for f in ~/.config/shell/*.sh; do source "$f"; done
		for _, pattern := range operands[min(2, len(operands)):] {
			s.source(pattern, at.file)
		}
	case "set", "setenv":
		if len(operands) >= 2 {
			s.assign(at, operands[0], operands[1], true)
		}
	case "export", "declare", "typeset", "readonly":
		for _, word := range operands {
			if name, value, ok := strings.Cut(word, "="); ok {
				s.assign(at, name, value, true)
			}
		}
	default:
		if name, value, ok := strings.Cut(words[0], "="); ok {
			s.assign(at, name, value, false)
		}
	}
}

func (s *startup) assign(a assignment, name, value string, exported bool) {
	a.name, a.value = strings.Trim(name, `"'`), strings.Trim(value, `"'`)
	computed := !strings.HasPrefix(value, "'") && strings.IndexAny(a.value, "$`(") == 0
	a.literal = !computed
	a.fetched = exported && computed && strings.ContainsAny(a.value, "`(")
	s.found = append(s.found, a)
}

func (s *startup) source(word, from string) {
	word = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	path := os.Expand(word, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		return cmp.Or(os.Getenv(name), os.ExpandEnv(fallback))
	})
	if path = paths.Expand(path); !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	s.readAll(path)
}

// readSmall returns the start of a regular file as text, or "" if there is none to read.
func readSmall(path string) string {
	f, _, err := files.Open(path, os.O_RDONLY)
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.NewSectionReader(f, 0, maxRead))
	return files.Text(text)
}
