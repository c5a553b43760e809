package secret

import (
	"slices"
	"strings"
	"testing"
)

// A word that is out of order would hide others from the bisection.
func TestEachListedWordIsCommonAndNoOther(t *testing.T) {
	words := strings.Fields(commonWords)
	for _, word := range words {
		if !Common(word) || !Common(strings.ToUpper(word)) {
			t.Errorf("%q is not found", word)
		}
		for _, near := range []string{word[1:], word[:len(word)-1], word + "q", word + " ", " " + word, "~" + word} {
			if Common(near) != (slices.Contains(words, near) || isRow(near)) {
				t.Errorf("Common(%q) = %v", near, Common(near))
			}
		}
	}
}
