package shape

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/sec/sec/mask"
)

// In a case, ‹kind|text› is what must be masked, and all else must stay.
var (
	marked = regexp.MustCompile(`‹([a-z0-9-]+)\|([^›]*)›`)

	contextCases = []string{
		"DB_PASSWORD=‹secret|correct-horse-battery›\n",
		"DB_PASSWORD=\"‹secret|correct horse battery staple›\"\n",
		"POSTGRES_PASSWORD: ‹secret|Tr0ub4dor&3›  # rotate in May\n",
		"POSTGRES_PASSWORD: ‹secret|tangerinebicycle›\n",
		`{"password": "‹secret|correct-horse-battery-staple›"}`,
		"password: ‹secret|SuperSecret123›\n",
		`connect(user="app", password="‹secret|Winter2031!›")`,
		`{"password": "‹secret|a\"b7Kq!9zw›", "user": "app"}`,
		"password = '‹secret|Grüße-2031-aus-Köln›'",
		"API_KEY=‹secret|{a10}test{a20}›; curl x",
		"‹github-token|ghp_{a10}test{a8}example{a7}›",
		"‹github-token|ghp_abcdefghijklmnopqrstuvwxyz0123456789›",
		"postgres://app:‹secret|{a14}›@db.internal:5432/app?sslmode=require",
		"redis://:‹secret|{a20}›@cache:6379/0",
		"amqp://app:‹secret|p@ss/w0rd#1›@mq/",
		"smtp://ann@corp.io:‹secret|{a12}›@mail.corp.io:587",
		"mongodb+srv://app:‹secret|tangerine-bicycle›@cluster0.mongodb.net",
		"https://‹secret|{h40}›@github.com/o/r.git",
		"https://x-access-token:‹github-token|ghs_{a36}›@github.com/o/r.git",
		"app:‹secret|{a16}›@tcp(db:3306)/app",
		"Authorization: Basic ‹secret|YW5uOnRhbmdlcmluZQ==›",
		"Proxy-Authorization: Token ‹secret|{h40}›\r\n",
		`{"Authorization": "Bearer ‹secret|{a32}›"}`,
		"sent bearer ‹secret|{a32}› upstream",
		"curl -u ann:‹secret|Winter2031!› https://example.com",
		"mysql -uroot -p‹secret|Winter2031x› app",
		"docker login -u ann -p ‹secret|{a20}› registry.example.com",
		"machine api.example.com login ann password ‹secret|Winter2031x›\n",
		"Driver=x;UID=app;PWD=‹secret|Winter2031x›;",
		"AccountName=a;AccountKey=‹secret|{B64}›;EndpointSuffix=core.windows.net",
		"https://a.blob.core.windows.net/c?sv=2024-11-04&sp=r&sig=‹secret|{a20}%2B{a22}%3D›",
		"     3\t  token: >-\n     4\t    ‹secret|{a40}›\n",
		`<add key="ApiKey" value="‹secret|{h32}›" />`,
		`var signingKey = []byte("‹secret|{a32}›")`,
		"https://api.telegram.org/bot‹telegram-token|{d10}:AA{a33}›/getMe",
		"token ‹github-token|ghp_\x1b[m\x1b[K{a36}›\n",
		"API_KEY=‹secret|tangerinebicycleharbour›\n",
		"backup-‹github-token|ghp_{a36}›-old.txt",
		"API key: ‹secret|{h32}›", "**Secret Key:** ‹secret|{a30}›", "| API_TOKEN | ‹secret|{a30}› |",
		"the password is ‹secret|Winter2031!› now",
		`SIGNING_KEY = 'django-insecure' if DEBUG else None; API_TOKEN = '‹secret|{P30}›'`,
		"Cookie: theme=dark; sessionid=‹secret|{l32}›; lang=en",
		"Set-Cookie: connect.sid=‹secret|s%3A{a32}.{a43}›; Path=/",
		"‹aws-access-key|AKIA{U16}›,‹secret|{s40}›\r\n",
		"client-key-data: ‹secret|{B1200}›\n",

		// Names in doubt.
		"redis_pass: ‹secret|{h32}›\n", `acmeKey = "‹secret|Xq7{a29}›"`, "+ KEY_12=‹secret|{h32}›\n",
		"TOKEN_BILLING=‹secret|{a24}›", "MY_KEY=‹secret|{a24}›",
		"https://maps.example.com/a?key=‹secret|{h32}›&z=2", "https://example.com/a?api_key=‹secret|{a24}›&b=2",

		// Links.
		"=====API_KEY=‹secret|{a24}›\n", "--set=env=TOKEN=‹secret|{a24}›\n",
		`os.Setenv("DB_PASSWORD", "‹secret|Winter2031!›")`, "set -gx DB_PASSWORD ‹secret|Winter2031!›\n",
		"ENV API_KEY ‹secret|{h16}›\n",
		"password: |\n  ‹secret|Winter2031!›\n", "password: !!str ‹secret|{a20}›\n", "token: &shared ‹secret|{a20}›\n",
		`process.env.API_KEY || "‹secret|{a24}›"`, `env.API_KEY ?? '‹secret|{a24}›'`,
		`client.setApiKey("‹secret|{a24}›")`,
		`api_key: Optional[str] = "‹secret|{a24}›"`, `api_key: str | None = "‹secret|{a24}›"`,
		`static TOKEN: &'static str = "‹secret|{a24}›";`,
		`char api_key[64] = "‹secret|{a24}›";`, `password <- "‹secret|{a24}›"`, `password = """‹secret|{a24}›"""`,
		`api_key=SecretStr('‹secret|{a24}›')`,
		`{"X-Api-Key":["‹secret|{a24}›"]}`, `~ token = "‹secret|{a24}›" -> "‹secret|{a24}›"`,
		"Unseal Key 1: ‹secret|{B33}›\n",
		"\"db_password\": {\n  \"sensitive\": true,\n  \"type\": \"string\",\n  \"value\": \"‹secret|Winter2031!›\"\n}",
		"<key>API_KEY</key>\n\t<string>‹secret|{a24}›</string>", `<string name="api_key">‹secret|{a24}›</string>`,
		"<password>\n  ‹secret|{a24}›\n</password>",
		"Authorization: Splunk ‹secret|{uuid}›\n", "redis-cli -h cache -a ‹secret|Winter2031x› ping",
		"CREATE USER ann IDENTIFIED BY '‹secret|Winter2031!›';",
		"curl -uann:‹secret|Winter2031x› x", "curl -u ‹secret|{a24}›: x", "gh secret set API_KEY --body ‹secret|{a24}›",
		"-‹discord-token|MT{a24}.G{a5}.{a38}›\n",

		// Values.
		"DB_PASSWORD=‹secret|x7K9q2M4›\n", "‹1password-key|A3-{U6}-{U6}-{U5}-{U5}-{U5}-{U5}›",
		"token: ‹secret|prod_live_token_Xq7Zk2Vb9Jw4Tn5R›\n", "token: ‹secret|unvq5kgstest14ygenob›\n",
		"token: ‹secret|UHUCCS9TCL3RG62CSA0N›\n",
		"token: ‹secret|lypeoprtqhyirodnrgpfente›\n", "token: ‹secret|gmj8HXcxOV3NexamplemijdZgbxSHIZ›\n",
		"token: ‹secret|__Xq7Zk2Vb9Jw4{a30}›\n",
		`"license_key": "‹secret|CXPQI-O1B0W-2P9QF-TCDM9›"`, `"api_key": "‹secret|{d24}›"`,
		`"api_key": "‹secret|Winter2031!›"`, "X-Api-Key: ‹secret|XzwfC@eqYTQ^iAmt›\r\n",
		"DB_PASSWORD='‹secret|$Xq7Zk2Vb9Jw4Tn5R›'", "SECRET_KEY=‹secret|ob0*_trg%t_56!s+bm164&s0j=z(o$wicv1_d@cu6›\n",
		"Password=‹secret|W!nter2031›;Database=app",
	}

	personalCases = []string{
		"paid with ‹card-number|4539 1488 0343 6467› 12/29", "‹card-number|4539-1488-0343-6467›",
		"amex ‹card-number|3714 856309 27410›",
		`{"cardNumber": "‹card-number|4539148803436467›"}`, "x\ncard ‹card-number|4539148803436467›",
		"4539148803436467", "discard 4539148803436467", "card 4539148803436468", "card 4242 4242 4242 4242",
		"card 4111111111111111",
		"card 5555 5555 5555 4444", "card 378282246310005", "0.4539148803436467 card", "3c00 4e00 4539 1488 0343 6467",
		"4539 1488 0343 6467 3c00 4e00",
		"to ‹iban|DE44 5001 0517 5407 3249 31› by Monday", "‹iban|NL20INGB0001234567›", "DE44 5001 0517 5407 3249 32",
		"DE89 3704 0044 0532 0130 00",
		"‹us-ssn|536-90-4399›", "SSN: ‹us-ssn|536904399›", "ssn ‹us-ssn|536 90 4399›", "536904399", "666-90-4399",
		"536-00-4399", "123-45-6789", "078-05-1120",
		"‹kr-rrn|850412-1734560›", "주민등록번호 ‹kr-rrn|8504121734560›", "8504121734560", "850412-1734561", "851312-1734560",
		"ann@corp.io +44 20 7946 0958",
	}

	leftAlone = []string{
		"the password resets in 5m", "password Argon2id hashing", "checkPassword(x509v3Cert)", "pw->uid2gidMap",
		`"auth": "dXNlcm5hbWU6cGFzc3dvcmQ="`, "password: c3VwZXItc2VjcmV0LXBhc3N3b3Jk", "http://jane:p%40ssword@host",
		"private_key: ed25519.Ed25519PrivateKey\n", "--- PASS: TestX509v3Kq7 (0.00s)",
		"sk-ecdsa-sha2-nistp256-cert-v01",
		"token: eyJhbGciOiJIUzI1NiJ9.eyJmb28iOiJiYXIifQ.{a43}", "TERM_SESSION={h32}", "a_session={uuid}",
		"-----BEGIN TESTING KEY-----\nMC4CAQAwBQYDK2VwBCIE{a44}\n", "password: |\n  the password to log in with\n",
		"password: |\n  # set me later\nnext: 1\n", "password: >\n  \nnext: 1\n",
		"API_KEY=your-api-key-here", "API_KEY=<your key>", "API_KEY=", "API_KEY=\nNEXT={h32}", "DB_PASSWORD=changeme",
		"DB_PASSWORD=postgres", "TOKEN=xxxxxxxxxxxxxxxx",
		"password: '********'", "API_KEY=REPLACE_ME", "SECRET_KEY=my-secret-key-123", "OPENAI_API_KEY=sk-...",
		"OPENAI_API_KEY=sk-proj-your-key-goes-here-and-nowhere-else",
		"AWS_ACCESS_KEY_ID=AKIAIOSFODNN7" + "EXAMPLE",
		"AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY", "PASSWORD=[REDACTED]",
		"TOKEN=$GITHUB_TOKEN", `TOKEN="${GITHUB_TOKEN:-}"`, "TOKEN=$(gh auth token)", "TOKEN=`cat token2.txt`",
		"token: ${{ secrets.TOKEN }}", "password: '{{ vault_db_pw2 }}'",
		"set TOKEN=%GH_TOKEN%", "PASSWORD=op://vault/item/field", `"password": "%(password)s"`,
		"Authorization: Bearer $TOKEN", `f"Bearer {token}"`, "Bearer authentication",
		`token := os.Getenv("GITHUB_TOKEN")`, `API_KEY=os.environ["API_KEY"]`, "apiKey: process.env.OPENAI_API_KEY,",
		"password = self.password1\n", "password = new_password2\n",
		"password: string;", "secret: Uint8Array\n", "Password: cfg.DB.Password,",
		"token = base64.StdEncoding.EncodeToString(b)", `if password == "" {`, "secret = sha256sum(x)",
		"connect(password=pw_hash2, user=u)", `const TokenEnv = "GITHUB_TOKEN"`, `PASSWORD_KEY = "user.password"`,
		`ErrPassword = "wrong password for user 1"`,
		"NL80211_CMD_GET_KEY = C.NL80211_CMD_GET_KEY\n", "Storage.HmacKey = hmacKey_js_1.HmacKey;",
		"{this.url.password=value1}get x", `RESET_PASSWORD: "reset-my-password-now"`,
		"arn:aws:secretsmanager:us-west-2:{d12}:secret:billing-{a6}", "socks5://<user>:<password>@proxy-host",
		`"secret": "projects/*/secrets/*/versions/1"`,
		`url += "?secret="+r2+"&page=1"`, `hash.replace(/secret=([\d\w]{10}).*/, "")`,
		"http.proxy_pass = @proxy_pass\n", "pass = proxy_uri&.password\n", "Release GPG key: {H40}",
		"token::Kind::Ident2", `"password": "Contraseña"`, "Enter password: ", "the password is required!",
		"sort key: {h32}", "the token expires tomorrow",
		"PWD=/home/ann/work2", "OLDPWD=/tmp/{a12}", "SSH_KEY=~/.ssh/id_ed25519", "SSH_KEY=id_ed25519", "AUTH=CRAM-MD5",
		"PRIVATE_KEY=/run/secrets/key1", "TLS_KEY=certs/server2.key", `SECRET_KEY=C:\keys\app1`,
		"GOOGLE_APPLICATION_CREDENTIALS=sa-{h12}.json", "MAX_TOKENS=4096", "TOKEN_URL=https://example.com/oauth2/token",
		"AUTH=https://login.example.com/v2",
		"commit {h40}", "{h64}  token.go", "id: {uuid}", `"cache_key": "{h32}"`, `"key": "{h32}"`,
		`"GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D",`,
		`"integrity": "sha512-{B64}"`, `"registry-auth-token": "^5.0.2-beta.1"`,
		"golang.org/x/auth v0.0.0-20240101120000-{h12} h1:{B32}", "token: 2026-03-14T09:26:53Z",
		"API_KEY: ENC[AES256_GCM,data:{B30},iv:{B32},tag:{B16},type:str]", "password: $2b$12${a53}",
		"API_KEY=«API_KEY»", "token: «github-token:3f9a1c2e»", `PASSWORD="«secret:3f9a1c2e»"`,
		"postgres://app:«secret:3f9a1c2e»@db/app", "«secret:3f9a1c2e»",
		"postgres://user:password@localhost/db", "postgres://app:${DB_PASSWORD}@db/app",
		"http://localhost:3000/@ann/page", "ssh://git@github.com:22/o/r", "https://example.com/a:b1234567@c",
		"checksum/secret: {h64}", "signingkey = {H16}", "password: required|min:8\n",
		"Cache restored from key: Linux-node-{h64}", `commit_key = "{h40}"`,
		`key: "MFkwEwYHKoZIzj0CAQYI{B60}"`, "TOKEN_ADDRESS={a44}", "TOKEN=0x{h40}", "KEY_ID={a24}",
		`["DB_PASSWORD", "S3_BUCKET_NAME"]`, "$password = $newPassword2;",
		"token: read-only-user-role", `token = cache["user1"]`, "ls -a build2/output1", `ORDER BY "Column2"`,
		"Authorization: required for everything", "card 4000002500003155",
		"docker run -u 1000:1000 -p 8080:80 app", "mkdir -p build2/output1", "task-{a32}",
		"sk-learn-classification-pipeline-example", "npm_config_registry_authentication_fallback",
		"-----BEGIN CERTIFICATE-----\n{B48}\n{B48}\n-----END CERTIFICATE-----\n",
		`const header = "-----BEGIN RSA PRIVATE KEY-----"` + "\nfunc ParseRSAPrivateKeyFromPEMBlock() {}\n",
		"-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n{B48}\n",
		"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{B36} ann@laptop", "{B3000}", "{a76}\nATTA{a72}\n",
	}
)

