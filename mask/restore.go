package mask

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Why an edit cannot be carried over from a masked view to the text behind it. Each comes inside an [EditError].
var (
	ErrNotHeld   = errors.New("the text holds no such value")
	ErrAmbiguous = errors.New("the marker stands for different bytes in different places")
	ErrNoPlace   = errors.New("the text to replace is not in the view")
	ErrCutsValue = errors.New("the text to replace starts or ends inside a value")
)

// An EditError names the marker that an edit failed at.
type EditError struct {
	Name string
	Err  error
}

func (e *EditError) Error() string { return Marker(e.Name) + ": " + e.Err.Error() }
func (e *EditError) Unwrap() error { return e.Err }

// A View is a text together with the way that it looks masked. It takes edits that were made to the
// masked text, and makes them to the real one.
//
// A marker does not say which bytes it replaced: a value, its hex, a URL or that URL's password. So each
// marker in an edit is lined up with one in the view, and gets the bytes that lie behind that one.
type View struct {
	// pieces are what the view is made of: plain text, and markers.
	pieces []viewPiece
	isOurs func(name string) bool
}

// A viewPiece is real, and shows as itself or, if it has a name, as that marker.
// A marker that the text holds as text has a name too, and is its own real bytes.
type viewPiece struct{ real, name string }

func (p viewPiece) shown() string {
	if p.name == "" {
		return p.real
	}
	return Marker(p.name)
}

func (p viewPiece) hides() bool { return p.shown() != p.real }

// NewView returns the view of text with these matches masked. isOurs tells a marker's name from a word in
// French quotes.
func NewView(text string, matches []Match, isOurs func(name string) bool) *View {
	v, at := &View{isOurs: isOurs}, 0
	for _, match := range matches {
		v.pieces = append(append(v.pieces, v.split(text[at:match.Start])...),
			viewPiece{text[match.Start:match.End], match.Name})
		at = match.End
	}
	v.pieces = append(v.pieces, v.split(text[at:])...)
	return v
}

// Format keeps the values out of logs and errors.
func (*View) Format(f fmt.State, _ rune) { fmt.Fprint(f, "mask.View") }

// split returns the pieces of a text that hides nothing.
func (v *View) split(text string) (pieces []viewPiece) {
	at := 0
	for _, marker := range Markers([]byte(text)) {
		if v.isOurs(marker.Name) {
			pieces = append(pieces, viewPiece{real: text[at:marker.Start]}, viewPiece{Marker(marker.Name), marker.Name})
			at = marker.End
		}
	}
	return append(pieces, viewPiece{real: text[at:]})
}

func realText(p viewPiece) string { return p.real }

func joined(pieces []viewPiece, text func(viewPiece) string) string {
	var all strings.Builder
	for _, p := range pieces {
		all.WriteString(text(p))
	}
	return all.String()
}

// Text returns the real text, with the edits so far.
func (v *View) Text() string { return joined(v.pieces, realText) }

// Hidden returns where the values lie in Text.
func (v *View) Hidden() (values []Match) {
	at := 0
	for _, p := range v.pieces {
		if p.hides() {
			values = append(values, Match{at, at + len(p.real), p.name})
		}
		at += len(p.real)
	}
	return values
}

// Write replaces the whole view, and returns the real text.
func (v *View) Write(shown string) (string, error) { return v.WriteAt(0, len(v.Text()), shown) }

// WriteAt replaces what the view shows of Text[start:end], and returns the real text that takes its place.
func (v *View) WriteAt(start, end int, shown string) (string, error) {
	before, old, after, err := cut(slices.Clone(v.pieces), start, end, realText)
	if err != nil {
		return "", err
	}
	written, err := v.restorer(shown)(old)
	if err != nil {
		return "", err
	}
	v.pieces = slices.Concat(before, written, after)
	return joined(written, realText), nil
}

