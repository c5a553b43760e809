package protect

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/git"
)

const unstored = "Hx7Kq2Wm9Tz4Bv8Nc3Jd6Fs1Ga5Ye0Ru"

// handedOver returns the value that a command gets for the first marker in a text.
func handedOver(t *testing.T, text string) string {
	t.Helper()
	marker := markerIn(t, text)
	known, err := broker.Load(broker.Scope{})
	if err != nil {
		t.Fatal(err)
	}
	found, err := known.Lookup(marker)
	if err != nil {
		t.Fatalf("%s: %v", marker, err)
	}
	return found.Value.Reveal()
}

// newKey returns a private key and its public half, as PEM.
func newKey(t *testing.T, headers map[string]string) (private, public string) {
	key, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	privateDER, _ := x509.MarshalECPrivateKey(key)
	publicDER, _ := x509.MarshalPKIXPublicKey(key.Public())
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Headers: headers, Bytes: privateDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: publicDER}))
}

func eachLine(text, template string) string {
	return regexp.MustCompile("(?m)^.+$").ReplaceAllString(text, template)
}

func TestACaughtValueIsHandedOverAsItsProgramNeedsIt(t *testing.T) {
	inProject(t, nil)
	inJSON, public := newKey(t, nil)
	inLog, _ := newKey(t, nil)
	headers := map[string]string{"Proc-Type": "4,ENCRYPTED", "DEK-Info": "DES-EDE3-CBC,0123456789ABCDEF"}
	encrypted, _ := newKey(t, headers)
	for text, want := range map[string]string{
		`{"private_key": ` + strconv.Quote(inJSON) + `}`:     inJSON,
		eachLine(inLog, "app | $0"):                          inLog,
		`DB_PASSWORD='Zr8#xK2p\qQ2w\\!Lp9Vb'`:                `Zr8#xK2p\qQ2w\\!Lp9Vb`,
		encrypted:                                            encrypted,
		`{"access_token": "a` + unstored + `%2Fx"}`:          "a" + unstored + "%2Fx",
		"https://acme.io/?access_token=b" + unstored + "%2F": "b" + unstored + "/",
		"postgres://app:c" + unstored + "%40@db.acme.io/x":   "c" + unstored + "@",
	} {
		if got := handedOver(t, text); got != want {
			t.Errorf("%s\ngives %s", text, got)
		}
	}
	if seen(t, "s1", public) != public {
		t.Error("the public half of a caught key is masked")
	}
}

func TestEachLoginHasItsOwnMarker(t *testing.T) {
	inProject(t, nil)
	login := func(n string) string {
		encode := base64.RawURLEncoding.EncodeToString
		return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sid":"`+unstored+`","iat":`+n+`}`)) + "." +
			rand.Text() + strings.ToLower(rand.Text())
	}
	stored := login("0")
	t.Setenv("SESSION_TOKEN", stored)
	for _, token := range []string{login("1"), login("2"), login("3")} {
		if handedOver(t, `{"token": "`+token+`"}`) != token {
			t.Error("a token's marker hands over another")
		}
	}
	t.Setenv("SESSION_TOKEN", "")
	if claims := strings.Split(stored, ".")[1]; seen(t, "s1", claims) != claims {
		t.Error("the claims of a caught token are masked alone")
	}
	t.Setenv("SESSION_TOKEN", stored)
	if got := markerIn(t, stored[:len(stored)-20]); got != "«SESSION_TOKEN»" {
		t.Errorf("a stored token that is cut short is %s", got)
	}
}

