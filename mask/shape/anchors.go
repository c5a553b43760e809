package shape

import (
	"encoding/binary"
	"sync"
)

// gramSize is how many of an anchor's first bytes the sieve looks at.
const gramSize = 4

// An anchor is text at which a rule is worth running. Rules check for
// themselves, so running one anywhere else costs only time.
type anchor struct {
	text    string
	anyCase bool
	rule    func(*scan, int)
}

// literalAnchors are looked for everywhere, also inside words.
func literalAnchors() []anchor {
	anchors := []anchor{
		{text: "://", rule: (*scan).urlPassword},
		{text: `:\/`, rule: (*scan).urlPassword},
		{text: "@tcp", rule: (*scan).dsnPassword},
		{text: "-BEG", rule: (*scan).armouredKey},
		{text: "-Lin", rule: (*scan).puttyKey},
		{text: " -u ", rule: (*scan).userFlag},
		{text: "--us", rule: (*scan).userFlag},
		{text: " -p", rule: (*scan).passwordFlag},
		{text: "sig=", rule: (*scan).signature},
		{text: "\x1b["},
		{text: "001b", anyCase: true},
	}
	// Every name that secretname.Sounds accepts has one of these in it.
	for _, stem := range [...]string{"key", "toke", "secr", "pass", "pwd", "_pw", "auth", "cred", "bear", "jwt", "psk", "phra", "webh"} {
		anchors = append(anchors, anchor{stem, true, (*scan).assignment})
	}
	for _, stem := range [...]string{"_API", "PAT=", "_PAT", "_SK", "SALT", "PEPP", "COOK", "MNEM", "TOTP", "_SES"} {
		anchors = append(anchors, anchor{stem, false, (*scan).assignment})
	}
	for i := range compounds {
		if c := &compounds[i]; c.lead.max > 0 {
			anchors = append(anchors, anchor{text: c.parts[0].text, rule: c.match})
		}
	}
	return anchors
}

// prefixAnchors are looked for only at the start of a long word.
func prefixAnchors() []anchor {
	anchors := make([]anchor, 0, len(formats)+len(compounds))
	for i := range formats {
		anchors = append(anchors, anchor{text: formats[i].prefix, rule: formats[i].match})
	}
	for i := range compounds {
		if c := &compounds[i]; c.lead.max == 0 {
			anchors = append(anchors, anchor{text: c.parts[0].text, rule: c.match})
		}
	}
	return anchors
}

// An index finds the anchors at a place by its first two bytes.
type index struct {
	first   [1 << 10]uint16 // a place in entries, or 0
	entries []indexEntry
}

type indexEntry struct {
	gram, mask uint32
	next       uint16
	rule       func(*scan, int) // nil for what may be a colour code
}

func indexSlot(gram uint32) uint32 { return gram&0x1f | gram>>3&0x3e0 }

// fill keeps the anchors' order, which decides between formats that overlap.
func (x *index) fill(anchors []anchor) {
	x.entries = make([]indexEntry, 1, 2*len(anchors))
	for i := len(anchors) - 1; i >= 0; i-- {
		a := anchors[i]
		e := indexEntry{rule: a.rule}
		for k := range min(len(a.text), gramSize) {
			bits := uint32(0xff)
			if a.anyCase && letter.has(a.text[k]) {
				bits = 0xdf
			}
			e.gram |= uint32(a.text[k]) & bits << (8 * k)
			e.mask |= bits << (8 * k)
		}
		// An anchor of one byte goes in the slot of every second byte.
		for second := uint32(0); second == 0 || len(a.text) == 1 && second < 0x20; second++ {
			slot := &x.first[indexSlot(e.gram|second<<8)]
			e.next, *slot = *slot, uint16(len(x.entries))
			x.entries = append(x.entries, e)
		}
	}
}

// tryAnchors runs the rule of each of x's anchors that is at i.
func (s *scan) tryAnchors(x *index, i int) {
	var gram uint32
	if i+gramSize <= len(s.text) {
		gram = binary.LittleEndian.Uint32(s.text[i:])
	} else {
		var last [gramSize]byte
		copy(last[:], s.text[i:])
		gram = binary.LittleEndian.Uint32(last[:])
	}
	for n := x.first[indexSlot(gram)]; n != 0; {
		e := &x.entries[n]
		switch n = e.next; {
		case gram&e.mask != e.gram:
		case e.rule != nil:
			s.try(i, e.rule)
		case s.colours == nil:
			s.noteColour(i)
		}
	}
}

// tables holds all that is derived from the anchors.
type tables struct {
	literals, prefixes index
	sieve              sieve
}

func newTables() *tables {
	t := new(tables)
	literals, prefixes := literalAnchors(), prefixAnchors()
	t.literals.fill(literals)
	t.prefixes.fill(prefixes)
	t.sieve.fill(literals, prefixes)
	return t
}

var loadTables = sync.OnceValue(newTables)
