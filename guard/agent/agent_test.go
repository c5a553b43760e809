package agent_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

// toy is the least adapter, for a client unlike Claude Code: its events do not name themselves, it
// cannot ask, it ignores exit statuses, one call runs several commands, and it has no project's hooks.
// With ownFile it finds its hooks in a file of sec's own, and otherwise in the user's settings.
type toy struct {
	event   string
	ownFile bool
}

func (toy) Profile(string) agent.Profile         { return agent.Profile{Name: "toy", Title: "Toy"} }
func (toy) Client(event string) guard.Client     { return toy{event: event} }
func (toy) Traits() guard.Traits                 { return guard.Traits{Agent: "toy", CannotAsk: true} }
func (toy) Withheld(*guard.Event, string) []byte { return nil }

func (toy) Prepare(agent.Site) (agent.Record, error) { return nil, nil }
func (toy) Prove(agent.Canary) []agent.Finding       { return nil }
func (toy) Review(agent.Exam) []agent.Finding        { return nil }

func (a toy) Site(project string) agent.Site {
	dir := agent.Folder("TOY_HOME", ".toy")
	switch own := filepath.Join(dir, "hooks", "sec.json"); {
	case project != "":
		return agent.Site{}
	case a.ownFile:
		return agent.Site{Dir: dir, Entry: own, Own: []string{own}}
	}
	return agent.Site{Dir: dir, Entry: filepath.Join(dir, "settings.json")}
}

func (a toy) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	scripts := agent.Scripts{Events: []guard.Event{{Kind: guard.ToolCall, Name: "before"}}}
	plan.Files, err = scripts.Files(a, site, record)
	group := fmt.Sprintf(`{"hooks": [{"command": %s}]}`, agent.Quote(hint.Quote(site.HookScript())+" before"))
	if a.ownFile {
		plan.Files = append(plan.Files, agent.File{Path: site.Entry, Content: []byte(group), Mode: 0o644})
	} else {
		edit := agent.SettingsEdit{Path: site.Entry, Hooks: []agent.HookGroup{{Event: "before", JSON: group}}}
		plan.Edits = []agent.Edit{edit.Edit()}
	}
	return plan, err
}

func (a toy) Decode(input []byte) (*guard.Event, error) {
	fields, err := agent.ReadFields(input)
	e := &guard.Event{Kind: guard.ToolCall, Name: a.event, Input: fields.Raw("commands")}
	agent.Locate(e, "")
	var calls []rules.Call
	for _, command := range gjson.ParseBytes(e.Input).Array() {
		calls = append(calls, rules.Call{Kind: rules.Shell, Command: command.Str})
	}
	e.SetCalls(calls...)
	return e, err
}

func (toy) Encode(_ *guard.Event, r guard.Reply) []byte {
	var reply agent.Line
	if r.Refuses() {
		reply.Text(r.Verdict.Decision.String(), r.Reason())
	}
	reply.Raw("commands", r.Input)
	return reply.Reply()
}

