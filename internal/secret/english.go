package secret

import (
	"bytes"
	"iter"

	"github.com/sec/sec/internal/chars"
)

// followers lists for each letter those that follow it in English and in identifiers: small
// if commonly, capital if seldom. Under half of all pairs of random letters are common ones.
var followers = [26]string{
	".bcdEfgHi.klmn.p.rstuvwxyZ", // a
	"aB..e...ij.l..o..rsTu...y.", // b
	"a.c.e..hi.kl..o..rstu...y.", // c
	"ab.de.G.iJ.lMNo..rs.uVW.y.", // d
	"abcdefgHiJKlmnopqrstuvwxyZ", // e
	"a...ef..i..l..o..rStu...y.", // f
	"a...e.ghi..lMno..rs.u...Y.", // g
	"aB..e...i..LMNo..rStu.W.y.", // h
	"abcdefg...KlmnopQrstUv.x.z", // i
	"a...e...I.....o...s.U.w...", // j
	"a...e...i..L.NO...s.U...Y.", // k
	"aBCdefG.i.KlMNoP..stuv..y.", // l
	"ab.de...i..LmNop..s.u...y.", // m
	"aBcdefgHiJklMnoPQRstuvW.y.", // n
	"abcdEfgHiJklmnop.rstuvwxYZ", // o
	"a...e..hi..l..op.rstu...Y.", // p
	"...........l........u.....", // q
	"aBcdefgHi.klmnop.rstuvw.y.", // r
	"aBc.eF.hi.klmNopq.stu.w.y.", // s
	"aBc.eFGhi..lmNop.rstu.wxyZ", // t
	"abcdefg.i..lmnOp.rst......", // u
	"a...e...i.....o.....U.....", // v
	"a..de..hi..L.no..rs...W...", // w
	"a.c.e...i......p...t......", // x
	"ABCDE...i..lMnop.Rst..W...", // y
	"A...e...I..L..o.....U....Z", // z
}

func pairAt(letters []byte, i int) byte { return followers[letters[i-1]|0x20-'a'][letters[i]|0x20-'a'] }

// Words yields the runs of letters in text, split where camel case starts a new one.
func Words(text []byte) iter.Seq[[]byte] {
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
	end := i + chars.Upper.Span(text[i:])
	switch {
	case end-i <= 1:
		return end + chars.Lower.Span(text[end:])
	case end < len(text) && chars.Lower.Has(text[end]):
		return end - 1 // the S of HTTPServer
	}
	return end
}

// Word reports whether a run of letters reads as a word, or as several run together.
// It forgives an odd pair now and then, for callers that add up the words of a longer text.
func Word(letters []byte) bool {
	const (
		shortest      = 3
		lettersPerOdd = 6
		severalWords  = 20 // from this length, pairs across words are odd too
		severalPerOdd = 4
	)
	if len(letters) < shortest {
		return false
	}
	odd := oddPairs(letters)
	return odd <= len(letters)/lettersPerOdd || len(letters) >= severalWords && odd <= len(letters)/severalPerOdd
}

// oddPairs counts the letters that do not commonly follow the one before them.
func oddPairs(letters []byte) (odd int) {
	for i := 1; i < len(letters); i++ {
		if pairAt(letters, i) < 'a' {
			odd++
		}
	}
	return odd
}

// isSpellable reports whether letters could be one English word. It forgives no
// pair that English lacks, for callers that let a single word decide.
func isSpellable(letters []byte) bool {
	if len(letters) > longestWord || !bytes.ContainsAny(letters, "aeiouyAEIOUY") {
		return false
	}
	for i := 1; i < len(letters); i++ {
		if pairAt(letters, i) == '.' {
			return false
		}
	}
	return true
}

// A Share is the percentage of a text's letters and digits that are in words.
type Share int

// Random text has a share of about 10, and chance seldom takes it past the first of these marks.
const (
	FewWords        Share = 35 // below it, text is noise
	SomeWords       Share = 40 // from here, text with other signs of code or prose is that
	NearlyHalf      Share = 45
	HalfWords       Share = 50
	MostlyWords     Share = 60 // paths and sentences reach it
	TwoThirds       Share = 65
	AllWords        Share = 70 // identifiers reach it, for all their abbreviations
	OnlyWords       Share = 85
	NothingButWords Share = 100
)

// WordShare returns how much of text is words.
func WordShare(text []byte) Share {
	inWords := 0
	for word := range Words(text) {
		if Word(word) {
			inWords += len(word)
		}
	}
	return Share(100 * inWords / max(chars.Base62.Count(text), 1))
}

// scraps counts the runs of digits, and of letters that are no word. An identifier has few.
func scraps(text []byte) (n int) {
	for word := range Words(text) {
		if !Word(word) {
			n++
		}
	}
	for i, c := range text {
		if chars.Digit.Has(c) && (i == 0 || !chars.Digit.Has(text[i-1])) {
			n++
		}
	}
	return n
}

// Identifier reports whether text could name a variable or a field in code.
func Identifier(text []byte) bool {
	return len(text) > 0 && !chars.Digit.Has(text[0]) && (chars.Base62 | chars.Underscore | chars.Dot).Spans(text)
}

// Technical reports whether text is an identifier that owes its digits to a type or an algorithm.
func Technical(text []byte) bool {
	for _, term := range [...]string{
		"int8", "int16", "int32", "int64", "base64", "utf8", "sha1", "sha256", "sha512", "md5", "x509", "oauth2",
	} {
		if chars.ContainsFold(text, term) {
			return Identifier(text)
		}
	}
	return false
}
