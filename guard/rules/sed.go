package rules

import "strings"

// A change is a command of sed's that is s/PATTERN/REPLACEMENT/FLAGS, or /PATTERN/d.
type change struct {
	pattern, replacement, flags string
	deletes                     bool
}

// changesOf reads a script up to its first command of another kind. whole says that it has none.
func changesOf(script string) (changes []change, whole bool) {
	for {
		if script = strings.TrimLeft(script, "; \t\n"); script == "" {
			return changes, len(changes) > 0
		}
		var c change
		var ok bool
		switch {
		case script[0] == '/':
			c.pattern, script, _ = cutUnescaped(script[1:], '/')
			script, ok = strings.CutPrefix(script, "d")
			c.deletes = true
		case script[0] == 's' && len(script) > 1:
			delimiter, rest := script[1], ""
			c.pattern, rest, _ = cutUnescaped(script[2:], delimiter)
			c.replacement, rest, ok = cutUnescaped(rest, delimiter)
			script = strings.TrimLeft(rest, "gpiI")
			c.flags = rest[:len(rest)-len(script)]
		}
		if !ok {
			return changes, false
		}
		changes = append(changes, c)
	}
}

// cutUnescaped is strings.Cut at the first delimiter that no backslash escapes.
func cutUnescaped(text string, delimiter byte) (before, after string, found bool) {
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case delimiter:
			return text[:at], text[at+1:], true
		case '\\':
			at++
		}
	}
	return text, "", false
}

// renames reports whether a change puts one name in the place of another.
func (c change) renames() bool {
	isName := func(text string) bool { return text != "" && leadingName(text) == text }
	return isName(strings.ReplaceAll(c.pattern, `\b`, "")) && isName(c.replacement)
}
