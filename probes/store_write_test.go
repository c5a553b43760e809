package probes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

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

func TestKilledPutLeavesTheOldOrTheNew(t *testing.T) {
	t.Parallel()
	u, secret := newUser(t), canary()
	u.initStore()
	u.must(secret, "sec", "put", "KEPT")
	big := strings.Repeat("0123456789", 100_000)
	start := time.Now()
	u.must(big, "sec", "put", "BIG")
	whole, killed := time.Since(start), 0
	const rounds = 20
	for i := range rounds {
		before := u.read(storeFile)
		cmd := u.command("sec", "put", "BIG")
		cmd.Stdin = strings.NewReader(fmt.Sprint(big, i))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(2*whole*time.Duration(i)/rounds, func() { _ = cmd.Process.Kill() })
		if cmd.Wait() != nil {
			killed++
		}
		timer.Stop()
		if u.read(storeFile) == before {
			continue
		}
		// Only a whole store that has this value is left as it is by the same put.
		after := u.read(storeFile)
		if u.must(fmt.Sprint(big, i), "sec", "put", "BIG"); u.read(storeFile) != after {
			t.Fatal("the store is neither the old nor the new")
		}
	}
	u.must("small", "sec", "put", "BIG")
	u.wantStore("KEPT", secret, "BIG", "small")
	u.wantOnlyFiles(storeFile)
	if killed == 0 {
		t.Error("no put was killed")
	}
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
