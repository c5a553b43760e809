package shape

import "strings"

// A separator is what joins a name to its value.
type separator int

const (
	none     separator = iota
	tight              // NAME=value, as in a shell, a .env file or a query
	loose              // name = value and name: value, as in settings and in code
	tagged             // <name>value</name>
	spaced             // --name value, or two columns
	remote             // an argument of a call, a default after || or ??, or the next line
	compared           // name == "value"
	listed             // name, "value"
	block              // name: | and the lines below
	encoded            // name%3Dvalue
)

// separator reads what follows a name, and returns where its value would start.
func (s *scan) separator(nameEnd int) (int, separator) {
	const longestSize = 4
	i, quoted := nameEnd, false
	if c := s.char(i); isQuote(c.r) {
		i, quoted = c.next, true
	}
	i = s.skipBold(i)
	if s.at(i) == '[' { // an array's size in C
		if end := s.skip(i+1, digit, longestSize); s.at(end) == ']' {
			i = end
		}
	}
	if s.at(i) == ']' {
		i++
	}
	at := s.skipBlanks(i)
	switch c := s.char(at); c.r {
	case '%', '&':
		return s.encodedSeparator(at)
	case ')':
		if quoted {
			return s.fallback(c.next)
		}
		return s.expectation(c.next)
	case '!':
		if s.at(c.next) == '=' {
			return s.comparison(at)
		}
	case '=':
		if s.at(c.next) == '=' {
			return s.comparison(at)
		}
		return s.afterEquals(c.next, at == nameEnd)
	case ':':
		return s.afterColon(c.next, quoted)
	case '(':
		if at == nameEnd && isQuote(s.char(c.next).r) {
			return c.next, remote
		}
	case '<':
		if after, ok := s.valueElement(at); ok {
			return after, tagged
		}
		if at > i && s.has(c.next, "- ") {
			return s.afterEquals(c.next+1, false)
		}
	case '?':
		if s.at(c.next) == '=' {
			return s.afterEquals(c.next+1, false)
		}
		if s.at(c.next) == '?' {
			return s.skipBlanks(c.next + 1), remote
		}
	case '|', '│':
		if s.at(c.next) == '|' {
			return s.skipBlanks(c.next + 1), remote
		}
		if filter := s.skipBlanks(c.next); s.has(filter, "default(") { // Jinja
			return s.quotedAt(filter+len("default("), remote)
		}
		if at > i && s.at(c.next) == ' ' {
			return s.skipBlanks(c.next), spaced // a table
		}
	case '>':
		if at == nameEnd || quoted && at == i {
			if after := s.skipSpace(c.next); after > c.next {
				return after, remote
			}
			return c.next, tagged
		}
	case ',', '\r', '\n':
		if after, ok := s.valueField(at); ok {
			return after, loose
		}
		if c.r == ',' {
			return s.afterComma(s.skipBlanks(c.next), quoted)
		}
	default:
		if at > i {
			return s.afterSpace(at, quoted)
		}
	}
	return 0, none
}

func (s *scan) afterComma(at int, quoted bool) (int, separator) {
	if !quoted {
		return s.quotedAt(at, listed)
	}
	if s.has(at, "default=") {
		at += len("default=")
	}
	return at, remote
}

func (s *scan) afterColon(i int, quoted bool) (int, separator) {
	switch s.at(i) {
	case '=':
		return s.afterEquals(i+1, false)
	case ':':
		return 0, none
	}
	at := s.skipBlanks(s.skipBold(i))
	if after, ok := s.skipType(at); ok {
		return s.afterEquals(after, false)
	}
	if quoted && s.at(at) == '{' {
		if after, ok := s.innerValue(at); ok {
			return after, loose
		}
	}
	if s.has(at, "!!str ") {
		at += len("!!str ")
	} else if c := s.char(at); c.r == '&' { // a YAML anchor
		if end := s.skip(c.next, lower|dash|underscore, maxName/2); s.at(end) == ' ' && s.at(end+1) != '#' {
			at = end + 1
		}
	}
	return s.orNextLine(at, loose)
}

