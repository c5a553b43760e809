package wrap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/npmrc"
	"github.com/sec/sec/internal/paths"
)

// A program that sec does not know may be a script, a shell or npm, which goes on to start an agent. One that it
// starts by name is a stand-in, which runs `sec wrap` anew. One that it starts by path has only the variables.

const (
	outerFile   = "outer.json"
	scriptShell = "script-shell"
	maxScript   = 256 << 10
)

// An outer is what the wrap of such a program leaves for a wrap inside it.
type outer struct {
	Wire *protect.Wire
	// Set are the variables that it set, and Before those of them that were set already.
	Set, Before map[string]string
}

// ReachAgents extends the launch of an unknown program, in dir, to the agents that it may start.
func (l *Launch) ReachAgents(profiles []agent.Profile, dir string, wire *protect.Wire) error {
	var names []string
	for _, p := range profiles {
		names = append(names, p.Rules.Programs...)
		if l.addVariablesOf(p, dir, wire.Dir) {
			continue
		}
		if path := startedByPath(l.Argv, p); path != "" {
			return hint.With(
				fmt.Errorf("the command starts %s by its path, which would lead round the filter", p.Title),
				"put `sec wrap --` right before %s, or start it by its name", hint.Printable(path))
		}
		l.Notes = append(l.Notes, p.Title+" is filtered only if this program starts it by its name, not by a path")
	}
	if err := l.addStandIns(names, dir, wire.Dir); err != nil {
		return err
	}
	record := outer{wire, l.Variables, map[string]string{}}
	for name := range l.Variables {
		if value, isSet := os.LookupEnv(name); isSet {
			record.Before[name] = value
		}
	}
	text, _ := json.Marshal(record) // all plain data
	return os.WriteFile(filepath.Join(wire.Dir, outerFile), text, 0o600)
}

// addVariablesOf reports whether variables are now enough to lead a client to the filter, or it is not in use.
func (l *Launch) addVariablesOf(p agent.Profile, dir, private string) bool {
	client := Client{Profile: p, Program: l.Argv[:1]}
	if p.API.KeyOptions != nil {
		_, missing := exec.LookPath(p.Rules.Programs[0])
		hasFolder := func(path string) bool { return files.Exists(filepath.Dir(path)) }
		return missing != nil && !slices.ContainsFunc(p.API.Files, hasFolder)
	}
	if p.API.FileOption != "" {
		// Its variables are among those of any program, but its settings beat them.
		c, err := readConfig(client, dir)
		isInSettings := func(e agent.Endpoint) bool { return len(c.find("", e.Setting)) > 0 }
		return err == nil && c.checkObstacles() == nil && !slices.ContainsFunc(p.API.Endpoints, isInSettings)
	}
	own, err := Redirect(client, dir, private, l.Routes)
	if err == nil {
		l.Routes = own.Routes
		maps.Copy(l.Variables, own.Variables)
	}
	return err == nil
}

// startedByPath returns the word, in a command line or in a script that it names, that is the path of p's program.
func startedByPath(argv []string, p agent.Profile) string {
	texts := slices.Clone(argv)
	for _, word := range argv {
		if path, err := exec.LookPath(word); err == nil {
			word = path
		}
		text, _ := files.Read(word, maxScript)
		if strings.HasPrefix(string(text), "#!") || filepath.Ext(word) == ".sh" {
			texts = append(texts, string(text))
		}
	}
	ends := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"';&|()=`, r) }
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") || strings.Contains(line, "sec wrap") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, ends) {
			path := paths.Expand(os.ExpandEnv(word))
			if !strings.Contains(path, "/") {
				continue
			}
			if _, err := exec.LookPath(path); err == nil && isProgramOf(p, path) {
				return word
			}
		}
	}
	return ""
}

// addStandIns gives each name a folder of its own, so that an agent which is not installed does not seem to be.
func (l *Launch) addStandIns(names []string, dir, private string) error {
	self, err := paths.Self()
	if err != nil {
		return err
	}
	// npm and npx put their own programs first on PATH, so the shell that they start puts the stand-ins before those.
	shell := "#!/bin/sh\n"
	for _, name := range names {
		folder := filepath.Join(private, "bin", name)
		script := fmt.Sprintf("#!/bin/sh\n%s=%s exec %s wrap -- %s \"$@\"\n",
			protect.WrapVariable, hint.Quote(private), hint.Quote(self), name)
		if err := writeScript(filepath.Join(folder, name), script); err != nil {
			return err
		}
		if _, err := exec.LookPath(name); err == nil {
			l.Variables["PATH"] = folder + ":" + cmp.Or(l.Variables["PATH"], os.Getenv("PATH"))
		}
		shell += fmt.Sprintf("command -v %s >/dev/null && PATH=%s:$PATH\n", name, hint.Quote(folder))
	}
	shell += fmt.Sprintf("exec %s \"$@\"\n", hint.Quote(cmp.Or(npmrc.Get(scriptShell, paths.Upward(dir)...), "sh")))
	path, variable := filepath.Join(private, scriptShell), npmrc.Variable(scriptShell)
	l.Variables[variable], l.Variables[strings.ToUpper(variable)] = path, path
	return writeScript(path, shell)
}

func writeScript(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o700)
}

// LeaveOuter takes out of this process's environment what the wrap of an unknown program round it put
// there, and returns that wrap's Wire, or nil. Behind two filters, the outer would not see that hooks run.
func LeaveOuter() *protect.Wire {
	private := os.Getenv(protect.WrapVariable)
	if !filepath.IsAbs(private) {
		return nil
	}
	isStandIn := func(folder string) bool { return strings.HasPrefix(folder, private+"/") }
	if folders := filepath.SplitList(os.Getenv("PATH")); slices.ContainsFunc(folders, isStandIn) {
		os.Setenv("PATH", strings.Join(slices.DeleteFunc(folders, isStandIn), ":"))
	}
	var record outer
	if text, _ := files.Read(filepath.Join(private, outerFile), maxFile); json.Unmarshal(text, &record) != nil {
		return nil
	}
	for name, value := range record.Set {
		if os.Getenv(name) != value {
			continue // the program has made its own choice
		}
		if before, wasSet := record.Before[name]; wasSet {
			os.Setenv(name, before)
		} else {
			os.Unsetenv(name)
		}
	}
	return record.Wire
}
