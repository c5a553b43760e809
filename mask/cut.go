package mask

// A stub is too short to be a match, but runs into an end of the text and is long
// enough to be no accident. A quiet stream keeps it back, and a cut text masks it.
const (
	minStubAtEdge = 4 // bytes, from the start or the end of a secret part
	minStub       = 8 // bytes, from anywhere in it
)

// stubsAtEnd returns the stubs in text[from:] that more text could continue.
func (s *search) stubsAtEnd(from int) []hit {
	p, end := &s.raw, s.settledEnd(from)
	p.project(s.text[:end], max(from, end-4*maxGap), end, maxDepth)
	return s.stubsThrough(p, len(p.chars)-1, func(a alignment) (open, atEdge bool) {
		return a.end.open, a.start.index <= a.form.first+a.form.label
	})
}

// stubsAtStart returns the stubs that text before the start could have begun.
func (s *search) stubsAtStart() []hit {
	p := &s.raw
	p.project(s.text, 0, min(len(s.text), maxGap), maxDepth)
	return s.stubsThrough(p, 0, func(a alignment) (open, atEdge bool) {
		return a.start.open, a.end.index == a.form.last && a.form.whole == nil
	})
}

// stubsThrough tries character i of a projection at every place in every secret
// form. That is slow beside the index, but happens at most once a silence.
func (s *search) stubsThrough(p *projection, i int, judge func(alignment) (open, atEdge bool)) (stubs []hit) {
	if i < 0 || i >= len(p.chars) {
		return nil
	}
	at, following := p.source(i)
	s.aligner.anyCase = false
	for id := range s.forms {
		f := &s.forms[id]
		if !f.secret {
			continue
		}
		for index := f.first; index < f.last-following; index++ {
			if !f.mayBe(index, p.chars[i]) || !f.agreesAround(index, p.chars, i) {
				continue
			}
			a := s.align(f, point{at, index + 1 + following})
			if open, atEdge := judge(a); open && a.start.at < at && a.isStub(atEdge) {
				a = s.withBase64Edges(a)
				stubs = append(stubs, hit{Match{a.start.at, a.end.at, f.name}, id})
				break
			}
		}
	}
	return stubs
}

// mayBe reports whether c could stand for the form's byte at index.
func (f *form) mayBe(index int, c byte) bool {
	want := f.text[index]
	if want|caseBit == c|caseBit {
		return true
	}
	return f.encoding == inBase64 && !alnums.has(want) && base64Digit(want) == base64Digit(c)
}

// agreesAround reports whether the letters and digits next to index are those next to chars[i],
// which rules out nearly every place.
func (f *form) agreesAround(index int, chars []byte, i int) bool {
	for _, side := range [...]int{backward, forward} {
		k, n := index+side, i+side
		inForm, inChars := f.first <= k && k < f.last, 0 <= n && n < len(chars)
		if !inForm || !inChars || !f.plain {
			continue
		}
		if alnums.has(f.text[k]) && !f.mayBe(k, chars[n]) {
			return false
		}
	}
	return true
}

func (a *alignment) isStub(atEdge bool) bool {
	secret := a.end.index - max(a.start.index, a.form.label)
	if atEdge && !a.form.twice {
		return secret >= a.form.chars(minStubAtEdge)
	}
	return secret >= a.form.chars(minStub)
}

// heldInSilence returns the offset, from from on, of the first byte that must wait even though the stream is quiet.
func (s *search) heldInSilence(from int) int {
	held := s.heldInDump(true, (*search).heldInSilence)
	if len(s.text)-s.undecided(from) < minStubAtEdge {
		return held
	}
	for _, stub := range s.stubsAtEnd(from) {
		held = min(held, s.firstUnmasked(stub.Match))
	}
	return held
}

// firstUnmasked returns where the part of a stub begins that no hit covers, or the length of the text.
func (s *search) firstUnmasked(stub Match) int {
	first := stub.Start
	for _, h := range s.hits {
		if h.Start < stub.End && h.End >= stub.End {
			return len(s.text)
		}
		if h.Start <= stub.Start && h.End > first {
			first = h.End
		}
	}
	return first
}
