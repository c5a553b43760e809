package mask

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"sort"
)

// A dump shows bytes as numbers or in cells: xxd, od, hexdump, curl --trace, a list in some language.
// It is not searched as it stands. Its rows are decoded, the bytes are searched like any
// other text, and each match is carried back to the cells and the characters that show it.

const (
	// leadIn is how far before a sign a dump may begin, and maxLeadIn how far its line may.
	leadIn    = 96
	maxLeadIn = Lookbehind
	// maxDeadLines is how many lines without a row end a dump. od can put another format in between.
	maxDeadLines = 2
	// maxDecoded bounds the bytes that are searched at once. The last dumpOverlap are searched again with the next.
	maxDecoded  = 64 << 10
	dumpOverlap = maxWhole + 1<<10
)

// A decoding is the bytes that a dump shows, if it is read in one notation.
type decoding struct {
	bytes []byte
	cells []cell
}

func (d *decoding) truncate(length int) { d.bytes, d.cells = d.bytes[:length], d.cells[:length] }

// stretchAround returns how many bytes there are from start to end and in the same list round them, up to minStrong.
// A few numbers alone are no dump.
func (d *decoding) stretchAround(start, end int) int {
	isShown := func(i int) bool { return 0 <= i && i < len(d.cells) && d.cells[i].number.start < d.cells[i].number.end }
	for end-start < minStrong && isShown(start-1) {
		start--
	}
	for end-start < minStrong && isShown(end) {
		end++
	}
	return end - start
}

// A cell is where a dump shows one byte.
type cell struct {
	// number is its digits, and char its place in the column of text, if there is one.
	number, char span
	// row is where its row starts.
	row int
	// offset says that the row is labelled with an offset.
	offset bool
}

// A dumpReader finds and decodes the dumps in a text.
type dumpReader struct {
	text []byte
	// index, unless nil, spares the reader the lists that hold nothing of it.
	index *index
	// The text has been looked through for signs up to sampled, and decoded up to read.
	sampled, read int

	decodings [len(notations) + 1]decoding
	row       row
	skimmer   skimmer
	// column is where, in its line, the first cell of the last row lies. It is empty after a line with none.
	column span
	// cellLayout is that of the last row of characters.
	cellLayout cellLayout
	// open says that the last dump runs to the end of the text, and unfinished where a row starts that does.
	open       bool
	unfinished int
}

func (d *dumpReader) begin(text []byte, from int, x *index) {
	d.index = x
	d.text, d.sampled, d.read, d.open, d.unfinished = text, from, 0, false, len(text)
}

// dumps yields each decoding of each dump that shows a sign in text[:to] and has not been read yet.
// coloured says that there are colour codes in it. The decodings of the last dump are left as they are.
func (d *dumpReader) dumps(to int, coloured bool) iter.Seq[*decoding] {
	return func(yield func(*decoding) bool) {
		for !d.open {
			sign := d.firstSign(to, coloured)
			// A row at the very end may be too short to have shown a sign.
			if none := sign == to; none && to < len(d.text) || !d.readDump(min(sign, len(d.text)), yield) {
				return
			}
		}
	}
}

// readDump reads the lines round a sign for as long as they have rows. It reports whether yield asked for more.
func (d *dumpReader) readDump(sign int, yield func(*decoding) bool) bool {
	at := max(d.read, d.startBefore(sign))
	d.keepLast(0)
	d.column = span{}
	for dead := 0; at < len(d.text) && (dead < maxDeadLines || at <= sign); {
		var hasRow bool
		if at, hasRow = d.readLine(at); hasRow {
			dead = 0
		} else {
			dead, d.column = dead+1, span{}
		}
		if d.full() && !d.flush(yield) {
			return false
		}
	}
	d.read, d.sampled, d.open = at, max(d.sampled, at), at >= len(d.text)
	return d.yieldEach(yield)
}

// startBefore returns the start of a line early enough for any dump with a sign at an offset.
func (d *dumpReader) startBefore(sign int) int {
	earliest, latest := max(0, sign-maxLeadIn), max(0, sign-leadIn)
	return earliest + bytes.LastIndexByte(d.text[earliest:latest], '\n') + 1
}

func (d *dumpReader) full() bool {
	return slices.ContainsFunc(d.decodings[:], func(one decoding) bool { return len(one.bytes) > maxDecoded })
}

func (d *dumpReader) flush(yield func(*decoding) bool) bool {
	defer d.keepLast(dumpOverlap)
	return d.yieldEach(yield)
}

func (d *dumpReader) yieldEach(yield func(*decoding) bool) bool {
	for i := range d.decodings {
		if one := &d.decodings[i]; len(one.bytes) >= minStrong && !yield(one) {
			return false
		}
	}
	return true
}

