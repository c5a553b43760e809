package mask

import (
	"bytes"
	"unicode/utf8"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// This file judges matches so short that chance could have made them: they count only as words.

const (
	// minWordPiece is how much of the start or the end of a random part matches where it stands as a word,
	// and minHexPiece how much if it is all digits or hex.
	minWordPiece = 6
	minHexPiece  = 10
	// pieceToFragment is how many public bytes beside the shortest piece make it a fragment.
	pieceToFragment = minFragment - minWordPiece
	// minNoise is how many digits of base64 or hex before a match say that it lies in encoded data.
	minNoise = 24
	// minSureHex is the shortest value of hex digits that is no accident amid other hex.
	minSureHex = 12
)

// isWordPiece reports whether a is the start or the end of a random part, and stands as a word.
func (s *search) isWordPiece(a alignment) bool {
	f := a.form
	atEdge := a.start.index <= f.prefix || a.end.index == f.last
	if !f.pieces || !atEdge || s.matcher.withoutPieces {
		return false
	}
	piece := span{max(a.start.index, f.prefix), a.end.index}
	if piece.end-piece.start < minWordPiece || !s.standsAlone(a, &alnums) {
		return false
	}
	text := f.text[piece.start:piece.end]
	switch {
	case utf8.RuneCount(text) < minWordPiece, shownCount(text) < stemShown:
		return false
	case len(text) < minHexPiece && consistsOf(text, hexAndSigns) && !chars.Of(text).MixesCases():
		return false
	case secret.Common(text), chars.Base62.Count(text) >= minWordPiece && secret.Sequence(text): // qwerty, 0123456789
		return false
	case a.length() < minEncoded && s.amid(a.start.at, isBase64Digit):
		return false
	}
	return !isWordedPiece(f.text, piece)
}

// hexAndSigns is what numbers, dates, addresses and UUIDs are made of.
var hexAndSigns = byteSet{hexDigits[0] | 1<<'-' | 1<<'.' | 1<<':' | 1<<' ' | 1<<',', hexDigits[1]}

// inNames is what names, paths and sentences are made of.
var inNames = byteSet{hexAndSigns[0] | 1<<'/', wordBytes[1]}

// isWordedPiece reports whether a piece of text is words, as in the password Summer2024!, and so may be in any output.
func isWordedPiece(text []byte, piece span) bool {
	around := piece
	for around.start > 0 && alnums.has(text[around.start-1]) {
		around.start--
	}
	for around.end < len(text) && alnums.has(text[around.end]) {
		around.end++
	}
	// Between a generated password's symbols, any few letters read as an acronym.
	whole, own := text[around.start:around.end], text[piece.start:piece.end]
	if readable, sure := readableWords(whole); readable && (sure || consistsOf(own, inNames)) {
		return true
	}
	if isWorded(own) && secret.WordShare(bytes.TrimRight(own, "0123456789")) >= secret.OnlyWords {
		return true
	}
	// A name that is no English word, with a number or a capital to mark where it ends.
	wider := text[max(0, piece.start-1):min(len(text), piece.end+1)]
	// In a long run of letters and digits that is chance, unless it can be spelt.
	isName := consistsOf(own, lowers) && lowerCount(wider) == len(own)
	return isName && (len(whole) < minFragment || isWorded(own))
}

func lowerCount(text []byte) (n int) {
	for _, c := range text {
		n += int(bitIf(lowers.has(c), 1))
	}
	return n
}

// readableWords reports whether each run of letters and digits in text is readable, and whether one is surely a word.
func readableWords(text []byte) (readable, sure bool) {
	parts := func(r rune) bool { return r >= utf8.RuneSelf || !alnums.has(byte(r)) }
	for run := range bytes.FieldsFuncSeq(text, parts) {
		ok, word := secret.Readable(run)
		if !ok {
			return false, false
		}
		sure = sure || word
	}
	return true, sure
}

// isWorded reports whether a short value is a word, with at most a number after it.
func isWorded(text []byte) bool {
	readable, sure := readableWords(text)
	return readable && sure
}

// joinedPrefixes begin every token of some kind, with no sign to mark their end.
var joinedPrefixes = []struct {
	start  string
	length int
}{
	{"AKIA", 4}, {"ASIA", 4}, {"AIzaSy", 6}, {"LTAI", 4},
	{"ya29.", 9}, // Google's access tokens
	{"eyJ", 20},  // the start of a JSON object in base64
	{"LS0tLS1", 20},
	{"MII", 16}, // the lengths and the version in a key
}

// prefixLength returns how much of a token's start anyone may know, such as github_pat_ or sk-ant-api03-.
func prefixLength(token []byte) int { return max(labelLength(token), tersePrefix(token)) }

// Unguessable returns the stretches of a token that are neither a vendor's prefix, nor words, nor a JWT's claims.
func Unguessable(token []byte) [][]byte {
	runs := randomRuns(token)
	for i, run := range runs {
		runs[i] = run[prefixLength(run):]
	}
	return runs
}

// tersePrefix returns the length of the vendor's prefix before a token's random part, or 0: ghp_, sk-ant-api03-, AKIA.
func tersePrefix(token []byte) (length int) {
	const maxSegment, minRandom = 8, 12
	for _, known := range joinedPrefixes {
		if bytes.HasPrefix(token, []byte(known.start)) && len(token)-known.length >= minRandom {
			return known.length
		}
	}
	for {
		n := bytes.IndexAny(token[length:min(len(token), length+maxSegment+1)], "_-.")
		if n < 0 || len(token)-(length+n+1) < minRandom {
			return length
		}
		word := bytes.TrimRight(token[length:length+n], "0123456789")
		oneCase := consistsOf(word, lowers) || consistsOf(word, uppers)
		if !oneCase || len(word) == 0 && n > 2 {
			return length
		}
		length += n + 1
	}
}

// beatsChance reports whether a, which is a whole form or a fragment, is more than data is bound to hold.
func (s *search) beatsChance(a alignment) bool {
	f := a.form
	switch {
	case f.encoding == inBase64 && f.short:
		return a.start.index == 0 && a.end.index == len(f.text)
	case f.encoding != asIs:
		return true
	case f.short:
		bounded := s.endsWord(a, &wordBytes) && (s.startsWord(a, &wordBytes) || s.followsFlag(a.start.at))
		return bounded && !s.amid(a.start.at, isBase64Digit)
	case len(f.text) < minSureHex && consistsOf(f.text, hexDigits):
		return !s.amid(a.start.at, hexDigits.has)
	}
	return true
}

// isBareWord reports whether a is its form with no escape or gap in it, and a whole word.
func (s *search) isBareWord(a alignment) bool {
	text := s.text[a.start.at:a.end.at]
	if !bytes.Equal(text, a.form.text) && !bytes.Equal(bytes.ReplaceAll(text, []byte{0}, nil), a.form.text) {
		return false
	}
	return s.standsAlone(a, &wordBytes)
}

// standsAlone reports whether a is no part of a longer word, of which inWord has the bytes.
func (s *search) standsAlone(a alignment, inWord *byteSet) bool {
	return s.endsWord(a, inWord) && s.startsWord(a, inWord)
}

func (s *search) startsWord(a alignment, inWord *byteSet) bool {
	before := a.start.at - 1
	if s.byteAt(before) == 0 && s.byteAt(a.start.at+1) == 0 {
		before-- // UTF-16
	}
	starts := !inWord.has(a.form.text[a.start.index]) || !inWord.has(s.byteAt(before))
	if !starts {
		// The letter before may only be the end of \n, %20 or a colour code.
		s.aligner.unitsEndingIn(a.start.at, a.start.at, func(_ int, u unit) {
			starts = starts || !inWord.has(u.ascii())
		})
	}
	return starts
}

func (s *search) endsWord(a alignment, inWord *byteSet) bool {
	after := a.end.at
	if s.byteAt(after) == 0 && s.byteAt(a.end.at-2) == 0 {
		after++ // UTF-16
	}
	return !inWord.has(a.form.text[a.end.index-1]) || !inWord.has(s.byteAt(after))
}

// followsFlag reports whether a one-letter option ends at an offset, as in mysql -pPASSWORD.
func (s *search) followsFlag(at int) bool {
	return letters.has(s.byteAt(at-1)) && s.byteAt(at-2) == '-' && !wordBytes.has(s.byteAt(at-3))
}

// amid reports whether the text before an offset is a run of encoded data, in one line or several.
func (s *search) amid(at int, isDigit func(byte) bool) bool {
	for count, breaks := 0, 0; count < minNoise; {
		at--
		switch c := s.byteAt(at); {
		case isDigit(c):
			count++
		case isBreak(c) && breaks < len("\r\n"):
			breaks++
		default:
			return false
		}
	}
	// A path or a long name has the same characters.
	noise := bytes.ReplaceAll(s.text[at:at+minNoise], []byte("\n"), nil)
	readable, _ := readableWords(noise)
	return !readable || consistsOf(noise, digits)
}

func isBase64Digit(c byte) bool { return base64Digit(c) >= 0 }
