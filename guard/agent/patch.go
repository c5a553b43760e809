package agent

import (
	"errors"
	"slices"
	"strings"

	"github.com/sec/sec/guard/rules"
)

// PatchCalls translates the text of apply_patch, the tool with which GPT models edit in any
// client. Each hunk is one Edit, with its lines of context in both the old and the new text.
func PatchCalls(patch string) (calls []rules.Call, err error) {
	calls, _, err = readPatch(patch)
	return calls, err
}

// RewritePatch returns a patch with the texts of edited, which are its PatchCalls after a change.
// A hunk that has changed removes all of its old lines, and adds all of the new.
func RewritePatch(patch string, edited []rules.Call) string {
	calls, callOfLine, _ := readPatch(patch)
	var rewritten strings.Builder
	written := map[int]bool{}
	for n, line := range slices.Collect(strings.Lines(patch)) {
		switch i, isText := callOfLine[n]; {
		case !isText || calls[i].Old == edited[i].Old && calls[i].Content == edited[i].Content:
			rewritten.WriteString(line)
		case !written[i]:
			written[i] = true
			for old := range strings.Lines(edited[i].Old) {
				rewritten.WriteString("-" + old)
			}
			for added := range strings.Lines(edited[i].Content) {
				rewritten.WriteString("+" + added)
			}
		}
	}
	return rewritten.String()
}

// readPatch also says which call each line of text belongs to.
func readPatch(patch string) (calls []rules.Call, callOfLine map[int]int, err error) {
	callOfLine = map[int]int{}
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
	for n, line := range slices.Collect(strings.Lines(patch)) {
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
			callOfLine[n] = len(calls) - 1
		}
	}
	if endFile(); len(calls) == 0 {
		return nil, nil, errors.New("the patch changes no file")
	}
	return calls, callOfLine, nil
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
