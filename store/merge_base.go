package store

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
)

// Two branches that have merged each other have several merge bases. Git first merges those, through the
// driver too, and the result is the base of the real merge. So a base may hold a conflict of its own.

// unknown stands in a base for what cannot be told. It equals no value, so sides that differ there are in dispute.
type unknown struct{}

// An ancestor is what is known of the base of a merge.
type ancestor struct {
	// document is nil if there is no base, or it is unreadable. What this user cannot decrypt stays
	// ciphertext, which equals no value either.
	*document
	dataKeys   [][]byte
	unreadable bool
}

func (m *merger) readBase(text string) (base ancestor) {
	if text == "" {
		return base
	}
	sides, err := sidesOf(text)
	if err != nil {
		return ancestor{unreadable: true}
	}
	for _, side := range sides {
		d, key := m.openBase(side)
		if d == nil {
			return ancestor{unreadable: true}
		}
		base.dataKeys = append(base.dataKeys, key)
		if base.document == nil {
			base.document = d
		} else if base.unreadable = !base.combine(d); base.unreadable {
			base.document = nil
		}
	}
	return base
}

// openBase decrypts one version if it can, and then returns its data key too.
func (m *merger) openBase(text string) (*document, []byte) {
	// It may be from before this user was added, and still under a side's data key.
	for _, c := range []*valueCipher{m.ours.cipher, m.theirs.cipher} {
		d, err := parseDocument(text)
		if err != nil {
			return nil, nil
		}
		if _, err := d.decrypt(c.fresh()); err == nil {
			return d, c.key
		}
	}
	if p, err := open(m.path, text, m.keys); err == nil {
		return p.document, p.cipher.key
	}
	d, _ := parseDocument(text)
	return d, nil
}

// combine takes in the other side of a conflict, and reports whether it could. A recipient of
// either counts as the base's, so that one whom a side of the merge lacks is taken as removed.
func (a ancestor) combine(other *document) bool {
	if len(a.roots) != len(other.roots) {
		return false
	}
	for i := range a.roots {
		a.roots[i] = agreed(a.roots[i], other.roots[i])
	}
	if !sameRecipients(a.document, other) {
		a.meta.KeyGroups = []sops.KeyGroup{append(a.recipients(), slices.DeleteFunc(other.recipients(), a.lists)...)}
	}
	return true
}

// agreed returns what two trees agree on, with unknown wherever they differ.
func agreed(a, b any) any {
	if reflect.DeepEqual(a, b) {
		return a
	}
	first, isMap := a.(sops.TreeBranch)
	second, bothAreMaps := b.(sops.TreeBranch)
	if !isMap || !bothAreMaps {
		return unknown{}
	}
	order, inFirst := fieldsOf(first)
	more, inSecond := fieldsOf(second)
	var branch sops.TreeBranch
	for _, key := range inFirst.join(order, more) {
		branch = append(branch, sops.TreeItem{Key: key.key, Value: agreed(inFirst.value(key), inSecond.value(key))})
	}
	return branch
}

// tree returns the base's roots, or what stands for them in a merge of count documents.
func (a ancestor) tree(count int) []any {
	switch {
	case a.unreadable:
		return slices.Repeat([]any{unknown{}}, count)
	case a.document == nil:
		return slices.Repeat([]any{sops.TreeBranch{}}, count)
	}
	return a.roots
}

func (a ancestor) hadDataKey(key []byte) bool {
	return slices.ContainsFunc(a.dataKeys, func(old []byte) bool { return bytes.Equal(old, key) })
}

// mendBase is for a clone that has staleSetting. Git does not merge several bases there, but takes
// their own ancestor, against which a removal or a rollback looks like no change at all.
func (t tracked) mendBase(given string, keys *Keys) string {
	theirs := t.mergeHead()
	if theirs == "" {
		return given
	}
	bases := t.mergeBases("HEAD", theirs)
	if len(bases) < 2 {
		return given
	}
	text := t.mergeCommits(bases, keys)
	if text == "" && given != "" {
		return "the store had another name in the bases" // which reads as unknown
	}
	return text
}

// mergeHead returns the commit that git is merging, or "". While a driver runs, only a variable's name has it.
func (t tracked) mergeHead() string {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if commit, ok := strings.CutPrefix(name, "GITHEAD_"); ok {
			return commit
		}
	}
	commit, _ := t.git("rev-parse", "--quiet", "--verify", "MERGE_HEAD")
	return strings.TrimSpace(commit)
}

// mergeBases returns the best common ancestors of a commit and a merge of the others.
func (t tracked) mergeBases(commit string, others ...string) []string {
	list, _ := t.git(append([]string{"merge-base", "--all", commit}, others...)...)
	return strings.Fields(list)
}

// mergeCommits merges the store's versions in commits, one after another, as git would.
func (t tracked) mergeCommits(commits []string, keys *Keys) string {
	if len(commits) == 0 {
		return ""
	}
	text := t.blob(commits[0] + ":" + t.name)
	for i, commit := range commits[1:] {
		base := t.mergeCommits(t.mergeBases(commit, commits[:i+1]...), keys)
		switch theirs := t.blob(commit + ":" + t.name); {
		case text == base:
			text = theirs
		case theirs != base && theirs != text:
			text, _ = mergeTexts(t.path(), versions{base, text, theirs}, keys) // a conflict stays in the text
		}
	}
	return text
}
