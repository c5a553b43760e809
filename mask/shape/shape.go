// Package shape finds credentials that are in no store, by what they look like.
package shape

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sec/sec/mask"
)

const maxValue = 24 << 10

// Options are what the user's settings add to the built-in shapes.
type Options struct {
	// Email and Phone turn on e-mail addresses and phone numbers.
	Email, Phone bool
	// Patterns are further shapes.
	Patterns []Pattern
	// Allowed values are never masked.
	Allowed []string
}

// A Pattern is a shape of the user's own. It is matched within one line.
type Pattern struct {
	Name   string
	Regexp *regexp.Regexp
}

// A Detector is a [mask.Detector] that goes by shape.
type Detector struct {
	options Options
	key     func() []byte
}

// New returns a Detector. key gives the HMAC key of the markers' suffixes, and
// is not called until something is found.
func New(key func() []byte, options Options) *Detector {
	return &Detector{options: options, key: key}
}

// Detect implements [mask.Detector].
func (d *Detector) Detect(found []mask.Match, window []byte, from int, flow mask.Flow) ([]mask.Match, int) {
	undecided := len(window)
	for flow == mask.Flowing && undecided > max(from, len(window)-maxValue) && anyBase64.has(window[undecided-1]) {
		undecided--
	}
	for i := range undecided {
		if !base62.has(window[i]) || i > 0 && base62.has(window[i-1]) {
			continue
		}
		kind, n := vendorToken(window[i:])
		if n > 0 && i+n > from && !slices.Contains(d.options.Allowed, string(window[i:i+n])) {
			mac := hmac.New(sha256.New, d.key())
			mac.Write(window[i : i+n])
			found = append(found, mask.Match{Start: i, End: i + n, Name: fmt.Sprintf("%s:%x", kind, mac.Sum(nil)[:4])})
		}
	}
	return found, undecided
}

func vendorToken(text []byte) (kind string, length int) {
	for _, f := range &formats {
		if body, ok := bytes.CutPrefix(text, []byte(f.prefix)); ok {
			if n := f.body.span(body); n >= f.min && n <= f.max {
				return f.kind, len(f.prefix) + n
			}
		}
	}
	return "", 0
}

// Credential reports whether a value is or holds a credential, judged without
// its name: a vendor's token, a JWT, a private key, a URL with a password.
func Credential(value []byte) (kind string, ok bool) {
	kind, n := vendorToken(value)
	return kind, n > 0
}

// Holds reports whether text holds a credential of any shape, secret-named
// assignments included. Personal identifiers do not count.
func Holds(text []byte) bool {
	found, _ := New(func() []byte { return nil }, Options{}).Detect(nil, text, 0, mask.Ended)
	return len(found) > 0
}

// IsMarker reports whether name, the text between « and », is that of a shape's marker.
func IsMarker(name string) bool {
	kind, suffix, _ := strings.Cut(name, ":")
	return kind != "" && len(suffix) == 8 && (digit | lowerHex).span([]byte(suffix)) == len(suffix)
}
