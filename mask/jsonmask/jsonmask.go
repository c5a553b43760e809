// Package jsonmask masks JSON and keeps it valid.
//
// [Mask] searches each string of a document as its reader will see it, and puts
// markers in place of what it finds. [Fit] does the same for matches that were
// found in a file's own bytes, so that they can be overwritten where they lie.
//
// Either way a marker replaces whole characters and escapes, a number that holds
// a value becomes a string, and every other byte stays as it was.
package jsonmask

import (
	"slices"

	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// Options says what is particular to the program that wrote a document.
// With the zero value every string is searched, and taken to be whole.
type Options struct {
	// Cut says that any string may have lost its end.
	Cut bool
	// OutputKeys name the members that hold a command's output. One may have lost
	// its end with no sign of it, and may be an image as a data URL.
	OutputKeys []string
	// Notices are what the program writes where it has cut a string.
	Notices []Notice
	// MediaTypeKeys name the members that say whether an object is an image or a PDF, and
	// MediaDataKeys those that then hold its base64, which a marker would damage.
	MediaTypeKeys, MediaDataKeys []string
	// TagKeys name the members that say which form an object has. [Blank] keeps them.
	TagKeys []string
	// Spared are parts of the document, in order, that must stay as they are, such as one under a signature.
	Spared []Span
}

// A Span is the bytes of a document from Start up to End.
type Span struct{ Start, End int }

// A Result is what [Mask] made of a document.
type Result struct {
	// JSON is nil if nothing was found.
	JSON []byte
	// Names are those of the markers, sorted.
	Names []string
	// HasText says that some string other than a key was not empty.
	HasText bool
	// SkippedMedia says that an image or a PDF was not searched.
	SkippedMedia bool
}

// Mask masks what m finds in the strings, keys and numbers of doc, which may be empty.
func Mask(doc []byte, m *mask.Matcher, o Options) (Result, error) {
	if err := Check(doc); err != nil {
		return Result{}, err
	}
	return MaskChecked(doc, m, o), nil
}

// MaskChecked is [Mask] for a document that is known to be valid, which saves a pass over it.
func MaskChecked(doc []byte, m *mask.Matcher, o Options) Result {
	w := masker{Options: o, doc: doc, matcher: m, cleanKeys: map[string]bool{}}
	for l := range members(doc) {
		if w.spares(l) {
			w.maskRun()
		} else {
			w.visit(l)
		}
	}
	w.maskRun()
	// An object may say what it is after its data, so these had to wait.
	for _, l := range w.maybeMedia {
		if l.in.holdsMedia() {
			w.result.SkippedMedia = true
		} else {
			w.maskString(l)
		}
	}
	if len(w.edits) > 0 {
		w.result.JSON = apply(doc, w.edits)
		for _, e := range w.edits {
			w.result.Names = append(w.result.Names, e.Name)
		}
		slices.Sort(w.result.Names)
		w.result.Names = slices.Compact(w.result.Names)
	}
	return w.result
}

// A masker gathers the edits to one document.
type masker struct {
	Options
	doc     []byte
	matcher *mask.Matcher

	run         []member // neighbours in one array, all strings or all numbers, not yet searched
	maybeMedia  []member
	cleanKeys   map[string]bool // the rows of a table repeat their keys
	cutSearches int
	edits       []Edit
	result      Result
}

// These bound memory.
const (
	maxRun       = 1 << 16
	maxCleanKeys = 1 << 10
)

// spares drops the spans that lie before l, and reports whether l is in the next.
func (w *masker) spares(l member) bool {
	for len(w.Spared) > 0 && w.Spared[0].End <= l.start {
		w.Spared = w.Spared[1:]
	}
	return len(w.Spared) > 0 && w.Spared[0].Start <= l.start
}

func (w *masker) visit(l member) {
	if !w.continuesRun(l) {
		w.maskRun()
	}
	if l.isStringValue() && len(l.text) > 0 {
		w.result.HasText = true
	}
	if w.declaresMedia(l) {
		l.in.isMedia = true
	}
	switch {
	case l.in.isArray:
		w.run = append(w.run, l)
	case l.isNumber:
		w.maskNumbers([]member{l})
	case w.isImageURL(l):
		w.result.SkippedMedia = true
	case w.mayBeMedia(l):
		w.maybeMedia = append(w.maybeMedia, l)
	default:
		w.maskString(l)
	}
}

func (w *masker) continuesRun(l member) bool {
	if len(w.run) == 0 || len(w.run) == maxRun {
		return false
	}
	return w.run[0].in == l.in && w.run[0].isNumber == l.isNumber
}

func (w *masker) maskRun() {
	switch {
	case len(w.run) == 0:
	case w.run[0].isNumber:
		w.maskNumbers(w.run)
	default:
		w.maskLines(w.run)
	}
	w.run = w.run[:0]
}

func (w *masker) maskString(l member) {
	if len(l.text) < mask.MinLength || l.isKey && w.cleanKeys[string(l.text)] {
		return
	}
	switch matches := w.find(l.text, w.shortestPieceAtEnd(l)); {
	case len(matches) > 0:
		w.replace(l, 0, matches)
	case l.isKey && len(w.cleanKeys) < maxCleanKeys:
		w.cleanKeys[string(l.text)] = true
	case len(l.text) <= mask.MaxHold && secret.Sounds(l.key):
		// {"password": "…"} is a secret by its key, which the value alone does not show.
		pair := slices.Concat([]byte(`"`), l.key, []byte(`": "`), l.text, []byte(`"`))
		w.replace(l, len(pair)-len(l.text)-1, w.matcher.Find(pair))
	}
}

// maskLines searches neighbouring strings of an array as lines of one text,
// since a diff or a notebook holds a private key that way.
func (w *masker) maskLines(lines []member) {
	var joined []byte
	for _, l := range lines {
		joined = append(append(joined, l.text...), '\n')
	}
	matches, offset := w.find(joined[:len(joined)-1], w.shortestPieceAtEnd(lines[0])), 0
	for _, l := range lines {
		matches = endingAfter(matches, offset)
		w.replace(l, offset, matches)
		offset += len(l.text) + 1
	}
}

// maskNumbers searches neighbouring numbers as they are written, since together they may list a value's bytes.
func (w *masker) maskNumbers(numbers []member) {
	start, end := numbers[0].start, numbers[len(numbers)-1].end
	if end-start < mask.MinLength {
		return
	}
	matches := w.matcher.Find(w.doc[start:end])
	for _, l := range numbers {
		matches = endingAfter(matches, l.start-start)
		w.replace(l, l.start-start, matches)
	}
}

// replace masks the part of l that the matches cover, where l starts at offset in the text that was searched.
func (w *masker) replace(l member, offset int, matches []mask.Match) {
	w.edits = l.appendEdits(w.edits, w.doc, within(matches, offset, len(l.text)), decodedLength)
}
