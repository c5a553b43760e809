package mask

import (
	"bytes"
	"math/bits"
)

// A tier finds stretches of outlines. Any match shows stride consecutive grams that are all
// in the set, so looking up one gram in stride misses none. One of those grams is an anchor,
// which says where in which form it lies.
type tier struct {
	stride int
	grams  gramSet
	// buckets holds, for each hash, the number of its latest anchor, counted from 1.
	buckets []uint32
	anchors []anchor
}

type anchor struct {
	check uint32 // the gram's hash
	form  uint32
	index uint32 // in the form, just past the gram's first character
	next  uint32
}

// A placing is an outline, and where it lies in which form.
type placing struct {
	*outline
	form, offset int
}

// shown is how many consecutive characters it takes to be found.
func (t *tier) shown() int { return t.grams.length + t.stride - 1 }

// addGrams adds the grams that lie within chars.
func (t *tier) addGrams(o placing, chars span) {
	t.grams.addAll(o.chars[chars.start:chars.end])
}

func (t *tier) addAnchor(o placing, at int) {
	index := o.offset + o.endOf(at)
	t.anchors = append(t.anchors, anchor{check: t.grams.hash(o.chars, at), form: uint32(o.form), index: uint32(index)})
}

// addBlock makes sure that chars are found when all of them show. They are at least t.shown().
func (t *tier) addBlock(o placing, chars span) {
	// In a long text the middle has choice enough.
	const choice = 256
	spare := max(0, chars.end-chars.start-choice) / 2
	chars = span{chars.start + spare, chars.end - spare}
	block := chars.start + mostVaried(o.chars[chars.start:chars.end], t.shown())
	t.addGrams(o, span{block, block + t.shown()})
	t.addAnchor(o, block+mostVaried(o.chars[block:block+t.shown()], t.grams.length))
}

// addEvery makes sure that any least consecutive characters among chars are found.
func (t *tier) addEvery(o placing, chars span, least int) {
	if slack := least - t.shown(); slack >= t.stride {
		for block := chars.start + slack; block+t.shown() <= chars.end; block += slack + 1 {
			t.addGrams(o, span{block, block + t.shown()})
			t.addAnchor(o, block+t.stride-1)
		}
		return
	}
	t.addGrams(o, chars)
	for at := chars.start + t.stride - 1; at+t.grams.length <= chars.end; at += t.stride {
		t.addAnchor(o, at)
	}
}

// addFewest makes sure, in a tier whose stride is one, that any window bytes of the form are found.
// Each anchor is the last gram of the first window that has none yet.
func (t *tier) addFewest(o placing, window int) {
	length, before := t.grams.length, len(t.anchors)
	// The first byte of a window does not count: a backslash may hide it.
	for at, limit := 0, window; at+length <= len(o.chars); at++ {
		at = max(at, o.charsUpTo(limit)-length)
		t.addAnchor(o, at)
		limit = o.endOf(at) - 1 + window
	}
	// With nothing else in the loop, the processor waits for many words at once.
	for _, a := range t.anchors[before:] {
		t.grams.addHash(a.check)
	}
}

// link sorts the anchors into buckets, once all have been added.
func (t *tier) link(forms []form) {
	const roomyAnchors = 1 << 18
	count := len(t.anchors)
	t.buckets = make([]uint32, 1<<bits.Len(uint(max(1, min(2*count, roomyAnchors), count/4))))
	ofEarlierForms := uint32(0)
	for i := range t.anchors {
		a := &t.anchors[i]
		if i > 0 && a.form != t.anchors[i-1].form {
			ofEarlierForms = uint32(i)
		}
		if bucket := t.bucket(a.check); *bucket <= ofEarlierForms || !t.repeats(&forms[a.form], a, *bucket) {
			a.next, *bucket = *bucket, uint32(i+1)
		}
	}
}

// repeats reports whether a adds nothing to the anchors of its form that lead its bucket.
// A form that repeats itself would otherwise be tried at each repetition for each byte of a like text.
func (t *tier) repeats(f *form, a *anchor, next uint32) bool {
	const lookBack, maxAlike = 8, 4
	alike := 0
	for tries := lookBack; tries > 0 && next > 0; tries-- {
		earlier := &t.anchors[next-1]
		if earlier.form != a.form {
			break
		}
		if next = earlier.next; earlier.check != a.check {
			continue
		}
		if alike++; earlier.index == a.index || f.small && alike == maxAlike {
			return true
		}
		if f.fragment > 0 && sameContext(f.text, int(earlier.index), int(a.index), f.fragment) {
			return true
		}
	}
	return false
}

// sameContext reports whether text has the same n bytes on each side of two offsets.
func sameContext(text []byte, earlier, later, n int) bool {
	if min(earlier, later) < n || max(earlier, later)+n > len(text) {
		return false
	}
	return bytes.Equal(text[earlier-n:earlier+n], text[later-n:later+n])
}

// A runFinder finds where a tier's anchors are worth trying, in memory that it uses again.
type runFinder struct {
	sampled []uint32
	found   []span
}

// find sets found to the runs of t's grams in chars that are long enough for a match.
// A false hit, or a near match, is seldom stride grams in a row.
func (r *runFinder) find(t *tier, chars []byte) {
	if r.found = r.found[:0]; len(t.anchors) == 0 {
		return
	}
	count := len(chars) - t.grams.length + 1
	if t.grams.exact {
		count++ // a stem may end where the characters do
	}
	r.sampled = t.grams.sample(r.sampled[:0], chars, count, t.stride)
	var run span
	for _, at := range t.grams.keepRuns(r.sampled, chars, count, t.stride) {
		if int(at) < run.end {
			continue
		}
		if run = t.grams.runAround(chars, int(at), count); run.end-run.start >= t.stride {
			r.found = append(r.found, run)
		}
	}
}

// hasAnchor reports whether one of a run of grams in chars is an anchor.
func (t *tier) hasAnchor(chars []byte, run span) bool {
	for at := run.start; at < run.end; at++ {
		hash := t.grams.hash(chars, at)
		for n := *t.bucket(hash); n > 0; n = t.anchors[n-1].next {
			if t.anchors[n-1].check == hash {
				return true
			}
		}
	}
	return false
}

func (t *tier) bucket(hash uint32) *uint32 {
	hash *= hashMultiplier // its own top bits do not know all of the gram
	return &t.buckets[hash>>(32-bits.TrailingZeros(uint(len(t.buckets))))]
}

// mostVaried returns where the n characters start that are least likely to be in
// other values or in the stream: those that change most between cases and digits.
func mostVaried(chars []byte, n int) int {
	best, bestScore, score := len(chars)-n, -1, 0
	for end := 1; end < len(chars) && n > 1; end++ {
		score += change(chars[end-1], chars[end])
		if start := end + 1 - n; start >= 0 {
			if score >= bestScore {
				best, bestScore = start, score
			}
			score -= change(chars[start], chars[start+1])
		}
	}
	return best
}

// change scores two neighbours: 0 if they are equal, 1 if they are of one sort, and otherwise 3.
func change(a, b byte) int { return int(min(a^b, 1) + 2*min((a^b)>>5, 1)) }
