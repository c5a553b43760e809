package memory

import (
	"cmp"
	"slices"
)

// Every hook reads the memory, so it is bounded. A record weighs its value's length and a fixed amount,
// which limits their number along with their size: about 10,000 in all.
const (
	recordWeight = 1536
	maxWeight    = 16 << 20
	// A project's share, so that a clone cannot fill the memory. Uncommitted values do not count toward it.
	maxProjectWeight = 4 << 20
	// More catches than maxFew at once, as from a file of fixtures, are a crowd. Crowds have a
	// share apart from other catches, so that none pushes out the token that a login gave.
	maxFew, maxCrowdWeight = 16, 1 << 20
	maxPlaces              = 2000
)

func (r Record) weight() int { return recordWeight + len(r.Value.Reveal()) }

// bound drops what does not fit. committed may be nil.
func (c *Contents) bound(committed func(Record) bool) {
	total := 0
	for _, r := range c.Records {
		total += r.weight()
	}
	if total > maxWeight && committed != nil {
		for i, r := range c.Records {
			c.Records[i].Uncommitted = r.Uncommitted && !committed(r)
		}
	}
	c.Records = fitting(c.Records)

	slices.SortStableFunc(c.Places, func(a, b Place) int {
		return cmp.Or(first(a.Named, b.Named), cmp.Compare(b.Seen, a.Seen))
	})
	c.Places = c.Places[:min(len(c.Places), maxPlaces)]
}

// fitting returns the records to keep. Uncommitted ones come first. The rest of the room is
// shared evenly, so that it is always the project which takes the most that loses a value.
func fitting(records []Record) (kept []Record) {
	slices.SortStableFunc(records, func(a, b Record) int {
		// A value that has left its store is nowhere else.
		return cmp.Or(first(a.Asked, b.Asked), first(a.Left != 0, b.Left != 0), cmp.Compare(b.Seen, a.Seen))
	})
	type share struct {
		home          string
		caught, crowd bool
	}
	type ranked struct {
		Record
		// depth is the weight of its project's share, up to and with it.
		depth int
	}
	var queue []ranked
	taken := map[share]int{}
	caughtAt := map[Time]int{}
	for _, r := range records {
		if r.Caught() {
			caughtAt[r.Seen]++
		}
	}
	for _, r := range records {
		s, limit := share{r.Home, r.Caught(), r.Caught() && caughtAt[r.Seen] > maxFew}, maxProjectWeight
		if s.crowd {
			limit = maxCrowdWeight
		}
		if r.Uncommitted {
			queue = append(queue, ranked{r, 0})
		} else if taken[s]+r.weight() <= limit {
			taken[s] += r.weight()
			queue = append(queue, ranked{r, taken[s]})
		}
	}
	slices.SortStableFunc(queue, func(a, b ranked) int { return cmp.Compare(a.depth, b.depth) })
	room := maxWeight
	for _, r := range queue {
		if r.weight() <= room {
			room -= r.weight()
			kept = append(kept, r.Record)
		}
	}
	return kept
}

// first orders true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
