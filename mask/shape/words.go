package shape

import "strings"

// followers lists for each letter those that commonly follow it in English and
// in identifiers. Words pass nearly every such pair, random letters under half.
var followers = [26]string{
	".bcd.fg.i.klmn.p.rstuvwxy.", // a
	"a...e...ij.l..o..rs.u...y.", // b
	"a.c.e..hi.kl..o..rstu...y.", // c
	"ab.de...i..l..o..rs.u...y.", // d
	"abcdefg.i..lmnopqrstuvwxy.", // e
	"a...ef..i..l..o..r.tu...y.", // f
	"a...e.ghi..l.no..rs.u.....", // g
	"a...e...i.....o..r.tu...y.", // h
	"abcdefg....lmnop.rst.v.x.z", // i
	"a...e.........o...s...w...", // j
	"a...e...i.........s.......", // k
	"a..def..i..l..o...stuv..y.", // l
	"ab.de...i...m.op..s.u...y.", // m
	"a.cdefg.i.kl.no...stuv..y.", // n
	"abcd.fg.i.klmnop.rstuvwx..", // o
	"a...e..hi..l..op.rstu.....", // p
	"...........l........u.....", // q
	"a.cdefg.i.klmnop.rstuvw.y.", // r
	"a.c.e..hi.klm.opq.stu.w.y.", // s
	"a.c.e..hi..lm.op.rstu.wxy.", // t
	"abcdefg.i..lmn.p.rst......", // u
	"a...e...i.....o...........", // v
	"a..de..hi....no..rs.......", // w
	"a.c.e...i......p...t......", // x
	"........i..l.nop..st......", // y
	"....e.........o...........", // z
}

// words yields the runs of letters in text, split where camel case starts a new one.
func words(text []byte) func(yield func([]byte) bool) {
	return func(yield func([]byte) bool) {
		for i := 0; i < len(text); {
			end := wordEnd(text, i)
			if end > i && !yield(text[i:end]) {
				return
			}
			i = max(end, i+1)
		}
	}
}

// wordEnd returns the end of the word at i, which is i if no letter is there.
func wordEnd(text []byte, i int) int {
	end := i + upper.span(text[i:])
	switch {
	case end-i <= 1:
		return end + lower.span(text[end:])
	case end < len(text) && lower.has(text[end]):
		return end - 1 // the S of HTTPServer
	}
	return end
}

// isWord reports whether a run of letters reads as a word, or as several run together.
func isWord(letters []byte) bool {
	if len(letters) < 3 {
		return false
	}
	odd := oddPairs(letters)
	return odd <= len(letters)/6 || len(letters) >= 20 && odd <= len(letters)/4
}

// oddPairs counts the letters that seldom follow the one before them.
func oddPairs(letters []byte) (odd int) {
	for i := 1; i < len(letters); i++ {
		if followers[letters[i-1]|0x20-'a'][letters[i]|0x20-'a'] == '.' {
			odd++
		}
	}
	return odd
}

// wordShare returns the percentage of text's letters and digits that are in
// words: about 10 for random text, and over 70 for most identifiers.
func wordShare(text []byte) int {
	inWords := 0
	for word := range words(text) {
		if isWord(word) {
			inWords += len(word)
		}
	}
	return 100 * inWords / max(base62.count(text), 1)
}

// scraps counts the runs of digits, and of letters that are no word. An identifier has few.
func scraps(text []byte) (n int) {
	for word := range words(text) {
		if !isWord(word) {
			n++
		}
	}
	for i, c := range text {
		if digit.has(c) && (i == 0 || !digit.has(text[i-1])) {
			n++
		}
	}
	return n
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
