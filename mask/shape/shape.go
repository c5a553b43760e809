// Package shape finds credentials that are in no store, by what they look like.
//
// Work is done in two passes. The sieve (sieve.go) runs over every byte and
// picks out the rare places where a shape could be: a vendor's prefix, a word
// such as "token", a group of digits. At each of those anchors a rule reads the
// text exactly, through its escapes, and reports a finding or nothing.
//
// A rule depends only on the text near its anchor, and the reader notes when
// it looks past the end of the window. Such a rule is starved: its anchor is
// held back and tried again with more input. That is why results do not depend
// on how a stream is cut up, although the detector keeps no state.
//
// anchors.go lists the anchors and their rules, and vendors.go the prefixes. Most
// other secrets are found by assignment.go: a name, a separator, and a value that
// clears the threshold which the two set.
package shape

import (
	"bytes"
	"slices"

	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

const (
	// maxValue bounds a finding. The rest of a longer value is not masked.
	maxValue = 24 << 10
	// maxReach bounds the distance from an anchor to the value that it announces.
	// It is half the lookbehind, so that an anchor in the context has context of its own.
	maxReach = mask.Lookbehind / 2
	// maxLead bounds the part of a value that can come before its anchor.
	maxLead = 96
	// maxFollow bounds how far before a name or an option a rule looks for what explains it.
	maxFollow = 160
)

// Options are what the user's settings add to the built-in shapes.
type Options struct {
	// Email and Phone turn on e-mail addresses and phone numbers.
	Email, Phone bool
	// Patterns are further shapes.
	Patterns []Pattern
	// Allowed values are never masked.
	Allowed []string
}

// A Detector is a [mask.Detector] that goes by shape.
type Detector struct {
	options Options
	key     func() []byte
	review  func(Finding) bool
}

// A Finding is what a Detector is about to mask.
type Finding struct {
	// Name is its marker's name, such as jwt:500b7179.
	Name string
	// Value is without escapes and line breaks.
	Value mask.Secret
	// Usable is the value as a program needs it: a key has its armour and its lines.
	Usable mask.Secret
	kind   string
}

// Random reports whether the finding is a vendor's token, a key, or a value that a generator made.
// Such a value is worth remembering, and is secret wherever it is found.
func (f Finding) Random() bool {
	return !isPersonal(f.kind) && (f.kind != kindSecret || secret.Random(readThrough(f.Value)))
}

// Worded reports whether the finding is a password that a person made up of words, as a test's fixture is.
func (f Finding) Worded() bool { return f.kind == kindSecret && secret.Worded(readThrough(f.Value)) }

// Reviewed returns a Detector that shows each finding to review, and masks it only if review says so.
// review may be called from several goroutines, and several times for one value. It may keep the finding.
func (d *Detector) Reviewed(review func(Finding) (masks bool)) *Detector {
	return &Detector{d.options, d.key, review}
}

// New returns a Detector. key gives the HMAC key of the markers' suffixes, and
// is not called until something is found.
func New(key func() []byte, options Options) *Detector {
	return &Detector{options: options, key: key}
}

// Detect implements [mask.Detector]. Matches come in order of their start.
func (d *Detector) Detect(found []mask.Match, window []byte, from int, flow mask.Flow) ([]mask.Match, int) {
	s := newScan(window, from, flow, &d.options)
	defer scans.Put(s)
	undecided := s.settle()
	names := namer{key: d.key}
	for _, f := range s.found {
		value := s.identity(f)
		if d.allows(f.kind, value) {
			continue
		}
		name := names.name(f.kind, value)
		if d.review != nil {
			value = bytes.Clone(value)
			if !d.review(Finding{name, value, s.usable(f, value), f.kind}) {
				continue
			}
		}
		for piece := range f.pieces {
			if start, end := s.colours.restore(piece); end > from {
				found = append(found, mask.Match{Start: start, End: end, Name: name})
			}
		}
	}
	return found, undecided
}

func (d *Detector) allows(kind string, value []byte) bool {
	return slices.ContainsFunc(d.options.Allowed, func(allowed string) bool {
		return bytes.Equal(canonical(kind, []byte(allowed)), value)
	})
}

// Credential reports whether a value is or holds a credential, judged without
// its name: a vendor's token, a JWT, a private key, a URL with a password.
// Personal identifiers do not count.
func Credential(value []byte) (kind string, ok bool) {
	s := newScan(value, 0, mask.Ended, &Options{})
	defer scans.Put(s)
	s.settle()
	for _, f := range s.found {
		if !isPersonal(f.kind) {
			return f.kind, true
		}
	}
	return "", false
}

// Holds reports whether text, such as a whole file, has a credential anywhere in it.
func Holds(text []byte) bool {
	_, ok := Credential(text)
	return ok
}
