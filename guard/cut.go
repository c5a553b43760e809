package guard

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/sec/sec/mask"
)

const (
	// maxNotice is how far a notice reaches from its word, and besideCut how much text on either side of it is searched again.
	maxNotice = 40
	besideCut = 256
	// maxCuts bounds those searches in one document, as each takes time in proportion to the values.
	maxCuts = 512
	// minUnannounced is the shortest piece of a value that is masked at the end of an output with no sign of a cut.
	minUnannounced = 8
)

// find is Matcher.Find for a text that a client may have shortened: at its end,
// or wherever a notice such as "... [120 characters truncated] ..." stands.
// What a cut leaves of a value can be too short for Find.
func (w *jsonMasker) find(l literal) []mask.Match {
	text := l.text
	matches := w.matcher.Find(text)
	whole := len(matches)
	pieceBefore := func(cut, shortest int) {
		from := max(cut-besideCut, 0)
		for _, piece := range w.findCut(text[from:cut]) {
			if from+piece.End == cut && piece.End-piece.Start >= shortest {
				matches = append(matches, mask.Match{Start: from + piece.Start, End: cut, Name: piece.Name})
			}
		}
	}
	if w.cut && !l.isKey {
		pieceBefore(len(text), 1)
	} else if string(l.key) == "stdout" {
		pieceBefore(len(text), minUnannounced)
	}
	for start, end := range notices(text) {
		if w.cuts >= maxCuts {
			break
		}
		pieceBefore(start, 1)
		if after := w.findCut(text[end:min(end+besideCut, len(text))]); len(after) > 0 && after[0].Start == 0 {
			matches = append(matches, mask.Match{Start: end, End: end + after[0].End, Name: after[0].Name})
		}
	}
	if len(matches) == whole {
		return matches
	}
	return merged(matches)
}

func (w *jsonMasker) findCut(text []byte) []mask.Match {
	w.cuts++
	return w.matcher.FindCut(text)
}

// notices yields the bounds of each notice of a cut in text, with the dots and space round it.
func notices(text []byte) iter.Seq2[int, int] {
	const filler = ".… \n"
	return func(yield func(start, end int) bool) {
		for _, word := range [...]string{"truncated", "TRUNCATED"} {
			for at := 0; ; at += len(word) {
				i := bytes.Index(text[at:], []byte(word))
				if i < 0 {
					break
				}
				at += i
				from := max(at-maxNotice, 0)
				open := bytes.LastIndexAny(text[from:at], "[]")
				end := bytes.IndexByte(text[at:min(at+maxNotice, len(text))], ']')
				if open < 0 || end < 0 || text[from+open] != '[' {
					continue
				}
				if !yield(len(bytes.TrimRight(text[:from+open], filler)), len(text)-len(bytes.TrimLeft(text[at+end+1:], filler))) {
					return
				}
			}
		}
	}
}

// merged returns matches in order, with those that overlap joined under the first one's name.
func merged(matches []mask.Match) []mask.Match {
	slices.SortStableFunc(matches, func(a, b mask.Match) int { return cmp.Compare(a.Start, b.Start) })
	joined := matches[:1]
	for _, match := range matches[1:] {
		if last := &joined[len(joined)-1]; match.Start < last.End {
			last.End = max(last.End, match.End)
		} else {
			joined = append(joined, match)
		}
	}
	return joined
}
