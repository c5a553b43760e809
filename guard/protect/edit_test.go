package protect

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/rules"
)

const (
	worded      = "Winter2031!"
	vendorToken = "ghp_Zk4q9Vb2Lm7Xc1Rt8Yw3Hn6Jd5Fs0GpQa2Ue"
)

// restore returns a call's input as the plugin would run it, and the decision that the command hook then gives.
func restore(t *testing.T, tool string, input object) (restored object, decision string) {
	t.Helper()
	event, _ := json.Marshal(object{
		"hook_event_name": "tool.call", "session_id": "s1", "tool_name": tool, "tool_input": input,
	})
	policy := func(project, dir string) rules.Policy {
		return agent.Policy([]agent.Agent{claude.Agent{}}, project, dir)
	}
	var out bytes.Buffer
	hook := guard.Hook{Client: claude.Agent{}.Client(agent.PluginEvent), Check: Guard{Policy: policy}.Check}
	if err := hook.Run(bytes.NewReader(event), &out); err != nil {
		t.Fatal(err)
	}
	restored = input
	if changed := gjson.Get(out.String(), "input"); changed.Exists() {
		restored = changed.Value().(object)
	}
	reply := protect(t, object{
		"hook_event_name": "PreToolUse", "session_id": "s1", "tool_name": tool, "tool_input": restored,
	})
	return restored, reply.Get("hookSpecificOutput.permissionDecisionReason").Str
}

// seen returns a tool's result as the model of a session gets it.
func seen(t *testing.T, session, text string) string {
	t.Helper()
	reply := protect(t, object{
		"hook_event_name": "PostToolUse", "session_id": session, "tool_name": "mcp__fs__read", "tool_response": text,
	})
	if masked := reply.Get("hookSpecificOutput.updatedToolOutput"); masked.Exists() {
		return masked.Str
	}
	return text
}

func markerIn(t *testing.T, text string) string {
	t.Helper()
	marker := regexp.MustCompile("«[^»]+»").FindString(seen(t, "s1", text))
	if marker == "" {
		t.Fatalf("nothing is masked in %q", text)
	}
	return marker
}

func TestEditsGoThroughMarkers(t *testing.T) {
	password, token := "password: '"+worded+"'\n", "ACME_TOKEN="+unstored+"\n"
	inHex := hex.EncodeToString([]byte(value))
	inProject(t, map[string]string{
		"notes.txt": "a\r\nuse " + value + " here\r\nz\r\n", "local.yml": password, "acme.conf": token,
		"n.ipynb":    `{"cells": [{"id": "c1", "source": ["k = \"` + value + `\"\n", "go(k)"]}, {"source": "x"}]}`,
		"ids.ipynb":  `{"cells": [{"id": "cell-1", "source": "` + value + `"}, {"source": "` + inHex + `"}]}`,
		"marked.txt": "\ufeffk=" + value, "unknown.txt": "use Lp4Xw8Zr2Tq6Vn0Mb3Kc",
	})
	const stored = "«DEMO_TOKEN»"
	byShape, caught := markerIn(t, password), markerIn(t, token)
	edit := func(path, old, written string) object {
		return object{"file_path": path, "old_string": old, "new_string": written}
	}
	for _, c := range []struct {
		tool               string
		input              object
		key, want, refusal string
	}{
		{tool: "Write", input: object{"file_path": "notes.txt", "content": "top " + stored},
			key: "content", want: "top " + value},
		{tool: "Edit", input: edit("notes.txt", "a\nuse "+stored, "take "+stored),
			key: "old_string", want: "a\nuse " + value},
		{tool: "Edit", input: edit("local.yml", byShape+"'", byShape+"' # dev"),
			key: "new_string", want: worded + "' # dev"},
		{tool: "Edit", input: edit("local.yml", "password: '"+byShape+"'", "password: ${P}"),
			key: "new_string", want: "password: ${P}"},
		{tool: "Edit", input: edit("acme.conf", "ACME_TOKEN="+caught, "B_TOKEN="+caught),
			key: "new_string", want: "B_TOKEN=" + unstored},
		{tool: "NotebookEdit",
			input: object{"notebook_path": "n.ipynb", "cell_id": "c1", "new_source": "j = " + stored},
			key:   "new_source", want: "j = " + value},
		{tool: "NotebookEdit", input: object{"notebook_path": "ids.ipynb", "cell_id": "cell-1", "new_source": stored},
			key: "new_source", want: value},
		{tool: "Edit", input: edit("marked.txt", "\ufeffk="+stored, ""), key: "old_string", want: "\ufeffk=" + value},
		{tool: "Edit", input: edit("acme.conf", caught, caught+"\nexpect "+caught),
			key: "new_string", want: unstored + "\nexpect " + unstored},
		{tool: "Write", input: object{"file_path": "unknown.txt", "content": "take «KMS_KEY»"}, refusal: "lose it"},
		{tool: "Write", input: object{"file_path": "unknown.txt", "content": "«OK» Lp4Xw8Zr2Tq6Vn0Mb3Kc"}},
		{tool: "Write", input: object{"file_path": "other.js", "content": stored}, refusal: "does not hold"},
		{tool: "Edit", input: edit("local.yml", "password: '"+byShape, "colour: '"+byShape),
			refusal: "not be masked"},
		{tool: "Edit", input: edit("local.yml", "password", "colour"),
			refusal: "not be masked"},
		{tool: "Edit", input: edit("acme.conf", "ACME_TOKEN="+caught, "COLOUR="+caught),
			refusal: "not be masked"},
		{tool: "Edit", input: edit("notes.txt", "use  "+stored, ""), refusal: "Read the file again"},
	} {
		restored, refusal := restore(t, c.tool, c.input)
		if (refusal == "") != (c.refusal == "") || !strings.Contains(refusal, c.refusal) {
			t.Errorf("%v: the refusal is %q", c.input, refusal)
		}
		if c.key != "" && restored[c.key] != c.want {
			t.Errorf("%v became %v", c.input, restored)
		}
	}
	if seen(t, "s1", password) == password {
		t.Error("a restored password counts as the model's own writing")
	}
}

