package settings

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sec/sec/internal/hint"
)

// decode returns the documents of a YAML text, or none if it has a syntax error.
func decode(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content[0])
	}
}

// maxNesting is as deep as settings go.
const maxNesting = 6

// salvage blanks the entries that are not valid YAML, so that one slip does not
// switch off the rest of a file's protection. An entry goes with all that is
// indented below it, lest that come to belong to another. first is the number of lines[0].
func (f file) salvage(lines []string, first, depth int) {
	for len(lines) > 0 {
		entry := lines[:entryLength(lines)]
		if _, err := decode(strings.Join(entry, "")); err != nil {
			if _, err := decode(entry[0]); err == nil && depth < maxNesting {
				f.salvage(entry[1:], first+1, depth+1)
			}
			if _, err := decode(strings.Join(entry, "")); err != nil {
				f.syntaxProblem(first, err)
				for i := range entry {
					entry[i] = "\n"
				}
			}
		}
		lines, first = lines[len(entry):], first+len(entry)
	}
}

// entryLength counts the first line and those that belong to it.
func entryLength(lines []string) int {
	indent, head := splitIndent(lines[0])
	for i := 1; i < len(lines); i++ {
		if head == "" || !belongsTo(indent, head, lines[i]) {
			return i
		}
	}
	return len(lines)
}

// belongsTo reports whether a line goes on with the entry that starts with head, at an indent.
func belongsTo(indent int, head, line string) bool {
	switch own, text := splitIndent(line); {
	case text == "" || own > indent:
		return true
	case own < indent:
		return false
	case strings.HasPrefix(text, "- "):
		return !strings.HasPrefix(head, "- ") // a list may stand level with its key
	default:
		return text == "]" || text == "}" // and so may a closing bracket
	}
}

// splitIndent returns no text for a comment.
func splitIndent(line string) (indent int, text string) {
	text = strings.TrimSpace(line)
	if strings.HasPrefix(text, "#") {
		text = ""
	}
	return len(line) - len(strings.TrimLeft(line, " \t")), text
}

func (f file) syntaxProblem(line int, err error) {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", new(int)); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	if strings.HasPrefix(message, "unknown anchor") {
		message = "a value that starts with * needs quotes"
	}
	f.problem(line, "not valid YAML (%s)", hint.Printable(message))
}
