package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"
)

// tomlText is a TOML document with LF line ends. An edit changes only the bytes of the key that it names.
// The values that it writes are strings and lists of them, which JSON and TOML spell alike.
type tomlText []byte

// asJSON names a line in its error, and never quotes the text, which may hold a token.
func (t tomlText) asJSON() ([]byte, error) {
	root := map[string]any{}
	if err := toml.Unmarshal(t, &root); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("is not valid TOML, at line %d", line)
		}
		return nil, errors.New("is not valid TOML")
	}
	text, err := json.Marshal(root)
	if err != nil {
		return nil, errors.New("holds a number that is not finite")
	}
	return text, nil
}

// A tomlPart is a table's header, or a key with its value.
type tomlPart struct {
	key []string
	// depth is how much of the key comes from the table round the part. For a header that is all of it.
	depth int
	// value is where the value starts, and firstItem spans the first in a list.
	start, value, end int
	firstItem         unstable.Range
	// inline says that the part lies between braces.
	inline bool
}

func (p tomlPart) isHeader() bool { return p.depth == len(p.key) }

func (p tomlPart) within(key []string) bool {
	return len(p.key) >= len(key) && slices.Equal(p.key[:len(key)], key)
}

// parts returns those of a valid document, in order.
func (t tomlText) parts() (parts []tomlPart) {
	var add func(node *unstable.Node, table []string, inline bool)
	add = func(node *unstable.Node, table []string, inline bool) {
		key, start, end := tomlKey(node, table)
		part := tomlPart{key: key, depth: len(table), start: start, inline: inline}
		part.value = len(t) - len(bytes.TrimLeft(t[end:], " \t="))
		part.end = int(node.Raw.Offset + node.Raw.Length)
		if value := node.Value(); value.Kind == unstable.Array && value.Child() != nil {
			part.firstItem = value.Child().Raw
		}
		parts = append(parts, part)
		for members := node.Value().Children(); node.Value().Kind == unstable.InlineTable && members.Next(); {
			add(members.Node(), key, true)
		}
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(t); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			add(node, table, false)
		} else {
			key, start, end := tomlKey(node, nil)
			parts, table = append(parts, tomlPart{key: key, depth: len(key), start: start, end: end}), key
		}
	}
	return parts
}

// tomlKey returns the whole key of a node in a table, and the span of the node's own share of it.
func tomlKey(node *unstable.Node, table []string) (key []string, start, end int) {
	key = slices.Clone(table)
	for words := node.Key(); words.Next(); {
		word := words.Node()
		if len(key) == len(table) {
			start = int(word.Raw.Offset)
		}
		key, end = append(key, string(word.Data)), int(word.Raw.Offset+word.Raw.Length)
	}
	return key, start, end
}

func spellTOMLKey(key []string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	words := slices.Clone(key)
	for i, word := range words {
		if word == "" || strings.Trim(word, bare) != "" {
			words[i] = string(Quote(word))
		}
	}
	return strings.Join(words, ".")
}

func (t tomlText) splice(start, end int, text string) tomlText {
	return slices.Concat(t[:start], []byte(text), t[end:])
}

func (t tomlText) lineStart(at int) int { return bytes.LastIndexByte(t[:at], '\n') + 1 }

// lineEnd returns the place of the next line break, or else the end.
func (t tomlText) lineEnd(at int) int {
	rest, _, _ := bytes.Cut(t[at:], []byte("\n"))
	return at + len(rest)
}

// set replaces the value of a key, which is old. A new key goes after the last of its table, or in a new one.
func (t tomlText) set(key []string, old gjson.Result, value []byte) tomlText {
	parent := key[:len(key)-1]
	line := func(depth int) string { return spellTOMLKey(key[depth:]) + " = " + string(value) }
	var edited tomlText
	for _, part := range t.parts() {
		opensBraces := !part.isHeader() && t[part.value] == '{'
		switch {
		case slices.Equal(part.key, key) && !part.isHeader():
			return t.replace(part, old, gjson.ParseBytes(value))
		case opensBraces && len(part.key) < len(key) && slices.Equal(key[:len(part.key)], part.key):
			separator := ","
			if len(bytes.Trim(t[part.value:part.end], "{} \t\n")) == 0 {
				separator = ""
			}
			edited = t.splice(part.value+1, part.value+1, " "+line(len(part.key))+separator)
		case part.within(parent) && part.depth <= len(parent) && !part.inline:
			edited = t.splice(t.lineEnd(part.end), t.lineEnd(part.end), "\n"+line(part.depth))
		}
	}
	if edited != nil {
		return edited
	}
	table := "[" + spellTOMLKey(parent) + "]\n" + line(len(parent)) + "\n"
	if len(t) > 0 {
		table = "\n" + table
	}
	return t.splice(len(t), len(t), table)
}

// replace keeps the layout and the comments of a list that only gains or loses its first item.
func (t tomlText) replace(part tomlPart, old, value gjson.Result) tomlText {
	same := func(a, b gjson.Result) bool { return SameJSON([]byte(a.Raw), []byte(b.Raw)) }
	if same(old, value) {
		return t
	}
	if before, after := old.Array(), value.Array(); old.IsArray() && len(before) > 0 && len(after) > 0 {
		first := int(part.firstItem.Offset)
		rest := bytes.TrimLeft(t[first+int(part.firstItem.Length):], " \t")
		switch {
		case before[0].Type != gjson.String:
		case slices.EqualFunc(before, after[1:], same):
			return t.splice(first, first, after[0].Raw+", ")
		case slices.EqualFunc(before[1:], after, same) && rest[0] == ',':
			return t.splice(first, len(t)-len(bytes.TrimLeft(rest[1:], " ")), "")
		}
	}
	return t.splice(part.value, part.end, value.Raw)
}

// without removes a key with all that lies below it.
func (t tomlText) without(key []string) tomlText {
	parts := t.parts()
	i := slices.IndexFunc(parts, func(part tomlPart) bool { return part.within(key) })
	if i < 0 {
		return t
	}
	part := parts[i]
	if part.inline {
		after := bytes.TrimPrefix(bytes.TrimLeft(t[part.end:], " \t"), []byte(","))
		before := bytes.TrimRight(t[:part.start], " ")
		if bytes.HasPrefix(after, []byte("}")) {
			before = bytes.TrimSuffix(before, []byte(","))
		}
		return t.splice(len(before), len(t)-len(after), "").without(key)
	}
	if part.isHeader() {
		// Its keys go first, or they would join the table above.
		if i+1 < len(parts) && !parts[i+1].isHeader() {
			return t.without(parts[i+1].key).without(key)
		}
	}
	start := t.lineStart(part.start)
	if part.isHeader() && bytes.HasSuffix(t[:start], []byte("\n\n")) {
		start--
	}
	return t.splice(start, min(t.lineEnd(part.end)+1, len(t)), "").without(key)
}

// splitKey returns the names in a gjson path.
func splitKey(path string) (key []string) {
	var name []byte
	for i := 0; i < len(path); i++ {
		switch {
		case path[i] == '.':
			key, name = append(key, string(name)), nil
			continue
		case path[i] == '\\' && i+1 < len(path):
			i++
		}
		name = append(name, path[i])
	}
	return append(key, string(name))
}
