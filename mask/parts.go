package mask

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sec/sec/internal/secretname"
	"github.com/tidwall/gjson"
)

// minFragment is how many consecutive bytes of a random-looking part give it away.
const minFragment = 16

// maxNesting bounds how far values inside values are opened: base64 of JSON that holds a URL is three deep.
const maxNesting = 4

// A part is a value, or something in it that is worth masking alone.
type part struct {
	data []byte
	// secret says that it has no public beginning or end, as a URL or a PEM file has.
	secret bool
	// random says that any minFragment bytes of it match.
	random bool
	// hexOnly says that it is looked for in hex alone.
	hexOnly bool
}

type parts []part

// partsOf returns a value that is not weak, and then its parts.
func partsOf(value []byte) parts {
	var p parts
	p.addValue(value, 0)
	return p
}

func (p *parts) addValue(value []byte, nesting int) {
	if utf8.Valid(value) {
		value = bytes.TrimSpace(value)
	}
	if weakAnywhere(value) || nesting > maxNesting {
		return
	}
	whole := len(*p)
	*p = append(*p, part{data: value})
	switch {
	case (value[0] == '{' || value[0] == '[') && gjson.ValidBytes(value):
		p.addJSON("", gjson.ParseBytes(value), nesting, 0)
	case bytes.IndexByte(value, '\n') >= 0 && utf8.Valid(value):
		p.addLines(value, nesting)
	case bytes.HasPrefix(value, []byte("-----BEGIN ")) && bytes.Contains(value, []byte(`\n`)):
		p.addValue(bytes.ReplaceAll(value, []byte(`\n`), []byte("\n")), nesting+1)
	case p.addCredentials(value):
		p.addTokens(value)
	default:
		p.addOpaque(whole)
		p.addDecoded(value, nesting)
	}
	if len(*p) == whole+1 && !bytes.Contains(value, []byte("://")) && !bytes.HasPrefix(value, []byte("-----")) {
		(*p)[whole].secret = true
	}
}

// addOpaque looks into a part that has no structure, such as a token or a password.
func (p *parts) addOpaque(whole int) {
	value := (*p)[whole].data
	runs := randomRuns(value)
	if len(runs) == 1 && len(runs[0]) == len(value) {
		(*p)[whole].secret, (*p)[whole].random = true, true
		return
	}
	p.addRandom(runs)
}

func (p *parts) addRandom(runs [][]byte) {
	for _, run := range runs {
		if len(run) >= minFragment {
			*p = append(*p, part{data: run, secret: true, random: true})
		}
	}
}

// addDecoded adds what a value that is base64 decodes to.
func (p *parts) addDecoded(value []byte, nesting int) {
	standard := strings.NewReplacer("-", "+", "_", "/").Replace
	text := string(bytes.TrimRight(value, "="))
	if strings.ContainsAny(text, "-_") {
		text = standard(text)
	}
	decoded, err := base64.RawStdEncoding.Strict().DecodeString(text)
	switch {
	case err != nil || len(decoded) < minEncoded:
	case utf8.Valid(decoded) || bytes.ContainsAny(value, "+/=") || len(decoded) > maxWhole:
		p.addValue(decoded, nesting+1)
	default:
		// Most tokens happen to decode. Their noise is matched whole, which costs little.
		*p = append(*p, part{data: decoded, secret: true})
	}
}

func (p *parts) addJSON(key string, node gjson.Result, nesting, depth int) {
	const maxJSONDepth = 32
	switch {
	case node.Type == gjson.JSON && depth < maxJSONDepth:
		node.ForEach(func(name, child gjson.Result) bool {
			p.addJSON(cmp.Or(name.Str, key), child, nesting, depth+1)
			return true
		})
	case node.Type == gjson.Number && secretname.Sounds(key):
		p.addValue([]byte(node.Raw), nesting+1)
	case node.Type == gjson.String:
		p.addField(key, []byte(node.Str), nesting)
	}
}

