package probes

import (
	"path/filepath"
	"strings"
	"testing"
)

const storeFile = "sec.sops.yaml"

// A team is two users with a clone each, who can both open a store that holds SHARED.
type team struct {
	first, second *user
	shared        string
}

func newTeam(t *testing.T) team {
	t.Helper()
	origin := filepath.Join(t.TempDir(), "origin")
	m := team{newUser(t), newUser(t), canary()}
	m.first.git("init", "--bare", origin)
	m.first.git("clone", origin, ".")
	m.first.initStore()
	m.first.putAndCommit("SHARED", m.shared)
	m.first.git("push")

	// The newcomer is told what to ask for, and that very command lets them in.
	m.second.git("clone", origin, ".")
	welcome := m.second.must("", "sec", "init").stderr
	_, command, _ := strings.Cut(welcome, "run this and push: ")
	if m.second.handsOver("SHARED", m.shared) || command == "" {
		t.Fatalf("before being added: %s", welcome)
	}
	m.first.must("", "sh", "-c", command)
	m.first.commitAll()
	m.first.git("push")
	m.second.git("pull")
	return m
}

func (u *user) git(args ...string) string {
	u.t.Helper()
	return u.must("", append([]string{"git", "-c", "pull.rebase=false"}, args...)...).stdout
}

func (u *user) commitAll() {
	u.t.Helper()
	u.git("add", "-A")
	u.git("commit", "-m", "change")
}

func (u *user) putAndCommit(name, value string) {
	u.t.Helper()
	u.must(value, "sec", "put", name)
	u.commitAll()
}

func (u *user) dropDriver() {
	u.t.Helper()
	u.git("config", "--remove-section", "merge.sec")
}

// pullIntoConflict returns what git and the driver said.
func (u *user) pullIntoConflict() string {
	u.t.Helper()
	r := u.run("", "git", "pull", "--no-rebase")
	if r.status == 0 || !strings.Contains(u.read(storeFile), "\n=======") {
		u.t.Fatalf("no conflict: %s%s", r.stdout, r.stderr)
	}
	return r.stdout + r.stderr
}

// wantStore checks names and values in turn with the real sops, and that there are no others.
func (u *user) wantStore(pairs ...string) {
	u.t.Helper()
	var want strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		want.WriteString(pairs[i] + ": " + pairs[i+1] + "\n")
	}
	got := u.must("", sopsPath(u.t), "decrypt", storeFile).stdout
	if len(linesOnlyIn(got, want.String()))+len(linesOnlyIn(want.String(), got)) > 0 {
		u.t.Errorf("the store holds\n%swant\n%s", got, &want)
	}
}

// addOutsider adds a third user's key to the store, and commits.
func (u *user) addOutsider() (outsider *user, public string) {
	u.t.Helper()
	outsider = newUser(u.t)
	public = outsider.initStore("--user")
	u.must("", "sec", "recipients", "add", public)
	u.commitAll()
	return outsider, public
}

// canOpen reports whether the real sops opens owner's store with u's keys.
func (u *user) canOpen(owner *user) bool {
	u.t.Helper()
	return u.run("", sopsPath(u.t), "decrypt", filepath.Join(owner.dir, storeFile)).status == 0
}

func TestBranchesMerge(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"driver", "driver, rotated", "driver, rebase", "no driver", "no driver, rotated"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, ours, theirs, rotated := newTeam(t), canary(), canary(), strings.HasSuffix(name, "rotated")
			m.first.putAndCommit("DROPPED", canary())
			outsider, public := m.first.addOutsider()
			m.first.git("push")
			m.second.git("pull")

			m.first.must("", "sec", "rm", "DROPPED")
			if rotated {
				m.first.must("", "sec", "recipients", "rm", public)
			}
			m.first.putAndCommit("THEIRS", theirs)
			m.first.git("push")
			m.second.putAndCommit("OURS", ours)

			switch {
			case strings.HasSuffix(name, "rebase"):
				m.second.git("pull", "--rebase")
			case strings.HasPrefix(name, "driver"):
				m.second.git("pull")
			default:
				m.second.dropDriver()
				m.second.pullIntoConflict()
				if got := m.second.must(ours+" "+theirs+" "+m.shared, "sec",
					"mask").stdout; got != "«OURS» «THEIRS» «SHARED»" {
					t.Errorf("during the conflict: %s", got)
				}
				m.second.must("", "sec", "merge")
				m.second.git("commit", "--no-edit")
			}
			m.second.wantStore("SHARED", m.shared, "OURS", ours, "THEIRS", theirs)
			if outsider.canOpen(m.second) == rotated || !m.first.canOpen(m.second) {
				t.Error("the wrong people can open the merge")
			}
			if litter := m.second.git("status", "--short", "--ignored"); litter != "" {
				t.Errorf("left behind: %s", litter)
			}
		})
	}
}

