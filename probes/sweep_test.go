package probes

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// sweeper returns a user with one stored value, API_TOKEN.
func sweeper(t *testing.T) (u *user, value string) {
	t.Helper()
	u, value = newUser(t), canary()
	u.must("", "sec", "init")
	u.must(value, "sec", "put", "API_TOKEN")
	return u, value
}

func TestSweepMendsEveryFormInATranscript(t *testing.T) {
	u, value := sweeper(t)
	const awkward = `pä"ss\w0rd/9Xk&2Lq<7Zv`
	u.must(awkward, "sec", "put", "DB_PASSWORD")
	encode := func(text string) string {
		line, _ := json.Marshal(map[string]string{"text": "before " + text + " after"})
		return string(line)
	}
	forms := []string{
		value, value[:12] + "\n" + value[12:],
		base64.StdEncoding.EncodeToString([]byte("user:" + value)), fmt.Sprintf("%x", value),
		strings.Repeat("long ", 1<<20) + value, awkward, encode(awkward),
	}
	var transcript strings.Builder
	for _, form := range forms {
		transcript.WriteString(encode(form) + "\n")
	}
	const name = "../.claude/projects/p/s.jsonl"
	u.write(name, transcript.String())

	found := u.run("", "sec", "sweep", "--fix")
	table := strings.Join(strings.Fields(found.stdout), " ")
	if found.status != 1 || !strings.Contains(table, "API_TOKEN 5 ") || !strings.Contains(table, "DB_PASSWORD 2 ") {
		t.Fatalf("%+v", found)
	}
	lines := strings.Split(strings.TrimSpace(u.read(name)), "\n")
	for i, line := range lines {
		var row struct{ Text string }
		err := json.Unmarshal([]byte(line), &row)
		masked := strings.Contains(row.Text, "«") && !strings.Contains(row.Text, forms[i])
		whole := strings.HasPrefix(row.Text, "before ") && strings.HasSuffix(row.Text, " after")
		if err != nil || !masked || !whole {
			t.Errorf("line %d is %.200s: %v", i+1, line, err)
		}
	}
	if len(lines) != len(forms) {
		t.Errorf("%d lines of %d", len(lines), len(forms))
	}
	u.must("", "sec", "sweep")
}

func TestSweepByShapeLeavesLoginsAlone(t *testing.T) {
	u := newUser(t)
	token := "gh" + "p_" + canary()[4:]
	row := `{"text":"` + token + `"}` + "\n"
	u.write("../.claude/.credentials.json", row)
	u.write("../.claude/projects/p/s.jsonl", row)
	found := u.run("", "sec", "sweep", "--shapes", "--fix")
	saysTooMuch := strings.Contains(found.stdout, token) || strings.Contains(found.stdout, ".credentials")
	if found.status != 1 || !strings.Contains(found.stdout, "github-token:") || saysTooMuch {
		t.Fatalf("%+v", found)
	}
	got := u.read("../.claude/projects/p/s.jsonl")
	if !strings.Contains(got, "«github-token:") || u.read("../.claude/.credentials.json") != row {
		t.Errorf("the transcript holds %s", got)
	}
	u.must("", "sec", "sweep", "--shapes")
}

// The agents' SQLite is the C library, whose locks and log must agree with sec's.
func TestSweepMendsADatabaseThatIsOpenElsewhere(t *testing.T) {
	needProgram(t, "python3")
	u, value := sweeper(t)
	u.write("value", value)
	u.write("agent.py", `
import sqlite3, subprocess, sys
db = sqlite3.connect("chat.db", isolation_level=None)
db.executescript("pragma journal_mode=wal; create table t(a); create virtual table f using fts5(a)")
for table in "tf":
    db.execute(f"insert into {table} values (json_object('text', 'use ' || ?))", [open("value").read()])
def on_disk():
    return subprocess.run("cat chat.db* | grep -aiqFf value", shell=True).returncode == 0
print("before", on_disk())
subprocess.run([sys.argv[1], "sweep", "--fix", "chat.db"], stdout=sys.stderr)
db.execute("insert into t values ('{}')")
print("after", on_disk(), db.execute("pragma integrity_check").fetchone()[0])
print(db.execute("select trim(json_extract(a, '$.text')) from f('use')").fetchone()[0])
`)
	got := u.must("", "python3", "agent.py", secPath)
	if got.stdout != "before True\nafter False ok\nuse «API_TOKEN»\n" {
		t.Errorf("%+v", got)
	}
}

func TestSweepShowsProgressOnlyOnATerminal(t *testing.T) {
	u, _ := sweeper(t)
	u.write("file", "clean")
	if piped := u.must("", "sec", "sweep", "file"); piped.stderr != "" {
		t.Errorf("on a pipe: %q", piped.stderr)
	}
	cmd := u.command("sec", "sweep", "file")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal)
	barIsCleared := strings.HasSuffix(string(shown), "\rClean: read 1 file.\r\n")
	if err := cmd.Wait(); err != nil || !strings.Contains(string(shown), "sweeping") || !barIsCleared {
		t.Errorf("on a terminal: %q, %v", shown, err)
	}
}
