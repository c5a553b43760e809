package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// printf returns what the builtin of that name prints. It uses its format again while arguments are left.
func (w *walker) printf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	format, args := words[0], words[1:]
	cost := len(format) + padding(format)
	var text strings.Builder
	for w.spend(cost) {
		printed, used, err := expand.Format(new(expand.Config), format, args)
		if err != nil { // a conversion that the library lacks, such as %q or %.4s
			return Unknown + Secrets(words...) + "\n"
		}
		text.WriteString(printed)
		if args = args[used:]; used == 0 || len(args) == 0 {
			break
		}
	}
	return withMarksOf(text.String(), Secrets(words[:len(words)-len(args)]...))
}

// padding returns the sum of the widths in a format.
func padding(format string) (width int) {
	for _, conversion := range strings.Split(format, "%")[1:] {
		conversion = strings.TrimLeft(conversion, "+- ")
		digits := conversion[:len(conversion)-len(strings.TrimLeft(conversion, "0123456789"))]
		n, _ := strconv.ParseUint(digits, 10, 24) // which gives its limit for a larger number
		width += int(n)
	}
	return width
}

// decodeEscapes reads the escapes of $'…'.
func decodeEscapes(text string) string {
	plain, _, _ := expand.Format(new(expand.Config), text, nil) // only a conversion can fail, and nil means none
	return withMarksOf(plain, Secrets(text))
}

// withMarksOf returns text with just the given marks: an escape cannot forge one, nor %d or %c lose one.
func withMarksOf(text, marks string) string {
	text = strings.Map(func(r rune) rune {
		if isMark(r) && !strings.ContainsRune(marks, r) {
			return unknown
		}
		return r
	}, strings.ToValidUTF8(text, Unknown))
	for _, mark := range marks {
		if !strings.ContainsRune(text, mark) {
			text += string(mark)
		}
	}
	return text
}
