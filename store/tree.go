package store

import (
	"strconv"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"
)

// The trees here are sops's: a sops.TreeBranch for a map, a []any for a list, and
// scalars and comments in both. Between decryption and encryption, each scalar
// that belongs under encryption is wrapped in a secret. That is how a write
// knows what must not come out in clear, however the tree was edited or merged.
type secret struct{ scalar any }

// A node is a value or a collection, with the name that it goes by.
type node struct {
	name string // unique in the file, and safe to print
	path string // as the file spells it
	slot *any   // its place in the tree
}

// An outline lists the parts of a tree in the file's order.
type outline struct {
	values      []node
	collections []node
	inline      []*any // comments at the end of a line
	pathBytes   int
}

func outlineOf(roots []any) (*outline, error) {
	o := &outline{values: make([]node, 0, len(roots[0].(sops.TreeBranch)))}
	for i := range roots {
		if err := o.add(&roots[i], "", 0); err != nil {
			return nil, err
		}
	}
	o.nameValues()
	return o, nil
}

func (o *outline) add(slot *any, path string, depth int) error {
	if o.pathBytes += len(path); o.pathBytes > MaxStoreSize || depth > maxDepth || len(o.values) > maxItems {
		return errTooComplex
	}
	prefix := ""
	if depth > 0 && stores.IsComplexValue(*slot) {
		prefix = path + "."
		o.collections = append(o.collections, node{safeName(path), path, slot})
	}
	switch value := (*slot).(type) {
	case nil:
	case sops.TreeBranch:
		for i := range value {
			if key, ok := value[i].Key.(string); ok {
				if err := o.add(&value[i].Value, prefix+key, depth+1); err != nil {
					return err
				}
				continue
			}
			// sops joins the path anew for a comment too.
			o.pathBytes += len(path)
			if value[i].Key.(sops.Comment).Inline {
				o.inline = append(o.inline, &value[i].Key)
			}
		}
	case []any:
		position := 0
		for i := range value {
			if isComment(value[i]) {
				o.pathBytes += len(path)
				continue
			}
			if err := o.add(&value[i], prefix+strconv.Itoa(position), depth+1); err != nil {
				return err
			}
			position++
		}
	default:
		o.values = append(o.values, node{safeName(path), path, slot})
	}
	if o.pathBytes > MaxStoreSize {
		return errTooComplex
	}
	return nil
}

// nameValues tells apart values that would share a name: the second is NAME:2.
// One that the file spells exactly so comes first.
func (o *outline) nameValues() {
	taken := make(map[string]int, len(o.values))
	for _, exact := range []bool{true, false} {
		for i := range o.values {
			n := &o.values[i]
			if (safeName(n.path) == n.path) != exact {
				continue
			}
			taken[n.name]++
			if count := taken[n.name]; count > 1 {
				n.name += ":" + strconv.Itoa(count)
			}
		}
	}
}

// isComment knows a comment in a list too, which sops encrypts into an element.
func isComment(element any) bool {
	if text, ok := element.(string); ok {
		return isCiphertext(text) && strings.HasSuffix(text, ",type:comment]")
	}
	_, ok := element.(sops.Comment)
	return ok
}

// entry describes a value of a decrypted tree.
func (n node) entry() Entry {
	scalar := *n.slot
	wrapped, encrypted := scalar.(secret)
	if encrypted {
		scalar = wrapped.scalar
	}
	text, ok := scalar.(string)
	if !ok {
		text = stores.ValToString(scalar)
	}
	return Entry{Name: n.name, path: n.path, Value: valueOf(text), Clear: !encrypted}
}

// cloneTree copies the collections of a tree, which sops changes in place.
func cloneTree(value any) any {
	switch value := value.(type) {
	case sops.TreeBranch:
		branch := make(sops.TreeBranch, len(value))
		for i, item := range value {
			branch[i] = sops.TreeItem{Key: item.Key, Value: cloneTree(item.Value)}
		}
		return branch
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = cloneTree(element)
		}
		return list
	}
	return value
}
