package importer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sec/sec/store"
	"go.yaml.in/yaml/v3"
)

type yamlFormat struct{ byLines }

// A yamlWalk collects a text's entries.
type yamlWalk struct {
	lines   []string
	offsets []int // of each line, and of the end
	entries []entry
	aliased int // bytes that aliases have repeated
}

func (yamlFormat) parse(text string) ([]entry, error) {
	w := &yamlWalk{lines: splitLines(text), offsets: []int{0}}
	for i, line := range w.lines {
		w.offsets = append(w.offsets, w.offsets[i]+len(line))
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return w.entries, nil
		} else if err != nil {
			return nil, yamlSyntaxError(err, text)
		}
		for _, root := range document.Content {
			if root.ShortTag() == "!!null" {
				continue
			} else if root.Kind != yaml.MappingNode {
				return nil, errNoNames()
			}
			if err := w.members("", root); err != nil {
				return nil, err
			}
		}
	}
}

// yamlSyntaxError keeps only the line of the library's error, whose words can quote the text.
func yamlSyntaxError(err error, text string) error {
	line := 0
	if _, anchor, ok := strings.Cut(err.Error(), "unknown anchor '"); ok {
		anchor, _, _ = strings.Cut(anchor, "'")
		before, _, _ := strings.Cut(text, "*"+anchor)
		line = 1 + strings.Count(before, "\n")
	} else {
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
	}
	return syntaxError{line, doubt("this is not valid YAML in UTF-8 or UTF-16",
		"look for a tab or a no-break space, text round the data, an open quote, or a value that needs single quotes")}
}

func (w *yamlWalk) members(path string, parent *yaml.Node) error {
	if len(path) > maxPath {
		return syntaxError{parent.Line, errTooDeep()}
	}
	for i := 0; i < len(parent.Content); i++ {
		first, key := parent.Content[i], strconv.Itoa(i)
		if parent.Kind == yaml.MappingNode {
			key, i = first.Value, i+1
		}
		node := parent.Content[i]
		if node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode {
			if err := w.members(joinPath(path, key), node); err != nil {
				return err
			}
			continue
		}
		scalar := node
		if node.Kind == yaml.AliasNode {
			// A map or a list is taken where it is written out, and only there.
			if scalar = node.Alias; scalar.Kind != yaml.ScalarNode {
				continue
			}
			if w.aliased += len(scalar.Value); w.aliased > store.MaxStoreSize {
				return syntaxError{node.Line, errors.New("its aliases repeat more than a store can hold")}
			}
		}
		e := entry{path: joinPath(path, key), line: first.Line}
		e.value, e.doubt = scalarValue(scalar)
		isVerbatim := scalar.Style&(yaml.SingleQuotedStyle|yaml.LiteralStyle|yaml.FoldedStyle) != 0
		e.refers = !isVerbatim && hasReference(e.value)
		if parent.Style&yaml.FlowStyle == 0 {
			e.text = w.linesOf(first.Line, parent, node)
		}
		w.entries = append(w.entries, e)
	}
	return nil
}

// scalarValue returns a scalar as it is spelled, so that 007 and 1e3 stay what they are.
func scalarValue(node *yaml.Node) (value string, doubtful error) {
	switch tag := node.ShortTag(); {
	case tag == "!!null" && node.Anchor == "":
		return "", nil
	case tag == "!!binary":
		if node.Decode(&value) != nil {
			return "", errors.New("the value is not base64, as !!binary needs")
		}
		return value, nil
	case tag == "!!null", node.Style&yaml.TaggedStyle != 0 && !isScalarTag(tag):
		return node.Value, doubt("the value starts with a YAML tag or anchor",
			"put it in single quotes if the ! or & is part of it")
	}
	return node.Value, nil
}

func isScalarTag(tag string) bool {
	return slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool"}, tag)
}

// linesOf returns the line that an entry starts on and those indented below it,
// or nothing if the entry is not the first thing on that line.
func (w *yamlWalk) linesOf(line int, parent, value *yaml.Node) span {
	// The library also counts breaks that are none here, such as U+2028.
	if line > len(w.lines) {
		return span{}
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	first := w.lines[line-1]
	depth := indent(first)
	rest, isItem := strings.CutPrefix(first[depth:], "- ")
	opensItsMap := isItem != (parent.Kind == yaml.SequenceNode)
	opensItsList := isItem && strings.HasPrefix(rest, "- ")
	if opensItsMap || opensItsList {
		return span{}
	}
	end := line
	for i := line; i < len(w.lines); i++ {
		text := strings.TrimSpace(w.lines[i])
		if text != "" && indent(w.lines[i]) <= depth {
			break
		}
		if isBlock := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0; text != "" && (isBlock || text[0] != '#') {
			end = i + 1
		}
	}
	return span{w.offsets[line-1], w.offsets[end]}
}
