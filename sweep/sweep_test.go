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

	"github.com/ncruces/go-sqlite3"

	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/testhome"
	"github.com/sec/sec/mask"
)

const (
	token = "q7Zk2Vw9Xb4Lm8Rt5Yc3Hd6N"
	other = "Jf5Ps1Ge8Ua3Wn6Ko9Di2Tx7"
)

// inEmptyHome moves to an empty home folder, and returns a Sweep whose one place is agent/ in it.
func inEmptyHome(t *testing.T) *Sweep {
	t.Helper()
	home := filepath.Join(paths.Resolved(t.TempDir()), "odd [home]*")
	must(t, os.Mkdir(home, 0o700))
	t.Chdir(home)
	t.Setenv("HOME", home)
	return &Sweep{
		Matcher: mask.New([]mask.Value{
			{Name: "TOKEN", Data: []byte(token)}, {Name: "OTHER", Data: []byte(other)},
		}),
		Places: Places{
			Folders: []string{filepath.Join(home, "agent"), filepath.Join(home, "absent")},
			Traces: below(home, "agent/*.jsonl", "agent/logs/**", "agent/moved/**",
				"agent/home/**", "tmp/agent-*.log"),
			Rewind: below(home, "agent/rewind/**"),
			Undo:   [][2]string{{"was", "is"}},
			Kept:   below(home, "agent/hooks/**"),
		},
		Stored:         []mask.Value{{Name: "TOKEN", Data: []byte(token)}},
		CredentialFile: func(path string) bool { return filepath.Base(path) == ".env" },
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

var write = testhome.Write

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
	for _, at := range []int{
		segment - 5, segment + overlap - 5, 2*segment - overlap - 5, 2 * segment,
		3*segment - len(token), len(text) - len(token),
	} {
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
		"self": "self", "dangling": "nowhere", "sub/up": "..", "above": "..", "root": "/",
		"again": "sub/a", "to-fifo": "fifo",
		"file": "../outside/file", "folder": "../outside/folder", "../outside/folder/back": "../../agent",
	} {
		must(t, os.Symlink(target, "agent/"+link))
	}
	expect(t, s.Files(), "agent/file:1 TOKEN x1", "agent/folder/b:1 TOKEN x1", "agent/sub/a:1 TOKEN x1")
	expect(t, s.Files("agent", "agent/", "agent/sub"), "agent/file:1 TOKEN x1", "agent/sub/a:1 TOKEN x1")
	expect(t, s.Files("agent/fifo", "agent/self", "missing"),
		"agent/fifo unscanned", "agent/self unscanned", "missing unscanned")
}

func TestUnreadable(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads everything")
	}
	s := inEmptyHome(t)
	write(t, "agent/file", token)
	must(t, os.Chmod("agent/file", 0), os.Mkdir("agent/folder", 0), os.Mkdir("agent/sec-standby-1", 0o300))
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
	const zeros = "\x00\x00 "
	files := []struct {
		path, before string
		mended       bool
	}{
		{"agent/t.jsonl", "", true},
		{"agent/logs/crashed", zeros, true},
		{"agent/rewind/stored", "", true},
		{"disk/moved", "", true},
		{"tmp/agent-1.log", "", true},
		{"named.log", zeros, true},
		{"agent/api_key", "", false},
		{"agent/worktrees/w/app.py", "", false},
		{"agent/logs/.env", "", false},
		{"agent/logs/shot", "\x89PNG ", false},
		{"agent/hooks/notify.sh", "", false},
		{"agent/rewind/also-unstored", other + " ", false},
		{"agent/rewind/starts-alike", token[:20] + "0000 ", false},
		{"agent/edit-beside.jsonl", `{"was":"a ` + other + `","is":"b ` + other + `"}` + "\n", true},
		{"tmp/other.log", "", false},
		{"program", zeros, false},
		{"project/.env", "", false},
		{"project/main.go", "", false},
		{"project/linked", "", false},
		{"project/behind-env", "", false},
		{"private", "", false},
	}
	for _, f := range files {
		write(t, f.path, f.before+token)
	}
	for link, target := range map[string]string{
		"agent/moved": "../disk", "agent/home": "..", "agent/logs/link": "../../project/linked",
		"agent/logs/folder": "../../project", "alias": "project/.env", ".env": "project/behind-env",
	} {
		must(t, os.Symlink(target, link))
	}
	findings := s.Files().Findings
	named := s.Files("named.log", "program", "alias", ".env",
		"agent/hooks/notify.sh", "agent/rewind/also-unstored", ".")
	for _, f := range files {
		content, _ := os.ReadFile(f.path)
		changed := string(content) != f.before+token
		if changed != f.mended || strings.Contains(string(content), token) == f.mended {
			t.Errorf("%s holds %q", f.path, content)
		}
		if len(content) != len(f.before+token) {
			t.Errorf("%s changed its length", f.path)
		}
	}
	for _, f := range append(findings, named.Findings...) {
		if f.Fixed == (f.Kept != "") {
			t.Errorf("%+v", f)
		}
	}
}

