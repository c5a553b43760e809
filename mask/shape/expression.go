package shape

import (
	"bytes"
	"slices"

	"github.com/sec/sec/internal/secret"
)

// Code also compares a secret with a string, gives it a default, and passes it with its option's name.

// fallback reads what comes between the look-up of a name and its default, from the bracket that ends the look-up.
func (s *scan) fallback(i int) (int, separator) {
	i = s.skipBlanks(i)
	for _, operator := range [...]string{
		"or ", "||", "??", "?:", "{", ".unwrap_or(", ".unwrap_or_else(|_|", ".orElse(", ".getOrElse(",
	} {
		if after, ok := s.literal(i, operator); ok {
			return s.quotedAt(after, remote)
		}
	}
	if s.has(i, "==") || s.has(i, "!=") {
		return s.comparison(i)
	}
	return 0, none
}

// comparison reads ==, != or either with one more =.
func (s *scan) comparison(i int) (int, separator) {
	return s.quotedAt(s.skip(i+1, equals, len("==")), compared)
}

// quotedAt gives how if a string starts after the blanks at i.
func (s *scan) quotedAt(i int, how separator) (int, separator) {
	if i = s.skipBlanks(i); isQuote(s.char(i).r) {
		return i, how
	}
	return 0, none
}

// withoutEquals makes token.equals("…") a comparison of token.
func (s *scan) withoutEquals(name extent, how separator) (extent, separator) {
	method := name.start + bytes.LastIndexByte(s.of(name), '.')
	if method > name.start && s.hasFold(method, ".equal") {
		return extent{name.start, method}, compared
	}
	return name, how
}

// isOption reports whether a name without quotes, and the string after its comma, are a call's two arguments.
func (s *scan) isOption(name extent) bool {
	if isCapitals(s.of(name)[max(0, name.end-name.start-len("PWD")):]) {
		return s.follows(name.end, "setopt", "CURLOPT")
	}
	call := s.text[max(0, name.start-maxName/2):name.start]
	return bytes.HasSuffix(bytes.TrimSuffix(call, []byte("$")), []byte("(")) &&
		containsAnyFold(call, "cmp(", "compare(", "compare_digest(", "equals(", "equal(", "equalfold(")
}

// loginCall is the rule for a password among the arguments of a call such as login("ann", "…"). at is in its name.
func (s *scan) loginCall(at int) {
	const mostArguments = 4
	end := s.skip(at, letter, len("credentials"))
	i := end
	if s.at(i) == '=' { // Python's auth=(user, password)
		i++
	}
	if s.at(i) != '(' || !namesLogin(s.text[max(0, at-len("getCon")):end]) {
		return
	}
	for n := 0; n < mostArguments && i-at < maxReach/2; n++ {
		i = s.skipBlanks(i + 1)
		v := value{after: s.skip(i, dotted|dollar, maxName/2)}
		if isQuote(s.char(i).r) {
			v = s.value(i)
		}
		if n > 0 && isPasswordLike(s.sampleOf(v.extent)) {
			s.judge(v, chosen)
		}
		if i = v.after; s.at(i) != ',' {
			return
		}
	}
}

func namesLogin(call []byte) bool {
	return slices.ContainsFunc([]string{
		"auth", "authenticate", "credential", "credentials", "login", "connect", "getconnection",
	}, func(ending string) bool { return hasSuffixFold(call, ending) })
}

// expectation reads the matcher that follows expect(token), from after the bracket.
func (s *scan) expectation(i int) (int, separator) {
	for _, matcher := range [...]string{".toBe(", ".toEqual(", ".to.equal(", ".isEqualTo("} {
		if s.has(i, matcher) {
			return s.quotedAt(i+len(matcher), compared)
		}
	}
	return 0, none
}

// variableDefault reads a Terraform variable's block, from its brace up to the default.
func (s *scan) variableDefault(brace int) (int, separator) {
	const longestBlock = 200
	for i := brace; i < min(brace+longestBlock, len(s.text)+1) && s.at(i) != '}'; i = max(i+1, s.char(i).next) {
		if s.has(i, " default ") {
			if at := s.skipBlanks(i + len(" default")); s.at(at) == '=' {
				return s.quotedAt(at+1, loose)
			}
		}
	}
	return 0, none
}

// comparedBefore is the rule for "…" == token and "…".equals(token). stem is inside the name, which ends at end.
func (s *scan) comparedBefore(stem, end int) {
	name := extent{s.skipBack(stem, dotted|dollar, maxName/2), end}
	closing := name.start - 1
	switch {
	case s.endsWith(name.start, ".equals("):
		closing -= len(".equals(")
	case s.endsWith(name.start, "== "), s.endsWith(name.start, "!= "):
		closing = s.skipBack(s.skipBack(name.start-len("== "), equals, 1), blank, 1) - 1
		if s.at(closing) == '!' {
			closing = s.skipBack(closing, blank, 1) - 1
		}
	case s.endsWith(name.start, ", ") && isQuote(rune(s.at(closing-len(", ")))):
		if closing -= len(", "); !s.follows(closing, "quals(", "qual(", "cmp(", "compare_digest(") {
			return
		}
	default:
		return
	}
	quote := s.at(closing)
	if !isQuote(rune(quote)) {
		return
	}
	from := max(0, stem+gramSize-maxLead)
	if open := bytes.LastIndexByte(s.text[min(from, closing):closing], quote); open >= 0 && s.namesSecret(name) {
		open += from
		if v := s.value(open - escapeDepth(s.text[:open])); v.quoted && v.after == closing+1 {
			s.assigned(pair{name, compared, v}, secret.Certain)
		}
	}
}
