package shape

import (
	"bytes"
	b64 "encoding/base64"
	"slices"

	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// Some documents say in one field that others are secret: a Kubernetes Secret, and a JSON web key.

// A document holds the values that wait for the field that tells whether they are secret.
type document struct {
	anchor   int
	isSecret bool
	values   []value
	seen     []string
}

// isNew reports whether a telling field comes for the first time. A second one starts the next
// document, which has an anchor of its own.
func (d *document) isNew(field []byte) bool {
	known := slices.Contains(d.seen, string(field))
	d.seen = append(d.seen, string(field))
	return !known
}

// reportAll reports a secret document's values. The stream is not cut between them,
// since the later ones are found only from the anchor.
func (s *scan) reportAll(d document) {
	if !d.isSecret {
		return
	}
	for _, v := range d.values {
		s.found = append(s.found, finding{extent: v.extent, kind: kindSecret, lead: v.start - d.anchor})
	}
	if len(d.values) > 0 {
		s.likely = d.anchor
	}
}

// kubernetesSecret is the rule for a Secret's data, at whichever of its apiVersion and its kind comes first.
// kubectl sorts the fields, and so prints the data between the two.
func (s *scan) kubernetesSecret(anchor int) {
	key := anchor
	switch {
	case s.has(anchor, "apiVersion"):
	case s.has(anchor, "Secret") && !base62.Has(s.at(anchor+len("Secret"))):
		const longestGap = len(`kind\\\": \\\"`)
		from := max(0, anchor-longestGap)
		at := bytes.LastIndex(s.text[from:anchor], []byte("kind"))
		if at < 0 {
			return
		}
		key = from + at
	default:
		return
	}
	d := document{anchor: anchor}
	if s.at(key-1) == '"' {
		s.secretInJSON(&d, key-1-escapeDepth(s.text[:key-1]))
	}
	if end := s.skip(key, letter, maxName); s.at(end) == ':' && s.endsLine(s.value(s.skipBlanks(end+1))) {
		s.secretInYAML(&d, line{key, s.lineOf(key).indent + s.listMark(key)})
	}
	s.reportAll(d)
}

// listMark returns the width of the "- " before the key at i, if there is one.
func (s *scan) listMark(i int) int {
	if s.endsWith(i, "- ") && s.lineOf(i).start < i {
		return len("- ")
	}
	return 0
}

// noteField notes what a field at a manifest's top level tells, and reports whether it may still be a Secret's.
func (d *document) noteField(key, text []byte) bool {
	switch string(key) {
	case "kind":
		if !d.isNew(key) {
			return false
		}
		d.isSecret = string(text) == "Secret"
		return d.isSecret
	case "apiVersion":
		return d.isNew(key) && string(text) == "v1"
	}
	return true
}

func (s *scan) secretInYAML(d *document, top line) {
	var section []byte
	entryIndent := 0
	for l, ok := top, true; ok && l.start-d.anchor < maxValue; l, ok = s.nextLine(l.start) {
		if c := s.char(l.start); c.r == '\n' || c.r == '\r' || c.r == '#' {
			continue
		}
		key := extent{l.start, s.skip(l.start, dotted, maxName)}
		hasKey, at := s.at(key.end) == ':', s.skipBlanks(key.end+1)
		switch {
		case l.indent < top.indent, l.indent == top.indent && !hasKey:
			return
		case l.indent == top.indent:
			if section, entryIndent = s.of(key), 0; !d.noteField(section, s.of(s.value(at).extent)) {
				return
			}
		case string(section) != "data" && string(section) != "stringData":
		case entryIndent == 0 || l.indent <= entryIndent:
			if entryIndent = l.indent; hasKey {
				s.noteData(d, section, s.value(at))
			}
		case string(section) == "data": // a block's line
			s.noteData(d, section, s.word(l.start))
		}
	}
}

func (s *scan) secretInJSON(d *document, i int) {
	var section []byte
	s.members(i, d.anchor+maxValue, func(depth int, key []byte, v value) bool {
		if depth == 0 {
			section = key
			return d.noteField(key, s.of(v.extent))
		}
		if string(section) == "data" || string(section) == "stringData" {
			s.noteData(d, section, v)
		}
		return true
	})
}

// noteData keeps a value of a Secret, unless it is public or is yet to be filled in.
func (s *scan) noteData(d *document, section []byte, v value) {
	const certificate = "LS0tLS1CRUdJTiBDRVJU"
	text := s.sampleOf(v.extent)
	if string(section) == "stringData" {
		if clears(text, anyWords) {
			d.values = append(d.values, v)
		}
		return
	}
	decoded, _ := b64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(text, "="))
	decoded = bytes.TrimSpace(decoded)
	isPublic := secret.Common(decoded) || bytes.HasPrefix(text, []byte(certificate)) || secret.Placeholder(text)
	if base64.Spans(text) && len(decoded) >= mask.MinLength && !isPublic {
		d.values = append(d.values, v)
	}
}

