package store

import (
	"cmp"
	"strings"

	"github.com/getsops/sops/v3"
	"go.yaml.in/yaml/v3"
)

func (f yamlFormat) emit(branches sops.TreeBranches) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(cmp.Or(f.indent, 4))
	for i, branch := range branches {
		if i == 0 {
			branch = emitFlatYAML(&text, branch)
		}
		node, err := toYAML(branch)
		if err != nil {
			return "", err
		}
		if err := encoder.Encode(node); err != nil {
			return "", err
		}
	}
	err := encoder.Close()
	return text.String(), err
}

func toYAML(value any) (*yaml.Node, error) {
	switch value := value.(type) {
	case sops.TreeBranch:
		return collectionToYAML(yaml.MappingNode, value)
	case []any:
		items := make([]sops.TreeItem, len(value))
		for i, element := range value {
			if _, ok := element.(sops.Comment); ok {
				items[i].Key = element
			} else {
				items[i].Value = element
			}
		}
		return collectionToYAML(yaml.SequenceNode, items)
	case string:
		// Encode would write each one out and parse it again, to learn that it needs no quotes.
		if isPlainKey(value) || isPlainCiphertext(value) {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: value}, nil
		}
	}
	node := &yaml.Node{}
	return node, node.Encode(value)
}

// collectionToYAML builds a mapping, or from items without keys a sequence.
func collectionToYAML(kind yaml.Kind, items []sops.TreeItem) (*yaml.Node, error) {
	collection := &yaml.Node{Kind: kind}
	var above, beside []string
	var last *yaml.Node
	for _, item := range items {
		if comment, ok := item.Key.(sops.Comment); ok {
			if comment.Inline {
				beside = append(beside, "#"+comment.Value)
			} else {
				above = append(above, "#"+comment.Value)
			}
			continue
		}
		value, err := toYAML(item.Value)
		if err != nil {
			return nil, err
		}
		last = value
		if kind == yaml.MappingNode {
			if last, err = toYAML(item.Key); err != nil {
				return nil, err
			}
			collection.Content = append(collection.Content, last)
		}
		collection.Content = append(collection.Content, value)
		if last.HeadComment != "" {
			above = append(above, last.HeadComment)
		}
		last.HeadComment, value.LineComment = strings.Join(above, "\n"), strings.Join(beside, "\n")
		above, beside = nil, nil
	}
	if rest := strings.Join(append(above, beside...), "\n"); last != nil {
		last.FootComment = rest
	} else {
		collection.HeadComment = rest
	}
	return collection, nil
}
