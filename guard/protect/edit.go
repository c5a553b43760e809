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
	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// maxEdited is the size of the largest file that is looked into. No marker goes back into a larger one.
const maxEdited = 32 << 20

var (
	errUnknown  = errors.New("the value is not known here")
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
	if strings.HasPrefix(first.Old, files.ByteOrderMark) && bytes.HasPrefix(data, []byte(files.ByteOrderMark)) {
		f.text = files.ByteOrderMark + f.text
	}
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
		if _, isID := f.cells[fmt.Sprint("cell-", i)]; !isID {
			f.cells[fmt.Sprint("cell-", i)] = span
		}
		f.cells[cell.Get("id").Str] = span
		sources.WriteString("\n")
	}
	delete(f.cells, "")
	f.text = sources.String()
}

// restore puts the file's own values in place of the markers in its calls, and returns the name of one of
// them if that changed a call. It fails, and changes nothing, if a value would be lost, misplaced or shown.
func (f *fileEdit) restore() (restored string, err error) {
	if err := f.checkUnknown(); err != nil {
		return "", err
	}
	seen := f.asSeen()
	calls, view, err := f.through(seen)
	if err != nil || len(seen) == 0 {
		return "", err
	}
	if err := f.staysMasked(view); err != nil {
		return "", err
	}
	for i, call := range calls {
		if call != *f.calls[i] && !utf8.ValidString(call.Old+call.Content) {
			return "", &mask.EditError{Name: seen[0].Name, Err: errNotText}
		}
	}
	for i, call := range calls {
		if call != *f.calls[i] {
			live := liveMarkers(f.calls[i].Old+"\n"+f.calls[i].Content, f.known)
			restored, *f.calls[i] = append(live, seen[0].Name)[0], call
		}
	}
	return restored, nil
}

// checkUnknown fails for a write that brings a marker of a variable's name, and drops a random word. The mask of
// a command knows values that a hook does not: one from a key service, an --env-file or the shell's own profile.
func (f *fileEdit) checkUnknown() error {
	for _, call := range f.calls {
		if call.Kind != rules.Write {
			continue
		}
		isOurs, markers := isLive(f.known), mask.Markers([]byte(call.Content))
		i := slices.IndexFunc(markers, func(m mask.Match) bool {
			isVariable := syntax.ValidName(m.Name) && m.Name == strings.ToUpper(m.Name)
			return isVariable && !isOurs(m.Name) && !strings.Contains(f.text, m.Name+"»")
		})
		if i < 0 {
			continue
		}
		for word := range words(f.withoutValues(f.text)) {
			if secret.Random(word) && !strings.Contains(call.Content, word) {
				return &mask.EditError{Name: markers[i].Name, Err: errUnknown}
			}
		}
	}
	return nil
}

// asSeen returns the values in the file as the agent saw them. One that was found by its shape
// may have been stored since, and then its marker has another name, and maybe another extent.
func (f *fileEdit) asSeen() []mask.Match {
	present := map[string]bool{}
	for _, value := range f.hidden {
		present[value.Name] = true
	}
	var gone []string
	for _, call := range f.calls {
		for _, name := range liveMarkers(call.Old+"\n"+call.Content, f.known) {
			if !present[name] {
				gone, present[name] = append(gone, name), true
			}
		}
	}
	if len(gone) == 0 {
		return f.hidden
	}
	earlier := f.known.FindAsCaught([]byte(f.text), gone)
	unchanged := slices.DeleteFunc(slices.Clone(f.hidden), func(now mask.Match) bool {
		return slices.ContainsFunc(earlier, func(m mask.Match) bool { return m.Start < now.End && now.Start < m.End })
	})
	return mask.Merge(append(unchanged, earlier...))
}

// through makes the calls to the view that has these matches masked, and returns them as they apply to the real text.
func (f *fileEdit) through(matches []mask.Match) ([]rules.Call, *mask.View, error) {
	view := mask.NewView(f.text, matches, isLive(f.known))
	var calls []rules.Call
	for _, original := range f.calls {
		call := *original
		var err error
		switch cell, replaces := f.cells[call.Cell]; {
		case replaces:
			call.Content, err = view.WriteAt(cell.Start, cell.End, call.Content)
		case f.cells != nil:
			call.Content, err = view.WriteAt(len(f.text), len(f.text), call.Content)
		case call.Kind == rules.Write:
			call.Content, err = view.Write(call.Content)
		default:
			call.Old, call.Content, err = view.Edit(call.Old, call.Content, call.All)
		}
		if err != nil {
			return nil, nil, err
		}
		calls = append(calls, call)
	}
	return calls, view, nil
}

// staysMasked fails if the edited file would show a value, as when the name that gave a password away has been
// changed. A value that was caught is masked for a day wherever it stands. That is enough for
// a place that had nothing more, and for a further one, but not in place of one that had.
func (f *fileEdit) staysMasked(edited *mask.View) error {
	text, kept, lasting := []byte(edited.Text()), edited.Hidden(), f.known.Lasting()
	if len(kept) == 0 {
		return nil
	}
	after := tally(text, kept, lasting)
	before := sync.OnceValue(func() map[string]places { return tally([]byte(f.text), f.hidden, lasting) })
	masked := sync.OnceValue(func() []mask.Match { return f.known.Matcher().Find(text) })
	for _, value := range kept {
		real := text[value.Start:value.End]
		is := after[string(real)]
		if is.bare == 0 {
			continue
		}
		was := before()[string(real)]
		losesItsName := is.bare > was.bare && is.lasting < was.lasting
		if losesItsName || !covered(text, value, masked()) {
			return &mask.EditError{Name: value.Name, Err: errUnmasked}
		}
	}
	return nil
}

// places counts where a value stands: where it will always be masked, and elsewhere.
type places struct{ lasting, bare int }

// tally returns the places of the values in a text, by their bytes.
func tally(text []byte, values []mask.Match, lasting *mask.Matcher) map[string]places {
	counts, matches := map[string]places{}, lasting.Find(text)
	for _, value := range values {
		real := string(text[value.Start:value.End])
		count := counts[real]
		if covered(text, value, matches) {
			count.lasting++
		} else {
			count.bare++
		}
		counts[real] = count
	}
	return counts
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