// webKey is the rule for a JSON web key's private fields, at its kty or at a private field that comes before that.
func (s *scan) webKey(anchor int) {
	const shortest = 22 // 128 bits
	key := anchor
	if s.at(anchor) == 'k' && s.at(anchor-1) != '"' && s.at(anchor-1) != '\'' {
		if !s.startsWord(anchor) {
			return
		}
	} else if s.at(anchor) == 'k' {
		key--
	}
	d := document{anchor: anchor}
	s.members(key-escapeDepth(s.text[:key]), anchor+maxValue, func(_ int, name []byte, v value) bool {
		switch string(name) {
		case "kty":
			d.isSecret = true
			return d.isNew(name)
		case "d", "p", "q", "dp", "dq", "qi", "k":
			if !d.isNew(name) {
				return false
			}
			if text := s.sampleOf(v.extent); len(text) >= shortest && clears(text, generated) {
				d.values = append(d.values, v)
			}
		}
		return d.isSecret || len(d.values) > 0
	})
	s.reportAll(d)
}

// members calls visit with each key of the object whose members go on at i, and of the objects in it,
// until that returns false. The value is empty unless it is a string. Keys may be without quotes, as in JavaScript.
func (s *scan) members(i, limit int, visit func(depth int, key []byte, v value) bool) {
	const deepest = 8
	for depth, first := 0, i; i < limit && depth < deepest; {
		c := s.char(i)
		switch {
		case c.r == noChar, c.r == '}' && depth == 0:
			return
		case c.r == '{':
			depth++
		case c.r == '}':
			depth--
		case c.r == '\n':
			c.next = s.lineAt(c.next).start
		case isQuote(c.r), letter.HasRune(c.r):
			key, after := s.stringAt(i, limit)
			if c.next = after; s.at(s.skipBlanks(after)) != ':' {
				if i == first {
					return
				}
				break
			}
			c.next = s.skipSpace(s.skipBlanks(after) + 1)
			v := value{extent: extent{c.next, c.next}}
			if isQuote(s.char(c.next).r) {
				v.extent, c.next = s.stringAt(c.next, limit)
			}
			if !visit(depth, s.of(key), v) {
				return
			}
		}
		i = c.next
	}
}

// stringAt reads a string in quotes, or else a word. One that has a quote or a marker in it comes back empty.
func (s *scan) stringAt(i, limit int) (text extent, after int) {
	open := s.char(i)
	if !isQuote(open.r) {
		end := s.skip(open.next, base62, maxName)
		return extent{i, end}, end
	}
	isPlain := true
	for i = open.next; i < limit; {
		i = s.skip(i, anyBase64, limit-i)
		c := s.char(i)
		if c.r == open.r && c.slashes <= open.slashes && isPlain {
			return extent{open.next, i}, c.next
		}
		if c.r == noChar || c.r == open.r && c.slashes <= open.slashes {
			return extent{i, i}, c.next
		}
		isPlain, i = isPlain && c.r != '"' && c.r != '«', c.next
	}
	return extent{i, i}, i
}
