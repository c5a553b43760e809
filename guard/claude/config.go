package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// A config is the client's settings in one folder.
type config struct {
	// files are in rising order of precedence.
	files []*settingsFile
	sites []Site
	dir   string
}

// readConfig also returns a check for each file that it cannot read.
func readConfig(dir string) (c config, unread []Check) {
	user, project := UserSite(), ProjectSite(dir)
	c.sites, c.dir = []Site{project, user}, project.project
	names := []string{user.Settings}
	for _, folder := range []string{project.dir, filepath.Join(dir, ".claude")} {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			if path := filepath.Join(folder, name); !slices.Contains(names, path) {
				names = append(names, path)
			}
		}
	}
	for _, path := range names {
		if f, err := readSettings(path); err != nil {
			unread = append(unread, Check{"client settings", Fail, err.Error(), "mend the file: the client ignores all of it"})
		} else {
			c.files = append(c.files, f)
		}
	}
	return c, unread
}

// installed returns the nearest site whose settings name sec.
func (c config) installed() (Site, bool) {
	for _, site := range c.sites {
		if f, err := readSettings(site.Settings); err == nil && (isOurPrefix(f.get(prefixKey).Str) || removeHooks(f)) {
			return site, true
		}
	}
	return Site{}, false
}

// setting returns the value that is in force, and the file that it comes from.
func (c config) setting(key string) (value gjson.Result, from string) {
	for _, f := range slices.Backward(c.files) {
		if value := f.get(key); value.Exists() {
			return value, f.path
		}
	}
	return value, ""
}

// switchedOn reports whether a variable is set to anything but no for the client, and where.
func (c config) switchedOn(variable string) (where string, on bool) {
	setting, where := c.setting("env." + variable)
	value := setting.String()
	if where == "" {
		value, where = os.Getenv(variable), "the environment"
	}
	return where, !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// overrides finds the settings that take a layer away.
func (c config) overrides(site Site) (checks []Check) {
	defeats := func(what, where, effect, fix string) {
		checks = append(checks, Check{"client settings", Fail, fmt.Sprintf("%s in %s %s", what, where, effect), fix})
	}
	if value, from := c.setting("disableAllHooks"); value.Bool() {
		defeats("disableAllHooks", from, "turns the command hooks and the function hooks off", "remove it")
	}
	if value, from := c.setting(`enabledPlugins.sec\@skills-dir`); value.Type == gjson.False {
		defeats("enabledPlugins", from, "turns the function hooks off, so "+withoutFunctionHooks, "claude plugin enable sec@skills-dir")
	}
	switch value, from := c.setting(prefixKey); {
	case value.Str == site.shellScript():
	case from == "" || from == site.Settings:
		defeats(prefixVariable, site.Settings, "is not sec's, so commands are not masked at the source", site.installCommand())
	default:
		defeats(prefixVariable, from, "replaces sec's, so commands are not masked at the source", "remove it, or run `sec hooks install --project`, which keeps both")
	}
	for _, variable := range []string{"CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"} {
		if where, on := c.switchedOn(variable); on {
			defeats(variable, where, "turns hooks off", "remove it")
		}
	}
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "SOPS_AGE_KEY_FILE"} {
		if value, from := c.setting("env." + variable); from != "" && from != UserSite().Settings && value.Str != os.Getenv(variable) {
			defeats(variable, from, "moves where the hooks look for sec's key, store or bypass file", "remove it")
		}
	}
	return checks
}

// rivalHooks finds other hooks that may replace a result. Each gets the unmasked
// one, the last to finish wins, and whatever it prints is kept in the transcript.
func (c config) rivalHooks() (checks []Check) {
	for _, f := range c.files {
		for _, group := range f.get("hooks." + postToolUse).Array() {
			for _, hook := range group.Get("hooks").Array() {
				check := Check{"other hooks", Warn, "another PostToolUse hook in " + f.path + " sees results unmasked",
					"see that it neither prints them nor answers with updatedToolOutput"}
				if c.rewrites(hook) {
					check.Status, check.Detail = Fail, "another PostToolUse hook in "+f.path+" rewrites results, and can undo the mask"
					check.Fix = "remove it, or pipe its reply through `sec mask --shapes`"
				}
				if !isOurHook(hook) && !slices.Contains(checks, check) {
					checks = append(checks, check)
				}
			}
		}
	}
	return checks
}

// maxHookScript keeps interpreters and other binaries from being read.
const maxHookScript = 256 << 10

// rewrites looks for the reply's field in a hook's command line, and in the scripts that it names.
func (c config) rewrites(hook gjson.Result) bool {
	places := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", c.dir, "$CLAUDE_PROJECT_DIR", c.dir, "$HOME", paths.Home(), "~", paths.Home(), `"`, "", "'", "")
	command := hook.Get("command").Str
	words := append(strings.Fields(command), command)
	for _, arg := range hook.Get("args").Array() {
		words = append(words, arg.Str)
	}
	text := hook.Raw
	for _, word := range words {
		path := c.absolute(places.Replace(word))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxHookScript {
			script, _ := os.ReadFile(path)
			text += string(script)
		}
	}
	return !strings.Contains(text, "sec mask") && (strings.Contains(text, "updatedToolOutput") || strings.Contains(text, "updatedMCPToolOutput"))
}

func (c config) absolute(path string) string {
	if below, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(paths.Home(), below)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.dir, path)
}

// sandbox finds a rule that hides the key from the shell prefix, which runs inside the sandbox.
func (c config) sandbox() []Check {
	if enabled, _ := c.setting("sandbox.enabled"); !enabled.Bool() || os.Getenv(store.KeyVariable) != "" {
		return nil
	}
	keys := slices.DeleteFunc(store.AgeKeyFiles(), func(path string) bool { _, err := os.Stat(path); return err != nil })
	for _, f := range c.files {
		hidden := slices.Concat(f.get("sandbox.filesystem.denyRead").Array(), f.get("sandbox.credentials.files.#.path").Array())
		for _, rule := range f.get("permissions.deny").Array() {
			if pattern, ok := strings.CutPrefix(rule.Str, "Read("); ok {
				hidden = append(hidden, gjson.Result{Str: strings.TrimSuffix(pattern, ")")})
			}
		}
		for _, pattern := range hidden {
			glob := filepath.Join(c.absolute(pattern.Str), "**")
			if i := slices.IndexFunc(keys, func(key string) bool { return doublestar.MatchUnvalidated(glob, key) }); i >= 0 {
				return []Check{{"sandbox", Fail,
					fmt.Sprintf("%q in %s hides %s from the client's sandbox: `sec run` fails there, and stored values are masked only by the "+
						"other two layers, so they stay in the files of background commands", pattern.Str, f.path, keys[i]),
					"remove that rule; sec itself refuses the agent's reads of the key"}}
			}
		}
	}
	return nil
}

// telemetry finds exports that take text before any hook has masked it.
func (c config) telemetry() (checks []Check) {
	for _, export := range []struct {
		variable, what string
		status         Status
	}{
		{"OTEL_LOG_TOOL_CONTENT", "what tools read and print", Fail},
		{"OTEL_LOG_TOOL_DETAILS", "tools' input and errors", Warn},
		{"OTEL_LOG_USER_PROMPTS", "prompts", Warn},
		{"OTEL_LOG_RAW_API_BODIES", "whole requests", Warn},
	} {
		if where, on := c.switchedOn(export.variable); on {
			checks = append(checks, Check{"telemetry", export.status,
				fmt.Sprintf("%s in %s has the client's telemetry log %s, which may be unmasked", export.variable, where, export.what), "unset it"})
		}
	}
	return checks
}
