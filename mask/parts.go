package mask

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sec/sec/internal/secret"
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
	// only, unless nil, lists the encodings in which it is looked for.
	only []encoding
	// ifRandom says that it counts only if it is random. That is slow to tell, and asked only of a part to be compiled.
	ifRandom bool
}

func (p part) counts() bool {
	if !p.ifRandom || p.only != nil {
		return true
	}
	isBinary := !utf8.Valid(p.data)
	return isBinary || secret.Random(p.data)
}

func (p part) large() bool { return len(p.data) > maxWhole }

func (p part) wantedIn(e encoding) bool { return p.only == nil || slices.Contains(p.only, e) }

type parts []part

// partsOf returns a value that is not weak, and then its parts.
func partsOf(value []byte) parts {
	var p parts
	p.addValue(value, 0)
	return p
}

// soughtParts is partsOf without what the value says is not to be looked for. It may return none.
func (v Value) soughtParts() parts {
	if isPublicKey(bytes.TrimSpace(v.Data)) {
		return nil
	}
	all := partsOf(v.Data)
	for i := range all {
		all[i].ifRandom = v.RandomOnly
	}
	return slices.DeleteFunc(all, func(p part) bool {
		if isCaught(v.Name) && v.isFrame(p) {
			return true
		}
		isPart := func(word string) bool { return word == string(p.data) }
		return !v.RandomOnly && slices.ContainsFunc(v.GivenAway, isPart)
	})
}

// isFrame reports whether a part of a caught value is best left to a Detector. A key keeps the BEGIN and END
// lines that it showed when it was caught. A JWT's header and claims are in many another token too.
func (v Value) isFrame(p part) bool {
	if segments := bytes.SplitN(v.Data, []byte("."), 3); len(segments) == 3 && bytes.HasPrefix(v.Data, []byte("eyJ")) {
		return bytes.Contains(v.Data[:len(v.Data)-len(segments[2])], p.data)
	}
	return bytes.HasPrefix(p.data, []byte("-----"))
}

// WordedPasswords returns what the text round a project could give away of the value: itself, or
// the passwords in it, if a person made them up. See [Value.GivenAway].
func (v Value) WordedPasswords() (worded []string) {
	const longest, longestAddress = 64, 4 << 10
	if len(v.Data) > longestAddress {
		return nil
	}
	whole := string(bytes.TrimSpace(v.Data))
	candidates := []string{whole}
	for _, password := range secret.Passwords(whole) {
		candidates = append(candidates, password.Readings()...)
	}
	return slices.DeleteFunc(candidates, func(text string) bool {
		isAddress := strings.Contains(text, "://")
		mayBePassword := len(text) >= MinLength && len(text) <= longest && !isAddress
		return !mayBePassword || secret.Common(text) || !secret.Worded(text)
	})
}

func (p *parts) addValue(value []byte, nesting int) {
	if utf8.Valid(value) {
		value = bytes.TrimSpace(value)
	}
	if secret.Weak(value) || nesting > maxNesting || p.addBlob(value) {
		return
	}
	whole := len(*p)
	*p = append(*p, part{data: value})
	switch {
	case (value[0] == '{' || value[0] == '[') && gjson.ValidBytes(value):
		p.addJSON("", gjson.ParseBytes(value), nesting, 0)
	case p.addBareKey(value, nesting):
	case bytes.IndexByte(value, '\n') >= 0 && utf8.Valid(value):
		p.addLines(value, nesting)
	case bytes.HasPrefix(value, []byte("-----BEGIN ")) && bytes.Contains(value, []byte(`\n`)):
		p.addValue(bytes.ReplaceAll(value, []byte(`\n`), []byte("\n")), nesting+1)
	case len(unquoted(value)) < len(value): // as sops leaves a value of a .env file
		p.addValue(unquoted(value), nesting+1)
	case utf8.Valid(value) && p.addCredentials(value):
		p.addTokens(value)
		return
	default:
		p.addOpaque(whole)
		p.addDecoded(value, nesting)
	}
	hasPublicEdge := bytes.Contains(value, []byte("://")) || bytes.HasPrefix(value, []byte("-----"))
	if len(*p) == whole+1 && !hasPublicEdge {
		(*p)[whole].secret = true
	}
}

