package scrub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sec/sec/mask"
	"pgregory.net/rapid"
)

const token = "nq7Zk2Vw9Xb4Lm8Rt5Yc3Hd6"

func matcher(value string) *mask.Matcher {
	return mask.New([]mask.Value{{Name: "T", Data: []byte(value), Named: true}})
}

var lastYear = time.Now().AddDate(-1, 0, 0).Truncate(time.Second)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := errors.Join(os.WriteFile(path, []byte(content), 0o640), os.Chtimes(path, lastYear, lastYear)); err != nil {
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
		for _, held := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/held=%v", c.name, held), func(t *testing.T) {
				path := write(t, "file", c.before)
				if held {
					appendTo(t, path)
				}
				if names, err := File(path, matcher(c.value)); err != nil || !slices.Equal(names, []string{"T"}) {
					t.Fatalf("got %v, %v", names, err)
				}
				if info, _ := os.Stat(path); info.Mode() != 0o640 || !info.ModTime().Equal(lastYear) {
					t.Errorf("mode %v, time %v", info.Mode(), info.ModTime())
				}
				got, want := read(t, path), c.after
				if held || runtime.GOOS != "linux" {
					if len(got) != len(c.before) {
						t.Errorf("the length went from %d to %d", len(c.before), len(got))
					}
					got, want = strings.ReplaceAll(got, " ", ""), strings.ReplaceAll(want, " ", "")
				}
				if got != want {
					t.Errorf("got %q, want %q", got, want)
				}
				if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
					t.Errorf("left behind: %v", entries)
				}
			})
		}
	}
}

func TestAnyEditKeepsJSONValid(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		units := rapid.SampledFrom([]string{"a", "bcd", " ", `\n`, `\\`, `\"`, `\u00e9`, `\ud83d\ude00`, "é", "😀", "{", ","})
		return `"` + strings.Join(rapid.SliceOfN(units, 1, 6).Draw(t, "units"), "") + `"`
	})
	leaf := rapid.OneOf(text, rapid.SampledFrom([]string{"1", "-12.5e+10", "1234567890123456"}))
	rapid.Check(t, func(t *rapid.T) {
		items := strings.Join(rapid.SliceOfN(leaf, 1, 5).Draw(t, "items"), rapid.SampledFrom([]string{",", ",\n  ", ",null,"}).Draw(t, "comma"))
		before := "{" + text.Draw(t, "key") + ": [" + items + "]}"
		start := rapid.IntRange(0, len(before)-1).Draw(t, "start")
		match := edit{start: int64(start), end: int64(rapid.IntRange(start+1, len(before)).Draw(t, "end")), name: `LONG"NAME`}
		if !strings.ContainsAny(before[match.start:match.end], "abcd0123456789é😀\\") {
			t.Skip("only syntax")
		}
		edits := newDocument(strings.NewReader(before), int64(len(before))).edits(match, int64(strings.LastIndexByte(before[:start], '\n')+1))
		for _, render := range []func(edit) string{edit.text, edit.fitted} {
			after := before
			for _, e := range slices.Backward(edits) {
				after = after[:e.start] + render(e) + after[e.end:]
			}
			if !json.Valid([]byte(after)) || !utf8.ValidString(after) || strings.Count(after, `\ud83d`) != strings.Count(after, `\ude00`) {
				t.Fatalf("%s became %s", before, after)
			}
		}
	})
}

func TestAppendsSurvive(t *testing.T) {
	for _, c := range []struct {
		name   string
		reopen bool
		pause  time.Duration
	}{{"held open", false, 0}, {"reopened", true, 0}, {"reopened now and then", true, 52 * time.Millisecond}} {
		t.Run(c.name, func(t *testing.T) {
			const old = 5000
			path := write(t, "log.jsonl", strings.Repeat(`{"t":"`+token+`"}`+"\n", old))
			stop, written := make(chan bool), make(chan int)
			f := appendTo(t, path)
			if c.reopen {
				f.Close()
			}
			go func() {
				n := 0
				for stopped := false; !stopped; n++ {
					select {
					case <-stop:
						stopped = true
					case <-time.After(c.pause):
					}
					if c.reopen {
						f, _ = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
					}
					fmt.Fprintf(f, "{\"n\":%d}\n", n)
					if c.reopen {
						f.Close()
					}
				}
				written <- n
			}()
			time.Sleep(c.pause)
			_, err := File(path, matcher(token))
			time.Sleep(c.pause + 5*time.Millisecond)
			close(stop)
			n, lines := <-written, strings.Split(strings.TrimSpace(read(t, path)), "\n")
			if err != nil || len(lines) != old+n {
				t.Fatalf("%d lines of %d+%d: %v", len(lines), old, n, err)
			}
			for i, line := range lines {
				if strings.Contains(line, token) || !json.Valid([]byte(line)) || i >= old && line != fmt.Sprintf(`{"n":%d}`, i-old) {
					t.Fatalf("line %d is %s", i+1, line)
				}
			}
		})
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
	for name, head := range map[string]string{"a.db": "SQLite format 3\x00", "a.log": "\x1f\x8b", "a.bin": "x\x00"} {
		path := write(t, name, head+token)
		if _, err := File(path, matcher(token)); !errors.Is(err, ErrBinary) || read(t, path) != head+token {
			t.Errorf("%s: %v", name, err)
		}
	}
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := File(fifo, matcher(token)); !errors.Is(err, ErrNotRegular) {
		t.Errorf("FIFO: %v", err)
	}
}

func TestARewrittenFileIsLeftAlone(t *testing.T) {
	content := []byte(token + "\n" + token)
	err := plan(bytes.NewReader(content), int64(len(content)), matcher(token), map[string]bool{}, func(edit) error {
		clear(content)
		return nil
	})
	if !errors.Is(err, ErrRewritten) {
		t.Errorf("got %v", err)
	}
}
