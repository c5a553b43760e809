package store

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/getsops/sops/v3"
	"go.yaml.in/yaml/v3"
)

// yamlFormat follows sops in how comments enter the tree: each is an item of its
// own, and one at the end of a line comes before that line's value.
type yamlFormat struct{ indent int }

func (yamlFormat) parse(text string) (sops.TreeBranches, error) {
	flat, rest := parseFlatYAML(text)
	branches, err := parseLongYAML(rest, len(flat))
	if err == nil && len(flat) > 0 {
		branches[0] = append(flat, branches[0]...)
	}
	return branches, err
}

// parseYAML parses text, which had linesBefore lines before it in the file.
func parseYAML(text string, linesBefore int) (branches sops.TreeBranches, err error) {
	// The parser takes some 200 bytes a node, and each node needs one of these.
	separators := 0
	for _, separator := range []string{"\n", "\r", ",", ": ", ":\t", "[", "{", "- ", "? "} {
		separators += strings.Count(text, separator)
	}
	if separators > 2*maxItems {
		return nil, errTooComplex
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return branches, nil
		} else if err != nil {
			var line int
			if _, err := fmt.Sscanf(err.Error(), "yaml: line %d:", &line); err != nil {
				return nil, errors.New("it is not valid YAML")
			}
			return nil, fmt.Errorf("it is not valid YAML near line %d", linesBefore+line)
		}
		root := doc.Content[0]
		if root.Kind != yaml.MappingNode && root.ShortTag() != "!!null" {
			return nil, errNotSOPS
		}
		branch, err := branchFromYAML(withComments(sops.TreeBranch{}, false, doc.HeadComment), root)
		if err != nil {
			return nil, err
		}
		branches = append(branches, withComments(branch, false, doc.FootComment))
	}
}

func fromYAML(node *yaml.Node) (value any, err error) {
	switch {
	case node.Kind == yaml.MappingNode:
		return branchFromYAML(sops.TreeBranch{}, node)
	case node.Kind == yaml.SequenceNode:
		return listFromYAML(node)
	case node.Kind == yaml.AliasNode:
		// sops spells aliases out as it encrypts. Following them here is how a small file fills the memory.
		return nil, errors.New("it has a YAML alias, which sops never writes")
	case node.Tag == "!!str":
		return node.Value, nil
	case node.Decode(&value) != nil:
		return nil, errors.New("a value does not fit its YAML tag")
	}
	return value, nil
}

func branchFromYAML(branch sops.TreeBranch, node *yaml.Node) (sops.TreeBranch, error) {
	branch = withComments(branch, false, node.HeadComment, node.LineComment)
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, child := node.Content[i], node.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			return nil, errors.New("it has a key that is not text")
		}
		value, err := fromYAML(child)
		if err != nil {
			return nil, err
		}
		scalar := child
		if child.Kind != yaml.ScalarNode {
			scalar = &yaml.Node{} // a collection holds its own comments
		}
		branch = withComments(branch, false, key.HeadComment, key.LineComment, scalar.HeadComment)
		branch = withComments(branch, true, scalar.LineComment)
		branch = append(branch, sops.TreeItem{Key: key.Value, Value: value})
		branch = withComments(branch, false, scalar.FootComment, key.FootComment)
	}
	return withComments(branch, false, node.FootComment), nil
}

func listFromYAML(node *yaml.Node) ([]any, error) {
	list := []any{}
	add := func(inline bool, comments ...string) {
		for _, item := range withComments(nil, inline, comments...) {
			list = append(list, item.Key)
		}
	}
	add(false, node.HeadComment, node.LineComment)
	for _, child := range node.Content {
		add(false, child.HeadComment)
		add(true, child.LineComment)
		foot := child.FootComment
		child.HeadComment, child.LineComment, child.FootComment = "", "", ""
		value, err := fromYAML(child)
		if err != nil {
			return nil, err
		}
		list = append(list, value)
		add(false, foot)
	}
	add(false, node.FootComment)
	return list, nil
}

func withComments(branch sops.TreeBranch, inline bool, comments ...string) sops.TreeBranch {
	for _, comment := range comments {
		for line := range strings.SplitSeq(comment, "\n") {
			if line != "" {
				branch = append(branch, sops.TreeItem{Key: sops.Comment{Value: line[1:], Inline: inline}})
			}
		}
	}
	return branch
}
