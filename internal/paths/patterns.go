package paths

import "strings"

// Literal returns the glob pattern that matches path alone, whatever characters it has.
func Literal(path string) string {
	var pattern strings.Builder
	for _, c := range []byte(path) {
		if strings.IndexByte(`\*?[]{}`, c) >= 0 {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(c)
	}
	return pattern.String()
}

// Patterns puts each glob pattern below the folder dir.
func Patterns(dir string, patterns ...string) (joined []string) {
	for _, pattern := range patterns {
		joined = append(joined, Literal(strings.TrimSuffix(dir, "/"))+"/"+pattern)
	}
	return joined
}
