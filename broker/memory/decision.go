package memory

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/sec/sec/store"
)

// maxDecisions is far above what a person binds, and keeps a clone from filling the memory.
const maxDecisions = 10_000

// A Print tells a value's bytes from others, and does not hold them.
type Print struct {
	// Length spares most values the hashing.
	Length int
	Sum    [sha256.Size]byte
}

// PrintOf returns the Print of text.
func PrintOf(text string) Print { return Print{len(text), sha256.Sum256([]byte(text))} }

// A Decision is the latest binding that some bytes were seen to have, in any store and under
// any name. It is apart from the records, so that forgetting a value does not unbind it.
type Decision struct {
	Print   Print
	Binding store.Binding
	// MadeIn is the path of the store, if the binding or an earlier form of it was made on this machine.
	MadeIn string
	Seen   Time
}

// Decide adds decisions. Of two on the same bytes, the later stays.
func (c *Contents) Decide(decisions ...Decision) {
	at := make(map[Print]int, len(c.Decisions))
	for i, d := range c.Decisions {
		at[d.Print] = i
	}
	for _, d := range decisions {
		if i, known := at[d.Print]; known {
			c.Decisions[i] = c.Decisions[i].with(d)
		} else {
			at[d.Print] = len(c.Decisions)
			c.Decisions = append(c.Decisions, d)
		}
	}
	slices.SortStableFunc(c.Decisions, func(a, b Decision) int { return cmp.Compare(b.Seen, a.Seen) })
	c.Decisions = c.Decisions[:min(len(c.Decisions), maxDecisions)]
}

func (d Decision) with(newer Decision) Decision {
	joined := Decision{Print: d.Print, Binding: d.Binding.Later(newer.Binding), Seen: max(d.Seen, newer.Seen)}
	for _, one := range []Decision{d, newer} {
		if one.Binding.Salt == joined.Binding.Salt {
			joined.MadeIn = cmp.Or(one.MadeIn, joined.MadeIn)
		}
	}
	return joined
}

// Decisions returns every decision. Several may be on the same bytes.
func (m *Memory) Decisions() []Decision { return slices.Concat(m.own.Decisions, m.others.Decisions) }
