package shape

import (
	"bytes"
	"slices"

	"github.com/sec/sec/internal/secret"
)

const (
	maxIndent = 48
	// maxLine bounds the line that is read to find the next one.
	maxLine = 8 << 10
)

// A line is one of YAML's, without its margin.
type line struct{ start, indent int }

// lineAt reads the margin of the line that starts at i: a diff's sign, a number, and the indentation.
func (s *scan) lineAt(i int) line {
	if s.at(i) == '+' || s.has(i, "-  ") {
		i++
	}
	if after, ok := s.skipLineNumber(s.skip(i, blank, maxIndent)); ok {
		i = after
	}
	start := s.skipBlanks(i)
	return line{start, start - i}
}

// nextLine returns the line after the one that i is in.
func (s *scan) nextLine(i int) (next line, ok bool) {
	for limit := i + maxLine; i < limit; {
		i = s.skip(i, anyBase64|dot|blank, limit-i)
		c := s.char(i)
		switch i = c.next; c.r {
		case '\n':
			return s.lineAt(i), true
		case noChar:
			return next, false
		}
	}
	return next, false
}

// lineOf returns the line that i is in, if that starts shortly before.
func (s *scan) lineOf(i int) line {
	for start := i; start > max(0, i-maxFollow); start-- {
		if s.startsLine(start) {
			return s.lineAt(start)
		}
	}
	return line{start: i}
}

// blockScalar judges the lines of a name's | or > block, of which the first starts at i.
func (s *scan) blockScalar(name extent, i int, doubt secret.Doubt) {
	first := s.word(i)
	if s.endsLine(first) {
		found := len(s.found)
		if s.assigned(pair{name, remote, first}, doubt); len(s.found) > found {
			s.continueBlock(&s.found[found])
		}
		return
	}
	const longestPhrase = 160
	phrase := value{extent: extent{i, s.skip(i, lower36|blank|dash, longestPhrase)}}
	phrase.after = phrase.end
	if doubt == secret.Certain && namesPassword(s.of(name)) && s.endsLine(phrase) {
		phrase.end = s.skipBack(phrase.end, blank, phrase.end-phrase.start)
		if isPassphrase(s.of(phrase.extent)) {
			s.judge(phrase, anyWords)
		}
	}
}

// continueBlock makes the further lines of wrapped base64 a part of the finding on a block's first line.
func (s *scan) continueBlock(f *finding) {
	indent := s.lineOf(f.start).indent
	lines := []keyLine{{extent: f.extent}}
	for end := f.end; end-f.start < maxValue; {
		if r := s.char(s.skipBlanks(end)).r; r != '\n' && r != '\r' {
			break // a comment, or the end of a string round the block
		}
		next, ok := s.nextLine(end)
		if !ok || next.indent < max(indent, 1) {
			break
		}
		v := value{extent: extent{start: next.start}}
		v.end, _ = s.skipEscaped(v.start, anyBase64|dot, f.start+maxValue-v.start)
		if v.after = v.end; v.end == v.start || !s.endsLine(v) {
			break
		}
		lines, end = append(lines, keyLine{extent: v.extent}), v.end
	}
	if s.likely = f.start; len(lines) > 1 {
		f.lines, f.end = lines, lines[len(lines)-1].end
	}
}

// isPassphrase reports whether text is a few words, none of which a sentence needs.
func isPassphrase(text []byte) bool {
	const fewestWords = 3
	words := bytes.Fields(text)
	return len(words) >= fewestWords && !slices.ContainsFunc(words, func(word []byte) bool {
		switch string(word) {
		case "a", "an", "the", "to", "of", "for", "is", "be", "in", "or", "and", "with",
			"that", "if", "not", "must", "-":
			return true
		}
		return false
	})
}
