package agent

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
)

func only(tool Tool) Tools { return func(string, gjson.Result) Tool { return tool } }

func TestASearchShowsOnlyItsMatches(t *testing.T) {
	for _, c := range []struct {
		input             string
		addsContext, want bool
	}{
		{`{}`, false, true},
		{`{"-C": 0, "multiline": false}`, false, true},
		{`{"-C": 2}`, false, false},
		{`{"-C": "2"}`, false, false},
		{`{"multiline": true}`, false, false},
		{`{}`, true, false},
		{`{"-C": null}`, true, false},
		{`{"-C": 0}`, true, true},
	} {
		e := &guard.Event{Tool: "t", Input: []byte(c.input)}
		tool := Tool{Kind: rules.Search, Path: "in", Context: []string{"-C", "multiline"}, AddsContext: c.addsContext}
		if err := only(tool).Read(e); err != nil || e.Call.MatchesOnly != c.want || e.Call.Path != "." {
			t.Errorf("%+v: got %+v, %v", c, e.Call, err)
		}
	}
}

func TestArgumentsThatTheRulesCannotSeeAreAnError(t *testing.T) {
	for tool, inputs := range map[*Tool][]string{
		{Kind: rules.Shell, Command: "c", Dir: "d"}: {`{}`, `"ls"`, `null`, `{"c": ["ls"]}`, `{"c": "ls", "d": 1}`},
		{Kind: rules.Search, Path: "p"}:             {`{"p": 1}`, `{"p": ["a", {}]}`},
		{Patch: "p"}:                                {`{}`, `{"p": 1}`, `{"p": "no file"}`},
	} {
		for _, input := range inputs {
			if e := (&guard.Event{Tool: "t", Input: []byte(input)}); only(*tool).Read(e) == nil {
				t.Errorf("%s was read as %+v", input, e.Call)
			}
		}
	}
}

func TestEachEditIsRewrittenInItsPlace(t *testing.T) {
	e := &guard.Event{Tool: "t", Input: []byte(`{"p":"f","e":[{"o":"a","n":"b"},{"o":"c","n":"d","all":true}]}`)}
	tool := Tool{Kind: rules.Edit, Path: "p", Edits: "e", Old: "o", Content: "n", All: "all"}
	if err := only(tool).ReadToRestore(e); err != nil || e.Call.All || !e.More[0].All {
		t.Fatal(e.Calls(), err)
	}
	calls := slices.Clone(e.Calls())
	calls[1].Old, calls[1].Content = "C", "D"
	const want = `{"p":"f","e":[{"o":"a","n":"b"},{"o":"C","n":"D","all":true}]}`
	if got := e.Rewrite(calls); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAnEventInAnotherFormIsAnError(t *testing.T) {
	hooked := []guard.Event{{Kind: guard.ToolCall, Name: "Before"}}
	if _, _, err := ReadEvent([]byte(`{"hook_event_name": "Renamed", "tool_response": "a"}`), "", hooked); err == nil {
		t.Error("a result passed unread")
	}
	e, _, err := ReadEvent([]byte(`{"hook_event_name": "Before", "tool": "sh", "tool_input": {}}`), "", hooked)
	if err != nil || only(Tool{}).Read(e) == nil {
		t.Errorf("a call passed without its tool: %v", err)
	}
}
