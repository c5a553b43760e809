package store

import (
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"
	"mvdan.cc/sh/v3/syntax"
)

// Most stores are a run of "NAME: ENC[...]" lines above the sops section. Those
// need no YAML library, which would take most of the time of a read or a write.

// parseFlatYAML returns an item for each line above the sops section, and the
// rest of the text. If any line is of another kind it returns all of the text.
func parseFlatYAML(text string) (flat sops.TreeBranch, rest string) {
	// The room to spare is for the sops section.
	flat = make(sops.TreeBranch, 0, min(strings.Count(text, "\n"), maxItems))
	for rest = text; !strings.HasPrefix(rest, "sops:\n"); {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		key, value, _ := strings.Cut(line, ": ")
		if quoted := len(key) > 2 && key[0] == '"' && key[len(key)-1] == '"'; quoted {
			key = key[1 : len(key)-1]
		}
		switch {
		case syntax.ValidName(key) && len(key) <= maxNameLength && isPlainCiphertext(value):
			flat = append(flat, sops.TreeItem{Key: key, Value: value})
		case strings.HasPrefix(line, "#") && isPlainCiphertext(line[1:]):
			flat = append(flat, sops.TreeItem{Key: sops.Comment{Value: line[1:]}})
		default:
			item, ok := parseClearLine(key, line)
			if !ok {
				return nil, text
			}
			flat = append(flat, item)
		}
	}
	return flat, rest
}

// parseClearLine gives the library one line of a value in clear, so that it does not cost the others their short way.
func parseClearLine(key, line string) (item sops.TreeItem, ok bool) {
	if !isPlainKey(key) || key == stores.SopsMetadataKey || strings.Contains(line, "#") {
		return item, false
	}
	branches, err := parseYAML(line+"\n", 0)
	if err != nil || len(branches) != 1 || len(branches[0]) != 1 {
		return item, false
	}
	return branches[0][0], isScalar(branches[0][0].Value)
}

// emitFlatYAML writes the leading items of branch that are of that kind, and returns the others.
func emitFlatYAML(text *strings.Builder, branch sops.TreeBranch) sops.TreeBranch {
	for i, item := range branch {
		key, _ := item.Key.(string)
		value, _ := item.Value.(string)
		if !isPlainKey(key) || !isPlainCiphertext(value) {
			return branch[i:]
		}
		for _, part := range [...]string{key, ": ", value, "\n"} {
			text.WriteString(part)
		}
	}
	return nil
}

// isPlainKey reports whether every YAML reader takes key, unquoted, as that string.
func isPlainKey(key string) bool {
	const longestSimpleKey = 128
	if len(key) <= len("false") {
		switch strings.ToLower(key) {
		case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
			return false
		}
	}
	return len(key) <= longestSimpleKey && syntax.ValidName(key) && !strings.HasPrefix(key, "_")
}

// isPlainCiphertext reports whether text is an encrypted value with nothing in it that YAML would interpret.
func isPlainCiphertext(text string) bool {
	if !isCiphertext(text) {
		return false
	}
	for i := range len(text) {
		// From ! to ~: without a space, neither a colon nor a # means anything.
		if text[i]-'!' > '~'-'!' {
			return false
		}
	}
	return true
}
