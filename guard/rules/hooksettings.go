package rules

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func (j *judge) isHookSettings(path string) bool {
	return slices.ContainsFunc(j.HookSettings, func(file string) bool { return j.resolve(file) == j.resolve(path) })
}

// editHookSettings lets an edit of the client's settings pass if it leaves the guard as it is.
func (j *judge) editHookSettings(path string, call Call) {
	before, _ := readSmall(path)
	after := call.Content
	if call.Kind == Edit {
		after = strings.ReplaceAll(before, call.Old, call.Content)
		if call.Old == "" || !strings.Contains(before, call.Old) { // several edits in one, or a new file
			before, after = call.Old, call.Content
		}
	}
	if !slices.Equal(guardSettings(before), guardSettings(after)) {
		j.refuseChange(path)
	}
}

// rewriteHookSettings refuses a command that changes settings which hold sec's
// hooks, or that itself speaks of them, as its result cannot be seen.
func (j *judge) rewriteHookSettings(path string) {
	if !j.isHookSettings(path) {
		return
	}
	if text, _ := readSmall(path); len(guardSettings(text+"\n"+j.line)) > 0 {
		v := refusal(secForThePerson, j.short(path)+" controls sec's hooks, and there is no telling what a command leaves of them")
		j.record(v.instead("Change its other settings with the edit tool. To see how the guard stands:", "sec doctor"))
	}
}

// guardWords mark the settings that install sec's hooks, or that switch hooks off.
var guardWords = [...]string{"/sec/hook", "hooks run", "CLAUDE_CODE_SHELL_PREFIX", "disableAllHooks", `"sec@`}

// guardSettings returns the parts of the client's settings that bear on the guard,
// in a form that does not depend on layout. Of text that is not JSON, those are lines.
func guardSettings(text string) (parts []string) {
	keep := func(part string) {
		if slices.ContainsFunc(guardWords[:], func(word string) bool { return strings.Contains(part, word) }) {
			parts = append(parts, part)
		}
	}
	if !gjson.Valid(text) {
		for line := range strings.Lines(text) {
			keep(strings.Trim(line, " \t\r\n,"))
		}
		return parts
	}
	for key, value := range gjson.Parse(text).ForEach {
		if !value.IsObject() {
			keep(key.Raw + value.Raw)
			continue
		}
		for name, entry := range value.ForEach {
			for _, item := range entry.Array() { // a lone value is a list of one
				keep(key.Raw + name.Raw + item.Get("@ugly").String())
			}
		}
	}
	slices.Sort(parts)
	return parts
}
