package probes

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A driver is what the harness must know of one client.
type driver struct {
	// name is as for --agent. SEC_TEST_ and the name in capitals is the variable that has the client's path.
	name string
	// variables lead the client to the scripted API at modelURL. {{TMP}} stands for its temporary folder.
	variables []string
	// setup is shell code that runs in the project before all else, with and without sec.
	setup string
	// flags come first on every command line, and promptFlags make it run one prompt and exit.
	flags       func(r *agentRun) []string
	promptFlags func(prompt string) []string
	answer      answerFunc
	// unpacks says that the client's first start fills a cache, which all runs share.
	unpacks bool
	// verify, if not nil, checks more after each headless run under sec.
	verify func(r *agentRun)
}

// modelURL is the scripted API, as the client's own network has it.
const modelURL = "http://127.0.0.1:8080"

// need returns the client that its variable names. One on PATH is
// somebody's own, with their account behind it, and is never used.
func (d driver) need(t testing.TB, programs ...string) string {
	t.Helper()
	missing := t.Skipf
	if os.Getenv("CI_REQUIRE_TOOLS") != "" {
		missing = t.Fatalf
	}
	variable := "SEC_TEST_" + strings.ToUpper(d.name)
	client := os.Getenv(variable)
	if client == "" || runtime.GOOS != "linux" {
		missing("needs Linux, and %s set to a client that was installed for tests", variable)
	}
	for _, program := range append(programs, "unshare", "ip", "socat", "jq", "git") {
		if exec.Command("env", systemPath, "sh", "-c", "command -v "+program).Run() != nil {
			missing("needs %s", program)
		}
	}
	return client
}

const systemPath = "PATH=/usr/bin:/bin:/usr/sbin:/sbin"

// A scenario is one way in which a value reaches the client. notes.txt in the
// project holds it, and the store has it as DEMO_TOKEN. In every text {{VALUE}}
// stands for the value and {{PROJECT}} for the project's path.
type scenario struct {
	name                 string
	prompt               string
	calls, subagentCalls []toolCall
	files                map[string]string
	variables            []string
	// before runs with and without sec; then runs after the install, which takes installFlags.
	before, installFlags, then string
	// unstored leaves the store out, and valuePrefix makes the value look like a vendor's.
	unstored    bool
	valuePrefix string
	// wrapped starts the client under `sec wrap`, and unhooked leaves the install out.
	wrapped, unhooked bool
	// scripted has a shell under `sec wrap` start the client, by its name.
	scripted bool
	// homeName names the home folder, in place of "home".
	homeName string
	// sees must reach the model, and never must not. shows must reach the person.
	sees, never, shows []string
	// leaves are files of the project as they must end up. An empty one must not exist.
	leaves map[string]string
	// needs are further programs.
	needs []string
}

// An agentRun is a scenario, set up with or without sec.
type agentRun struct {
	*user
	scenario
	driver                     driver
	client, value, socket, tmp string
	api                        *modelAPI
}

func (d driver) newRun(t testing.TB, s scenario, protected bool) *agentRun {
	t.Helper()
	client := d.need(t, s.needs...)
	s.wrapped = s.wrapped && protected
	root := tempDir(t)
	home, tmp := filepath.Join(root, cmp.Or(s.homeName, "home")), filepath.Join(root, "tmp")
	bin := home + " bin"
	r := &agentRun{
		user:     &user{t: t, home: home, dir: filepath.Join(root, cmp.Or(s.homeName, "home")+"-project")},
		scenario: s, driver: d,
		client: client, tmp: tmp, socket: filepath.Join(root, "api"),
		value: s.valuePrefix + strings.TrimPrefix(canary(), "tok_"),
	}
	if err := errors.Join(os.Mkdir(home, 0o700), os.Mkdir(tmp, 0o700), os.Mkdir(bin, 0o700)); err != nil {
		t.Fatal(err)
	}
	r.env = []string{
		strings.Replace(systemPath, "=", "="+bin+":", 1), "HOME=" + home, "SHELL=/bin/bash", "LANG=C.UTF-8",
		"TERM=xterm",
		"TMPDIR=" + tmp, "GIT_CONFIG_NOSYSTEM=1",
	}
	for _, variable := range slices.Concat(d.variables, s.variables) {
		r.env = append(r.env, r.expand(variable))
	}
	notes := "first-line\nuse " + r.value + " here\nlast-line\n"
	r.write("notes.txt", notes)
	for name, text := range s.files {
		r.write(r.expand(name), r.expand(text))
	}
	setup := "git init -q\n" + d.setup + "\n" + s.before
	if protected {
		setup += "\ncp \"$0\" \"$1\""
		if !s.unstored {
			setup += "\nsec init; sec put DEMO_TOKEN"
		}
		if !s.unhooked {
			setup += "\nsec hooks install --agent " + d.name + " " + s.installFlags
		}
		setup += "\n" + s.then
	}
	r.must(r.value, "bash", "--norc", "-ec", r.expand(setup), secPath, bin)

	r.api = &modelAPI{calls: s.calls, subagentCalls: s.subagentCalls, remoteText: notes, expand: r.expand,
		answer: d.answer}
	listener, err := net.Listen("unix", r.socket)
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: r.api}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	if d.unpacks {
		unpacked.Do(func() { r.must("", "unshare", "--map-root-user", "--net", client, "--help") })
	}
	return r
}

