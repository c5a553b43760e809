package sweep

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/sec/sec/mask"
)

const (
	token = "q7Zk2Vw9Xb4Lm8Rt5Yc3Hd6N"
	other = "Jf5Ps1Ge8Ua3Wn6Ko9Di2Tx7"
)

// inEmptyHome moves to an empty home folder, and returns a Sweep whose one place is agent/ in it.
func inEmptyHome(t *testing.T) *Sweep {
	t.Helper()
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	return &Sweep{
		Matcher:        mask.New([]mask.Value{{Name: "TOKEN", Data: []byte(token)}, {Name: "OTHER", Data: []byte(other)}}),
		Places:         Places{Traces: below(home, "agent", "absent"), Kept: below(home, "agent/hooks")},
		CredentialFile: func(path string) bool { return filepath.Base(path) == ".env" },
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// expect compares a report with lines of the form "file:line NAME xcount" and "file unscanned".
func expect(t *testing.T, report *Report, want ...string) {
	t.Helper()
	var got []string
	short := func(path string) string { return strings.TrimPrefix(path, os.Getenv("HOME")+"/") }
	for _, f := range report.Findings {
		got = append(got, fmt.Sprintf("%s:%d %s x%d", short(f.File), f.Line, f.Name, f.Count))
	}
	for _, u := range report.Unscanned {
		got = append(got, short(u.File)+" unscanned")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q\n%+v", got, want, report.Unscanned)
	}
}

func TestCountsAndLines(t *testing.T) {
	s := inEmptyHome(t)
	write(t, "agent/a", "one\r\n"+other+"\n\n"+token+" "+token+"\n"+other)
	write(t, "agent/deep/"+token+".txt", token)
	write(t, "agent/clean", "nothing")
	write(t, "agent/empty", "")
	write(t, "elsewhere", token)
	report := s.Files()
	expect(t, report, "agent/a:2 OTHER x2", "agent/a:4 TOKEN x2", "agent/deep/«TOKEN».txt:1 TOKEN x1")
	if report.Files != 4 {
		t.Errorf("%d files", report.Files)
	}
}

func TestSegmentsCountEachMatchOnce(t *testing.T) {
	s := inEmptyHome(t)
	text := []byte(strings.Repeat("one line of 16.\n", 4*segment/16))
	for _, at := range []int{segment - 5, segment + overlap - 5, 2*segment - overlap - 5, 2 * segment, 3*segment - len(token), len(text) - len(token)} {
		copy(text[at:], token)
	}
	write(t, "large", string(text))
	var reached atomic.Bool
	s.Progress = func(done, total int64) { reached.CompareAndSwap(false, done == total && total == 4*segment) }
	report := s.Files("large")
	expect(t, report, fmt.Sprintf("large:%d TOKEN x6", segment/16))
	if report.Bytes != 4*segment || !reached.Load() {
		t.Errorf("%d bytes; progress reached its end: %v", report.Bytes, reached.Load())
	}
}

func TestLinksAndSpecialFiles(t *testing.T) {
	s := inEmptyHome(t)
	for _, path := range []string{"agent/sub/a", "outside/file", "outside/folder/b", "unrelated"} {
		write(t, path, token)
	}
	must(t, syscall.Mkfifo("agent/fifo", 0o600))
	for link, target := range map[string]string{
		"self": "self", "dangling": "nowhere", "sub/up": "..", "above": "..", "root": "/", "again": "sub/a", "to-fifo": "fifo",
		"file": "../outside/file", "folder": "../outside/folder", "../outside/folder/back": "../../agent",
	} {
		must(t, os.Symlink(target, "agent/"+link))
	}
	expect(t, s.Files(), "agent/file:1 TOKEN x1", "agent/folder/b:1 TOKEN x1", "agent/sub/a:1 TOKEN x1")
	expect(t, s.Files("agent", "agent/", "agent/sub"), "agent/file:1 TOKEN x1", "agent/sub/a:1 TOKEN x1")
	expect(t, s.Files("agent/fifo", "agent/self", "missing"), "agent/fifo unscanned", "agent/self unscanned", "missing unscanned")
}

func TestUnreadable(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads everything")
	}
	s := inEmptyHome(t)
	write(t, "agent/file", token)
	must(t, os.Chmod("agent/file", 0), os.Mkdir("agent/folder", 0))
	expect(t, s.Files(), "agent/file unscanned", "agent/folder unscanned")
}

func TestExemptFilesButNotTheirCopies(t *testing.T) {
	s := inEmptyHome(t)
	write(t, "keys.txt", token)
	write(t, "copy.txt", token)
	s.Exempt = []string{"keys.txt"}
	expect(t, s.Files("."), "copy.txt:1 TOKEN x1")
}

func TestWhatFixTouches(t *testing.T) {
	s := inEmptyHome(t)
	s.Fix = true
	mended := map[string]bool{
		"agent/t.jsonl": true, "disk/moved.jsonl": true, "named.log": true,
		"agent/.env": false, "agent/hooks/notify.sh": false, "agent/state.db": false,
		"project/.env": false, "project/main.go": false, "project/linked": false, "project/behind-env": false, "private": false,
	}
	for path := range mended {
		write(t, path, token)
	}
	write(t, "agent/state.db", "SQLite format 3\x00"+token)
	must(t, os.Mkdir("agent/sub", 0o700), os.Symlink("../disk", "agent/moved"), os.Symlink("..", "agent/home"),
		os.Symlink("../../project/linked", "agent/sub/link"), os.Symlink("project/.env", "alias"), os.Symlink("project/behind-env", ".env"))
	findings := append(s.Files().Findings, s.Files("named.log", "alias", ".env", "agent/hooks/notify.sh", ".").Findings...)
	for path, want := range mended {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "«TOKEN»") != want || strings.Contains(string(content), token) == want {
			t.Errorf("%s holds %q", path, content)
		}
	}
	for _, f := range findings {
		if f.Fixed == (f.Kept != "") {
			t.Errorf("%+v", f)
		}
	}
}

func TestDefaultPlacesFollowVariables(t *testing.T) {
	s := inEmptyHome(t)
	for _, name := range []string{"CODEX_HOME", "CODEX_SQLITE_HOME", "GEMINI_CLI_HOME", "HISTFILE", "ZDOTDIR", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "fish_history"} {
		t.Setenv(name, name)
	}
	var want []string
	for _, path := range []string{
		".bash_history", ".codex/sessions/r.jsonl", ".gemini/tmp/p/chats/s.json", "CODEX_HOME/history.jsonl", "CODEX_SQLITE_HOME/state.sqlite",
		"GEMINI_CLI_HOME/.gemini/tmp/logs.json", "HISTFILE", "XDG_DATA_HOME/fish/fish_history", "ZDOTDIR/.zsh_history",
	} {
		write(t, path, token)
		want = append(want, path+":1 TOKEN x1")
	}
	write(t, "GEMINI_CLI_HOME/notes", token)
	s.Places = DefaultPlaces()
	expect(t, s.Files(), want...)
}
