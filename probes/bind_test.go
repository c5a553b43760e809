package probes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const goClient = `package main

import ("io"; "net/http"; "os")

func main() {
	request, _ := http.NewRequest("GET", "https://example.com/", nil)
	request.Header.Set("Authorization", "Bearer "+os.Getenv("TOKEN"))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	io.Copy(os.Stdout, reply.Body)
}
`

func TestRealClientsUseABoundValue(t *testing.T) {
	if dir := os.Getenv("SEC_TEST_CLIENTS"); dir != "" {
		t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	}
	u := newUser(t)
	u.initStore()
	api, value := u.startAPI(), u.putBound("TOKEN")
	cache, _ := os.UserCacheDir()
	u.env = append(u.env, "GOCACHE="+filepath.Join(cache, "go-build"), "GOTOOLCHAIN=local", "GH_TELEMETRY=0")
	u.write("client.go", goClient)
	u.write("../.npmrc", "//example.com/:_authToken=${TOKEN}\nupdate-notifier=false\n")
	for _, c := range []struct{ name, program, script string }{
		{"curl", "curl", `curl -fsS -H "Authorization: Bearer $TOKEN" https://example.com/`},
		{"curl basic", "curl", `curl -fsS --http1.1 -u "ci:$TOKEN" https://example.com/`},
		{"wget", "wget", `wget -qO- --header "Authorization: Bearer $TOKEN" https://example.com/`},
		{"git", "git", `git ls-remote "https://ci:$TOKEN@example.com/repo.git" | grep -o '«.*'`},
		{"python", "python3", `python3 -c 'import os, urllib.request as u; print(u.urlopen(u.Request(
			"https://example.com/", headers={"Authorization": "Bearer " + os.environ["TOKEN"]})).read().decode())'`},
		{"go", "go", `go run client.go`},
		{"node", "gh", `node -e 'fetch("https://example.com/",
			{headers: {authorization: "Bearer " + process.env.TOKEN}}).then(r => r.text()).then(console.log)'`},
		{"npm", "gh", `npm whoami --registry https://example.com/`},
		{"gh", "gh", `GH_ENTERPRISE_TOKEN=$TOKEN gh api --hostname example.com user`},
	} {
		t.Run(c.name, func(t *testing.T) {
			needProgram(t, c.program) // gh is installed together with a Node that obeys a proxy
			// The reply goes to a file, where only the proxy can have scrubbed it.
			r := u.run("", "sec", "run", "-s", "TOKEN", "--", "sh", "-c", c.script+" > reply")
			if reply := u.read("reply"); !api.received(apiHost, value) || !strings.Contains(reply, "«TOKEN»") {
				t.Errorf("exit %d with %s\n%s", r.status, reply, r.stderr)
			}
		})
	}
	if audit := u.must("", "sec", "audit").stdout; !strings.Contains(audit, "TOKEN example.com 200") {
		t.Errorf("the audit log has\n%s", audit)
	}
}

const curlWith = `curl -fsS -o /dev/null -H "Authorization: Bearer $1" `

func TestAnotherHostGetsOnlyThePlaceholder(t *testing.T) {
	u := newUser(t)
	u.initStore()
	api, value := u.startAPI(), canary()
	u.must(value, "sec", "put", "TOKEN")
	send := func() result {
		script := `set -- "$TOKEN"; ` + curlWith + "https://example.com:8443/; exit 3"
		return u.run("", "sec", "run", "-s", "TOKEN", "--", "sh", "-c", script)
	}
	if send(); !api.received("example.com:8443", value) {
		t.Fatal("the control: an unbound value goes anywhere")
	}
	u.must("", "sec", "bind", "TOKEN", apiHost)
	held := strings.TrimSpace(u.must("", "sec", "run", "-s", "TOKEN", "--", "printenv", "TOKEN").stdout)
	if r := send(); !api.received("example.com:8443", held) || !strings.Contains(r.stderr, "held a placeholder") {
		t.Errorf("with %s: %s", held, r.stderr)
	}
}

