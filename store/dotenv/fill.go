package dotenv

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
)

// Bounds on what a few lines that refer to each other can grow into.
const (
	maxFilled = 1 << 20
	maxDepth  = 100
)

// An UnsetError says that nothing sets a name that stands in braces.
type UnsetError struct{ Name string }

func (e UnsetError) Error() string {
	if secret.MayBeValue(e.Name) {
		return "nothing sets a name that it has in ${ }"
	}
	return "nothing sets " + e.Name
}

// A FillError says which entry, of those given to NewFiller, cannot be filled in.
type FillError struct {
	Index int
	error
}

func (e FillError) Unwrap() error { return e.error }

// A Filler fills in the references of entries.
type Filler struct {
	entries []Entry
	outside func(name string) (value string, ok bool)
	// setting has the indexes of the entries that give each name a value.
	setting map[string][]int
	filled  map[int]string
	// underWay has the entries that are being filled in. To themselves and each other, they are not set.
	underWay map[int]bool
	depth    int
}

// NewFiller returns a Filler in which a name means what outside gives for it. Failing that
// it means its nearest entry above, as in a shell, or else its last one.
func NewFiller(entries []Entry, outside func(name string) (value string, ok bool)) *Filler {
	f := &Filler{entries: entries, outside: outside}
	f.setting, f.filled, f.underWay = map[string][]int{}, map[int]string{}, map[int]bool{}
	for i, e := range entries {
		if !e.Bare {
			f.setting[e.Name] = append(f.setting[e.Name], i)
		}
	}
	return f
}

// Stands reports whether the entry at index i has the last word on its name.
func (f *Filler) Stands(i int) bool {
	name := f.entries[i].Name
	_, beaten := f.outside(name)
	return !beaten && !f.entries[i].Bare && f.setting[name][len(f.setting[name])-1] == i
}

// Fill returns the value of the entry at index i. What is filled in is not searched for references again.
// The error is a [FillError], perhaps of an entry that this one refers to.
func (f *Filler) Fill(i int) (value string, err error) {
	if value, ok := f.filled[i]; ok {
		return value, nil
	}
	if doubt := f.entries[i].Doubt; doubt != nil && !doubt.Usual {
		return "", FillError{i, doubt}
	}
	f.underWay[i] = true
	defer delete(f.underWay, i)
	if value, err = f.fillSpan(i, f.entries[i].whole()); err == nil {
		f.filled[i] = value
	} else if _, placed := errors.AsType[FillError](err); !placed {
		err = FillError{i, err}
	}
	return value, err
}

func (f *Filler) fillSpan(i int, within span) (string, error) {
	f.depth++
	defer func() { f.depth-- }()
	if f.depth > maxDepth {
		return "", errors.New("its references are nested too deeply")
	}
	var text strings.Builder
	e, at := f.entries[i], within.start
	for r := range e.references(within) {
		value, err := f.resolve(i, r)
		if err != nil {
			return "", err
		}
		text.WriteString(e.Value[at:r.start] + value)
		if at = r.end; text.Len() > maxFilled {
			return "", fmt.Errorf("filled in, it is larger than %d MB", maxFilled>>20)
		}
	}
	return text.String() + e.Value[at:within.end], nil
}

// resolve returns what a reference in the entry at index i stands for.
func (f *Filler) resolve(i int, r reference) (string, error) {
	if r.name == "" {
		return "", hint.With(errors.New("it has a ${ } of a kind that sec does not fill in"),
			"use ${NAME} or ${NAME:-default}, or single quotes if it is meant as it stands")
	}
	value, isSet, err := f.lookUp(i, r.name)
	if err != nil {
		return "", err
	}
	operator, emptyIsUnset := strings.CutPrefix(r.operator, ":")
	isSet = isSet && (value != "" || !emptyIsUnset)
	switch {
	case operator == "+" && isSet:
		return f.fillSpan(i, r.word)
	case operator == "+":
		return "", nil
	case isSet:
		return value, nil
	case operator == "-", operator == "=":
		return f.fillSpan(i, r.word)
	case !r.braced:
		return "$" + r.name, nil
	}
	return "", UnsetError{r.name}
}

func (f *Filler) lookUp(from int, name string) (value string, isSet bool, err error) {
	if value, ok := f.outside(name); ok {
		return value, true, nil
	}
	indexes := f.setting[name]
	if above, _ := slices.BinarySearch(indexes, from); above > 0 {
		indexes = indexes[:above]
	}
	if len(indexes) == 0 || f.underWay[indexes[len(indexes)-1]] {
		return "", false, nil
	}
	value, err = f.Fill(indexes[len(indexes)-1])
	return value, true, err
}
