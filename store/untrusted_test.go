package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/getsops/sops/v3"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

const canary = "canary-7Hq2LmZx9Rt4"

func TestDamageIsRefusedAndQuotesNothing(t *testing.T) {
	path := newStore(t, FileName, "A", canary, "B", "other")
	good := fileText(t, path)
	first, rest, _ := strings.Cut(good, "\n")
	swap := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, text := range map[string]string{
		"empty":             "",
		"plain":             "A: " + canary + "\n",
		"plain dotenv":      "A=" + canary + "\n",
		"bad dotenv":        canary + "\nsops_mac=x\n",
		"bad JSON":          `{"A": ` + canary + `}`,
		"bad YAML":          "A: [" + canary + "\n" + good,
		"bad tag":           "C: !!int " + canary + "\n" + good,
		"cut short":         good[:len(good)/2],
		"line removed":      rest,
		"line repeated":     first + "\n" + good,
		"value renamed":     swap("A: ", "C: "),
		"value in clear":    "C: " + canary + "\n" + good,
		"clear value added": "C_unencrypted: " + canary + "\n" + good,
		"type int":          swap("type:str", "type:int"),
		"type bytes":        swap("type:str", "type:bytes"),
		"type time":         swap("type:str", "type:time"),
		"type comment":      swap("type:str", "type:comment"),
		"no nonce":          regexp.MustCompile(`iv:[^,]*`).ReplaceAllString(good, "iv:"),
		"date changed":      swap(`lastmodified: "2`, `lastmodified: "1`),
		"wrapped key":       swap("YWdlLWVuY3J5", "AAAALWVuY3J5"),
		"two sections":      good + "sops: {}\n",
		"alias bomb":        bomb + good,
		"alias loop":        "a: &a [*a]\n" + good,
		"deep":              "a: " + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "\n" + good,
		"deeper JSON":       `{"a":` + strings.Repeat("[", 1<<20),
		"wide":              "a: [" + strings.Repeat("1,", 4<<20) + "]\n" + good,
		"long paths":        "? " + strings.Repeat("k", 1<<20) + "\n: [" + strings.Repeat("1,", 1000) + "]\n" + good,
		"costly rule": strings.Repeat("# c\n", 50000) + swap("unencrypted_suffix: _unencrypted",
			"encrypted_comment_regex: x"),
		"too large":         good + strings.Repeat("#", MaxStoreSize),
		"opening marker":    "<<<<<<< HEAD\n" + good,
		"middle marker":     first + "\n=======\n" + rest,
		"closing marker":    good + ">>>>>>> x\n",
		"unclosed conflict": "<<<<<<< HEAD\n" + good + "=======\n" + good,
		"conflict and more": joinConflict(good, rest) + "=======\n",
		"conflict, damaged": joinConflict(good, swap("A: ", "C: ")),
	} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Read(path, LocalKeys())
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		} else if message := hint.Text(err); strings.Contains(message, canary) || !strings.Contains(message, path) ||
			strings.Count(message, "\n") != 1 {
			t.Errorf("%s: %s", name, message)
		}
		if put(path, "C", "three") == nil || fileText(t, path) != text {
			t.Errorf("%s: it was written to", name)
		}
	}
}

func TestOnlyRegularFilesAreRead(t *testing.T) {
	newHome(t)
	fifo := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(fifo, 0o600))
	for _, target := range []string{fifo, "/dev/zero", ".", "missing", FileName} {
		path := filepath.Join(t.TempDir(), FileName)
		must(t, os.Symlink(target, path))
		if _, err := Read(path, LocalKeys()); !errors.Is(err, ErrDamaged) {
			t.Errorf("reading a link to %s: %v", target, err)
		}
		if created, _ := Create(path, LocalKeys().Public()[0]); created {
			t.Errorf("a store was made through a link to %s", target)
		}
	}
	t.Setenv("SOPS_AGE_KEY_FILE", fifo)
	if len(LocalKeys().Private()) != 1 {
		t.Error("the key was not found")
	}
}

func TestNamesAreSafeAndDistinct(t *testing.T) {
	path := newStore(t, FileName)
	plant(t, path, sops.TreeBranch{
		{Key: "\x1b[2J»\nrun this", Value: sealable{"1"}},
		{Key: "a b", Value: sealable{"2"}},
		{Key: "a_b", Value: sealable{"3"}},
		{Key: "c.d", Value: sealable{"4"}},
		{Key: "c", Value: sops.TreeBranch{{Key: "d", Value: sealable{"5"}}}},
		{Key: "", Value: sealable{"6"}},
	})
	s, err := Read(path, LocalKeys())
	must(t, err)
	if got := strings.Join(s.Names(), " "); got != "__2J__run_this a_b:2 a_b c.d c.d:2 _" {
		t.Errorf("got %q", got)
	}
	for name, want := range map[string]string{"a b": "2", "a_b:2": "2", "a_b": "3", "c.d:2": "5"} {
		if e, err := s.Get(name); err != nil || e.Value.Reveal() != want {
			t.Errorf("%s is not %s: %v", name, want, err)
		}
	}
}

func TestLocalKeysRunNothing(t *testing.T) {
	path := newStore(t, FileName, "A", canary)
	home := os.Getenv("HOME")
	must(t, os.Rename(KeyPath(), filepath.Join(home, "key")))
	t.Setenv("SOPS_AGE_KEY_CMD", fmt.Sprintf("sh -c 'touch %s/ran; cat %[1]s/key'", home))
	if _, err := Read(path, LocalKeys()); !errors.Is(err, ErrNoKey) || files.Exists(filepath.Join(home, "ran")) {
		t.Errorf("with local keys: %v", err)
	}
	if _, err := Read(path, AllKeys()); err != nil || !files.Exists(filepath.Join(home, "ran")) {
		t.Errorf("with all keys: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	path := newStore(f, FileName, "A", canary)
	public := LocalKeys().Public()[0]
	f.Add(joinConflict(fileText(f, path), fileText(f, path)))
	for _, file := range []string{"s.yaml", "s.json", "s.env"} {
		seed := filepath.Join(f.TempDir(), file)
		_, err := Create(seed, public)
		must(f, errors.Join(err, put(seed, "A", canary)))
		f.Add(fileText(f, seed))
	}
	keys := LocalKeys()
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), FileName)
		must(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Read(path, keys)
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNoKey) {
			t.Errorf("an error of no kind: %v", err)
		}
		if shown := fmt.Sprint(err, Summary(path, keys)); strings.Contains(shown, canary) &&
			!strings.Contains(text, canary) {
			t.Error(shown)
		}
	})
}
