package shape

import "bytes"

// isFiller reports whether text mostly repeats itself, as xxxx, 0000 and **** do, or is cut short by dots.
func isFiller(text []byte) bool {
	var seen [256]uint8
	distinct, repeats := 0, 0
	for i, c := range text {
		distinct += int(1 - seen[c])
		seen[c] = 1
		if i >= 2 && c == text[i-1] && c == text[i-2] {
			repeats++
		}
	}
	return distinct <= min(len(text)/4, 4) || 5*repeats >= 2*len(text) || bytes.Contains(text, []byte("...")) || bytes.Contains(text, []byte("…"))
}

// isSequence reports whether text mostly counts up, as abcdef and 123456 do.
func isSequence(text []byte) bool {
	steps := 0
	for i := 1; i < len(text); i++ {
		if toLower(text[i]) == toLower(text[i-1])+1 {
			steps++
		}
	}
	return 3*steps >= 2*len(text)
}

// isPlaceholder reports whether all of a value stands for one to be filled in.
// A real key that happens to have "test" in it is not made of words.
func isPlaceholder(value []byte) bool {
	if isFiller(value) || bytes.HasSuffix(value, []byte("EXAMPLE")) || bytes.HasSuffix(value, []byte("EXAMPLEKEY")) {
		return true
	}
	share := wordShare(value)
	if share < 40 && len(value) >= 12 || share < 65 && len(value) >= 24 && scraps(value) >= 6 {
		return false
	}
	stock, asks := true, false
	var buffer [maxSample]byte
	for word := range words(value) {
		folded := buffer[:0]
		for _, c := range word {
			folded = append(folded, c|0x20)
		}
		asks = asks || asksToBeReplaced(folded)
		stock = stock && isStock(folded)
	}
	return stock && alphabetOf(value)&letter != 0 || asks && share >= 50
}

// asksToBeReplaced reports whether one such word makes a phrase a placeholder.
func asksToBeReplaced(word []byte) bool {
	switch string(word) {
	case "change", "changeit", "changeme", "dummy", "enter", "example", "fake", "fill", "fixme", "goes", "here", "hidden",
		"insert", "invalid", "masked", "mock", "paste", "placeholder", "redacted", "removed", "replace", "replaceme",
		"sample", "todo", "xxx", "xxxx", "your":
		return true
	}
	return bytes.HasPrefix(word, []byte("your"))
}

// isStock reports whether word is made only of the words that stand-in values are made of.
func isStock(word []byte) bool {
	if len(word) == 0 {
		return true
	}
	for _, stock := range [...]string{
		"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "api", "access", "auth", "client",
		"refresh", "session", "private", "bearer", "jwt", "app", "user", "name", "admin", "root", "db", "default",
		"my", "some", "the", "this", "is", "not", "no", "real", "testing", "test", "demo", "dev", "local", "value", "string",
		"foo", "bar", "baz", "abc", "xyz", "new", "old", "none", "null", "undefined", "unset", "set", "empty", "oauth", "basic",
	} {
		if len(word) >= len(stock) && string(word[:len(stock)]) == stock {
			return isStock(word[len(stock):])
		}
	}
	return len(word) == 1
}
