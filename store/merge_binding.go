package store

import (
	"reflect"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
)

// A pair is a value with its binding's entry. A merge treats the two as one, so that
// a value from one side of a dispute never gets the hosts of the other side's.
type pair struct{ value, binding any }

func pairOf(value any) pair {
	if p, ok := value.(pair); ok {
		return p
	}
	return pair{value, removed{}}
}

// orValue returns the bare value if there is no binding.
func (p pair) orValue() any {
	if p.binding == (removed{}) {
		return p.value
	}
	return p
}

// paired returns a map with each binding folded into its value. One that has no value is dropped.
func paired(branch sops.TreeBranch) sops.TreeBranch {
	bindings := map[any]any{}
	branch = slices.DeleteFunc(slices.Clone(branch), func(item sops.TreeItem) bool {
		text, _ := item.Key.(string)
		key, isBinding := strings.CutPrefix(text, bindingPrefix)
		if isBinding = isBinding && isScalar(item.Value); isBinding {
			bindings[key] = item.Value
		}
		return isBinding
	})
	for i, item := range branch {
		if binding, ok := bindings[item.Key]; ok && isScalar(item.Value) {
			branch[i].Value = pair{item.Value, binding}
			delete(bindings, item.Key)
		}
	}
	return branch
}

// unpaired undoes paired.
func unpaired(branch sops.TreeBranch) sops.TreeBranch {
	var bindings sops.TreeBranch
	for i, item := range branch {
		if p, ok := item.Value.(pair); ok {
			branch[i].Value = p.value
			bindings = append(bindings, sops.TreeItem{Key: bindingPrefix + item.Key.(string), Value: p.binding})
		}
	}
	return append(branch, bindings...)
}

// mergePairs merges two sides that differ from the base and from each other. It
// reports false for a dispute, which is also what two different lists of hosts are.
func mergePairs(baseValue, ourValue, theirValue any) (any, bool) {
	base, ours, theirs := pairOf(baseValue), pairOf(ourValue), pairOf(theirValue)
	isValue := func(p pair) bool { return p.value != (removed{}) && isScalar(p.value) }
	if !isValue(ours) || !isValue(theirs) {
		return nil, false
	}
	same := reflect.DeepEqual
	ourBinding, theirBinding := bindingIn(ours.binding), bindingIn(theirs.binding)
	sameHosts := slices.Equal(ourBinding.Hosts, theirBinding.Hosts)
	later := ours.binding
	if theirBinding.Decided > ourBinding.Decided {
		later = theirs.binding
	}
	var merged pair
	switch {
	case same(ours.value, theirs.value), same(base.value, theirs.value):
		merged.value = ours.value
	case same(base.value, ours.value):
		merged.value = theirs.value
	default:
		return nil, false
	}
	switch {
	case sameHosts:
		merged.binding = later
	case same(base.binding, theirs.binding):
		merged.binding = ours.binding
	case same(base.binding, ours.binding):
		merged.binding = theirs.binding
	default:
		return nil, false
	}
	return merged.orValue(), true
}
