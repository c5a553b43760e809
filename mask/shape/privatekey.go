package shape

import (
	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

const (
	kindPrivateKey = "private-key"
	// maxKeyGap bounds what may stand between two lines of a key: a file's name, a line number, a log's prefix.
	maxKeyGap = 200
)

// A keyLine is one line of a key's base64.
type keyLine struct {
	extent
	apart bool // a quote comes before it, which the marker must leave in place
}

// armouredKey is the rule for PEM, OpenSSH and PGP keys, at the last dash before BEGIN.
// The BEGIN and END lines stay, so that the reader can tell what was there.
func (s *scan) armouredKey(at int) {
	if !s.has(at, "-BEGIN ") {
		return
	}
	end := s.skip(at+1, upper36|blank, 48)
	if !chars.ContainsFold(s.text[at:end], "private key") || !s.has(end, "----") {
		return
	}
	inDiff := s.at(s.skipBack(at, dash, 8)-1) == '+'
	s.keyBody(at, s.skip(end, dash, 5), inDiff)
}

// puttyKey is the rule for PuTTY's key files, at the dash of Private-Lines.
func (s *scan) puttyKey(at int) {
	start := at - len("Private")
	if s.has(start, "Private-Lines: ") {
		s.keyBody(at, s.skip(start+len("Private-Lines: "), digit, 3), s.at(start-1) == '+')
	}
}

// A keyGap is what has been seen since the last line of a key.
type keyGap struct {
	start, breaks  int
	quoted, worded bool
}

// keyBody reports the lines of base64 from i on. It needs no END line.
func (s *scan) keyBody(anchor, i int, inDiff bool) {
	var lines []keyLine
	gap, maxBreaks := keyGap{start: i}, 6 // headers may come before the first line
	for i-gap.start < maxKeyGap && i-anchor < maxValue && gap.breaks <= maxBreaks && !s.isArmour(i) {
		c := s.char(i)
		if c.r == noChar || c.r == '«' {
			break
		}
		if !base64.HasRune(c.r) || c.r == '+' && inDiff && gap.breaks > 0 && !gap.worded && s.startsLine(i) {
			gap.quoted = gap.quoted || isQuote(c.r)
			if c.r == '\n' {
				gap.breaks++
			}
			i = c.next
			continue
		}
		end, _ := s.skipEscaped(i, base64, anchor+maxValue-i)
		line := keyLine{extent{i, end}, gap.quoted && lines != nil}
		full, short := s.classifyKeyLine(line.extent)
		if i = end; gap.breaks == 0 && gap.worded || !full && (!short || lines == nil) {
			gap.worded = gap.worded || chars.Of(s.text[line.start:end])&letter != 0
			if lines == nil && end == len(s.text) && gap.breaks > 0 {
				s.likely = line.start
			}
			continue
		}
		lines, gap, maxBreaks = append(lines, line), keyGap{start: end}, 2
		if !full {
			break
		}
	}
	if lines == nil || lines[0].start-anchor > maxReach {
		return
	}
	key := finding{extent{lines[0].start, gap.start}, kindPrivateKey, lines}
	s.found = append(s.found, key)
	// A prompt after a key that was cut short is no part of it.
	if isPrompt := gap.worded && s.text[len(s.text)-1] == ' '; !isPrompt {
		s.likely = key.start
	}
	// The stream must not be cut between two markers of one key, so it is let go only well before the edge.
	s.starved = s.starved || s.flow == mask.Flowing && len(s.text)-key.end < mask.Lookbehind
}

func (s *scan) isArmour(i int) bool {
	return s.has(i, "--END") || s.has(i, "- END") || s.has(i, "--BEGIN")
}

// classifyKeyLine tells whether a run of base64 characters is a line of a key, or could be its last.
func (s *scan) classifyKeyLine(e extent) (full, short bool) {
	next := s.char(e.end)
	if next.r > ' ' && !isQuote(next.r) && next.r != '\\' && next.r != '<' && !s.has(e.end, "--") && e.end-e.start < 64 {
		return false, false // part of a margin, such as a path before a colon
	}
	text := s.sampleOf(e)
	has := chars.Of(text)
	switch {
	case text[0] == '=':
		return false, false // PGP's checksum
	case len(text) >= 60 && !hex.Spans(text), len(text) >= 20 && has.MixesCases():
		return secret.WordShare(text) < 60, false
	}
	last := next.r != ' ' && next.r != '\t' || s.has(next.next, "--")
	return false, last && len(text) >= 3 && (has&equals != 0 || has.MixesCases() && secret.WordShare(text) < 100)
}
