package memory

import (
	"cmp"
	"slices"
	"time"

	"github.com/sec/sec/store"
)

// How long a value is remembered after it was last seen.
const (
	Lifetime       = 90 * 24 * time.Hour
	CaughtLifetime = 24 * time.Hour
)

// Contents is what one file of the memory holds. The names of its fields, and of theirs, are the file's format.
type Contents struct {
	Records   []Record
	Places    []Place
	Decisions []Decision
}

func (c Contents) clone() Contents {
	return Contents{slices.Clone(c.Records), slices.Clone(c.Places), slices.Clone(c.Decisions)}
}

// A Time is in nanoseconds since 1970, which decodes far faster than a time.Time.
type Time int64

// Now returns the present Time.
func Now() Time { return Time(time.Now().UnixNano()) }

// Time returns t as a time.Time.
func (t Time) Time() time.Time { return time.Unix(0, int64(t)) }

// A Record is one value under one name.
type Record struct {
	// Store is the path of the value's store. It is empty for a value that detection by shape has caught.
	Store, Name string
	// Home is the project that the value belongs to. It is empty for the user's store, which belongs to all.
	Home string
	// Lineage is the store's, which stays the same wherever the file is moved or cloned.
	Lineage string
	Value   store.Value
	// Digest, unless empty, says that Value is an envelope, and tells its content from others.
	Digest string
	// Clear says that SOPS kept the value unencrypted, so that it can be restored but is not masked.
	Clear bool
	// Asked says that the value was written or asked for on this machine, and did not just come with a clone.
	Asked bool
	// Uncommitted says that this may be the only copy.
	Uncommitted bool
	// Seen is when the value was last seen. Left orders the values that a name has had, and is 0 for its present one.
	Seen, Left Time
}

// Caught reports whether r is of a value that detection by shape has caught.
func (r Record) Caught() bool { return r.Store == "" }

// HasOriginOf reports whether two records have one store, home and lineage.
func (r Record) HasOriginOf(other Record) bool {
	return r.Store == other.Store && r.Home == other.Home && r.Lineage == other.Lineage
}

// An Identity is equal for the records of one value under one name.
type Identity struct{ store, name, content string }

// Identity returns r's.
func (r Record) Identity() Identity {
	return Identity{r.Store, r.Name, cmp.Or(r.Digest, r.Value.Reveal())}
}

// A Place is a store that has been read.
type Place struct {
	Path string
	// Home is the project in which it was used.
	Home string
	// Clone is the fingerprint of that project's clone, and InClone the store's path in its work tree, if it has those.
	Clone, InClone string
	// Version tells whether the file has changed since its values were recorded.
	Version string
	// Named says that sec made the store or was pointed at it.
	Named bool
	Seen  Time
}

// Add adds records. One that is there already is brought up to date, and keeps its standing.
func (c *Contents) Add(records ...Record) {
	at := make(map[Identity]int, len(c.Records))
	for i, r := range c.Records {
		at[r.Identity()] = i
	}
	for _, r := range records {
		i, known := at[r.Identity()]
		if !known {
			at[r.Identity()] = len(c.Records)
			c.Records = append(c.Records, r)
			continue
		}
		old := &c.Records[i]
		old.Asked, old.Uncommitted = old.Asked || r.Asked, old.Uncommitted || r.Uncommitted
		if r.Seen >= old.Seen {
			old.Seen, old.Left, old.Clear, old.Home, old.Lineage = r.Seen, r.Left, r.Clear, r.Home, r.Lineage
		}
	}
}

// Observe records that a store now holds these values, and that any others have left it.
func (c *Contents) Observe(place Place, held []Record) {
	for i, r := range c.Records {
		if r.Store == place.Path && r.Left == 0 {
			c.Records[i].Left, c.Records[i].Seen = place.Seen, place.Seen
		}
	}
	c.Add(held...)
	c.Places = slices.DeleteFunc(c.Places, func(p Place) bool {
		same := p.Path == place.Path && p.Home == place.Home
		place.Named = place.Named || same && p.Named
		return same && p.Clone == place.Clone // the clone that was here before may have moved
	})
	c.Places = append(c.Places, place)
}

func (c *Contents) expire(now time.Time) {
	c.Records = without(c.Records, func(r Record) bool {
		if r.Caught() {
			return now.Sub(r.Seen.Time()) > CaughtLifetime
		}
		return now.Sub(r.Seen.Time()) > Lifetime
	})
	c.Places = without(c.Places, func(p Place) bool { return now.Sub(p.Seen.Time()) > Lifetime })
	c.Decisions = without(c.Decisions, func(d Decision) bool { return now.Sub(d.Seen.Time()) > Lifetime })
}

// without is slices.DeleteFunc for a list that is shared, and from which there is seldom anything to drop.
func without[T any](list []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(list, drop) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), drop)
}
