package probes

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (u *user) wantRecipient(public, name string, options ...string) {
	u.t.Helper()
	list := u.must("", append([]string{"sec", "recipients", "ls"}, options...)...).stdout
	if !strings.Contains(list, public+"  # "+name+"\n") {
		u.t.Errorf("%s is not in\n%s", name, list)
	}
}

func TestNamesSurviveSOPSAndRotation(t *testing.T) {
	t.Parallel()
	for _, c := range [][]string{
		{"s.yaml", "TOKEN: t\n"}, {"s.json", `{"TOKEN": "t"}`}, {"s.env", "TOKEN=t\n"},
		{"all.yaml", "TOKEN: t\n", "--encrypted-regex=."},
	} {
		t.Run(c[0], func(t *testing.T) {
			t.Parallel()
			u, stranger, sops, file := newUser(t), newUser(t), sopsPath(t), c[0]
			ci, spare := newUser(t).initStore(), newUser(t).initStore()
			u.env = append(u.env, "SEC_STORE="+u.write(file, c[1]))
			u.must("",
				slices.Concat([]string{sops, "-e", "-i", "--age", u.initStore("--user")}, c[2:], []string{file})...)
			u.must("", "sec", "recipients", "add", ci)
			u.must("", "sec", "recipients", "add", "--name", "CI: #1", ci)
			u.must("", "sec", "recipients", "add", "--name", "007", spare)
			u.must("", sops, "set", file, `["MORE"]`, `"m"`)
			u.must("", sops, "rotate", "-i", file)
			u.must("", "sec", "recipients", "rm", "007")
			u.wantRecipient(ci, "CI: #1")
			if len(c) == 2 {
				stranger.wantRecipient(ci, "CI: #1", "--store", filepath.Join(u.dir, file))
			}
			handed := u.must("", "sec", "run", "--all", "--", "env").stdout
			if list := u.must("", "sec", "ls").stdout; list != "TOKEN\nMORE\n" ||
				strings.Contains(handed, "recipient") {
				t.Errorf("a name counts as a value: %s%s", list, handed)
			}
			if strings.Count(u.read(file), "sec_recipient") != 1 {
				t.Error("the name of the removed key is still there")
			}
		})
	}
}

func TestNamesSurviveAMerge(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	both, one, two := newUser(t).initStore(), newUser(t).initStore(), newUser(t).initStore()
	for u, names := range map[*user][][2]string{
		m.first: {{"deploy", both}, {"one", one}}, m.second: {{"ci", both}, {"two", two}},
	} {
		for _, named := range names {
			u.must("", "sec", "recipients", "add", "--name", named[0], named[1])
		}
		u.commitAll()
	}
	m.first.git("push")
	m.second.git("pull")
	for public, name := range map[string]string{both: "ci", one: "one", two: "two"} {
		m.second.wantRecipient(public, name)
	}
	if log := m.second.git("log", "-p"); !strings.Contains(log, "+sops recipient: "+two+"  # two\n") {
		t.Errorf("log: %s", log)
	}
}

// newMonorepo returns an owner, and a leaver called contractor who opens each of the stores.
func newMonorepo(t *testing.T) (owner, leaver *user, stores []string) {
	owner, leaver = newUser(t), newUser(t)
	owner.git("init")
	stores = []string{storeFile, "sec.prod.sops.yaml", "apps/api/" + storeFile}
	for i, file := range stores {
		owner.initStore("--store", file)
		owner.must(canary(), "sec", "put", "TOKEN", "--store", file)
		add := []string{"sec", "recipients", "add", "--store", file, leaver.initStore("--user")}
		if i == 0 {
			add = append(add, "--name", "contractor")
		}
		owner.must("", add...)
	}
	owner.commitAll()
	return owner, leaver, stores
}

// opens returns those of owner's stores that the real sops opens with u's keys.
func (u *user) opens(owner *user, stores []string) []string {
	return slices.DeleteFunc(slices.Clone(stores), func(file string) bool {
		return u.run("", sopsPath(u.t), "decrypt", filepath.Join(owner.dir, file)).status != 0
	})
}

func TestLeaverLosesEveryStore(t *testing.T) {
	t.Parallel()
	u, leaver, stores := newMonorepo(t)
	u.wantRecipient(leaver.initStore("--user"), "contractor", "--env", "prod")
	if r := u.run("", "sec", "recipients", "rm", "contractr"); !strings.Contains(r.stderr, "did you mean contractor") {
		t.Errorf("got %+v", r)
	}
	r := u.must("", "sec", "recipients", "rm", "--env", "prod", "contractor")
	if open := leaver.opens(u, stores); len(open) != 2 || strings.Count(r.stderr, "still lists them") != 2 {
		t.Errorf("with one store named, they open %v: %s", open, r.stderr)
	}

	// One that git does not track is covered too, and one of another name is pointed out.
	stores = append(stores, "apps/web/"+storeFile, "legacy.yaml")
	u.write(stores[3], u.read(storeFile))
	u.write(stores[4], u.read(storeFile))
	r = u.must("", "sh", "-c", "cd apps/api && sec recipients rm --yes contractor")
	if open := leaver.opens(u, stores); len(open) != 1 || !strings.Contains(r.stderr, "legacy.yaml still lists") {
		t.Errorf("they open %v: %s", open, r.stderr)
	}
	if len(u.opens(u, stores)) != len(stores) {
		t.Error("the owner lost a store")
	}
}

