package sweep

import (
	"slices"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// New returns a Sweep for the known values, in the shells' histories. The stores and their keys are exempt.
func New(known *broker.Known) *Sweep {
	s := &Sweep{
		Matcher: known.Matcher(),
		Places:  ShellPlaces(),
		Exempt:  append(store.AgeKeyFiles(), store.PreviousPath()),
	}
	for _, opened := range known.Stores {
		s.Exempt = append(s.Exempt, opened.Path)
		for _, entry := range opened.Entries {
			s.Stored = append(s.Stored, mask.Value{Name: entry.Name, Data: entry.Value.Bytes()})
		}
	}
	return s
}

// Meaningful reports whether finding none of the known values says anything.
// Everyone has an age key, and its absence alone is no clean bill.
func Meaningful(known *broker.Known) bool {
	return known.Served() || slices.ContainsFunc(known.Values, func(v mask.Value) bool {
		return v.Name != broker.AgeKeyName && !mask.Weak(v.Name, v.Data)
	})
}
