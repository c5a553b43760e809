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
const minSecret = 6

// judge reports a value if it clears the bar, and waits for one that the text ends in.
func (s *scan) judge(v value, needs bar) {
	text := s.sampleOf(v.extent)
	if s.flow == mask.Idle && !v.spaced && chars.Of(text)&base62 != 0 && (needs < barLong || len(text) >= 8 && secret.WordShare(text) < 50) {
		s.likely = v.start
	}
	if len(text) >= minSecret && s.char(v.end).r != '»' && clears(text, needs) {
		s.report(kindSecret, v.extent)
	}
}

func clears(text []byte, needs bar) bool {
	if isReference(text) || isLocation(text) || secret.PublicData(text) {
		return false
	}
	switch {
	case secret.Generated(text):
		return (needs < barLong || len(text) >= 20) && !isStandIn(text)
	case needs >= barGenerated, isCode(text), needs == barChosen && !isChosen(text):
		return false
	}
	return !isStandIn(text) && !secret.Weak(text)
}

// isChosen reports whether text mixes letters with digits or symbols, as passwords are made to.
func isChosen(text []byte) bool {
	has := chars.Of(text)
	return len(text) >= 7 && has&letter != 0 && has&blank == 0 && (has&digit != 0 || bytes.ContainsAny(text, "!@#$%^&*+?")) && !secret.Technical(text)
}

// isStandIn reports whether text only stands for a secret, as in documentation and tests.
func isStandIn(text []byte) bool { return secret.Placeholder(text) || secret.Stock(text) }
