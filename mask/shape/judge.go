package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// kindSecret is the kind of every value that is known only by its context, so
// that it gets one marker in a URL, a header and a variable alike.
const kindSecret = "secret"

// minSecret is the length of the shortest value that context can make a secret.
const minSecret = secret.MinStrong

// judge reports a value if it clears the threshold, and waits for one that the text ends in.
func (s *scan) judge(v value, needs threshold) {
	if needs == never {
		return
	}
	text := s.sampleOf(v.extent)
	if s.flow == mask.Idle && !v.spaced && isWorthAWait(text, needs) {
		s.likely = v.start
	}
	if !s.endsOwnName(v.extent) && clears(text, needs) {
		s.report(kindSecret, v.extent)
	}
}

// endsOwnName reports whether a value is the end of a marker, or of a marker's name as sec's hints and notes give it.
func (s *scan) endsOwnName(e extent) bool {
	start, next := e.start-len(kindSecret+":"), s.char(e.end).r
	if next == '»' {
		return true
	}
	standsAlone := containsByte(" \"`", s.at(start-1)) && next != '@'
	if !standsAlone || !s.has(start, kindSecret+":") {
		return false
	}
	_, ours := mask.ParseMarker(string(s.text[start:e.end]), nil)
	return ours
}

// isWorthAWait reports whether the start of a value is likely to go on to clear the threshold.
func isWorthAWait(start []byte, needs threshold) bool {
	const enoughToTell = 8
	if needs < lengthy {
		return chars.Of(start).HasAny(base62)
	}
	return len(start) >= enoughToTell && secret.WordShare(start) < secret.HalfWords
}

func clears(text []byte, needs threshold) bool {
	switch {
	case len(text) < minSecret, isReference(text), isLocation(text), isRate(text), secret.PublicData(text):
		return false
	case isTypeName(text):
		return false
	case secret.Generated(text):
		return (needs < lengthy || len(text) >= minLengthy) && !isStandIn(text)
	case needs >= generated, isCode(text), needs == chosen && !isChosen(text):
		return false
	}
	return !isStandIn(text) && !secret.Weak(text)
}

// isChosen reports whether text mixes letters with digits or symbols, as passwords are made to.
func isChosen(text []byte) bool {
	const shortest = 7
	has := chars.Of(text)
	isMixed := has.HasAny(letter) && (has.HasAny(digit) || bytes.ContainsAny(text, "!@#$%^&*+?"))
	isOneWord := len(text) >= shortest && !has.HasAny(blank)
	return isMixed && isOneWord && !secret.Technical(text)
}
