package guard

import (
	"maps"
	"slices"

	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// Masked is what MaskJSON made of a document.
type Masked struct {
	// JSON is nil if nothing was found.
	JSON  []byte
	Names []string
	// Outcome is Found, Clean, Empty or Unscanned.
	Outcome Outcome
}

// MaskJSON masks what m finds in every string of doc, keys included, but for
// base64 images and PDFs. All else stays byte for byte. cut says that any string
// may have lost its end.
func MaskJSON(doc []byte, m *mask.Matcher, cut bool) (Masked, error) {
	if err := checkJSON(doc); err != nil {
		return Masked{}, err
	}
	return maskValidJSON(doc, m, cut), nil
}

func maskValidJSON(doc []byte, m *mask.Matcher, cut bool) Masked {
	w := jsonMasker{matcher: m, cut: cut, names: map[string]bool{}, cleanKeys: map[string]bool{}}
	eachLiteral(doc, w.visit)
	w.maskLines()
	// An object may say what it is after its data, so these had to wait.
	for _, l := range w.maybeMedia {
		if l.in.isMedia || l.in.parent != nil && l.in.parent.isMedia {
			w.skipped = true
		} else {
			w.maskOne(l)
		}
	}
	switch {
	case len(w.edits) > 0:
		return Masked{rewrite(doc, w.edits), slices.Sorted(maps.Keys(w.names)), Found}
	case w.skipped:
		return Masked{Outcome: Unscanned}
	case w.sawText:
		return Masked{Outcome: Clean}
	}
	return Masked{Outcome: Empty}
}

type jsonMasker struct {
	matcher *mask.Matcher
	cut     bool

	lines      []literal // neighbours in one array, not yet searched
	maybeMedia []literal
	edits      []edit
	names      map[string]bool
	cleanKeys  map[string]bool // the rows of a table repeat their keys
	skipped    bool
	sawText    bool
	cuts       int // searched so far
}

const (
	// minSecret is the length of the shortest value that is ever masked.
	minSecret = 4
	// These bound memory.
	maxLines     = 1 << 16
	maxCleanKeys = 1 << 10
)

func (w *jsonMasker) visit(l literal) {
	if len(w.lines) > 0 && (w.lines[0].in != l.in || len(w.lines) == maxLines) {
		w.maskLines()
	}
	w.sawText = w.sawText || !l.isKey && len(l.text) > 0
	l.in.isMedia = l.in.isMedia || declaresMedia(l)
	switch {
	case isImageURL(l):
		w.skipped = true
	case l.in.isArray:
		w.lines = append(w.lines, l)
	case mayBeMedia(l):
		w.maybeMedia = append(w.maybeMedia, l)
	default:
		w.maskOne(l)
	}
}

func (w *jsonMasker) maskOne(l literal) {
	if len(l.text) < minSecret || l.isKey && w.cleanKeys[string(l.text)] {
		return
	}
	switch matches := w.find(l); {
	case len(matches) > 0:
		w.replace(l, 0, matches)
	case l.isKey && len(w.cleanKeys) < maxCleanKeys:
		w.cleanKeys[string(l.text)] = true
	case len(l.text) <= mask.MaxHold && secret.Sounds(l.key):
		// {"password": "…"} is a secret by its key, which the value alone does not show.
		member := slices.Concat([]byte(`"`), l.key, []byte(`": "`), l.text, []byte(`"`))
		w.replace(l, len(member)-len(l.text)-1, w.matcher.Find(member))
	}
}

// maskLines searches neighbouring strings of an array as lines of one text,
// since a diff or a notebook holds a private key that way.
func (w *jsonMasker) maskLines() {
	lines := w.lines
	w.lines = w.lines[:0]
	if len(lines) == 0 {
		return
	}
	var joined []byte
	for _, l := range lines {
		joined = append(append(joined, l.text...), '\n')
	}
	matches, offset := w.find(literal{text: joined[:len(joined)-1]}), 0
	for _, l := range lines {
		for len(matches) > 0 && matches[0].End <= offset {
			matches = matches[1:]
		}
		w.replace(l, offset, matches)
		offset += len(l.text) + 1
	}
}

// replace masks the part of l that the matches cover, where l starts at offset in the text that was searched.
func (w *jsonMasker) replace(l literal, offset int, matches []mask.Match) {
	var own []mask.Match
	for _, match := range matches {
		if match.Start >= offset+len(l.text) {
			break
		}
		match.Start, match.End = max(match.Start-offset, 0), min(match.End-offset, len(l.text))
		if match.Start < match.End {
			own = append(own, match)
			w.names[match.Name] = true
		}
	}
	if len(own) > 0 {
		w.edits = append(w.edits, l.masking(own)...)
	}
}
