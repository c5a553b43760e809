package sweep

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/scrub"
)

// NotNamed is the one reason to keep a file that the user can lift, by naming it.
const NotNamed = "not a transcript, log or history, and not named outright"

// keepsUndo is the one reason to keep only a part of a file.
const keepsUndo = "a rewind puts back the text before an edit, so --fix masks only the rest"

// maxRewindCopy bounds what is read whole to see whether a store holds its values.
const maxRewindCopy = 64 << 20

// whyKeep says why a file with findings is not to be mended, or "" if it may be.
func (r *run) whyKeep(f file, found tally) string {
	isRewindCopy := r.rewind.has(f.real)
	isTrace := isRewindCopy || r.traces.has(f.real)
	switch {
	case r.isCredentialFile(f):
		return "a credential's real home"
	case r.isKept(f):
		return "an agent's login, settings or code"
	case found.layout == packed:
		return "an archive, or compressed"
	case found.layout == encoded:
		return "UTF-16, in which only known values can be masked"
	case found.layout == sealed, found.layout == binary && !isTrace && !isTextName(f.real):
		return "a binary format"
	case isRewindCopy && !r.holdsOnlyStored(f.real):
		return "a rewind copy of a value that no store holds"
	case !isTrace && !f.named:
		return NotNamed
	case r.undoTexts(f) != nil:
		return keepsUndo
	}
	return ""
}

// isCredentialFile asks about both names, since .env is often a link.
func (r *run) isCredentialFile(f file) bool {
	path, _ := filepath.Abs(f.path)
	return r.CredentialFile != nil && (r.CredentialFile(f.real) || r.CredentialFile(path))
}

// isKept asks about both names too, since an agent's settings are often links into a folder of dotfiles.
func (r *run) isKept(f file) bool {
	path, _ := filepath.Abs(f.path)
	inRealFolder := filepath.Join(paths.Resolved(filepath.Dir(path)), filepath.Base(path))
	return r.kept.has(f.real) || r.kept.has(inRealFolder) || pathSet(r.Places.Kept).has(path)
}

// isTextName reports whether a file is text whatever it holds: saved output
// has all that a command printed, and a crash leaves zeros in a log.
func isTextName(path string) bool {
	return slices.Contains([]string{".txt", ".log", ".jsonl"}, filepath.Ext(path))
}

// holdsOnlyStored reports whether every byte that Fix would overwrite in a file could be had from a store again.
func (r *run) holdsOnlyStored(path string) bool {
	text, err := files.Read(path, maxRewindCopy)
	return err == nil && r.losesNothing(text, nil, r.Stored)
}

// undoTexts returns where a trace has a file as it was before an edit that took a value out. A rewind of that
// edit would write a marker in the value's place. By naming the trace, the user accepts that for a stored value.
func (r *run) undoTexts(f file) (spans []mask.Match) {
	if !r.traces.has(f.real) {
		return nil
	}
	var stored []mask.Value
	if f.named {
		stored = r.Stored
	}
	text, _ := files.Read(f.real, maxRewindCopy)
	// member finds the next one of that name from an offset on. At the end its span is empty.
	member := func(from int, name string) (value []byte, span mask.Match) {
		_, rest, ok := bytes.Cut(text[from:], []byte(`"`+name+`":`))
		if !ok {
			return nil, span
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(rest), jsontext.AllowInvalidUTF8(true))
		quoted, _ := decoder.ReadValue()
		value, _ = jsontext.AppendUnquote(nil, quoted)
		span.Start = len(text) - len(rest)
		span.End = span.Start + int(decoder.InputOffset())
		return value, span
	}
	for _, names := range r.Places.Undo {
		for before, span := member(0, names[0]); span.End > 0; before, span = member(span.End, names[0]) {
			if after, _ := member(span.End, names[1]); !r.losesNothing(before, after, stored) {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// losesNothing reports whether each match in text is also in elsewhere, or is one of stored.
func (r *run) losesNothing(text, elsewhere []byte, stored []mask.Value) bool {
	for _, match := range r.Matcher.Find(text) {
		// A piece would match too, though the copy has another value that only starts or ends alike.
		isStored := func(v mask.Value) bool { return coveredBy(text, match, v.Data) }
		if !slices.ContainsFunc(stored, isStored) && !bytes.Contains(elsewhere, text[match.Start:match.End]) {
			return false
		}
	}
	return true
}

// coveredBy reports whether a match lies within a whole, plain copy of value.
func coveredBy(text []byte, match mask.Match, value []byte) bool {
	value = bytes.TrimSpace(value)
	from, to := max(match.End-len(value), 0), min(match.Start+len(value), len(text))
	return from < to && len(value) > 0 && bytes.Contains(text[from:to], value)
}

// mend masks a file and reads it again. It says what went wrong, or "" if the file is now clean.
func (r *run) mend(f file) string {
	spared := r.undoTexts(f)
	if err := r.scrubLocked(f.real, spared); err != nil {
		return r.reason(err)
	}
	if spared != nil {
		return keepsUndo
	}
	mended, info, err := files.Open(f.real, os.O_RDONLY)
	if err != nil {
		return r.reason(err)
	}
	defer mended.Close()
	left, err := r.scan(mended, info.Size(), func(int64) {})
	switch {
	case err != nil:
		return r.reason(err)
	case len(left.hits) > 0:
		return "mended, but it holds a value again: something may still be writing one"
	}
	return ""
}

func (r *run) scrubLocked(path string, spared []mask.Match) error {
	for locked, lock := range r.Places.Locks {
		if paths.SameFile(locked, path) {
			unlock, err := lock(locked)
			if err != nil {
				return err
			}
			defer unlock()
			break
		}
	}
	_, err := scrub.File(path, r.Matcher, spared...)
	return err
}
