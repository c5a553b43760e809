package shape

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// maxSample is how much of a value is judged. Only encoded data goes on past it.
const maxSample = 256

// A value is what stands after a name.
type value struct {
	extent
	quoted bool
	spaced bool // it is several words, in quotes
	after  int  // where the text goes on
}

// value reads the value at i, in quotes or not.
func (s *scan) value(i int) value {
	open := s.char(i)
	if !isQuote(open.r) {
		return s.word(i)
	}
	v := value{extent: extent{open.next, open.next}, quoted: true}
	for v.end-v.start < maxSample {
		v.end = s.skip(v.end, anyBase64, maxSample)
		c := s.char(v.end)
		if c.r == open.r && c.slashes <= open.slashes {
			v.after = c.next
			return v
		}
		if s.isOwnBackslash(c, v.start) {
			v.end = c.next
			continue
		}
		if c.r < ' ' || c.r == '«' || s.mayCloseString(c) {
			break
		}
		v.spaced = v.spaced || c.r == ' '
		v.end = c.next
	}
	// The string is long, was cut short, or is no string: its first word is all there is to go by.
	v = s.word(v.start)
	v.quoted = s.char(v.after).r != ' '
	return v
}

// word reads a value without quotes. Punctuation counts as part of it only where more of it follows.
func (s *scan) word(start int) value {
	end, noisy := start, false
	for i := start; i-start < maxSample; {
		if next := s.skip(i, base64URL, maxSample); next > i {
			i, end = next, next
			continue
		}
		c := s.char(i)
		if s.endsWord(c, noisy) && !s.isOwnBackslash(c, start) {
			return value{extent: extent{start, end}, after: i}
		}
		noisy = noisy || strings.ContainsRune("!@#$^*(", c.r)
		isPunctuation := strings.ContainsRune("'`,;.:&|)]}<>\\", c.r)
		if i = c.next; !isPunctuation || c.r == '&' && s.char(i).r < ' ' {
			end = i
		}
	}
	end, _ = s.skipEscaped(end, dotted|plus|slash|percent|tilde, maxValue-2*maxSample)
	end, _ = s.skipEscaped(end, equals, 2)
	return value{extent: extent{start, end}, after: end}
}

// isOwnBackslash reports whether c, which reads as \t or the like, is rather a backslash
// and a letter of the generated password that begins at start. If so, more noise follows it.
func (s *scan) isOwnBackslash(c char, start int) bool {
	const longestPassword = 64
	isControl := c.slashes > 0 && c.r < ' ' && s.at(c.next-2) == '\\'
	if !isControl || c.next-start > longestPassword {
		return false
	}
	head, end := s.text[start:c.next-c.slashes-1], c.next
	for end-c.next < longestPassword && s.at(end) > ' ' && !containsByte(`"\`, s.at(end)) {
		end++
	}
	tail := s.text[c.next:end]
	if len(head) == 0 || !chars.Of(tail).HasAny(base62) {
		return false
	}
	if c.r == '\f' {
		return true // nothing is laid out with \b or \f
	}
	// The next line or column is a number, a field or words, or follows a token, which has no symbols.
	first := tail[:base64URL.Span(tail)]
	isNoise := secret.WordShare(tail) < secret.HalfWords && chars.Of(tail).HasAny(letter)
	isField := len(first) > 0 && containsByte("=:", s.at(c.next+len(first))) && !chars.Of(first).MixesCases()
	hasSymbols := bytes.ContainsAny(s.text[start:end], "!@#$%^&*")
	isLikely := hasSymbols || c.r != '\n' && chars.Of(tail).MixesCases()
	return isNoise && !isField && isLikely
}

// upTo cuts a value short at the first stop, such as the & before a query's next parameter.
func (s *scan) upTo(v value, stop rune) value {
	for i := v.start; i < min(v.end, v.start+maxSample); i = s.char(i).next {
		if s.char(i).r == stop {
			v.end, v.after = i, i
		}
	}
	return v
}

// endsWord reports whether c is past a word, which is noisy if it has had a password's symbols in it.
func (s *scan) endsWord(c char, noisy bool) bool {
	switch c.r {
	case '"', '«', '»', 0x7f, 0xa0:
		return true
	case '\'', '`':
		return !base62.Has(s.at(c.next))
	case '<':
		return s.char(c.next).r == '/'
	case ',', ';', '&':
		return s.startsNextField(c, noisy)
	}
	// Scripts that put no space after a word would be swallowed whole.
	const firstUnspacedScript = 0x800
	return c.r <= ' ' || c.r >= firstUnspacedScript && c.r != '…'
}

// sampleOf returns the start of a value with its escapes undone. It is valid until the next call.
func (s *scan) sampleOf(e extent) []byte {
	const longestEscape = maxSlashes + 6
	e.end = min(e.end, e.start+maxSample-longestEscape)
	// A value has no control character but for a backslash of its own, which says nothing of its looks.
	return slices.DeleteFunc(s.decode(s.sample[:0], e), func(c byte) bool { return c < ' ' })
}

// endsLine reports whether nothing but a comment, or the end of a string round it, follows a value.
func (s *scan) endsLine(v value) bool {
	c := s.char(s.skipBlanks(v.after))
	return v.end == v.after && (c.r < ' ' || strings.ContainsRune("#\"'`", c.r))
}

// startsNextField reports whether the separator c has a field after it,
// as in a query, a connection string or an object.
func (s *scan) startsNextField(c char, noisy bool) bool {
	end := s.skip(c.next, dotted, maxName/2)
	name, follower := s.text[c.next:end], s.char(end).r
	isAbbreviation := len(name) == len("db") && lower.Spans(name)
	switch {
	case len(name) == 0:
		return follower == c.r && c.r != '&'
	case len(name) == 1, noisy && !isAbbreviation && secret.WordShare(name) < secret.HalfWords:
		return false
	}
	isEntity := c.r == '&' && follower == ';'
	return follower == '=' || follower == ':' || isEntity
}
