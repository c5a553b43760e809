package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"
)

// The trees here are sops's: a sops.TreeBranch for a map, a []any for a list, and
// scalars and comments in both. Between decryption and encryption, each scalar
// that belongs under encryption is wrapped in a sealable. That is how a write
// knows what must not come out in clear, however the tree was edited or merged.
type sealable struct{ scalar any }

// A node is a value or a collection, with the name that it goes by.
type node struct {
	name string // unique in the file, and safe to print
	path string // as the file spells it
	slot *any   // its place in the tree
}

// An outline lists the parts of a tree in the file's order.
type outline struct {
	values []node
	others []node // maps, lists and nulls
	inline []*any // comments at the end of a line
	// bindings leads from a value's slot to its binding's, and isBinding has the latter, which are among values.
	bindings  map[*any]*any
	isBinding map[*any]bool

	// For each value and comment, sops runs the file's rule over the whole path,
	// or over every comment that leads up to it. budget is what is left of that work.
	budget      int
	commentRule bool

	dotenv bool
}

// stepCost is the work of compiling a rule, in bytes of text that it could have matched instead.
const stepCost = 50

// leastRuleSize stands for a file that has only a suffix to compare.
const leastRuleSize = 8

func (d *document) outline() (*outline, error) {
	o := &outline{
		values:      make([]node, 0, len(d.roots[0].(sops.TreeBranch))),
		budget:      maxRuleWork / max(leastRuleSize, d.ruleSize),
		commentRule: d.meta.EncryptedCommentRegex+d.meta.UnencryptedCommentRegex != "",
		dotenv:      d.isDotenv(),
	}
	for i := range d.roots {
		if err := o.add(&d.roots[i], "", 0); err != nil {
			return nil, err
		}
	}
	o.nameValues()
	return o, nil
}

// add takes in the tree at slot. Its cost is the work for anything in it, and is 0 only at a root.
func (o *outline) add(slot *any, path string, cost int) error {
	if o.budget -= cost; o.budget < 0 || len(o.values) > maxItems {
		return errTooComplex
	}
	if isScalar(*slot) {
		o.values = append(o.values, node{SafeName(path), path, slot})
		return nil
	}
	if cost > 0 {
		o.others = append(o.others, node{SafeName(path), path, slot})
		path += "."
	}
	comments, position := 0, 0
	visit := func(slot *any, key string) error {
		defer func() { comments = 0 }()
		return o.add(slot, path+key, cost+comments+len(key)+stepCost)
	}
	comment := func(value any) {
		if o.commentRule {
			comments += len(stores.ValToString(value)) + stepCost
		}
		o.budget -= cost + comments
	}
	branch, _ := (*slot).(sops.TreeBranch)
	o.noteBindings(branch)
	for i, item := range branch {
		if key, ok := item.Key.(string); !ok {
			comment(item.Key)
			if isInline(item.Key) {
				o.inline = append(o.inline, &branch[i].Key)
			}
		} else if err := visit(&branch[i].Value, key); err != nil {
			return err
		}
	}
	list, _ := (*slot).([]any)
	for i, element := range list {
		if isComment(element) {
			comment(element)
			continue
		}
		if err := visit(&list[i], strconv.Itoa(position)); err != nil {
			return err
		}
		position++
	}
	if o.budget < 0 {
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
			if (SafeName(n.path) == n.path) != exact {
				continue
			}
			taken[n.name]++
			if count := taken[n.name]; count > 1 {
				n.name += ":" + strconv.Itoa(count)
			}
		}
	}
}

// shown returns the values that are the user's, and not sec's own.
func (o *outline) shown() []node {
	isOwn := func(n node) bool { return o.isBinding[n.slot] || isLabelKey(n.path) }
	if !slices.ContainsFunc(o.values, isOwn) {
		return o.values
	}
	return slices.DeleteFunc(slices.Clone(o.values), isOwn)
}

func isScalar(value any) bool { return value != nil && !stores.IsComplexValue(value) }

// isComment knows a comment in a list too, which sops encrypts into an element.
func isComment(element any) bool {
	if text, ok := element.(string); ok {
		return isCiphertext(text) && strings.HasSuffix(text, ",type:comment]")
	}
	_, ok := element.(sops.Comment)
	return ok
}

func isInline(key any) bool {
	comment, ok := key.(sops.Comment)
	return ok && comment.Inline
}

// entry describes a value of a decrypted tree.
func (o *outline) entry(n node) Entry {
	scalar := *n.slot
	wrapped, encrypted := scalar.(sealable)
	if encrypted {
		scalar = wrapped.scalar
	}
	text, ok := scalar.(string)
	if !ok {
		text = stores.ValToString(scalar)
	}
	if o.dotenv {
		text = withoutLineEnd(text)
	}
	return Entry{Name: n.name, path: n.path, Value: valueOf(text), Clear: !encrypted, Binding: o.bindingOf(n.slot)}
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
