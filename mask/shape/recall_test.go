package shape

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sec/sec/mask"
)

// A sample is a kind of credential, written out apart from the detector's tables.
// Those of kind "secret" have no shape of their own and need a name.
type sample struct{ kind, template string }

var samples = []sample{
	{"anthropic-key", "sk-ant-api03-{u93}AA"}, {"openai-key", "sk-proj-{u74}T3BlbkFJ{u74}"},
	{"openai-key", "sk-{a20}T3BlbkFJ{a20}"},
	{"api-key", "sk-{h32}"}, {"openrouter-key", "sk-or-v1-{h64}"}, {"google-api-key", "AIza{u35}"},
	{"huggingface-token", "hf_{a34}"},
	{"groq-key", "gsk_{a52}"}, {"xai-key", "xai-{a80}"}, {"replicate-token", "r8_{a37}"},
	{"perplexity-key", "pplx-{a48}"},
	{"github-token", "ghp_{a36}"}, {"github-token", "ghs_{a36}"}, {"github-token", "github_pat_{a22}_{a59}"},
	{"gitlab-token", "glpat-{u20}"},
	{"npm-token", "npm_{a36}"}, {"pypi-token", "pypi-AgEIcHlwaS5vcmc{u120}"}, {"docker-token", "dckr_pat_{u27}"},
	{"aws-access-key", "AKIA{U16}"}, {"google-oauth-token", "ya29.{u140}"}, {"google-client-secret", "GOCSPX-{u28}"},
	{"azure-client-secret", "{a3}8Q~{u34}"}, {"digitalocean-token", "dop_v1_{h64}"}, {"vault-token", "hvs.{u90}"},
	{"terraform-token", "{a14}.atlasv1.{a67}"}, {"doppler-token", "dp.st.prd.{a43}"},
	{"age-key", "AGE-SECRET-KEY-1{U58}"},
	{"stripe-key", "sk_live_{a24}"}, {"stripe-key", "sk_test_51{a97}"}, {"webhook-secret", "whsec_{a32}"},
	{"shopify-token", "shpat_{h32}"},
	{"slack-token", "xoxb-{d12}-{d13}-{a24}"}, {"slack-webhook", "hooks.slack.com/services/T{U10}/B{U10}/{a24}"},
	{"discord-token", "MT{a24}.G{u5}.{u38}"}, {"telegram-token", "{d10}:AA{u33}"}, {"twilio-key", "SK{h32}"},
	{"sendgrid-key", "SG.{u22}.{u43}"}, {"mailgun-key", "key-{h32}"}, {"mailchimp-key", "{h32}-us14"},
	{"resend-key", "re_{a8}_{a24}"},
	{"supabase-token", "sbp_{h40}"}, {"databricks-token", "dapi{h32}"}, {"linear-key", "lin_api_{a40}"},
	{"notion-token", "ntn_{d11}{a35}"},
	{"airtable-token", "pat{a14}.{h64}"}, {"atlassian-token", "ATATT3xFfGF0{u171}={U8}"},
	{"grafana-token", "glsa_{a32}_{h8}"},
	{"jwt", "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ{u90}.{u43}"},
	{"jwt", "eyJhbGciOiJFUzI1NiIsImEiOjEyM30=.eyJ{u91}==.{u86}=="},
	{"secret", "{s40}"}, {"secret", "{h32}"}, {"secret", "{h64}"}, {"secret", "{uuid}"}, {"secret", "{B64}"},
	{"secret", "{B32}"},
	{"secret", "{a24}"}, {"secret", "{u40}"}, {"secret", "{l20}"},
}

// In the surroundings, @ stands for the credential.
var (
	namedSurroundings = []string{
		"API_KEY=@\n", "export SERVICE_TOKEN=\"@\"\r\n", "+ CLIENT_SECRET='@'\n", "declare -x AUTH_TOKEN=\"@\"\n",
		"  api_key: @\n",
		"  - DB_PASSWORD=@\n", `{"id": 7, "access_token": "@", "ttl": 60}`, `{'client_secret': '@'}`,
		"aws_secret_access_key = @\n",
		"> Authorization: Bearer @\r\n", `curl -H "X-Api-Key: @" https://api.example.com`, "deploy --token @ --force\n",
		"deploy --api-key=@\n",
		"const apiKey = \"@\";\n", "\tAPIKey: \"@\",\n", "<password>@</password>",
		"GET /v1/items?access_token=@&page=2 HTTP/1.1\n",
		"    12\tSECRET_KEY=@\n", "config/.env:3:API_TOKEN=@\n", "-API_KEY=@\n", `            "JWT_SECRET=@",`,
		"ENV API_KEY @\n",
		"- name: API_KEY\n  value: @\n", `{"name": "API_KEY", "value": "@"}`, `os.environ["API_KEY"] = "@"`,
		"//registry.example.com/:_authToken=@\n",
		"\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=@\n",
		"\x1b[34;1m\"token\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"@\"\x1b[0m\n",
		"Server=db;User Id=app;Password=@;Encrypt=true", "level=info api_key=@ user=7\n",
		"const apiKey: string =\n  \"@\";\n",
		`req.Header.Set("Authorization", "Bearer @")`, `'secret' => '@',`,
	}
	bareSurroundings = []string{
		"@", "first line\n@\nlast line\n", "The key is @.", "Error: 401 for (@), giving up\n", "`@`", `["a","@"]`,
		"+@\n", "name\t@\t12\n",
		"\x1b[31m@\x1b[0m\n", "키는 @입니다", "https://example.com/cb?x=@&y=1", "note%3A%20@ ",
	}
)

