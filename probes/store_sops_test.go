package probes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// initStore runs sec init, and returns the user's public key.
func (u *user) initStore(options ...string) string {
	u.t.Helper()
	return strings.TrimSpace(u.must("", append([]string{"sec", "init"}, options...)...).stdout)
}

// sopsValue returns a top-level value of a file, as the real sops decrypts it.
func (u *user) sopsValue(file, name string) string {
	u.t.Helper()
	return u.must("", sopsPath(u.t), "decrypt", "--extract", fmt.Sprintf("[%q]", name), file).stdout
}

// handsOver reports whether sec gives a command exactly want under name.
func (u *user) handsOver(name, want string, options ...string) bool {
	u.t.Helper()
	argv := slices.Concat([]string{"sec", "run"}, options,
		[]string{"-s", "GOT=" + name, "--", "sh", "-c", `[ "$GOT" = "$1" ]`, "sh", want})
	return u.run("", argv...).status == 0
}

// linesOnlyIn returns the lines of text that other lacks.
func linesOnlyIn(text, other string) []string {
	others := slices.Collect(strings.Lines(other))
	shared := func(line string) bool { return slices.Contains(others, line) }
	return slices.DeleteFunc(slices.Collect(strings.Lines(text)), shared)
}

func TestSOPSReadsWhatSecWrites(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.initStore()
	u.write("file", "from a file\n")
	for _, c := range []struct {
		name, stdin, want string
		options           []string
	}{
		{"PLAIN", "value\n", "value", nil},
		{"CRLF", "value\r\n", "value", nil},
		{"BOM", "\ufeffvalue\r\n", "value", nil},
		{"UTF16", "\xff\xfek\x00e\x00y\x00\r\x00\n\x00", "key", nil},
		{"NOT_UTF16", "\xff\xfekey!", "\xff\xfekey!", nil},
		{"BOM_LINES", "\ufeffa\nb\n", "\ufeffa\nb\n", nil},
		{"BOM_RAW", "\ufeffvalue", "\ufeffvalue", []string{"--raw"}},
		{"TWO", "value\n\n", "value\n", nil},
		{"RAW", "value\n", "value\n", []string{"--raw"}},
		{"FILE", "", "from a file\n", []string{"--file", "file"}},
		{"no", "007", "007", nil},
		{"BINARY", "\x00\xff\xfe a", "\x00\xff\xfe a", nil},
	} {
		before := u.read("sec.sops.yaml")
		u.must(c.stdin, append([]string{"sec", "put", c.name}, c.options...)...)
		if got := u.sopsValue("sec.sops.yaml", c.name); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if changed := linesOnlyIn(u.read("sec.sops.yaml"), before); len(changed) > 3 {
			t.Errorf("%s changed %q", c.name, changed)
		}
	}
	u.must("", sopsPath(t), "set", "sec.sops.yaml", `["BY_SOPS"]`, `"set by sops"`)
	if !u.handsOver("BY_SOPS", "set by sops") {
		t.Error("sec does not read what sops set")
	}
}

const richYAML = `# head comment
db:
    # about the password
    password: SECRET # beside it
    port: 5432
    ratio: 1.5
    tls: true
    since: 2027-01-02T03:04:05Z
    nothing: null
    blank: ""
hosts:
    # first
    - one
    - one # again
    - name: two
      tags: []
notes_unencrypted:
    # in clear
    text: |
        two
          lines
    count: 3 # beside
    list:
        # above
        - "007" # beside
        - {}
"yes": "no"
# last
`

const richJSON = `{"db": {"password": "SECRET", "n": [1, 2.5, true, null, {}, []]},
"a_unencrypted": ["<é>", 1e21, 0.1, 7]}`

