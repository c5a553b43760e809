package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
)

const sedQuietFlags, sedNullFlags = "-n|--quiet|--silent", "-z|--null-data"

func sedDialect(c *shell.Command) dialect {
	if c.Is("sed|gsed !-E|-r|--regexp-extended") {
		return basic
	}
	return extended
}

// A lineEdit returns what becomes of a line, which is nothing if it is deleted.
type lineEdit func(line string) string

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
			c.pattern, script, _ = cutDelimited(script[1:], '/', true)
			script, ok = strings.CutPrefix(script, "d")
			c.deletes = true
		case script[0] == 's' && len(script) > 1:
			delimiter, rest := script[1], ""
			c.pattern, rest, _ = cutDelimited(script[2:], delimiter, true)
			c.replacement, rest, ok = cutDelimited(rest, delimiter, false)
			script = strings.TrimLeft(rest, "gpiImM0123456789")
			c.flags = rest[:len(rest)-len(script)]
		}
		if !ok {
			return changes, false
		}
		changes = append(changes, c)
	}
}

// cutDelimited is strings.Cut at the first delimiter that is neither escaped nor, in a pattern, between brackets.
func cutDelimited(text string, delimiter byte, isPattern bool) (before, after string, found bool) {
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == delimiter:
			return text[:at], text[at+1:], true
		case c == '\\':
			at++
		case c == '[' && isPattern:
			at += max(0, strings.IndexByte(text[at:], ']'))
		}
	}
	return text, "", false
}

// compile returns what a change makes of a line, or nil if that cannot be told.
func (c change) compile(d dialect) lineEdit {
	pattern := lineTest{pattern: c.pattern, dialect: d, exactCase: !strings.ContainsAny(c.flags, "iI")}.compile()
	if pattern == nil || strings.Contains(c.pattern, `\K`) {
		return nil
	}
	replacement := strings.NewReplacer(
		"&", "${0}", `\1`, "${1}", `\2`, "${2}", `\3`, "${3}", "$1", "${1}", "$2", "${2}",
	).Replace(c.replacement)
	return func(line string) string {
		match := pattern.FindStringSubmatchIndex(line)
		switch {
		case match == nil:
			return line
		case c.deletes:
			return ""
		case strings.Contains(c.flags, "g"):
			return pattern.ReplaceAllString(line, replacement)
		}
		return line[:match[0]] + string(pattern.ExpandString(nil, replacement, line, match)) + line[match[1]:]
	}
}
