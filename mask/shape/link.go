package shape

// A link is what joins a name to its value.
type link int

const (
	linkNone   link = iota
	linkTight       // NAME=value, as in a shell, a .env file or a query
	linkLoose       // name = value and name: value, as in settings and in code
	linkTag         // <name>value</name>
	linkSpace       // --name value, or two columns
	linkRemote      // an argument of a call, a default after || or ??, or the next line
)

// link reads what follows a name, and returns where its value would start.
func (s *scan) link(nameEnd int) (int, link) {
	i, quoted := nameEnd, false
	if c := s.char(i); isQuote(c.r) {
		i, quoted = c.next, true
	}
	i = s.skipBold(i)
	if s.at(i) == '[' { // an array's size in C
		if end := s.skip(i+1, digit, 4); s.at(end) == ']' {
			i = end
		}
	}
	if s.at(i) == ']' {
		i++
	}
	at := s.skipBlanks(i)
	switch c := s.char(at); c.r {
	case '=':
		return s.afterEquals(c.next, at == nameEnd)
	case ':':
		return s.afterColon(c.next, quoted)
	case '(':
		if at == nameEnd && isQuote(s.char(c.next).r) {
			return c.next, linkRemote
		}
	case '<':
		if after, ok := s.valueElement(at); ok {
			return after, linkTag
		}
		if at > i && s.has(c.next, "- ") {
			return s.afterEquals(c.next+1, false)
		}
	case '?':
		if s.at(c.next) == '=' {
			return s.afterEquals(c.next+1, false)
		}
		if s.at(c.next) == '?' {
			return s.skipBlanks(c.next + 1), linkRemote
		}
	case '|', '│':
		if s.at(c.next) == '|' {
			return s.skipBlanks(c.next + 1), linkRemote
		}
		if at > i && s.at(c.next) == ' ' {
			return s.skipBlanks(c.next), linkSpace // a table
		}
	case '>':
		if at == nameEnd || quoted && at == i {
			if after := s.skipSpace(c.next); after > c.next {
				return after, linkRemote
			}
			return c.next, linkTag
		}
	case ',', '\r', '\n':
		if after, ok := s.valueField(at); ok {
			return after, linkLoose
		}
		if quoted && c.r == ',' {
			return s.skipBlanks(c.next), linkRemote
		}
	default:
		if at > i {
			return s.afterSpace(at, quoted)
		}
	}
	return 0, linkNone
}

func (s *scan) afterColon(i int, quoted bool) (int, link) {
	switch s.at(i) {
	case '=':
		return s.afterEquals(i+1, false)
	case ':':
		return 0, linkNone
	}
	at := s.skipBlanks(s.skipBold(i))
	if after, ok := s.skipType(at); ok {
		return s.afterEquals(after, false)
	}
	if quoted && s.at(at) == '{' {
		if after, ok := s.innerValue(at); ok {
			return after, linkLoose
		}
	}
	if s.has(at, "!!str ") {
		at += len("!!str ")
	} else if c := s.char(at); c.r == '&' { // a YAML anchor
		if end := s.skip(c.next, lower|dash|underscore, 32); s.at(end) == ' ' && s.at(end+1) != '#' {
			at = end + 1
		}
	}
	return s.orNextLine(at, linkLoose)
}

func (s *scan) afterSpace(at int, quoted bool) (int, link) {
	if after, ok := s.valueField(at); ok && quoted {
		return after, linkLoose
	}
	if after, ok := s.skipType(at); ok {
		return s.afterEquals(after, false)
	}
	for _, filler := range [...]string{"is ", "--body ", "--value "} {
		if s.has(at, filler) {
			return at + len(filler), linkSpace
		}
	}
	if s.has(at, "is: ") || digit.Has(s.at(at)) && s.has(at+1, ": ") { // Unseal Key 1: …
		return s.skipBlanks(s.skip(at, base62, 2) + 1), linkLoose
	}
	return at, linkSpace
}

// skipBold skips the end of Markdown's **bold**.
func (s *scan) skipBold(i int) int {
	if s.has(i, "**") && (s.at(i+2) == ' ' || s.at(i+2) == ':') {
		return i + 2
	}
	return i
}

func (s *scan) afterEquals(i int, tight bool) (int, link) {
	switch c := s.char(i); c.r {
	case '=':
		return 0, linkNone
	case '>':
		i, tight = c.next, false
	}
	at := s.skipBlanks(i)
	if tight && at == i {
		return at, linkTight
	}
	if tight {
		return at, linkSpace // an empty variable, then a command
	}
	return s.orNextLine(at, linkLoose)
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
func (s *scan) orNextLine(at int, how link) (int, link) {
	i := at
	if c := s.char(i); c.r == '|' || c.r == '>' {
		i = s.skip(c.next, dash|plus, 1)
	}
	if r := s.char(i).r; r != '\n' && r != '\r' {
		return at, how
	}
	next := s.skipMargin(i)
	if i == at && !isQuote(s.char(next).r) {
		return 0, linkNone
	}
	return next, linkRemote
}

// skipMargin skips the line break at i, and the next line's number, diff sign and indentation.
func (s *scan) skipMargin(i int) int {
	for _, r := range "\r\n" {
		if c := s.char(i); c.r == r {
			i = c.next
		}
	}
	i = s.skipBlanks(s.skip(i, plus|dash, 1))
	if end := s.skip(i, digit, 7); end > i {
		if c := s.char(end); c.r == '\t' || c.r == '→' || c.r == ':' || c.r == '-' && s.at(c.next) == ' ' {
			return s.skipBlanks(c.next)
		}
	}
	return i
}
