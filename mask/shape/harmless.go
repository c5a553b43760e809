package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// What follows a secret's name is more often one of these than a secret.

// isReference reports whether text says where a value is to come from: a variable, a template, a format.
func isReference(text []byte) bool {
	first, last := text[0], text[len(text)-1]
	switch {
	case first == '$' && (base64URL | dot | slash | dollar).Spans(bytes.ReplaceAll(text, []byte(":"), nil)):
		// Also a crypt hash, $2b$12$…, but no password that starts with the sign by chance.
		return len(text) < 12 || !base62.Spans(text[1:]) || !chars.Of(text).MixesCases() || secret.WordShare(text) >= 35
	case first == '<' && last == '>', first == '{' && last == '}', first == '[' && last == ']', first == '(' && last == ')',
		first == last && containsByte("%@", first) && secret.Identifier(text[1:len(text)-1]),
		first == text[1] && containsByte("-_", first) && (len(text) < 20 || secret.WordShare(text) >= 35):
		return true
	}
	if (anyBase64 | dot).Spans(text) {
		return false
	}
	for i, c := range text[:len(text)-1] {
		next := text[i+1]
		switch {
		case c == '{' && (next == '{' || i == 0 || containsByte("$#%", text[i-1])), c == '<' && next == '%', c == '$' && next == '(':
			// A generated password has such a pair by chance, but no word after it.
			if i <= 1 || secret.WordShare(text[i:]) >= 50 {
				return true
			}
		case c == '$' && upper.Span(text[i+1:]) >= 3 && secret.WordShare(text[i:]) >= 60:
			return true
		case c == '%' && containsByte("svdq(", next) && (i == 0 || i+2 == len(text)) && (len(text) < 12 || secret.WordShare(text) >= 50):
			return true
		}
	}
	return false
}

// isLocation reports whether text is a path or an address.
func isLocation(text []byte) bool {
	for _, start := range [...]string{"~/", "./", "../", "arn:", "urn:", "vault:", "file:", "env:", "npm:", "workspace:"} {
		if bytes.HasPrefix(text, []byte(start)) {
			return true
		}
	}
	if bytes.Contains(text, []byte("://")) || letter.Has(text[0]) && text[1] == ':' && text[2] == '\\' {
		return true
	}
	switch string(text[bytes.LastIndexByte(text, '.')+1:]) {
	case "pem", "key", "crt", "json", "txt", "yaml", "yml", "p12", "pfx", "jks", "pub", "gpg", "sock", "js", "ts", "go", "py", "html", "com":
		return true
	}
	// One base64 value in 64 starts with a slash, but not with a small word after it.
	if top := 1 + (lower | dot | dash | underscore).Span(text[1:]); text[0] == '/' && top > 3 && top < len(text) && text[top] == '/' {
		return true
	}
	slashes := bytes.Count(text, []byte("/"))
	return (slashes > 1 || slashes == 1 && (urlPath|dot).Spans(text)) && secret.WordShare(text) >= 60
}

// isCode reports whether text is an expression: a call, an index or a chain of fields.
func isCode(text []byte) bool {
	if containsByte("+.,", text[0]) && containsByte("+.,(", text[len(text)-1]) {
		return true // what lies between two strings, as in "token="+t2+"&page=1"
	}
	if bytes.Contains(text, []byte("[^")) || bytes.Contains(text, []byte(`[\`)) || bytes.Count(text, []byte(`\x`)) > 1 {
		return true // a regular expression, or binary data in a string
	}
	if rule, _, ok := bytes.Cut(text, []byte("|")); ok && len(rule) > 5 && lower.Spans(rule) && secret.Word(rule) {
		return true // a list of checks, as in required|min:8
	}
	name := bytes.TrimLeft(text, "&*!(@:-+[]")
	n := (base62 | underscore | dollar).Span(name)
	if n == len(name) {
		return len(name) < len(text) && secret.WordShare(name) >= 70 && !digit.Has(name[n-1])
	}
	rest := name[n:]
	if !startsWithOperator(rest) {
		return false
	}
	// A generated password has brackets too, along with symbols that code does not.
	return secret.WordShare(text) >= 40 || !bytes.ContainsAny(text, "@#^~%") && !chars.Of(text).MixesCases()
}

func startsWithOperator(text []byte) bool {
	switch pair := string(text[:min(2, len(text))]); pair {
	case "->", "::", "?.", "&.":
		return true
	default:
		return containsByte("([{}<", text[0]) || text[0] == '.' && !digit.Has(pair[len(pair)-1])
	}
}
