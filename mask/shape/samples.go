package shape

import (
	"bytes"
	b64 "encoding/base64"
	"slices"

	"github.com/sec/sec/internal/secret"
)

// isStandIn reports whether text only stands for a secret, as in documentation and tests.
func isStandIn(text []byte) bool {
	text = bytes.TrimPrefix(text, []byte("base64:")) // as Laravel writes its key
	switch {
	case isDocumented(text):
		return true
	case bytes.HasPrefix(text, []byte("eyJ")):
		return isSampleJWT(text)
	}
	if meant := readThrough(text); !bytes.Equal(meant, text) && (secret.Common(meant) || isWordedStandIn(meant)) {
		return true
	}
	return isWordedStandIn(text) || (base62|dash).Spans(text) && secret.Sequence(text)
}

func isWordedStandIn(text []byte) bool {
	return secret.Placeholder(text) || secret.Stock(text) || describesItself(text)
}

// readThrough returns what text says under percent-encoding or base64, which make words look
// random. Of a login it returns the password. Anything else comes back as it is.
func readThrough(text []byte) []byte {
	const shortestEncoded = 8
	if bytes.IndexByte(text, '%') >= 0 {
		return canonical(kindSecret, text)
	}
	if len(text) < shortestEncoded || len(text) > maxSample || len(text)%4 != 0 {
		return text
	}
	var buffer [maxSample]byte
	decoded, err := b64.StdEncoding.AppendDecode(buffer[:0], text)
	if decoded = bytes.TrimSpace(decoded); err != nil || len(decoded) == 0 || !isPrintable(decoded) {
		return text
	}
	if _, password, _ := bytes.Cut(decoded, []byte(":")); len(password) > 0 && password[0] != '/' {
		return bytes.Clone(password)
	}
	return bytes.Clone(decoded)
}

func isPrintable(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > '~' })
}

// describesItself reports whether text is only words, and they say what it is, as verysecretvalue does.
func describesItself(text []byte) bool {
	return (letter | dash | underscore | blank).Spans(text) && !secret.Generated(text) && containsAnyFold(text,
		"secret", "token", "password", "passphrase", "random", "sample", "example", "insecure", "dummy", "apikey",
		"somekey", "testkey", "devkey", "-key", "_key", "keyboard", "shhh", "test-", "test_")
}

// isDocumented reports whether text is a sample from a standard or a vendor's manual, which is copied everywhere.
// It goes by how the value starts, or the signature of a JWT.
func isDocumented(text []byte) bool {
	const enough = 12
	if len(text) < enough {
		return false
	}
	switch string(text[:enough]) {
	case "JBSWY3DPEHPK", "GEZDGNBVGY3T", "HXDMVJECJJWS", // one-time passwords: Google's key URI format, RFC 6238
		"QWxhZGRpbjpv", "YWxhZGRpbjpv", "czZCaGRSa3F0", // HTTP Basic: RFC 7617, RFC 6749
		"2YotnFZFEjr1", "tGzv3JOkF0XG", "7Fjfp0ZBr1Kt", "mF_9.B5f-4.1", "SplxlOBeZQQY", // OAuth 2: RFC 6749, RFC 6750
		"kd94hf93k423", "pfkkdhi9sl3r", "hdhd0244k9j7", "nnch734d00sl", // OAuth 1: RFC 5849
		"dBjftJeZ4CVP", "AyM1SysPpbyD", "SflKxwRJSMeK", "KMUFsIDTnFmy", "TJVA95OrM7E2", // RFC 7515, jwt.io
		"Eby8vdM02xNO", "C2y6yDjf5/R+", // the emulators of Azure Storage and Cosmos DB
		"dGhlIHNhbXBs", "x3JJHMbDL1Ez", // WebSocket: RFC 6455
		"90d64460d148", "e72e16c7e42f", "16C7e42F292c", // GitHub's guide to OAuth
		"4eC39HqLyjWD", "BQokikJOvBiI": // Stripe's reference, after sk_test_
		return true
	}
	return false
}

// isSampleJWT reports whether a JWT has a documented signature, or claims only that foo is bar.
func isSampleJWT(token []byte) bool {
	const fooClaim = ".eyJmb28iOi"
	signature := token[bytes.LastIndexByte(token, '.')+1:]
	return isDocumented(signature) || bytes.Contains(token[:min(len(token), maxSample)], []byte(fooClaim))
}

// isSample reports whether a token's body is one from documentation: words, or a filler such as xxxx.
func (s *scan) isSample(body extent) bool {
	text := s.text[body.start:min(body.end, body.start+maxSample)]
	if secret.Filler(text) || bytes.HasSuffix(text, []byte("EXAMPLE")) || isDocumented(text) {
		return true
	}
	if bytes.Contains(text, []byte(secret.BoundMark)) {
		return true // the placeholder of a bound value
	}
	return secret.WordShare(text) >= secret.AllWords && !secret.Sequence(text)
}
