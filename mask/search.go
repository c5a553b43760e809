package mask

import (
	"bytes"
	"math"
	"slices"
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
	matcher *Matcher
	text    []byte
	hits    []hit
	// groups are the extents of the matches that are several hits, as across the rows of a dump.
	groups []span
	// widened is the latest match that widenTwice has added.
	widened span
	// open is where the first alignment starts that ran into the end of the text.
	open int

	decoded, raw projection
	runs         runFinder
	detected     []Match
	aligner      aligner
	rows         []alignment
	dump         dumpReader
	// inDumps are the hits in dumps so far, and labelled the extents of those in rows with an offset.
	inDumps  []hit
	labelled []Match
	// inDump says that the text is what a dump, or base64, was decoded to.
	inDump bool
	// recent saves a long match from being verified again at each of its anchors.
	// An entry is of the present text if it has the present round.
	recent [64]verified
	round  int
}

var searches sync.Pool

func newSearch(m *Matcher, x *index) *search {
	s, ok := searches.Get().(*search)
	if !ok {
		s = new(search)
	}
	s.matcher, s.index, s.inDump = m, x, false
	return s
}

func (s *search) release() {
	s.matcher, s.index, s.dump.index = nil, nil, nil
	s.text, s.aligner.text, s.dump.text, s.decoded.text, s.raw.text = nil, nil, nil, nil, nil
	searches.Put(s)
}

// begin forgets what was found in the last text.
func (s *search) begin(text []byte) {
	s.text, s.hits, s.groups, s.open = text, s.hits[:0], s.groups[:0], len(text)
	s.inDumps, s.labelled = s.inDumps[:0], s.labelled[:0]
	s.widened = span{}
	s.round++
	s.aligner.begin(text)
}

// run sets hits to the matches of known values that have enough of themselves in text[from:].
func (s *search) run(text []byte, from int) {
	s.begin(text)
	s.dump.begin(text, from, s.index)
	if len(s.forms) == 0 {
		return
	}
	s.findBlind(from)
	for at := from; at < len(text); {
		end := s.decoded.project(text, at, min(len(text), at+chunkSize), maxDepth)
		s.findIn(&s.decoded)
		s.findUnder(s.decoded.escapes, 0, from)
		s.findUnder(s.decoded.layered, 1, from)
		if !s.inDump {
			s.findInDumps(min(end, len(text)), s.decoded.coloured)
		}
		if end >= len(text) {
			break
		}
		s.decoded.cursor = len(s.decoded.marks)
		// Chunks overlap by what a match is sure to show. Half a chunk is more than its gaps can add up to.
		at = max(at+chunkSize/2, s.decoded.endOf(len(s.decoded.chars)-maxShown-1))
	}
	s.takeInDumps()
}

// findUnder reads stretches with escapes again through fewer layers:
// what looks like an escape may be a value's own bytes, as after "100%".
func (s *search) findUnder(stretches []span, depth, from int) {
	// Under one layer, each character may take several bytes.
	margin := escapeMargin << (2 * depth)
	for _, e := range stretches {
		s.raw.project(s.text, max(from, e.start-margin), min(len(s.text), e.end+margin), depth)
		s.findIn(&s.raw)
	}
}

// findIn tries the anchors in a projection.
func (s *search) findIn(p *projection) {
	for _, t := range s.tiers() {
		s.runs.find(t, p.chars)
		for _, run := range s.runs.found {
			s.tryAnchors(t, p, run)
		}
	}
}

func (s *search) tryAnchors(t *tier, p *projection, run span) {
	// The last alignment has passed the anchors of its form that lie along it, up to an index.
	passed := struct{ form, shift, upTo int }{form: -1}
	for at := run.start; at < run.end; at++ {
		hash := t.grams.hash(p.chars, at)
		for n := *t.bucket(hash); n > 0; n = t.anchors[n-1].next {
			a := &t.anchors[n-1]
			form, index := int(a.form), int(a.index)
			along := form == passed.form && index-at == passed.shift
			if a.check != hash || along && index <= passed.upTo {
				continue
			}
			offset, following := p.source(at)
			passed.form, passed.shift, passed.upTo = form, index-at, s.verify(form, point{offset, index + following})
		}
	}
}

// findBlind tries the forms that have no anchor wherever their first byte is.
func (s *search) findBlind(from int) {
	for _, id := range s.blind {
		f := &s.forms[id]
		for at := from; at < len(s.text); at++ {
			if f.encoding == asWord {
				skipped := bytes.IndexByte(s.text[at:], f.text[0])
				if skipped < 0 {
					break
				}
				at += skipped
			}
			if c := s.text[at]; c == f.text[f.first] {
				s.verify(id, point{at + 1, f.first + 1})
			} else if !introducers.has(c) {
				continue
			} else if u := readUnit(s.text, at, maxDepth); u.ascii() == f.text[f.first] {
				s.verify(id, point{u.end, f.first + 1})
			}
		}
	}
}

// detect adds what d finds to the hits, and returns the offset from which it is undecided.
func (s *search) detect(d Detector, from int, flow Flow) (undecided int) {
	s.detected, undecided = d.Detect(s.detected[:0], s.text, from, flow)
	found := slices.DeleteFunc(s.detected, func(m Match) bool { return m.End > undecided })
	if len(found) == 0 {
		return undecided
	}
	// A value that was caught earlier gives way to a finding. So a text looks the same on its
	// second reading, and a token does not get the name of an older one that starts alike.
	joined := sync.OnceValue(func() []Match { return Merge(found) })
	s.hits = slices.DeleteFunc(s.hits, func(h hit) bool {
		if h.rank == detectedRank || !isCaught(h.Name) {
			return false
		}
		name := nameAt(joined(), h.Start)
		return name != "" && name == nameAt(joined(), h.End-1)
	})
	for _, match := range found {
		s.hits = append(s.hits, hit{match, detectedRank})
	}
	return undecided
}

// nameAt returns the name of the match that holds an offset, or "". The matches are in order, and apart.
func nameAt(matches []Match, offset int) string {
	i, _ := slices.BinarySearchFunc(matches, offset, func(m Match, offset int) int { return m.End - 1 - offset })
	if i < len(matches) && matches[i].Start <= offset {
		return matches[i].Name
	}
	return ""
}
