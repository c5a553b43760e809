package mask

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"sync"
	"unicode/utf8"
)

const (
	// maxSmall is the longest part that is found however narrowly it is wrapped: a password or a token.
	maxSmall = 256
	// maxWhole is the longest part that is held back until all of it has matched.
	// Of a larger one any largeFragment bytes match, which keeps the carry bounded.
	maxWhole      = 8 << 10
	largeFragment = 256
	// largeEncodedFragment, a line of base64 or less, keeps the index of a large part small.
	largeEncodedFragment = 45
	// maxFragments makes both grow with a very large part, which would be slow to index.
	maxFragments = 1 << 10
	// Base64 of base64 has nine alignments, so the fragments of a part that is not small are longer:
	// at least most of an inner line, and as a multiple of what a very large part has in other encodings.
	twiceFragment = base64LineBytes - 3
	twiceShare    = 8
	// minAnyCase is the shortest match that may differ from its value in case.
	minAnyCase = 16
	// minUnguessable is how many bytes of a fragment must follow a vendor's prefix, where guesses could be tried.
	minUnguessable = 12
)

type encoding uint8

const (
	asIs   encoding = iota
	asWord          // as it is, as a whole word, and in no other way
	inBase64
	inHex
)

// A form is one spelling of a part.
type form struct {
	name string
	text []byte
	// text[first:last] depends on the part alone. Base64 may have more
	// characters at each edge, which also depend on what lies next to the part.
	first, last int
	// fragment is how many consecutive characters make a match, or 0 if it takes all.
	fragment int
	// seed is how many characters one row must show for a match to be followed across margins, or 0 if none is.
	seed int
	// label is the length of a readable prefix, such as github_pat_, which is not worth waiting on.
	// prefix also counts the terse ones, such as ghp_: the random part starts there.
	label, prefix int
	// unguessable is the index that a fragment must reach to have minUnguessable bytes past the prefix.
	unguessable int

	encoding encoding
	// phase is how many bytes precede the part in its first group of base64.
	phase uint8
	// twice says that the base64 is of base64, which has innerPhase and, if innerURL, the URL-safe alphabet.
	twice, innerURL bool
	innerPhase      uint8
	// spread says that a byte has been put between each two of the part's: a comma, or in base64 the zero of UTF-16.
	spread bool

	secret bool
	// small and large say that the part has at most maxSmall bytes, or over maxWhole.
	small, large bool
	// short says that the part has too few bytes to match just anywhere.
	short bool
	// pieces says that the start and the end of the random part match alone.
	pieces bool
	// plain says that no byte of text is ambiguous.
	plain bool

	// A long encoded form is spelled out only when the text seems to hold it. Until
	// then text is just its head, data is the part, and whole returns the complete form.
	data  []byte
	whole func() *form
}

// chars returns how many characters always stand wholly for any n consecutive bytes of the part.
func (f *form) chars(n int) int {
	inBase64Chars := func(n int) int { return (8*n - 4) / 6 }
	if f.spread && n > 0 {
		n = 2*n - 1
	}
	switch {
	case f.twice:
		return inBase64Chars(inBase64Chars(n))
	case f.encoding == inBase64:
		return inBase64Chars(n)
	case f.encoding == inHex:
		return 2 * n
	}
	return n
}

// offsetOf returns where the bytes from at on are spelled. at is a multiple of spellingPeriod.
func (f *form) offsetOf(at int) int {
	switch {
	case f.twice:
		return at / 9 * 16
	case f.encoding == inBase64:
		return at / 3 * 4
	}
	return 2 * at
}

// spellingPeriod is how many bytes it takes for every encoding to be back at the start of a group.
const spellingPeriod = 9

// anyCase reports whether a long enough match of f may have had its case changed.
func (f *form) anyCase() bool { return f.encoding == asIs && !f.spread && len(f.text) >= minAnyCase }

// spelled returns f with data spelled in its encoding, in memory from room.
func (f form) spelled(data []byte, room func(n int) []byte) form {
	f.first, f.last = 0, len(data)
	switch f.encoding {
	case asIs, asWord:
		f.text = data
	case inHex:
		f.text, f.last = hex.AppendEncode(room(2*len(data)), data), 2*len(data)
	case inBase64:
		if f.twice {
			inner := base64.RawStdEncoding
			if f.innerURL {
				inner = base64.RawURLEncoding
			}
			data = f.shiftedBase64(inner, int(f.innerPhase), data, room)
		}
		f.text = f.shiftedBase64(base64.RawStdEncoding, int(f.phase), data, room)
	}
	if f.encoding == asIs || f.encoding == asWord {
		f.plain = !containsAny(f.text, ambiguous)
	} else {
		f.plain = bytes.IndexByte(f.text, '+') < 0
	}
	return f
}

