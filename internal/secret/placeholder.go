package secret

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
)

// BoundMark is in the text that a command holds in place of a bound value.
const BoundMark = "secplaceholder"

// Placeholder reports whether all of a value stands for one to be filled in.
// A real key that happens to have "fake" in it is not made of words.
func Placeholder[Text ~string | ~[]byte](value Text) bool {
	text := []byte(value)
	if Filler(text) || isBracketed(text) || bytes.Contains(text, []byte(BoundMark)) {
		return true
	}
	if bytes.HasSuffix(text, []byte("EXAMPLE")) || bytes.HasSuffix(text, []byte("EXAMPLEKEY")) {
		return true // as in AWS's documentation
	}
	if share := WordShare(text); share < HalfWords || hasWordsByChance(text, share) {
		return false
	}
	var buffer [longestSetting]byte
	for word := range Words(text) {
		if asksToBeReplaced(appendLower(buffer[:0], word)) {
			return true
		}
	}
	return false
}

// Stock reports whether the only words in text are those that samples and tests make passwords of, as in mysecret1.
func Stock(text []byte) bool {
	if hasWordsByChance(text, WordShare(text)) {
		return false
	}
	var buffer [longestSetting]byte
	hasWord := false
	for word := range Words(text) {
		if !isStock(appendLower(buffer[:0], word)) {
			return false
		}
		hasWord = hasWord || len(word) >= longestAcronym
	}
	return hasWord
}

func hasWordsByChance(text []byte, share Share) bool {
	const long, manyScraps = 24, 6
	if share < SomeWords {
		return len(text) >= minGenerated
	}
	return share < TwoThirds && len(text) >= long && scraps(text) >= manyScraps
}

func appendLower(dst, letters []byte) []byte {
	for _, c := range letters {
		dst = append(dst, c|0x20)
	}
	return dst
}

// isBracketed reports whether text is words in brackets, as <token>, {{ key }} and sec's own markers are.
func isBracketed(text []byte) bool {
	for _, pair := range [...][2]string{{"<", ">"}, {"{{", "}}"}, {"«", "»"}, {"[", "]"}, {"__", "__"}, {"%", "%"}} {
		inner, opens := bytes.CutPrefix(text, []byte(pair[0]))
		if inner, closes := bytes.CutSuffix(inner, []byte(pair[1])); opens && closes {
			isWords := WordShare(inner) >= HalfWords && !bytes.ContainsAny(inner, `"<`)
			return isWords || pair[0] == "«"
		}
	}
	return false
}

// Filler reports whether text mostly repeats itself, as xxxx, 0000 and **** do, or is cut short by dots.
func Filler(text []byte) bool {
	const fewDistinct = 4
	var seen [256]uint8
	distinct, repeats := 0, 0
	for i, c := range text {
		distinct += int(1 - seen[c])
		seen[c] = 1
		if i >= 2 && c == text[i-1] && c == text[i-2] {
			repeats++
		}
	}
	isMonotonous := distinct <= min(len(text)/fewDistinct, fewDistinct) || 5*repeats >= 2*len(text)
	return isMonotonous || bytes.Contains(text, []byte("...")) || bytes.Contains(text, []byte("…"))
}

// Sequence reports whether two thirds of text count up, as abcdef and 123456 do, or both at once as in a1b2c3.
func Sequence(text []byte) bool {
	var previous [2]byte // letter and digit
	steps := 0
	for _, c := range text {
		if !chars.Base62.Has(c) {
			continue
		}
		last := &previous[0]
		if chars.Digit.Has(c) {
			last = &previous[1]
		}
		if c = chars.ToLower(c); c == *last+1 || c == '0' && *last == '9' {
			steps++
		}
		*last = c
	}
	return 3*steps >= 2*chars.Base62.Count(text)
}

// asksToBeReplaced reports whether one such word makes a phrase a placeholder.
func asksToBeReplaced(word []byte) bool {
	switch string(word) {
	case "change", "changeit", "changeme", "changethis", "dummy", "enter", "example", "fake", "fill", "fixme", "goes",
		"choose", "generateme", "here", "hidden", "insert", "invalid", "masked", "mock", "paste", "placeholder",
		"redacted", "removed", "replace", "replaceme", "sample", "tbd", "todo", "xxx", "xxxx":
		return true
	}
	return bytes.HasPrefix(word, []byte("your")) || bytes.HasSuffix(word, []byte("changeme"))
}

// isStock reports whether word is made only of stock words, and at most one more letter.
func isStock(word []byte) bool {
	for _, stock := range [...]string{
		"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "api", "access", "auth", "client",
		"refresh", "session", "private", "bearer", "jwt", "app", "user", "name", "admin", "root", "db", "default",
		"my", "some", "the", "this", "is", "not", "no", "real", "testing", "test", "demo", "dev", "local", "value",
		"string", "foo", "bar", "baz", "abc", "xyz", "new", "old", "none", "null", "undefined", "unset", "set", "empty",
		"oauth", "basic",
	} {
		if len(word) >= len(stock) && string(word[:len(stock)]) == stock {
			return isStock(word[len(stock):])
		}
	}
	return len(word) <= 1
}
