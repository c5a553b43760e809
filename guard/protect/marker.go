package protect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// A markerCheck is what becomes of the markers in an event's calls.
type markerCheck struct {
	known *broker.Known
	// refusals stop the calls that take a marker for the value. Written back to its file as text, one destroys it.
	refusals []rules.Verdict
	// calls are the event's, with a file's own values put back where restored names one.
	calls    []rules.Call
	restored []string
}

// checkMarkers also tells the conversation what the model has written.
func checkMarkers(e *guard.Event, known *broker.Known, c *conversation) markerCheck {
	m := markerCheck{known: known, calls: e.Calls()}
	for _, edit := range fileEdits(m.calls, known) {
		for _, call := range edit.calls {
			c.noteWritten(edit.withoutValues(call.Content))
		}
		m.checkEdit(edit, e.Rewrite != nil)
	}
	for _, call := range m.calls {
		if call.Kind == rules.Shell || call.Kind == rules.PowerShell {
			c.noteWritten(call.Command)
			if live := liveMarkers(withoutHandles(call.Command), known); len(live) > 0 {
				m.refuse(live[0], "the command would get only that text", "")
			}
		}
	}
	if e.External && e.Call.Kind == rules.Other {
		m.checkExternal(e.Input, c)
	}
	return m
}

// withoutHandles returns the words of a command line but for the markers that sec itself takes for names.
func withoutHandles(command string) string {
	fields, inSec := strings.Fields(command), false
	for i, field := range fields {
		inSec = filepath.Base(field) == "sec" || inSec && field != "--"
		if !inSec || i == 0 || !slices.Contains([]string{"-s", "--file", "--stdin", "--from"}, fields[i-1]) {
			continue
		}
		marker := strings.Trim(field[strings.IndexByte(field, '=')+1:], `"';`)
		if _, isCaught := mask.ParseMarker(marker, nil); isCaught {
			fields[i] = ""
		}
	}
	return strings.Join(fields, " ")
}

const editRoundIt = "Edit only the text round the value, and leave the marker out of both the old and the new text. "

func (m *markerCheck) checkEdit(edit *fileEdit, canRewrite bool) {
	restored, err := edit.restore()
	failure, failed := errors.AsType[*mask.EditError](err)
	switch {
	case !failed && restored == "":
	case !failed && canRewrite:
		m.restored = append(m.restored, restored)
	case !failed:
		m.refuse(restored, "this edit would put text in the value's place", editRoundIt)
	case errors.Is(err, mask.ErrNotHeld):
		m.refuse(failure.Name, "this file does not hold the value, and it is not copied to another",
			"Have the code read it from an environment variable. ")
	case errors.Is(err, errUnknown):
		m.refuse(failure.Name, "no hook knows that value, so this write would lose it", editRoundIt)
	case errors.Is(err, mask.ErrAmbiguous):
		m.refuse(failure.Name, "in this file it stands for different bytes in different places",
			"Change one such line at a time, with enough of the old text to tell it from the others. ")
	case errors.Is(err, mask.ErrNoPlace):
		m.refuse(failure.Name, "the old text is not in the file as it is now",
			"Read the file again, and copy the old text exactly, marker and all. ")
	case errors.Is(err, mask.ErrCutsValue):
		m.refuse(failure.Name, "this edit would change a part of the value behind it",
			"Put more of the line into the old text. ")
	case errors.Is(err, errUnmasked):
		m.refuse(failure.Name, "after this edit nothing would show the value to be one, and it would not be masked",
			"Keep it under a name with PASSWORD, TOKEN or SECRET in it, or take it out of the file. ")
	default:
		m.refuse(failure.Name, "its bytes cannot pass through this tool", editRoundIt)
	}
}

// checkExternal takes another program's input for a write of all its strings, to the one file that it may name.
func (m *markerCheck) checkExternal(input []byte, c *conversation) {
	var content []byte
	var targets []string
	for key, text := range jsonmask.Strings(input) {
		content = append(append(content, text...), '\n')
		// MCP servers call a file's path by one of these names.
		if slices.Contains([]string{"path", "file_path", "filePath"}, string(key)) {
			targets = append(targets, string(text))
		}
	}
	write := rules.Call{Kind: rules.Write, Content: string(content)}
	c.noteWritten(write.Content)
	live := liveMarkers(write.Content, m.known)
	if len(live) == 0 {
		return
	}
	// A relative path is the other program's to resolve, maybe on another machine.
	if len(targets) == 1 && filepath.IsAbs(targets[0]) {
		write.Path = targets[0]
		if restored, err := fileEdits([]rules.Call{write}, m.known)[0].restore(); restored == "" && err == nil {
			return // the file holds these markers as text
		}
	}
	m.refuse(live[0], "the tool would get only that text", "Leave that field out, or use a command. ")
}

func (m *markerCheck) refuse(name, effect, firstAdvice string) {
	advice, instead := howToUse(name, m.known)
	m.refusals = append(m.refusals, rules.Verdict{
		Decision: rules.Deny, Rule: rules.MarkerWrittenBack, Advice: firstAdvice + advice, Instead: instead,
		Reason: mask.Marker(name) + " is a marker that stands for a secret, not the secret: " + effect + ".",
	})
}

// isLive returns a test for the names of markers that sec could have put in a text. Other words in
// guillemets are French or Russian prose.
func isLive(known *broker.Known) func(name string) bool {
	names := sync.OnceValue(known.Names)
	return func(name string) bool {
		_, ours := mask.ParseMarker(name, func(name string) bool { return slices.Contains(names(), name) })
		return ours
	}
}

// liveMarkers returns the names of such markers in text.
func liveMarkers(text string, known *broker.Known) (live []string) {
	isOurs := isLive(known)
	for _, marker := range mask.Markers([]byte(text)) {
		if isOurs(marker.Name) {
			live = append(live, marker.Name)
		}
	}
	return live
}

// howToUse says how a command gets the value that a marker stands for.
func howToUse(name string, known *broker.Known) (advice, instead string) {
	advice, option := "A command gets the value by its name:", ""
	isOffered := func(offer broker.Offer) bool { return slices.Contains(offer.Names, name) }
	offers := known.Elsewhere()
	switch _, caught := known.Caught(name); {
	case caught:
		advice = "For a day a command gets the value by this name (`sec put NAME --from " + name + "` keeps it):"
	case slices.Contains(known.Usable(), name):
	case slices.ContainsFunc(offers, isOffered):
		offer := offers[slices.IndexFunc(offers, isOffered)]
		if offer.Env != "" {
			option = " --env " + hint.Quote(offer.Env)
		}
		if offer.Dir != "" {
			advice = "In the folder " + hint.Quote(offer.Dir) + ", a command gets the value by its name:"
		}
	case os.Getenv(name) != "":
		return "Your commands have the value in their environment:", fmt.Sprintf(`COMMAND "$%s"`, name)
	default:
		name = "NAME"
		advice = "To use the value, have the command read it from where it lies, " +
			"or ask the person to store it (`sec put NAME`) and run:"
	}
	if !syntax.ValidName(name) {
		// The names of markers are plain words to a shell.
		return advice, fmt.Sprintf(`sec run%s -s T=%s -- sh -c 'COMMAND "$T"'`, option, name)
	}
	return advice, fmt.Sprintf(`sec run%s -s %s -- sh -c 'COMMAND "$%[2]s"'`, option, name)
}
