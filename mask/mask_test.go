package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	token    = "tok_Zq3vN8sLw1XbT6yHc0RkM5uJd7GfA2pE9iWo"
	password = `k3X@v9/Qa:7+Lm"2&Hd%zT\qP'4<w$8 Rj`
	keyLine1 = "q8Zt3LmW0xVb7NcR5yHj2KdF9sGa4PeU6iOw1BnX8vCz3MlQ7kJh5TrY0uEp2DgS"
	keyLine2 = "A9fL4xKc7WmZ1vRt6YbN3hQj8UsD0gPe5IoH2nVy9CwX4aMk7TzB1rJl6EuF3dGq"
	keyEnd   = "Xk82LqPz0vRm"
	pem      = "-----BEGIN DEMO KEY-----\n" + keyLine1 + "\n" + keyLine2 + "\n" + keyEnd + "\n-----END DEMO KEY-----"
	dbURL    = "postgres://app:h7Gk%402Lq9xZw@db.internal.example.com:5432/shop"
	account  = `{"type":"service_account","client_id":"8f14e45f-ceea-467f-a0e6-1b2c3d4e5f60",` +
		`"client_secret":"` + keyLine1 + `"}`
	jwtHead = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ"
)

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func unbase64(s string) string {
	decoded, _ := base64.StdEncoding.DecodeString(s)
	return string(decoded)
}

