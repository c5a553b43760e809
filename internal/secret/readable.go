package secret

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/sec/sec/internal/chars"
)

const (
	longestWord    = 14
	longestAcronym = 3
	longestCount   = 5 // digits of a port, a year or a counter
	longestSetting = 256
	// mostSettingWords keeps a passphrase from being taken for a setting.
	mostSettingWords = 3
)

// separators join the words of names, paths and sentences.
var separators = [256]bool{
	' ': true, '-': true, '.': true, '/': true, ':': true, ',': true,
	';': true, '=': true, '?': true, '_': true, '@': true, '~': true,
}

func isSeparator(r rune) bool { return r < utf8.RuneSelf && separators[r] }

// runs yields the start and end of each run of letters and digits in text.
func runs(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			if at += chars.Base62.Span(text[at:]); at > start && !yield(start, at) {
				return
			}
		}
	}
}

// withoutNumber returns run less the digits at its end.
func withoutNumber(run []byte) []byte {
	for len(run) > 0 && chars.Digit.Has(run[len(run)-1]) {
		run = run[:len(run)-1]
	}
	return run
}

// separatorSpan returns how many of text's first bytes are separators.
func separatorSpan(text []byte) (n int) {
	for n < len(text) && separators[text[n]] {
		n++
	}
	return n
}

// Readable judges a run of letters and digits. It is readable if it is a small
// number, an acronym, or words (camelCase too) with at most a small number after them.
// sure says that it holds a word which chance would hardly have made.
func Readable(run []byte) (ok, sure bool) {
	letters := withoutNumber(run)
	if len(run)-len(letters) > longestCount || !chars.Letter.Spans(letters) {
		return false, false
	}
	for len(letters) > 0 {
		n := 1 + chars.Lower.Span(letters[1:])
		if chars.Upper.Spans(letters) {
			n = len(letters)
		}
		isLast, isWord := n == len(letters), n >= longestAcronym && isSpellable(letters[:n])
		if !isWord && (n > longestAcronym || !isLast) {
			return false, false
		}
		sure = sure || n > longestAcronym
		letters = letters[n:]
	}
	return true, sure
}

// Phrases yields the start and end of each stretch of text that is readable words and the separators round them.
func Phrases(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		from, to, sure, previousEnd := 0, 0, false, 0
		finish := func(next int) bool {
			goOn := !sure || yield(from, to+separatorSpan(text[to:]))
			from, to, sure = next, next, false
			return goOn
		}
		for start, end := range runs(text) {
			if previousEnd+separatorSpan(text[previousEnd:]) < start && !finish(start) {
				return
			}
			previousEnd = end
			if ok, sureWord := Readable(text[start:end]); ok {
				to, sure = end, sure || sureWord
			} else if !finish(end) {
				return
			}
		}
		finish(0)
	}
}

// MayHavePhrase is false for most noise, and only if none of the [Phrases] of text has so many bytes.
// It is several times as quick, as it has no branch on the sorts of letters and digits.
func MayHavePhrase(text []byte, length int) bool {
	// Three sorts in a row have a bit here if no readable run has them: a letter
	// after a digit, or a small letter after two capitals. A sort is a byte's top bits.
	const (
		digit, capital, small = '0' >> 5, 'A' >> 5, 'a' >> 5
		afterAny              = 1 | 1<<16 | 1<<32 | 1<<48
		unreadable            = (1<<(digit<<2|capital)|1<<(digit<<2|small))*afterAny | 1<<(capital<<4|capital<<2|small)
	)
	var sorts, spoilt uint64
	from := 0
	for at, c := range text {
		if chars.Base62.Has(c) {
			sorts = sorts<<2 | uint64(c>>5)
			spoilt |= uint64(unreadable) >> (sorts & 63)
			continue
		}
		if spoilt&1 != 0 {
			from = at
		}
		if sorts, spoilt = 0, 0; at+1-from >= length {
			return true
		}
	}
	return spoilt&1 == 0 && len(text)-from >= length
}

// ReadsAsSetting reports whether value is a few words, or an address, path or
// version with nothing random and no password in it.
func ReadsAsSetting(value []byte) bool {
	isForeign := func(c byte) bool { return !chars.Base62.Has(c) && !separators[c] }
	if len(value) > longestSetting || slices.ContainsFunc(value, isForeign) {
		return false
	}
	address, words := isAddress(value), 0
	for start, end := range runs(value) {
		run := value[start:end]
		ok, sure := Readable(run)
		if address {
			ok = ok || isAbbreviation(run)
		} else if len(run) == len(value) {
			// Alone, hunter22 is a password, and so is what only happens to read.
			ok = sure && chars.Lower.Spans(run)
		}
		if !ok {
			return false
		}
		if len(withoutNumber(run)) > longestAcronym {
			words++
		}
	}
	isKept := func(p Password) bool { return !Weak([]byte(p.Text)) && (!p.GivenAway || !p.Local) }
	return (address || words <= mostSettingWords) && !slices.ContainsFunc(Passwords(string(value)), isKept)
}

// PlainSetting is [ReadsAsSetting] without what could be a password of a few words: it
// takes an address, a path, a version, a region, and words that are all common.
func PlainSetting(value []byte) bool {
	if !ReadsAsSetting(value) {
		return false
	}
	const compass = " east west north south central northeast northwest southeast southwest europe asia gov "
	words := 0
	for word := range Words(value) {
		if len(word) > longestAcronym && !Common(word) && !isListed(string(word), compass) {
			return isAddress(value)
		}
		words++
	}
	return isAddress(value) || words > 1 && !Weak(value)
}

func isAddress(value []byte) bool {
	isPath := hasAnyPrefix(value, "/", "~/", "./")
	return isPath || bytes.Contains(value, []byte("://")) || bytes.Count(value, []byte(".")) > 1
}

// isAbbreviation reports whether run could be a part of a host name or a path, which abbreviate freely.
func isAbbreviation(run []byte) bool {
	const longestWithDigits = 7
	if chars.Lower.Spans(run) {
		return len(run) <= longestWord
	}
	return len(run) <= longestWithDigits && chars.Lower36.Spans(run)
}
