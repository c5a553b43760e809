package mask

// A piece is too short to be a match, but runs into an end of the text and is
// long enough to be no accident. A quiet stream keeps it back, and a cut text masks it.
const (
	minPieceAtEdge = 4 // bytes, from the start or the end of a secret part
	minPiece       = 8 // bytes, from anywhere in it
)

// piecesAtEnd returns the pieces of text[from:] that more text could continue.
func (s *search) piecesAtEnd(from int) []hit {
	p, end := &s.raw, s.settledEnd(from)
	p.project(s.text[:end], max(from, end-4*maxGap), end, maxDepth)
	return s.piecesThrough(p, len(p.chars)-1, func(a alignment) (open, atEdge bool) {
		return a.openEnd, a.start.index <= a.form.first+a.form.label
	})
}

// piecesAtStart returns the pieces that text before the start could have begun.
func (s *search) piecesAtStart() []hit {
	p := &s.raw
	p.project(s.text, 0, min(len(s.text), maxGap), maxDepth)
	return s.piecesThrough(p, 0, func(a alignment) (open, atEdge bool) {
		return a.openStart, a.end.index == a.form.last
	})
}

// piecesThrough tries character i of a projection at every place in every secret
// form. That is slow beside the index, but happens at most once a silence.
func (s *search) piecesThrough(p *projection, i int, judge func(alignment) (open, atEdge bool)) (pieces []hit) {
	if i < 0 || i >= len(p.chars) {
		return nil
	}
	at, following := p.source(i)
	// Letters and digits on either side must agree too, which rules out nearly every place.
	agrees := func(f *form, index, side int) bool {
		k, n := index+side, i+side
		if k < f.first || k >= f.last || n < 0 || n >= len(p.chars) || !f.plain || !alnums.has(f.text[k]) {
			return true
		}
		return f.text[k]|0x20 == p.chars[n]|0x20
	}
	c := p.chars[i] | 0x20
	for id := range s.forms {
		f := &s.forms[id]
		last := f.last - following
		if f.large && f.encoding != asIs {
			last = min(last, 2*f.fragment)
		}
		for index := f.first; f.secret && index < last; index++ {
			want := f.text[index]
			if want|0x20 != c && (f.encoding != inBase64 || alnums.has(want) || base64Digit(want) != base64Digit(p.chars[i])) {
				continue
			}
			if !agrees(f, index, -1) || !agrees(f, index, 1) {
				continue
			}
			a, _ := s.align(f, point{at, index + 1 + following})
			if open, atEdge := judge(a); open && a.start.at < at && a.isPiece(atEdge) {
				a = s.withBase64Edges(a)
				pieces = append(pieces, hit{Match{a.start.at, a.end.at, f.name}, id})
				break
			}
		}
	}
	return pieces
}

func (a *alignment) isPiece(atEdge bool) bool {
	secret := a.end.index - max(a.start.index, a.form.label)
	return secret >= a.form.encoding.chars(minPiece) || atEdge && secret >= a.form.encoding.chars(minPieceAtEdge)
}
