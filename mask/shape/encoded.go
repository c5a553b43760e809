package shape

import "strconv"

// A URL inside a URL, and JSON inside HTML, have their punctuation percent-encoded or in entities.

// encodedAt decodes %3D, %253D or &quot; at i. It returns 0 if there is no such thing.
func (s *scan) encodedAt(i int) (c byte, next int) {
	switch s.at(i) {
	case '%':
		if s.has(i+1, "25") && s.skip(i+len("%25"), hex, 2) == i+len("%253D") {
			i += len("25")
		}
		if s.skip(i+1, hex, 2) == i+len("%3D") {
			code, _ := strconv.ParseUint(string(s.text[i+1:i+len("%3D")]), 16, 8) // two hex digits always parse
			return byte(code), i + len("%3D")
		}
	case '&':
		for _, entity := range [...]string{"&quot;", "&#34;", "&#39;", "&#x27;", "&apos;"} {
			if after, ok := s.literal(i, entity); ok {
				return '"', after
			}
		}
	}
	return 0, i
}

// encodedSeparator reads the quotes and the = or : after a name, of which the first is encoded.
func (s *scan) encodedSeparator(i int) (int, separator) {
	const longest = len(`" : "`)
	assigns := false
	for n := range longest {
		c, next := s.encodedAt(i)
		if c == 0 && n > 0 {
			c, next = s.at(i), i+1
		}
		if !containsByte(`"' :=`, c) {
			break
		}
		assigns, i = assigns || c == ':' || c == '=', next
	}
	if !assigns {
		return 0, none
	}
	return i, encoded
}

// encodedValue reads up to what ends a value, whether that is encoded or not.
func (s *scan) encodedValue(start int) value {
	end, body := start, dotted|plus|slash|tilde
	for end-start < maxValue {
		end = s.skip(end, body, maxValue-(end-start))
		c, next := s.encodedAt(end)
		if c <= ' ' || containsByte(`&"',:;}`, c) {
			break
		}
		if c == '=' {
			body = equals // only more padding may follow
		} else if body == equals {
			break
		}
		end = next
	}
	return value{extent: extent{start, end}, quoted: true, after: end}
}
