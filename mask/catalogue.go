package mask

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Compiling every value costs far more than searching a short text. So where there are many,
// a short text gets an index of only those parts that it may hold, until that has cost as much.
const (
	// costlySize is the size of values, in all, from which that is worth it.
	costlySize = 2 << 10
	// The costs of a shortlist and of compiling, against that of looking through a byte of the values.
	textByteCost = 100
	compileCost  = 100
	// maxShortlisted bounds the text, and so the memory that its grams take.
	maxShortlisted = 256 << 10
	// maxBesideCut is the longest text in which the stubs are most of the work.
	maxBesideCut = 1 << 10
	// maxRecurring is the longest text whose shortlist is kept, since a document's keys come again and again.
	maxRecurring = 32
)

// A catalogue holds values, and what has been worked out about them so far.
type catalogue struct {
	size    int
	parts   func() []namedPart
	needles func() []needle
	// names are those of the markers that are never matched again.
	names func() map[string]bool

	compile sync.Once
	whole   atomic.Pointer[index]
	spent   atomic.Int64
	// recurring has the shortlists of very short texts. What may be spent bounds their number.
	recurring sync.Map
}

func newCatalogue(values []Value) *catalogue {
	c := &catalogue{parts: sync.OnceValue(func() []namedPart { return allParts(values) })}
	c.needles = sync.OnceValue(func() []needle { return needlesOf(c.parts()) })
	c.names = sync.OnceValue(func() map[string]bool {
		names := make(map[string]bool, len(values))
		for _, v := range values {
			names[v.Name] = true
		}
		return names
	})
	for _, v := range values {
		c.size += len(v.Data)
	}
	return c
}

func (c *catalogue) costly() bool { return c.size >= costlySize }

func (c *catalogue) compiled() bool { return c.whole.Load() != nil }

// sparesCompiling reports whether a stream that ended at this length could do with a shortlist.
func (c *catalogue) sparesCompiling(length int) bool {
	return c.costly() && !c.compiled() && length < max(minBlock, min(c.size/2, maxShortlisted))
}

// wholeIndex returns the index of all values.
func (c *catalogue) wholeIndex(forStream bool) *index {
	c.compile.Do(func() {
		forms := formsOf(c.parts())
		if c.size >= minVast {
			runtime.GC() // reading so much left garbage, whose room the index can have
		}
		c.whole.Store(newIndex(forms, forStream && c.costly()))
		c.recurring.Clear()
	})
	return c.whole.Load()
}

// indexFor returns an index that finds all there is in a whole text, or with cut in one that was cut short.
func (c *catalogue) indexFor(text []byte, cut Cut) *index {
	// Stubs are looked for in every form, so for those a shortlist is quicker even than an index at hand.
	isStubSearch := cut != uncut && c.costly() && len(text) <= maxBesideCut
	if isStubSearch {
		return c.shortlisted(text, cut)
	}
	mayRecur := len(text) <= maxRecurring && c.costly() && !c.compiled()
	if mayRecur {
		if kept, ok := c.recurring.Load(string(text)); ok {
			return kept.(*index)
		}
	}
	if !c.worthAShortlist(text) {
		return c.wholeIndex(false)
	}
	x := c.shortlisted(text, cut)
	if mayRecur {
		c.recurring.Store(string(text), x)
	}
	return x
}

func (c *catalogue) worthAShortlist(text []byte) bool {
	if c.compiled() || !c.costly() || len(text) > maxShortlisted {
		return false
	}
	return c.spent.Add(int64(c.size+textByteCost*len(text))) < int64(compileCost*c.size)
}

// shortlisted returns an index of the parts that text may hold.
func (c *catalogue) shortlisted(text []byte, cut Cut) *index {
	var likely, stubbed []namedPart
	grams, parts := gramsOf(text), c.parts()
	grams.addEdges(text, cut)
	for i, n := range c.needles() {
		if grams.mayHold(n) {
			likely = append(likely, parts[i])
			c.spent.Add(int64(compileCost * len(parts[i].data) / 4))
		} else if cut != uncut && grams.mayHoldStub(n, parts[i].part, cut) {
			stubbed = append(stubbed, parts[i])
		}
	}
	x := newIndex(formsOf(likely), false)
	x.forms = append(x.forms, formsOf(stubbed)...) // stubs are looked for in the forms themselves
	return x
}

// inBatches calls do for each run of size numbers below n, on several cores.
func inBatches(n, size int, do func(from, to int)) {
	var taken atomic.Int64
	work := func() {
		for {
			from := int(taken.Add(int64(size))) - size
			if from >= n {
				return
			}
			do(from, min(from+size, n))
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders, (n+size-1)/size) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