// addField adds what is secret in one named field of a document.
func (p *parts) addField(key string, value []byte, nesting int) {
	lower := strings.ToLower(key)
	switch {
	case secretname.Sounds(key), lower == "auth", lower == "key", bytes.Contains(value, []byte("PRIVATE KEY")):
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
		case bytes.ContainsAny(line, " \t") || !inPEM && isSetting(line):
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

// addKeyBody adds consecutive lines of a key, and its numbers as `openssl -text` prints them.
// In base64 those would also match the public key.
func (p *parts) addKeyBody(body []byte, inPEM bool) {
	p.addRandom(randomRuns(body))
	if der, err := base64.StdEncoding.AppendDecode(nil, body); inPEM && err == nil && len(der) >= minFragment {
		*p = append(*p, part{data: der, secret: true, random: true, hexOnly: true})
	}
}

// addLine adds a line of a key, unless it matches as a fragment of the body anyway.
func (p *parts) addLine(line []byte) {
	runs := randomRuns(line)
	covered := len(line) >= minFragment && len(runs) == 1 && len(runs[0]) == len(line)
	if !covered && len(runs) > 0 && !weakAnywhere(line) && containsAny(line, alnums) {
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
	if n := len(value); n > 1 && (value[0] == '"' || value[0] == '\'') && value[n-1] == value[0] {
		value = value[1 : n-1]
	}
	return string(bytes.Trim(text[:at], " \t\"'")), value, true
}

// addCredentials adds the passwords in a URL, a connection string or user:password.
// It reports whether text is a URL or a connection string, and so mostly public.
func (p *parts) addCredentials(text []byte) (structured bool) {
	if !bytes.ContainsAny(text, ":=") {
		return false
	}
	_, authority, isURL := bytes.Cut(text, []byte("://"))
	if !isURL {
		authority = text
	}
	userinfo := authority
	if at := bytes.LastIndexByte(authority, '@'); at >= 0 {
		userinfo = authority[:at]
	} else if isURL {
		userinfo = nil
	}
	if user, password, ok := bytes.Cut(userinfo, []byte(":")); ok {
		if readableUser, _ := readable(user); isURL || readableUser && len(password) >= minEncoded && !isSmallNumber(password) {
			p.addPassword(password)
		}
	}
	assignments, secrets := 0, 0
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&? ", r) }) {
		if name, value, ok := bytes.Cut(field, []byte("=")); ok {
			assignments++
			if secretname.Sounds(string(name)) || bytes.EqualFold(name, []byte("pwd")) || string(name) == "sig" || string(name) == "key" {
				secrets++
				p.addPassword(bytes.Trim(value, `"'`))
			}
		}
	}
	return isURL || assignments > 1 && secrets > 0
}

// addPassword adds a password as it is written, and as a client would decode it.
func (p *parts) addPassword(written []byte) {
	passwords := [][]byte{written}
	if decoded, err := url.PathUnescape(string(written)); err == nil && decoded != string(written) {
		passwords = append(passwords, []byte(decoded))
	}
	for _, password := range passwords {
		if !weakAnywhere(password) {
			*p = append(*p, part{data: password, secret: true})
			p.addOpaque(len(*p) - 1)
		}
	}
}

// addTokens adds the long random-looking words of a text that is otherwise public,
// such as the last segment of a webhook's URL. A host name is public however it looks.
func (p *parts) addTokens(text []byte) {
	if scheme, rest, ok := bytes.Cut(text, []byte("://")); ok {
		host := bytes.LastIndexByte(rest, '@') + 1
		path := host + len(rest[host:]) - len(bytes.TrimLeftFunc(rest[host:], func(r rune) bool { return !strings.ContainsRune("/?; ", r) }))
		text = slices.Concat(scheme, []byte(" "), rest[:host], rest[path:])
	}
	inToken := func(r rune) bool { return r < utf8.RuneSelf && base64Digit(byte(r)) >= 0 }
	for token := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !inToken(r) }) {
		if token = bytes.TrimLeft(token, "/"); len(token) >= minFragment && !isSetting(append([]byte("/"), token...)) {
			p.addRandom(randomRuns(token))
		}
	}
}

func sortSpans(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}