// addOpaque looks into a part that has no structure, such as a token or a password.
func (p *parts) addOpaque(whole int) {
	value := (*p)[whole].data
	if runs := randomRuns(value); !isOneRun(value, runs) {
		p.addRuns(value, runs)
		return
	}
	(*p)[whole].secret, (*p)[whole].random = true, true
}

func isOneRun(text []byte, runs [][]byte) bool { return len(runs) == 1 && len(runs[0]) == len(text) }

// addRandom adds what looks random in text, and reports whether all of it does.
func (p *parts) addRandom(text []byte) (all bool) {
	runs := randomRuns(text)
	p.addRuns(text, runs)
	return isOneRun(text, runs)
}

// addRuns adds the random runs of text. A count is public only as a guess, so
// what lies beside one is also found with a part of it, and if it is short.
func (p *parts) addRuns(text []byte, runs [][]byte) {
	var borders []int
	if !isOneRun(text, runs) {
		for _, count := range counts(text) {
			borders = append(borders, count.start, count.end)
		}
	}
	for _, run := range runs {
		at := spanIn(text, run)
		_, followsCount := slices.BinarySearch(borders, at.start)
		_, leadsCount := slices.BinarySearch(borders, at.end)
		isBesideCount := followsCount || leadsCount
		if len(run) >= minFragment || isBesideCount && (secret.Random(run) || isShortNoise(text, at)) {
			*p = append(*p, part{data: run, secret: true, random: true})
		}
		isLabel := at.start == 0 && bytes.ContainsAny(run[len(run)-1:], "_-") && secret.Worded(run) // sk_test_
		if isBesideCount && !isLabel {
			p.addEdges(text, at)
		}
	}
}

// isShortNoise reports whether a stretch of text, perhaps too short to be called random, is letters and digits that
// are no word and no vendor's prefix.
func isShortNoise(text []byte, stretch span) bool {
	run := text[stretch.start:stretch.end]
	isPrefix := stretch.end <= tersePrefix(text)
	return consistsOf(run, alnums) && !isPrefix && !secret.Weak(run) && !secret.Worded(run)
}

// addEdges adds each edge of a private stretch of text with the public bytes beside it,
// so that the little which a cut leaves of the stretch is a fragment.
func (p *parts) addEdges(text []byte, private span) {
	for _, edge := range [...]span{
		{max(0, private.start-pieceToFragment), min(private.end, private.start+minFragment-1)},
		{max(private.start, private.end-minFragment+1), min(len(text), private.end+pieceToFragment)},
	} {
		if edge.end-edge.start >= minFragment {
			*p = append(*p, part{data: text[edge.start:edge.end], random: true})
		}
	}
}

// spanIn returns where a slice of text lies in it.
func spanIn(text, slice []byte) span {
	start := cap(text) - cap(slice)
	return span{start, start + len(slice)}
}

// addDecoded adds what a value that is base64 decodes to.
func (p *parts) addDecoded(value []byte, nesting int) {
	alphabet := base64.RawStdEncoding
	if bytes.ContainsAny(value, "-_") {
		alphabet = base64.RawURLEncoding
	}
	decoded, err := alphabet.Strict().AppendDecode(make([]byte, 0, len(value)), bytes.TrimRight(value, "="))
	switch {
	case err != nil || len(decoded) < minEncoded:
	case utf8.Valid(decoded) || bytes.ContainsAny(value, "+/="):
		p.addValue(decoded, nesting+1)
	default:
		// Most tokens happen to decode. Their noise is matched whole, which costs little.
		*p = append(*p, part{data: decoded, secret: true, only: []encoding{asIs, inHex}})
	}
}
