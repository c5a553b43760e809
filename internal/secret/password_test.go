package secret

import (
	"slices"
	"strings"
	"testing"
)

func readings(text string) (all []string) {
	for _, password := range Passwords(text) {
		all = append(all, password.Readings()...)
	}
	return all
}

func TestPasswordOfEachForm(t *testing.T) {
	const password = "K7vq2Lm9xTz"
	for _, form := range []string{
		"postgres://app:PW@db/shop?application_name=me@host", "redis://:PW@cache:6379/0", "rediss://PW@cache:6379",
		"redis-sentinel://PW@cache:26379",
		"https://me@example.com:PW@registry.example.com/@scope/name", "mongodb://app:PW@a:27017,b:27017/shop",
		"amqp://a:other-one@one/v,amqp://b:PW@two/v", "nats://a:other-one@one nats://b:PW@two",
		"Server=db; User Id=sa; Password = PW;", "Password=PW;User Id=sa", "Server=db;Pwd={PW}",
		`Server=db;Password="PW"`,
		"jdbc:sqlserver://db:1433;user=sa@corp;password=PW;encrypt=true",
		"jdbc:mysql://db/shop?user=app&password=PW&ssl=1",
		"host=db user=app password='PW'", "host=db password = PW dbname=shop", "password=PW host=db",
		"cache.example.com:6380,password=PW,ssl=True", "jdbc:oracle:thin:scott/PW@//db:1521/orcl",
		"scott/PW@db:1521/orcl",
		`scott/"PW"@orcl`, "app:PW@tcp(db:3306)/shop?parseTime=true", "app:PW@/shop", "svc_deploy:PW",
		"me@example.com:PW",
		"db:5432:shop:app:PW", "# prod\n*:*:*:app:PW\r\n", "machine api.example.com\n  login ops\n  password PW",
		`default login ops password "PW"`, `PlainLoginModule required username="app" password="PW";`,
	} {
		if got := readings(strings.ReplaceAll(form, "PW", password)); !slices.Contains(got, password) {
			t.Errorf("%q has %q", form, got)
		}
	}
}

func TestPasswordsWithPunctuation(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:p@ss/w0rd@db/shop":        "p@ss/w0rd",
		"postgres://app:p%40ssw0rd@db/shop":       "p@ssw0rd",
		"Server=db;Password=two words & more;A=b": "two words & more",
		`Server=db;Password="se;mi""colon"`:       `se;mi"colon`,
		"Driver=x;PWD={a;b}}c9}":                  "a;b}c9",
		`host=db password='it\'s a b\\c'`:         `it's a b\c`,
		`db:5432:shop:app:co\:lon77`:              "co:lon77",
		"app:a:b@c/d9@tcp(db)/shop":               "a:b@c/d9",
		"admin:Xy7@k2mQ99":                        "Xy7@k2mQ99",
	} {
		if got := readings(text); !slices.Contains(got, want) {
			t.Errorf("%q has %q", text, got)
		}
	}
}

func TestNoPassword(t *testing.T) {
	for _, text := range []string{
		"https://example.com:8443/@scope/name", "postgres://app@db:5432/app", "postgres://db:5432?user=me@host",
		"localhost:6379", "postgres:16-alpine", "di=01;34:ln=01;36", "2001:4860:4860:1::8888", "note: see the manual",
		"git@github.com:acme/shop.git", "user=app password= host=db", "c2VjcmV0X3Rva2Vu==",
		"the default password is set",
	} {
		if got := readings(text); got != nil {
			t.Errorf("%q has %q", text, got)
		}
	}
}

func TestGivenAway(t *testing.T) {
	for text, want := range map[string]bool{
		"postgres://shopfront:shopfront@localhost/app":        true,
		"Server=db;Database=petclinic_dev;Password=petclinic": true,
		"postgres://shopfronts:shopfront@localhost/app":       false,
		"amqp://a:sunshine@one,amqp://b:sunshine@two":         false,
		"postgres://" + token + ":" + token + "@localhost":    false,
	} {
		if got := Passwords(text)[0].GivenAway; got != want {
			t.Errorf("%s: given away is %v", text, got)
		}
	}
}

func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"a://b:c@d?e=f", `pwd="a\`, "machine a password \"", "${a:-", "a/\"@", "%", "__"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		Entry("PASSWORD", value, shaped)
		for _, password := range Passwords(value) {
			if !strings.HasPrefix(value[password.start:], password.Text) {
				t.Errorf("%q is not where it is said to be", password.Text)
			}
		}
	})
}
