package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/store"
	"golang.org/x/text/encoding/unicode"
)

// A fixture is a file to import and an empty store.
type fixture struct {
	t                 *testing.T
	file, text, store string
}

func newFixture(t *testing.T, name, text string) *fixture {
	t.Helper()
	dir := t.TempDir()
	key, public, err := store.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv(store.KeyVariable, key.Reveal())
	f := &fixture{t, filepath.Join(dir, name), text, filepath.Join(dir, store.FileName)}
	if _, err := store.Create(f.store, public); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(f.file, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) run(r Request) (*Report, error) {
	r.File, r.Store, r.Keys = f.file, f.store, store.LocalKeys()
	return Import(r)
}

func (f *fixture) stored() string {
	f.t.Helper()
	s, err := store.Read(f.store, store.LocalKeys())
	if err != nil {
		f.t.Fatal(err)
	}
	var pairs []string
	for _, e := range s.Entries {
		pairs = append(pairs, e.Name+"="+e.Value.Reveal())
	}
	return strings.Join(pairs, " ")
}

func (f *fixture) source() string {
	f.t.Helper()
	text, err := os.ReadFile(f.file)
	if err != nil {
		f.t.Fatal(err)
	}
	return string(text)
}

func (f *fixture) assertUntouched() {
	f.t.Helper()
	if f.stored() != "" || f.source() != f.text {
		f.t.Errorf("%q: the store has %q and the source %q", f.text, f.stored(), f.source())
	}
}

func TestWhatLooksSecret(t *testing.T) {
	for line, want := range map[string]bool{
		"DB_PASSWORD=postgres":                         false,
		"DB_PASSWORD=/Xy9pass":                         true,
		"DATABASE_URL=postgres://app:s3cr3tpw@db/shop": true,
		"PEPPER_2=q8Zr2LmX7vB4nT9kW1sD":                true,
		"UPSTREAM=9f2c4e7a1b8d03f65c9e2a7b4d1f8c30":    true,
		"GH=ghp_" + strings.Repeat("aB3dE6gH9", 4):     true,
		"DATABASE_URL=postgres://db.example.com/shop":  false,
		"PORT=3000": false,
		"TOKEN_URL=https://example.com/oauth/token":     false,
		"TLS_KEY=/etc/ssl/private/site.pem":             false,
		"GIT_SHA=9f2c4e7a1b8d03f65c9e2a7b4d1f8c30":      false,
		"TENANT=123e4567-e89b-12d3-a456-426614174000":   false,
		"BUCKET=shop-production-assets-2027-eu-west-1":  false,
		"HANDLER=AbstractHttp2ConnectionFactoryBuilder": false,
	} {
		name, value, _ := strings.Cut(line, "=")
		if got := (entry{path: name, value: value}).isSecret(); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestMoveRemovesJustWhatWasTaken(t *testing.T) {
	same := func(s string) string { return s }
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
		return func(s string) string {
			saved, _ := unicode.UTF16(order, bom).NewEncoder().String(crlf(s))
			return saved
		}
	}
	for _, c := range []struct{ file, before, after, stored string }{
		{".env", "TOKEN=t # a\n# é\nPORT=1\nexport SECRET=\"a\nb\"\n\nURL=${HOST}\nTOKEN=t",
			"# é\nPORT=1\n\nURL=${HOST}\n", "TOKEN=t SECRET=a\nb"},
		{"f.json",
			"{\n  \"token\": \"t\",\n  \"port\": 1,\n" +
				"  \"db\": {\n    \"host\": \"h\",\n    \"password\": \"p\"\n  }\n}\n",
			"{\n  \"port\": 1,\n  \"db\": {\n    \"host\": \"h\"\n  }\n}\n", "token=t DB_PASSWORD=p"},
		{"no-ending", `{"a":{"token":"t","secret":"s"},"password":"p","b":[]}`, `{"a":{},"b":[]}`,
			"A_TOKEN=t A_SECRET=s password=p"},
		{"f.yml", "# top\ndb:\n  password: |\n    a\n\n    # b\n\n  # host\n  host: h\n" +
			"users:\n- name: n\n  token:\n    t\nsecret: s # old\n",
			"# top\ndb:\n\n  # host\n  host: h\nusers:\n- name: n\n",
			"DB_PASSWORD=a\n\n# b\n USERS_0_TOKEN=t secret=s"},
		{"no-ending", "mail:\n  password: p\nport: 1\n", "mail:\nport: 1\n", "MAIL_PASSWORD=p"},
	} {
		for saved, save := range map[string]func(string) string{
			"as is": same, "CRLF": crlf, "BOM": func(s string) string { return files.ByteOrderMark + s },
			"UTF-16LE": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": utf16(unicode.BigEndian,
				unicode.UseBOM),
			"UTF-16 with no BOM": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		} {
			f := newFixture(t, c.file, save(c.before))
			if _, err := f.run(Request{Move: true}); err != nil {
				t.Errorf("%s, %s: %v", c.file, saved, err)
			} else if f.stored() != c.stored || f.source() != save(c.after) {
				t.Errorf("%s, %s: the store has %q and the source %q", c.file, saved, f.stored(), f.source())
			}
		}
	}
}

func TestReferencesAreLeftAndTheImportGoesOn(t *testing.T) {
	t.Setenv("INHERITED", "1")
	for file, text := range map[string]string{
		".env": "A_TOKEN=x${OTHER}\nB_TOKEN=\"${OTHER:-x}\"\nC_TOKEN=$(cat x)\nD_TOKEN=\"$(cat x)\"\n" +
			"E_TOKEN=x:$TOKEN@y\nF_TOKEN=x$STORED\nG_TOKEN=x$INHERITED\n" +
			"URL=postgres://app:w8Hq2xLp@${HOST}/shop\nBARE\n",
		"f.json": `{"p": "${OTHER}"}`,
		"f.yaml": "p: x${OTHER}\n",
	} {
		taken := map[string]string{".env": "TOKEN=pa$WORD1\n", "f.yaml": "TOKEN: pa$WORD1\n"}[file]
		source := text + taken
		if file == "f.json" {
			source = strings.Replace(text, "}\"", `}", "TOKEN": "pa$WORD1"`, 1)
		}
		for _, all := range []bool{false, true} {
			f := newFixture(t, file, source)
			_, err := f.run(Request{All: all, Move: true, Stored: func(name string) bool { return name == "STORED" }})
			if err != nil || f.stored() != "TOKEN=pa$WORD1" || f.source() != text {
				t.Errorf("%s: %v: the store has %q and the source %q", file, err, f.stored(), f.source())
			}
		}
	}
}

func TestMoveLeavesTheNamesForCompose(t *testing.T) {
	const before = "export A_TOKEN=a\r\nPORT=1\r\nb.token=b"
	const names = "export A_TOKEN\r\nPORT=1\r\nb.token=${B_TOKEN}\r\n"
	for _, c := range []struct{ file, service, want string }{
		{"compose.yaml", "env_file: app/.env", names},
		{"app/docker-compose.yml", "env_file: [other.env, ./.env]", names},
		{"deploy/stack.yml", "env_file: [{path: ../app/.env, required: false}]", names},
		{"deploy/stack.yml", "env_file: app/.env", names},
		{"compose.yaml", "x: &files [app/.env], env_file: *files", names},
		{"compose.yaml", "env_file: '${ENV_FILE:-app/.env}'", names},
		{"compose.yaml", "env_file: '.env.${STAGE}'", "PORT=1\r\n"},
		{"compose.yaml", "env_file: .env", "PORT=1\r\n"},
		{"compose.yaml", "volumes: [app/.env]", "PORT=1\r\n"},
	} {
		f, project := newFixture(t, "unused", ""), t.TempDir()
		if err := os.CopyFS(project, fstest.MapFS{
			".git/HEAD": {},
			"app/.env":  {Data: []byte(before)},
			c.file:      {Data: []byte("services: {web: {" + c.service + "}}")},
		}); err != nil {
			t.Fatal(err)
		}
		f.file = filepath.Join(project, "app/.env")
		if _, err := f.run(Request{Names: []string{"A_TOKEN", "b.token"}, Move: true}); f.source() != c.want {
			t.Errorf("%s: got %q, %v", c.service, f.source(), err)
		}
	}
}

func TestMoveIsRefusedIfItWouldTakeMoreAway(t *testing.T) {
	for _, text := range []string{"db: {password: p, host: h}\n", "users:\n  - token: t\n    name: n\n",
		"token: &t abc\nother: *t\n"} {
		f := newFixture(t, "f.yaml", text)
		if _, err := f.run(Request{Move: true}); err == nil {
			t.Errorf("%q was moved", text)
		}
		f.assertUntouched()
	}
}

func TestMoveKeepsALinkAndTheMode(t *testing.T) {
	f := newFixture(t, "real", "TOKEN=t\nPORT=1\n")
	target := f.file
	f.file += ".link"
	if err := os.Symlink(target, f.file); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(target)
	if _, err := f.run(Request{Move: true}); err != nil {
		t.Fatal(err)
	}
	f.file = target
	if after, _ := os.Stat(target); f.source() != "PORT=1\n" || after.Mode() != before.Mode() {
		t.Errorf("the link's target has %q and mode %v", f.source(), after.Mode())
	}
}

func TestMoveLeavesAFileThatChangedMeanwhile(t *testing.T) {
	f := newFixture(t, ".env", "TOKEN=t\n")
	const edited = "TOKEN=newer\n"
	edit := func(store.Value, *store.Draft) error { return os.WriteFile(f.file, []byte(edited), 0o600) }
	if report, err := f.run(Request{Move: true, Check: edit}); err == nil || report == nil || f.source() != edited {
		t.Errorf("got %v, and the source has %q", err, f.source())
	}
}
