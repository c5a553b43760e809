package shape

import (
	"bytes"

	"github.com/sec/sec/internal/secret"
)

const maxName = 64

// namesSecret asks the judge of names, with whatever the text before a name adds to it.
func (s *scan) namesSecret(e extent) bool {
	const longestLabel = 16
	switch name, before := s.of(e), s.at(e.start-1); {
	case before == ';' && bytes.EqualFold(name, []byte("pwd")):
		return true // in a connection string it is not the working directory
	case before == ' ' && bytes.EqualFold(name, []byte("key")):
		e.start = s.wordStart(e.start-1, letter, longestLabel) // a label, such as API key
	}
	return secret.Sounds(s.of(e))
}

// thresholdInDoubt is thresholdFor a name that only may be a secret's. Source code has many, so its value must tell.
func (s *scan) thresholdInDoubt(p pair, doubt secret.Doubt) threshold {
	usual := s.thresholdFor(p)
	name, text := s.of(p.name), s.sampleOf(p.extent)
	switch {
	case usual == never, isCapitals(name) && s.has(p.name.start-len("--- "), "--- "): // Go's --- PASS: TestName
		return never
	case doubt == secret.MayBePassword && isPasswordLike(text):
		return chosen
	case doubt == secret.MayBePassword && (!isCapitals(name) || len(name) > len("PASS")):
		return max(usual, generated)
	case doubt == secret.MayBePassword, len(text) < minLengthy:
		return never
	case doubt == secret.Qualified, p.how == tight && (isCapitals(name) || s.inQuery(p.name.start)):
		return max(usual, generated)
	case isEvenlyMixed(text): // elsewhere hashes and ids lie under such names, and they have letters of one case
		return max(usual, generated)
	}
	return never
}

// isEvenlyMixed reports whether text has digits, a fair share of each case, and few words.
func isEvenlyMixed(text []byte) bool {
	const bytesPerRarerCase = 8
	isMixed := bytesPerRarerCase*min(upper.Count(text), lower.Count(text)) >= len(text)
	return isMixed && digit.Count(text) > 0 && secret.WordShare(text) < secret.FewWords
}

// isFlag reports whether a name is a command's option.
func (s *scan) isFlag(name extent) bool {
	isLong := s.text[name.start] == '-' && name.end-name.start > len("-p")
	return isLong && (s.text[name.start+1] == '-' || s.at(name.start-1) == ' ')
}

// inQuery reports whether the name at i is a parameter in a URL.
func (s *scan) inQuery(i int) bool {
	if s.at(i-1) == '&' {
		return s.at(i-2) != '&'
	}
	return s.at(i-1) == '?' || s.endsWith(i, `\u0026`) || s.endsWith(i, "&amp;")
}

// namesSession reports whether name is one that web frameworks give to their session cookie.
func namesSession(name []byte) bool {
	switch string(name) {
	case "PHPSESSID", "JSESSIONID", "sessionid", "ASP.NET_SessionId", "rack.session":
		return true
	}
	return bytes.HasSuffix(name, []byte("_session")) || bytes.HasSuffix(name, []byte("-session"))
}
