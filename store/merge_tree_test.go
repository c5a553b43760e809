package store

import (
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
)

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