func checkCases(t *testing.T, d *Detector, cases []string) {
	t.Helper()
	g := newGenerator(6)
	for _, c := range cases {
		c = g.expand(c)
		text := marked.ReplaceAllString(c, "$2")
		want := suffixes.ReplaceAllString(marked.ReplaceAllString(c, "«$1»"), "»")
		for _, layer := range layers {
			got := masked(d, layer(text))
			if got != layer(want) {
				t.Errorf("%q\n gave %q", layer(text), got)
				break
			}
			if again := masked(d, got); again != got {
				t.Errorf("%q\n masked again is %q", got, again)
			}
		}
	}
}

func TestContext(t *testing.T)   { checkCases(t, plain, contextCases) }
func TestPersonal(t *testing.T)  { checkCases(t, plain, personalCases) }
func TestLeftAlone(t *testing.T) { checkCases(t, plain, leftAlone) }

var (
	configured = New(testKey, Options{
		Email: true, Phone: true,
		Patterns: []Pattern{{"acme", regexp.MustCompile(`acme_\S{8,40}`)}},
		Allowed:  []string{"Winter2031!", "536-90-4399", "acme_public_demo"},
	})
	configuredCases = []string{
		"mail ‹email|ann.lee+x@corp.co.uk›.", "x\n‹email|ann@corp.io›",
		"ann@example.com git@github.com:o/r react@18.2.0 icon@2x.png @scope/pkg",
		"call ‹phone|+44 20 7946 0958›", "‹phone|(415) 867-5309›", "‹phone|415-867-5309›", "‹phone|010-2345-6789›",
		"phone: ‹phone|4158675309›",
		"4158675309 x 2026-03-14 09:26:53 +0000 x 192.168.100.200 x 100 200 3000",
		"‹acme|acme_{a12}›\n‹acme|acme_{a12}›", `{"a":"‹acme|acme_{a12}›","b":"‹acme|acme_{a12}›"}`, "acme_public_demo",
		"PASSWORD=Winter2031! PASSWORD=‹secret|Winter2032!›", "SSN 536904399",
	}
)

