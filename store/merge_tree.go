package store

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/getsops/sops/v3"
)

// A Side is whose value stands when both sides of a merge changed a name.
type Side int

// Both keeps our value under the name, and theirs under a new one beside it.
const (
	Both Side = iota
	Ours
	Theirs
)

// TheirsSuffix ends the name under which Both keeps their value.
const TheirsSuffix = "_THEIRS"

// A Dispute is a name that the two sides changed in different ways.
type Dispute struct {
	Name string
	Kept Side
	// Beside is where their value went, if both were kept. It is empty if one side
	// had removed the name: then the other's value stands.
	Beside string
}

// A treeMerge is a three-way merge of decrypted trees. An absent value is removed{}.
type treeMerge struct {
	choose   func(name string) Side
	disputes []Dispute
}

// merge returns the merged value, or false if that takes a choice at this very place.
func (m *treeMerge) merge(base, ours, theirs any, prefix string) (any, bool) {
	switch {
	case reflect.DeepEqual(ours, theirs), reflect.DeepEqual(base, theirs):
		return ours, true
	case reflect.DeepEqual(base, ours):
		return theirs, true
	}
	switch ours := ours.(type) {
	case sops.TreeBranch:
		if theirs, ok := theirs.(sops.TreeBranch); ok {
			return m.mergeMaps(base, ours, theirs, prefix), true
		}
	case []any:
		base, _ := base.([]any)
		theirs, _ := theirs.([]any)
		return m.mergeLists(base, ours, theirs, func(i int) string { return prefix + strconv.Itoa(i) + "." })
	}
	return mergePairs(base, ours, theirs)
}

// mergeLists goes by position, which means something only if no side changed the length.
func (m *treeMerge) mergeLists(base, ours, theirs []any, prefix func(int) string) (any, bool) {
	if len(base) != len(ours) || len(base) != len(theirs) {
		return nil, false
	}
	list, before, position := make([]any, len(base)), len(m.disputes), 0
	for i := range list {
		var ok bool
		if list[i], ok = m.merge(base[i], ours[i], theirs[i], prefix(position)); !ok {
			m.disputes = m.disputes[:before]
			return nil, false
		}
		if !isComment(list[i]) {
			position++
		}
	}
	return list, true
}

// A fieldKey tells apart keys that a map repeats. The zero one is for the comments after the last key.
type fieldKey struct {
	key        string
	occurrence int
}

// A field is a map's value with the comments before it.
type field struct {
	comments sops.TreeBranch
	value    any
}

type fields map[fieldKey]field

func fieldsOf(branch sops.TreeBranch) (order []fieldKey, found fields) {
	found = make(fields, len(branch))
	occurrences := make(map[string]int, len(branch))
	var comments sops.TreeBranch
	for _, item := range branch {
		key, ok := item.Key.(string)
		if !ok {
			comments = append(comments, item)
			continue
		}
		occurrences[key]++
		order = append(order, fieldKey{key, occurrences[key]})
		found[order[len(order)-1]], comments = field{comments, item.Value}, nil
	}
	found[fieldKey{}] = field{comments: comments}
	return order, found
}

func (f fields) value(key fieldKey) any {
	if found, ok := f[key]; ok {
		return found.value
	}
	return removed{}
}

// join adds to order, which is that of f, those of more that f lacks.
func (f fields) join(order, more []fieldKey) []fieldKey {
	return append(order, slices.DeleteFunc(more, func(key fieldKey) bool { return f.value(key) != removed{} })...)
}

func (m *treeMerge) mergeMaps(baseTree any, ourMap, theirMap sops.TreeBranch, prefix string) sops.TreeBranch {
	baseMap, _ := baseTree.(sops.TreeBranch)
	_, base := fieldsOf(paired(baseMap))
	order, ours := fieldsOf(paired(ourMap))
	theirOrder, theirs := fieldsOf(paired(theirMap))
	order = ours.join(order, theirOrder)
	if baseTree == (unknown{}) {
		for _, key := range order {
			base[key] = field{value: unknown{}}
		}
	}
	comments := func(key fieldKey) sops.TreeBranch {
		return mergeComments(base[key].comments, ours[key].comments, theirs[key].comments)
	}
	branch := make(sops.TreeBranch, 0, len(order))
	for _, key := range order {
		value, ok := m.merge(base.value(key), ours.value(key), theirs.value(key), prefix+key.key+".")
		items := sops.TreeBranch{{Key: key.key, Value: value}}
		if !ok {
			items = m.settle(prefix, key, ours, theirs)
		}
		if items[0].Value != (removed{}) {
			branch = append(append(branch, comments(key)...), items...)
		}
	}
	return append(unpaired(branch), comments(fieldKey{})...)
}

// settle returns the one or two items that a disputed key becomes.
func (m *treeMerge) settle(prefix string, key fieldKey, ours, theirs fields) sops.TreeBranch {
	if isLabelKey(key.key) {
		// Two names for one recipient are not worth stopping for.
		if ours.value(key) == (removed{}) {
			ours = theirs
		}
		return sops.TreeBranch{{Key: key.key, Value: ours.value(key)}}
	}
	dispute := Dispute{Name: SafeName(prefix + key.key)}
	dispute.Kept = m.choose(dispute.Name)
	items := sops.TreeBranch{{Key: key.key, Value: ours.value(key)}}
	switch {
	case dispute.Kept == Theirs, dispute.Kept == Both && ours.value(key) == removed{}:
		items[0].Value = theirs.value(key)
	case dispute.Kept == Both && theirs.value(key) != removed{}:
		beside := fieldKey{key.key + TheirsSuffix, 1}
		for ours.value(beside) != (removed{}) || theirs.value(beside) != (removed{}) {
			beside.key += TheirsSuffix
		}
		items = append(items, sops.TreeItem{Key: beside.key, Value: theirs.value(key)})
		dispute.Beside = SafeName(prefix + beside.key)
	}
	m.disputes = append(m.disputes, dispute)
	return items
}

// mergeComments never disputes: where both sides wrote, both stay.
func mergeComments(base, ours, theirs sops.TreeBranch) sops.TreeBranch {
	if slices.Equal(base, ours) {
		return theirs
	}
	known := make(map[any]bool)
	for _, comment := range slices.Concat(base, ours) {
		known[comment.Key] = true
	}
	added := slices.DeleteFunc(slices.Clone(theirs), func(comment sops.TreeItem) bool { return known[comment.Key] })
	return slices.Concat(ours, added)
}
