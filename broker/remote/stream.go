package remote

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sec/sec/mask"
)

// A stream holds heldTail bytes back while it flows, and its last word, up to heldWord, when it pauses.
const (
	heldTail = 2 << 10
	heldWord = 256
)

// WholeTexts makes a [mask.Detector] of a search of whole texts. What it holds back of a stream depends on no value.
// A [mask.Writer] by itself holds just what could become one, and so confirms a guess a few bytes at a time.
type WholeTexts func(text []byte) []mask.Match

// Detect implements [mask.Detector].
func (find WholeTexts) Detect(found []mask.Match, window []byte, from int, flow mask.Flow) ([]mask.Match, int) {
	undecided := len(window)
	switch flow {
	case mask.Flowing:
		undecided -= heldTail
	case mask.Idle:
		undecided = max(undecided-heldWord, len(bytes.TrimRightFunc(window, isInWord)))
	}
	if undecided <= from {
		return found, from
	}
	matches := find(window)
	for _, match := range matches {
		if match.End > from {
			found = append(found, match)
		}
	}
	if coversRest(matches, window, from) {
		return found, len(window)
	}
	return found, beforeAny(matches, undecided, from)
}

// coversRest reports whether one match has all that is left of a window, as when that is withheld. Nothing need wait.
func coversRest(matches []mask.Match, window []byte, from int) bool {
	return slices.ContainsFunc(matches, func(m mask.Match) bool { return m.Start <= from && m.End == len(window) })
}

// isInWord leaves out what ends a message of JSON, whose reader may be waiting for just that.
func isInWord(r rune) bool { return ' ' < r && r <= '~' && !strings.ContainsRune(`"]}`, r) }

// beforeAny moves undecided back, but not past from, until it splits none of matches, which do not overlap.
func beforeAny(matches []mask.Match, undecided, from int) int {
	for _, match := range matches {
		if match.Start < undecided && undecided < match.End {
			return max(from, match.Start)
		}
	}
	return undecided
}

// Before returns a Detector that adds what next finds. Where the two overlap, the server's name stands.
func (f *Finder) Before(next mask.Detector) mask.Detector { return chain{f, next} }

type chain struct{ first, next mask.Detector }

func (c chain) Detect(found []mask.Match, window []byte, from int, flow mask.Flow) ([]mask.Match, int) {
	known, undecided := c.first.Detect(nil, window, from, flow)
	if undecided == from || coversRest(known, window, from) {
		return append(found, known...), undecided
	}
	more, alsoUndecided := c.next.Detect(nil, window, from, flow)
	for i, match := range more {
		// The first known match that ends after this one starts.
		at, _ := slices.BinarySearchFunc(known, match.Start+1, func(m mask.Match, end int) int { return m.End - end })
		if at < len(known) && known[at].Start < match.End {
			more[i].Name = known[at].Name
		}
	}
	all := mask.Merge(append(known, more...))
	return append(found, all...), beforeAny(all, min(undecided, alsoUndecided), from)
}
