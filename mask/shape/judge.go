package shape

import (
	"bytes"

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
	if s.flow == mask.Idle && !v.spaced && alphabetOf(text)&base62 != 0 && (needs < barLong || len(text) >= 8 && wordShare(text) < 50) {
		s.likely = v.start
	}
	if len(text) >= minSecret && s.char(v.end).r != '»' && clears(text, needs) {
		s.report(kindSecret, v.extent)
	}
}

func clears(text []byte, needs bar) bool {
	if isReference(text) || isLocation(text) || isPublicData(text) {
		return false
	}
	switch {
	case isGenerated(text):
		return (needs < barLong || len(text) >= 20) && !isPlaceholder(text)
	case needs >= barGenerated, isCode(text), needs == barChosen && !isChosen(text):
		return false
	}
	return !isPlaceholder(text) && !mask.Weak("PASSWORD", text)
}

// isChosen reports whether text mixes letters with digits or symbols, as passwords are made to.
func isChosen(text []byte) bool {
	has := alphabetOf(text)
	return len(text) >= 7 && has&letter != 0 && has&blank == 0 && (has&digit != 0 || bytes.ContainsAny(text, "!@#$%^&*+?")) && !isTechnical(text)
}

// isTechnical reports whether text is an identifier that owes its digits to a type or an algorithm.
func isTechnical(text []byte) bool {
	for _, term := range [...]string{"int8", "int16", "int32", "int64", "base64", "utf8", "sha1", "sha256", "sha512", "md5", "x509", "oauth2"} {
		if containsFold(text, term) {
			return isIdentifier(text)
		}
	}
	return false
}
