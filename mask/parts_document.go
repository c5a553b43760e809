package mask

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
	"github.com/sec/sec/internal/secret"
	"github.com/tidwall/gjson"
)

func (p *parts) addJSON(key string, node gjson.Result, nesting, depth int) {
	const maxJSONDepth = 32
	switch {
	case node.Type == gjson.JSON && depth < maxJSONDepth:
		isWebKey := node.IsObject() && node.Get("kty").Exists()
		node.ForEach(func(name, child gjson.Result) bool {
			if !isWebKey || !slices.Contains([]string{"n", "x", "y", "x5c", "x5t", "x5t#S256"}, name.Str) {
				p.addJSON(cmp.Or(name.Str, key), child, nesting, depth+1)
			}
			return true
		})
	case node.Type == gjson.Number && secret.Sounds(key):
		p.addValue([]byte(node.Raw), nesting+1)
	case node.Type == gjson.String:
		p.addField(key, []byte(node.Str), nesting)
	}
}

// addField adds what is secret in one named field of a document.
func (p *parts) addField(key string, value []byte, nesting int) {
	lower := strings.ToLower(key)
	switch {
	case secret.Sounds(key), lower == "auth", lower == "key", bytes.Contains(value, []byte("PRIVATE KEY")):
		p.addValue(value, nesting+1)
	case strings.HasSuffix(lower, "id") && !strings.Contains(lower, "key"):
	case strings.Contains(lower, "cert"), strings.Contains(lower, "public"), isPublicKey(value):
		// Identifiers and certificates look random, and are printed freely.
	default:
		p.addCredentials(value)
		p.addTokens(value)
	}
}

// addLines adds the bodies of keys, and the secrets among the lines of any other document.
func (p *parts) addLines(document []byte, nesting int) {
	if !secret.LacksPasswords(document) {
		p.addPasswords(document) // as of a .netrc file, whose entries span lines
	}
	var body span
	inPEM, public, at := false, false, 0
	endBody := func() {
		if body.end > body.start {
			p.addKeyBody(document[body.start:body.end], inPEM, nesting)
		}
		body = span{}
	}
	extendBody := func(start int, line []byte) {
		if body.end == 0 {
			body.start = start
		}
		body.end = start + len(line)
	}
	for raw := range bytes.Lines(document) {
		line := bytes.TrimSpace(raw)
		start := at + bytes.Index(raw, line)
		at += len(raw)
		if inPEM && !public && len(line) > 0 && (chars.Base64 &^ chars.Equals).Spans(line) {
			extendBody(start, line) // as most lines of a key do, with no need for the tests below
			continue
		}
		name, value, assigns := cutAssignment(line)
		switch {
		case bytes.HasPrefix(line, []byte("-----")):
			endBody()
			inPEM = bytes.Contains(line, []byte("BEGIN"))
			public = inPEM && isPublicLabel(line)
		case public, len(line) == 0:
		case inPEM && len(line) == len("=ABCD") && line[0] == '=': // PGP's checksum
		case assigns:
			endBody()
			p.addField(name, value, nesting)
			if bare := withoutComment(value); len(bare) < len(value) {
				p.addField(name, bare, nesting)
			}
		case bytes.ContainsAny(line, " \t") || !inPEM && isPublicLine(line):
			endBody()
			p.addField("", line, nesting)
		default:
			extendBody(start, line)
		}
	}
	endBody()
	if !bytes.Contains(document, []byte("-----")) {
		p.addDecoded(bytes.Join(bytes.Fields(document), nil), nesting)
	}
}

// isPublicLine reports whether a line with no space in it is markup or mostly words.
func isPublicLine(line []byte) bool {
	if bytes.ContainsAny(line, "()[]{}<>") {
		return true
	}
	readable := 0
	for _, run := range readableRuns(line) {
		readable += run.end - run.start
	}
	return 2*readable > len(line) || secret.ReadsAsSetting(line)
}

// cutAssignment reads `name = value` or `name: value`, with or without quotes.
func cutAssignment(text []byte) (name string, value []byte, ok bool) {
	at := bytes.IndexAny(text, "=:")
	if at <= 0 || bytes.HasPrefix(text[at:], []byte("://")) {
		return "", nil, false
	}
	value = bytes.TrimSpace(text[at+1:])
	if text[at] == '=' && len(bytes.Trim(value, "=")) == 0 {
		return "", nil, false // the padding of base64
	}
	return string(bytes.Trim(bytes.TrimPrefix(text[:at], []byte("export ")), " \t\"'")), unquoted(value), true
}

func unquoted(value []byte) []byte {
	if len(value) < 2 || value[0] != value[len(value)-1] || strings.IndexByte("\"'`", value[0]) < 0 {
		return value
	}
	return value[1 : len(value)-1]
}

// withoutComment returns a line's value without the comment, comma or semicolon after it.
func withoutComment(value []byte) []byte {
	if at := bytes.LastIndex(value, []byte(" #")); at > 0 {
		value = value[:at]
	}
	return unquoted(bytes.TrimRight(value, " \t,;"))
}
