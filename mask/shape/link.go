package shape

// A link is what joins a name to its value.
type link int

const (
	linkNone   link = iota
	linkTight       // NAME=value, as in a shell, a .env file or a query
	linkLoose       // name = value and name: value, as in settings and in code
	linkTag         // <name>value</name>
	linkSpace       // --name value, or two columns
	linkRemote      // the next argument of a call, a default after || or ??, or the next line
)

// link reads what follows a name, and returns where its value would start.
func (s *scan) link(nameEnd int) (int, link) {
	i, quoted := nameEnd, false
	if c := s.char(i); isQuote(c.r) {
		i, quoted = c.next, true
	}
	i = s.skipBold(i)
	if s.at(i) == ']' {
		i++
	}
	at := s.skipBlanks(i)
	switch c := s.char(at); c.r {
	case '=':
		return s.afterEquals(c.next, at == nameEnd)
	case ':':
		if s.at(c.next) == '=' {
			return s.afterEquals(c.next+1, false)
		}
		if s.at(c.next) == ':' {
			return 0, linkNone
		}
		at = s.skipBlanks(s.skipBold(c.next))
		if after, ok := s.skipType(at); ok {
			return s.afterEquals(after, false)
		}
		return s.orNextLine(at, linkLoose)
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
		if at == nameEnd {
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
		if at == i {
			break
		}
		if after, ok := s.valueField(at); ok && quoted {
			return after, linkLoose
		}
		if after, ok := s.skipType(at); ok {
			return s.afterEquals(after, false)
		}
		if s.has(at, "is ") {
			at += len("is ")
		} else if s.has(at, "is: ") {
			return at + len("is: "), linkLoose
		}
		return at, linkSpace
	}
	return 0, linkNone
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
	if s.at(i) == '&' {
		i++
	}
	if !s.hasFold(i, "str") {
		return 0, false
	}
	i = s.skipBlanks(s.skip(i, letter, len("string")))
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

// valueField reads the field called "value" that follows one with a name in it,
// as in a Kubernetes env list, an ECS task or a .NET setting.
func (s *scan) valueField(i int) (int, bool) {
	if s.at(i) == ',' {
		i = s.skipBlanks(i + 1)
	}
	if r := s.char(i).r; r == '\r' || r == '\n' {
		i = s.skipMargin(i)
	}
	if c := s.char(i); isQuote(c.r) {
		i = c.next
	}
	if !s.hasFold(i, "value") {
		return 0, false
	}
	c := s.char(i + len("value"))
	if isQuote(c.r) {
		c = s.char(c.next)
	}
	if c.r == ' ' {
		c = s.char(s.skipBlanks(c.next))
	}
	return s.skipBlanks(c.next), c.r == ':' || c.r == '='
}