func TestFixKeepsAnAgentsSettingsBehindLinks(t *testing.T) {
	s := inEmptyHome(t)
	s.Fix = true
	s.Places.Kept = below(paths.Home(), "agent/settings*.json", "agent/{hooks,skills}/**")
	for _, path := range []string{"dotfiles/agent.json", "dotfiles/hooks/notify.sh", "agent/t.jsonl"} {
		write(t, path, token)
	}
	must(t, os.Symlink("../dotfiles/agent.json", "agent/settings.json"), os.Symlink("../dotfiles/hooks", "agent/hooks"),
		os.Symlink("agent", "alias"))
	for path, wantMended := range map[string]bool{
		"agent/settings.json": false, "alias/settings.json": false, "agent/hooks/notify.sh": false,
		"agent/t.jsonl": true,
	} {
		report := s.Files(path)
		if content, _ := os.ReadFile(path); len(report.Findings) != 1 || (string(content) != token) != wantMended {
			t.Errorf("%s holds %q: %+v", path, content, report.Findings)
		}
	}
}

func TestFixTakesTheAgentsLock(t *testing.T) {
	s := inEmptyHome(t)
	s.Fix = true
	write(t, "agent/history.jsonl", token)
	var seen []bool
	holdsValue := func(path string) {
		content, _ := os.ReadFile(path)
		seen = append(seen, string(content) == token)
	}
	s.Places.Locks = map[string]Lock{paths.Home() + "/agent/history.jsonl": func(path string) (func(), error) {
		holdsValue(path)
		return func() { holdsValue(path) }, nil
	}}
	if s.Files(); !slices.Equal(seen, []bool{true, false}) {
		t.Errorf("at lock and unlock the value was there: %v", seen)
	}
}

func TestADatabaseAndItsLogAreOneFile(t *testing.T) {
	s := inEmptyHome(t)
	must(t, os.MkdirAll("agent/logs", 0o700))
	db, err := sqlite3.Open("agent/logs/db")
	must(t, err)
	defer db.Close()
	must(t, db.Exec("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES ('"+token+"')"))
	expect(t, s.Files(), "agent/logs/db:1 TOKEN x1")
	expect(t, s.Files("agent/logs/db-wal", "agent/logs/db"), "agent/logs/db:1 TOKEN x1")
	s.Fix = true
	if found := s.Files().Findings; len(found) != 1 || !found[0].Fixed {
		t.Errorf("%+v", found)
	}
	expect(t, s.Files())
}

func TestShellPlacesFollowVariables(t *testing.T) {
	s := inEmptyHome(t)
	for _, name := range []string{"HISTFILE", "ZDOTDIR", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, name)
	}
	var want []string
	for _, path := range []string{
		".bash_history", ".zsh_sessions/1.historynew", "HISTFILE",
		"XDG_DATA_HOME/fish/work_history", "ZDOTDIR/.zsh_history",
	} {
		write(t, path, token)
		want = append(want, path+":1 TOKEN x1")
	}
	write(t, "ZDOTDIR/.zshrc", token)
	s.Places, s.Fix = ShellPlaces(), true
	expect(t, s.Files(), want...)
	expect(t, s.Files())
}

func TestFixSparesWhatARewindPutsBack(t *testing.T) {
	const path = "agent/chat.jsonl"
	for _, c := range []struct {
		value  string
		named  []string
		spared bool
	}{{token, nil, true}, {other, nil, true}, {token, []string{path}, false}, {other, []string{path}, true}} {
		s := inEmptyHome(t)
		s.Fix = true
		undo := `"was": "a\n` + c.value + `"`
		edit := `{"said":"` + c.value + `",` + undo + `,"is":"a","diff":"-` + c.value + `"}`
		write(t, path, `{"was":null,"is":"a"}`+"\n"+edit+"\n")
		report := s.Files(c.named...)
		text, _ := os.ReadFile(path)
		left := strings.Count(string(text), c.value)
		if left > 1 || strings.Contains(string(text), undo) != c.spared || report.Findings[0].Fixed == c.spared {
			t.Errorf("named %v: %+v in %s", c.named, report.Findings, text)
		}
	}
}
