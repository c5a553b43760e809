package mask

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

// A dump shows bytes as numbers or in cells: xxd, od, hexdump, curl --trace, a list in some language.
// It is not searched as it stands. Its rows are decoded, the bytes are searched like any
// other text, and each match is carried back to the cells and the characters that show it.

const (
	// signStride is how far apart the text is sampled for signs of a dump. The shortest list that
	// can hold a match has eight bytes of digits and separators at some multiple of it.
	signStride = 10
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
	// signs are offsets, in order, near which there may be a dump. Those before sampled have been noted.
	signs   []int
	sampled int

	decodings [len(notations) + 1]decoding
	row       row
	// column is where, in its line, the first cell of the last row lies. It is empty after a line with none.
	column span
	// open says that the last dump runs to the end of the text, and unfinished where a row starts that does.
	open       bool
	unfinished int
}

func (d *dumpReader) begin(text []byte) {
	d.text, d.signs, d.sampled, d.open, d.unfinished = text, d.signs[:0], 0, false, len(text)
}

// noteSigns looks for signs of dumps in text[from:to], which has escapes in the given stretches.
func (d *dumpReader) noteSigns(from, to int, escaped []escapes) {
	at := max(from, d.sampled)
	for to = min(to, len(d.text)-8); at < to; at += signStride {
		if at = nextSign(d.text, at, to); at >= to {
			break
		}
		end, likely := d.confirmSign(at)
		if likely {
			d.signs = append(d.signs, at, max(at, end-1))
		}
		at = max(at, end-signStride)
	}
	d.sampled = at
	// On a terminal, xxd colours each byte.
	for _, e := range escaped {
		for at := max(0, e.start-len(colouredRow)); ; at++ {
			skipped := bytes.Index(d.text[at:e.end], []byte(colouredRow))
			if at += skipped; skipped < 0 {
				break
			}
			d.signs = append(d.signs, at)
		}
	}
}

const colouredRow = "0: \x1b["

// everyByte times a byte has that byte eight times.
const everyByte = 0x0101010101010101

// nextSign returns the first offset from at, signStride apart, whose eight bytes could lie in a dump, or one past to.
func nextSign(text []byte, at, to int) int {
	for ; at < to; at += signStride {
		if word := binary.LittleEndian.Uint64(text[at:]); looksNumeric(word) || looksSpacedOut(word) {
			break
		}
	}
	return at
}

// looksNumeric reports whether eight bytes have a digit, and no letter from h to w. It takes a few signs for digits.
func looksNumeric(word uint64) bool {
	middleLetters := word >> 6 & (word>>3 ^ word>>4)
	digitLike := word >> 4 & (word >> 5) &^ (word >> 6)
	return (middleLetters|word>>7)&everyByte == 0 && digitLike&everyByte != 0
}

// looksSpacedOut reports whether eight bytes are two characters with three spaces before each, as in od -c.
func looksSpacedOut(word uint64) bool {
	const low, high = 0x7f * everyByte, 0x80 * everyByte
	other := word ^ ' '*everyByte
	other = (other&low + low | other) & high
	half := uint32(other)
	return half == uint32(other>>32) && half != 0 && half&(half-1) == 0
}

// inList is what rows and lists of numbers are made of.
var inList = byteSet{hexDigits[0] | breakBits | 1<<' ' | 1<<'\t' | 1<<',' | 1<<'-', hexDigits[1] | 1<<('x'-64)}

// confirmSign looks round a sign for several numbers, or an offset before one. It also returns how far it looked.
func (d *dumpReader) confirmSign(sign int) (end int, likely bool) {
	const around = 64
	text := d.text
	if looksSpacedOut(binary.LittleEndian.Uint64(text[sign:])) {
		next := sign+12 <= len(text) && looksSpacedOut(binary.LittleEndian.Uint64(text[sign+4:]))
		return sign, next || sign >= 4 && looksSpacedOut(binary.LittleEndian.Uint64(text[sign-4:]))
	}
	if !consistsOf(text[sign:sign+8], inList) {
		return sign, false
	}
	start := sign
	for start > max(0, sign-around) && inList.has(text[start-1]) {
		start--
	}
	numbers, digits, width := 0, 0, 0
	for end = start; end < min(len(text), sign+around) && inList.has(text[end]); end++ {
		if c := text[end]; c > '-' {
			width++
			continue
		} else if width > 0 && width <= maxWordDigits && (c != '-' || width == 2) {
			numbers, digits = numbers+1, digits+width
		}
		width = 0
	}
	several := numbers >= minCells || numbers >= 2 && digits >= maxWordDigits
	return end, several || start < len(text) && d.followsOffset(start+1)
}

// dumps yields each decoding of each dump. After it, the decodings of the last are left as they are.
func (d *dumpReader) dumps() iter.Seq[*decoding] {
	return func(yield func(*decoding) bool) {
		slices.Sort(d.signs)
		at := 0
		// A row at the very end may be too short to have shown a sign.
		for _, sign := range append(d.signs, len(d.text)) {
			if sign < at || d.open {
				continue
			}
			at = max(at, d.startBefore(sign))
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
					return
				}
			}
			d.open = at >= len(d.text)
			if !d.yieldEach(yield) {
				return
			}
		}
	}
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

// findInDumps adds the matches in what the text's dumps decode to.
func (s *search) findInDumps() {
	var labelled []Match
	direct := len(s.hits)
	for decoded := range s.dump.dumps() {
		inner := s.searchOf(decoded.bytes)
		for _, h := range inner.hits {
			cells, before := decoded.cells[h.Start:h.End], len(s.hits)
			s.addCells(h, cells, func(c cell) span { return c.number })
			s.addCells(h, cells, func(c cell) span { return c.char })
			s.groups = append(s.groups, span{cells[0].row, slices.MaxFunc(s.hits[before:], byEnd).End})
			for _, added := range s.hits[before:] {
				if cells[0].offset {
					labelled = append(labelled, added.Match)
				}
			}
		}
		for _, group := range inner.groups {
			s.groups = append(s.groups, span{decoded.cells[group.start].row, decoded.cells[group.end-1].number.end})
		}
		inner.release()
	}
	if len(labelled) > 0 {
		s.dropWithin(direct, Merge(labelled))
	}
}

func byEnd(a, b hit) int { return a.End - b.End }

// dropWithin drops those of the first n hits that add next to nothing to the matches in a dump's rows.
// They saw the rows as plain hex or text, and may have run on into the last digits of an offset.
func (s *search) dropWithin(n int, inRows []Match) {
	const maxAdded = 3
	kept := slices.DeleteFunc(s.hits[:n], func(h hit) bool {
		i, _ := slices.BinarySearchFunc(inRows, h.Start+1, func(m Match, at int) int { return m.End - at })
		at, added := h.Start, 0
		for ; i < len(inRows) && inRows[i].Start < h.End; i++ {
			added += keptCount(s.text[at:max(at, inRows[i].Start)])
			at = inRows[i].End
		}
		return at > h.Start && added+keptCount(s.text[min(at, h.End):h.End]) <= maxAdded
	})
	s.hits = append(kept, s.hits[n:]...)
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
		s.hits = append(s.hits, h)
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