func TestTrueConflict(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"driver", "no driver", "markers committed"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, ours, theirs := newTeam(t), canary(), canary()
			u := m.second
			m.first.putAndCommit("TOKEN", theirs)
			m.first.git("push")
			u.putAndCommit("TOKEN", ours)
			if name != "driver" {
				u.dropDriver()
			}
			shown := u.pullIntoConflict()
			if name == "driver" && !strings.Contains(shown, "both sides changed TOKEN") {
				t.Errorf("the conflict is not named: %s", shown)
			}
			if name == "markers committed" {
				u.commitAll()
			}
			if got := u.must(ours+" "+theirs, "sec", "mask").stdout; got != "«TOKEN» «TOKEN»" {
				t.Errorf("during the conflict: %s", got)
			}
			if !u.handsOver("SHARED", m.shared) || u.handsOver("TOKEN", ours) || u.handsOver("TOKEN", theirs) {
				t.Error("only the undisputed name should be handed over")
			}
			if r := u.run("more", "sec", "put", "MORE"); !strings.Contains(r.stderr, "sec merge") {
				t.Errorf("put: %s", r.stderr)
			}
			shown += u.read(storeFile) + u.git("diff")

			r := u.must("", "sec", "merge")
			u.wantStore("SHARED", m.shared, "TOKEN", ours, "TOKEN_THEIRS", theirs)
			u.must("", "sec", "merge", "--theirs", "TOKEN")
			u.wantStore("SHARED", m.shared, "TOKEN", theirs)
			if unstaged := u.git("diff", "--name-only"); unstaged != "" {
				t.Errorf("the choice is not staged: %s", unstaged)
			}
			if shown += r.stdout + r.stderr; !strings.Contains(r.stderr, "TOKEN") || strings.Contains(shown, ours) ||
				strings.Contains(shown, theirs) {
				t.Errorf("shown: %s", shown)
			}
		})
	}
}

func TestMergeKeepsAValuePutSinceGitStopped(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.first.putAndCommit("THEIRS", "theirs")
	m.first.git("push")
	m.second.putAndCommit("OURS", "ours")
	m.second.dropDriver()
	m.second.pullIntoConflict()
	m.second.git("checkout", "--ours", storeFile)
	m.second.must("late", "sec", "put", "LATE")
	m.second.must("", "sec", "merge")
	m.second.wantStore("SHARED", m.shared, "OURS", "ours", "THEIRS", "theirs", "LATE", "late")
}

func TestMergeAsksBeforeItSharesARotatedKey(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	leaver, public := m.first.addOutsider()
	m.first.git("push")
	m.second.git("pull")
	joiner, joinerPublic := m.second.addOutsider()
	m.second.git("push")
	m.first.must("", "sec", "recipients", "rm", public)
	m.first.commitAll()

	if shown := m.first.pullIntoConflict(); !strings.Contains(shown, joinerPublic) {
		t.Errorf("the new recipient is not named: %s", shown)
	}
	if m.first.run("", "sec", "merge").status == 0 {
		t.Error("merged unconfirmed")
	}
	m.first.must("y\n", "sec", "merge")
	if !joiner.canOpen(m.first) || leaver.canOpen(m.first) {
		t.Error("the wrong people can open the merge")
	}
}

func TestMergeOfTwoAdditionsLetsBothIn(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	one, _ := m.first.addOutsider()
	two, _ := m.second.addOutsider()
	m.first.git("push")
	m.second.git("pull")
	if !one.canOpen(m.second) || !two.canOpen(m.second) {
		t.Error("a recipient was lost")
	}
}

func TestMergeOfTwoRemovalsShutsBothOut(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	one, onePublic := m.first.addOutsider()
	two, twoPublic := m.first.addOutsider()
	m.first.git("push")
	m.second.git("pull")
	m.first.must("", "sec", "recipients", "rm", onePublic)
	m.first.commitAll()
	m.first.git("push")
	m.second.must("", "sec", "recipients", "rm", twoPublic, "--yes")
	m.second.commitAll()
	ourLine, _, _ := strings.Cut(m.second.read(storeFile), "\n")
	theirLine, _, _ := strings.Cut(m.first.read(storeFile), "\n")
	m.second.git("pull")
	if merged := m.second.read(storeFile); strings.Contains(merged, ourLine) || strings.Contains(merged, theirLine) {
		t.Error("the merge kept a data key that one of them holds")
	}
	if one.canOpen(m.second) || two.canOpen(m.second) || !m.first.canOpen(m.second) {
		t.Error("the wrong people can open the merge")
	}
}

func TestRemovingARecipient(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	u, public := m.first, m.second.initStore()
	old := u.read(storeFile)
	if r := u.must("", "sec", "recipients", "rm", public); r.stdout != "SHARED\n" ||
		!strings.Contains(r.stderr, "(you)") {
		t.Errorf("got %+v", r)
	}
	if r := u.run("", "sec", "recipients", "rm", u.initStore()); r.status == 0 ||
		!strings.Contains(r.stderr, "last key") {
		t.Errorf("got %+v", r)
	}

	// Their old wrapped key, from history, must not open later values.
	splice := func(current string) int {
		_, oldKeys, _ := strings.Cut(old, "sops:\n")
		oldKeys, _, _ = strings.Cut(oldKeys, "    lastmodified")
		values, _, _ := strings.Cut(current, "sops:\n")
		m.second.write(storeFile, values+"sops:\n"+oldKeys+current[strings.Index(current, "    lastmodified"):])
		return m.second.run("", sopsPath(t), "decrypt", storeFile).status
	}
	if splice(old) != 0 || splice(u.read(storeFile)) == 0 {
		t.Error("the old data key should open the old values only")
	}
}