func TestNestedRuns(t *testing.T) {
	u := newUser(t)
	u.initStore()
	api, outer, inner := u.startAPI(), u.putBound("OUTER"), u.putBound("INNER")
	for _, c := range []struct{ options, name, value string }{
		{"-s INNER", "INNER", inner}, {"-s INNER", "OUTER", outer}, {"", "OUTER", outer}, {"--all", "OUTER", outer},
	} {
		script := `sec run ` + c.options + ` -- sh -c 'env > env; set -- "$` + c.name + `"; ` +
			curlWith + `https://example.com/'`
		r := u.must("", "sec", "run", "-s", "OUTER", "--", "sh", "-c", script)
		if !api.received(apiHost, c.value) || strings.Contains(u.read("env"), c.value) || r.stderr != "" {
			t.Errorf("%s inside sec run %s: %s", c.name, c.options, r.stderr)
		}
	}
}

func TestSOPSUsesAStoreWithABinding(t *testing.T) {
	u := newUser(t)
	u.initStore()
	value, rotated := u.putBound("TOKEN"), canary()
	if got := u.must("", sopsPath(t), "exec-env", storeFile, "printenv TOKEN").stdout; got != value+"\n" {
		t.Errorf("exec-env gave %q", got)
	}
	u.must("", sopsPath(t), "set", storeFile, `["TOKEN"]`, `"`+rotated+`"`)
	u.must("", sopsPath(t), "rotate", "-i", storeFile)
	if u.handsOver("TOKEN", rotated) || u.must("", "sec", "bind", "TOKEN").stdout != apiHost+"\n" {
		t.Error("the binding did not last through sops")
	}
}

func TestABindingReachesTheTeamAndOnlyAPersonLiftsIt(t *testing.T) {
	m := newTeam(t)
	rotated := canary()
	m.first.must("", "sec", "bind", "SHARED", apiHost)
	m.first.commitAll()
	m.first.git("push")
	m.second.putAndCommit("SHARED", rotated)
	m.second.git("pull")
	m.second.git("push")
	if m.second.run("", "sec", "bind", "SHARED", "--none").status == 0 || m.second.handsOver("SHARED", rotated) {
		t.Fatal("the value is not bound after the merge")
	}
	listed := m.second.must("", "sec", "ls")
	shown := m.second.typeAtPrompt("sec ls", "") + m.second.must("", "sec", "ls", "--json").stdout + listed.stderr
	if listed.stdout != "SHARED\n" || strings.Count(shown, apiHost) != 3 {
		t.Errorf("ls shows %s%s", listed.stdout, shown)
	}

	m.first.git("pull")
	m.first.typeAtPrompt("sec bind SHARED --none", "")
	m.first.commitAll()
	m.first.git("push")
	m.second.git("pull")
	if !m.second.handsOver("SHARED", rotated) {
		t.Error("the lifting did not reach the team")
	}
}

// BenchmarkBoundStart times a run with a bound value, and as its peer the same with an unbound one.
func BenchmarkBoundStart(b *testing.B) {
	u := newUser(b)
	u.initStore()
	u.putBound("BOUND")
	u.must(canary(), "sec", "put", "PLAIN")
	with := func(name string) contender { return u.direct(nil, "sec", "run", "-s", name, "--", "true") }
	race(b, with("BOUND"), with("PLAIN"))
}

func TestABindingComesAlongWithAnImport(t *testing.T) {
	t.Parallel()
	u, _ := userWithToken(t)
	u.putBound("BOUND")
	// As on a machine that has never opened that file.
	u.must("", "sh", "-ec", "mv sec.sops.yaml ../old.sops.yaml; rm -r ~/.local/state/sec; sec init")
	u.must("", "sec", "import", "../old.sops.yaml", "NEW=BOUND")
	if got := u.must("", "sec", "bind", "NEW").stdout; got != apiHost+"\n" {
		t.Errorf("it is bound to %q", got)
	}
}
