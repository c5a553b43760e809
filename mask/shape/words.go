package shape

import "strings"

// followers lists for each letter those that commonly follow it in English and
// in identifiers. Words pass nearly every such pair, random letters under half.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "abdeilorsuy", "abcdefgilmnopqrstuvwxy", "aefilortuy",
	"aeghilnorsu", "aeiortuy", "abcdefglmnoprstvxz", "aeosw", "aeis", "adefilostuvy", "abdeimopsuy",
	"acdefgiklnostuvy", "abcdfgiklmnoprstuvwx", "aehiloprstu", "lu", "acdefgiklmnoprstuvwy", "acehiklmopqstuwy",
	"acehilmoprstuwxy", "abcdefgilmnprst", "aeio", "adehinors", "aceipt", "ilnopst", "eo",
}

// words yields the runs of letters in text, split where camel case starts a new one.
func words(text []byte) func(yield func([]byte) bool) {
	return func(yield func([]byte) bool) {
		for i := 0; i < len(text); {
			capitals := upper.span(text[i:])
			end := i + capitals
			if small := lower.span(text[end:]); capitals <= 1 {
				end += small
			} else if small > 0 {
				end-- // the S of HTTPServer
			}
			if end > i && !yield(text[i:end]) {
				return
			}
			i = max(end, i+1)
		}
	}
}

// isWord reports whether a run of letters reads as a word, or as several run together.
func isWord(letters []byte) bool {
	odd := 0
	for i := 1; i < len(letters); i++ {
		if !containsByte(followers[letters[i-1]|0x20-'a'], letters[i]|0x20) {
			odd++
		}
	}
	return len(letters) >= 3 && odd <= len(letters)/6 || len(letters) >= 20 && odd <= len(letters)/4
}

// wordShare returns the percentage of text's letters and digits that are in
// words: about 10 for random text, and over 70 for most identifiers.
func wordShare(text []byte) int {
	inWords, all := 0, 0
	for word := range words(text) {
		if isWord(word) {
			inWords += len(word)
		}
	}
	for _, c := range text {
		if base62.has(c) {
			all++
		}
	}
	return 100 * inWords / max(all, 1)
}

func containsByte(set string, c byte) bool { return strings.IndexByte(set, c) >= 0 }

// containsFold reports whether text has word, which is in small letters, in either case.
func containsFold(text []byte, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		k := 0
		for k < len(word) && toLower(text[i+k]) == word[k] {
			k++
		}
		if k == len(word) {
			return true
		}
	}
	return false
}
