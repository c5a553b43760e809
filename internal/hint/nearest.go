package hint

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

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
