package secret

import (
	"bytes"
	"strings"

	"github.com/sec/sec/internal/chars"
)

// Random reports whether a generator made text: it is a token, or a password from a manager.
// Text under eight bytes is too short to tell, and counts as a person's.
func Random[Text ~string | ~[]byte](text Text) bool {
	data := []byte(text)
	if isLeet(data) {
		return false
	}
	if Generated(data) || Scrambled(data) && !isWorded(data) {
		return true
	}
	// A URL, a document or a key file is as random as its most random word.
	const longEnough = 16
	for start, end := range runs(data) {
		if end-start >= longEnough && end-start < len(data) && Generated(data[start:end]) {
			return true
		}
	}
	const shortest = 8
	return len(data) >= shortest && isNoise(data)
}

// Worded reports whether a person made text up of words, with a number or a symbol or two.
// A short run of noise is neither that nor [Random].
func Worded[Text ~string | ~[]byte](text Text) bool {
	data := []byte(text)
	return !Random(data) && (WordShare(data) >= SomeWords || isLeet(data))
}

// isLeet reports whether text is words with some letters swapped for digits and symbols, as in Sup3rS3cr3t!.
func isLeet(text []byte) bool {
	const swapped, meant, longest = "01345$@7!", "oieassati", 24
	if len(text) > longest || chars.Hex.Spans(text) {
		return false
	}
	spelt := bytes.Clone(bytes.TrimRightFunc(text, func(r rune) bool { return !chars.Letter.HasRune(r) }))
	for i, c := range spelt {
		if k := strings.IndexByte(swapped, c); k >= 0 {
			spelt[i] = meant[k]
		}
	}
	letters := 0
	for word := range Words(spelt) {
		if len(word) <= longestAcronym || oddPairs(word) > len(word)/minRun {
			return false
		}
		letters += len(word)
	}
	return 3*letters >= 2*len(text) && !chars.Of(spelt).HasAny(chars.Digit)
}

// isWorded reports whether text is words with a number and a symbol or two, as in Winter2031!.
func isWorded(text []byte) bool {
	const mostScraps = 3
	return WordShare(text) >= SomeWords && scraps(text) <= mostScraps
}

// isNoise reports whether text mixes sorts of characters freely, with hardly a word among them.
func isNoise(text []byte) bool {
	const bytesPerScrap = 4
	has := chars.Of(text)
	isMixed := has.MixesCases() || has.HasAny(chars.Letter) && has.HasAny(chars.Digit)
	isOneWord := !has.HasAny(chars.Blank) && !bytes.Contains(text, []byte("://"))
	isScrappy := WordShare(text) < HalfWords && scraps(text) > len(text)/bytesPerScrap && !isVersionOrDate(text)
	return isMixed && isOneWord && isScrappy
}

// Lengths at which chance becomes a poorer explanation of a text.
const (
	minGenerated = 12
	minRun       = 7 // of letters and digits, without which text is at most a serial number
	mediumRun    = 10
	longRun      = 16
	longText     = 20 // more digits than any 64-bit id
	veryLongText = 32
)

// Generated is the half of [Random] for tokens: text of letters, digits and the punctuation of base64.
// It is strict enough to be asked about source code.
func Generated(text []byte) bool {
	const punctuation = chars.AnyBase64 | chars.Dot | chars.Tilde | chars.Percent
	longest, lastRun, breaks := 0, 0, 0
	for _, c := range text {
		switch {
		case chars.Base62.Has(c):
			lastRun++
			longest = max(longest, lastRun)
		case punctuation.Has(c), c == ':', c == '|':
			lastRun = 0
			breaks++
		default:
			return false
		}
	}
	has := chars.Of(text)
	switch {
	case len(text) < minGenerated:
		return false
	case !has.HasAny(chars.Letter):
		return breaks == 0 && len(text) >= longText
	case longest < minRun:
		return isSerial(text)
	case isBrokenUp(text, breaks):
		return false
	}
	share := WordShare(text)
	if hasTooFewWords(text, longest, share) {
		return true
	}
	if tail := text[len(text)-lastRun:]; breaks > 0 && lastRun >= longRun && chars.Of(tail).MixesCases() {
		return Generated(tail) // words can be a label in front, as in prod_live_…
	}
	return breaks <= len(text)/longRun && hasChanceWords(text, share)
}

