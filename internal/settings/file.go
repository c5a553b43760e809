package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// Limits on what a cloned file can make every hook do.
const (
	maxFileSize = 64 << 10
	maxEntries  = 256
	maxText     = 512
	maxProblems = 20
	maxName     = 48
)

// file reads one settings file into the sum.
type file struct {
	into    *Settings
	path    string
	trusted bool   // the user's own, which may also take protection away
	base    string // where relative paths start; empty for anywhere
	project string
}

func (f file) read() {
	// A clone's link could point at any file of the user's.
	if info, err := os.Lstat(f.path); isAbsent(err) {
		return
	} else if err == nil && !f.trusted && !info.Mode().IsRegular() {
		f.problem(0, "%v", files.ErrNotRegular)
		return
	}
	switch text, err := files.Read(f.path, maxFileSize); {
	case err == nil:
		f.parse(files.Text(text))
	case errors.Is(err, files.ErrTooLarge):
		f.problem(0, "larger than %d KB", maxFileSize>>10)
	case !isAbsent(err):
		f.problem(0, "%v", hint.Cause(err))
	}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (f file) parse(text string) {
	documents, err := decode(text)
	if err != nil {
		lines := strings.SplitAfter(text, "\n")
		f.salvage(lines, 1, 0)
		if documents, err = decode(strings.Join(lines, "")); err != nil {
			f.syntaxProblem(0, err)
		}
	}
	for _, document := range documents {
		f.section(document, true)
	}
}

func (f file) problem(line int, format string, args ...any) {
	if len(f.into.Problems) < maxProblems {
		f.into.Problems = append(f.into.Problems, Problem{Place{f.path, line}, fmt.Sprintf(format, args...)})
	}
}

// content returns the children of a node of the wanted kind. A key with nothing after it has none.
func (f file) content(node *yaml.Node, kind yaml.Kind, expected string) []*yaml.Node {
	switch {
	case node.Tag == "!!null":
	case node.Kind == yaml.AliasNode:
		f.problem(node.Line, "YAML aliases are not supported")
	case node.Kind != kind:
		f.problem(node.Line, "expected %s", expected)
	case len(node.Content) > maxEntries && !f.trusted:
		f.problem(node.Line, "more than %d entries", maxEntries)
	default:
		return node.Content
	}
	return nil
}

func (f file) pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		content := f.content(node, yaml.MappingNode, "lines of the form `key: value`")
		for i := 0; i+1 < len(content) && yield(content[i], content[i+1]); i += 2 {
		}
	}
}

// list takes a lone value for a list of one.
func (f file) list(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return []*yaml.Node{node}
	}
	return f.content(node, yaml.SequenceNode, "a list")
}

func (f file) text(node *yaml.Node) (string, bool) {
	text := strings.TrimSpace(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode || text == "":
		f.problem(node.Line, "expected some text")
	case len(text) > maxText && !f.trusted:
		f.problem(node.Line, "longer than %d bytes", maxText)
	default:
		return text, true
	}
	return "", false
}

func (f file) unknown(key *yaml.Node, known ...string) {
	f.problem(key.Line, "%s", Unknown("key", key.Value, known))
}

// Unknown says that name is not among the known ones, and which of them is near it.
func Unknown(what, name string, known []string) string {
	name = name[:min(len(name), maxName)]
	nearest := hint.Nearest(name, known, len(name)/3+2)
	if nearest == "" {
		return fmt.Sprintf("unknown %s %q", what, name)
	}
	return fmt.Sprintf("unknown %s %q (did you mean %s?)", what, name, nearest)
}
