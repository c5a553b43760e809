package mask

import "bytes"

// JSON has no arrays of bytes, so JavaScript writes a Uint8Array as an object: {"0":103,"1":104}.
// That is a list with an index before each number. Indexes are left readable, as offsets are.

// maxIndex is the widest index, with its quotes, its colon and a space.
const maxIndex = len(`\"9999999\": `)

// inIndex is what an index is made of, and the sign of the number after it.
var inIndex = byteSet{digitBits | quoteBits | 1<<':' | 1<<' ' | 1<<'-', backslashBit}

// pastIndex returns the end of the index that starts at an offset, or else that offset.
func (d *dumpReader) pastIndex(at int) int {
	if at == len(d.text) || !quoting.has(d.text[at]) {
		return at
	}
	key, rest, found := bytes.Cut(d.text[at:min(len(d.text), at+maxIndex)], []byte(":"))
	if number := bytes.Trim(key, `\"'`); !found || len(number) == 0 || !consistsOf(number, digits) {
		return at
	}
	return at + len(key) + len(":") + int(bitIf(bytes.HasPrefix(rest, []byte(" ")), 1))
}

// indexNear reports whether an index seems to end just before a sign, or within it.
func (d *dumpReader) indexNear(sign int) bool {
	near := d.text[max(0, sign-len(`9\": `)):min(len(d.text), sign+signLength)]
	key, _, found := bytes.Cut(near, []byte(":"))
	number := bytes.TrimRight(key, `\"'`)
	return found && 0 < len(number) && len(number) < len(key) && digits.has(number[len(number)-1])
}

// isCutIndex reports whether text, which ends the input, may be the start of an index.
func isCutIndex(text []byte) bool {
	return len(text) > 0 && len(text) <= maxIndex && quoting.has(text[0]) && consistsOf(text, inIndex)
}

// indexSigns takes a bit for each digit and each colon, and returns one for each digit that may follow an index.
func indexSigns(digits, colons uint64) uint64 {
	afterQuote := colons & (digits<<2 | digits<<3) &^ (digits << 1)
	return digits & (afterQuote<<1 | afterQuote<<2)
}
