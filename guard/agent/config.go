package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// A Config is a client's settings in one project, for a Review to look through.
type Config struct {
	// Files are in rising order of precedence.
	Files   []*Settings
	profile Profile
	project string
}

// ReadConfig reads the agent's SettingsFiles for the exam's project and folder.
// It returns a finding for each that it cannot read.
func ReadConfig(a Agent, exam Exam) (c Config, unread []Finding) {
	c = Config{profile: a.Profile(exam.Project), project: exam.Project}
	for _, path := range paths.Distinct(settingsFiles(a, exam.Project, exam.Dir)) {
		if s, err := readSettings(path, c.profile.SettingsComments); err != nil {
			const fix = "mend the file: the client ignores all of it"
			unread = append(unread, Fault("client settings", err.Error(), fix))
		} else {
			c.Files = append(c.Files, s)
		}
	}
	return c, unread
}

// Setting returns the value that is in force, and the file that it comes from.
func (c Config) Setting(key string) (value gjson.Result, from string) {
	for _, s := range slices.Backward(c.Files) {
		if value := s.Get(key); value.Exists() {
			return value, s.Path
		}
	}
	return value, ""
}

// SwitchedOn reports whether a variable is set to anything but no for the client, and where.
func (c Config) SwitchedOn(variable string) (where string, on bool) {
	setting, where := c.Setting(c.profile.VariablesKey + "." + variable)
	value := setting.String()
	if where == "" {
		value, where = os.Getenv(variable), "the environment"
	}
	return where, !slices.Contains(offValues(), strings.ToLower(value))
}

func offValues() []string { return []string{"", "0", "false", "no", "off"} }

// Defeat returns the finding for a setting that takes a layer away.
func Defeat(setting, where, effect, fix string) Finding {
	return Fault("client settings", fmt.Sprintf("%s in %s %s", setting, where, effect), fix)
}

// DefeatedBy returns the finding for each of these settings that is in force with the value given.
func (c Config) DefeatedBy(value bool, effect string, keys ...string) (findings []Finding) {
	for _, key := range keys {
		if setting, from := c.Setting(key); setting.IsBool() && setting.Bool() == value {
			findings = append(findings, Defeat(key, from, effect, "remove it"))
		}
	}
	return findings
}

// MovedFolders finds the variables with which a project's settings lead the hooks away from sec's files.
func (c Config) MovedFolders() (findings []Finding) {
	users := c.profile.SettingsFiles[0]
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "SOPS_AGE_KEY_FILE"} {
		value, from := c.Setting(c.profile.VariablesKey + "." + variable)
		if byProject := from != "" && from != users; byProject && value.Str != os.Getenv(variable) {
			findings = append(findings,
				Defeat(variable, from, "moves where the hooks look for sec's key, store or bypass file", "remove it"))
		}
	}
	return findings
}

// RivalHooks finds other hooks on the event for results, in a client whose hooks do not chain: each gets
// the unmasked result, and the last to finish wins. fields are those by which a reply replaces a result.
func (c Config) RivalHooks(event string, fields ...string) (findings []Finding) {
	for _, s := range c.Files {
		rival := "another " + event + " hook in " + s.Path
		for _, hook := range s.Get("hooks." + event + ".#.hooks|@flatten").Array() {
			if IsOurHook(hook, event) {
				continue
			}
			finding := Caution("other hooks", rival+" sees results unmasked",
				"see that it neither prints them nor answers with "+fields[0])
			code := c.hookCode(hook)
			rewrites := slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(code, field) })
			if rewrites && !strings.Contains(code, "sec mask") {
				finding = Fault("other hooks", rival+" rewrites results, and can undo the mask",
					"remove it, or pipe its reply through `sec mask --shapes`")
			}
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// maxHookScript keeps interpreters and other binaries from being read.
const maxHookScript = 256 << 10

// hookCode returns a hook's entry, and the scripts that it names.
func (c Config) hookCode(hook gjson.Result) string {
	places := map[string]string{c.profile.ProjectVariable: c.project, "HOME": paths.Home()}
	command := strings.NewReplacer(`"`, "", "'", "").Replace(hook.Get("command").Str)
	words := append(strings.Fields(command), command)
	for _, arg := range hook.Get("args").Array() {
		words = append(words, arg.Str)
	}
	code := hook.Raw
	for _, word := range words {
		path := c.Absolute(os.Expand(word, func(name string) string { return places[name] }))
		script, _ := files.Read(path, maxHookScript)
		code += string(script)
	}
	return code
}

// Absolute returns the path that a setting means, which may start with ~ or be relative to the project.
func (c Config) Absolute(path string) string {
	if path = paths.Expand(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.project, path)
}
