package shape

import (
	"bytes"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
)

// What follows a secret's name is more often one of these than a secret.

// shortestNoise is the length from which text with few words in it is taken for a generator's, whatever its syntax.
const shortestNoise = 12

// isReference reports whether text says where a value is to come from: a variable, a template, a format.
func isReference(text []byte) bool {
	first, last := text[0], text[len(text)-1]
	switch ends := string([]byte{first, last}); {
	case first == '$' && (base64URL | dot | slash | dollar).Spans(bytes.ReplaceAll(text, []byte(":"), nil)):
		// Also a crypt hash, $2b$12$…, but no password that starts with the sign by chance.
		isNoise := len(text) >= shortestNoise && base62.Spans(text[1:]) && chars.Of(text).MixesCases()
		return !isNoise || secret.WordShare(text) >= secret.FewWords
	case ends == "<>", ends == "{}", ends == "[]", ends == "()":
		return true
	case (ends == "%%" || ends == "@@") && secret.Identifier(text[1:len(text)-1]):
		return true
	case first == text[1] && containsByte("-_", first):
		if len(text) < minLengthy || secret.WordShare(text) >= secret.FewWords {
			return true
		}
	}
	return !(anyBase64 | dot).Spans(text) && hasInterpolation(text)
}

// hasInterpolation reports whether a template, a variable or a format's verb is somewhere in text.
// A generated password has such signs by chance, but no word after them.
func hasInterpolation(text []byte) bool {
	for i := range len(text) - 1 {
		rest := text[i:]
		switch signs := string(rest[:2]); {
		case signs == "{{", signs == "<%", signs == "$(", rest[0] == '{' && (i == 0 || containsByte("$#%", text[i-1])):
			if i <= 1 || secret.WordShare(rest) >= secret.HalfWords {
				return true
			}
		case rest[0] == '$' && upper.Span(rest[1:]) >= len("KEY"):
			if secret.WordShare(rest) >= secret.MostlyWords {
				return true
			}
		case rest[0] == '%' && containsByte("svdq(", rest[1]):
			isAtEdge := i == 0 || len(rest) == len("%s")
			if isAtEdge && (len(text) < shortestNoise || secret.WordShare(text) >= secret.HalfWords) {
				return true
			}
		}
	}
	return false
}

// isLocation reports whether text is a path or an address.
func isLocation(text []byte) bool {
	for _, start := range [...]string{
		"~/", "./", "../", "arn:", "urn:", "vault:", "file:", "env:", "npm:", "workspace:",
	} {
		if bytes.HasPrefix(text, []byte(start)) {
			return true
		}
	}
	if bytes.Contains(text, []byte("://")) || letter.Has(text[0]) && string(text[1:3]) == `:\` {
		return true
	}
	switch string(text[bytes.LastIndexByte(text, '.')+1:]) {
	case "pem", "key", "crt", "json", "txt", "yaml", "yml", "p12", "pfx", "jks", "pub", "gpg", "sock", "js", "ts", "go",
		"py", "html", "com":
		return true
	}
	// One base64 value in 64 starts with a slash, but not with a small word after it.
	top := (lower | dot | dash | underscore).Span(text[1:])
	if text[0] == '/' && top >= len("etc") && bytes.HasPrefix(text[1+top:], []byte("/")) {
		return true
	}
	slashes := bytes.Count(text, []byte("/"))
	mayBePath := slashes > 1 || slashes == 1 && (urlPath|dot).Spans(text)
	return mayBePath && secret.WordShare(text) >= secret.MostlyWords
}

// isRate reports whether text is a limit on how often something happens, such as 10/m/ip or 5r/s.
func isRate(text []byte) bool {
	count := digit.Span(text)
	period, isPer := bytes.CutPrefix(bytes.TrimPrefix(text[count:], []byte("r")), []byte("/"))
	period = period[digit.Span(period):]
	switch unit := period[:base62.Span(period)]; string(unit) {
	case "s", "m", "h", "d", "sec", "min", "second", "minute", "hour", "day", "seconds", "minutes", "hours", "days":
		return count > 0 && isPer && !chars.Of(text).HasAny(upper)
	}
	return false
}

// isCode reports whether text is an expression: a call, an index or a chain of fields.
func isCode(text []byte) bool {
	const shortestRule = 6
	if containsByte("+.,", text[0]) && containsByte("+.,(", text[len(text)-1]) {
		return true // what lies between two strings, as in "token="+t2+"&page=1"
	}
	if containsAnyFold(text, "[^", `[\`) || bytes.Count(text, []byte(`\x`)) > 1 {
		return true // a regular expression, or binary data in a string
	}
	if text[0] == '^' && text[len(text)-1] == '$' && bytes.ContainsAny(text, "[(") {
		return true // an anchored regular expression
	}
	if rule := text[:lower.Span(text)]; len(rule) >= shortestRule && bytes.HasPrefix(text[len(rule):], []byte("|")) {
		return secret.Word(rule) // a list of checks, as in required|min:8
	}
	name := bytes.TrimLeft(text, "&*!(@:-+[]")
	n := (base62 | underscore | dollar).Span(name)
	if n == len(name) {
		return len(name) < len(text) && secret.WordShare(name) >= secret.AllWords && !digit.Has(name[n-1])
	}
	if !startsWithOperator(name[n:]) {
		return false
	}
	// A generated password has brackets too, along with symbols that code does not.
	isNoisy := bytes.ContainsAny(text, "@#^~%") || chars.Of(text).MixesCases()
	return !isNoisy || secret.WordShare(text) >= secret.SomeWords
}

func startsWithOperator(text []byte) bool {
	switch pair := string(text[:min(2, len(text))]); pair {
	case "->", "::", "?.", "&.":
		return true
	default:
		return containsByte("([{}<", text[0]) || text[0] == '.' && !digit.Has(pair[len(pair)-1])
	}
}

// isTypeName reports whether text is a key's type in a declaration, such as ed25519.Ed25519PrivateKey.
func isTypeName(text []byte) bool {
	isKey := bytes.HasSuffix(text, []byte("PrivateKey")) || bytes.HasSuffix(text, []byte("SecretKey"))
	return isKey && secret.Identifier(text)
}
