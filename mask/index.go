package mask

import (
	"encoding/binary"
	"slices"
	"sync"
)

// An index holds compiled forms.
type index struct {
	forms []form
	// long finds nearly everything, from one gram in six to eleven. short finds what may show
	// only a few characters together: passwords, pieces, and the rows of a wrapped token.
	long, short tier
	// vast takes megabytes of random text off the long tier. It holds a gram in eight, and so must look up every one.
	vast tier
	// blind lists the forms that project to almost nothing, and are looked for byte by byte.
	blind []int
	// tails is built when a stream first needs it.
	tails func() *tailFilter
}

const (
	// maxShown is how much of a match the long tier relies on: a fragment, but for a character that a
	// backslash may hide. With a key among the values it is minShown, as base64 has bytes that are dropped.
	maxShown = minFragment - 1
	minShown = 12
	// shortShown is how much the short tier relies on, and stemShown how much where it holds stems.
	shortStride = 2
	shortShown  = exactLength + shortStride - 1
	stemShown   = exactLength
	// minVast is how much large random text it takes to be worth a slower search.
	minVast  = 1 << 20
	vastGram = 7
	// sampleLength is how many bytes are indexed in each stretch of a form that is not spelled out.
	sampleLength = 15
)

// newIndex compiles forms. With forStream it builds their tail filter at the same time, on another core.
func newIndex(forms []form, forStream bool) *index {
	x := &index{forms: forms, tails: sync.OnceValue(func() *tailFilter { return newTailFilter(forms) })}
	if forStream {
		go x.tails()
	}
	x.makeTiers()
	b := indexer{index: x}
	for id := range forms {
		if f := &forms[id]; f.whole != nil {
			b.addSamples(id, f)
		} else {
			b.addForm(id, f)
		}
	}
	x.long.link(forms)
	x.short.link(forms)
	x.vast.link(forms)
	return x
}

func (x *index) tiers() [3]*tier { return [...]*tier{&x.long, &x.vast, &x.short} }

// form returns the complete form with a number.
func (x *index) form(id int) *form {
	if whole := x.forms[id].whole; whole != nil {
		return whole()
	}
	return &x.forms[id]
}

// makeTiers sizes the tiers for what the forms will add, more or less.
func (x *index) makeTiers() {
	const blockGrams = 8
	shown, longGrams, shortGrams, stems := maxShown, 0, 0, 0
	x.makeVastTier()
	for id := range x.forms {
		f := &x.forms[id]
		if !f.small && f.fragment > 0 {
			shown = minShown
		}
		switch window := f.window(); {
		case f.whole != nil:
			longGrams += blockGrams * len(f.data) / f.sampleStep()
		case x.isVast(f):
		case window > 0:
			longGrams += len(f.text) * blockGrams / max(blockGrams, window-maxShown)
		default:
			longGrams += blockGrams
		}
		if f.seed == shortShown {
			shortGrams += len(f.text)
		} else if f.encoding == asIs && f.fragment > 0 && !x.isVast(f) {
			shortGrams += len(f.text) / 64
		}
		if f.seed == shortShown && len(f.text) <= 2*stemShown {
			stems += 2
		}
	}
	// The shortest gram that stays rare in the stream leaves the longest stride.
	gram := 7
	switch {
	case longGrams < 200_000:
		gram = 5
	case longGrams < 10_000_000:
		gram = 6
	}
	x.long = tier{stride: shown - gram + 1, grams: newRunSet(gram, longGrams)}
	x.long.anchors = make([]anchor, 0, longGrams/x.long.stride+len(x.forms))
	x.short = tier{stride: shortStride, grams: newExactSet(shortGrams, stems)}
}

func (x *index) makeVastTier() {
	size := 0
	for id := range x.forms {
		if f := &x.forms[id]; f.isLargeAndRandom() {
			size += len(f.text)
		}
	}
	if size >= minVast {
		grams := size / (minFragment - 1 - vastGram)
		x.vast = tier{stride: 1, grams: newGramSet(vastGram, grams), anchors: make([]anchor, 0, grams)}
	}
}

func (f *form) isLargeAndRandom() bool {
	return f.large && f.encoding == asIs && f.fragment <= minFragment
}

func (x *index) isVast(f *form) bool { return x.vast.stride > 0 && f.isLargeAndRandom() }

// window returns how many consecutive characters of f the long tier must find, or 0 for all.
func (f *form) window() int {
	if f.seed > shortShown && f.seed < f.last-f.first {
		return f.seed
	}
	return f.fragment
}

// sampleStep returns how many bytes apart the samples of f may be, so that each fragment holds one.
func (f *form) sampleStep() int {
	const partlyShown = 2 // a byte at each end
	fragment := f.fragment * spellingPeriod / f.offsetOf(spellingPeriod)
	step := (fragment - sampleLength - partlyShown) / spellingPeriod * spellingPeriod
	if f.twice && !f.large {
		return 2 * step // one line in two will do, as widenTwice finds the others
	}
	return step
}

