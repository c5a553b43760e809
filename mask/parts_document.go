package mask

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/sec/sec/internal/secret"
	"github.com/tidwall/gjson"
)

func (p *parts) addJSON(key string, node gjson.Result, nesting, depth int) {
	const maxJSONDepth = 32
	switch {
	case node.Type == gjson.JSON && depth < maxJSONDepth:
		node.ForEach(func(name, child gjson.Result) bool {
			p.addJSON(cmp.Or(name.Str, key), child, nesting, depth+1)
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
	case strings.HasSuffix(lower, "id") && !strings.Contains(lower, "key"), strings.Contains(lower, "cert"), strings.Contains(lower, "public"):
		// Identifiers and certificates look random, and are printed freely.
	default:
		p.addCredentials(value)
		p.addTokens(value)
	}
}

// addLines adds the bodies of keys, and the secrets among the lines of any other document.
func (p *parts) addLines(document []byte, nesting int) {
	var body span
	inPEM, public, at := false, false, 0
	endBody := func() {
		if body.end > body.start {
			p.addKeyBody(document[body.start:body.end], inPEM)
		}
		body = span{}
	}
	for raw := range bytes.Lines(document) {
		line := bytes.TrimSpace(raw)
		start := at + bytes.Index(raw, line)
		at += len(raw)
		name, value, assigns := cutAssignment(line)
		switch {
		case bytes.HasPrefix(line, []byte("-----")):
			endBody()
			inPEM = bytes.Contains(line, []byte("BEGIN"))
			public = inPEM && (bytes.Contains(line, []byte("CERTIFICATE")) || bytes.Contains(line, []byte("PUBLIC")))
		case public || len(line) == 0:
		case assigns:
			endBody()
			p.addField(name, value, nesting)
		case bytes.ContainsAny(line, " \t") || !inPEM && isPublicLine(line):
			endBody()
			p.addField("", line, nesting)
		default:
			if body.end == 0 {
				body.start = start
			}
			body.end = start + len(line)
			p.addLine(line)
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

// addKeyBody adds consecutive lines of a key, and its numbers as `openssl -text` prints them.
// In base64 those would also match the public key.
func (p *parts) addKeyBody(body []byte, inPEM bool) {
	p.addRandom(randomRuns(body))
	if der, err := base64.StdEncoding.AppendDecode(nil, body); inPEM && err == nil && len(der) >= minFragment {
		*p = append(*p, part{data: der, secret: true, random: true, only: []encoding{inHex}})
	}
}

// addLine adds a line of a key, unless it matches as a fragment of the body anyway.
func (p *parts) addLine(line []byte) {
	runs := randomRuns(line)
	covered := len(line) >= minFragment && len(runs) == 1 && len(runs[0]) == len(line)
	if !covered && len(runs) > 0 && !secret.Weak(line) && containsAny(line, alnums) {
		*p = append(*p, part{data: line, secret: len(line) < minFragment})
	}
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
	return string(bytes.Trim(text[:at], " \t\"'")), unquoted(value), true
}

func unquoted(value []byte) []byte {
	if n := len(value); n > 1 && (value[0] == '"' || value[0] == '\'') && value[n-1] == value[0] {
		return value[1 : n-1]
	}
	return value
}
