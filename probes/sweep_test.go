package probes

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
		value, value[:12] + "\n" + value[12:], base64.StdEncoding.EncodeToString([]byte("user:" + value)), fmt.Sprintf("%x", value),
		strings.Repeat("long ", 1<<20) + value, awkward, encode(awkward),
	}
	var transcript strings.Builder
	for _, form := range forms {
		transcript.WriteString(encode(form) + "\n")
	}
	const name = "../.claude/projects/p/s.jsonl"
	u.write(name, transcript.String())

	found := u.run("", "sec", "sweep", "--fix")
	if got := strings.Join(strings.Fields(found.stdout), " "); found.status != 1 || !strings.Contains(got, "API_TOKEN 5 ") || !strings.Contains(got, "DB_PASSWORD 2 ") {
		t.Fatalf("%+v", found)
	}
	lines := strings.Split(strings.TrimSpace(u.read(name)), "\n")
	for i, line := range lines {
		var row struct{ Text string }
		if err := json.Unmarshal([]byte(line), &row); err != nil || strings.Contains(row.Text, forms[i]) ||
			!strings.HasPrefix(row.Text, "before ") || !strings.HasSuffix(row.Text, " after") || !strings.Contains(row.Text, "«") {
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
	if found.status != 1 || !strings.Contains(found.stdout, "github-token:") || strings.Contains(found.stdout, token) || strings.Contains(found.stdout, ".credentials") {
		t.Fatalf("%+v", found)
	}
	if got := u.read("../.claude/projects/p/s.jsonl"); !strings.Contains(got, "«github-token:") || u.read("../.claude/.credentials.json") != row {
		t.Errorf("the transcript holds %s", got)
	}
	u.must("", "sec", "sweep", "--shapes")
}

func TestSweepKilledLosesNothing(t *testing.T) {
	u, value := sweeper(t)
	const rows = 20_000
	before := strings.Repeat(`{"text":"`+value+` and more"}`+"\n", rows)
	for i := range 12 {
		path := u.write("log.jsonl", before)
		// Every other time it is held open, and so mended the other way.
		held, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if i%2 == 0 {
			held.Close()
		}
		cmd := u.command("sec", "sweep", "--fix", path)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(i) * 15 * time.Millisecond)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		held.Close()
		if after := u.read("log.jsonl"); strings.Count(after, `{"text":"`) != rows || strings.Count(after, " and more\"}\n") != rows {
			t.Fatalf("kill %d left %d bytes of %d", i, len(after), len(before))
		}
	}
	u.run("", "sec", "sweep", "--fix", filepath.Join(u.dir, "log.jsonl"))
	if got := strings.Count(u.read("log.jsonl"), "«API_TOKEN»"); got != rows {
		t.Errorf("the next sweep left %d markers of %d", got, rows)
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
	if err := cmd.Wait(); err != nil || !strings.Contains(string(shown), "sweeping") || !strings.HasSuffix(string(shown), "\rClean: read 1 file.\r\n") {
		t.Errorf("on a terminal: %q, %v", shown, err)
	}
}