func (d *dumpReader) keepLast(n int) {
	for i := range d.decodings {
		one := &d.decodings[i]
		gone := max(0, len(one.bytes)-n)
		one.bytes, one.cells = slices.Delete(one.bytes, 0, gone), slices.Delete(one.cells, 0, gone)
	}
}

// findInDumps adds the matches in what the dumps decode to that show a sign in text[:to].
func (s *search) findInDumps(to int, coloured bool) {
	for decoded := range s.dump.dumps(to, coloured) {
		s.findInDecoded(decoded)
	}
}

func (s *search) findInDecoded(decoded *decoding) {
	inner := s.searchOf(decoded.bytes)
	defer inner.release()
	for _, h := range inner.hits {
		cells, before := decoded.cells[h.Start:h.End], len(s.inDumps)
		if !cells[0].offset && decoded.stretchAround(h.Start, h.End) < minStrong {
			continue
		}
		s.addCells(h, cells, func(c cell) span { return c.number })
		s.addCells(h, cells, func(c cell) span { return c.char })
		if len(s.inDumps) == before {
			continue
		}
		extent := span{cells[0].row, slices.MaxFunc(s.inDumps[before:], byEnd).End}
		if s.groups = append(s.groups, extent); cells[0].offset {
			s.labelled = append(s.labelled, Match{Start: extent.start, End: extent.end})
		}
	}
	for _, group := range inner.groups {
		s.groups = append(s.groups, span{decoded.cells[group.start].row, decoded.cells[group.end-1].number.end})
	}
}

func byEnd(a, b hit) int { return a.End - b.End }

// takeInDumps adds the hits in dumps to the others. Those of the others that lie in rows with offsets, and add
// next to nothing, are dropped: they saw the rows as plain hex or text, and ran on into an offset or the other column.
func (s *search) takeInDumps() {
	const maxAdded = 3
	if len(s.inDumps) == 0 {
		return
	}
	labelled, cells := Merge(s.labelled), merge(nil, s.inDumps)
	s.hits = slices.DeleteFunc(s.hits, func(h hit) bool {
		at, added := h.Start, 0
		for _, shown := range overlapping(cells, h.Match) {
			at, added = shown.End, added+keptCount(s.text[at:max(at, shown.Start)])
		}
		added += keptCount(s.text[min(at, h.End):h.End])
		return added <= maxAdded && len(overlapping(labelled, h.Match)) > 0
	})
	s.hits = append(s.hits, s.inDumps...)
}

// overlapping returns those of some matches, in order and apart, that overlap another.
func overlapping(matches []Match, other Match) []Match {
	first := sort.Search(len(matches), func(i int) bool { return matches[i].End > other.Start })
	last := sort.Search(len(matches), func(i int) bool { return matches[i].Start >= other.End })
	return matches[first:max(first, last)]
}

// searchOf returns a search that has been run on what a dump decodes to. The caller releases it.
func (s *search) searchOf(decoded []byte) *search {
	inner := newSearch(s.matcher, s.index)
	inner.inDump = true
	inner.run(decoded, 0)
	return inner
}

// addCells adds a hit like h for each stretch of one column that shows cells, with only separators between them.
func (s *search) addCells(h hit, cells []cell, column func(cell) span) {
	shown := make([]span, 0, len(cells))
	for _, c := range cells {
		if at := column(c); at.start < at.end {
			shown = append(shown, at)
		}
	}
	// The bytes of a little-endian word are shown backwards.
	slices.SortFunc(shown, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for i := 0; i < len(shown); {
		h.Start, h.End = shown[i].start, shown[i].end
		for i++; i < len(shown) && s.dump.onlySeparators(h.End, shown[i].start); i++ {
			h.End = shown[i].end
		}
		s.inDumps = append(s.inDumps, h)
	}
}

// heldInDump returns where the first row starts that must wait for more of a dump, or the length of the text.
// held says the same of decoded bytes. While the stream flows, an unfinished row waits whatever it holds.
func (s *search) heldInDump(quiet bool, held func(inner *search, from int) int) int {
	d, first := &s.dump, len(s.text)
	if !d.open {
		return first
	}
	if !quiet {
		first = d.unfinished
	}
	for i := range d.decodings {
		one := &d.decodings[i]
		n := len(one.cells)
		// A number that the end of the text may have cut short says nothing yet.
		for n > 0 && (one.cells[n-1].row >= first || one.cells[n-1].number.end == len(s.text)) {
			n--
		}
		if n == 0 {
			continue
		}
		start := max(0, n-dumpOverlap)
		inner := s.searchOf(one.bytes[start:n])
		if at := start + held(inner, 0); at < n {
			first = min(first, one.cells[at].row)
		}
		inner.release()
	}
	return first
}
