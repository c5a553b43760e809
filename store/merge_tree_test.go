package store

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
)

func TestBaseThatHoldsAConflict(t *testing.T) {
	path := newStore(t, FileName, "SAME", "1", "GONE", "1")
	start := fileText(t, path)
	version := func(remove string, pairs ...string) string {
		must(t, os.WriteFile(path, []byte(start), 0o600))
		must(t, put(path, pairs...))
		if remove != "" {
			must(t, Update(path, LocalKeys(), func(d *Draft) error { return d.Remove(remove) }))
		}
		return fileText(t, path)
	}
	base := joinConflict(version("", "A", "1"), version("", "A", "2", "B", "1"))
	for _, c := range []struct{ name, base, ours, theirs, disputed string }{
		{"settled alike", base, version("", "A", "2"), version("GONE", "A", "2", "SAME", "2"), ""},
		{"settled differently", base, version("", "A", "1"), version("", "A", "2"), "A"},
		{"kept on one side", base, version("", "A", "1"), version("", "A", "1", "B", "1"), "B"},
		{"unreadable", joinConflict(base, start), start, version("GONE"), "GONE"},
	} {
		merged, err := mergeTexts(path, versions{c.base, c.ours, c.theirs}, LocalKeys())
		if c.disputed == "" && (err != nil || strings.Contains(merged, "GONE")) {
			t.Errorf("%s: the removal did not hold: %v", c.name, err)
		}
		if c.disputed != "" && !strings.Contains(fmt.Sprint(err), "changed "+c.disputed+" in") {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestTreeMerge(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want, disputed string }{
		{"nested", "db: {a: 1, b: 1}", "db: {a: 2, b: 1}", "db: {a: 1, c: 3}", "db: {a: 2, c: 3}", ""},
		{"nested dispute", "db: {a: 1}", "db: {a: 2}", "db: {a: 3}", "db: {a: 2, a_THEIRS: 3}", "db.a"},
		{"list by position", "l: [1, 1]", "l: [2, 1]", "l: [1, 3]", "l: [2, 3]", ""},
		{"map in a list", "l: [{a: 1}]", "l: [{a: 2}]", "l: [{a: 3}]", "l: [{a: 2, a_THEIRS: 3}]", "l.0.a"},
		{"list that grew", "l: [1]", "l: [1, 2]", "l: [3]", "l: [1, 2]\nl_THEIRS: [3]", "l"},
		{"map removed and changed", "db: {a: 1}\nb: 1", "b: 1", "db: {a: 2}\nb: 1", "b: 1\ndb: {a: 2}", "db"},
		{"name beside is taken", "a: 1\na_THEIRS: 0", "a: 2\na_THEIRS: 0", "a: 3\na_THEIRS: 0",
			"a: 2\na_THEIRS_THEIRS: 3\na_THEIRS: 0", "a"},
		{"comments", "# old\na: 1", "# ours\na: 1", "# theirs\na: 2\n# new\nb: 1",
			"# ours\n# theirs\na: 2\n# new\nb: 1", ""},
	} {
		tree := func(text string) sops.TreeBranch {
			branches, err := parseYAML(text, 0)
			must(t, err)
			return branches[0]
		}
		m := treeMerge{choose: func(string) Side { return Both }}
		got := m.mergeMaps(tree(c.base), tree(c.ours), tree(c.theirs), "")
		if disputed := strings.Join(disputedNames(m.disputes), " "); !got.Equals(tree(c.want)) ||
			disputed != c.disputed {
			t.Errorf("%s: got %v, with %q in dispute", c.name, got, disputed)
		}
	}
}
