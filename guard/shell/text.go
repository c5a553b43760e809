package shell

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Holes are runes of a private-use plane. Walk clears the line of them first.
const (
	// Unknown stands for any text that cannot be known without running the line.
	Unknown = string(unknown)
	// MaxMarks is how many different secrets a line can have.
	MaxMarks = 0xfff

	unknown    = '\U000F0000'
	holePrefix = "\xf3\xb0" // how UTF-8 starts each of them
)

// Mark returns the text that stands for the Observer's secret number n, below MaxMarks.
func Mark(n int) string { return string(unknown + 1 + rune(n)) }

// Marks yields the offset and number of each secret in text.
func Marks(text string) iter.Seq2[int, int] {
	return func(yield func(at, n int) bool) {
		for at := 0; ; {
			i := strings.Index(text[at:], holePrefix)
			if i < 0 {
				return
			}
			r, size := utf8.DecodeRuneInString(text[at+i:])
			if isMark(r) && !yield(at+i, int(r-unknown-1)) {
				return
			}
			at += i + size
		}
	}
}

func isMark(r rune) bool { return r > unknown && r <= unknown+MaxMarks }

// HasSecret reports whether text has a mark in it.
func HasSecret(text string) bool {
	for range Marks(text) {
		return true
	}
	return false
}

// Known reports whether text has no holes.
func Known(text string) bool { return !strings.Contains(text, holePrefix) }

// Secrets returns the marks of some texts, each once, without what is round them.
func Secrets(texts ...string) string {
	var marks strings.Builder
	var seen [MaxMarks/64 + 1]uint64
	for _, text := range texts {
		for _, n := range Marks(text) {
			if seen[n/64]&(1<<(n%64)) == 0 {
				seen[n/64] |= 1 << (n % 64)
				marks.WriteString(Mark(n))
			}
		}
	}
	return marks.String()
}

// Before returns what comes before separator on each line of text, as cut -f1 does.
func Before(text, separator string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		first, _, _ := strings.Cut(strings.TrimSuffix(line, "\n"), separator)
		kept.WriteString(first + "\n")
	}
	return kept.String()
}

// Elide returns text with an ellipsis in each hole.
func Elide(text string) string {
	return strings.ReplaceAll(replaceMarks(text, Unknown), Unknown, "…")
}

func replaceMarks(text, with string) string {
	if !HasSecret(text) {
		return text
	}
	var replaced strings.Builder
	done := 0
	for at := range Marks(text) {
		replaced.WriteString(text[done:at] + with)
		done = at + len(Unknown)
	}
	return replaced.String() + text[done:]
}

// Among reports whether word is one of the choices, which are separated by |.
// In a choice, * stands for any text.
func Among(word, choices string) bool {
	// Every table is searched through this, so most choices get a look at their first byte only.
	for word != "" && choices != "" {
		end := strings.IndexByte(choices, '|')
		if end < 0 {
			end = len(choices)
		}
		if (choices[0] == word[0] || choices[0] == '*') && fits(word, choices[:end]) {
			return true
		}
		choices = choices[min(end+1, len(choices)):]
	}
	return false
}

func fits(word, pattern string) bool {
	if last := len(pattern) - 1; last < 0 || pattern[last] != '*' && pattern[last] != word[len(word)-1] {
		return false
	}
	first, pattern, wild := strings.Cut(pattern, "*")
	word, ok := strings.CutPrefix(word, first)
	if !ok || !wild {
		return ok && word == ""
	}
	for {
		piece, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(word, piece)
		}
		if _, word, ok = strings.Cut(word, piece); !ok {
			return false
		}
		pattern = rest
	}
}