func TestFind(t *testing.T) {
	const same = "unchanged"
	for _, c := range []struct{ name, value, text, want string }{
		{"raw", token, "key=" + token + ";", "key=«T»;"},
		{"twice in a row", token, token + token, "«T»«T»"},
		{"inside a word", token, "x" + token + "y", "x«T»y"},
		{"stored with a newline", token + "\n", "(" + token + ")\n", "(«T»)\n"},
		{"after a percent sign", "41" + token[4:18], "100%41" + token[4:18], "100%«T»"},
		{"hex on the line after one", token, "100%\n" + hexWith(" ")(token), "100%\n«T»"},
		{"after a backslash", "n" + token[4:19], `dir\n` + token[4:19], `dir\«T»`},
		{"ending in half an escape", token[4:14] + "%4", token[4:14] + "%41", "«T»1"},
		{"between guillemets", token, "«" + token + "»", "««T»»"},
		{"of nothing but quotes", `$"':$$'":`, `a $"':$$'": b`, "a «T» b"},
		{"binary", "\x00\xff\x01\xfe\x80z\x7f\x00\x9c", "a\x00\xff\x01\xfe\x80z\x7f\x00\x9cb", "a«T»b"},

		{"closing quote survives", token + `"`, `{"k":"` + token + `\""}`, `{"k":"«T»"}`},
		{"whole escape at the edges", `"` + token + `\`, `"\"` + token + `\\"`, `"«T»"`},
		{"ANSI-C quoting", "pä\tß" + token, `$'p\303\244\t\303\237` + token + `'`, `$'«T»'`},
		{"Python's ascii()", "pä密" + token[4:10], `p\xe4\u5bc6` + token[4:10], "«T»"},
		{"named entities", "pä@" + token[4:10], "p&auml;&commat;" + token[4:10], "«T»"},
		{"doubled quotes", password, strings.ReplaceAll(password, "'", "''"), "«T»"},
		{"continuation line", token, token[:9] + "\\\n    " + token[9:], "«T»"},
		{"colour inside an escape", "ab/" + token[4:12], "ab%\x1b[31m2F\x1b[0m" + token[4:12], "«T»"},
		{"colour in JSON", token, `\u001b[1m` + token[:9] + `\u001b[0m` + token[9:], `\u001b[1m«T»`},
		{"spaces are no line break", token, token[6:16] + " " + token[16:26], same},

		{"base64 at the start", token, b64(token), "«T»=="},
		{"base64 after one byte", token, b64("a" + token + "bcd"), "Y«T»iY2Q="},
		{"base64 after two bytes", token, b64("ab" + token + "cde"), "YW«T»Y2Rl"},
		{"base64 of a fragment", token, b64("a" + token[9:25] + "!!!!"), "Y«T»hISEh"},
		{"base64 of JSON", password, b64(`{"p":` + strconv.Quote(password) + `}`), "eyJwIjoi«T»In0="},
		{
			"base64 of a URL", password, b64("ab:" + strings.ReplaceAll(url.QueryEscape(password), "+", "%20")),
			"YWI6«T»==",
		},
		{"hex of a fragment", token, hex.EncodeToString([]byte(token[9:25] + "|")), "«T»7c"},

		{"16 bytes", token, "(" + token[13:29] + ")", "(«T»)"},
		{"15 bytes", token, "(" + token[13:28] + ")", same},
		{"3 bytes past a line break", token, token[:20] + "\n" + token[20:23] + "!", "«T»\n" + token[20:23] + "!"},
		{"4 bytes past a line break", token, token[:20] + "\n" + token[20:24] + "!", "«T»!"},
		{"the rest past a line break", token, token[9:38] + "\n" + token[38:], "«T»"},
		{"3 bytes before a line break", token, token[9:12] + "\n" + token[12:], token[9:12] + "\n«T»"},

		{"a whole key", pem, pem + "\n", "«T»\n"},
		{"a key with CRLF", pem, strings.ReplaceAll(pem, "\n", "\r\n"), "«T»"},
		{
			"a key on one line", pem, strings.ReplaceAll(pem, "\n", " "),
			"-----BEGIN DEMO KEY----- «T» «T» «T» -----END DEMO KEY-----",
		},
		{"a key stored with escapes", strings.ReplaceAll(pem, "\n", `\n`), "3: " + keyEnd, "3: «T»"},
		{
			"a key's numbers", pem, "prime1:\n    " + wrap(hexWith(":")(unbase64(keyLine2)), 36, "\n    "),
			"prime1:\n    «T»",
		},
		{"a key's header", pem, "-----BEGIN DEMO KEY-----\nother\n-----END DEMO KEY-----", same},
		{
			"a certificate beside a key",
			pem + "\n-----BEGIN CERTIFICATE-----\n" + token + "\n-----END CERTIFICATE-----",
			token, same,
		},
		{"a URL's password", dbURL, "h7Gk%402Lq9xZw h7Gk@2Lq9xZw", "«T» «T»"},
		{"a URL's host", dbURL, "postgres://app@db.internal.example.com:5432/shop", same},
		{"a URL's default password", "postgres://app:postgres@db:5432/shop", "postgres is up", same},
		{
			"a webhook's path", "https://hooks.example.com/services/" + token[4:],
			"hooks.example.com/services/ " + token[4:],
			"hooks.example.com/services/ «T»",
		},
		{
			"a connection string", "Server=db.example.com;User Id=app;Password=Lq9xZw2k",
			"Server=db.example.com; Lq9xZw2k", "Server=db.example.com; «T»",
		},
		{"user and password", "deploy:Lq9xZw2k", "deploy Lq9xZw2k", "deploy «T»"},
		{"a JSON field", account, `"client_secret": "` + keyLine1 + `",`, `"client_secret": "«T»",`},
		{"JSON's public fields", account, account[:75], same},
		{"an INI file's section", "[default]\nsecret = Lq9xZw2k\n", "[default] Lq9xZw2k", "[default] «T»"},
		{"one of several codes", "7f3k-9q2m\nx81d-44zp\n", "try x81d-44zp", "try «T»"},
		{"mostly line breaks", "a\n\n\n\n\n\n\nb", "about a\n\n\n\n\n\n\nb", "about «T»"},
		{"stored with its quotes", `"Lq9xZw2k"`, "is Lq9xZw2k", "is «T»"},
		{"a YAML field", "user: admin\npassword: 'Lq9xZw2k'\n", "user: admin, Lq9xZw2k", "user: admin, «T»"},
		{"decoded", b64(account), account, "«T»"},
		{"a field of the decoded", b64(account), keyLine1, "«T»"},
		{"decoded and in hex", b64("\xff\xfe" + token[:30]), "fffe" + hex.EncodeToString([]byte(token[:30])), "«T»"},
		{"a JWT's header", jwtHead + keyLine1 + "." + keyLine2, jwtHead + "other", same},
		{"words in a value", "my-application-database-" + token[4:], "my-application-database-name", same},
		{"a passphrase", "correct horse battery staple", "say correct horse battery staple", "say «T»"},
		{"repetition in a value", token + strings.Repeat("0", 40), strings.Repeat("0", 50), same},

		{"a short value as a word", "x7Kq9z", "x7Kq9z, ax7Kq9z x7Kq9z_ \\nx7Kq9z", "«T», ax7Kq9z x7Kq9z_ \\n«T»"},
		{"a short value encoded", "x7Kq9z", b64("x7Kq9z"), "«T»"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.want == same {
				c.want = c.text
			}
			m := matcherOf(c.value)
			if got := masked(m, c.text); got != c.want {
				t.Errorf("%q\n got %q\nwant %q", c.text, got, c.want)
			}
			if got := streamed(m, c.text, func() int { return 1 }); got != c.want {
				t.Errorf("a byte a write: %q\n got %q\nwant %q", c.text, got, c.want)
			}
		})
	}
}

func TestNames(t *testing.T) {
	m := New([]Value{
		{Name: "URL", Data: []byte("https://app:" + token + "@example.com")},
		{Name: "TOKEN", Data: []byte(token)},
		{Name: "COPY", Data: []byte(token)},
		{Name: "OVERLAP", Data: []byte(token[30:] + keyEnd)},
		{Name: "ITSELF_AND_MORE", Data: []byte("ITSELF_AND"), Named: true},
	})
	for text, want := range map[string]string{
		token:                                   "«TOKEN»",
		"https://app:" + token + "@example.com": "«URL»",
		token + keyEnd:                          "«TOKEN»",
		"«ITSELF_AND_MORE» «ITSELF_AND:0123abcd»": "«ITSELF_AND_MORE» «ITSELF_AND:0123abcd»",
		"«ITSELF_AND»": "««ITSELF_AND_MORE»»",
	} {
		if got, slow := masked(m, text), streamed(m, text, func() int { return 1 }); got != want || slow != want {
			t.Errorf("%q became %q, and a byte a write %q; want %q", text, got, slow, want)
		}
	}
}

func TestWeak(t *testing.T) {
	for _, c := range []struct {
		name, value string
		weak        bool
	}{
		{"TOKEN", "x7Kq9", true}, {"TOKEN", "x7Kq9z", false},
		{"PIN", "12345678901", true}, {"PIN", "123456789012", false},
		{"PASSWORD", "postgres", true}, {"PASSWORD", "ChangeMe", true}, {"PASSWORD", "********", true},
		{"ENV", "production", true}, {"REGION", "us-east-1", true}, {"REGION", "ap-southeast-2", true},
		{"BASE", "http://localhost:3000", true}, {"HOST", "db.prod.svc.example.com", true},
		{"HOST", "10.0.12.7:5432", true},
		{"DIR", "/var/lib/postgresql/data", true}, {"FROM", "noreply@example.com", true}, {"LEVEL", "WARNING", true},
		{"API_KEY", "us-east-1", false}, {"DB", "hunter22", false}, {"WIFI", "correct-horse-battery-staple", false},
		{"DB", dbURL, false}, {"DB", "redis://:sunshine@localhost", false},
		{"HOOK", "https://example.com/hook/" + token, false},
	} {
		if got := Weak(c.name, []byte(c.value)); got != c.weak {
			t.Errorf("Weak(%s, %q) = %v", c.name, c.value, got)
		}
	}
	rng, mistaken := seeded(1), 0
	for range 100_000 {
		if Weak("ANY", []byte(fillIn(rng, random(minEncoded)))) {
			mistaken++
		}
	}
	if mistaken > 5 {
		t.Errorf("%d of 100,000 short random values are taken for settings", mistaken)
	}
}

func TestWeakValuesAreMaskedOnlyWhenNamed(t *testing.T) {
	for _, c := range []struct {
		value Value
		want  string
	}{
		{Value{Name: "T", Data: []byte("postgres")}, "postgres postgresql 1234 123"},
		{Value{Name: "T", Data: []byte("postgres"), Named: true}, "postgres postgresql 1234 123"},
		{Value{Name: "T", Data: []byte("1234"), Named: true}, "postgres postgresql «T» 123"},
		{Value{Name: "T", Data: []byte("123"), Named: true}, "postgres postgresql 1234 123"},
	} {
		if got := masked(New([]Value{c.value}), "postgres postgresql 1234 123"); got != c.want {
			t.Errorf("%s, named %v: got %q", []byte(c.value.Data), c.value.Named, got)
		}
	}
}

func TestFindCut(t *testing.T) {
	m := matcherOf(token)
	for text, want := range map[string]string{
		"use " + token[:4]:           "use «T»",
		"use " + token[:3]:           "use " + token[:3],
		"use " + token[9:17]:         "use «T»",
		"use " + token[9:16]:         "use " + token[9:16],
		token[36:] + " here":         "«T» here",
		"use " + token[:9] + " here": "use " + token[:9] + " here",
		"use " + b64(token)[:9]:      "use «T»",
	} {
		if got := string(Replace([]byte(text), m.FindCut([]byte(text), AtStart|AtEnd))); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestLargeValues(t *testing.T) {
	rng := seeded(1)
	binary := make([]byte, 300<<10)
	for i := range binary {
		binary[i] = byte(rng.Uint32())
	}
	for name, value := range map[string]string{
		"binary":   "\x01" + string(binary) + "\x01",
		"key":      keyOf(rng, 100<<10),
		"periodic": strings.Repeat(keyLine1, 3000),
		"one byte": strings.Repeat("a", 200<<10),
	} {
		m := matcherOf(value)
		for _, encoder := range encoders[:4] {
			if got := streamed(m, "("+encoder.print(value)+")", func() int { return 40_000 }); got != "(«T»)" {
				t.Errorf("%s, %s: got %d bytes, %.80q", name, encoder.name, len(got), got)
			}
		}
	}
}

// Any 16 bytes of megabytes are found, whatever they are and wherever they lie against the anchors.
func TestFragmentsOfVastValues(t *testing.T) {
	value := make([]byte, minVast+minVast/8)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	m := matcherOf(b64(string(value)))
	if x := m.wholeIndex(false); len(x.vast.anchors) == 0 {
		t.Fatal("the values are not vast")
	}
	for _, whole := range []string{b64(string(value)), string(value)} {
		for at := range 3000 {
			fragment := whole[100_000+at:][:minFragment]
			// A fragment crosses a line break only with a few more bytes beyond it.
			if strings.ContainsAny(whole[100_000+at-2:][:2+minFragment], "\r\n") {
				continue
			}
			if text := `dir\` + fragment; len(m.Find([]byte(text))) == 0 {
				t.Errorf("%q is not found", text)
			}
		}
	}
}

func TestScanHandsOverEveryByte(t *testing.T) {
	text := strings.Repeat(strings.Repeat("filler ", 9000)+token, 20)
	var whole bytes.Buffer
	var names []string
	err := matcherOf(token).Scan(strings.NewReader(text), func(piece []byte, name string) error {
		if whole.Write(piece); name != "" {
			names = append(names, name+"="+string(piece))
		}
		return nil
	})
	if err != nil || whole.String() != text || !slices.Equal(names, slices.Repeat([]string{"T=" + token}, 20)) {
		t.Errorf("error %v, %d of %d bytes, matches %q", err, whole.Len(), len(text), names)
	}
}