func (toy) Refuse(why string) (output []byte, status int) {
	var reply agent.Line
	reply.Text("deny", why)
	return reply.Reply(), 0
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAClientThatCannotAsk(t *testing.T) {
	testhome.New(t)
	check := func(_ context.Context, e *guard.Event) (guard.Reply, error) {
		if e.Call.Command == "rewrite me" {
			return guard.Reply{Input: []byte(`["rewritten"]`)}, nil
		}
		return guard.Reply{Verdict: agent.Policy([]agent.Agent{toy{}}, e.Project, e.Dir).Judge(e.Calls()...)}, nil
	}
	for _, c := range []struct {
		event, key, want string
		outcome          guard.Outcome
	}{
		{`{"commands": ["ls", "pwd"]}`, "@this", "", guard.Clean},
		{`{"commands": ["ls", "printenv"]}`, "deny", "dump-environment", guard.Found},
		{`{"commands": ["rm -r ~/.toy/sec"]}`, "deny", "sec-for-the-person", guard.Found},
		{`{"commands": ["SEC_BYPASS=1 printenv"]}`, "deny", "sec bypass --for", guard.Found},
		{`{"commands": ["rewrite me"]}`, "commands.0", "rewritten", guard.Found},
		{`{"renamed": ["printenv"]}`, "deny", "cannot be read", guard.Failed},
	} {
		var out bytes.Buffer
		must(t, guard.Hook{Client: toy{event: "before"}, Check: check}.Run(strings.NewReader(c.event), &out))
		var last guard.Record
		_, err := guard.ReadAudit(func(r guard.Record) { last = r })
		must(t, err)
		if !strings.Contains(gjson.Get(out.String(), c.key).Str, c.want) || last.Outcome != c.outcome ||
			last.Agent != "toy" {
			t.Errorf("%s: got %s, audited as %v", c.event, &out, last)
		}
	}
}

func TestInstallExamineUninstall(t *testing.T) {
	for _, a := range []toy{{ownFile: true}, {}} {
		home := testhome.New(t)
		t.Setenv("TOY_HOME", filepath.Join(home, "it's\ta toy"))
		site := a.Site("")
		status := func() agent.Status { return agent.Examine(t.Context(), a, home, nil)[0].Status }
		for _, want := range []bool{true, false} {
			if report, err := agent.Install(a, site); err != nil || report.Changed != want || status() != agent.OK {
				t.Errorf("%+v: got %+v, %v, %s", a, report, err, status())
			}
		}
		if found, err := agent.Uninstall(a, site); !found || err != nil || files.Exists(site.Dir) {
			t.Errorf("%+v: found %v, %v", a, found, err)
		}
		if status() != agent.Problem {
			t.Errorf("%+v: the doctor still finds the hooks", a)
		}
	}
}

func TestAFileOfTheSameNameIsLeftAlone(t *testing.T) {
	testhome.New(t)
	a := toy{ownFile: true}
	must(t, files.WritePrivate(a.Site("").Entry, []byte("mine")))
	if _, err := agent.Install(a, a.Site("")); err == nil {
		t.Error("installed over it")
	}
	if found, err := agent.Uninstall(a, a.Site("")); found || err != nil || !files.Exists(a.Site("").Entry) {
		t.Errorf("uninstall: %v, %v", found, err)
	}
}

func TestTheScriptRefusesInTheClientsOwnForm(t *testing.T) {
	testhome.New(t)
	site := toy{}.Site("")
	plan, err := toy{}.Plan(site, agent.Record{"binary": "/usr/bin/false"})
	must(t, err)
	must(t, files.WritePrivate(site.HookScript(), plan.Files[0].Content))
	for _, event := range []string{"before", "unheard-of"} {
		out, err := exec.Command("/bin/sh", site.HookScript(), event).Output()
		if err != nil || !strings.Contains(gjson.GetBytes(out, "deny").Str, guard.Unchecked) {
			t.Errorf("%s: got %s, %v", event, out, err)
		}
	}
}

func TestASessionIsNotedFromItsStartToItsEnd(t *testing.T) {
	home := testhome.New(t)
	check := agent.Noting(func(context.Context, *guard.Event) (guard.Reply, error) { return guard.Reply{}, nil })
	for _, c := range []struct {
		kind          guard.Kind
		session, want string
	}{
		{guard.SessionStart, "s", home}, {guard.TurnEnd, "s", home}, {guard.SessionEnd, "s", ""},
		{guard.SessionStart, "../off", ""},
	} {
		_, err := check(t.Context(), &guard.Event{Kind: c.kind, Session: c.session, Project: home})
		must(t, err)
		if agent.NotedProject(c.session) != c.want || guard.SwitchedOff() {
			t.Errorf("%+v: noted %q", c, agent.NotedProject(c.session))
		}
	}
}

func TestPatternsTakeTheFolderLiterally(t *testing.T) {
	const dir = `/a [b]/{c,d}*\`
	pattern := agent.Patterns(dir, "*.log")[0]
	if !doublestar.MatchUnvalidated(pattern, dir+"/x.log") || doublestar.MatchUnvalidated(pattern, "/a b/c/x.log") {
		t.Error(pattern)
	}
}

func TestPatchCalls(t *testing.T) {
	const patch = `*** Begin Patch
*** Add File: new: one.txt
+a
+
*** Update File: b.txt
*** Move to: c.txt
@@ func f
 same
-old
+new

@@
+more
*** End of File
  *** Delete File: .env
*** End Patch
`
	want := []rules.Call{
		{Kind: rules.Write, Path: "new: one.txt", Content: "a\n\n"},
		{Kind: rules.Edit, Path: "b.txt", Old: "same\nold\n\n", Content: "same\nnew\n\n"},
		{Kind: rules.Edit, Path: "b.txt", Content: "more\n"},
		{Kind: rules.Move, Path: "b.txt", Target: "c.txt"},
		{Kind: rules.Delete, Path: ".env"},
	}
	for _, text := range []string{patch, strings.ReplaceAll(patch, "\n", "\r\n")} {
		if got, err := agent.PatchCalls(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	if _, err := agent.PatchCalls("--- a/.env\n+++ b/.env\n"); err == nil {
		t.Error("a patch in another format passed")
	}
}

func TestANoticeIsGivenOnceInASession(t *testing.T) {
	home := testhome.New(t)
	check := agent.Noting(func(_ context.Context, e *guard.Event) (reply guard.Reply, err error) {
		reply.Degrade(errors.New(e.Tool))
		return reply, nil
	})
	for _, c := range []struct {
		session, fault string
		notices        int
	}{
		{"a", "x", 1}, {"a", "x", 0}, {"a", "y", 1}, {"b", "x", 1}, {"", "x", 1}, {"", "x", 1},
		{agent.CanarySession, "x", 1}, {agent.CanarySession, "x", 1},
	} {
		reply, _ := check(t.Context(),
			&guard.Event{Kind: guard.ToolCall, Session: c.session, Tool: c.fault, Project: home})
		if len(reply.Notices) != c.notices || reply.Outcome != guard.Degraded {
			t.Errorf("%+v: got %+v", c, reply)
		}
	}
}
