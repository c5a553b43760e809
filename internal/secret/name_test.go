package secret

import (
	"strings"
	"testing"
)

func TestSounds(t *testing.T) {
	const secret = `
		RESEND_API GITHUB_TOKEN PGPASSWORD clientSecret x-api-key X-Api-Key APIKey apikey db.password TOKEN token
		AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN STRIPE_KEY ACME_KEY stripe_key SECRET_KEY_BASE DB_PASS dbPass
		MYSQL_PWD GH_PAT _authToken _auth Authorization PRIVATE-TOKEN private_key client-key-data API_KEY_2 API_KEY2
		TOKEN_PROD TOKEN_GITHUB API_KEY_BILLING DB_PASSWORD_REPLICA GPG_PASSPHRASE SSHPASS SOPS_AGE_KEY TLS_KEY_B64
		SIGNING_KEY_BASE64 AccountKey SLACK_WEBHOOK_URL VAULT_SECRET_ID BW_SESSION TF_TOKEN_app_terraform_io
		AWS_BEARER_TOKEN_BEDROCK API_KEYS SecretString TF_VAR_db_password GOOGLE_CREDENTIALS REDISCLI_AUTH NPMTOKEN
		accesstoken --password oauth2Token SERVICE_ROLE_KEY MYSQLPASS adminpw GITHUBPAT`
	const plain = `
		SSH_AUTH_SOCK MAX_TOKENS KEY_FILE PWD OLDPWD sort_key primaryKey SORT_KEY CACHE_KEY key KEY rowKey monkey
		TOKENIZERS_PARALLELISM GOOGLE_APPLICATION_CREDENTIALS SSH_KEY_PATH PASS PASSED BYPASS SEC_BYPASS GIT_ASKPASS
		SSH_ASKPASS PUBLIC_KEY NEXT_PUBLIC_API_KEY STRIPE_PUBLISHABLE_KEY TOKEN_URL API_KEY_ID AWS_ACCESS_KEY_ID
		SECRET_NAME secretName PASSWORD_MIN_LENGTH DB_PASSWORD_FILE ACCESS_TOKEN_EXPIRE_MINUTES nextPageToken
		EOS_TOKEN tokenType TOKEN_COUNT USE_AUTH API API_URL OPENAI_API_BASE OPENAI_API_VERSION GRAPHQL_API userApi
		AUTHOR XAUTHORITY renderPass imagePullSecrets Access-Control-Allow-Credentials PATH HOME input_tokens
		KEYBOARD S3_KEY secretary hasPassword PASSWORD_STORE_DIR _ 1 nextForwardToken StartingToken compass`
	for want, names := range map[bool]string{true: secret, false: plain} {
		for name := range strings.FieldsSeq(names) {
			if Sounds(name) != want || Sounds([]byte(name)) != want {
				t.Errorf("Sounds(%q) = %v", name, !want)
			}
		}
	}
	if Sounds("") || !Sounds(strings.Repeat("a_b", 500)+"_password") {
		t.Error("an empty name is no secret, and a long one is judged by its end")
	}
}

func TestVariable(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        bool
	}{
		{"API_KEY", "Zq3vN8sLw1XbT6yH", true},
		{"API_KEY", "", false},
		{"SIGNING_KEY", "/q3vN8sLw1XbT6yH/c0RkM5uJ", true},
		{"SIGNING_KEY", "/etc/keys/Signing2", false},
		{"SIGNING_KEY", "/Users/me/signing", false},
		{"SIGNING_KEY", "~/signing", false},
		{"SIGNING_KEY", "certs/signing.pem", false},
		{"BILLING_API", "https://billing.example.com/v1", false},
		{"SLACK_WEBHOOK_URL", "https://chat.example.com/T0/B0/x", true},
		{"DATABASE_URL", "postgres://app:Zq3v/N8sL@db/app", true},
		{"ANYTHING", "redis://:Zq3vN8sL@cache:6379", true},
		{"DATABASE_URL", "postgres://app@db:5432/app", false},
		{"REGISTRY", "https://example.com:8443/@scope/name", false},
		{"DB", "Server=db;User Id=sa;Password=Zq3vN8sL", true},
		{"FEED", "https://example.com/feed?access_token=Zq3vN8sL", true},
		{"LS_COLORS", "di=01;34:ln=01;36", false},
	} {
		if got := Variable(c.name, c.value); got != c.want {
			t.Errorf("Variable(%q, %q) = %v", c.name, c.value, got)
		}
	}
}

func TestConnection(t *testing.T) {
	for name, want := range map[string]bool{
		"DATABASE_URL": true, "MONGODB_URI": true, "DATABASE_URL_PROD": true, "SENTRY_DSN": true,
		"AZURE_STORAGE_CONNECTION_STRING": true,
		"API_URL":                         false, "DATABASE_NAME": false, "URL": false, "NEXT_PUBLIC_SENTRY_DSN": false,
	} {
		if Connection(name) != want {
			t.Errorf("Connection(%q) = %v", name, !want)
		}
	}
}

func TestSoundsDoesNotAllocate(t *testing.T) {
	name := []byte("SOME_RATHER_LONG_NAME_OF_A_SERVICE_API_KEY_BILLING")
	if n := testing.AllocsPerRun(10, func() { Sounds(name); Sounds("accesstoken") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkSounds(b *testing.B) {
	for b.Loop() {
		Sounds("defaultTransport")
	}
}

func TestMaySound(t *testing.T) {
	for want, names := range map[Doubt]string{
		Plain:         "sort_key bypass OLDPWD TOKEN_ADDRESS KEY_ID password_file renderPass token_count",
		MayBeKey:      "key acme_key KEY_2 KEY_BILLING MY_KEY",
		Qualified:     "apikey_billing password_replica TOKEN_BILLING myapptoken",
		MayBePassword: "pw PWD PASS acme_pass",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := MaySound([]byte(name)); got != want {
				t.Errorf("MaySound(%q) = %d, want %d", name, got, want)
			}
		}
	}
}
