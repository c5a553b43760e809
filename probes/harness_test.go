package probes

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// secPath is the binary under test, alone in its folder.
var secPath string

// releaseTags are those of .goreleaser.yaml.
const releaseTags = "urfave_cli_no_docs"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sec-probes-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	secPath = filepath.Join(dir, "sec")
	build := exec.Command("go", "build", "-tags", releaseTags, "-o", secPath, "../cmd/sec")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building sec: %v\n%s", err, out))
	}
	// Under nohup, or in a script's background, every probed program would ignore these.
	// Once they are handled here, it gets their default actions.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	m.Run()
}

var findSops = sync.OnceValues(exec.Command("go", "tool", "-n", "sops").Output)

// sopsPath returns the real sops, built from go.mod's tool line.
func sopsPath(t testing.TB) string {
	t.Helper()
	path, err := findSops()
	if err != nil {
		t.Fatalf("building sops: %v", err)
	}
	return strings.TrimSpace(string(path))
}

// A user runs commands with a throwaway HOME and TMPDIR and nothing of the test's environment but PATH.
type user struct {
	t    testing.TB
	home string
	dir  string // where commands run: an empty folder below home
	env  []string
}

// tempDir stands in for t.TempDir, which is too long a place for sockets, and
// fails a test if a process that is on its way out still writes there.
func tempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "sec-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func newUser(t testing.TB) *user {
	t.Helper()
	root := tempDir(t)
	u := &user{t: t, home: filepath.Join(root, "home"), dir: filepath.Join(root, "home", "project")}
	tmp := filepath.Join(root, "tmp")
	if err := errors.Join(os.MkdirAll(u.dir, 0o700), os.Mkdir(tmp, 0o700)); err != nil {
		t.Fatal(err)
	}
	u.env = []string{
		"HOME=" + u.home, "TMPDIR=" + tmp, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + filepath.Dir(secPath) + ":" + os.Getenv("PATH"),
		// On macOS the client ignores TMPDIR, so a sweep would reach its real folder in /tmp.
		"CLAUDE_CODE_TMPDIR=" + tmp,
	}
	u.write("../.gitconfig", "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"+
		"[maintenance]\nauto = false\n") // which would go on in the background
	return u
}

// command prepares argv; "sec" stands for the binary under test.
func (u *user) command(argv ...string) *exec.Cmd {
	program := argv[0]
	if program == "sec" {
		program = secPath
	}
	cmd := exec.Command(program, argv[1:]...)
	cmd.Dir, cmd.Env = u.dir, append([]string(nil), u.env...)
	return cmd
}

type result struct {
	stdout, stderr string
	status         int
}

// run runs argv to its end, whatever its status.
func (u *user) run(stdin string, argv ...string) result {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.t.Fatalf("%q: %v", argv, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// must runs argv and fails the test unless it succeeds.
func (u *user) must(stdin string, argv ...string) result {
	u.t.Helper()
	r := u.run(stdin, argv...)
	if r.status != 0 {
		u.t.Fatalf("%q: exit %d\n%s%s", argv, r.status, r.stdout, r.stderr)
	}
	return r
}

// write creates a file at a path relative to the user's working directory, and returns its full path.
func (u *user) write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	// A child that another test forks meanwhile would hold the file open, and a script would fail as busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	if err != nil {
		u.t.Fatal(err)
	}
	return path
}

// read returns the content of a file at a path relative to the user's working directory.
func (u *user) read(name string) string {
	u.t.Helper()
	content, err := os.ReadFile(filepath.Join(u.dir, name))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(content)
}

// canary returns a made-up secret that no earlier run has seen. Its
// sorts of character take turns, so that no stretch of it happens to be a word.
func canary() string {
	const length = 36
	sorts := []string{"BCDFGHJKLMNPQRSTVWZ", "23456789", "bcdfghjklmnpqrstvwz", "23456789"}
	text := []byte("tok_")
	for i := range length {
		sort := sorts[i%len(sorts)]
		text = append(text, sort[rand.N(len(sort))])
	}
	return string(text)
}
