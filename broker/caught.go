package broker

import (
	"slices"
	"time"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/mask"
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
	for _, c := range caught {
		// A stored value shows under its own name, so nobody will ask for it by this one.
		if name := k.nameOf(c.Value); name == "" || isCaughtName(name) {
			records = append(records, memory.Record{Name: c.Name, Home: home, Value: c.Value, Seen: memory.Now()})
		}
	}
	k.keepAsked(records, renewAfter)
}

func isCaughtName(name string) bool {
	_, ok := mask.ParseMarker(name, nil)
	return ok
}

// nameOf returns the name of the known value that is masked in place of the whole of value, or "".
func (k *Known) nameOf(value store.Value) string {
	found := k.KnownOnly().Find(value.Bytes())
	if len(found) == 1 && found[0].End-found[0].Start == len(value.Reveal()) {
		return found[0].Name
	}
	return ""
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

// Renamed returns the name that a caught value's marker has now, which is another once the value has been stored.
func (k *Known) Renamed(name string) string {
	if value, ok := k.Caught(name); ok {
		if now := k.nameOf(value); now != "" {
			return now
		}
	}
	return name
}

// Lasting returns Matcher as it will be once the caught values have been forgotten.
func (k *Known) Lasting() *mask.Matcher {
	values := slices.DeleteFunc(slices.Clone(k.Values), func(v mask.Value) bool { return isCaughtName(v.Name) })
	if len(values) == len(k.Values) {
		return k.Matcher()
	}
	return k.maskOf(values).Matcher()
}

// Flush saves what the mask has caught. Call it before the process ends.
func (k *Known) Flush() {
	if k.shapes != nil {
		k.shapes.Flush()
	}
}