// shiftedBase64 encodes data as if phase bytes came before it, and moves first and last to match.
func (f *form) shiftedBase64(alphabet *base64.Encoding, phase int, data []byte, room func(int) []byte) []byte {
	var group [3]byte
	n := copy(group[phase:], data)
	text := alphabet.AppendEncode(room(len(data)*4/3+8), group[:phase+n])
	text = alphabet.AppendEncode(text, data[n:])
	f.first, f.last = (8*(phase+f.first)+5)/6-phase, 8*(phase+f.last)/6-phase
	// Of the characters that the bytes before reach into, only the last has bits of the data.
	return text[phase:]
}

// newRoom returns an empty slice with space for n bytes and a gram's padding.
func newRoom(n int) []byte { return make([]byte, 0, n+gramPadding) }

// A namedPart is a part, and the name of the value that it came from.
type namedPart struct {
	part
	name string
	// weak says that it is a weak value, which was asked for by name.
	weak bool
}

// allParts returns the parts of all values in order of rank: whole values, then what is in them.
func allParts(values []Value) []namedPart {
	each := make([]parts, len(values))
	// Few values are handed out singly, as one may be large. Many go in batches.
	const batches = 64
	inBatches(len(values), 1+len(values)/batches, func(from, to int) {
		for i, v := range values[from:to] {
			if len(v.Data) > maxWhole || !Weak(v.Name, v.Data) {
				each[from+i] = v.soughtParts()
			}
		}
	})
	count := 0
	for _, within := range each {
		count += len(within)
	}

	all := make([]namedPart, 0, count)
	for i, v := range values {
		if len(each[i]) > 0 {
			all = append(all, namedPart{part: each[i][0], name: v.Name})
		} else if Weak(v.Name, v.Data) && v.soughtAsWord() {
			all = append(all, namedPart{part{data: bytes.TrimSpace(v.Data), secret: true}, v.Name, true})
		}
	}
	for i, within := range each {
		for k := 1; k < len(within); k++ {
			all = append(all, namedPart{part: within[k], name: values[i].Name})
		}
	}
	return all
}

type formList struct {
	forms []form
	arena []byte
}

// formsOf returns the forms of parts, in the same order.
func formsOf(all []namedPart) []form {
	const usualForms = 18
	list := formList{forms: make([]form, 0, usualForms*len(all))}
	// seenRandom says of each text that is looked for already whether its fragments are too.
	seenRandom := make(map[[sha256.Size]byte]bool, len(all))
	for _, p := range all {
		if !p.counts() {
			continue
		}
		key := sha256.Sum256(p.data)
		if random, seen := seenRandom[key]; seen && (random || !p.random) {
			continue
		}
		if inEveryWay := !p.weak && p.only == nil; inEveryWay {
			seenRandom[key] = p.random
		}
		list.addPart(p)
	}
	return list.forms
}

func (l *formList) addPart(p namedPart) {
	text := withoutLineBreaks(p.data)
	f := form{name: p.name, secret: p.secret, small: len(p.data) <= maxSmall, large: p.large()}
	f.short = len(text) < minEncoded
	if n := prefixLength(p.data); n > minFragment-minUnguessable && !p.large() {
		f.unguessable = n + minUnguessable // in bytes, until it is added
	}
	hadBreaks := len(text) < len(p.data)
	onlyAsWord := f.short && (hadBreaks || isWorded(text))
	if p.weak || onlyAsWord {
		f.encoding = asWord
		l.add(f, p.data, 0)
		return
	}
	fragment, encodedFragment := p.fragmentLengths()
	if p.wantedIn(asIs) {
		l.addAsIs(f, p.part, text, fragment)
		l.addListed(f, p.data, fragment)
	}
	if p.wantedIn(inHex) {
		f.encoding = inHex
		l.add(f, p.data, encodedFragment)
	}
	if !p.wantedIn(inBase64) {
		return
	}
	f.encoding = inBase64
	l.addBase64(f, p.data, encodedFragment)
	for _, escaped := range escapedSpellings(p.part) {
		l.addBase64(f, escaped, encodedFragment)
	}
	l.addEncodedUTF16(f, p.data, encodedFragment)
	// Of a document, the secrets in it are enough.
	if isDocument := !f.secret && !f.small; !f.short && !isDocument {
		l.addTwice(f, p.data, encodedFragment)
	}
}

