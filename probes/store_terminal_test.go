package probes

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// typeAtPrompt runs a shell script on a terminal, types keys once sec asks, and returns all that was shown.
func (u *user) typeAtPrompt(script, keys string) string {
	u.t.Helper()
	cmd := u.command("sh", "-c", script)
	terminal, err := pty.Start(cmd)
	if err != nil {
		u.t.Fatal(err)
	}
	defer terminal.Close()
	screen, shown := bufio.NewReader(terminal), ""
	if keys != "" {
		shown, _ = screen.ReadString(':')
		go io.WriteString(terminal, keys) //nolint:errcheck // shows as a wrong value
	}
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	if err := cmd.Wait(); err != nil {
		u.t.Fatalf("%v: %s%s", err, shown, rest)
	}
	return shown + string(rest)
}

func TestHiddenPrompt(t *testing.T) {
	t.Parallel()
	u, secret := newUser(t), canary()
	u.initStore()
	long := strings.Repeat(secret, 200)
	for keys, want := range map[string]string{
		"slip\x15" + secret + "é\x7f\r":  secret,
		"BEGIN\r" + secret + "\r\nEND\r": "BEGIN\n" + secret + "\nEND\n",
		long + "\n":                      long,
	} {
		shown := u.typeAtPrompt("sec put TOKEN", keys)
		if got := u.sopsValue(storeFile, "TOKEN"); got != want || strings.Contains(shown, secret) {
			t.Errorf("stored %.80q, and showed %.200q", got, shown)
		}
	}
	if shown := u.typeAtPrompt("! sec put OTHER", secret+"\x1b[D\r"); !strings.Contains(shown, "nothing was stored") {
		t.Errorf("after an arrow key: %s", shown)
	}
	if shown := u.typeAtPrompt("sec put OTHER; stty -a; sec ls", secret+"\x03"); !strings.Contains(shown, " echo ") ||
		strings.Count(shown, "OTHER") != 1 {
		t.Errorf("after Ctrl-C: %s", shown)
	}
}

func TestGetOnATerminal(t *testing.T) {
	t.Parallel()
	u, secret := newUser(t), canary()
	u.initStore()
	u.must(secret, "sec", "put", "TOKEN", "--user")
	u.must("a\x1b]0;title\x07", "sec", "put", "ESCAPES")
	if shown := u.typeAtPrompt("sec get TOKEN", ""); shown != secret+"\r\n" {
		t.Errorf("got %q", shown)
	}
	if shown := u.typeAtPrompt("sec get TOKEN | cat; sec get ESCAPES", ""); strings.Contains(shown, secret) ||
		!strings.Contains(shown, `"a\x1b]0;title\a"`) {
		t.Errorf("got %q", shown)
	}
}
