package mask

import (
	"math"
	"sync"
)

const (
	// chunkSize keeps a projection in the processor's first cache.
	chunkSize = 16 << 10
	// detectedRank puts a detector's finding behind every known value.
	detectedRank = math.MaxInt
)

// A search holds the scratch space for looking through one text at a time.
type search struct {
	*index
	text         []byte
	hits         []hit
	decoded, raw projection
	sampled      []uint32
	detected     []Match
	aligner      aligner
	// recent saves a long match from being verified again at each of its anchors.
	recent [16]alignment
}

var searches sync.Pool

func newSearch(x *index) *search {
	s, ok := searches.Get().(*search)
	if !ok {
		s = new(search)
	}
	s.index = x
	return s
}

func (s *search) release() {
	s.index, s.text, s.aligner.text = nil, nil, nil
	searches.Put(s)
}

// run sets hits to the matches of known values that have enough of themselves in text[from:].
func (s *search) run(text []byte, from int) {
	s.text, s.hits, s.recent = text, s.hits[:0], [len(s.recent)]alignment{}
	s.findBlind(from)
	for at := from; at < len(text) && len(s.tiers) > 0; {
		end := s.decoded.project(text, at, min(len(text), at+chunkSize), maxDepth)
		s.findIn(&s.decoded)
		// What looks like an escape may be a value's own bytes, as after "100%".
		for _, e := range s.decoded.escapes {
			s.raw.project(text, max(from, e.start-escapeMargin), min(len(text), e.end+escapeMargin), 0)
			s.findIn(&s.raw)
		}
		if end >= len(text) {
			return
		}
		s.decoded.cursor = len(s.decoded.marks)
		// Chunks overlap by what a match is sure to show. Half a chunk is more than its gaps can add up to.
		at = max(at+chunkSize/2, s.decoded.endOf(len(s.decoded.chars)-maxShown-1))
	}
}

func (s *search) findIn(p *projection) {
	for _, t := range s.tiers {
		count := len(p.chars) - t.gram + 1
		s.sampled = t.grams.sample(s.sampled[:0], p.chars, count, t.stride)
		has := func(at int) bool { return t.grams.has(t.grams.hash(p.chars, at)) }
		end := 0
		for _, sampled := range s.sampled {
			start := int(sampled)
			if start < end {
				continue
			}
			for end = start + 1; end < count && has(end); {
				end++
			}
			for start > 0 && has(start-1) {
				start--
			}
			// A false hit, or a near match, is seldom stride grams in a row.
			if end-start >= t.stride {
				s.tryAnchors(t, p, start, end)
			}
		}
	}
}

func (s *search) tryAnchors(t *tier, p *projection, start, end int) {
	for at := start; at < end; at++ {
		hash := t.grams.hash(p.chars, at)
		for n := *t.bucket(hash); n > 0; n = t.anchors[n-1].next {
			if a := &t.anchors[n-1]; a.check == hash {
				offset, following := p.source(at)
				s.verify(int(a.form), point{offset, int(a.index) + following})
			}
		}
	}
}

func (s *search) findBlind(from int) {
	for _, id := range s.blind {
		for at := from; at < len(s.text); at++ {
			if u := readUnit(s.text, at, maxDepth); s.text[at] == s.forms[id].text[0] {
				s.verify(id, point{at + 1, 1})
			} else if u.ascii() == s.forms[id].text[0] {
				s.verify(id, point{u.end, 1})
			}
		}
	}
}

// detect adds what d finds to the hits, and returns the offset from which it is undecided.
func (s *search) detect(d Detector, from int, flow Flow) (undecided int) {
	s.detected, undecided = d.Detect(s.detected[:0], s.text, from, flow)
	for _, match := range s.detected {
		if match.End <= undecided {
			s.hits = append(s.hits, hit{match, detectedRank})
		}
	}
	return undecided
}
