package codex

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/paths"
)

// sessionEndSeconds is the most that the client allows at the end of a session.
const sessionEndSeconds = 3

// hook returns sec's hook for an event, with the members that the client's hash covers, in its order.
func hook(site agent.Site, e guard.Event) string {
	seconds, onFailure := agent.ClientTimeout.Seconds(), ""
	switch e.Kind {
	case guard.ToolCall, guard.Reading, guard.Prompt:
		onFailure = `"onFailure":"block",`
	case guard.SessionEnd:
		seconds = sessionEndSeconds
	}
	// The script finds its standby by its parent, which must be the client and not a shell that waits.
	command := agent.Quote("exec " + site.HookCommand(e.Name))
	return fmt.Sprintf(`{"async":false,"command":%s,%s"timeout":%.0f,"type":"command"}`, command, onFailure, seconds)
}

// A trust is sec's part in the table of the user's settings that says which hooks may run. The client
// keeps a hook's hash under its place in the hooks file, so to take one out moves those that follow it.
type trust struct {
	site agent.Site
	// hooks is that file, as it is before the install or the uninstall.
	hooks *agent.Settings
}

func hashOf(event, hook string) string {
	text := jsontext.Value(fmt.Sprintf(`{"event_name":%q,"hooks":[%s]}`, snakeCase(event), hook))
	_ = text.Canonicalize()
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// files returns the names that the client may know the hooks file by: it resolves links in some cases.
func (t trust) files() []string {
	return slices.Compact([]string{t.site.Entry, hooksFile(paths.Resolved(t.site.Dir))})
}

func stateKey(file, event string, group, hook int) string {
	return "hooks.state." + gjson.Escape(fmt.Sprintf("%s:%s:%d:%d", file, snakeCase(event), group, hook))
}

// groups returns an event's groups of hooks, and the place of sec's among them, or -1.
func (t trust) groups(event string) (groups []gjson.Result, ours int) {
	groups = t.hooks.Get("hooks." + event).Array()
	return groups, slices.IndexFunc(groups, func(group gjson.Result) bool {
		return group.Get("hooks.#").Int() == 1 && agent.IsOurHook(group.Get("hooks.0"), event)
	})
}

// add trusts sec's hooks in the places that the install gives them: last.
func (t trust) add(s *agent.Settings) {
	for _, e := range hookedEvents() {
		groups, ours := t.groups(e.Name)
		last, hash := len(groups), hashOf(e.Name, hook(t.site, e))
		if ours >= 0 {
			last--
		}
		for _, file := range t.files() {
			if ours >= 0 && ours != last {
				closeGap(s, file, e.Name, groups, ours)
			}
			key := stateKey(file, e.Name, last, 0)
			s.Set(key+".trusted_hash", agent.Quote(hash))
			s.Delete(key + ".enabled")
		}
	}
}

// remove reports whether any of sec's hooks was trusted.
func (t trust) remove(s *agent.Settings) (found bool) {
	for _, e := range hookedEvents() {
		groups, ours := t.groups(e.Name)
		for _, file := range t.files() {
			if ours >= 0 && t.trusts(s, file, e.Name) {
				closeGap(s, file, e.Name, groups, ours)
				found = true
			}
		}
		// The hooks file may have been changed or removed by hand.
		for place, state := range s.Get("hooks.state").Map() {
			if state.Get("trusted_hash").Str == hashOf(e.Name, hook(t.site, e)) {
				s.Delete("hooks.state." + gjson.Escape(place))
				found = true
			}
		}
	}
	return found
}

// trusts reports whether the settings have the hash of sec's hook for an event, where that hook is now.
func (t trust) trusts(s *agent.Settings, file, event string) bool {
	groups, ours := t.groups(event)
	return ours >= 0 &&
		s.Get(stateKey(file, event, ours, 0)+".trusted_hash").Str == hashOf(event, groups[ours].Get("hooks.0").Raw)
}

// closeGap drops what is kept for one group, and moves that of the later ones down a place.
func closeGap(s *agent.Settings, file, event string, groups []gjson.Result, gone int) {
	s.Delete(stateKey(file, event, gone, 0))
	for i := gone + 1; i < len(groups); i++ {
		for j := range groups[i].Get("hooks").Array() {
			from := stateKey(file, event, i, j)
			for member, value := range s.Get(from).ForEach {
				s.Set(stateKey(file, event, i-1, j)+"."+gjson.Escape(member.Str), []byte(value.Raw))
			}
			s.Delete(from)
		}
	}
}

// lacks fails if the client would skip one of sec's hooks.
func (t trust) lacks(s *agent.Settings) error {
	for _, e := range hookedEvents() {
		_, ours := t.groups(e.Name)
		switchedOff := s.Get(stateKey(t.site.Entry, e.Name, ours, 0)+".enabled").Type == gjson.False
		if switchedOff || !t.trusts(s, t.site.Entry, e.Name) {
			return fmt.Errorf("sec's %s hook is not trusted and enabled in %s, so the client skips it", e.Name, s.Path)
		}
	}
	return nil
}

func snakeCase(event string) string {
	var snake strings.Builder
	for i, r := range event {
		if unicode.IsUpper(r) && i > 0 {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
