package mask

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A setting is a marker with the text round it, as the view shows that.
type setting struct {
	viewPiece
	// left and right are the rest of its line, and above and below the nearest lines that are not blank.
	left, right, above, below string
	// indent is the space between the start of its line and a marker that startsLine.
	indent     string
	startsLine bool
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
		before := text[max(start-reach, 0):start]
		s.above, s.left = lastLine(before)
		if s.startsLine = s.left == ""; s.startsLine {
			s.indent = before[strings.LastIndexByte(before, '\n')+1:]
		}
		_, s.above = lastLine(s.above)
		s.right, s.below = firstLine(text[at:min(at+reach, len(text))])
		s.below, _ = firstLine(s.below)
		settings[p.name] = append(settings[p.name], s)
	}
	return settings
}

// restorer returns a function that gives the pieces of shown, with the real bytes behind each marker. It takes
// them from replaced, which are the pieces that shown stands in for, and failing that from anywhere in the view.
func (v *View) restorer(shown string) func(replaced []viewPiece) ([]viewPiece, error) {
	asShown := v.split(shown)
	written := settingsOf(asShown)
	anywhere := sync.OnceValue(func() map[string][]setting { return settingsOf(v.pieces) })
	return func(replaced []viewPiece) ([]viewPiece, error) {
		if len(written) == 0 {
			return asShown, nil
		}
		pieces, near := slices.Clone(asShown), settingsOf(replaced)
		behind, used := map[string][]setting{}, map[string]int{}
		for i, p := range pieces {
			if p.name == "" {
				continue
			}
			if behind[p.name] == nil {
				held := near[p.name]
				if len(held) < len(written[p.name]) {
					held = anywhere()[p.name] // a marker beyond those replaced may be a copy of any other
				}
				var err error
				if behind[p.name], err = lineUp(written[p.name], held); err != nil {
					return nil, &EditError{p.name, err}
				}
			}
			n := used[p.name]
			pieces[i].real, used[p.name] = behind[p.name][n].movedTo(written[p.name][n]), n+1
		}
		return pieces, nil
	}
}

// movedTo returns a held marker's real bytes for the place where it is written. All the lines
// of a block, such as a key in YAML, move with the first, since the writer sees only that.
func (s setting) movedTo(written setting) string {
	if !s.startsLine || !written.startsLine || s.indent == written.indent {
		return s.real
	}
	lines := strings.SplitAfter(s.real, "\n")
	for i := 1; i < len(lines); i++ {
		rest, inBlock := strings.CutPrefix(lines[i], s.indent)
		switch {
		case strings.TrimSpace(lines[i]) == "":
		case inBlock:
			lines[i] = written.indent + rest
		default:
			return s.real
		}
	}
	return strings.Join(lines, "")
}

// likenesses are the ways in which a written marker shows itself to be a held one, from the surest.
var likenesses = []func(a, b setting) bool{
	func(a, b setting) bool { return sameLine(a, b) && a.above == b.above && a.below == b.below },
	func(a, b setting) bool { return sameLine(a, b) && a.above == b.above },
	sameLine,
	func(a, b setting) bool { return a.left == b.left && strings.ContainsFunc(a.left, isLetter) },
	func(a, b setting) bool { return sameWords(a.left, b.left) && strings.ContainsFunc(a.left, isLetter) },
}

// sameWords reports whether two texts differ only in their spacing and punctuation.
func sameWords(a, b string) bool {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return slices.Equal(strings.FieldsFunc(a, isBreak), strings.FieldsFunc(b, isBreak))
}

func sameLine(a, b setting) bool { return a.left == b.left && a.right == b.right }
func isLetter(r rune) bool       { return r|0x20 >= 'a' && r|0x20 <= 'z' }

// lineUp returns the held marker that each of the written ones of its name stands for.
func lineUp(written, held []setting) ([]setting, error) {
	if len(held) == 0 {
		return nil, ErrNotHeld
	}
	if sameOrder(written, held) {
		return held, nil
	}
	if only, ok := agreed(held, func(setting) bool { return true }); ok {
		return slices.Repeat([]setting{only}, len(written)), nil
	}
	behind := make([]setting, len(written))
	var unplaced []int
	for i, w := range written {
		placed := false
		for _, alike := range likenesses {
			isCandidate := func(h setting) bool { return alike(w, h) }
			if !slices.ContainsFunc(held, isCandidate) {
				continue
			}
			// Candidates that disagree are not settled by a weaker likeness.
			if behind[i], placed = agreed(held, isCandidate); !placed {
				return nil, ErrAmbiguous
			}
			break
		}
		if !placed {
			unplaced = append(unplaced, i)
		}
	}
	// One line that has changed is placed by its position, if nothing else has moved.
	if len(unplaced) > 0 && !onlyOneChanged(unplaced, behind, held) {
		return nil, ErrAmbiguous
	}
	for _, i := range unplaced {
		behind[i] = held[i]
	}
	return behind, nil
}

// agreed returns one of the held markers that are chosen, if they all have the same real bytes.
func agreed(held []setting, chosen func(setting) bool) (one setting, ok bool) {
	for _, h := range held {
		if !chosen(h) {
			continue
		}
		if ok && h.real != one.real {
			return setting{}, false
		}
		one, ok = h, true
	}
	return one, ok
}

func sameOrder(written, held []setting) bool {
	return slices.EqualFunc(written, held, func(a, b setting) bool { return sameLine(a, b) && a.above == b.above })
}

func onlyOneChanged(unplaced []int, behind, held []setting) bool {
	if len(unplaced) != 1 || len(behind) != len(held) {
		return false
	}
	for i, h := range held {
		if i != unplaced[0] && behind[i].real != h.real {
			return false
		}
	}
	return true
}
