package mask

import "bytes"

// JSON has no arrays of bytes, so JavaScript writes a Uint8Array as an object: {"0":103,"1":104}.
// That is a list with an index before each number. Indexes are left readable, as offsets are.

// maxIndex is the widest index, with its quotes.
const maxIndex = len(`\"9999999\"`)

// pastIndex returns the end of the index that starts at an offset, with its colon, or else that offset.
// Of one that is cut short, it returns the end of what there is.
func (d *dumpReader) pastIndex(start int) int {
	if start == len(d.text) || !quoting.has(d.text[start]) {
		return start
	}
	at := start
	skip := func(set byteSet) bool {
		from := at
		for at < min(len(d.text), from+maxIndex) && set.has(d.text[at]) {
			at++
		}
		found := at > from
		at = d.pastColours(at)
		return found || at == len(d.text) || d.text[at] == escape
	}
	if !skip(quoting) || !skip(digits) || !skip(quoting) || !skip(byteSet{1 << ':'}) {
		return start
	}
	skip(byteSet{1 << ' '})
	return at
}

// indexNear reports whether an index ends at about a sign, before a number that could be a character.
func (d *dumpReader) indexNear(sign int) bool {
	from := max(0, sign-len(": "))
	colon := bytes.IndexByte(d.text[from:min(len(d.text), sign+signLength)], ':')
	if colon < 0 {
		return false
	}
	start := from + colon
	for start > max(0, from+colon-maxIndex) && (digits.has(d.text[start-1]) || quoting.has(d.text[start-1])) {
		start--
	}
	end := d.pastIndex(start)
	if end == start {
		return false
	}
	n, ok := d.numberAt(end)
	return ok && 1 < n.digits && n.digits <= byteDigits
}

// indexSigns takes a bit for each digit and each colon, and returns one for each digit that may follow an index.
func indexSigns(digits, colons uint64) uint64 {
	// The quote has no backslash, one or three.
	afterQuote := colons & (digits<<2 | digits<<3 | digits<<5) &^ (digits << 1)
	return digits & (afterQuote<<1 | afterQuote<<2)
}
