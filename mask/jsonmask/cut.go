package jsonmask

import (
	"bytes"
	"iter"

	"github.com/sec/sec/mask"
)

// A Notice is what a program writes where it has cut a text: Word, with Open not far before it
// and Close not far after. {"[", "truncated", "]"} finds "... [120 characters truncated] ...".
// An empty Open or Close stands for the start or the end of the line.
type Notice struct{ Open, Word, Close string }

const (
	// noticeReach is how far a notice reaches from its word.
	noticeReach = 120
	// besideCut is how much text on either side of a cut is searched again.
	besideCut = 256
	// maxCutSearches bounds those searches in one document, as each takes time in proportion to the values.
	maxCutSearches = 512
	// minUnannounced is the shortest piece of a value that is masked at the end of an output with no sign of a cut.
	minUnannounced = 8
	// uncut stands for the shortest piece at the end of a text that is known to be whole.
	uncut = 0
)

// shortestPieceAtEnd returns how little of a value is masked at the end of l.
func (o *Options) shortestPieceAtEnd(l member) int {
	switch {
	case o.Cut && !l.isKey:
		return 1
	case l.hasKeyIn(o.OutputKeys):
		return minUnannounced
	}
	return uncut
}

// find is Matcher.Find for a text that may have been shortened, at its end or
// wherever a notice stands. What a cut leaves of a value can be too short for Find.
func (w *masker) find(text []byte, shortestAtEnd int) []mask.Match {
	var pieces []mask.Match
	if shortestAtEnd != uncut {
		pieces = w.pieceBefore(text, len(text), shortestAtEnd)
	}
	for _, notice := range w.Notices {
		for start, end := range notice.in(text) {
			if w.cutSearches >= maxCutSearches {
				break
			}
			pieces = append(append(pieces, w.pieceBefore(text, start, 1)...), w.pieceAfter(text, end)...)
		}
	}
	if len(pieces) == 0 {
		return w.matcher.Find(text)
	}
	return mask.Merge(append(w.matcher.Find(text), pieces...))
}

// pieceBefore returns the start of a value that text has just before cut, if there is one.
func (w *masker) pieceBefore(text []byte, cut, shortest int) []mask.Match {
	w.cutSearches++
	from := max(cut-besideCut, 0)
	for _, piece := range w.matcher.FindCut(text[from:cut], mask.AtEnd) {
		if from+piece.End == cut && piece.End-piece.Start >= shortest {
			return []mask.Match{{Start: from + piece.Start, End: cut, Name: piece.Name}}
		}
	}
	return nil
}

// pieceAfter returns the end of a value that text has just after cut, if there is one.
func (w *masker) pieceAfter(text []byte, cut int) []mask.Match {
	w.cutSearches++
	pieces := w.matcher.FindCut(text[cut:min(cut+besideCut, len(text))], mask.AtStart)
	if len(pieces) == 0 || pieces[0].Start > 0 {
		return nil
	}
	return []mask.Match{{Start: cut, End: cut + pieces[0].End, Name: pieces[0].Name}}
}

// in yields the bounds of each such notice in text, with the dots and space round it.
func (n Notice) in(text []byte) iter.Seq2[int, int] {
	const filler = ".… \n"
	return func(yield func(start, end int) bool) {
		for at := 0; n.Word != ""; at += len(n.Word) {
			i := bytes.Index(text[at:], []byte(n.Word))
			if i < 0 {
				return
			}
			at += i
			start, opened := n.startBefore(text, at)
			end, closed := n.endAfter(text, at+len(n.Word))
			if !opened || !closed {
				continue
			}
			if !yield(len(bytes.TrimRight(text[:start], filler)), len(text)-len(bytes.TrimLeft(text[end:], filler))) {
				return
			}
		}
	}
}

func (n Notice) startBefore(text []byte, word int) (start int, ok bool) {
	from := max(word-noticeReach, 0)
	before := text[from:word]
	if n.Open == "" {
		i := bytes.LastIndexByte(before, '\n')
		return from + i + 1, i >= 0 || from == 0
	}
	i := bytes.LastIndex(before, []byte(n.Open))
	if i < 0 {
		return 0, false
	}
	closedAlready := n.Close != "" && bytes.Contains(before[i+len(n.Open):], []byte(n.Close))
	return from + i, !closedAlready
}

func (n Notice) endAfter(text []byte, wordEnd int) (end int, ok bool) {
	after := text[wordEnd:min(wordEnd+noticeReach, len(text))]
	if n.Close == "" {
		line, _, ended := bytes.Cut(after, []byte("\n"))
		return wordEnd + len(line), ended || wordEnd+len(line) == len(text)
	}
	i := bytes.Index(after, []byte(n.Close))
	return wordEnd + i + len(n.Close), i >= 0
}