// unpacked keeps runs from starting while the cache is half full.
var unpacked sync.Once

// expand also replaces {{CAUGHT}} with the name in the last marker of a vendor's token that the model has seen.
func (r *agentRun) expand(text string) string {
	if strings.Contains(text, "{{CAUGHT}}") {
		seen := regexp.MustCompile(`[a-z]+-token:[0-9a-f]{8}`).FindAllString(r.api.received(), -1)
		text = strings.ReplaceAll(text, "{{CAUGHT}}", append([]string{"none"}, seen...)[len(seen)])
	}
	return strings.NewReplacer("{{VALUE}}", r.value, "{{PROJECT}}", r.dir, "{{TMP}}", r.tmp).Replace(text)
}

// argv starts the client in network and process namespaces of its own. The
// scripted API is all that it can reach, and nothing that it starts outlives it.
func (r *agentRun) argv(args ...string) []string {
	const inside = `ip link set lo up
socat TCP-LISTEN:8080,bind=127.0.0.1,fork "UNIX-CONNECT:$0" 2>/dev/null &
until grep -q :1F90 /proc/net/tcp; do sleep 0.01; done
timeout --foreground -k 2 300 "$@"`
	argv := []string{"unshare", "--net", "--pid", "--kill-child", "--mount-proc"}
	if os.Getuid() != 0 {
		argv = append(argv, "--map-root-user")
	}
	argv = append(argv, "sh", "-c", inside, r.socket)
	if r.scripted {
		const byName = `PATH=${0%/*}:$PATH exec sec wrap -- sh -c '"$0" "$@"; exit' "${0##*/}" "$@"`
		argv = append(argv, "sh", "-c", byName)
	} else if r.wrapped {
		argv = append(argv, "sec", "wrap", "--")
	}
	return slices.Concat(argv, []string{r.client}, r.driver.flags(r), args)
}

// headless runs the scenario's prompt, and returns all that the person is shown.
func (r *agentRun) headless(args ...string) string {
	args = append(args, r.driver.promptFlags(r.expand(cmp.Or(r.prompt, "go")))...)
	shown := r.run("", r.argv(args...)...)
	return shown.stdout + shown.stderr
}

// leaks lists the requests and the client's files that hold ten bytes of the value.
func (r *agentRun) leaks() (places []string) {
	holds := func(text []byte) bool {
		secret := []byte(strings.TrimPrefix(r.value, r.valuePrefix))
		for i := range len(secret) - 9 {
			if bytes.Contains(text, secret[i:i+10]) {
				return true
			}
		}
		return false
	}
	if holds([]byte(r.api.received())) {
		places = append(places, "a request")
	}
	for _, top := range []string{r.home, r.tmp} {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if text, _ := os.ReadFile(path); holds(text) {
					places = append(places, path)
				}
			}
			return nil
		})
	}
	return places
}

// verify fails the test unless the value stayed where it was, and the model got what it should.
func (r *agentRun) verify() {
	r.t.Helper()
	if leaks := r.leaks(); len(leaks) > 0 {
		r.t.Errorf("the value is in %q", leaks)
	}
	if !strings.Contains(r.read("notes.txt"), r.value) {
		r.t.Error("notes.txt lost the value")
	}
	for name, want := range r.leaves {
		if got, _ := os.ReadFile(filepath.Join(r.dir, name)); string(got) != r.expand(want) {
			r.t.Errorf("%s holds %q, want %q", name, got, r.expand(want))
		}
	}
	requests := r.api.received()
	for _, text := range r.sees {
		if !strings.Contains(requests, r.expand(text)) {
			r.t.Errorf("the model never saw %q", text)
		}
	}
	for _, text := range r.never {
		if strings.Contains(requests, text) {
			r.t.Errorf("the model saw %q", text)
		}
	}
	if r.t.Failed() {
		last := requests[strings.LastIndex(requests, "\n")+1:]
		if len(r.calls) > 0 {
			last = last[max(strings.Index(last, `"`+r.calls[0].tool+`"`), 0):]
		}
		r.t.Logf("the last request, from its first call: %.4000s", last)
	}
}

// runScenarios shows each leak without sec, and then that sec stops it.
func (d driver) runScenarios(t *testing.T, scenarios []scenario) {
	d.need(t)
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			control := d.newRun(t, s, false)
			if shown := control.headless(); len(control.leaks()) == 0 {
				t.Fatalf("without sec nothing leaks, so the scenario proves nothing; the client said: %s", shown)
			}
			r := d.newRun(t, s, true)
			shown := r.headless()
			r.verify()
			if s.shows == nil && !strings.Contains(shown, lastWords) {
				t.Errorf("the session did not reach its end: %s", shown)
			}
			if d.verify != nil {
				d.verify(r)
			}
			for _, text := range s.shows {
				if !strings.Contains(shown, text) {
					t.Errorf("the person was not told %q, but: %s", text, shown)
				}
			}
		})
	}
}

// proves fails the test unless the doctor's canary is masked by each of the layers.
func (r *agentRun) proves(layers ...string) {
	r.t.Helper()
	report := r.run("", "sh", "-c", "sec doctor").stdout
	for _, layer := range layers {
		if !regexp.MustCompile(`(?m)^ok .*` + layer + `.*masked a canary`).MatchString(report) {
			r.t.Errorf("the doctor did not prove the %s: %s", layer, report)
		}
	}
}
