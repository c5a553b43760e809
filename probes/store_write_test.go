package probes

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func (u *user) wantOnlyFiles(want ...string) {
	u.t.Helper()
	if got := u.must("", "ls", "-A").stdout; got != strings.Join(want, "\n")+"\n" {
		u.t.Errorf("the folder holds %q", got)
	}
}

func TestPutsAtOnceThroughALink(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.initStore("--store", "real/store.yaml")
	u.must("", "ln", "-s", "real/store.yaml", storeFile)
	u.must("", "chmod", "640", "real/store.yaml")
	var puts errgroup.Group
	var pairs []string
	for i := range 32 {
		name, value := fmt.Sprint("NAME_", i), canary()
		pairs = append(pairs, name, value)
		cmd := u.command("sec", "put", name, "--store", []string{storeFile, "real/store.yaml"}[i%2])
		cmd.Stdin = strings.NewReader(value)
		puts.Go(cmd.Run)
	}
	if err := puts.Wait(); err != nil {
		t.Fatal(err)
	}
	u.wantStore(pairs...)
	u.wantOnlyFiles("real", storeFile)
	if info, err := os.Stat(filepath.Join(u.dir, "real/store.yaml")); err != nil || info.Mode() != 0o640 ||
		u.read("real/store.yaml") != u.read(storeFile) {
		t.Errorf("the link or the mode is lost: %v", err)
	}
}

// killAt runs sec until its first system call of a kind that touches path, or with no path any such call.
func (u *user) killAt(calls, path string, args ...string) {
	u.t.Helper()
	argv := []string{"strace", "-f", "-o", "/dev/null", "-e", "trace=" + calls, "-e",
		"inject=" + calls + ":signal=KILL"}
	if path != "" {
		argv = append(argv, "-P", path)
	}
	if r := u.run("", slices.Concat(argv, []string{"sec"}, args)...); r.status != -1 {
		u.t.Fatalf("sec was not killed at %s: %+v", calls, r)
	}
}

func needStrace(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("strace needs Linux")
	}
	needProgram(t, "strace")
}

func TestKilledPutLeavesTheOldStore(t *testing.T) {
	t.Parallel()
	needStrace(t)
	u, secret := newUser(t), canary()
	u.initStore()
	u.must(secret, "sec", "put", "KEPT")
	u.write("../value", canary())
	for _, calls := range []string{"fsync", "/^rename"} {
		u.killAt(calls, "", "put", "NEW", "--file", "../value")
		u.wantStore("KEPT", secret)
	}
	u.killAt("/^rename", filepath.Join(u.dir, storeFile), "put", "NEW", "--file", "../value")
	u.must("small", "sec", "put", "NEW")
	u.wantStore("KEPT", secret, "NEW", "small")
	u.wantOnlyFiles(storeFile)
}

func TestKilledMoveLeavesNothingForGit(t *testing.T) {
	t.Parallel()
	needStrace(t)
	u, stays := newUser(t), canary()
	u.git("init")
	u.initStore()
	u.write(".gitignore", "/.env\n")
	text := "A_TOKEN=" + canary() + "\nB_TOKEN=" + stays + "\n"
	u.killAt("/^rename", u.write(".env", text), "import", filepath.Join(u.dir, ".env"), "A_TOKEN", "--move")
	if copies := u.must("", "grep", "-rl", stays, ".").stdout; strings.Count(copies, "\n") != 2 {
		t.Fatalf("the kill should have come while there were two files: %s", copies)
	}
	u.git("add", "-A")
	if r := u.run("", "git", "grep", "--cached", "-l", stays); r.stdout != "" || u.read(".env") != text {
		t.Errorf("git picked up %q, or the file changed", r.stdout)
	}
	u.must("", "sec", "import", ".env", "--move")
	u.wantOnlyFiles(".env", ".git", ".gitignore", storeFile)
}

func TestFailedWriteLeavesTheOld(t *testing.T) {
	t.Parallel()
	const script = `
		cp sec.sops.yaml ../before
		sec put BIG --file ../big && exit 1
		cmp sec.sops.yaml ../before && ls -A`
	for name, argv := range map[string][]string{
		"file too large": {"sh", "-c", "ulimit -f 64" + script},
		"no space left": {"bwrap", "--dev-bind", "/", "/", "--size", "65536", "--tmpfs", "SMALL", "sh", "-c",
			"cp sec.sops.yaml ../small; cd ../small" + script},
	} {
		t.Run(name, func(t *testing.T) {
			needProgram(t, argv[0])
			u := newUser(t)
			u.initStore()
			u.must(canary(), "sec", "put", "KEPT")
			u.write("../big", strings.Repeat("0123456789", 50_000))
			if i := slices.Index(argv, "SMALL"); i >= 0 {
				argv[i] = filepath.Join(u.home, "small")
			}
			if r := u.must("", argv...); r.stdout != storeFile+"\n" || !strings.Contains(r.stderr, "unchanged: "+name) {
				t.Errorf("got %+v", r)
			}
		})
	}
}
