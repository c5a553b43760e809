// Package secretname decides whether a name sounds as if its value were a secret.
package secretname

import (
	"strings"
	"unicode"
)

// Sounds reports whether name, in any common spelling (API_KEY, apiKey,
// x-api-key, db.password), is one that people give to a secret.
func Sounds(name string) bool {
	words := split(name)
	for len(words) > 1 && qualifies(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	switch last {
	case "key", "api", "pass", "pwd", "auth", "pat":
		return len(words) > 1 && words[len(words)-2] != "public"
	}
	for _, ending := range []string{"token", "secret", "password", "passwd", "passphrase", "apikey", "credentials"} {
		if strings.HasSuffix(last, ending) {
			return true
		}
	}
	return false
}

// Variable reports whether an environment variable holds a secret, judged by
// its name and its value.
func Variable(name, value string) bool {
	return Sounds(name) && value != "" && !strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "~/")
}

// qualifies reports whether word only tells one secret from another, as in TOKEN_2.
func qualifies(word string) bool {
	switch word {
	case "prod", "dev", "staging", "old", "new", "base64", "value":
		return true
	}
	return strings.Trim(word, "0123456789") == ""
}

// split returns the lower-case words of a name.
func split(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
