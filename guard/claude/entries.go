package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func hookedEvents() []string {
	return []string{sessionStart, userPromptSubmit, preToolUse, postToolUse, sessionEnd}
}

// entries returns sec's matcher groups for an event. They are in exec form, which
// the client does not send through the shell prefix.
func (s Site) entries(event string) []string {
	entry := func(matcher, args, more string) string {
		return fmt.Sprintf(`{%s"hooks": [{"type": "command", "command": %s, "args": ["%s"%s], "timeout": %.0f%s}]}`,
			matcher, quote(s.hookScript()), event, args, clientTimeout.Seconds(), more)
	}
	switch event {
	case preToolUse, userPromptSubmit:
		return []string{entry("", "", `, "onFailure": "block"`)}
	case postToolUse:
		// Without sec the script cannot read the event, so the matcher must tell it whose form to withhold in.
		var entries, tools []string
		for _, form := range forms() {
			entries = append(entries, entry(`"matcher": "`+form.tool+`", `, `, "`+form.tool+`"`, ""))
			tools = append(tools, form.tool)
		}
		// The client also tries a pattern on Task, which Agent used to be called.
		return append(entries, entry(`"matcher": "^(?!(`+strings.Join(tools, "|")+`|Task)$).*", `, "", ""))
	}
	return []string{entry("", "", "")}
}

// isOurHook and isOurPrefix also know the scripts of a home folder that has since moved.
func isOurHook(hook gjson.Result) bool {
	return strings.HasSuffix(hook.Get("command").Str, "/sec/hook") && slices.Contains(hookedEvents(), hook.Get("args.0").Str)
}

func isOurPrefix(prefix string) bool { return strings.HasSuffix(prefix, "/sec/shell") }

// addEntries puts sec's prefix and hooks into settings that have none.
func (s Site) addEntries(f *settingsFile) {
	f.set(prefixKey, quote(s.shellScript()))
	if !f.get(readLimitKey).Exists() {
		f.set(readLimitKey, quote(ourReadLimit))
	}
	placed := map[string]string{}
	for _, event := range hookedEvents() {
		if !f.get("hooks." + event).Exists() {
			f.set("hooks."+event, []byte("[]"))
		}
		for _, entry := range s.entries(event) {
			key := fmt.Sprintf("hooks.%s.%d", event, f.get("hooks."+event+".#").Int())
			f.set(key, []byte("{}"))
			placed[key] = entry
		}
	}
	// Filled in after the layout, each entry stays on one line.
	f.indent()
	for key, entry := range placed {
		f.set(key, []byte(entry))
	}
}

// removeHooks takes sec's hooks out of the settings, and reports whether there were any.
func removeHooks(f *settingsFile) (removed bool) {
	for _, event := range hookedEvents() {
		for i, group := range slices.Backward(f.get("hooks." + event).Array()) {
			hooks := group.Get("hooks").Array()
			left := len(hooks)
			for j, hook := range slices.Backward(hooks) {
				if isOurHook(hook) {
					f.delete(fmt.Sprintf("hooks.%s.%d.hooks.%d", event, i, j))
					left, removed = left-1, true
				}
			}
			if left == 0 && len(hooks) > 0 {
				f.delete(fmt.Sprintf("hooks.%s.%d", event, i))
			}
		}
	}
	return removed
}

// dropEmptied removes the containers that only sec's entries filled.
func dropEmptied(f *settingsFile) {
	for _, event := range hookedEvents() {
		f.deleteIfEmpty("hooks." + event)
	}
	f.deleteIfEmpty("hooks")
	f.deleteIfEmpty("env")
}
