package mask

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/hex"
	pemfile "encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"

	"golang.org/x/crypto/ssh"
)

func finds(v Value, text string) bool {
	v.Name = "PASSWORD"
	return len(New([]Value{v}).Find([]byte(text))) > 0
}

func made[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func armour(label string, der []byte) []byte {
	return pemfile.EncodeToMemory(&pemfile.Block{Type: label, Bytes: der})
}

func TestPublicHalfOfAKeyIsLeftAlone(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	rsaKey, ecKey := made(rsa.GenerateKey(rand.Reader, 2048)), made(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	edKey := ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])
	for _, c := range []struct {
		key     crypto.Signer
		private []byte
		files   [][]byte
	}{
		{rsaKey, rsaKey.Primes[1].Bytes(), [][]byte{armour("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))}},
		{ecKey, made(ecKey.Bytes()), [][]byte{armour("EC PRIVATE KEY", made(x509.MarshalECPrivateKey(ecKey)))}},
		{edKey, edKey.Seed(), nil},
	} {
		public := [][]byte{
			ssh.MarshalAuthorizedKey(made(ssh.NewPublicKey(c.key.Public()))),
			armour("PUBLIC KEY", made(x509.MarshalPKIXPublicKey(c.key.Public()))),
		}
		for _, name := range []string{"a", "ab", "abc"} { // each shifts the key in base64
			template := &x509.Certificate{Subject: pkix.Name{CommonName: name}}
			der := made(x509.CreateCertificate(rand.Reader, template, template, c.key.Public(), c.key))
			public = append(public, armour("CERTIFICATE", der), []byte(hex.EncodeToString(der)), der)
		}
		for _, file := range append(c.files,
			armour("PRIVATE KEY", made(x509.MarshalPKCS8PrivateKey(c.key))),
			pemfile.EncodeToMemory(made(ssh.MarshalPrivateKey(c.key, "deploy@build.example.com"))),
		) {
			check := func(stored []byte) *Matcher {
				m, label := New([]Value{{Name: "KEY", Data: stored}}), fmt.Sprintf("%T, %.30q", c.key, stored)
				for _, text := range public {
					if len(m.Find(text)) > 0 {
						t.Errorf("%s: garbles %s", label, Replace(text, m.Find(text)))
					}
				}
				for _, number := range numberSpellings(c.private) {
					if len(m.Find([]byte(number))) == 0 {
						t.Errorf("%s: the private number shows as %.30q", label, number)
					}
				}
				return m
			}
			checkPrivateLines(t, check(file), file, c.private)
			if block, _ := pemfile.Decode(file); block.Type != "OPENSSH PRIVATE KEY" {
				checkBareKey(t, check, block.Bytes, c.private)
			}
		}
		if finds(Value{Data: public[2], Named: true}, string(public[2])) {
			t.Errorf("%T: a stored certificate is masked", c.key)
		}
	}
}

func numberSpellings(n []byte) []string {
	return []string{string(n), hex.EncodeToString(n), base64.RawURLEncoding.EncodeToString(n), fmt.Sprintf("%#v", n)}
}

// checkBareKey is for a key that is stored without its armour, as Java reads one.
func checkBareKey(t *testing.T, check func(stored []byte) *Matcher, der, private []byte) {
	t.Helper()
	line := base64.StdEncoding.AppendEncode(nil, der)
	wrapped := []byte(wrap(string(line), 76, "\n"))
	for _, stored := range [][]byte{line, wrapped, der} {
		m := check(stored)
		for _, text := range [][]byte{stored, private} {
			if got := string(Replace(text, m.Find(text))); strings.TrimRight(got, "=\n") != "«KEY»" {
				t.Errorf("%.30q, stored as %.30q, shows as %q", text, stored, got)
			}
		}
	}
	m, at := check(line), bytes.Index(der, private)
	from, to := at*4/3, (at+len(private))*4/3
	for shown := 8; shown < to-from; shown++ {
		for _, cut := range [][]byte{line[:from+shown], line[to-shown:]} {
			if len(m.Find(cut)) == 0 {
				t.Errorf("%d private characters show in %s", shown, cut)
			}
		}
	}
}

func TestOtherDERIsNoKey(t *testing.T) {
	const secret = "\x5d\x91\xe4\x07\xb3\x6a\xc8\x2f\xf1\x84\x19\xd6\x7b\xa2\xee\x43\x95\xbc"
	const one, other = "\x02\x01\x01", "\x04\x02\x91\xf3"
	for _, fields := range []string{
		"\x02\x12" + secret + one + one + one, one + other + "\x04\x12" + secret, one + "\x04\x00\xa0\x12" + secret,
	} {
		der := append([]byte{0x30, byte(len(fields))}, fields...)
		for _, stored := range [][]byte{der, base64.StdEncoding.AppendEncode(nil, der), armour("PRIVATE KEY", der)} {
			if !finds(Value{Data: stored}, hex.EncodeToString([]byte(secret))) {
				t.Errorf("a field of %q shows", stored)
			}
		}
	}
}

func TestAnEmptyStretchOfBase64IsNotBackward(t *testing.T) {
	if s := inBase64Text([]byte("MAwCAAQA AgaCVDVR"), span{6, 6}); s.start > s.end {
		t.Errorf("got %v", s)
	}
}

// Bytes after a key are not known to be public.
func TestWhatFollowsABareKeyIsMasked(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 2)
	der := made(x509.MarshalECPrivateKey(made(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	line := base64.StdEncoding.EncodeToString(append(der, rand.Text()...))
	if !finds(Value{Data: []byte(line)}, line[len(line)-24:len(line)-4]) {
		t.Error("it shows")
	}
}

// A key's first lines are public, but one that is too short may be its first and last, as head and tail show them.
func TestKeyWithItsMiddleLeftOutIsAllPrivate(t *testing.T) {
	const lineBytes = 48
	cryptotest.SetGlobalRandom(t, 3)
	der := x509.MarshalPKCS1PrivateKey(made(rsa.GenerateKey(rand.Reader, 2048)))
	tail := der[len(der)-2*lineBytes:]
	shown := Value{Data: armour("RSA PRIVATE KEY", slices.Concat(der[:2*lineBytes], tail))}
	if !finds(shown, base64.StdEncoding.EncodeToString(tail)) || !finds(shown, hex.EncodeToString(tail)) {
		t.Error("its last lines show")
	}
}

// checkPrivateLines wants each line of file that holds a byte of private masked whole.
func checkPrivateLines(t *testing.T, m *Matcher, file, private []byte) {
	t.Helper()
	const lineBytes = 48
	block, _ := pemfile.Decode(file)
	lines, at := bytes.Split(file, []byte("\n"))[1:], bytes.Index(block.Bytes, private)
	for _, line := range lines[at/lineBytes : (at+len(private)-1)/lineBytes+1] {
		if got := string(Replace(line, m.Find(line))); got != "«KEY»" {
			t.Errorf("%s: a line shows as %s", block.Type, got)
		}
	}
}

func TestPublicPacketsOfAPGPKeyAreLeftAlone(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 2)
	point, scalar, signature := []byte(rand.Text() + rand.Text())[:32], []byte(rand.Text()), []byte(rand.Text())
	public := slices.Concat([]byte{4, 0, 0, 0, 0, 22, 2, 0x2b, 6, 1, 0}, point)
	packets := func(tag byte, key []byte) string {
		all := slices.Concat([]byte{tag, byte(len(key))}, key, []byte{0xc2, byte(len(signature))}, signature)
		return string(armour("PGP PRIVATE KEY BLOCK", all))
	}
	stored := Value{Data: []byte(packets(0x94, slices.Concat(public, scalar)))}
	if finds(stored, packets(0x98, public)) || !finds(stored, hex.EncodeToString(scalar)) {
		t.Error("the public packets are masked, or the secret one is not")
	}
}

func TestPasswordOfAStoredText(t *testing.T) {
	const password = "K7vq2Lm9xTz"
	for _, form := range []string{
		"Server=db; User Id=sa; Password = PW;", "cache.example.com:6380,password=PW,ssl=True", "svc_deploy:PW",
		"host=db user=app password='PW'", "postgres://app:PW@db/shop?application_name=me@host", "db:5432:shop:app:PW",
		"machine api.example.com\n  login ops\n  password PW", "a:5432:*:app:other-one\nb:5432:*:app:PW\n",
		"jdbc:oracle:thin:scott/PW@//db:1521/orcl", "app:PW@tcp(db:3306)/shop",
		"amqp://a:other-one@one,amqp://b:PW@two",
		"PORT=3000\r\nexport DB_PASS=\"PW\" # rotate\r\n", "PORT=3000\nDB_URL=mysql://app:PW@db/shop\n",
		"DB_PASSWORD=PW",
		`{"dsn": "Server=db;Pwd=PW"}`,
	} {
		m := New([]Value{{Name: "DB", Data: []byte(strings.ReplaceAll(form, "PW", password))}})
		text := []byte("app at db: " + password + ", port 3000")
		if got := string(Replace(text, m.Find(text))); got != "app at db: «DB», port 3000" {
			t.Errorf("%q gave %q", form, got)
		}
	}
}

func TestWhatIsPublicIsNotMaskedEvenIfNamed(t *testing.T) {
	for value, want := range map[string]bool{
		"postgres": false, "ollama": false, "root": false, "us-east-1": false, "https://api.example.com/v1": false,
		"sunshine": true, "blue-horse-7": true, "4821": true, "x7Kq": true,
	} {
		m := New([]Value{{Name: "DB", Data: []byte(value), Named: true}})
		if got := len(m.Find([]byte(value))) > 0; got != want {
			t.Errorf("%s: masked is %v", value, got)
		}
	}
}

func TestGivenAway(t *testing.T) {
	const code = "src/shopfront/app.py"
	if finds(Value{Data: []byte("postgres://shopfront:shopfront@db.example.com/app")}, code) {
		t.Error("a password that is also the user is masked")
	}
	for _, data := range []string{"shopfront", "postgres://app:shopfront@localhost/app"} {
		v := Value{Data: []byte(data)}
		if !finds(v, code) {
			t.Errorf("%s: not masked to begin with", data)
		}
		if v.GivenAway = v.WordedPasswords(); finds(v, code) {
			t.Errorf("%s: masked although it is given away", data)
		}
	}
	for _, data := range []string{"K7vq2Lm9xTz", "x7Kq2m", "postgres://app:K7vq2Lm9xTz@localhost/app"} {
		if len(Value{Data: []byte(data)}.WordedPasswords()) > 0 {
			t.Errorf("%s can be given away", data)
		}
	}
}

func madeUpKey(seed []byte) string {
	return string(armour("PRIVATE KEY", made(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed)))))
}

func TestMadeUpKeysMatchOnlyWhole(t *testing.T) {
	const source = `digits = "0123456789abcdef"; ABCDEFGHIJKLMNOPQRSTUVWXYZ 1234567890123456 keymap qwerty
		table = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
		zeros = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]`
	counted := make([]byte, 32)
	for i := range counted {
		counted[i] = byte(i)
	}
	for _, key := range []string{
		"0123456789abcdef0123456789abcdef", "abcdefghijklmnopqrstuvwxyz012345", "12345678901234567890123456789012",
		"sk_test_1234567890123456abcdefgh", "qwertyuiop123", b64(string(counted)), b64(string(make([]byte, 32))),
		"my-super-secret-key-0123456789abcdef-for-local-development", "dev-0123456789abcdef-key",
		"test_0123456789abcdef!", "sk-abcdefghijklmnopqrst-x", "Zq3vN8xW0123456789abcdef2mK7pE9i",
		madeUpKey(counted), madeUpKey([]byte("0123456789abcdef0123456789abcdef")),
	} {
		v := Value{Name: "KEY", Data: []byte(key)}
		if got := New([]Value{v}).Masked(source); got != source {
			t.Errorf("%s garbles %s", key, got)
		}
		if !finds(v, key) || !finds(v, b64(key)) {
			t.Errorf("%s shows", key)
		}
	}
}

func TestWhatIsRandomBesideACountIsMasked(t *testing.T) {
	const count, few, more = "0123456789abcdef", "Zq3vN8xW2mK7pE9", "Wo4Tj6RbY1cHs5D"
	for _, c := range []struct{ key, shown string }{
		{count + few, few}, {count + few, count + few[:14]}, {few + count, few}, {few + count, few[1:] + count},
		{count + few + more, "got " + few[:10] + "..."},
		{"sk_live_" + count + few[:12], count + few[:12]},
		{few + count + count + more, few[1:] + count + count + more[:14]},
		{count + few + count, few}, {count + few, "x" + few + "y"}, {count + few, "got " + few[:12] + "..."},
		{fillIn(seeded(1), random(maxWhole)) + count + few, few},
	} {
		got := matcherOf(c.key).Masked(c.shown)
		if strings.Contains(got, few[2:8]) || strings.Contains(got, more[2:8]) {
			t.Errorf("%s shows as %s", c.key, got)
		}
	}
	for _, unlikeNoise := range []string{"fwlbSUGXheaeLlt", "368599443347312", "Summer2024!Paris", "Zq3vN8x"} {
		for _, key := range []string{count + unlikeNoise, unlikeNoise + count} {
			if v := (Value{Data: []byte(key)}); !finds(v, key[1:]) || !finds(v, key[:len(key)-1]) {
				t.Errorf("%s shows once it is cut", key)
			}
		}
	}
	for _, tooShortToTell := range []string{"Zq3vN8", "q3vn8xw", "7tbgphhu"} {
		if !finds(Value{Data: []byte(count + tooShortToTell)}, "got "+tooShortToTell+" here") {
			t.Errorf("%s shows, and is all that is private", tooShortToTell)
		}
	}
	v := Value{Data: []byte(count + few)}
	if !finds(v, hex.EncodeToString([]byte(few))) || !finds(v, b64("user:"+few)) {
		t.Error("it shows once it is encoded")
	}
}

func TestWhatIsPublicBesideACountIsLeftAlone(t *testing.T) {
	const count, few = "0123456789abcdef", "Zq3vN8xW2mK7pE9"
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
	for key, text := range map[string]string{
		count + few: count, count + "-development": "app-development",
		"sk_test_" + count: "sk_test_01234567zzz", letters + few: letters,
		"glpat-" + count: "see glpat- here", "AIzaSy" + count: "see AIzaSy here",
		count + "@127.0.0.1": "root @127.0.0.1", "x86_64" + count: "on x86_64",
	} {
		if got := matcherOf(key).Masked(text); got != text {
			t.Errorf("%s garbles %s", key, got)
		}
	}
}

func TestTextInABlockThatIsNoKeyIsLeftAlone(t *testing.T) {
	const body = `{"url":"https://api.example.com/v1/","key":"Zq3vN8xW2mK7pE9i"}`
	licence := Value{Data: armour("LICENSE FILE", []byte(body))}
	if finds(licence, "GET https://api.example.com/v1/users") || !finds(licence, string(licence.Data)) {
		t.Error("its text is masked, or it is not")
	}
	raw := randomBytes(seeded(1), 32)
	if !finds(licence, "Zq3vN8xW2mK7pE9i") || !finds(Value{Data: armour("SECRET KEY", []byte(raw))}, raw) {
		t.Error("what is secret in it shows once it is decoded")
	}
	sparse := []byte(raw[:12] + strings.Repeat("\x00", 16) + raw[20:])
	if !finds(Value{Data: armour("SECRET KEY", sparse)}, hex.EncodeToString(sparse)) {
		t.Error("a body with only short random stretches shows once it is decoded")
	}
}

func TestWrappedKeyIsOneWhateverItsLastLine(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	for range 8 {
		key := made(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)) // its last line has four characters
		stored := Value{Data: []byte(wrap(b64(string(made(x509.MarshalPKCS8PrivateKey(key)))), 64, "\n"))}
		public := armour("PUBLIC KEY", made(x509.MarshalPKIXPublicKey(key.Public())))
		if finds(stored, string(public)) || !finds(stored, hex.EncodeToString(made(key.Bytes()))) {
			t.Errorf("%s: its public half is masked, or its private half is not", []byte(stored.Data))
		}
	}
}

func TestRowOfZerosIsPublic(t *testing.T) {
	zeros := strings.Repeat("0", 63)
	for data, want := range map[string]bool{
		zeros + "0": true, "00000000-0000-0000-0000-000000000000": true, zeros + "7": false, "7" + zeros: false,
		"x-x-xx-X-xx--xXx-x": false,
	} {
		if Public("ENCRYPTION_KEY", []byte(data)) != want || finds(Value{Data: []byte(data)}, data) == want {
			t.Errorf("%s: want public to be %t", data, want)
		}
	}
}

func TestRandomOnly(t *testing.T) {
	v := Value{Data: []byte("amqp://a:marmalade@one,amqp://b:K7vq2Lm9xTz@two")}
	if !finds(v, "marmalade") {
		t.Error("the worded password is not masked to begin with")
	}
	if v.RandomOnly = true; finds(v, "marmalade") || !finds(v, "K7vq2Lm9xTz") {
		t.Error("the worded password is masked, or the random one is not")
	}
}

func TestClaimsOfAJWTAreLeftAlone(t *testing.T) {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	claims := `{"iss":"https://login.example.com","ref":"qzvkxwplmnrtbhjd","role":"%s"}`
	token := func(role, signature string) string {
		return encode(`{"alg":"HS256"}`) + "." + encode(fmt.Sprintf(claims, role)) + "." + signature
	}
	const signature = "q8Zr2LmX7vB4nT9kW1sDx5GhJ3cY6uE0aPwKd4Rf7Ns"
	stored := Value{Data: []byte(token("service_role", signature))}
	if finds(stored, token("anon", "Hc5Tg1Wb9Qe3Yx7Mk2Vp8Zn4Ld6Sj0Fa5Ru1Xo9Bi3G")) || finds(stored, claims) {
		t.Error("another token of the same issuer is masked, or the claims are")
	}
	if !finds(stored, signature[10:30]) {
		t.Error("a piece of the signature shows")
	}
}

func TestRepetitionsAreFoundAtEveryOffset(t *testing.T) {
	const noise = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"
	for before := range len(noise) {
		for length := minPublicRun - 1; length <= minPublicRun+1; length++ {
			for _, after := range []string{"", noise} {
				row := strings.Repeat("-=", length)[:length]
				var want []span
				if length >= minPublicRun {
					want = []span{{before, before + length}}
				}
				if got := repetitions([]byte(noise[:before] + row + after)); !slices.Equal(got, want) {
					t.Errorf("%d bytes after %d: got %v", length, before, got)
				}
			}
		}
	}
}