func TestOptions(t *testing.T) { checkCases(t, configured, configuredCases) }

// keyLayouts are the ways in which a key's lines reach a model.
var keyLayouts = map[string]func(lines []string) string{
	"file":   func(l []string) string { return strings.Join(l, "\n") + "\n" },
	"crlf":   func(l []string) string { return strings.Join(l, "\r\n") + "\r\n" },
	"yaml":   func(l []string) string { return "key: |\n    " + strings.Join(l, "\n    ") + "\n" },
	"env":    func(l []string) string { return `PRIVATE_KEY="` + strings.Join(l, `\n`) + `\n"` + "\n" },
	"echo":   func(l []string) string { return strings.Join(l, " ") + "\n" },
	"cat -n": func(l []string) string { return "     1\t" + strings.Join(l, "\n    12\t") + "\n" },
	"read":   func(l []string) string { return "1→" + strings.Join(l, "\n12→") + "\n" },
	"grep": func(l []string) string {
		return strings.Join(l, "\n/home/Ann/Projects/billing/deploy/keys/server:12:") + "\n"
	},
	"added":   func(l []string) string { return "+" + strings.Join(l, "\n+") + "\n" },
	"removed": func(l []string) string { return "\x1b[31m-" + strings.Join(l, "\x1b[m\n\x1b[31m-") + "\x1b[m\n" },
	"source":  func(l []string) string { return `"` + strings.Join(l, "\\n\" +\n\t\"") + `"` + "\n" },
	"array": func(l []string) string {
		text, _ := json.Marshal(l)
		return string(text) + "\n"
	},
}