func TestSecKeepsWhatSOPSWrote(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, plain, name string
		options           []string
	}{
		{"rich.yaml", richYAML, "db.password", nil},
		{"narrow.yaml", richYAML, "db.password", []string{"--indent", "2"}},
		{"partial.yaml", richYAML, "db.password", []string{"--encrypted-regex", "^(password|NEW)$"}},
		{"two.yaml", "a: b\n---\nc:\n    - d: SECRET\n", "c.0.d", nil},
		{"rich.json", richJSON, "db.password", nil},
		{"app.env", "# comment\nPASSWORD=SECRET\nLINES=a\\nb\nHOST_unencrypted=a=b\nBLANK=\n", "PASSWORD", nil},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			u, secret, sops := newUser(t), canary(), sopsPath(t)
			public := u.initStore("--user")
			u.write(c.file, strings.Replace(c.plain, "SECRET", secret, 1))
			u.must("", slices.Concat([]string{sops, "-e", "-i", "--age", public}, c.options, []string{c.file})...)
			before, plain := u.read(c.file), u.must("", sops, "decrypt", c.file).stdout
			if !u.handsOver(c.name, secret, "--store", c.file) {
				t.Errorf("%s is not the value", c.name)
			}

			u.must("added", "sec", "put", "NEW", "--store", c.file)
			if got := u.sopsValue(c.file, "NEW"); got != "added" {
				t.Errorf("got %q", got)
			}
			isDate := func(line string) bool { return strings.Contains(line, "lastmodified") }
			changed := slices.DeleteFunc(linesOnlyIn(u.read(c.file), before), isDate)
			// Each YAML document has its own copy of the MAC.
			if len(slices.Compact(changed)) != 2 {
				t.Errorf("beside the date, a put changed %q", changed)
			}

			// Through a rotation too, which encrypts everything anew.
			other := newUser(t).initStore()
			u.must("", "sec", "recipients", "add", other, "--store", c.file)
			u.must("", "sec", "recipients", "rm", other, "--store", c.file)
			u.must("", "sec", "rm", "NEW", "--store", c.file)
			if got := u.must("", sops, "decrypt", c.file).stdout; got != plain {
				t.Errorf("got\n%s\nwant\n%s", got, plain)
			}
		})
	}
}

func TestStoreWithCRLFStaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.initStore()
	u.must("first", "sec", "put", "A")
	before := strings.ReplaceAll(u.read("sec.sops.yaml"), "\n", "\r\n")
	u.write("sec.sops.yaml", before)
	u.must("second", "sec", "put", "B")
	if changed := linesOnlyIn(u.read("sec.sops.yaml"), before); len(changed) > 3 ||
		u.sopsValue("sec.sops.yaml", "A") != "first" {
		t.Errorf("a put changed %q", changed)
	}
}

func TestFileThatSOPSMadeFromCRLF(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"TOKEN", "."} {
		u, secret := newUser(t), canary()
		u.write("app.env", "# shop\r\nAPI_TOKEN="+secret+"\r\nPORT=3000\r\n")
		u.must("", sopsPath(t), "-e", "-i", "--age", u.initStore("--user"), "--encrypted-regex", rule, "app.env")
		before := u.must("", sopsPath(t), "decrypt", "app.env").stdout
		u.must("added", "sec", "put", "NEW_TOKEN", "--store", "app.env")
		if !u.handsOver("API_TOKEN", secret, "--store", "app.env") ||
			!u.handsOver("PORT", "3000", "--store", "app.env") {
			t.Errorf("%s: a value is not as the file meant it", rule)
		}
		if after := u.must("", sopsPath(t), "decrypt", "app.env").stdout; after != before+"NEW_TOKEN=added\n" {
			t.Errorf("%s: sops reads %q", rule, after)
		}
	}
}

func TestKeyGroups(t *testing.T) {
	t.Parallel()
	u, second, third, secret := newUser(t), newUser(t), newUser(t), canary()
	spare := newUser(t).initStore()
	const rules = "creation_rules: [{shamir_threshold: 2, key_groups: [{age: [%s]}, {age: [%s]}, {age: [%s, %s]}]}]"
	u.write(".sops.yaml", fmt.Sprintf(rules, u.initStore("--user"), second.initStore(), third.initStore(), spare))
	u.write("sec.sops.yaml", "TOKEN: "+secret+"\n")
	u.must("", sopsPath(t), "encrypt", "-i", "sec.sops.yaml")
	if r := u.run("more", "sec", "put", "MORE"); !strings.Contains(r.stderr, "2 groups") {
		t.Errorf("with one share: %s", r.stderr)
	}
	u.env = append(u.env, "SOPS_AGE_KEY="+second.ageKeyFile())
	u.must("more", "sec", "put", "MORE")
	u.must("", "sec", "recipients", "rm", spare)
	if !u.handsOver("TOKEN", secret) || u.sopsValue("sec.sops.yaml", "MORE") != "more" {
		t.Error("a value changed")
	}
}

// ageKeyFile returns the text of the key file that sec init made.
func (u *user) ageKeyFile() string {
	u.t.Helper()
	for _, config := range []string{".config", "Library/Application Support"} {
		if text, err := os.ReadFile(filepath.Join(u.home, config, "sops/age/keys.txt")); err == nil {
			return string(text)
		}
	}
	u.t.Fatal("there is no age key")
	return ""
}