// fragmentLengths returns how many consecutive bytes of p make a match, as they are and encoded, or 0 if it takes all.
func (p part) fragmentLengths() (fragment, encoded int) {
	switch share := len(p.data) / maxFragments; {
	case p.large() && p.random:
		return minFragment, max(largeEncodedFragment, share)
	case p.large():
		return max(largeFragment, share), max(largeFragment, share)
	case p.random:
		return minFragment, minFragment
	}
	return 0, 0
}

func (l *formList) addAsIs(f form, p part, text []byte, fragment int) {
	if fragment > 0 && len(text) < len(p.data) {
		fragment-- // one of the bytes may have been a line break
	}
	f.label = labelLength(text)
	f.prefix, f.pieces = max(f.label, tersePrefix(text)), p.random && p.secret
	l.add(f, text, fragment)
	if isASCII(text) {
		return
	}
	for _, spelling := range otherCharsets(text, f.large) {
		l.add(f, spelling, fragment)
	}
	if !f.large {
		f.label, f.prefix, f.pieces = 0, 0, false
		for _, spelling := range inUTF16(text) {
			l.add(f, spelling, 2*fragment)
		}
	}
}

// addListed adds a small secret as a list of its characters, such as ['t', 'o'].
func (l *formList) addListed(f form, data []byte, fragment int) {
	const visible = ^uint64(1<<('!') - 1)
	if f.secret && f.small && consistsOf(data, byteSet{visible &^ (1 << ','), ^uint64(0)}) {
		f.spread = true
		l.add(f, withCommas(data), fragment)
	}
}

// addEncodedUTF16 adds base64 of a secret in UTF-16, as PowerShell's -EncodedCommand has it.
func (l *formList) addEncodedUTF16(f form, data []byte, fragment int) {
	if !f.secret || f.large || !utf8.Valid(data) {
		return
	}
	if fragment > 0 && !f.small {
		fragment = largeEncodedFragment
	}
	if wide := widened(data, binary.LittleEndian); len(wide) >= minEncoded {
		f.spread = true
		l.addBase64(f, wide, fragment)
	}
}

func (l *formList) addBase64(f form, data []byte, fragment int) {
	for f.phase = 0; f.phase < 3; f.phase++ {
		l.add(f, data, fragment)
	}
}

// addTwice adds base64 of base64, as in a Kubernetes Secret that holds a Docker login.
func (l *formList) addTwice(f form, data []byte, fragment int) {
	if fragment > 0 && !f.small {
		fragment = max(twiceFragment, twiceShare*len(data)/maxFragments)
	}
	// Without fragments, no single line of the inner text would match.
	if f.secret && fragment == 0 && len(data) > base64LineBytes {
		l.add(f, wrappedBase64(data), 0)
	}
	f.twice = true
	for f.innerPhase = 0; f.innerPhase < 3; f.innerPhase++ {
		f.innerURL = false
		l.addBase64(f, data, fragment)
		if f.innerURL = true; f.small && alphabetsMayDiffer(data) {
			l.addBase64(f, data, fragment)
		}
	}
}

// add appends f with data as its text, of which any fragment bytes match.
func (l *formList) add(f form, data []byte, fragment int) {
	if fragment > 0 {
		f.fragment = f.chars(fragment)
	}
	f.seed, f.unguessable = f.seedLength(len(data)), f.chars(f.unguessable)
	encoded := f.encoding == inBase64 || f.encoding == inHex
	if encoded && fragment >= largeEncodedFragment && len(data) > 2*fragment {
		unspelled := f
		f = f.spelled(data[:2*fragment], l.room)
		f.data, f.whole = data, sync.OnceValue(func() *form {
			whole := unspelled.spelled(data, newRoom)
			return &whole
		})
	} else if f = f.spelled(data, l.room); f.fragment >= f.last-f.first {
		f.fragment = 0
	}
	l.forms = append(l.forms, f)
}

// seedLength returns the shortest row that the index is made to find, if f spells so many bytes.
func (f *form) seedLength(size int) int {
	switch {
	case f.encoding == asWord:
		return 0
	case !f.small, !f.secret, f.twice, f.spread:
		return f.fragment
	case f.encoding == asIs, f.encoding == inBase64 && f.chars(size) < 2*minFragment:
		return shortShown
	}
	return minFragment
}

// room is newRoom with few allocations.
func (l *formList) room(n int) []byte {
	const chunk = 16 << 10
	if n += gramPadding; len(l.arena) < n {
		l.arena = make([]byte, max(n, chunk))
	}
	room := l.arena[:0:n]
	l.arena = l.arena[n:]
	return room
}
