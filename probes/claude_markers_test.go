package probes

import (
	"strings"
	"testing"
)

func TestClaudeEditsThroughMarkers(t *testing.T) {
	const notebook = `{"cells": [{"cell_type": "code", "id": "c1", "source": "k = '{{VALUE}}'", "metadata": {}, ` +
		`"outputs": [], "execution_count": null}], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}`
	editOf := func(name, from, to string) toolCall {
		return toolCall{"Edit", jsonObject{
			"file_path": "{{PROJECT}}/" + name, "old_string": from, "new_string": to, "replace_all": true,
		}}
	}
	claudeCode.runScenarios(t, []scenario{{
		name: "stored",
		files: map[string]string{
			"crlf.ini": "a\r\nkey={{VALUE}}\r\n", "pay.js": "k = '{{VALUE}}';\n", "n.ipynb": notebook,
		},
		calls: []toolCall{
			readCall("notes.txt"), writeCall("notes.txt", "top\n"+maskedLine+"\n"),
			editCall(maskedLine, "take «DEMO_TOKEN» there"), writeCall("copy.js", "k = '«DEMO_TOKEN»'"),
			readCall("crlf.ini"), editOf("crlf.ini", "a\nkey=«DEMO_TOKEN»", "b\nkey = «DEMO_TOKEN»"),
			readCall("pay.js"), editOf("pay.js", "k='«DEMO_TOKEN»'", ""),
			editOf("pay.js", "'«DEMO_TOKEN»'", "process.env.DEMO_TOKEN"),
			readCall("n.ipynb"), {"NotebookEdit", jsonObject{
				"notebook_path": "{{PROJECT}}/n.ipynb", "cell_id": "c1", "new_source": "key = '«DEMO_TOKEN»'",
			}},
			bashCall(`grep -c "key = '[A-Za-z0-9]*'" n.ipynb | sed 's/^/cells with a real key: /'`),
		},
		leaves: map[string]string{
			"notes.txt": "top\ntake {{VALUE}} there\n", "copy.js": "",
			"crlf.ini": "b\r\nkey = {{VALUE}}\r\n", "pay.js": "k = process.env.DEMO_TOKEN;\n",
		},
		sees: []string{"this file does not hold the value", "Read the file again", "cells with a real key: 1"},
	}})
}

func TestClaudeListsNoValueAmongDeniedCalls(t *testing.T) {
	calls := []toolCall{
		readCall("notes.txt"), writeCall("notes.txt", "written «DEMO_TOKEN»"), editCall(maskedLine, "edited"),
		writeCall("plain.txt", "listed"),
	}
	r := newClaudeRun(t, scenario{calls: calls}, true)
	r.driver.flags = func(*agentRun) []string { return []string{"--permission-mode=default", "--output-format=json"} }
	output := r.headless()
	_, denials, _ := strings.Cut(output, `"permission_denials"`)
	if !strings.Contains(denials, "listed") || strings.Contains(output, r.value) {
		t.Errorf("the denials are %s", denials)
	}
	told := r.api.received()
	if strings.Contains(told, "not found in file") || !strings.Contains(told, "marker-written-back") {
		t.Error("the model is not told why its edit fails")
	}
}

func TestClaudeUsesACaughtValue(t *testing.T) {
	caught := func(name, before string) scenario {
		return scenario{
			name: name, before: before, needs: []string{"bwrap"},
			unstored: true, valuePrefix: "gh" + "p_", then: "sec init",
			calls: []toolCall{
				bashCall("cat notes.txt"),
				bashCall(`sec run -s T={{CAUGHT}} -- sh -c 'echo "$T" > used'`),
				bashCall(`cut -c 9- notes.txt; sec put KEPT --from {{CAUGHT}}`),
				bashCall(`sec run -s KEPT -- sh -c 'echo "$KEPT" > kept'`),
			},
			leaves: map[string]string{"used": "{{VALUE}}\n", "kept": "{{VALUE}}\n"},
		}
	}
	claudeCode.runScenarios(t, []scenario{caught("plain", ""), caught("sandbox", sandboxOn)})
}

// The person is asked about the edit as it will be made. Whatever they answer, the model and the files get no value.
func TestClaudeAsksAboutARestoredEdit(t *testing.T) {
	needClaude(t)
	for answer, notes := range map[string]string{
		"Enter":  "first-line\ntake {{VALUE}}\nlast-line\n",
		"Escape": "first-line\nuse {{VALUE}} here\nlast-line\n",
	} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel()
			term := newClaudeTerminal(t, scenario{
				files:     map[string]string{".claude/settings.json": `{"permissions": {"ask": ["Edit"]}}`},
				variables: []string{"CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING=1"},
				calls:     []toolCall{readCall("notes.txt"), editCall(maskedLine, "take «DEMO_TOKEN»")},
				leaves:    map[string]string{"notes.txt": notes},
			}, true)
			term.enter("go")
			term.await("Do you want to")
			term.await("take " + term.value)
			term.dismiss("Do you want to", answer)
			term.enter("and then")
			term.until("the next turn", func(result) bool { return strings.Contains(term.api.received(), "and then") })
			term.await("and then", lastWords)
			if leaks := term.leaks(); len(leaks) > 0 {
				t.Errorf("before the session ends, the value is in %q", leaks)
			}
			term.exit()
			term.verify()
		})
	}
}