func (s *scan) afterSpace(at int, quoted bool) (int, separator) {
	if after, ok := s.valueField(at); ok && quoted {
		return after, loose
	}
	if quoted && s.at(at) == '{' && s.follows(at, "variable ") {
		return s.variableDefault(at)
	}
	if after, ok := s.skipType(at); ok {
		return s.afterEquals(after, false)
	}
	for _, operator := range [...]string{"eq ", "ne ", "-eq ", "-ne ", "-ceq ", "-cne "} { // Perl and PowerShell
		if s.has(at, operator) {
			return s.quotedAt(at+len(operator), compared)
		}
	}
	if s.has(at, "or ") {
		return s.quotedAt(at+len("or "), remote)
	}
	if s.hasFold(at, "for ") && s.endsWith(at, "SET PASSWORD ") {
		return s.quotedAt(s.skipBlanks(s.word(at+len("FOR ")).after)+len("="), compared)
	}
	for _, filler := range [...]string{"is ", "--body ", "--value "} {
		if s.has(at, filler) {
			return at + len(filler), spaced
		}
	}
	if s.has(at, "is: ") || digit.Has(s.at(at)) && s.has(at+1, ": ") { // Unseal Key 1: …
		return s.skipBlanks(s.skip(at, base62, 2) + 1), loose
	}
	return at, spaced
}

// skipBold skips the end of Markdown's **bold**.
func (s *scan) skipBold(i int) int {
	if s.has(i, "**") && (s.at(i+2) == ' ' || s.at(i+2) == ':') {
		return i + 2
	}
	return i
}

func (s *scan) afterEquals(i int, joined bool) (int, separator) {
	if c := s.char(i); c.r == '>' {
		i, joined = c.next, false
	}
	at := s.skipBlanks(i)
	if joined && at == i {
		return at, tight
	}
	if joined {
		return at, spaced // an empty variable, then a command
	}
	return s.orNextLine(at, loose)
}

// skipType reads a declaration's type and the = after it.
func (s *scan) skipType(i int) (int, bool) {
	for _, wrapper := range [...]string{"&'static ", "&", "Optional[", "Final["} {
		if after, ok := s.literal(i, wrapper); ok {
			i = after
		}
	}
	if !s.hasFold(i, "str") {
		return 0, false
	}
	if i = s.skip(i, letter, len("string")); s.at(i) == ']' || s.at(i) == '?' {
		i++
	} else if s.has(i, " | None") {
		i += len(" | None")
	}
	i = s.skipBlanks(i)
	return i + 1, s.at(i) == '='
}

// orNextLine follows a value that a formatter, or YAML's | or >, has put on the next line.
func (s *scan) orNextLine(at int, how separator) (int, separator) {
	i := at
	if c := s.char(i); c.r == '|' || c.r == '>' {
		i = s.skip(c.next, dash|plus, 1)
	}
	if r := s.char(i).r; r != '\n' && r != '\r' {
		return at, how
	}
	if i > at {
		return s.skipMargin(i), block
	}
	return s.quotedAt(s.skipMargin(i), remote)
}

// skipMargin skips the line break at i, and the next line's number, diff sign and indentation.
func (s *scan) skipMargin(i int) int {
	for _, r := range "\r\n" {
		if c := s.char(i); c.r == r {
			i = c.next
		}
	}
	i = s.skipBlanks(s.skip(i, plus|dash, 1))
	if after, ok := s.skipLineNumber(i); ok {
		return s.skipBlanks(after)
	}
	return i
}

// skipLineNumber skips the number that cat -n, grep -n or an agent's reader puts before a line.
func (s *scan) skipLineNumber(i int) (after int, ok bool) {
	const longest = 7
	end := s.skip(i, digit, longest)
	if end == i {
		return i, false
	}
	c := s.char(end)
	return c.next, strings.ContainsRune("\t→:", c.r) || c.r == '-' && s.at(c.next) == ' '
}
