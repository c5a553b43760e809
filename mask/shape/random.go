package shape

import "bytes"

// isGenerated reports whether text is a machine's random string.
func isGenerated(text []byte) bool {
	longest, run, breaks := 0, 0, 0
	for _, c := range text {
		switch {
		case base62.has(c):
			run++
			longest = max(longest, run)
		case (anyBase64 | dot | tilde | percent).has(c), c == ':', c == '|':
			run = 0
			breaks++
		default:
			return false
		}
	}
	has := alphabetOf(text)
	switch {
	case len(text) < 12:
		return false
	case has&letter == 0:
		return longest == len(text) && longest >= 20 // more than any 64-bit id
	case longest < 7:
		return isSerial(text)
	case 5*breaks >= len(text) && (has&dot != 0 || !has.mixesCases()), 8*breaks >= len(text) && has&dot != 0 && isIdentifier(text):
		return false
	}
	switch share := wordShare(text); {
	case has&digit != 0 && (share < 45 || share < 52 && len(text) >= 32 && longest >= 16):
		return true
	case longest >= 16 && share < 45, longest >= 10 && len(text) >= 20 && has.mixesCases() && share < 35:
		return true // without a digit it takes more to tell randomness from abbreviations
	case run >= 16 && breaks > 0 && alphabetOf(text[len(text)-run:]).mixesCases():
		return isGenerated(text[len(text)-run:]) // words can be a label in front, as in prod_live_…
	default:
		return 16*breaks <= len(text) && hasChanceWords(text, share)
	}
}

// hasChanceWords reports whether text is random although much of it reads as words.
func hasChanceWords(text []byte, share int) bool {
	switch has := alphabetOf(text); {
	case has.mixesCases():
		return share >= 35 && share < 65 && scraps(text) >= 5
	case has&digit != 0:
		return len(text) >= 16 && share < 85 && scraps(text) >= 3 && !isTechnical(text)
	default:
		return len(text) >= 20 && letter.spans(text) && oddPairs(text) > len(text)/7
	}
}

// isSerial reports whether text is random groups of one width, as in a licence key or an app password.
func isSerial(text []byte) bool {
	width := base62.span(text)
	if width < 4 || len(text) < 4*width+3 || (len(text)+1)%(width+1) != 0 {
		return false
	}
	for i, c := range text {
		if isGap := i%(width+1) == width; isGap && c != '-' || !isGap && !base62.has(c) {
			return false
		}
	}
	return wordShare(text) <= 50
}

// isScrambled reports whether text is a password by itself: random but for having
// symbols in it, or with all of the four sorts of character that rules ask for.
func isScrambled(text []byte) bool {
	isPattern := bytes.IndexByte(text, '[') >= 0 && (containsFold(text, "a-z") || containsFold(text, "0-9") || containsFold(text, "[^"))
	if len(text) < 10 || isPattern || bytes.IndexByte(text, '\\') >= 0 {
		return false
	}
	has, hasNoise := alphabetOf(text), bytes.ContainsAny(text, "!@#%^")
	switch {
	case has.mixesCases() && has&digit != 0:
		return hasNoise && !bytes.ContainsAny(text, "./({[") || (hasNoise || len(text) >= 16) && wordShare(text) < 35
	case has.mixesCases():
		return hasNoise && len(text) >= 12 && wordShare(text) < 35
	}
	return hasNoise && has&letter != 0 && has&digit != 0 && len(text) >= 32 && scraps(text) >= 12 // as Django makes them
}
