package hint

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns text as one word of a command that a hint offers, safe to print and to paste.
func Quote(text string) string {
	word, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return strconv.Quote(text)
	}
	return word
}
