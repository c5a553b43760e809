package shape

import (
	"encoding/binary"
)

// An index finds the anchors at a place by its first two bytes.
type index struct {
	first   [1 << 10]uint16 // a place in entries, or 0
	entries []indexEntry
	// starts has a bit for the first three bytes of each anchor, in any case.
	starts [1 << startsBits / 64]uint64
}

const startsBits = 16

type indexEntry struct {
	gram, mask uint32
	next       uint16
	rule       func(*scan, int) // nil for what may be a colour code
}

func indexSlot(gram uint32) uint32 { return gram&0x1f | gram>>3&0x3e0 }

// startsBit hashes three bytes without their case.
func startsBit(gram uint32) uint32 { return gram & 0x5f5f5f * 0x9e3779b1 >> (32 - startsBits) }

// keep drops most of the places in text where none of x's anchors is.
func (x *index) keep(text []byte, places []uint16) []uint16 {
	n := 0
	for _, i := range places {
		bit := startsBit(binary.LittleEndian.Uint32(text[i : int(i)+gramSize]))
		if places[n] = i; x.starts[bit/64]&(1<<(bit%64)) != 0 {
			n++
		}
	}
	return places[:n]
}

// fill keeps the anchors' order, which decides between formats that overlap.
func (x *index) fill(anchors []anchor) {
	x.entries = make([]indexEntry, 1, 1+len(anchors))
	for i := len(anchors) - 1; i >= 0; i-- {
		a := anchors[i]
		e := indexEntry{rule: a.rule}
		for k := range min(len(a.text), gramSize) {
			bits := uint32(0xff)
			if a.anyCase && letter.Has(a.text[k]) {
				bits = 0xdf
			}
			e.gram |= uint32(a.text[k]) & bits << (8 * k)
			e.mask |= bits << (8 * k)
		}
		slot := &x.first[indexSlot(e.gram)]
		e.next, *slot = *slot, uint16(len(x.entries))
		x.entries = append(x.entries, e)
		// Anything may follow an anchor of two bytes.
		for third := uint32(0); third == 0 || len(a.text) == 2 && third <= 0x5f; third++ {
			bit := startsBit(e.gram | third<<16)
			x.starts[bit/64] |= 1 << (bit % 64)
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
		case len(s.colours) == 0:
			s.noteColour(i)
		}
	}
}
