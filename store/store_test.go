package store

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
	"github.com/sec/sec/internal/paths"
)

// newHome gives the test a home of its own with an age key in it, and returns the public key.
func newHome(t testing.TB) string {
	t.Helper()
	t.Setenv("HOME", paths.Resolved(t.TempDir()))
	for _, variable := range []string{
		"XDG_CONFIG_HOME", "XDG_STATE_HOME", "SOPS_AGE_KEY", "SOPS_AGE_KEY_FILE", "SOPS_AGE_KEY_CMD",
		"SOPS_AGE_SSH_PRIVATE_KEY_FILE", "SOPS_AGE_SSH_PRIVATE_KEY_CMD",
	} {
		t.Setenv(variable, "")
		os.Unsetenv(variable)
	}
	public, _, err := EnsureKey()
	must(t, err)
	return public
}

// newStore returns the path of a store in a new home, with names and values in turn.
func newStore(t testing.TB, file string, pairs ...string) string {
	t.Helper()
	public := newHome(t)
	path := filepath.Join(os.Getenv("HOME"), file)
	_, err := Create(path, public)
	must(t, err)
	must(t, put(path, pairs...))
	return path
}

func put(path string, pairs ...string) error {
	return Update(path, LocalKeys(), func(d *Draft) error {
		for i := 0; i < len(pairs); i += 2 {
			if err := d.Set(pairs[i], valueOf(pairs[i+1])); err != nil {
				return err
			}
		}
		return nil
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(count int) (pairs []string) {
	for i := range count {
		pairs = append(pairs, fmt.Sprintf("SERVICE_%d_TOKEN", i), Generate().Reveal())
	}
	return pairs
}

func BenchmarkStore(b *testing.B) {
	for _, file := range []string{FileName, "s.json", "s.env"} {
		for _, count := range []int{20, 1000, 10000} {
			path := newStore(b, file, numbered(count)...)
			b.Run(fmt.Sprintf("read/%s/%d", file, count), func(b *testing.B) {
				for b.Loop() {
					_, err := Read(path, LocalKeys())
					must(b, err)
				}
			})
			b.Run(fmt.Sprintf("put/%s/%d", file, count), func(b *testing.B) {
				for b.Loop() {
					must(b, put(path, "ONE", Generate().Reveal()))
				}
			})
		}
	}
}

func BenchmarkLargeValues(b *testing.B) {
	large := func(i int) string { return strings.Repeat(fmt.Sprint(i, Generate().Reveal()), 22_000) }
	var flat sops.TreeBranch
	for i := range 8 {
		flat = append(flat, sops.TreeItem{Key: fmt.Sprint("V", i), Value: sealable{large(i)}})
	}
	for name, root := range map[string]sops.TreeBranch{"flat": flat, "nested": {{Key: "certificates", Value: flat}}} {
		for _, file := range []string{FileName, "s.json"} {
			path := newStore(b, file)
			plant(b, path, root)
			b.Run(name+"/"+file, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, err := Read(path, LocalKeys())
					must(b, err)
				}
			})
		}
	}
}

// content returns what the store holds, by name.
func content(t testing.TB, path string) map[string]string {
	t.Helper()
	s, err := Read(path, LocalKeys())
	must(t, err)
	values := map[string]string{}
	for _, e := range s.Entries {
		values[e.Name] = e.Value.Reveal()
	}
	return values
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// plant replaces the store's tree, so that a test can have what Set would refuse.
func plant(t testing.TB, path string, root sops.TreeBranch) {
	t.Helper()
	must(t, rewrite(path, LocalKeys(), func(p *plain) (string, error) { return p.seal([]any{root}, p.cipher) }))
}

func TestAnyBytesSurviveInEveryFormat(t *testing.T) {
	for _, file := range []string{FileName, "s.json", "s.env"} {
		path, want := newStore(t, file), map[string]string{}
		random := rand.NewChaCha8([32]byte{1})
		for i, name := range []string{"true", "null", "y", "No", "_", "_1", "E1", "mac", "lastmodified",
			strings.Repeat("N", maxNameLength)} {
			data := make([]byte, 1+i*300)
			_, _ = random.Read(data)
			want[name] = string(data)
		}
		for i, value := range []string{"007", "1e3", "2027-01-02", "true", "\n", "a\r\nb", `\n`, "\x00",
			"ENC[AES256_GCM,data:x,type:comment]", strings.Repeat("x", MaxValueSize)} {
			want[fmt.Sprint("V", i)] = value
		}
		for name, value := range want {
			must(t, put(path, name, value))
		}
		if !maps.Equal(content(t, path), want) {
			t.Errorf("%s: the values changed", file)
		}
	}
}

func TestUpdateIsAllOrNothing(t *testing.T) {
	path := newStore(t, FileName, "A", "one")
	before := fileText(t, path)
	for _, refused := range [][2]string{
		{"sops", "x"}, {"1A", "x"}, {"a.b", "x"}, {"A.b", "x"}, {"", "x"}, {"B_unencrypted", "x"}, {"B", ""},
		{strings.Repeat("N", maxNameLength+1), "x"}, {"B", strings.Repeat("x", MaxValueSize+1)},
	} {
		if put(path, "A", "two", refused[0], refused[1]) == nil || fileText(t, path) != before {
			t.Errorf("%.20q with %d bytes was not refused whole", refused[0], len(refused[1]))
		}
	}
	var tooMuch []string
	for i := range 25 {
		tooMuch = append(tooMuch, fmt.Sprint("BIG", i), strings.Repeat("x", MaxValueSize))
	}
	if err := put(path, tooMuch...); err == nil || !strings.Contains(err.Error(), "32 MB") ||
		fileText(t, path) != before {
		t.Errorf("a store past the limit: %v", err)
	}
}

func TestNestedEdits(t *testing.T) {
	path := newStore(t, FileName)
	plant(t, path, sops.TreeBranch{
		{Key: "db",
			Value: sops.TreeBranch{{Key: "password", Value: sealable{"old"}}, {Key: "port", Value: sealable{5432}}}},
		{Key: "hosts", Value: []any{sops.Comment{Value: " first"}, sealable{"a"}, sealable{"b"}}},
		{Key: "unset", Value: nil},
	})
	must(t, put(path, "db.password", "new", "db.user", "app", "hosts.1", "c", "unset", "set", "TOP", "top"))
	must(t, Update(path, LocalKeys(), func(d *Draft) error { return d.Remove("hosts.0") }))
	want := map[string]string{"db.password": "new", "db.port": "5432", "db.user": "app", "hosts.0": "c", "unset": "set",
		"TOP": "top"}
	if got := content(t, path); !maps.Equal(got, want) || strings.Count(fileText(t, path), "unset:") != 1 {
		t.Errorf("got %q", got)
	}
	if put(path, "db", "flat") == nil {
		t.Error("a value replaced a whole map")
	}
}

func TestRemovalDoesNotExposeTheNextValue(t *testing.T) {
	path := newStore(t, FileName)
	must(t, rewrite(path, LocalKeys(), func(p *plain) (string, error) {
		p.meta.UnencryptedSuffix, p.meta.UnencryptedCommentRegex, p.written = "", "sops:dec", nil
		return p.seal([]any{sops.TreeBranch{{Key: sops.Comment{Value: " sops:dec"}}, {Key: "HOST", Value: "h"},
			{Key: "TOKEN", Value: sealable{"t"}}}}, p.cipher)
	}))
	err := Update(path, LocalKeys(), func(d *Draft) error { return d.Remove("HOST") })
	if err == nil || !strings.Contains(err.Error(), "TOKEN in clear") {
		t.Errorf("got %v", err)
	}
}

func TestValueDoesNotPrint(t *testing.T) {
	value := valueOf("hunter2-hunter2")
	holder := struct {
		Entry  Entry
		hidden Value
	}{Entry{Value: value}, value}
	encoded, err := json.Marshal(holder)
	must(t, err)
	if text := fmt.Sprintf("%v %s %q %x %+v %#v %s", value, value, value, value, holder, holder,
		encoded); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}

func TestKeyFileAsPeopleSaveIt(t *testing.T) {
	path := newStore(t, FileName, "A", "one")
	clean := fileText(t, KeyPath())
	for _, text := range []string{"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", " \n  "), "AGE-SECRET-KEY-1BROKEN\n" + clean} {
		must(t, os.WriteFile(KeyPath(), []byte(text), 0o600))
		if content(t, path)["A"] != "one" {
			t.Error("the value changed")
		}
	}
	// Pasted into a CI system's one-line field.
	must(t, os.Remove(KeyPath()))
	t.Setenv(KeyVariable, strings.ReplaceAll(clean, "\n", " "))
	if content(t, path)["A"] != "one" {
		t.Error("the value changed")
	}
}

func TestVersionIsTheLibrarys(t *testing.T) {
	if !strings.Contains(fileText(t, "../go.mod"), "github.com/getsops/sops/v3 v"+sopsVersion+"\n") {
		t.Error("sopsVersion is not the version in go.mod")
	}
}
