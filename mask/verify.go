package mask

import (
	"bytes"
	"slices"
)

// minBeyondSeam is how many bytes a fragment must show past a line break to count as crossing it.
const minBeyondSeam = 4

// An alignment is a stretch of text that reads as a stretch of a form.
type alignment struct {
	form       *form
	start, end point
	// openStart and openEnd say that more text there could lengthen it.
	openStart, openEnd bool
}

func (a *alignment) length() int { return a.end.index - a.start.index }

func (a *alignment) whole() bool { return a.start.index <= a.form.first && a.end.index >= a.form.last }

// covers reports whether verifying from origin could find nothing that a has not.
func (a *alignment) covers(origin point) bool {
	if origin.at <= a.start.at || origin.at > a.end.at {
		return false
	}
	if a.form.fragment > 0 && origin.at+2*a.form.fragment < a.end.at {
		return true
	}
	literal := a.end.at-a.start.at == a.length()
	return origin.index > a.start.index && origin.index <= a.end.index && (!literal || origin.at-a.start.at == origin.index-a.start.index)
}

// verify adds a hit if the text round origin is a match of a form.
func (s *search) verify(id int, origin point) {
	f, recent := &s.forms[id], &s.recent[id%len(s.recent)]
	if origin.index > f.last || recent.form == f && recent.covers(origin) {
		return
	}
	a, ok := alignment{}, false
	if f.encoding == asWord {
		a, ok = s.alignWord(f, origin)
	} else {
		a, ok = s.alignMatch(f, origin)
	}
	if !ok {
		return
	}
	*recent = a
	if !s.inMarker(a.start.at, a.end.at) {
		s.hits = append(s.hits, hit{Match{a.start.at, a.end.at, f.name}, id})
	}
}

func (s *search) alignWord(f *form, origin point) (alignment, bool) {
	start, text := origin.at-origin.index, s.text
	end := start + len(f.text)
	if start < 0 || !bytes.HasPrefix(text[start:], f.text) || end < len(text) && isWordByte(text[end-1]) && isWordByte(text[end]) {
		return alignment{}, false
	}
	boundary := start == 0 || !isWordByte(text[start]) || !isWordByte(text[start-1])
	if !boundary {
		// The letter before may only be the end of \n, %20 or a colour code.
		unitsEndingIn(text, start, start, func(_ int, u unit) { boundary = boundary || !isWordByte(u.ascii()) })
	}
	return alignment{form: f, start: point{start, 0}, end: point{end, len(f.text)}}, boundary
}

// align extends a form both ways from origin. seams lists, in order, those that it crossed.
func (s *search) align(f *form, origin point) (a alignment, seams []seam) {
	al := &s.aligner
	al.text, al.form, al.ignoredBits, al.seams = s.text, f, 0, al.seams[:0]
	var leftSeam, rightSeam int
	a.form = f
	a.end, rightSeam = al.extend(origin, 1, f.last)
	a.openEnd = al.open && a.end.index < f.last
	a.start, leftSeam = al.extend(origin, -1, f.first)
	a.openStart = al.open && a.start.index > f.first

	// Each path's seams are linked from its far end; copy them out behind the list.
	count := len(al.seams)
	for n := leftSeam; n > 0; n = al.seams[n-1].earlier {
		crossed := al.seams[n-1]
		crossed.near, crossed.far = crossed.far, crossed.near
		al.seams = append(al.seams, crossed)
	}
	middle := len(al.seams)
	for n := rightSeam; n > 0; n = al.seams[n-1].earlier {
		al.seams = append(al.seams, al.seams[n-1])
	}
	slices.Reverse(al.seams[middle:])
	return a, al.seams[count:]
}

func (s *search) alignMatch(f *form, origin point) (alignment, bool) {
	a, seams := s.align(f, origin)
	if !a.whole() {
		if f.fragment == 0 {
			return a, false
		}
		a = trimSeams(a, seams)
		if f.encoding == inHex {
			a = s.trimHalfBytes(a)
		}
		if a.length() < f.fragment {
			return a, false
		}
	}
	return s.withBase64Edges(a), true
}

// trimSeams gives back the few bytes past a seam that may match by chance, unless they finish the form.
func trimSeams(a alignment, seams []seam) alignment {
	beyond, trimmed := a.form.encoding.chars(minBeyondSeam), a
	for _, crossed := range seams {
		if a.start.index > a.form.first && crossed.index-a.start.index < beyond {
			trimmed.start = point{crossed.far, crossed.index}
		}
		if a.end.index < a.form.last && a.end.index-crossed.index < beyond {
			trimmed.end = point{crossed.near, crossed.index}
			break
		}
	}
	return trimmed
}

// trimHalfBytes gives back a hex digit at either end whose other half is there and differs.
func (s *search) trimHalfBytes(a alignment) alignment {
	isPair := func(at int) bool {
		return at > 0 && at < len(s.text) && hexDigit(s.text[at-1]) >= 0 && hexDigit(s.text[at]) >= 0
	}
	if a.start.index%2 == 1 && isPair(a.start.at) {
		a.start = point{a.start.at + 1, a.start.index + 1}
	}
	if a.end.index%2 == 1 && isPair(a.end.at) {
		a.end = point{a.end.at - 1, a.end.index - 1}
	}
	return a
}

func (s *search) withBase64Edges(a alignment) alignment {
	if a.form.encoding == inBase64 {
		a.start, a.end = s.base64Edge(a.form, a.start, -1), s.base64Edge(a.form, a.end, 1)
	}
	return a
}

// base64Edge takes in the next character if it holds the rest of the byte in which the match stopped.
func (s *search) base64Edge(f *form, edge point, direction int) point {
	place := (int(f.phase) + edge.index) % 4
	ignored, next, atEnd := [4]int{-1, 0b001111, 0b000011, -1}[place], edge.index+1, edge.index == f.last
	if direction < 0 {
		ignored, next, atEnd = [4]int{-1, -1, 0b110000, 0b111100}[place], edge.index-1, edge.index == f.first
	}
	if ignored < 0 || next < 0 || next > len(f.text) {
		return edge
	}
	s.aligner.ignoredBits = ignored
	if wider, seam := s.aligner.extend(edge, direction, next); atEnd || seam == 0 {
		return wider
	}
	return edge
}
