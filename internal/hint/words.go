package hint

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"mvdan.cc/sh/v3/syntax"
)

// Printable returns text from outside as a message should show it: quoted, if it could move a terminal's cursor.
func Printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Quote returns text as one word of a command that a hint offers, safe to print and to paste.
func Quote(text string) string {
	word, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return strconv.Quote(text)
	}
	return word
}

// List joins up to limit items for a message of one line, and counts the rest.
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// Nearest returns the first candidate that is fewest edits from typed, whatever
// the case, or "" if each is tooFar or further.
func Nearest(typed string, candidates []string, tooFar int) (nearest string) {
	typed = strings.ToUpper(typed)
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(typed, strings.ToUpper(candidate)); distance < tooFar {
			nearest, tooFar = candidate, distance
		}
	}
	return nearest
}
