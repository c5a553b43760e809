package protect

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
)

// maxEdited is the size of the largest file that is looked into. No marker goes back into a larger one.
const maxEdited = 32 << 20

var (
	errUnmasked = errors.New("the value would no longer be masked")
	errNotText  = errors.New("the value is not text")
)

// A fileEdit is all that an event does to one file. The agent saw the file masked, and edits it as it saw it.
type fileEdit struct {
	known *broker.Known
	calls []*rules.Call
	// text is what the file holds. For a notebook's cells that is their sources, one after the other.
	text  string
	cells map[string]mask.Match
	// hidden are the values in text.
	hidden []mask.Match
}

// fileEdits groups the writes and edits among calls by their files.
func fileEdits(calls []rules.Call, known *broker.Known) (edits []*fileEdit) {
	byPath := map[string]*fileEdit{}
	for i, call := range calls {
		if call.Kind != rules.Write && call.Kind != rules.Edit {
			continue
		}
		path := guard.Target(call)
		if byPath[path] == nil {
			byPath[path] = openEdit(path, call, known)
			edits = append(edits, byPath[path])
		}
		byPath[path].calls = append(byPath[path].calls, &calls[i])
	}
	return edits
}

// openEdit takes a file that cannot be read for an empty one.
func openEdit(path string, first rules.Call, known *broker.Known) *fileEdit {
	data, _ := files.Read(path, maxEdited)
	f := &fileEdit{known: known, text: files.Text(data)}
	if isCellEdit(first) {
		f.readCells()
	} else if !strings.Contains(first.Old+first.Content, "\r\n") {
		// Clients show and match a file with LF, and give it its own line ends back.
		f.text = strings.ReplaceAll(f.text, "\r\n", "\n")
	}
	if f.text != "" {
		f.hidden = known.Matcher().Find([]byte(f.text))
	}
	return f
}

func isCellEdit(call rules.Call) bool {
	return call.Kind == rules.Edit && call.Old == "" && filepath.Ext(call.Path) == ".ipynb"
}

func (f *fileEdit) readCells() {
	var sources strings.Builder
	f.cells = map[string]mask.Match{}
	for i, cell := range gjson.Get(f.text, "cells").Array() {
		start := sources.Len()
		for _, line := range cell.Get("source").Array() { // a lone string is a list of one
			sources.WriteString(line.Str)
		}
		span := mask.Match{Start: start, End: sources.Len()}
		f.cells[cell.Get("id").Str], f.cells[fmt.Sprint("cell-", i)] = span, span
		sources.WriteString("\n")
	}
	delete(f.cells, "")
	f.text = sources.String()
}

// restore puts the file's own values in place of the markers in its calls, and returns the name of one of
// them if that changed a call. It fails, and changes nothing, if a value would be lost, misplaced or shown.
func (f *fileEdit) restore() (restored string, err error) {
	lasting := sync.OnceValue(func() []mask.Match { return f.known.Lasting().Find([]byte(f.text)) })
	calls, view, err := f.through(f.hidden, f.known.Renamed)
	if err != nil && !slices.Equal(f.hidden, lasting()) {
		// A value that was caught as the file was read may look otherwise now that it is known.
		asItWas := func(name string) string { return name }
		if again, earlier, unrestored := f.through(lasting(), asItWas); unrestored == nil {
			calls, view, err = again, earlier, nil
		}
	}
	if err != nil || len(f.hidden) == 0 {
		return "", err
	}
	if err := f.staysMasked(view, lasting); err != nil {
		return "", err
	}
	for i, call := range calls {
		if call != *f.calls[i] && !utf8.ValidString(call.Old+call.Content) {
			return "", &mask.EditError{Name: f.hidden[0].Name, Err: errNotText}
		}
	}
	for i, call := range calls {
		if call != *f.calls[i] {
			live := liveMarkers(f.calls[i].Old+"\n"+f.calls[i].Content, f.known)
			restored, *f.calls[i] = append(live, f.hidden[0].Name)[0], call
		}
	}
	return restored, nil
}

// through makes the calls to the view that has these matches masked, and returns them as they apply to the real text.
func (f *fileEdit) through(matches []mask.Match, renamed func(string) string) ([]rules.Call, *mask.View, error) {
	view := mask.NewView(f.text, matches, isLive(f.known))
	current := func(text string) string {
		for _, name := range liveMarkers(text, f.known) {
			if !strings.Contains(f.text, mask.Marker(name)) {
				text = strings.ReplaceAll(text, mask.Marker(name), mask.Marker(renamed(name)))
			}
		}
		return text
	}
	var calls []rules.Call
	for _, original := range f.calls {
		call := *original
		var err error
		switch cell, replaces := f.cells[call.Cell]; {
		case replaces:
			call.Content, err = view.WriteAt(cell.Start, cell.End, current(call.Content))
		case f.cells != nil:
			call.Content, err = view.WriteAt(len(f.text), len(f.text), current(call.Content))
		case call.Kind == rules.Write:
			call.Content, err = view.Write(current(call.Content))
		default:
			call.Old, call.Content, err = view.Edit(current(call.Old), current(call.Content), call.All)
		}
		if err != nil {
			return nil, nil, err
		}
		calls = append(calls, call)
	}
	return calls, view, nil
}

// staysMasked fails if the edited file would show a value, as when the name that gave a password away has been
// changed. A value that was caught is masked for a day wherever it stands, which does not count.
func (f *fileEdit) staysMasked(edited *mask.View, lastingBefore func() []mask.Match) error {
	text, kept := []byte(edited.Text()), edited.Hidden()
	if len(kept) == 0 {
		return nil
	}
	wasLasting := map[string]bool{}
	for _, value := range slices.Concat(f.hidden, lastingBefore()) {
		wasLasting[f.text[value.Start:value.End]] = covered([]byte(f.text), value, lastingBefore())
	}
	now := sync.OnceValue(func() []mask.Match { return f.known.Matcher().Find(text) })
	lasting := f.known.Lasting().Find(text)
	for _, value := range kept {
		if covered(text, value, lasting) {
			continue
		}
		if wasLasting[string(text[value.Start:value.End])] || !covered(text, value, now()) {
			return &mask.EditError{Name: value.Name, Err: errUnmasked}
		}
	}
	return nil
}

// covered reports whether the matches, which are in order, leave nothing but space of a value in text.
func covered(text []byte, value mask.Match, matches []mask.Match) bool {
	first, _ := slices.BinarySearchFunc(matches, value.Start, func(m mask.Match, at int) int { return m.End - 1 - at })
	at := value.Start
	for _, m := range matches[first:] {
		if m.Start >= value.End || len(bytes.TrimSpace(text[at:max(at, m.Start)])) > 0 {
			break
		}
		at = min(m.End, value.End)
	}
	return len(bytes.TrimSpace(text[at:value.End])) == 0
}

// withoutValues blanks the file's values in a text. One that a plugin has restored is not of the model's writing.
func (f *fileEdit) withoutValues(text string) string {
	var pairs []string
	for _, value := range f.hidden {
		for word := range strings.FieldsSeq(f.text[value.Start:value.End]) {
			pairs = append(pairs, word, " ")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
