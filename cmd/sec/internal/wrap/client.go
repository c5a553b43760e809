package wrap

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/sec/sec/guard/agent"
)

// launchers run a program that a later word names.
const launchers = "npx bunx pnpx npm pnpm yarn bun node env nice nohup time timeout caffeinate mise direnv sec"

// A Client is a command line, split after the word that names the agent.
type Client struct {
	agent.Profile
	Program []string
	Args    arguments
}

// Recognise returns the client that argv starts, which is [AnyProgram] if it is none of the profiles'.
func Recognise(argv []string, profiles []agent.Profile) Client {
	for i, word := range argv {
		for _, p := range profiles {
			if slices.Contains(slices.Concat(p.Rules.Programs, p.API.Packages), programName(word)) {
				return Client{p, argv[:i+1], argv[i+1:]}
			}
		}
		if !slices.Contains(strings.Fields(launchers), programName(argv[0])) {
			break
		}
	}
	return Client{Profile: AnyProgram(), Program: argv}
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
