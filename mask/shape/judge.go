package shape

import (
	"bytes"

	"github.com/sec/sec/mask"
)

// kindSecret is the kind of every value that is known only by its context, so
// that it gets one marker in a URL, a header and a variable alike.
const kindSecret = "secret"

// minSecret is the length of the shortest value that context can make a secret.
const minSecret = 6

// A bar is how secret a value has to look. The surer the context, the lower it is.
type bar int

const (
	barWords     bar = iota // anything that is no placeholder: DB_PASSWORD=correct-horse
	barChosen               // what a person would make up: password: "Tr0ub4dor&3"
	barGenerated            // what only a machine would: token = "f3a9…"
	barLong                 // the same, and too long for a short commit or an id
)

// judge reports a value if it clears the bar, and waits for one that the text ends in.
func (s *scan) judge(v value, needs bar) {
	text := s.sampleOf(v.extent)
	if !v.spaced && alphabetOf(text)&base62 != 0 && (needs < barLong || len(text) >= 8 && wordShare(text) < 50) {
		s.likely = v.start
	}
	if len(text) >= minSecret && s.char(v.end).r != '»' && clears(text, needs) {
		s.report(kindSecret, v.extent)
	}
}

func clears(text []byte, needs bar) bool {
	if isReference(text) || isLocation(text) || isPublicData(text) {
		return false
	}
	switch {
	case isGenerated(text):
		return (needs < barLong || len(text) >= 20) && !isPlaceholder(text)
	case needs >= barGenerated, isCode(text), needs == barChosen && !isChosen(text):
		return false
	}
	return !isPlaceholder(text) && !mask.Weak("PASSWORD", text)
}

// isGenerated reports whether text is a machine's random string.
func isGenerated(text []byte) bool {
	longest, run, breaks := 0, 0, 0
	for _, c := range text {
		switch {
		case base62.has(c):
			run++
			longest = max(longest, run)
		case (anyBase64 | dot | tilde | percent).has(c), c == ':', c == '|':
			run = 0
			breaks++
		default:
			return false
		}
	}
	if len(text) < 12 || longest < 7 {
		return false
	}
	has, share := alphabetOf(text), wordShare(text)
	switch {
	case has&letter == 0, 5*breaks >= len(text) && (has&dot != 0 || !has.mixesCases()), 8*breaks >= len(text) && has&dot != 0 && isIdentifier(text):
		return false
	case has&digit != 0:
		return share < 45 || share < 60 && len(text) >= 32 && longest >= 16
	}
	// Without a digit it takes more to tell randomness from abbreviations.
	return longest >= 16 && share < 45 || longest >= 10 && len(text) >= 20 && has.mixesCases() && share < 35
}

// isChosen reports whether text mixes letters with digits or symbols, as passwords are made to.
func isChosen(text []byte) bool {
	has := alphabetOf(text)
	return len(text) >= 7 && has&letter != 0 && has&blank == 0 && (has&digit != 0 || bytes.ContainsAny(text, "!@#$%^&*+?")) && !isTechnical(text)
}

// isTechnical reports whether text is an identifier that owes its digits to a type or an algorithm.
func isTechnical(text []byte) bool {
	for _, term := range [...]string{"int8", "int16", "int32", "int64", "base64", "utf8", "sha1", "sha256", "sha512", "md5", "x509", "oauth2"} {
		if containsFold(text, term) {
			return isIdentifier(text)
		}
	}
	return false
}

// isReference reports whether text says where a value is to come from: a variable, a template, a format.
func isReference(text []byte) bool {
	first, last := text[0], text[len(text)-1]
	switch {
	case first == '$' && (base64URL | dot | slash | dollar).spans(bytes.ReplaceAll(text, []byte(":"), nil)):
		return true // also a crypt hash, $2b$12$…
	case first == '<' && last == '>', first == '{' && last == '}', first == '[' && last == ']', first == '(' && last == ')',
		first == last && containsByte("%@", first), first == '-' && text[1] == '-', first == '_' && text[1] == '_':
		return true
	}
	for i, c := range text[:len(text)-1] {
		next := text[i+1]
		switch {
		case c == '{' && (next == '{' || i == 0 || containsByte("$#%", text[i-1])), c == '<' && next == '%', c == '$' && next == '(':
			// A generated password has such a pair by chance, but no word after it.
			if i <= 1 || wordShare(text[i:]) >= 50 {
				return true
			}
		case c == '$' && upper.span(text[i+1:]) >= 3 && wordShare(text[i:]) >= 60:
			return true
		case c == '%' && containsByte("svdq(", next) && (i == 0 || i+2 == len(text)) && (len(text) < 12 || wordShare(text) >= 50):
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
	if bytes.Contains(text, []byte("://")) || letter.has(text[0]) && text[1] == ':' && text[2] == '\\' {
		return true
	}
	switch string(text[bytes.LastIndexByte(text, '.')+1:]) {
	case "pem", "key", "crt", "json", "txt", "yaml", "yml", "p12", "pfx", "jks", "pub", "gpg", "sock", "js", "ts", "go", "py", "html", "com":
		return true
	}
	// One base64 value in 64 starts with a slash, but not with a small word after it.
	if top := 1 + (lower | dot | dash | underscore).span(text[1:]); text[0] == '/' && top > 3 && top < len(text) && text[top] == '/' {
		return true
	}
	slashes := bytes.Count(text, []byte("/"))
	return (slashes > 1 || slashes == 1 && (urlPath|dot).spans(text)) && wordShare(text) >= 60
}

// isPublicData reports whether text is ciphertext, a digest that says so, a public key, a version or a time.
func isPublicData(text []byte) bool {
	for _, start := range [...]string{"ENC[", "ENC(", "encrypted:", "sha1-", "sha256-", "sha384-", "sha512-", "sha256:", "sha512:",
		"SHA256:", "h1:", "$argon2", "pbkdf2", "{SHA}", "{SSHA}", "age1", "ssh-rsa", "ssh-ed25519", "pk_live_", "pk_test_"} {
		if bytes.HasPrefix(text, []byte(start)) {
			return true
		}
	}
	number := bytes.TrimLeft(text, "^~>=<v")
	n := digit.span(number)
	if n == 0 || n > 4 || n+2 >= len(number) || !digit.has(number[n+1]) {
		return false
	}
	rest := number[n+1+digit.span(number[n+1:]):]
	return (number[n] == '.' || number[n] == '-' && n == 4) && (len(rest) == 0 || rest[0] == number[n])
}

// isCode reports whether text is an expression: a call, an index or a chain of fields.
func isCode(text []byte) bool {
	if bytes.Contains(text, []byte("[^")) || bytes.Count(text, []byte(`\x`)) > 1 {
		return true // a regular expression, or binary data in a string
	}
	name := bytes.TrimLeft(text, "&*!(@:-+[]")
	n := (base62 | underscore | dollar).span(name)
	if n == len(name) {
		return len(name) < len(text) && wordShare(name) >= 70 && !digit.has(name[n-1])
	}
	rest := name[n:]
	operator := containsByte("([{}<.", rest[0]) || len(rest) > 1 && (string(rest[:2]) == "->" || string(rest[:2]) == "::" || string(rest[:2]) == "?.")
	if !operator || len(rest) > 1 && rest[0] == '.' && digit.has(rest[1]) {
		return false
	}
	// A generated password has brackets too, along with symbols that code does not.
	return wordShare(text) >= 40 || !bytes.ContainsAny(text, "@#^~%") && !alphabetOf(text).mixesCases()
}
