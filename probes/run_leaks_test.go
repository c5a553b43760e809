package probes

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// userWithToken returns a user whose store has a canary called TOKEN.
func userWithToken(t testing.TB) (u *user, token string) {
	t.Helper()
	u, token = newUser(t), canary()
	u.must("", "sec", "init")
	u.must(token, "sec", "put", "TOKEN")
	return u, token
}

// underRun returns the command line that runs a bash script with TOKEN.
func underRun(script string) []string {
	return []string{"sec", "run", "-s", "TOKEN", "--", "bash", "-c", script}
}

// bareRun is underRun's control.
func bareRun(token, script string) []string {
	return []string{"env", "TOKEN=" + token, "bash", "-c", script}
}

func TestRunHidesWhatRealProgramsPrint(t *testing.T) {
	t.Parallel()
	needProgram(t, "curl")
	server := httptest.NewServer(http.RedirectHandler("/next", http.StatusSeeOther))
	t.Cleanup(server.Close)
	u, token := userWithToken(t)
	u.env = append(u.env, "URL="+server.URL)
	encoded := func(prefix string) string { return base64.StdEncoding.EncodeToString([]byte(prefix + token))[16:40] }

	for _, probe := range []struct{ name, script, leak, keep string }{
		{"shell trace", `set -x; : deploy --token "$TOKEN"`, token, "+ : deploy --token «TOKEN»\n"},
		{"curl header", `curl -sv -H "Authorization: Bearer $TOKEN" "$URL"`,
			token, "> Authorization: Bearer «TOKEN»\r\n"},
		{"curl redirect", `curl -so /dev/null -u ":$TOKEN" -w '%{redirect_url}' "$URL"`, token, "/next"},
		{"curl basic auth", `curl -sv -u "deploy:$TOKEN" "$URL"`, encoded("deploy:"), "303 See Other"},
		{"base64", `printf %s "$TOKEN" | base64`, encoded(""), "«TOKEN»"},
		{"base64 after a byte", `printf 'a%s' "$TOKEN" | base64`, encoded("a"), "«TOKEN»"},
		{"hex", `printf %s "$TOKEN" | od -An -v -tx1 | tr -d ' \n'`,
			hex.EncodeToString([]byte(token[8:20])), "«TOKEN»"},
		{"truncated", `echo "bad token ${TOKEN:0:24}..."`, token[8:24], "bad token «TOKEN»..."},
		{"a byte a write", // a stall after its first bytes lets those through
			`printf '<'; for ((i = 0; i < ${#TOKEN}; i++)); do printf %s "${TOKEN:i:1}"; done; echo '>'`,
			token[8:20], "«TOKEN»>"},
		{"a pause within", `printf %s "${TOKEN:0:20}"; sleep 0.1; echo "${TOKEN:20}."`, token[8:20], "«TOKEN»."},
		{"by the name of stderr", `echo "denied: $TOKEN" >/dev/stderr`, token, "denied: «TOKEN»"},
	} {
		t.Run(probe.name, func(t *testing.T) {
			bare := u.must("", bareRun(token, probe.script)...)
			if !strings.Contains(bare.stdout+bare.stderr, probe.leak) {
				t.Fatalf("the control shows no leak: %+v", bare)
			}
			masked := u.must("", underRun(probe.script)...)
			output := masked.stdout + masked.stderr
			if strings.Contains(output, probe.leak) || !strings.Contains(output, probe.keep) {
				t.Errorf("want %q and no %q in:\n%s", probe.keep, probe.leak, output)
			}
			if !strings.HasSuffix(masked.stderr, "sec: masked in this output: TOKEN\n") {
				t.Errorf("stderr has no note: %q", masked.stderr)
			}
		})
	}
}
