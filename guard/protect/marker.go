package protect

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// markerRefusals stops the calls that take a marker for the value. Written back
// to the file that it was read from, a marker destroys the secret.
func markerRefusals(e *guard.Event, known *broker.Known) (refusals []rules.Verdict) {
	refuse := func(name, effect, firstAdvice string) {
		advice, instead := howToUse(name, known)
		refusals = append(refusals, rules.Verdict{
			Decision: rules.Deny, Rule: rules.MarkerWrittenBack, Advice: firstAdvice + advice, Instead: instead,
			Reason: mask.Marker(name) + " is a marker that stands for a secret, not the secret: " + effect + ".",
		})
	}
	for _, call := range e.Calls() {
		switch {
		case call.Kind == rules.Shell || call.Kind == rules.PowerShell:
			if live := liveMarkers(call.Command, known); len(live) > 0 {
				refuse(live[0], "the command would get only that text", "")
			}
		case call.Kind == rules.Write || call.Kind == rules.Edit:
			if name, found := newMarker(call, guard.Target(call), known); found {
				refuse(name, "written to a file, it would take the value's place",
					"Edit only the text round the value, and leave the marker out of both the old and the new text. ")
			}
		case e.External:
			write, target := externalWrite(e.Input)
			if name, found := newMarker(write, target, known); found {
				refuse(name, "the tool would get only that text", "Leave that field out, or use a command. ")
			}
		}
	}
	return refusals
}

// externalWrite takes another program's input for a write of all its strings, to the one file that it may name.
func externalWrite(input []byte) (call rules.Call, target string) {
	var content []byte
	var targets []string
	for key, text := range jsonmask.Strings(input) {
		content = append(append(content, text...), '\n')
		// MCP servers call a file's path by one of these names.
		if slices.Contains([]string{"path", "file_path", "filePath"}, string(key)) {
			targets = append(targets, string(text))
		}
	}
	// A relative path is the other program's to resolve, maybe on another machine.
	if len(targets) == 1 && filepath.IsAbs(targets[0]) {
		target = targets[0]
	}
	return rules.Call{Kind: rules.Write, Content: string(content)}, target
}

// liveMarkers returns the name of each marker in text that sec could have put
// there. Other words in guillemets are French or Russian prose.
func liveMarkers(text string, known *broker.Known) (live []string) {
	names := sync.OnceValue(known.Names)
	isKnown := func(name string) bool { return slices.Contains(names(), name) }
	for _, marker := range mask.Markers([]byte(text)) {
		if _, ours := mask.ParseMarker(marker.Name, isKnown); ours {
			live = append(live, marker.Name)
		}
	}
	return live
}

// howToUse says how a command gets the value that a marker stands for.
func howToUse(name string, known *broker.Known) (advice, instead string) {
	advice = "A command gets the value by its name:"
	if !slices.Contains(known.Usable(), name) {
		name = "NAME"
		advice = "To use the value, have the command read it from where it lies, " +
			"or ask the person to store it (`sec put NAME`) and run:"
	}
	if !syntax.ValidName(name) {
		return advice, fmt.Sprintf(`sec run -s %s -- sh -c 'COMMAND "$VALUE"'`, hint.Quote("VALUE="+name))
	}
	return advice, fmt.Sprintf(`sec run -s %s -- sh -c 'COMMAND "$%s"'`, name, name)
}

// newMarker returns a live marker in a write or an edit that the file does not hold as text already.
func newMarker(call rules.Call, target string, known *broker.Known) (name string, found bool) {
	live := liveMarkers(call.Content+"\n"+call.Old, known)
	if len(live) == 0 {
		return "", false
	}
	written := map[string]int{}
	for _, name := range live {
		written[name]++
	}
	file := readTarget(target)
	held := map[string]int{}
	for _, marker := range mask.Markers(file) {
		held[marker.Name]++
	}
	// A file may hold both the text and the value, which a masked read shows alike.
	valueToo := map[string]bool{}
	if call.Kind == rules.Write {
		for _, match := range known.Matcher().Find(file) {
			valueToo[match.Name] = true
		}
	}
	for _, name := range live {
		coversValue := valueToo[name] && written[name] > held[name]
		if held[name] == 0 || coversValue {
			return name, true
		}
	}
	return "", false
}

// readTarget returns nothing for a file that cannot be read. A notebook is JSON, and may escape its guillemets.
func readTarget(path string) []byte {
	text, _ := files.Read(path, guard.MaxInput)
	if filepath.Ext(path) == ".ipynb" {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte(`\u00ab`), []byte("«")), []byte(`\u00bb`), []byte("»"))
	}
	return text
}
