// Package mask replaces secret values in a stream with markers such as «API_TOKEN».
//
// [New] takes the values and returns a [Matcher], and [NewWriter] puts one in front
// of any [io.Writer]. A value is found however the stream is split, and through
// escapes, base64, hex, UTF-16, line wrapping, margins, colour codes and dumps. So are
// its parts, such as the password of a URL, any 16 bytes of what looks random in it,
// and a few bytes from either end of that. Everything else passes byte for byte.
//
// The work has four steps, and only the second and third see every byte:
//
//  1. Each value becomes a few forms (form.go): itself and its secret parts
//     (parts.go), each as it is, in base64 at three alignments, in hex and as a list.
//  2. The stream is projected (project.go): escapes are decoded, and what quoting
//     or wrapping may have added is dropped. A form then projects to the same
//     characters, its outline, however it was printed.
//  3. Some grams of the projection are looked up in bit sets of the outlines'
//     grams (index.go), at a cost that is flat in the number of values.
//  4. A hit is aligned exactly with the original text (align.go) and followed across
//     margins (margin.go). verify.go and piece.go decide whether it is a match.
//
// A dump is decoded first, and its bytes go through the same steps (dump.go). tail.go
// decides how much of a stream's end must wait for more input, and catalogue.go how many
// of the values are worth compiling for a text.
//
// Three words name what is less than a whole part. A fragment is long enough to match
// anywhere, a piece matches only as a word, and a stub only where the text was cut.
package mask

import (
	"cmp"
	"fmt"
	"slices"
)

// A Match is a run of bytes that one marker replaces.
type Match struct {
	Start, End int
	Name       string
}

// A Matcher finds a fixed set of values. It is safe for concurrent use.
type Matcher struct {
	*catalogue
	detector      Detector
	withoutPieces bool
}

// New returns a Matcher for values. Of two equal values, the first gives the name.
// It returns at once, and compiles the values as texts call for them; they must not change afterwards.
func New(values []Value) *Matcher { return &Matcher{catalogue: newCatalogue(values)} }

// Prepare begins, in the background, the work that any first text calls for. Call it while that is on its way.
func (m *Matcher) Prepare() {
	if m.costly() {
		go m.needles()
	}
}

// Format keeps the values out of logs and errors.
func (m *Matcher) Format(f fmt.State, _ rune) { fmt.Fprint(f, "mask.Matcher") }

// With returns a Matcher that also masks what d finds.
func (m *Matcher) With(d Detector) *Matcher { return &Matcher{m.catalogue, d, m.withoutPieces} }

// WithoutPieces returns a Matcher that finds only whole values and parts, and fragments of 16 bytes or more:
// no short start or end of one, none that is mostly a vendor's prefix, and nothing at a cut. Use it where whoever
// reads the result also chooses the text, and could learn a value a byte at a time from which guesses are masked.
func (m *Matcher) WithoutPieces() *Matcher { return &Matcher{m.catalogue, m.detector, true} }

// Empty reports whether there is nothing to look for.
func (m *Matcher) Empty() bool {
	return m.detector == nil && !slices.ContainsFunc(m.parts(), namedPart.counts)
}

// Find returns the matches in a whole text, in order and without overlap.
// A value that is wrapped under a margin, or shown in a dump, is a match in each row.
func (m *Matcher) Find(text []byte) []Match { return m.FindCut(text, uncut) }

// A Cut says at which ends a text was cut out of a longer one.
type Cut uint8

// The ends, which can be combined.
const (
	AtStart Cut = 1 << iota
	AtEnd
	uncut Cut = 0
)

// FindCut is Find for a text that was cut: it also finds the stub of a value that the cut left
// behind. It takes time in proportion to the values, so use it only where there may have been a cut.
func (m *Matcher) FindCut(text []byte, cut Cut) []Match {
	if m.withoutPieces {
		cut = uncut
	}
	return m.find(text, m.indexFor(text, cut), cut)
}

func (m *Matcher) find(text []byte, x *index, cut Cut) []Match {
	s := newSearch(m, x)
	defer s.release()
	s.run(text, 0)
	if cut&AtStart != 0 {
		s.hits = append(s.hits, s.stubsAtStart()...)
	}
	if cut&AtEnd != 0 {
		s.hits = append(s.hits, s.stubsAtEnd(0)...)
	}
	if m.detector != nil {
		s.detect(m.detector, 0, Ended)
	}
	return merge(nil, s.hits)
}

// Merge returns matches in order, with those that overlap made one. The earliest and longest names it.
func Merge(matches []Match) []Match {
	hits := make([]hit, len(matches))
	for i, match := range matches {
		hits[i] = hit{match, i}
	}
	return merge(nil, hits)
}

// A hit is a match before overlaps are settled. Of two equal hits, the lower rank gives the name.
type hit struct {
	Match
	rank int
}

// merge appends hits to matches, with those that overlap made one. The earliest
// and longest names it, and a known value comes before a detector's finding. But a finding that goes
// on far beyond it is another value that starts alike, as each token of one user's does.
func merge(matches []Match, hits []hit) []Match {
	const far = 2 * minFragment
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.rank, b.rank))
	})
	for i := 0; i < len(hits); {
		first, merged, knownEnd := hits[i], hits[i], 0
		for i++; i < len(hits) && hits[i].Start < merged.End; i++ {
			merged.End = max(merged.End, hits[i].End)
			if hits[i].rank != detectedRank {
				knownEnd = max(knownEnd, hits[i].End)
			}
			if merged.rank == detectedRank && hits[i].rank != detectedRank {
				merged.Name, merged.rank = hits[i].Name, hits[i].rank
			}
		}
		if first.rank == detectedRank && first.End-knownEnd >= far {
			merged.Name = first.Name
		}
		matches = append(matches, merged.Match)
	}
	return matches
}

// Replace returns text with a marker in place of each match. With no match it returns text itself.
func Replace(text []byte, matches []Match) []byte {
	if len(matches) == 0 {
		return text
	}
	masked, at := make([]byte, 0, len(text)), 0
	for _, match := range matches {
		masked = appendMarker(append(masked, text[at:match.Start]...), match.Name)
		at = match.End
	}
	return append(masked, text[at:]...)
}

// Masked returns a short text with its matches replaced, such as a file's name on its way into a report.
func (m *Matcher) Masked(text string) string {
	return string(Replace([]byte(text), m.Find([]byte(text))))
}
