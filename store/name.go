package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"mvdan.cc/sh/v3/syntax"
)

// maxNameLength leaves room for a suffix within the longest name of a marker.
const maxNameLength = 240

// checkName reports why name cannot be given to a new value. The error does not
// repeat the name, which may be a value typed in the wrong place.
func checkName(name string) error {
	if !syntax.ValidName(name) {
		return hint.With(errors.New("that is not a valid name"),
			"use letters, digits and _, and no digit first, as in API_TOKEN")
	}
	if len(name) > maxNameLength {
		return fmt.Errorf("a name can have at most %d characters", maxNameLength)
	}
	return nil
}

// SafeName turns a path from a file, or any other text, into a name that can stand in a terminal or a marker.
func SafeName(path string) string {
	name := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z',
			'0' <= r && r <= '9', r == '.', r == '-':
			return r
		}
		return '_'
	}, path)
	if name == "" {
		return "_"
	}
	return name[:min(len(name), maxNameLength)]
}

// Mention returns a name that the user typed, for a message, or a stand-in if it may be a value.
func Mention(typed, standIn string) string {
	if secret.MayBeValue(typed) {
		return standIn
	}
	return typed
}

// NotFound returns an ErrNotFound for name that suggests the nearest of names. It does not
// repeat a name that may be a value, by its looks or because it is known to be one.
func NotFound(name string, names []string, isValue bool) error {
	err := fail(ErrNotFound, "no value is named %s", name)
	switch {
	case name == "":
		return hint.With(fail(ErrNotFound, "a name is empty"), "give the name itself, with no $ before it")
	case isValue || secret.MayBeValue(name):
		err = fail(ErrNotFound, "no value has that name, which is not repeated here as it may be a value itself")
	}
	if nearest := Nearest(name, names); nearest != "" {
		return hint.With(err, "did you mean %s?", nearest)
	}
	return hint.With(err, "`sec ls` lists the names")
}

// Nearest returns the one of names that name is most likely a slip for, or "".
func Nearest(name string, names []string) string {
	if len(name) > 2*maxNameLength {
		return "" // a pasted key or file, which would take long to compare
	}
	return hint.Nearest(name, names, min(max(2, len(name)/3)+1, len(name)))
}
