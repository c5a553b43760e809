package secret

import (
	"regexp"
	"strings"
	"sync"

	"github.com/sec/sec/internal/chars"
)

// MayBeValue reports whether what was typed in a name's place could be a value, as
// after -s "$TOKEN", and so must not be repeated. Only what reads as a name passes.
func MayBeValue(typed string) bool { return !readsAsName().MatchString(typed) }

var readsAsName = sync.OnceValue(func() *regexp.Regexp {
	const word = `([A-Z]{1,16}[0-9]{0,3}|[A-Z0-9]{1,5}|[A-Z]?[a-z]{1,16}([A-Z][a-z]{1,12}){0,3})`
	return regexp.MustCompile(`^_*` + word + `([_.]+` + word + `){0,7}$`)
})

// IsValue reports whether what stands in a name's place is surely a value, as after
// `sec put "$TOKEN"`. A name with a random ending, such as KEY_3f9a, is none.
func IsValue(typed string, shaped Shaped) bool {
	const shortestLabel = 3
	label, _, _ := strings.Cut(typed, "_")
	isLabelled := len(label) >= shortestLabel && label != typed && chars.Upper.Spans([]byte(label))
	isRandom := isToken(typed) && !isLabelled && !isPath(typed)
	return isRandom || shaped([]byte(typed))
}
