package shell

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/sec/sec/internal/hint"
)

// Holes are runes of a private-use plane. Walk clears the line of them first.
const (
	// Unknown stands for any text that cannot be known without running the line.
	Unknown = string(unknown)
	// Number stands for a text that starts with a count or a line's number.
	Number = "0" + Unknown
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

// Quote returns text as one word of a line. Unlike hint.Quote, which would escape them, it keeps the holes.
// A NUL, which no word can hold, becomes one.
func Quote(text string) string {
	if text = strings.ReplaceAll(text, "\x00", Unknown); Known(text) {
		return hint.Quote(text)
	}
	var word strings.Builder
	for text != "" {
		size := strings.Index(text, holePrefix)
		if size < 0 {
			size = len(text)
		}
		if size > 0 {
			word.WriteString(hint.Quote(text[:size]))
		} else {
			_, size = utf8.DecodeRuneInString(text)
			word.WriteString(`"` + text[:size] + `"`)
		}
		text = text[size:]
	}
	return word.String()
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