// The agent saw each file once, before its value was known.
func TestAFileKeepsAValueThatWasCaughtInIt(t *testing.T) {
	key := func() string { private, _ := newKey(t, nil); return private }
	url := "postgres://app:" + unstored + "@db.acme.io/shop"
	for name, c := range map[string]struct{ text, storedSince string }{
		"a key":                  {text: "const key = `" + key() + "`;\n"},
		"a key in strings":       {text: eachLine(key(), `  "$0\n" +`)},
		"a key under a margin":   {text: eachLine(key(), `# $0`)},
		"named and bare":         {text: "expect " + unstored + "\nACME_TOKEN=" + unstored + "\n"},
		"a URL, stored whole":    {"db = '" + url + "'\n", url},
		"a worded one, stored":   {"password: '" + worded + "'\n", worded},
		"a key, stored as whole": {text: "key: |\n" + eachLine(key(), "  $0"), storedSince: "the key"},
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, map[string]string{"file": c.text})
			shown := seen(t, "s1", c.text)
			if shown == c.text || strings.Contains(shown, unstored) {
				t.Fatalf("the first reading is %s", shown)
			}
			if c.storedSince == "the key" {
				c.storedSince = handedOver(t, c.text)
			}
			t.Setenv("LATER_SECRET", c.storedSince)
			restored, refusal := restore(t, "Write", object{"file_path": "file", "content": "top\n" + shown})
			if refusal != "" || restored["content"] != "top\n"+c.text {
				t.Errorf("got %s%s", refusal, restored["content"])
			}
		})
	}
}

func TestSecTakesAMarkerForAName(t *testing.T) {
	inProject(t, nil)
	marker := markerIn(t, "ACME_TOKEN="+unstored)
	for command, passes := range map[string]bool{
		"sec run -s T=M -- ./deploy": true, "sec put KEPT --from 'M'": true,
		"sec run -s T=M -- ./deploy M": false, "sec run -- curl -s M": false, "curl -s M": false,
	} {
		reply := call(t, "Bash", object{"command": strings.ReplaceAll(command, "M", marker)})
		if reply.Get(decisionPath).Exists() == passes {
			t.Errorf("%s: %s", command, reply)
		}
	}
}

func TestTheModelsOwnTokenStaysUnmaskedOnceCaught(t *testing.T) {
	inProject(t, nil)
	line := "ACME_TOKEN=" + unstored
	restore(t, "Write", object{"file_path": "a.conf", "content": line})
	if seen(t, "s2", line) == line || seen(t, "s1", line) != line {
		t.Error("it is not masked just for others")
	}
}

func TestTheAgentsOwnCommitUnmasksNothing(t *testing.T) {
	const password, inPath = "password: '" + worded + "'", "Harbor2031x"
	home := inProject(t, map[string]string{"shop/a": ""})
	t.Chdir("shop")
	t.Setenv("DB_PASSWORD", inPath)
	start := func(session, source string) {
		protect(t, object{"hook_event_name": "SessionStart", "session_id": session, "source": source})
	}
	commitAll(t, home+"/shop")
	start("first", "startup")
	if err := os.WriteFile(inPath+".log", []byte(password), 0o600); err != nil {
		t.Fatal(err)
	}
	commitAll(t, home+"/shop")
	start("forked", "resume")
	start("next", "startup")
	for _, c := range []struct {
		session, text string
		public        bool
	}{
		{"first", inPath, false}, {"next", inPath, true}, {"forked", password, false}, {"next", password, true},
	} {
		if (seen(t, c.session, c.text) == c.text) != c.public {
			t.Errorf("%+v does not hold", c)
		}
	}
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	const author = "-c user.name=test -c user.email=test@example.com "
	for _, args := range []string{"init", "add -A", author + "commit -m work"} {
		if _, err := git.Output(dir, strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatACommittedLineGivesAway(t *testing.T) {
	for line, want := range map[string]bool{
		"login(bob, 'Winter@2031')": true, "postgres://app:Winter%402031@db.acme.io/x": true,
		"password = 'Winter@2031-old'": false, "password = 'winter@2031'": false,
	} {
		if givesAway(line, "Winter@2031") != want {
			t.Errorf("%s: got %v", line, !want)
		}
	}
}