func (g generator) keyLines(label string, count int) []string {
	lines := []string{"-----BEGIN " + label + "-----"}
	for range count {
		lines = append(lines, g.expand("{B48}"))
	}
	return append(lines, g.expand("{B11}"), "-----END "+label+"-----")
}

func TestPrivateKeys(t *testing.T) {
	g := newGenerator(7)
	for _, label := range []string{"PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"} {
		whole := g.keyLines(label, 25)
		for _, lines := range [][]string{whole, whole[:4]} {
			names := map[string]bool{}
			for layout, lay := range keyLayouts {
				for _, layer := range layers {
					text := layer(lay(lines) + "all done\n")
					got := masked(plain, text)
					for _, line := range lines[1:min(len(lines), len(whole)-1)] {
						if piece := strings.Split(line, "/")[0]; len(piece) > 6 && strings.Contains(got, piece) {
							t.Fatalf("%s: a line is left in %q", layout, got)
						}
					}
					isKept := strings.Contains(got, "all done") && strings.Contains(got, lines[0])
					if !isKept || json.Valid([]byte(text)) != json.Valid([]byte(got)) {
						t.Errorf("%s: too much is gone from %q", layout, got)
					}
					for _, m := range find(plain, []byte(text)) {
						if !names[m.Name] && len(names) > 0 {
							t.Errorf("%s: the key has a second marker, %s", layout, m.Name)
						}
						names[m.Name] = true
					}
				}
			}
		}
	}
	checkCases(t, plain, []string{
		"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{h32}\n\n" +
			"‹private-key|{B48}\n{B20}›\n-----END RSA PRIVATE KEY-----\n",
		"-----BEGIN PRIVATE KEY-----‹private-key|{B48}›-----END PRIVATE KEY-----",
		"Public-Lines: 1\n{B48}\nPrivate-Lines: 2\n‹private-key|{B48}\n{B20}›\nPrivate-MAC: {h64}\n",
	})
}

