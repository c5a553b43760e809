package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
)

const (
	// maxWhole is the longest part that is held back until all of it has matched.
	// Of a larger one any largeFragment bytes match, which keeps the carry bounded.
	maxWhole      = 8 << 10
	largeFragment = 256
	// largeEncodedFragment, a line of base64 or less, keeps the index of a large part small.
	largeEncodedFragment = 45
	// maxFragments makes both grow with a very large part, which would be slow to index.
	maxFragments = 1 << 10
)

type encoding uint8

const (
	asIs   encoding = iota
	asWord          // as it is, as a whole word, and in no other way
	inBase64
	inHex
)

// chars returns how many characters always stand wholly for any n consecutive bytes.
func (e encoding) chars(n int) int {
	switch e {
	case inBase64:
		return (8*n - 4) / 6
	case inHex:
		return 2 * n
	}
	return n
}

// A form is one spelling of a part.
type form struct {
	name string
	text []byte
	// text[first:last] depends on the part alone. Base64 may have one more
	// character at each edge, which also depends on what lies next to it.
	first, last int
	// fragment is how many consecutive characters make a match, or 0 if it takes all.
	fragment int
	// label is the length of a readable prefix, such as github_pat_, which is not worth waiting on.
	label    int
	encoding encoding
	// phase is the place of text[0] in its group of four base64 characters.
	phase  uint8
	secret bool
	// large says that it spells a part of over maxWhole bytes, for which the rarest cases are not worth their cost.
	large bool
	// plain says that no byte of text is ambiguous.
	plain bool
}

type formList struct {
	forms []form
	// seen holds how thoroughly each text is looked for already.
	seen  map[string]int
	arena []byte
}

// formsOf returns the forms of all values in order of rank: whole values, then their parts.
func formsOf(values []Value) []form {
	list := formList{forms: make([]form, 0, 10*len(values)), seen: make(map[string]int, 2*len(values))}
	all := make([]parts, len(values))
	for i, v := range values {
		if data := bytes.TrimSpace(v.Data); !Weak(v.Name, v.Data) {
			if all[i] = v.soughtParts(); len(all[i]) > 0 {
				list.addPart(v.Name, all[i][0])
			}
		} else if v.soughtAsWord() {
			list.add(form{name: v.Name, encoding: asWord, secret: true}, data)
		}
	}
	for i, p := range all {
		for k := 1; k < len(p); k++ {
			list.addPart(values[i].Name, p[k])
		}
	}
	return list.forms
}

func (l *formList) addPart(name string, p part) {
	thoroughness := 1
	if p.random {
		thoroughness++
	}
	if l.seen[string(p.data)] >= thoroughness {
		return
	}
	l.seen[string(p.data)] = thoroughness

	f, text := form{name: name, secret: p.secret, large: p.large()}, withoutLineBreaks(p.data)
	if len(text) < minEncoded {
		f.encoding = asWord
		l.add(f, p.data)
		return
	}
	fragment, encodedFragment := p.fragmentLengths()
	if p.wantedIn(inHex) {
		f.encoding, f.fragment = inHex, inHex.chars(encodedFragment)
		l.add(f, hex.AppendEncode(l.room(2*len(p.data)), p.data))
	}
	if p.wantedIn(inBase64) {
		f.encoding, f.fragment = inBase64, inBase64.chars(encodedFragment)
		l.addBase64(f, p.data)
		for _, escaped := range escapedSpellings(p) {
			l.addBase64(f, escaped)
		}
	}
	if p.wantedIn(asIs) {
		f.encoding, f.fragment, f.label = asIs, fragment, labelLength(text)
		if fragment > 0 && len(text) < len(p.data) {
			f.fragment-- // one of the bytes may have been a line break
		}
		l.add(f, text)
		if latin1 := withLatin1(text); latin1 != nil {
			l.add(f, latin1)
		}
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

func (l *formList) addBase64(f form, data []byte) {
	shifted := append(make([]byte, 2, 2+len(data)), data...)
	for before := range 3 {
		// Of the characters that the bytes before reach into, only the last has bits of the data.
		text := base64.RawStdEncoding.AppendEncode(l.room(len(shifted)*4/3+2), shifted[2-before:])[before:]
		f.phase, f.first, f.last = uint8(before), min(before, 1), 8*(before+len(data))/6-before
		l.add(f, text)
	}
}

// room returns an empty slice with space for n bytes and a gram's padding.
func (l *formList) room(n int) []byte {
	const chunk = 16 << 10
	if n += gramPadding; len(l.arena) < n {
		l.arena = make([]byte, max(n, chunk))
	}
	room := l.arena[:0:n]
	l.arena = l.arena[n:]
	return room
}

func (l *formList) add(f form, text []byte) {
	if f.encoding == asIs || f.encoding == asWord {
		text = append(l.room(len(text)), text...)
	}
	if f.encoding != inBase64 {
		f.last = len(text)
	}
	if f.fragment >= f.last-f.first {
		f.fragment = 0
	}
	f.text, f.plain = text, f.encoding == inHex || !containsAny(text, ambiguous)
	l.forms = append(l.forms, f)
}
