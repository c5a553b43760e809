package shape

import (
	"bytes"
	b64 "encoding/base64"
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

const (
	kindPrivateKey = "private-key"
	// maxKeyGap bounds what may stand between two lines of a key: a file's name, a line number, a log's prefix.
	maxKeyGap = 200
	// Headers may come before a key's first line, and a blank line between two others.
	maxBreaksBefore, maxBreaksWithin = 6, 2
	pemWidth                         = 64
	armour                           = "-----"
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
	end := s.skip(at+1, upper36|blank, maxName)
	if !chars.ContainsFold(s.text[at:end], "private key") || !s.has(end, "----") {
		return
	}
	inDiff := s.at(s.skipBack(at, dash, 2*len(armour))-1) == '+'
	s.keyBody(at, s.skip(end, dash, len(armour)), inDiff)
}

// puttyKey is the rule for PuTTY's key files, at the dash of Private-Lines.
func (s *scan) puttyKey(at int) {
	start := at - len("Private")
	if s.has(start, "Private-Lines: ") {
		s.keyBody(at, s.skip(start+len("Private-Lines: "), digit, 3), s.at(start-1) == '+')
	}
}

// bareKey is the rule for a key in base64 with no BEGIN line, at its first character.
func (s *scan) bareKey(start int) {
	const shortest, widest = 64, 76
	if !s.startsWord(start) || containsByte("+/", s.at(start-1)) && !s.startsLine(start-1) {
		return
	}
	if bytes.Contains(s.text[max(0, start-maxName/2):start], []byte("TESTING KEY-")) {
		return // Go's label for a key that is published
	}
	if !s.startsKey(start) {
		return
	}
	end, length := s.skipEscaped(start, base64&^equals, maxValue)
	end, padding := s.skipEscaped(end, equals, len("=="))
	if length += padding; length < shortest {
		return
	}
	if s.likely = start; length <= widest && length%2 == 0 && padding == 0 {
		s.keyBody(start, start, s.at(start-1) == '+')
	} else {
		s.report(kindPrivateKey, extent{start, end})
	}
}

// startsKey reports whether the base64 at i starts as a private key does. In DER it is a sequence
// that starts with a version, which a certificate or a public key has not.
func (s *scan) startsKey(i int) bool {
	const enough, sequence, longForm = 16, 0x30, 0x80
	end, _ := s.skipEscaped(i, base64, enough)
	header, _ := b64.StdEncoding.AppendDecode(nil, s.sampleOf(extent{i, end}))
	if len(header) < len("openssh-key") || header[0] != sequence {
		return bytes.HasPrefix(header, []byte("openssh-key"))
	}
	content := header[2:]
	if header[1] > longForm {
		content = content[min(int(header[1]-longForm), len(content)):]
	}
	// Versions 0 and 1 are those of PKCS #1, PKCS #8 and SEC 1, and 3 is PKCS #12's.
	versionsAndTags := []string{"\x00\x02", "\x00\x30", "\x01\x04", "\x01\x30", "\x03\x30"}
	return slices.ContainsFunc(versionsAndTags, func(rest string) bool {
		return bytes.HasPrefix(content, []byte("\x02\x01"+rest))
	})
}

// A keyGap is what has been seen since the last line of a key.
type keyGap struct {
	start, breaks  int
	quoted, worded bool
}

// keyBody reports the lines of base64 from i on. It needs no END line.
func (s *scan) keyBody(anchor, i int, inDiff bool) {
	var lines []keyLine
	gap, maxBreaks := keyGap{start: i}, maxBreaksBefore
	for i-gap.start < maxKeyGap && i-anchor < maxValue && gap.breaks <= maxBreaks {
		c := s.char(i)
		if s.isArmour(i) || c.r == noChar || c.r == '«' {
			break
		}
		startsBare := gap.breaks > 0 && !gap.worded && s.startsLine(i)
		isSign := inDiff && c.r == '+' && startsBare
		if isSign || !base64.HasRune(c.r) {
			gap.quoted = gap.quoted || isQuote(c.r)
			if c.r == '\n' {
				gap.breaks++
			}
			i = c.next
			continue
		}
		if lines != nil && containsByte("Mb", s.at(i)) && s.startsKey(i) {
			break // the next key, which has an anchor of its own
		}
		end, _ := s.skipEscaped(i, base64, anchor+maxValue-i)
		line := keyLine{extent{i, end}, gap.quoted && lines != nil}
		full, short := s.classifyKeyLine(line.extent)
		isKeys := full || short && lines != nil
		if i = end; !isKeys || gap.breaks == 0 && gap.worded {
			gap.worded = gap.worded || chars.Of(s.text[line.start:end])&letter != 0
			if lines == nil && end == len(s.text) && gap.breaks > 0 {
				s.likely = line.start
			}
			continue
		}
		lines, gap, maxBreaks = append(lines, line), keyGap{start: end}, maxBreaksWithin
		if !full {
			break
		}
	}
	if lines == nil || lines[0].start-anchor > maxReach {
		return
	}
	key := finding{extent: extent{lines[0].start, gap.start}, kind: kindPrivateKey, lines: lines}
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
	const nearlyFull, shortest = 60, 3
	isSetOff := next.r <= ' ' || strings.ContainsRune("\"'`\\<", next.r) || s.has(e.end, "--")
	if !isSetOff && e.end-e.start < pemWidth {
		return false, false // part of a margin, such as a path before a colon
	}
	text := s.sampleOf(e)
	has := chars.Of(text)
	switch {
	case text[0] == '=':
		return false, false // PGP's checksum
	case len(text) >= nearlyFull && !hex.Spans(text), len(text) >= minLengthy && has.MixesCases():
		return secret.WordShare(text) < secret.MostlyWords, false
	}
	last := next.r != ' ' && next.r != '\t' || s.has(next.next, "--")
	isEncoded := has.HasAny(equals) || has.MixesCases() && secret.WordShare(text) < secret.NothingButWords
	return false, last && len(text) >= shortest && isEncoded
}