func TestCredential(t *testing.T) {
	g := newGenerator(8)
	for template, want := range map[string]string{
		"ghp_{a36}": "github-token", "postgres://app:{a12}@db/app": "secret", strings.Join(g.keyLines("EC PRIVATE KEY",
			2), "\n"): "private-key",
		"{h40}": "", "production": "", "536-90-4399": "", "": "",
	} {
		if kind, ok := Credential([]byte(g.expand(template))); kind != want || ok != (want != "") {
			t.Errorf("Credential(%q) = %q, %v", template, kind, ok)
		}
	}
}

func TestAMarkersNameIsNoSecret(t *testing.T) {
	for text, isSecret := range map[string]bool{
		"sec: masked in this output: secret:dc391218\n":  false,
		"sec put NAME --from secret:dc391218\n":          false,
		`{"names":["secret:dc391218"]}`:                  false,
		"sec: masked in this output: secret:dc3912187\n": true,
		"sec: masked in this output: secret: dc391218\n": true,
		"using client_secret:dc391218\n":                 true,
		"url: secret:dc391218@db\n":                      true,
	} {
		if found := len(find(plain, []byte(text))) > 0; found != isSecret {
			t.Errorf("%q: found is %v", text, found)
		}
	}
}

func TestMarkers(t *testing.T) {
	g := newGenerator(9)
	name := func(d *Detector, text string) string { return find(d, []byte(text))[0].Name }
	token := g.expand("ghp_{a36}")
	first := name(plain, token)
	if _, ours := mask.ParseMarker(first, nil); !ours {
		t.Errorf("%s is not taken for a marker", first)
	}
	underAnotherKey := New(func() []byte { return []byte("another") }, Options{})
	if first == name(plain, g.expand("ghp_{a36}")) || first == name(underAnotherKey, token) {
		t.Error("the suffix does not depend on both the value and the key")
	}
	for _, pair := range [][2]string{
		{"DB_PASSWORD=Wint@r2031", "postgres://app:Wint%40r2031@db"},
		{"4539 1488 0343 6467", "card 4539148803436467"},
	} {
		if a, b := name(plain, pair[0]), name(plain, pair[1]); a != b {
			t.Errorf("%q is %s, but %q is %s", pair[0], a, pair[1], b)
		}
	}
	find(New(func() []byte { panic("the key was asked for") }, Options{}), []byte("nothing to find: token=$TOKEN"))
}
