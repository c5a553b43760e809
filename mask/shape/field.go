package shape

// Some formats keep a name and its value in fields of their own.

// valueField reads the field called "value" that follows one with a name in it,
// as in a Kubernetes env list, an ECS task or a .NET setting.
func (s *scan) valueField(i int) (int, bool) {
	i = s.nextField(i)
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

// nextField returns where the name of the field after i starts.
func (s *scan) nextField(i int) int {
	if c := s.at(i); c == ',' || c == '{' {
		i++
	}
	i = s.skipSpace(i)
	if c := s.char(i); isQuote(c.r) {
		return c.next
	}
	return i
}

// innerValue reads the field called "value" of the object at i, as in terraform output -json.
func (s *scan) innerValue(i int) (int, bool) {
	for range 3 {
		if after, ok := s.valueField(i); ok {
			return after, true
		}
		i = s.nextField(i)
		if !s.has(i, "sensitive") && !s.has(i, "type") {
			break
		}
		for limit := i + 32; i < limit && s.at(i) != ','; {
			i++
		}
	}
	return 0, false
}

// valueElement reads the XML element that follows one with a name in it, as in a property list.
func (s *scan) valueElement(i int) (int, bool) {
	for _, pair := range [...][2]string{{"</key>", "<string>"}, {"</name>", "<value>"}} {
		if after, ok := s.literal(i, pair[0]); ok {
			return s.literal(s.skipSpace(after), pair[1])
		}
	}
	return 0, false
}

// skipSpace skips blanks, and one line break with its margin.
func (s *scan) skipSpace(i int) int {
	i = s.skipBlanks(i)
	if r := s.char(i).r; r == '\r' || r == '\n' {
		return s.skipMargin(i)
	}
	return i
}