// An indexer adds forms to an index.
type indexer struct {
	*index
	outliner
	recased []byte
	scratch []byte
}

func (b *indexer) addForm(id int, f *form) {
	for o := range b.outlines(f) {
		placed := placing{o, id, f.first}
		switch {
		case len(o.chars)-o.firstSure() < stemShown:
			if !slices.Contains(b.blind, id) {
				b.blind = append(b.blind, id)
			}
		case f.seed == shortShown:
			b.addRows(f, placed)
			if f.anyCase() {
				b.addLong(f, placed)
			}
		default:
			b.addLong(f, placed)
		}
		if f.pieces {
			b.addPiece(placed, span{o.charsBefore(f.prefix), o.charsBefore(f.prefix + minWordPiece)})
			b.addPiece(placed, span{o.charsBefore(f.last - minWordPiece), len(o.chars)})
		}
	}
}

// addRows adds every few characters of a small secret, so that it is found however it is cut into rows.
func (b *indexer) addRows(f *form, o placing) {
	length := len(o.chars)
	b.short.addEvery(o, span{o.charsBefore(f.prefix), length}, shortShown)
	if length <= 2*stemShown {
		b.addStems(o, 0)
		b.addStems(o, length-stemShown)
	}
}

func (b *indexer) addPiece(o placing, chars span) {
	switch length := chars.end - chars.start; {
	case length >= shortShown:
		// The last characters, in case a backslash hides the first.
		b.short.addBlock(o, span{chars.end - shortShown, chars.end})
	case length == stemShown:
		b.addStems(o, chars.start)
	}
}

// addStems makes sure that the stemShown characters at an offset are found, whatever follows them.
func (b *indexer) addStems(o placing, at int) {
	b.short.addGrams(o, span{at, at + stemShown})
	b.short.grams.addStem(o.chars, at+1)
	b.short.addAnchor(o, at)
}

// addLong adds an outline to the long tier, and to the short one whatever is too sparse for that.
func (b *indexer) addLong(f *form, o placing) {
	all, window := span{o.firstSure(), len(o.chars)}, f.window()
	switch length := all.end - all.start; {
	case b.isVast(f):
		b.vast.addFewest(o, window)
	case window > 0:
		least := o.measure(window, b.long.shown(), func(sparse span) {
			b.inEachCase(f, o, sparse, func(o placing) { b.short.addEvery(o, sparse, shortShown) })
		})
		b.long.addEvery(o, span{0, len(o.chars)}, least)
	case length >= b.long.shown():
		b.long.addBlock(o, all)
	case length >= shortShown:
		b.inEachCase(f, o, all, func(o placing) { b.short.addBlock(o, all) })
	case length == stemShown:
		b.addStems(o, all.start)
	}
}

// inEachCase calls add with o, and if its case may change with chars in lower and in upper case:
// the short tier compares exactly.
func (b *indexer) inEachCase(f *form, o placing, chars span, add func(placing)) {
	add(o)
	if !f.anyCase() && f.encoding != inHex {
		return
	}
	stretch := o.chars[chars.start:chars.end]
	b.recased = append(b.recased[:0], stretch...)
	for _, other := range []*byteSet{&uppers, &lowers} {
		for i, c := range stretch {
			if other.has(c) {
				stretch[i] = c ^ caseBit
			}
		}
		add(o)
	}
	copy(stretch, b.recased)
}

// addSamples adds a form that is not spelled out, by a few bytes from each stretch of a fragment's length.
func (b *indexer) addSamples(id int, f *form) {
	step := f.sampleStep()
	// lastAt holds where a sample with each hash was, since data that repeats needs its samples only once.
	var lastAt [256]int
	room := func(n int) []byte {
		b.scratch = slices.Grow(b.scratch, n+gramPadding)
		start := len(b.scratch)
		b.scratch = b.scratch[:start+n]
		return b.scratch[start:start]
	}
	for at := 0; at+sampleLength <= len(f.data); at += step {
		data := f.data[at : at+sampleLength]
		earlier := &lastAt[foldedHash(binary.LittleEndian.Uint64(data), hashMultiplier<<32|1)>>24]
		if sameContext(f.data, *earlier, at, 2*step) {
			continue
		}
		*earlier = at
		b.scratch = b.scratch[:0]
		sample := f.spelled(data, room)
		sample.fragment, sample.seed = 0, 0
		for o := range b.outlines(&sample) {
			placed := placing{o, id, f.offsetOf(at) + sample.first}
			if shown := b.long.shown(); len(o.chars) > shown && !f.large {
				// Of a random part any block is as good as the most varied.
				b.long.addEvery(placed, span{1, 1 + shown}, shown)
			} else {
				b.addLong(&sample, placed)
			}
		}
	}
}
