package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store/dotenv"
	"mvdan.cc/sh/v3/syntax"
)

// An entry is one value of a source.
type entry struct {
	// path is the entry's name, with dots between the levels if it is nested.
	path  string
	value string
	line  int // 0 in a SOPS file
	// doubt, unless nil, says why value may not be what its owner meant.
	doubt error
	// refers says that value is built from other names, or by a command. exported is for `export NAME=`.
	refers, exported bool
	// text is what a move cuts out, in the formats that go by lines. It is empty if the entry shares a line.
	text span
}

// A span is a run of bytes in a source's text.
type span struct{ start, end int }

const longestLabel = 200

// label names an entry in messages. A file can have a secret where a name belongs.
func (e entry) label() string {
	if secret.IsValue(e.path[strings.LastIndexByte(e.path, '.')+1:], shape.Holds) || len(e.path) > longestLabel {
		return fmt.Sprintf("the entry on line %d", e.line)
	}
	return hint.Printable(e.path)
}

// storeName turns a path that is no variable's name into one: db.password becomes DB_PASSWORD.
func storeName(path string) string {
	if syntax.ValidName(path) {
		return path
	}
	name := strings.Map(func(r rune) rune {
		if syntax.ValidName("_" + string(r)) {
			return r
		}
		return '_'
	}, strings.ToUpper(path))
	if !syntax.ValidName(name) {
		return "_" + name
	}
	return name
}

func joinPath(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// A syntaxError is a fault after which the rest of a file cannot be trusted.
type syntaxError struct {
	line int // 0 if not known
	error
}

func (e syntaxError) Unwrap() error { return e.error }

func doubt(what, mend string) error { return hint.With(errors.New(what), "%s", mend) }

// hasReference reports whether a value in JSON or YAML has a ${NAME} in it.
func hasReference(value string) bool {
	return dotenv.Entry{Value: value}.Refers(func(string) bool { return false })
}

func errNoNames() error {
	return doubt("this is not a map of names to values", "to store a whole file as one value: sec put NAME --file FILE")
}

// maxPath bounds the path of a map or a list, which each entry in it repeats.
const maxPath = 512

func errTooDeep() error { return errors.New("this is nested too deeply") }

// mostListed keeps a message that names entries to one line.
const mostListed = 10
