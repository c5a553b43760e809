package shape

import (
	"bytes"
	"fmt"
	"strings"
)

// usable returns a finding as a program needs it. identity is the same for every spelling of a value, and so
// has lost a key's armour, and the percent signs that are a part of some tokens.
func (s *scan) usable(f finding, identity []byte) []byte {
	if f.lines != nil {
		return s.armoured(f, identity)
	}
	if f.kind == kindSecret && !s.isInURL(f.extent) {
		if written := s.of(f.extent); hasOwnBackslash(written) {
			return bytes.Clone(written)
		}
		return s.decode(nil, f.extent)
	}
	return identity
}

// hasOwnBackslash reports whether text has a backslash that starts no escape, and so is not escaped at all.
func hasOwnBackslash(text []byte) bool {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		if i++; !containsByte(`\/"'ux$`, text[i]) {
			return true
		}
	}
	return false
}

// isInURL reports whether a value is a URL's password, or a field of a query or a form.
func (s *scan) isInURL(e extent) bool {
	if e.end < len(s.text) && containsByte("@&", s.text[e.end]) {
		return true
	}
	before := s.text[max(e.start-maxName, 0):e.start]
	name, assigned := bytes.CutSuffix(before, []byte("="))
	i := bytes.LastIndexAny(name, "?&# \t\n\"'")
	return assigned && i >= 0 && containsByte("?&#", name[i])
}

// armoured returns a key as its file has it, without the margins and escapes that it was printed with.
func (s *scan) armoured(f finding, bare []byte) []byte {
	const begin = "-BEGIN "
	from := max(f.start-maxReach-len(begin), 0)
	at := bytes.LastIndex(s.text[from:f.start], []byte(begin))
	if at < 0 {
		return bare
	}
	label, headers, _ := strings.Cut(string(s.decode(nil, extent{from + at + len(begin), f.start})), "----")
	if !strings.Contains(label, "PRIVATE KEY") || strings.Contains(headers, "-END") {
		return bare
	}
	key := fmt.Appendf(nil, "-----BEGIN %s-----\n", label)
	hasBlankLine := strings.HasPrefix(label, "PGP")
	for _, name := range [...]string{"Proc-Type: ", "DEK-Info: "} { // an encrypted key does not open without them
		if _, rest, ok := strings.Cut(headers, name); ok {
			value := rest[:strings.IndexAny(rest+"\n", "\r\n \"'")]
			key, hasBlankLine = append(key, name+value+"\n"...), true
		}
	}
	if hasBlankLine {
		key = append(key, '\n')
	}
	for _, line := range f.lines {
		key = append(s.decode(key, line.extent), '\n')
	}
	return fmt.Appendf(key, "-----END %s-----\n", label)
}
