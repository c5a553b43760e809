package scrub

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

const token = "nq7Zk2Vw9Xb4Lm8Rt5Yc3Hd6"

func matcher(value string) *mask.Matcher {
	return mask.New([]mask.Value{{Name: "T", Data: []byte(value), Named: true}})
}

var lastYear = time.Now().AddDate(-1, 0, 0).Truncate(time.Second)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	err := errors.Join(os.WriteFile(path, []byte(content), 0o640), os.Chtimes(path, lastYear, lastYear))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func appendTo(t *testing.T, path string) *os.File {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func TestFile(t *testing.T) {
	for _, c := range []struct{ name, value, before, after string }{
		{"text", token, "a " + token + " b\r\n" + token, "a «T» b\r\n«T»"},
		{"string", token, `{"a":"x ` + token + `"}`, `{"a":"x «T»"}`},
		{"number", "492817365019283", `{"a":-492817365019283.5,"b":1}`, `{"a":"«T»","b":1}`},
		{"indented number", "492817365019283", "\ufeff[\r\n 492817365019283\r\n]", "\ufeff[\r\n \"«T»\"\r\n]"},
		{"number in text", "492817365019283", "492817365019283\n[1] 492817365019283 ok\n", "«T»\n[1] «T» ok\n"},
		{"across strings", `k2Vw9Xb4","m8Rt5Yc3`, `["a k2Vw9Xb4","m8Rt5Yc3 b"]`, `["a «T»","«T» b"]`},
		{"starts in an escape", token, `{"a":"x\` + token + `"}`, `{"a":"x«T»"}`},
		{"starts in a pair", "de00Zk2Vw9Xb", `["\ud83d\ude00Zk2Vw9Xb!"]`, `["«T»!"]`},
		{"after a torn line", token, "{\"a\":\"x\n" + `{"a":"\` + token + `"}`, "{\"a\":\"x\n" + `{"a":"«T»"}`},
		{"half-written line", token, `{"a":"\` + token + ` and`, `{"a":"«T» and`},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := write(t, "file", c.before)
			if names, err := File(path, matcher(c.value)); err != nil || !slices.Equal(names, []string{"T"}) {
				t.Fatalf("got %v, %v", names, err)
			}
			if info, _ := os.Stat(path); info.Mode() != 0o640 || !info.ModTime().Equal(lastYear) {
				t.Errorf("mode %v, time %v", info.Mode(), info.ModTime())
			}
			got := read(t, path)
			if len(got) != len(c.before) || strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(c.after, " ", "") {
				t.Errorf("got %q, want %q at the old length", got, c.after)
			}
		})
	}
}

func TestMarkersInUTF16(t *testing.T) {
	for old, want := range map[string]string{
		"a\x00b\x00c\x00d\x00e\x00f\x00": "\xab\x00T\x00\xbb\x00 \x00 \x00 \x00",
		"a\x00b\x00c\x00d\x00e":          "\xab\x00T\x00\xbb\x00 \x00 ",
		"\x00a\x00b\x04\x14\x00d\x00e":   "\x00\xab\x00T\x00\xbb\x00 \x00 ",
	} {
		e := jsonmask.Edit{Match: mask.Match{End: len(old), Name: "T"}}
		if got := string(replacement(e, []byte(old))); got != want {
			t.Errorf("%q became %q", old, got)
		}
	}
}

// A busyFile has another program act on it before each of the scrub's writes.
type busyFile struct {
	*os.File
	meanwhile func()
}

func (f busyFile) WriteAt(p []byte, offset int64) (int, error) {
	f.meanwhile()
	return f.File.WriteAt(p, offset)
}

func overwriteWhile(t *testing.T, path string, meanwhile func()) error {
	t.Helper()
	f, info, err := openToWrite(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	return overwrite(busyFile{f, meanwhile}, info.Size(), matcher(token), map[string]bool{})
}

// Whenever a kill might come, the file is whole, and at the end nothing that was appended is lost.
func TestAppendsSurvive(t *testing.T) {
	const rows, appended = 40, `{"n":1}` + "\n"
	row := `{"t":"` + strings.Repeat("padding ", 4000) + token + `"}` + "\n"
	path := write(t, "log.jsonl", strings.Repeat(row, rows))
	writer := appendTo(t, path)
	err := overwriteWhile(t, path, func() {
		if whole := strings.Count(read(t, path), "\"}\n"); whole != rows {
			t.Fatalf("%d rows are whole", whole)
		}
		fmt.Fprint(writer, appended)
	})
	mended := strings.Replace(row, token, "«T»"+strings.Repeat(" ", len(token)-len("«T»")), 1)
	if err != nil || read(t, path) != strings.Repeat(mended, rows)+strings.Repeat(appended, rows) {
		t.Errorf("the file is not its masked rows and then the new ones: %v", err)
	}
}

func TestLinksAreMendedToo(t *testing.T) {
	path := write(t, "file", token)
	if err := errors.Join(os.Link(path, path+".hard"), os.Symlink(path, path+".soft")); err != nil {
		t.Fatal(err)
	}
	if _, err := File(path+".soft", matcher(token)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Readlink(path + ".soft"); err != nil || !strings.HasPrefix(read(t, path+".hard"), "«T»") {
		t.Errorf("hard link holds %q; symlink: %v", read(t, path+".hard"), err)
	}
}

func TestRefusals(t *testing.T) {
	for name, head := range map[string]string{"lone-wal": "\x37\x7f\x06\x82", "a.log": "\x1f\x8b", "a.png": "\x89PNG"} {
		path := write(t, name, head+token)
		if _, err := File(path, matcher(token)); !errors.Is(err, ErrSealed) || read(t, path) != head+token {
			t.Errorf("%s: %v", name, err)
		}
	}
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := File(fifo, matcher(token)); !errors.Is(err, files.ErrNotRegular) {
		t.Errorf("FIFO: %v", err)
	}
}

func TestARewrittenFileIsLeftAlone(t *testing.T) {
	path := write(t, "file", token+"\n"+token)
	rewritten := strings.Repeat("x", 2*len(token)+1)
	err := overwriteWhile(t, path, func() { _ = os.WriteFile(path, []byte(rewritten), 0o600) })
	if !errors.Is(err, ErrRewritten) || !strings.HasSuffix(read(t, path), rewritten[len(token):]) {
		t.Errorf("got %v", err)
	}
}
