package mask

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
)

// MinLength is the length of the shortest value that is masked at all, when it is asked for by name.
const MinLength = 4

// A Value is a secret to look for. It prints as its marker.
type Value struct {
	Name string
	Data Secret
	// Named says that the value was asked for by name, so that it is masked even if it is weak.
	Named bool
	// RandomOnly says that only its random parts are looked for, since a word that is secret in one project
	// is code in another.
	RandomOnly bool
	// GivenAway lists those of [Value.WordedPasswords] that the reader can see anyway, and that are not masked.
	GivenAway []string `json:"-"`
}

// Equal reports whether two values are the same in every field.
func (v Value) Equal(other Value) bool {
	isSoughtAlike := v.Named == other.Named && v.RandomOnly == other.RandomOnly
	return isSoughtAlike && v.Name == other.Name && bytes.Equal(v.Data, other.Data) &&
		slices.Equal(v.GivenAway, other.GivenAway)
}

// Format keeps the value out of logs and errors.
func (v Value) Format(f fmt.State, _ rune) { fmt.Fprint(f, Marker(v.Name)) }

// A Secret is a value's bytes. Any []byte can be assigned to it, and it to any
// []byte, but it shows as "(secret)" through fmt, encoding/json and log/slog.
//
// fmt calls no method on what lies in an unexported field. A struct that has
// one there needs a Format method of its own, or a pointer to it.
type Secret []byte

const hiddenSecret = "(secret)"

// Format keeps the bytes out of errors and printed text.
func (Secret) Format(f fmt.State, _ rune) { fmt.Fprint(f, hiddenSecret) }

// MarshalText keeps the bytes out of JSON, YAML and XML.
func (Secret) MarshalText() ([]byte, error) { return []byte(hiddenSecret), nil }

// LogValue keeps the bytes out of structured logs.
func (Secret) LogValue() slog.Value { return slog.StringValue(hiddenSecret) }
