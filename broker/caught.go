package broker

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// A Catch is a random value that detection by shape has found, under its marker's name.
type Catch struct {
	Name  string
	Value store.Value
}

// Remember keeps caught values for a day, in which they are known, and can be asked for by name.
// It is safe for concurrent use. A failure is left to [Known.Faults].
func (k *Known) Remember(caught ...Catch) {
	const renewAfter = time.Hour
	home := "/"
	if len(k.scope.Dirs) > 0 {
		home = homeOf(k.scope.Dirs[0])
	}
	var records []memory.Record
	now := memory.Now() // by which the memory knows those that came together
	for _, c := range caught {
		// A stored value shows under its own name, so nobody will ask for it by this one.
		if k.isUnstored(c.Value) {
			records = append(records, memory.Record{Name: c.Name, Home: home, Value: c.Value, Seen: now})
		}
	}
	k.keepAsked(records, renewAfter)
}

func isCaughtName(name string) bool {
	_, ok := mask.ParseMarker(name, nil)
	return ok
}

// isUnstored reports whether the whole of a value is not masked under a name that was given to it.
func (k *Known) isUnstored(value store.Value) bool {
	text := bytes.TrimSpace(value.Bytes())
	found := k.KnownOnly().Find(text)
	return len(found) != 1 || found[0].End-found[0].Start < len(text) || isCaughtName(found[0].Name)
}

// Caught returns the value that a marker such as jwt:500b7179 stands for, if it is remembered.
func (k *Known) Caught(name string) (value store.Value, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, r := range k.memory.Records() {
		if r.Caught() && r.Name == name {
			return r.Value, true
		}
	}
	return value, false
}

// JustCaught returns a matcher of the values that have been caught since the Load, or nil if there is none.
// The text that gave one away may show it elsewhere too.
func (k *Known) JustCaught() *mask.Matcher {
	if k.shapes == nil {
		return nil
	}
	k.shapes.mu.Lock()
	latest := maps.Clone(k.shapes.latest)
	k.shapes.mu.Unlock()
	for _, v := range k.Values {
		delete(latest, v.Name)
	}
	var values []mask.Value
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		if k.isUnstored(latest[name]) {
			values = append(values, mask.Value{Name: name, Data: latest[name].Bytes()})
		}
	}
	if len(values) == 0 {
		return nil
	}
	return mask.New(values)
}

// FindAsCaught returns where a text had the markers of these names, which detection by shape
// gave. They may be gone from it since, as when the value has been stored under a name.
func (k *Known) FindAsCaught(text []byte, names []string) []mask.Match {
	var values []mask.Value
	for _, name := range names {
		if value, ok := k.Caught(name); ok {
			values = append(values, mask.Value{Name: name, Data: value.Bytes()})
		}
	}
	matcher := mask.New(values)
	if k.shapes != nil {
		matcher = matcher.With(k.shapes.detector)
	}
	return slices.DeleteFunc(matcher.Find(text), func(m mask.Match) bool { return !slices.Contains(names, m.Name) })
}

// leaveOutPublic drops the caught values that the reader can see anyway. Another process may have caught its own text.
func (k *Known) leaveOutPublic() {
	var caught []shape.Finding
	for _, v := range k.Values {
		if k.scope.Public != nil && isCaughtName(v.Name) {
			caught = append(caught, shape.Finding{Name: v.Name, Value: v.Data})
		}
	}
	if len(caught) > 0 {
		public := k.scope.Public(caught)
		k.Values = slices.DeleteFunc(k.Values, func(v mask.Value) bool { return public[v.Name] })
	}
}

// Lasting returns Matcher as it will be once the caught values have been forgotten.
func (k *Known) Lasting() *mask.Matcher { return k.Mask().detecting(k.lastingOnly()) }

// matcherWithoutCaught is KnownOnly without the caught values.
func (k *Known) matcherWithoutCaught() *mask.Matcher {
	values := slices.DeleteFunc(slices.Clone(k.Values), func(v mask.Value) bool { return isCaughtName(v.Name) })
	if len(values) == len(k.Values) {
		return k.KnownOnly()
	}
	return Mask{Values: values, server: k.server}.Matcher()
}

// Flush saves what the mask has caught. Call it before the process ends.
func (k *Known) Flush() {
	if k.shapes != nil {
		k.shapes.Flush()
	}
}
