package store

import (
	"crypto/rand"
	"fmt"
	"strings"
	"unsafe"
)

// A Value is a secret. It does not print, and the zero Value is empty.
type Value struct {
	// Behind a pointer, the text is out of fmt's reach even in an unexported field.
	text *string
}

// NewValue returns a Value that holds a copy of data.
func NewValue(data []byte) Value { return valueOf(string(data)) }

func valueOf(text string) Value { return Value{&text} }

// Generate returns 40 random letters and digits, which no shell, URL or
// configuration file needs to have quoted.
func Generate() Value {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	var text strings.Builder
	for b := make([]byte, 1); text.Len() < 40; {
		rand.Read(b)
		if i := int(b[0] & 63); i < len(alphabet) {
			text.WriteByte(alphabet[i])
		}
	}
	return valueOf(text.String())
}

// Reveal returns the secret itself.
func (v Value) Reveal() string {
	if v.text == nil {
		return ""
	}
	return *v.text
}

// Bytes returns a copy of the secret itself.
func (v Value) Bytes() []byte { return []byte(v.Reveal()) }

// ReadOnly is Bytes with no copy, for a reader of many values. The result must never be written to.
func (v Value) ReadOnly() []byte {
	text := v.Reveal()
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// Equal reports whether two values hold the same bytes.
func (v Value) Equal(other Value) bool { return v.Reveal() == other.Reveal() }

// Format keeps the value out of logs and errors.
func (Value) Format(f fmt.State, _ rune) { fmt.Fprint(f, "(secret)") }

// GobEncode reveals the value, for a file that is encrypted as a whole.
func (v Value) GobEncode() ([]byte, error) { return v.Bytes(), nil }

// GobDecode undoes GobEncode.
func (v *Value) GobDecode(data []byte) error {
	*v = NewValue(data)
	return nil
}
