package shape

import (
	"bytes"
	"slices"

	"github.com/sec/sec/internal/secret"
)

// In notes, tickets and chats a password follows its label with any punctuation, or none. So it has to look like one.

// label is the rule for the labels that are no name in code: p/w, and the Korean words.
func label(text string) func(*scan, int) {
	return func(s *scan, at int) {
		if s.has(at, text) && s.startsWord(at) {
			s.afterLabel(at + len(text))
		}
	}
}

// notedPassword is the rule for a password's label in prose, such as "pw" or "password for ann". stem is inside it.
func (s *scan) notedPassword(stem int) {
	end := stem + len("pw")
	if s.hasFold(stem, "pass") {
		end = stem + len("pass")
	}
	end = s.skip(end, letter, len("phrase"))
	isWholeWord := s.startsWord(stem) && !containsByte("._-", s.at(stem-1))
	word := s.text[stem:end]
	switch {
	case letter.Has(s.at(end)), !isWholeWord && s.at(end) != ':':
	case bytes.EqualFold(word, []byte("pass")):
		if s.has(end, " - ") {
			s.afterLabel(end)
		}
	case !isPasswordLabel(word):
	case s.has(end, " for "):
		if end = s.skip(end+len(" for "), dotted, maxName/2); s.at(end) == ':' {
			s.afterLabel(end)
		}
	default:
		s.afterLabel(end)
	}
}

func isPasswordLabel(word []byte) bool {
	return slices.ContainsFunc([]string{"pw", "pwd", "passwd", "password", "passphrase"}, func(label string) bool {
		return bytes.EqualFold(word, []byte(label))
	})
}

// afterLabel judges the word after the punctuation at i.
func (s *scan) afterLabel(i int) {
	const longestGap = len(" - ")
	start := i
	for start-i < longestGap && containsByte(" :=-(>", s.at(start)) {
		start++
	}
	if start == i || s.endsWith(start, "->") || s.endsWith(start, " -") {
		return
	}
	v := s.value(start)
	if text := s.sampleOf(v.extent); !v.spaced && isPasswordLike(text) && secret.Random(text) {
		s.judge(v, chosen)
	}
}