// isBrokenUp reports whether text has more punctuation than base64 has by chance, as names and paths do.
func isBrokenUp(text []byte, breaks int) bool {
	const bytesPerBreak, bytesPerField = 5, 8
	has := chars.Of(text)
	if bytesPerBreak*breaks >= len(text) {
		return has.HasAny(chars.Dot) || !has.MixesCases()
	}
	return bytesPerField*breaks >= len(text) && has.HasAny(chars.Dot) && Identifier(text)
}

// hasTooFewWords reports whether text, whose longest run is given, cannot be made of words and abbreviations.
func hasTooFewWords(text []byte, longest int, share Share) bool {
	switch has := chars.Of(text); {
	case has.HasAny(chars.Digit):
		isLong := len(text) >= veryLongText && longest >= longRun
		return share < NearlyHalf || isLong && share <= HalfWords
	case longest >= longRun:
		return share < NearlyHalf
	default: // without a digit it takes more to tell randomness from abbreviations
		isLong := len(text) >= longText && longest >= mediumRun
		return isLong && has.MixesCases() && share < FewWords
	}
}

// hasChanceWords reports whether text is random although much of it reads as words.
func hasChanceWords(text []byte, share Share) bool {
	const mixedScraps, digitScraps, lettersPerOdd = 5, 3, 7
	switch has := chars.Of(text); {
	case has.MixesCases():
		return share >= FewWords && share < TwoThirds && scraps(text) >= mixedScraps
	case has.HasAny(chars.Digit):
		isScrappy := share < OnlyWords && scraps(text) >= digitScraps
		return len(text) >= longRun && isScrappy && !Technical(text)
	default:
		return len(text) >= longText && chars.Letter.Spans(text) && oddPairs(text) > len(text)/lettersPerOdd
	}
}

// isSerial reports whether text is random groups of one width, as in a licence key or an app password.
func isSerial(text []byte) bool {
	const narrowest, fewestGroups = 4, 4
	width := chars.Base62.Span(text)
	if width < narrowest || len(text)+1 < fewestGroups*(width+1) {
		return false
	}
	for group := range bytes.SplitSeq(text, []byte("-")) {
		if len(group) != width || !chars.Base62.Spans(group) {
			return false
		}
	}
	return WordShare(text) <= HalfWords
}

// Scrambled reports whether text is a password by its looks alone: it is random but for
// having symbols in it, or has all of the four sorts of character that rules ask for.
func Scrambled(text []byte) bool {
	const shortest, djangoScraps = 10, 12
	if len(text) < shortest || isCharacterClass(text) || bytes.IndexByte(text, '\\') >= 0 {
		return false
	}
	has, hasNoise := chars.Of(text), bytes.ContainsAny(text, "!@#%^")
	switch {
	case has.MixesCases() && has.HasAny(chars.Digit):
		if hasNoise && !bytes.ContainsAny(text, "./({[") {
			return true
		}
		return (hasNoise || len(text) >= longRun) && WordShare(text) < FewWords
	case has.MixesCases():
		return hasNoise && len(text) >= minGenerated && WordShare(text) < FewWords
	}
	isMixed := hasNoise && has.HasAny(chars.Letter) && has.HasAny(chars.Digit)
	return isMixed && len(text) >= veryLongText && scraps(text) >= djangoScraps
}

// isCharacterClass reports whether text has a regular expression's [a-z] in it.
func isCharacterClass(text []byte) bool {
	if bytes.IndexByte(text, '[') < 0 {
		return false
	}
	return chars.ContainsFold(text, "a-z") || chars.ContainsFold(text, "0-9") || chars.ContainsFold(text, "[^")
}