func (s sample) surroundings() []string {
	if s.kind == kindSecret {
		return namedSurroundings
	}
	return append(bareSurroundings[:len(bareSurroundings):len(bareSurroundings)], namedSurroundings...)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// layers are the ways in which a transcript holds text.
var layers = []func(string) string{
	func(text string) string { return text },
	quote,
	func(text string) string { return quote(quote(text)) },
	func(text string) string { return strings.ReplaceAll(quote(text), "/", `\/`) },
}

// TestRecall wants each credential replaced exactly, by the one marker that it
// gets everywhere, with the text round it untouched.
func TestRecall(t *testing.T) {
	g := newGenerator(2)
	var missed []string
	tried := 0
	for _, s := range samples {
		for range 10 {
			secret := g.expand(s.template)
			marker := mask.Marker((&namer{key: testKey}).name(s.kind, []byte(secret)))
			for _, surrounding := range s.surroundings() {
				for _, layer := range layers {
					text := []byte(layer(strings.Replace(surrounding, "@", secret, 1)))
					tried++
					got := string(mask.Replace(text, find(plain, text)))
					if got != layer(strings.Replace(surrounding, "@", marker, 1)) {
						missed = append(missed, fmt.Sprintf("%s: %q\n  gave %q", s.template, text, got))
					}
				}
			}
		}
	}
	t.Logf("%d of %d replaced exactly", tried-len(missed), tried)
	if len(missed) > 0 {
		t.Errorf("%d of %d missed:\n%s", len(missed), tried, strings.Join(missed, "\n"))
	}
}

func TestEveryFormatIsFound(t *testing.T) {
	g := newGenerator(3)
	for _, f := range &formats {
		token := f.prefix + g.text(f.body&base62, f.min)
		got := masked(plain, strings.Repeat(". ", 40)+token+strings.Repeat(" .", 40))
		if strings.Trim(got, ". ") != "«"+f.kind+"»" {
			t.Errorf("a token that starts %s gave %q, want a %s", f.prefix, got, f.kind)
		}
		filler := f.prefix + strings.Repeat("0", f.min)
		if got := masked(plain, filler); got != filler {
			t.Errorf("%s gave %s", filler, got)
		}
	}
}

func TestPasswordsFromAManager(t *testing.T) {
	g := newGenerator(4)
	var missed []string
	const rounds = 500
	surroundings := []string{
		"DB_PASSWORD=~\n", "+ DB_PASSWORD='~'\n", `{"password": "~"}`, "  password: ~\n",
		"postgres://app:~@db/app",
	}
	for range rounds {
		password := g.expand("{P16}")
		for _, surrounding := range surroundings {
			text := strings.Replace(surrounding, "~", password, 1)
			got := masked(plain, text)
			if !strings.Contains(got, "«") || len(got) > len(surrounding)+len("«secret»")+2 {
				missed = append(missed, fmt.Sprintf("%q gave %q", text, got))
			}
		}
	}
	t.Logf("%d of %d missed", len(missed), rounds*len(surroundings))
	if len(missed) > 0 {
		t.Errorf("%d missed:\n%s", len(missed), strings.Join(missed, "\n"))
	}
}

func TestATraceLosesEveryKey(t *testing.T) {
	g := newGenerator(5)
	var trace, want strings.Builder
	for i, name := range strings.Fields(`
		STRIPE_KEY RESEND_API DB_PASS MYSQL_PWD ADMIN_PW GITHUB_PAT OPENAI_SK HASH_SALT PEPPER SESSION_COOKIE
		APP_JWT WIFI_PSK MFA_TOTP BW_SESSION SEED_PHRASE WALLET_MNEMONIC SLACK_WEBHOOK BASIC_AUTH AWS_CREDS API_BEARER
		PGPASSWORD SECRET_KEY_BASE API_KEY_BILLING TOKEN_2 GPG_PASSPHRASE`) {
		secret := g.expand(samples[len(samples)-1-i%9].template)
		fmt.Fprintf(&trace, "+ export %s=%s\n++ %[1]s=%[2]s\n", name, secret)
		fmt.Fprintf(&want, "+ export %s=«secret»\n++ %[1]s=«secret»\n", name)
	}
	if got := masked(plain, trace.String()); got != want.String() {
		t.Errorf("got\n%s", got)
	}
}
