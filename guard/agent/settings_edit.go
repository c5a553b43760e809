package agent

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A SettingsEdit is sec's part in a client's settings.
type SettingsEdit struct {
	Path string
	// Comments says that the client allows them in JSON.
	Comments bool
	// Hooks go at the end of their events' lists, below the member "hooks".
	Hooks []HookGroup
	// Add, if not nil, makes sec's other settings, or brings them up to date. Remove takes
	// them out, and reports whether they were there.
	Add    func(*Settings)
	Remove func(*Settings) bool
	// Objects are the members that Add writes into. They go if Remove leaves them empty.
	Objects []string
}

// A HookGroup is an entry in the list that most clients keep for each event.
type HookGroup struct {
	Event string
	// JSON is {"hooks": [{"command": …}]}, where the command is the hook script or starts with it.
	JSON string
}

// Edit returns the edit for a Plan.
func (e SettingsEdit) Edit() Edit {
	return Edit{Path: e.Path, With: e.with, Without: e.without, Same: e.same, Lacks: e.lacks}
}

// same takes a list that is empty for one that is missing, as Remove cannot tell which it was.
// A comment is the person's, so one that has changed makes a difference.
func (e SettingsEdit) same(a, b []byte) bool {
	x, errA := e.parse(a)
	y, errB := e.parse(b)
	if errA != nil || errB != nil {
		return false
	}
	sameValues := slices.Equal(leaves("", x.Get("@this")), leaves("", y.Get("@this")))
	return sameValues && slices.Equal(x.remarks(), y.remarks())
}

// remarks returns the words of the file's comments, and perhaps some of its strings.
func (s *Settings) remarks() (words []string) {
	for line := range strings.Lines(string(s.toml)) {
		_, remark, _ := strings.Cut(line, "#")
		words = append(words, strings.Fields(remark)...)
	}
	blanked := bytes.Clone(s.commented)
	for i, b := range withoutComments(s.commented) {
		if b == blanked[i] || blanked[i] == ',' {
			blanked[i] = ' '
		}
	}
	return append(words, strings.Fields(string(blanked))...)
}

// leaves returns each plain value at or below a key, after its own key.
func leaves(key string, value gjson.Result) (all []string) {
	if value.Type != gjson.JSON {
		return []string{fmt.Sprintf("%s %v %s", key, value.Type, value)}
	}
	for name, inner := range value.ForEach {
		all = append(all, leaves(fmt.Sprintf("%s%q", key, name), inner)...)
	}
	slices.Sort(all)
	return all
}

// parse also fails if a member that sec writes into has another type.
func (e SettingsEdit) parse(saved []byte) (*Settings, error) {
	s, err := parseSettings(e.Path, saved, e.Comments)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Concat(e.Objects, []string{"hooks"}) {
		if member := s.Get(key); member.Exists() && !member.IsObject() {
			return nil, s.unfit(fmt.Sprintf("has %q, but not as an object", key))
		}
	}
	for _, group := range e.Hooks {
		if list := s.Get(group.list()); list.Exists() && !list.IsArray() {
			return nil, s.unfit(fmt.Sprintf("has hooks for %s, but not as a list", group.Event))
		}
	}
	return s, nil
}

func (g HookGroup) list() string { return "hooks." + g.Event }

func (e SettingsEdit) with(saved []byte) ([]byte, error) {
	s, err := e.parse(saved)
	if err != nil {
		return nil, err
	}
	before := s.json
	e.removeHooks(s)
	if e.Add != nil {
		e.Add(s)
	}
	placed := map[string]string{}
	for _, group := range e.Hooks {
		if !s.Get(group.list()).Exists() {
			s.Set(group.list(), []byte("[]"))
		}
		key := fmt.Sprintf("%s.%d", group.list(), s.Get(group.list()+".#").Int())
		s.Set(key, []byte("{}"))
		placed[key] = group.JSON
	}
	if len(placed) == 0 && bytes.Equal(s.json, before) {
		return saved, nil // a file with nothing to change is neither made nor laid out anew
	}
	// Filled in after the layout, each group stays on one line.
	s.indent()
	for key, group := range placed {
		s.Set(key, []byte(group))
	}
	return s.text()
}

func (e SettingsEdit) without(saved []byte) (rest []byte, found bool, err error) {
	s, err := e.parse(saved)
	if err != nil {
		return nil, false, err
	}
	found = e.removeHooks(s)
	if e.Remove != nil && e.Remove(s) {
		found = true
	}
	for _, group := range e.Hooks {
		s.deleteIfEmpty(group.list())
	}
	for _, key := range slices.Concat(e.Objects, []string{"hooks"}) {
		s.deleteIfEmpty(key)
	}
	s.indent()
	rest, err = s.text()
	return rest, found, err
}

func (e SettingsEdit) lacks(saved []byte) error {
	s, err := e.parse(saved)
	if err != nil {
		return err
	}
	for _, group := range e.Hooks {
		same := func(other gjson.Result) bool { return SameJSON([]byte(other.Raw), []byte(group.JSON)) }
		if !slices.ContainsFunc(s.Get(group.list()).Array(), same) {
			return fmt.Errorf("a %s hook in %s is missing or changed", group.Event, e.Path)
		}
	}
	return nil
}

// The scripts are known by the ends of their paths, which stay when a home folder moves.
const (
	hookScriptSuffix  = "/sec/hook"
	shellScriptSuffix = "/sec/shell"
)

// IsShellScript reports whether a path is that of some site's ShellScript.
func IsShellScript(path string) bool { return strings.HasSuffix(path, shellScriptSuffix) }

// IsOurHook reports whether a hook runs some site's HookScript for an event. The event
// is its first argument, or else follows the script in a command line.
func IsOurHook(hook gjson.Result, event string) bool {
	line := hook.Get("command").Str + " " + hook.Get("args.0").Str + " "
	_, arguments, _ := strings.Cut(strings.NewReplacer(`'`, "", `"`, "").Replace(line), hookScriptSuffix+" ")
	return strings.HasPrefix(arguments, event+" ")
}

// removeHooks takes sec's hooks out of the settings, and reports whether there were any.
func (e SettingsEdit) removeHooks(s *Settings) (removed bool) {
	if len(e.Hooks) == 0 {
		return false
	}
	for event, list := range s.Get("hooks").Map() {
		for i, group := range slices.Backward(list.Array()) {
			groupKey := fmt.Sprintf("hooks.%s.%d", event, i)
			hooks := group.Get("hooks").Array()
			left := len(hooks)
			for j, hook := range slices.Backward(hooks) {
				if IsOurHook(hook, event) {
					s.Delete(fmt.Sprintf("%s.hooks.%d", groupKey, j))
					left, removed = left-1, true
				}
			}
			if left == 0 && len(hooks) > 0 {
				s.Delete(groupKey)
			}
		}
	}
	return removed
}
