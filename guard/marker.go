package guard

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/scrub"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
	"mvdan.cc/sh/v3/syntax"
)

// markerRefusal stops a call that takes a marker for the value. Written back
// to the file that it was read from, a marker destroys the secret.
func markerRefusal(e *Event, secrets *Secrets) (refusal rules.Verdict, refused bool) {
	refuse := func(name, what, advice, instead string) (rules.Verdict, bool) {
		return rules.Verdict{
			Decision: rules.Deny, Rule: rules.MarkerWrittenBack, Advice: advice, Instead: instead,
			Reason: fmt.Sprintf("%s is a marker that stands for a secret, not the secret: %s.", mask.Marker(name), what),
		}, true
	}
	switch call := e.Call; {
	case call.Kind == rules.Shell:
		if live := secrets.liveMarkers([]byte(call.Command)); len(live) > 0 {
			advice, instead := secrets.howToUse(live[0])
			return refuse(live[0], "the command would get only that text", advice, instead)
		}
	case call.Kind == rules.Write || call.Kind == rules.Edit:
		if name, ok := secrets.newMarker(call, e.Target()); ok {
			advice, instead := secrets.howToUse(name)
			return refuse(name, "written to a file, it would take the value's place",
				"Edit only the text round the value, and leave the marker out of both the old and the new text. "+advice, instead)
		}
	case e.External:
		if name, ok := secrets.newMarker(externalWrite(e.Input)); ok {
			advice, instead := secrets.howToUse(name)
			return refuse(name, "the tool would get only that text", "Leave that field out, or use a command. "+advice, instead)
		}
	}
	return refusal, false
}

// externalWrite takes another program's input for a write of all its strings, to the one file that it may name.
func externalWrite(input []byte) (call rules.Call, target string) {
	var content []byte
	var targets []string
	for key, text := range jsonmask.Strings(input) {
		content = append(append(content, text...), '\n')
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
func (s *Secrets) liveMarkers(text []byte) (names []string) {
	for _, marker := range mask.Markers(text) {
		isKnown := func(name string) bool { return slices.Contains(s.names(), name) }
		if _, ours := mask.ParseMarker(marker.Name, isKnown); ours {
			names = append(names, marker.Name)
		}
	}
	return names
}

func (s *Secrets) howToUse(name string) (advice, instead string) {
	advice = "A command gets the value by its name:"
	if !slices.Contains(s.Usable(), name) {
		advice, name = "To use the value, have the command read it from where it lies, or ask the person to store it (`sec put NAME`) and run:", "NAME"
	}
	if !syntax.ValidName(name) {
		return advice, fmt.Sprintf(`sec run -s %s -- sh -c 'COMMAND "$VALUE"'`, ShellQuote("VALUE="+name))
	}
	return advice, fmt.Sprintf(`sec run -s %s -- sh -c 'COMMAND "$%s"'`, name, name)
}

// newMarker returns a live marker in a write or an edit that the file does not hold as text already.
func (s *Secrets) newMarker(call rules.Call, target string) (name string, found bool) {
	written := map[string]int{}
	live := s.liveMarkers([]byte(call.Content + "\n" + call.Old))
	for _, name := range live {
		written[name]++
	}
	if len(live) == 0 {
		return "", false
	}
	file := readTarget(target)
	held := map[string]int{}
	for _, marker := range mask.Markers(file) {
		held[marker.Name]++
	}
	// A file may hold both the text and the value, which a masked read shows alike.
	valueToo := map[string]bool{}
	if call.Kind == rules.Write {
		for _, match := range s.Matcher().Find(file) {
			valueToo[match.Name] = true
		}
	}
	for _, name := range live {
		if held[name] == 0 || valueToo[name] && written[name] > held[name] {
			return name, true
		}
	}
	return "", false
}

// readTarget returns nothing for a file that cannot be read.
func readTarget(path string) []byte {
	f, _, err := scrub.Open(path, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, MaxInput))
	if filepath.Ext(path) == ".ipynb" {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte(`\u00ab`), []byte("«")), []byte(`\u00bb`), []byte("»"))
	}
	return text
}
