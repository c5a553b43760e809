package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// markerSize is the least length of git's conflict markers.
const markerSize = 7

// conflictMarker returns the character of the conflict marker that line is, or 0.
// No line that sops writes starts like one: YAML's block text is indented.
func conflictMarker(line string) byte {
	if len(line) < markerSize || !strings.ContainsRune("<|=>", rune(line[0])) {
		return 0
	}
	rest := strings.TrimLeft(line, line[:1])
	if len(line)-len(rest) < markerSize || rest != "" && !strings.ContainsRune(" \r\n", rune(rest[0])) {
		return 0
	}
	return line[0]
}

// splitConflict returns our side and their side of a text that has whole conflicts
// in it, and nil for one that has no marker.
func splitConflict(text string) (sides []string, err error) {
	text = strings.TrimPrefix(text, files.ByteOrderMark)
	marked := false
	for line := range strings.Lines(text) {
		marked = marked || conflictMarker(line) != 0
	}
	if !marked {
		return nil, nil
	}
	var ours, theirs strings.Builder
	// section is the marker last seen: outside a conflict, that is the closing one.
	section, number, opened := byte('>'), 0, 0
	for line := range strings.Lines(text) {
		number++
		if marker := conflictMarker(line); marker != 0 {
			if !mayFollow(section, marker) {
				return nil, strayMarker(number)
			}
			section, opened = marker, number
			continue
		}
		if section == '>' || section == '<' {
			ours.WriteString(line)
		}
		if section == '>' || section == '=' {
			theirs.WriteString(line)
		}
	}
	if section != '>' {
		return nil, strayMarker(opened)
	}
	return []string{ours.String(), theirs.String()}, nil
}

// mayFollow knows the order of a conflict's markers: <, perhaps | for the base, = and >.
func mayFollow(last, marker byte) bool {
	return slices.Contains([]string{"><", "<|", "<=", "|=", "=>"}, string([]byte{last, marker}))
}

func strayMarker(line int) error {
	return hint.With(fmt.Errorf("line %d is a git conflict marker that is not part of a whole conflict", line),
		"during a merge, run `sec merge`; otherwise restore the file with git")
}

// joinConflict returns the text that splits into ours and theirs. It has one
// conflict, so that an editor's "take this side" leaves a file whose MAC is right.
func joinConflict(ours, theirs string) string {
	lines := func(text string) []string {
		return slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	}
	a, b := lines(ours), lines(theirs)
	head, tail, most := 0, 0, min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return strings.Join(slices.Concat(a[:head],
		[]string{"<<<<<<< ours (settle this with: sec merge)\n"}, a[head:len(a)-tail],
		[]string{"=======\n"}, b[head:len(b)-tail],
		[]string{">>>>>>> theirs\n"}, a[len(a)-tail:]), "")
}

// sidesOf returns the two sides of a conflict, or else the text alone.
func sidesOf(text string) ([]string, error) {
	sides, err := splitConflict(text)
	if sides == nil {
		sides = []string{text}
	}
	return sides, err
}

// parseSides returns the one document of a text, or the two of a conflict.
func parseSides(text string) ([]*document, error) {
	sides, err := sidesOf(text)
	if err != nil {
		return nil, err
	}
	return parseAll(sides)
}

func parseAll(texts []string) ([]*document, error) {
	documents := make([]*document, len(texts))
	for i, text := range texts {
		var err error
		if documents[i], err = parseDocument(text); err != nil {
			return nil, err
		}
	}
	return documents, nil
}