func TestRotationAsksAboutAHandWrittenRecipient(t *testing.T) {
	t.Parallel()
	m, stranger := newTeam(t), newUser(t)
	u, public := m.first, stranger.initStore("--user")
	u.write(storeFile, strings.Replace(u.read(storeFile), "    age:\n",
		"    age:\n        - enc: x\n          recipient: "+public+"\n", 1))
	u.must(canary(), "sec", "put", "LATER")
	before := u.read(storeFile)
	r := u.run("", "sec", "recipients", "rm", m.second.initStore())
	if r.status == 0 || !strings.Contains(r.stderr, public+"  (new to this machine)") || u.read(storeFile) != before {
		t.Errorf("got %+v", r)
	}
	u.must("y\n", "sec", "recipients", "rm", m.second.initStore())
	if !stranger.canOpen(u) {
		t.Error("a confirmed recipient should have the new key")
	}
}

func TestSSHRecipientAndCI(t *testing.T) {
	t.Parallel()
	needProgram(t, "ssh-keygen")
	owner, secret := newUser(t), canary()
	owner.initStore()
	owner.must(secret, "sec", "put", "TOKEN")
	path := filepath.Join(owner.dir, storeFile)
	for _, kind := range []string{"ed25519", "rsa"} {
		u := newUser(t)
		key := filepath.Join(filepath.Dir(u.write("../.ssh/config", "")), "id_"+kind)
		u.must("", "ssh-keygen", "-t", kind, "-b", "2048", "-N", "", "-C", "a laptop", "-f", key)
		if r := owner.run("", "sec", "recipients", "add", key); !strings.Contains(r.stderr, "private key") {
			t.Errorf("adding a private key: %s", r.stderr)
		}
		owner.must("", "sec", "recipients", "add", key+".pub")
		if !u.canOpen(owner) || u.must(secret, "sec", "mask", "--store", path).stdout != "«TOKEN»" {
			t.Errorf("%s: no access", kind)
		}
		// Unquoted, as people paste it.
		owner.must("",
			append([]string{"sec", "recipients", "rm"}, strings.Fields(u.read("../.ssh/id_"+kind+".pub"))...)...)
		if u.canOpen(owner) {
			t.Errorf("%s: still has access", kind)
		}
	}

	// A CI job has one variable, and leaves neither the key nor a value in its home.
	maker, job := newUser(t), newUser(t)
	owner.must("", "sec", "recipients", "add", maker.initStore())
	job.write(storeFile, owner.read(storeFile))
	job.env = append(job.env, "SOPS_AGE_KEY="+maker.ageKeyFile())
	r := job.must("", "sec", "run", "-s", "TOKEN", "--", "sh", "-c", `echo "$TOKEN,$SOPS_AGE_KEY"`)
	copies := job.run("", "grep", "-rl", "-e", secret, "-e", "AGE-SECRET-KEY", job.home).stdout
	if r.stdout != "«TOKEN»,\n" || copies != "" {
		t.Errorf("got %q, and left %s", r.stdout, copies)
	}
}

func TestHistoryShowsNamesAndRevertRestores(t *testing.T) {
	t.Parallel()
	m, gone := newTeam(t), canary()
	u := m.first
	changed := func() string {
		var names []string
		for line := range strings.Lines(u.git("show", "--format=")) {
			if name, _, ok := strings.Cut(line, ":"); ok && (line[0] == '+' || line[0] == '-') {
				names = append(names, name)
			}
		}
		return strings.Join(names, ", ")
	}
	u.putAndCommit("GONE", gone)
	u.must("", "sec", "rm", "GONE")
	u.commitAll()
	if got := changed(); got != "-GONE" {
		t.Errorf("a removal shows as %q", got)
	}
	u.must("", "sec", "recipients", "rm", m.second.initStore())
	u.commitAll()
	if got := changed(); got != "-sops data key, +sops data key, -sops recipient" {
		t.Errorf("a rotation shows as %q", got)
	}
	u.git("revert", "--no-edit", "HEAD^")
	u.wantStore("SHARED", m.shared, "GONE", gone)
	if m.second.canOpen(u) {
		t.Error("the revert undid the later rotation")
	}

	keyless := newUser(t)
	keyless.git("clone", u.dir, ".")
	keyless.initStore()
	for _, log := range []string{u.git("log", "-p"), keyless.git("log", "-p")} {
		if !strings.Contains(log, "\n+GONE: ") || strings.Contains(log, gone) || strings.Contains(log, "ENC[") {
			t.Errorf("log: %s", log)
		}
	}
}
