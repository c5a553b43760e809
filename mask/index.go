package mask

import (
	"bytes"
	"math/bits"
	"sync"
)

// An index holds the compiled values.
type index struct {
	forms []form
	// names are those of the markers that are never matched again.
	names map[string]bool
	tiers []*tier
	// blind lists the forms that project to nothing, and are looked for byte by byte.
	blind []int
	// tails is built when a stream first needs it.
	tails func() *tailFilter
}

// A tier finds outlines of similar length. Any match shows stride consecutive
// grams that are all in the set, so looking up one gram in stride misses none.
// One of those grams is an anchor, which says where in which form it lies.
type tier struct {
	gram, stride int
	grams        gramSet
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

// maxShown caps how much of a match a tier relies on, so that two sampled grams fit in sixteen bytes.
const maxShown = 15

// tierOf keeps short values from forcing dense sampling and short grams on all the others.
func tierOf(least int) int {
	switch {
	case least >= 10:
		return 0
	case least >= 6:
		return 1
	}
	return 2
}

func newIndex(values []Value) *index {
	x := &index{forms: formsOf(values), names: make(map[string]bool, len(values))}
	for _, v := range values {
		x.names[v.Name] = true
	}
	outlines := make([]outline, 0, len(x.forms)*5/4)
	for id := range x.forms {
		outlines = appendOutlines(outlines, x.forms, id)
	}
	var members [3][]*outline
	for i := range outlines {
		if o := &outlines[i]; o.least > 0 {
			members[tierOf(o.least)] = append(members[tierOf(o.least)], o)
		} else {
			x.blind = append(x.blind, o.form)
		}
	}
	for _, outlines := range members {
		if len(outlines) > 0 {
			x.tiers = append(x.tiers, newTier(x.forms, outlines))
		}
	}
	x.tails = sync.OnceValue(func() *tailFilter { return newTailFilter(x.forms, outlines) })
	return x
}

func newTier(forms []form, outlines []*outline) *tier {
	least, chars := maxShown, 0
	for _, o := range outlines {
		least = min(least, o.least)
		if chars += len(o.chars); forms[o.form].fragment == 0 {
			chars -= max(0, len(o.chars)-maxShown/2)
		}
	}
	// The shortest gram that stays rare in the stream leaves the longest stride.
	t := &tier{gram: 7}
	switch {
	case chars < 2_000 && least < 10:
		t.gram = 4
	case chars < 40_000 || least < 10:
		t.gram = 5
	case chars < 2_000_000:
		t.gram = 6
	}
	if least < 6 {
		t.gram = min(3, least)
	}
	t.stride = least - t.gram + 1

	blocks := len(outlines)
	for _, o := range outlines {
		if forms[o.form].fragment > 0 {
			_, step, end := t.layOut(o)
			blocks += end / step
		}
	}
	t.grams = newGramSet(t.gram, blocks*t.stride)
	t.buckets = make([]uint32, 1<<bits.Len(uint(2*blocks)))
	t.anchors = make([]anchor, 0, blocks)
	for _, o := range outlines {
		t.add(&forms[o.form], o)
	}
	return t
}

// layOut says where the blocks of stride grams start in an outline whose fragments match: at first, then every step up to end.
// Every stretch of o.least characters must hold stride consecutive grams of them.
func (t *tier) layOut(o *outline) (first, step, end int) {
	shown := t.gram + t.stride - 1
	if slack := o.least - shown; slack >= t.stride {
		return slack, slack + 1, len(o.chars) - shown
	}
	return 0, t.stride, len(o.chars) - t.gram
}

func (t *tier) add(f *form, o *outline) {
	addBlock := func(block int) {
		for at := block; at < block+t.stride && at+t.gram <= len(o.chars); at++ {
			t.grams.add(t.grams.hash(o.chars, at))
		}
	}
	if f.fragment == 0 {
		block := mostVaried(o.chars, t.gram+t.stride-1)
		addBlock(block)
		t.addAnchor(f, o, block+mostVaried(o.chars[block:block+t.gram+t.stride-1], t.gram))
		return
	}
	first, step, end := t.layOut(o)
	for block := first; block <= end; block += step {
		addBlock(block)
		// The last gram is the likeliest to be past a prefix that many values share.
		if last := block + t.stride - 1; last+t.gram <= len(o.chars) {
			t.addAnchor(f, o, last)
		}
	}
}

func (t *tier) addAnchor(f *form, o *outline, at int) {
	hash := t.grams.hash(o.chars, at)
	bucket := t.bucket(hash)
	a := anchor{check: hash, form: uint32(o.form), index: uint32(f.first + o.endOf(at)), next: *bucket}
	// A form that repeats itself needs each repetition's anchors only once.
	for n, tries := a.next, 8; n > 0 && tries > 0 && t.anchors[n-1].form == a.form; n, tries = t.anchors[n-1].next, tries-1 {
		if earlier := t.anchors[n-1]; earlier.check == a.check && earlier.index != a.index && sameContext(f, int(earlier.index), int(a.index)) {
			return
		}
	}
	t.anchors = append(t.anchors, a)
	*bucket = uint32(len(t.anchors))
}

func sameContext(f *form, earlier, later int) bool {
	n := f.fragment
	return earlier >= n && earlier < later && later+n <= len(f.text) && bytes.Equal(f.text[earlier-n:earlier+n], f.text[later-n:later+n])
}

func (t *tier) bucket(hash uint32) *uint32 {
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

func change(a, b byte) int { return int(min(a^b, 1) + 2*min((a^b)>>5, 1)) }