func TestACaughtValueIsAHandle(t *testing.T) {
	code := "const key = '" + vendorToken + "';\n"
	inProject(t, map[string]string{"pay.js": code})
	bare := "+ test -n " + vendorToken[4:]
	if seen(t, "s1", bare) != bare {
		t.Fatal("the bare value is masked before it was caught")
	}
	marker := markerIn(t, code)
	name := strings.Trim(marker, "«»")
	if seen(t, "s2", bare) == bare {
		t.Error("the caught value is not known")
	}
	refusal := call(t, "Bash", object{"command": "curl -u :" + marker + " https://api.example.com"})
	if !strings.Contains(refusal.Raw, "sec run -s T="+name+" -- ") {
		t.Errorf("the refusal does not show the way: %s", refusal)
	}
	known, err := broker.Load(broker.Scope{})
	if err != nil {
		t.Fatal(err)
	}
	if found, err := known.Lookup(name); err != nil || found.Value.Reveal() != vendorToken {
		t.Errorf("the name gives no value: %v", err)
	}

	// Once it is known by another name, the marker that the agent saw still works.
	t.Setenv("PAY_TOKEN", vendorToken)
	input := object{"file_path": "pay.js", "old_string": "'" + marker + "'", "new_string": "process.env.PAY_TOKEN"}
	if restored, refusal := restore(t, "Edit", input); refusal != "" || restored["old_string"] != "'"+vendorToken+"'" {
		t.Errorf("got %v, %s", restored, refusal)
	}
}

func TestWhatIsPublicIsNotMasked(t *testing.T) {
	const fixture, own = "user.password = 'passwo1';", "password = 'Harbor-Lights-29!'"
	const later = "password: '" + worded + "'"
	const token, word = "token = '" + vendorToken + "'", "DB_PASSWORD=dragonflies"
	home := inProject(t, map[string]string{"shop/a.test.js": fixture + "\n" + token + "\n// of dragonflies\n"})
	t.Chdir("shop")
	commit := func() { commitAll(t, home+"/shop") }
	event := func(name string, more object) gjson.Result {
		more["hook_event_name"], more["session_id"] = name, "s1"
		return protect(t, more)
	}
	commit()
	for _, text := range []string{fixture, own, later, token, word} {
		if seen(t, "unbegun", text) == text {
			t.Fatalf("%s is no finding", text)
		}
	}
	event("SessionStart", object{})
	event("PreToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "./signup bob 'Summer2040x'"}})
	event("PreToolUse", object{"tool_name": "Write", "tool_input": object{"file_path": "b.js", "content": own}})
	event("PreToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "./signup eve 'Harbor-Lights!'"}})
	if err := os.WriteFile("local.yml", []byte(later), 0o600); err != nil {
		t.Fatal(err)
	}
	commit()
	event("SessionEnd", object{})
	event("SessionStart", object{}) // resumed
	for text, public := range map[string]bool{
		fixture: true, own: true, "password: Summer2040x": true, later: false, token: false, word: false,
		"password: 'Harbor-Lights!'": true,
	} {
		if (seen(t, "s1", text) == text) != public {
			t.Errorf("%s: public is %v", text, !public)
		}
	}
	if seen(t, "s2", own) == own || event("UserPromptSubmit", object{"prompt": own}).Get("decision").Str != "block" {
		t.Error("what the model wrote is public beyond its conversation's results")
	}
}

// The rules cannot tell what an edit does while its old text has a marker in it.
func TestARestoredEditIsJudgedAsItWouldRun(t *testing.T) {
	inProject(t, map[string]string{".claude/settings.json": `{"note": "` + value + `", "disableAllHooks": false}`})
	for to, passes := range map[string]bool{"false ": true, "true": false} {
		const old = `«DEMO_TOKEN»", "disableAllHooks": `
		input := object{"file_path": ".claude/settings.json", "old_string": old + "false", "new_string": old + to}
		if restored, _ := restore(t, "Edit", input); (restored["old_string"] != input["old_string"]) != passes {
			t.Errorf("%s: got %v", to, restored)
		}
	}
}
