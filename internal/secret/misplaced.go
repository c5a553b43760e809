package secret

import (
	"regexp"
	"strings"
)

// MayBeValue reports whether what was typed in a name's place could be a value, as
// after -s "$TOKEN", and so must not be repeated. Only what reads as a name passes.
func MayBeValue(typed string) bool {
	const word = `([A-Z]{1,16}[0-9]{0,3}|[A-Z0-9]{1,5}|[A-Z]?[a-z]{1,16}([A-Z][a-z]{1,12}){0,3})`
	return !regexp.MustCompile(`^_*` + word + `([_.]+` + word + `){0,7}$`).MatchString(typed)
}

// Random reports whether text is one long word that a generator made. Names
// that people make up change between capitals, small letters and digits far less often.
func Random(text string) bool {
	const (
		shortest                   = 20
		small, capital, digit byte = 1, 2, 4
	)
	var previous, seen byte
	changes := 0
	for i := range len(text) {
		var class byte
		switch c := text[i]; {
		case c >= 'a' && c <= 'z':
			class = small
		case c >= 'A' && c <= 'Z':
			class = capital
		case c >= '0' && c <= '9':
			class = digit
		case strings.IndexByte("+/=_-", c) >= 0:
			previous = 0
			continue
		default:
			return false
		}
		if previous != 0 && class != previous && (previous != capital || class != small) {
			changes++
		}
		previous, seen = class, seen|class
	}
	isUUID := len(text) == 36 && strings.Count(text, "-") == 4
	return len(text) >= shortest && seen&digit != 0 && changes*4 > len(text) && !isUUID
}
