package wrap

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/paths"
)

const (
	// launchers run a program that a later word names, and pass on the words after that. npm keeps options for itself.
	launchers = "npx bunx pnpx pnpm yarn bun node env nice nohup time timeout caffeinate mise direnv sec"
	// namingOptions are those of theirs whose value may look like an agent's name.
	namingOptions = "-p --package -c --call -C --chdir -s --env"
)

// A Client is a command line, split after the word that names the agent.
type Client struct {
	agent.Profile
	Program []string
	Args    arguments
}

// Recognise returns the client that argv starts, which is [AnyProgram] if it is none of the profiles'.
func Recognise(argv []string, profiles []agent.Profile) Client {
	for i, word := range argv {
		isValue := i > 0 && slices.Contains(strings.Fields(namingOptions), argv[i-1])
		if isValue || i > 0 && strings.Contains(word, "=") {
			continue
		}
		for _, p := range profiles {
			if isProgramOf(p, word) {
				return Client{p, argv[:i+1], argv[i+1:]}
			}
		}
		isLauncher := slices.Contains(strings.Fields(launchers), programName(word))
		if !isLauncher && (i == 0 || fileOf(word) != "") {
			break // the rest are this program's own words
		}
	}
	return Client{Profile: AnyProgram(), Program: argv}
}

// isProgramOf goes by a word's name, by that of the file it leads to, and by the folder where an installer put that.
func isProgramOf(p agent.Profile, word string) bool {
	names := []string{programName(word)}
	if path := fileOf(word); path != "" {
		path = paths.Resolved(path)
		names = append(names, programName(path))
		if found := installFolder().FindStringSubmatch(path); found != nil {
			names = append(names, found[1:]...)
		}
	}
	isOwn := func(name string) bool { return slices.Contains(names, name) }
	return slices.ContainsFunc(slices.Concat(p.Rules.Programs, p.API.Packages), isOwn)
}

var installFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`.*/node_modules/(?:@[^/]+/)?([^/]+)/|/([^/]+)/versions/[0-9][^/]*$`)
})

// fileOf returns the program or the script that a word names, or "".
func fileOf(word string) string {
	if path, err := exec.LookPath(word); err == nil {
		return path
	}
	if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
		return word
	}
	return ""
}

// Resumes reports whether the client goes on with an earlier conversation.
func (c Client) Resumes() bool { return c.Args.has(c.API.Resumes...) != "" }

// programName drops a word's folder, a package's version and an extension.
func programName(word string) string {
	name, _, _ := strings.Cut(filepath.Base(word), "@")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

type arguments []string

// A use is an option with its value, at arguments[start:end].
type use struct {
	start, end int
	value      string
}

// uses finds options that take a value, which may follow or be joined on.
func (a arguments) uses(options ...string) (found []use) {
	for i := 0; i < len(a) && a[i] != "--"; i++ {
		for _, option := range options {
			rest, ok := strings.CutPrefix(a[i], option)
			isShort := len(option) == len("-c")
			switch {
			case !ok || option == "":
			case rest == "" && i+1 < len(a):
				found = append(found, use{i, i + 2, a[i+1]})
			case strings.HasPrefix(rest, "=") || isShort && rest != "":
				found = append(found, use{i, i + 1, strings.TrimPrefix(rest, "=")})
			}
		}
	}
	return found
}

// has returns the first of options that is given, or "".
func (a arguments) has(options ...string) string {
	for _, arg := range a {
		if option, _, _ := strings.Cut(arg, "="); slices.Contains(options, option) {
			return option
		} else if arg == "--" {
			break
		}
	}
	return ""
}

// after returns the index after the last use of options, or else zero.
func (a arguments) after(options ...string) (index int) {
	for _, u := range a.uses(options...) {
		index = u.end
	}
	return index
}

func (a arguments) without(option string) arguments {
	rest := slices.Clone(a)
	for _, u := range slices.Backward(a.uses(option)) {
		rest = slices.Delete(rest, u.start, min(u.end, len(rest)))
	}
	return rest
}