func TestRemovalIsAllOrNothing(t *testing.T) {
	t.Parallel()
	const last = "apps/api/" + storeFile
	for name, spoil := range map[string]func(u, leaver *user){
		"no key": func(u, leaver *user) {
			path := filepath.Join(u.dir, last)
			leaver.must("", "sec", "recipients", "rm", "--store", path, u.initStore())
		},
		"damaged":  func(u, _ *user) { u.write(last, "[\n"+u.read(last)) },
		"conflict": func(u, _ *user) { u.write(last, "<<<<<<<\n"+u.read(last)+"=======\n"+u.read(last)+">>>>>>>\n") },
		"too large to write": func(u, _ *user) {
			u.must(strings.Repeat(canary(), 20_000), "sec", "put", "LARGE", "--store", last)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, leaver, _ := newMonorepo(t)
			spoil(u, leaver)
			u.commitAll()
			r := u.run("", "sh", "-c", "ulimit -f 256; sec recipients rm --yes contractor")
			if r.status == 0 || !strings.Contains(r.stderr, "nobody was removed") || !strings.Contains(r.stderr, last) {
				t.Errorf("got %+v", r)
			}
			if changed := u.git("status", "--short"); changed != "" {
				t.Errorf("changed: %s", changed)
			}
		})
	}
}

func TestRemovalInASparseCheckout(t *testing.T) {
	t.Parallel()
	u, _, _ := newMonorepo(t)
	u.git("sparse-checkout", "set", "docs")
	r := u.run("", "sec", "recipients", "rm", "--yes", "contractor")
	if r.status == 0 || !strings.Contains(r.stderr, "apps/api/"+storeFile) || u.git("status", "--short") != "" {
		t.Errorf("got %+v", r)
	}
}

func TestEveryEnvironmentMergesAndSettles(t *testing.T) {
	t.Parallel()
	owner, _, stores := newMonorepo(t)
	u := newUser(t)
	u.env = append(u.env, "SOPS_AGE_KEY="+owner.ageKeyFile())
	u.git("clone", owner.dir, ".")
	u.initStore()
	putEverywhere := func(u *user, name string) {
		for _, file := range stores {
			u.must(canary(), "sec", "put", name, "--store", file)
		}
		u.commitAll()
	}
	putEverywhere(owner, "THEIRS")
	putEverywhere(u, "OURS")
	u.git("pull")
	putEverywhere(owner, "TOKEN")
	putEverywhere(u, "TOKEN")
	u.pullIntoConflict()
	u.must("", "sec", "merge")
	u.git("commit", "--no-edit")
	for _, file := range stores {
		if list := u.must("", "sec", "ls", "--store", file).stdout; list != "TOKEN\nTOKEN_THEIRS\nOURS\nTHEIRS\n" {
			t.Errorf("%s has %q", file, list)
		}
	}
	// A side is chosen in the nearest store that has both, or else in the only one.
	u.must("", "sec", "merge", "--ours", "TOKEN")
	if r := u.run("", "sec", "merge", "--ours", "TOKEN"); !strings.Contains(r.stderr, "several stores") {
		t.Errorf("with two stores left: %+v", r)
	}
	u.must("", "sec", "merge", "--ours", "TOKEN", "--env", "prod")
	u.must("", "sec", "merge", "--theirs", "TOKEN")
	if left := u.run("", "git", "grep", "-l", "TOKEN_THEIRS").stdout; left != "" {
		t.Errorf("both values are still in %s", left)
	}
	if log := u.git("log", "-p"); strings.Contains(log, "ENC[") || !strings.Contains(log, "+OURS: ") {
		t.Errorf("log: %s", log)
	}
}

func TestKilledRemovalIsFinishedOrNeverBegun(t *testing.T) {
	t.Parallel()
	needStrace(t)
	finished := 0
	for at := range 3 {
		u, leaver, stores := newMonorepo(t)
		seen := func() int {
			return strings.Count(u.must("", "sh", "-c", "cat ~/.local/state/sec/recipients/*").stdout, "\n")
		}
		seenBefore := seen()
		u.killAt("/^rename", filepath.Join(u.dir, stores[at]), "recipients", "rm", "--yes", "contractor")
		begun := len(leaver.opens(u, stores)) < len(stores)
		r, open := u.must("", "sec", "ls"), leaver.opens(u, stores)
		if begun {
			finished++
		}
		isDone := len(open) == 0 && strings.Count(r.stderr, "\nTOKEN\n") == len(stores)
		isUntouched := len(open) == len(stores) && r.stderr == ""
		if isDone != begun || isUntouched == begun {
			t.Errorf("killed at %s, they open %v: %s", stores[at], open, r.stderr)
		}
		if begun && seen() != seenBefore-len(stores) {
			t.Errorf("killed at %s, the leaver could come back with no question", stores[at])
		}
		if again := u.must("", "sec", "ls"); again != (result{stdout: "TOKEN\n"}) || len(u.opens(u, stores)) != 3 {
			t.Errorf("killed at %s: %+v", stores[at], again)
		}
		if litter := u.git("ls-files", "--others"); begun && litter != "" {
			t.Errorf("left behind: %s", litter)
		}
	}
	if finished != 2 {
		t.Errorf("%d kills came between two stores, want 2", finished)
	}
}
