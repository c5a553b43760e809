package agent

import (
	"errors"
	"strings"

	"github.com/sec/sec/guard/rules"
)

// PatchCalls translates the text of apply_patch, the tool with which GPT models edit in any
// client. Each hunk is one Edit, with its lines of context in both the old and the new text.
func PatchCalls(patch string) (calls []rules.Call, err error) {
	var path, movedTo string
	// open is the call that the next line of text belongs to, if that is not to start a new hunk.
	var open *rules.Call
	add := func(call rules.Call) *rules.Call {
		calls = append(calls, call)
		return &calls[len(calls)-1]
	}
	endFile := func() {
		if movedTo != "" {
			add(rules.Call{Kind: rules.Move, Path: path, Target: movedTo})
		}
		path, movedTo, open = "", "", nil
	}
	var old, content strings.Builder
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		// Clients forgive space round a heading.
		heading, operand, _ := strings.Cut(strings.TrimSpace(line), ":")
		operand = strings.TrimSpace(operand)
		switch {
		case heading == "*** Add File":
			endFile()
			old, content = strings.Builder{}, strings.Builder{}
			open = add(rules.Call{Kind: rules.Write, Path: operand})
		case heading == "*** Delete File":
			endFile()
			add(rules.Call{Kind: rules.Delete, Path: operand})
		case heading == "*** Update File":
			endFile()
			path = operand
		case heading == "*** Move to":
			movedTo = operand
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "*** "):
			open = nil
		case open != nil || path != "":
			if open == nil {
				old, content = strings.Builder{}, strings.Builder{}
				open = add(rules.Call{Kind: rules.Edit, Path: path})
			}
			addPatchLine(&old, &content, line)
			open.Old, open.Content = old.String(), content.String()
		}
	}
	if endFile(); len(calls) == 0 {
		return nil, errors.New("the patch changes no file")
	}
	return calls, nil
}

// addPatchLine puts a line of a hunk in the old text, the new one, or both.
func addPatchLine(old, content *strings.Builder, line string) {
	text := line[min(len(line), 1):] + "\n"
	if !strings.HasPrefix(line, "+") {
		old.WriteString(text)
	}
	if !strings.HasPrefix(line, "-") {
		content.WriteString(text)
	}
}
