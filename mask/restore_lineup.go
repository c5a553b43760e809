package mask

import (
	"slices"
	"strings"
	"sync"
)

// A setting is a marker with the text round it, as the view shows that.
type setting struct {
	viewPiece
	// left and right are the rest of its line, and above and below the nearest lines that are not blank.
	left, right, above, below string
}

// settingsOf returns the markers among pieces, by name and in order.
func settingsOf(pieces []viewPiece) map[string][]setting {
	// reach bounds the text that is compared, since a minified file is one line.
	const reach = 1 << 10
	settings, text, at := map[string][]setting{}, joined(pieces, viewPiece.shown), 0
	lastLine := func(text string) (rest, line string) {
		i := strings.LastIndexByte(text, '\n') + 1
		return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i:])
	}
	firstLine := func(text string) (line, rest string) {
		line, rest, _ = strings.Cut(text, "\n")
		return strings.TrimSpace(line), strings.TrimSpace(rest)
	}
	for _, p := range pieces {
		start := at
		if at += len(p.shown()); p.name == "" {
			continue
		}
		s := setting{viewPiece: p}
		s.above, s.left = lastLine(text[max(start-reach, 0):start])
		_, s.above = lastLine(s.above)
		s.right, s.below = firstLine(text[at:min(at+reach, len(text))])
		s.below, _ = firstLine(s.below)
		settings[p.name] = append(settings[p.name], s)
	}
	return settings
}

// restored returns the pieces of shown, with the real bytes behind each marker. It takes them from
// replaced, which are the pieces that shown stands in for, and failing that from anywhere in the view.
func (v *View) restored(shown string, replaced []viewPiece) ([]viewPiece, error) {
	pieces := v.split(shown)
	if len(pieces) == 1 {
		return pieces, nil
	}
	near, behind := settingsOf(replaced), map[string][]string{}
	anywhere := sync.OnceValue(func() map[string][]setting { return settingsOf(v.pieces) })
	for name, written := range settingsOf(pieces) {
		held := near[name]
		if len(held) < len(written) {
			held = anywhere()[name] // a marker beyond those replaced may be a copy of any other
		}
		var err error
		if behind[name], err = lineUp(written, held); err != nil {
			return nil, &EditError{name, err}
		}
	}
	for i, p := range pieces {
		if p.name != "" {
			pieces[i].real, behind[p.name] = behind[p.name][0], behind[p.name][1:]
		}
	}
	return pieces, nil
}

// likenesses are the ways in which a written marker shows itself to be a held one, from the surest.
var likenesses = []func(a, b setting) bool{
	func(a, b setting) bool { return sameLine(a, b) && a.above == b.above && a.below == b.below },
	func(a, b setting) bool { return sameLine(a, b) && a.above == b.above },
	sameLine,
	func(a, b setting) bool { return a.left == b.left && strings.ContainsFunc(a.left, isLetter) },
}

func sameLine(a, b setting) bool { return a.left == b.left && a.right == b.right }
func isLetter(r rune) bool       { return r|0x20 >= 'a' && r|0x20 <= 'z' }

// lineUp returns the real bytes for each of the written markers of one name.
func lineUp(written, held []setting) ([]string, error) {
	if len(held) == 0 {
		return nil, ErrNotHeld
	}
	behind := make([]string, len(written))
	if real, ok := agreed(held, func(setting) bool { return true }); ok {
		return slices.Repeat([]string{real}, len(written)), nil
	}
	var unplaced []int
	for i, w := range written {
		placed := false
		for _, alike := range likenesses {
			isCandidate := func(h setting) bool { return alike(w, h) }
			if !slices.ContainsFunc(held, isCandidate) {
				continue
			}
			// Candidates that disagree are not settled by a weaker likeness.
			if behind[i], placed = agreed(held, isCandidate); !placed && !sameOrder(written, held) {
				return nil, ErrAmbiguous
			}
			break
		}
		if !placed {
			unplaced = append(unplaced, i)
		}
	}
	// What is left is placed by its position, if nothing can have moved:
	// the lines are as they were, or only one has changed.
	if len(unplaced) > 0 && !sameOrder(written, held) && !onlyOneChanged(unplaced, behind, held) {
		return nil, ErrAmbiguous
	}
	for _, i := range unplaced {
		behind[i] = held[i].real
	}
	return behind, nil
}

// agreed returns the real bytes of the held markers that are chosen, if they all have the same.
func agreed(held []setting, chosen func(setting) bool) (real string, ok bool) {
	for _, h := range held {
		if !chosen(h) {
			continue
		}
		if ok && h.real != real {
			return "", false
		}
		real, ok = h.real, true
	}
	return real, ok
}

func sameOrder(written, held []setting) bool {
	return slices.EqualFunc(written, held, func(a, b setting) bool { return sameLine(a, b) && a.above == b.above })
}

func onlyOneChanged(unplaced []int, behind []string, held []setting) bool {
	if len(unplaced) != 1 || len(behind) != len(held) {
		return false
	}
	for i, h := range held {
		if i != unplaced[0] && behind[i] != h.real {
			return false
		}
	}
	return true
}
