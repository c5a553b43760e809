package probes

import (
	"regexp"
	"strings"
	"testing"
)

// Each mishap takes the conflict out of git's index, and leaves a file that cannot be merged from its own text.
func TestMergeAfterAMishap(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"markers staged", "markers committed", "settled by hand"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, ours, theirs := newTeam(t), canary(), canary()
			u := m.second
			outsider, public := m.first.addOutsider()
			m.first.git("push")
			u.git("pull")
			m.first.must("", "sec", "rm", "SHARED")
			m.first.must("", "sec", "recipients", "rm", public)
			m.first.putAndCommit("THEIRS", theirs)
			m.first.git("push")
			u.putAndCommit("OURS", ours)
			u.dropDriver()
			u.pullIntoConflict()
			if name == "settled by hand" {
				u.write(storeFile, regexp.MustCompile(`(?m)^[<=>]{7}.*\n`).ReplaceAllString(u.read(storeFile), ""))
			}
			u.git("add", "-A")
			if name == "markers committed" {
				u.commitAll()
			}
			if r := u.run(ours+" "+theirs, "sec", "mask"); name != "settled by hand" && r.stdout != "«OURS» «THEIRS»" {
				t.Errorf("during the conflict: %+v", r)
			}

			// A file with a line from elsewhere, or cut short, may be newer than git's versions.
			text := u.read(storeFile)
			for _, other := range []string{"OTHER: value\n" + text, ""} {
				if u.write(storeFile, other); u.run("", "sec", "merge").status == 0 {
					t.Error("merged versions that do not account for the file")
				}
			}
			u.write(storeFile, text)

			u.must("", "sec", "merge")
			u.wantStore("OURS", ours, "THEIRS", theirs)
			if outsider.canOpen(u) {
				t.Error("the removed recipient can open the merge")
			}
		})
	}
}

func TestRemovedUserKeepsTheirSideMaskedInAConflict(t *testing.T) {
	t.Parallel()
	m, ours := newTeam(t), canary()
	m.first.must("", "sec", "recipients", "rm", m.second.initStore())
	m.first.commitAll()
	m.first.git("push")
	m.second.putAndCommit("OURS", ours)
	m.second.dropDriver()
	m.second.pullIntoConflict()
	if got := m.second.must(ours+" "+m.shared, "sec", "mask").stdout; got != "«OURS» «SHARED»" {
		t.Errorf("got %s", got)
	}
}

func TestOwnAdditionMergesWithOwnRotation(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	u := m.first
	u.git("checkout", "-b", "welcome")
	joiner, _ := u.addOutsider()
	u.git("checkout", "-")
	u.must("", "sec", "recipients", "rm", m.second.initStore())
	u.commitAll()
	u.git("merge", "--no-edit", "welcome")
	if !joiner.canOpen(u) || m.second.canOpen(u) {
		t.Error("the wrong people can open the merge")
	}
}

func TestRemovedRecipientIsNewAgain(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	u, leaver := m.first, m.second.initStore()
	_, other := u.addOutsider()
	u.must("", "sec", "recipients", "rm", leaver)
	u.write(storeFile, strings.Replace(u.read(storeFile), "    age:\n",
		"    age:\n        - enc: x\n          recipient: "+leaver+"\n", 1))
	if r := u.run("", "sec", "recipients", "rm", other); r.status == 0 ||
		!strings.Contains(r.stderr, leaver+"  (new to this machine)") {
		t.Errorf("got %+v", r)
	}
}

// crissCross leaves main and topic with two merge bases. Since those, topic has rolled A back and removed N.
func crissCross(t *testing.T) *user {
	u := newUser(t)
	u.git("init")
	u.initStore()
	u.putAndCommit("A", "one")
	u.git("checkout", "-b", "topic")
	u.putAndCommit("A", "two")
	u.putAndCommit("N", "new")
	u.git("checkout", "main")
	u.putAndCommit("B", "bee")
	u.git("branch", "before")
	u.git("merge", "topic")
	u.git("checkout", "topic")
	u.git("merge", "before")
	u.must("", "sec", "rm", "N")
	u.putAndCommit("A", "one")
	u.git("checkout", "main")
	u.putAndCommit("D", "dee")
	return u
}

func TestCrissCrossMergeKeepsARemovalAndARollback(t *testing.T) {
	t.Parallel()
	const setting = "merge.sec.recursive"
	for _, name := range []string{"new clone", "old clone", "old clone, conflict", "old clone, init",
		"old clone, put"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := crissCross(t)
			if name != "new clone" {
				u.git("config", setting, "binary") // as the first release did
			}
			switch name {
			case "old clone, init":
				u.initStore()
			case "old clone, put":
				u.putAndCommit("D", "other")
				u.putAndCommit("D", "dee")
			case "old clone, conflict":
				u.git("config", "merge.sec.driver", "false")
			}
			if name == "old clone, conflict" {
				u.run("", "git", "merge", "topic")
				u.must("", "sec", "merge")
			} else {
				u.git("merge", "topic")
			}
			u.wantStore("A", "one", "B", "bee", "D", "dee")
			if name != "old clone" && u.run("", "git", "config", setting).stdout != "" {
				t.Error("the setting is still there")
			}
		})
	}
}

// Where one side is byte for byte the bases' own ancestor, git in an old clone takes the other and calls no driver.
func TestAnyUseOfSecMendsAnOldClone(t *testing.T) {
	t.Parallel()
	const sessionStart = `echo '{"hook_event_name":"SessionStart","session_id":"s","cwd":"'$PWD'"}' | sec hooks run`
	for _, use := range []string{"control=", "sec ls", "sec run -- true", "git log -p", sessionStart} {
		u := crissCross(t)
		u.git("checkout", "topic")
		u.git("checkout", "before^", "--", storeFile)
		u.commitAll()
		u.git("checkout", "main")
		u.git("config", "merge.sec.recursive", "binary")
		u.must("", "sh", "-c", use)
		u.git("merge", "topic")
		if use != "control=" {
			u.wantStore("A", "one", "D", "dee")
		} else if u.sopsValue(storeFile, "A") != "two" {
			t.Error("the control merges rightly")
		}
	}
}
