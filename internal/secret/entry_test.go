package secret

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

const token = "q8Zr2LmX7vB4nT9kW1sDx5Gh"

// shaped stands in for detection by shape, with one vendor.
func shaped(text []byte) bool { return bytes.Contains(text, []byte("AKIA")) }

func TestEntry(t *testing.T) {
	for want, lines := range map[Class][]string{
		Setting: {
			"PORT=3000", "API_KEY=", "BASIC_AUTH=off", "TLS_KEY=/etc/ssl/site.pem", "IMAGE=postgres:16-alpine",
			"DATABASE_URL=postgres://localhost:5432/shop", "TENANT=123e4567-e89b-12d3-a456-426614174000",
			"BUCKET=shop-production-assets-2027-eu-west-1", "HANDLER=AbstractHttp2ConnectionFactoryBuilder",
			"ACTION=actions/checkout@v4", "BROKERS=kafka1:9092,kafka2:9092", "MODEL=llama3.1:8b-instruct-q4_K_M",
			"REPO=git@github.com:acme/shop.git", "LABELS=key=value,team=shop",
		},
		Reference: {
			"DB=postgres://${USER}:${PASSWORD}@db/shop", "DB=postgres://app:$DB_PASSWORD@db/shop", "TOKEN=$OTHER",
			"API_KEY=op://Engineering/openai/credential", "AUTH=Bearer ${TOKEN}", "TOKEN=$(gh auth token)",
			"PASSWORD=${PASSWORD:-postgres}", "TOKEN=${{ secrets.TOKEN }}", "TOKEN=${A:-${B}}",
			"SECRET=${A:?is missing}",
		},
		StandIn: {
			"API_KEY=your-key-here", "SECRET_KEY=changethis", "TOKEN=<token>", "TOKEN=xxxxxxxx", "API_KEY=sk-...",
			"TOKEN=«TOKEN»", "DB=postgres://app:<password>@db.example.com/shop", "TOKEN=ENC[AES256_GCM,data:Zq3v]",
		},
		Public: {
			"NEXT_PUBLIC_MAPS_API_KEY=AKIA" + token, "VITE_API_KEY=" + token, "STRIPE_PRICE_PRO=price_1" + token[1:],
			"STRIPE_KEY=pk_live_" + token, "GIT_SHA=9f2c4e7a1b8d03f65c9e2a7b4d1f8c30", "CLIENT_ID=" + token,
		},
		Default: {
			"DB_PASSWORD=postgres", "OPENAI_API_KEY=ollama", "DB=mysql://root:root@127.0.0.1/shop",
			"SECRET=my-dev-secret",
			"DB=postgres://shopfront:shopfront@localhost/shopfront_dev", "MQ=amqp://guest:guest@rabbit:5672",
		},
		Unnamed:    {"ACME_GRID=" + token, "UPSTREAM=9f2c4e7a1b8d03f65c9e2a7b4d1f8c30"},
		Credential: {"AWS_ACCESS_KEY_ID=AKIA" + token},
		Named: {
			"DB_PASSWORD=$tr0ngpass", "DB_PASSWORD=pa$WORD", "DB_PASSWORD=/Xy9pass", "DB_PASSWORD=MySecretPass123!",
			"PIN_PASSWORD=4821", "DB=postgres://app:s3cr3tpw@${HOST}/shop", "TOKEN=${TOKEN:-" + token + "}",
			"DB=postgres://shopfront:shopfront@db.example.com/shop", "VITE_OPENAI_API_KEY=sk-proj-" + token,
			"DB_PASSWORD=Xy7!$AB", "DB=Server=db; Password = Winter2031", "LOGIN=svc_deploy:" + token,
			"VITE_DB=postgres://app:s3cr3tpw@db/shop", "DB_PASSWORD=winter-$YEAR",
		},
	} {
		for _, line := range lines {
			name, value, _ := strings.Cut(line, "=")
			if got := Entry(name, value, shaped); got != want {
				t.Errorf("%s is %v, not %v", line, got, want)
			}
		}
	}
}

func generate(rng *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func TestGeneratedValuesAreSecretAndRandom(t *testing.T) {
	const rounds = 5000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name, alphabet string
		length         int
		notRandom      int // how many chance may make into words
	}{
		{"ACME_GRID", alphanumeric, 32, 0},
		{"ACME_GRID", "0123456789abcdef", 32, 0},
		{"DB_PASSWORD", alphanumeric + "+/", 44, 0},
		{"DB_PASSWORD", alphanumeric, 16, rounds / 100},
		{"DB_PASSWORD", alphanumeric + "!@#$%^&*()-_=+", 16, rounds / 100},
	} {
		left, notRandom := 0, 0
		for range rounds {
			value := generate(rng, c.alphabet, c.length)
			if class := Entry(c.name, value, shaped); !class.Secret() {
				left++
				t.Errorf("%s=%s is %v", c.name, value, class)
			}
			if !Random(value) {
				notRandom++
			}
		}
		t.Logf("%d characters of %d: %d are not random", c.length, len(c.alphabet), notRandom)
		if notRandom > c.notRandom {
			t.Errorf("%d characters of %d: %d are not random", c.length, len(c.alphabet), notRandom)
		}
	}
}

func TestWhatPeopleWriteIsNotRandom(t *testing.T) {
	for _, text := range []string{
		"", "passwo1", "Winter2031!", "correct-horse-battery-staple", "petclinic", "us-east-1", "1.26.3-rc1",
		"https://api.example.com/v1/users", "AbstractHttp2ConnectionFactoryBuilder", "SuperSecret123",
		"P@ssw0rd123!", "Sup3rS3cr3t!", "Str0ngP@ss!", "correcthorsebatterystaple", "2031-04-05T10:00:00Z",
	} {
		if Random(text) {
			t.Errorf("%q is taken for random", text)
		}
	}
}

func TestIsValue(t *testing.T) {
	for typed, want := range map[string]bool{
		token: true, "tok_" + token: true, "AKIA": true, "API_TOKEN": false, "KEY_3f9a2c1e4b5d6f708a9b": false,
		"/tmp/" + token: false,
	} {
		if IsValue(typed, shaped) != want {
			t.Errorf("IsValue(%q) = %v", typed, !want)
		}
	}
}