// Edit replaces old with shown, once or everywhere, and returns the pair that has the same effect on the real
// text. An old text without a marker is looked for in the real text, so an edit may come with its values in place.
// If that is not found the view stays as it is, and the edit is left to fail by itself.
func (v *View) Edit(old, shown string, everywhere bool) (realOld, realNew string, err error) {
	marked, text := slices.DeleteFunc(v.split(old), func(p viewPiece) bool { return p.name == "" }), realText
	if len(marked) > 0 {
		text = viewPiece.shown
	}
	places, cutsValue := v.placesOf(old, text)
	if len(places) == 0 {
		return v.editNowhere(old, shown, marked, cutsValue)
	}
	var edited []viewPiece
	alike, rest, passed, restore := true, slices.Clone(v.pieces), 0, v.restorer(shown)
	for i, at := range places {
		between, found, tail, _ := cut(rest, at-passed, at-passed+len(old), text)
		written, err := restore(found)
		if err != nil {
			return "", "", err
		}
		if i == 0 {
			realOld, realNew = joined(found, realText), joined(written, realText)
		}
		alike = alike && joined(found, realText) == realOld
		edited, rest, passed = append(append(edited, between...), written...), tail, at+len(old)
	}
	if !alike && !everywhere {
		return "", "", &EditError{marked[0].name, ErrAmbiguous}
	}
	original := v.Text()
	v.pieces = append(edited, rest...)
	// Where the places differ behind the view, or a value hides a further
	// one, no pair replaces just those. The whole text is then replaced.
	if everywhere && strings.ReplaceAll(original, realOld, realNew) != v.Text() {
		return original, v.Text(), nil
	}
	return realOld, realNew, nil
}

// editNowhere answers for an edit whose old text is not in the view.
func (v *View) editNowhere(old, shown string, marked []viewPiece, cutsValue error) (string, string, error) {
	if len(marked) > 0 {
		if _, err := v.restorer(marked[0].real)(nil); errors.Is(err, ErrNotHeld) {
			return "", "", err
		}
		return "", "", &EditError{marked[0].name, ErrNoPlace}
	}
	if cutsValue != nil {
		return "", "", cutsValue
	}
	written, err := v.restorer(shown)(nil)
	if err != nil {
		return "", "", err
	}
	// A tool that forgives spacing may still find the place, and nothing would check what it wrote there.
	if i := slices.IndexFunc(written, viewPiece.hides); i >= 0 {
		return "", "", &EditError{written[i].name, ErrNoPlace}
	}
	return old, shown, nil
}

// placesOf returns the offsets of old in the joined pieces, but for those that start or end inside a value.
func (v *View) placesOf(old string, text func(viewPiece) string) (places []int, cutsValue error) {
	var values []Match
	at := 0
	for _, p := range v.pieces {
		if at += len(text(p)); p.hides() {
			values = append(values, Match{at - len(text(p)), at, p.name})
		}
	}
	inside := func(offset int) error {
		i, _ := slices.BinarySearchFunc(values, offset, func(m Match, offset int) int { return m.End - 1 - offset })
		if i < len(values) && values[i].Start < offset {
			return &EditError{values[i].Name, ErrCutsValue}
		}
		return nil
	}
	whole := joined(v.pieces, text)
	for at := 0; old != ""; {
		i := strings.Index(whole[at:], old)
		if i < 0 {
			break
		}
		at += i
		if err := errors.Join(inside(at), inside(at+len(old))); err != nil {
			cutsValue, at = err, at+1
		} else {
			places, at = append(places, at), at+len(old)
		}
	}
	return places, cutsValue
}

// cut parts the pieces at two offsets into their joined text. Neither may lie inside a value. It uses pieces up.
func cut(pieces []viewPiece, start, end int, text func(viewPiece) string) (before, in, after []viewPiece, err error) {
	before, rest, err := cutPieces(pieces, start, text)
	if err != nil {
		return nil, nil, nil, err
	}
	in, after, err = cutPieces(rest, end-start, text)
	return before, in, after, err
}

func cutPieces(pieces []viewPiece, at int, text func(viewPiece) string) (head, tail []viewPiece, err error) {
	for i, p := range pieces {
		switch length := len(text(p)); {
		case at == 0:
			return pieces[:i:i], pieces[i:], nil
		case at >= length:
			at -= length
		case p.hides():
			return nil, nil, &EditError{p.name, ErrCutsValue}
		default:
			head = append(pieces[:i:i], viewPiece{real: p.real[:at]})
			pieces[i] = viewPiece{real: p.real[at:]}
			return head, pieces[i:], nil
		}
	}
	return pieces, nil, nil
}
