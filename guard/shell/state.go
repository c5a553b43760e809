package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Shell is the state of one process. A child sees its parent's variables and
// functions, and changes only its own.
type Shell struct {
	// Dir is the absolute working directory. It may have holes.
	Dir string
	// Remote is set on another machine or in a container, whose files cannot be looked at.
	Remote bool
	// Via has the arguments that led there, such as the host's name.
	Via []string
	// Cleared is set when the environment was emptied, as by env -i.
	Cleared bool
	// Exported has the marks of the secrets that this line put into the environment.
	Exported string
	// Loaded has the marks of what may have set any variable, such as a sourced file.
	// It is the Observer's to set.
	Loaded string

	streams
	walker     *walker
	parent     *Shell
	transcript *sink
	variables  map[string][]string // a scalar is an array of one
	functions  map[string]*syntax.Stmt
	params     []string // $1 and on; nil if they are unknown
	dirStack   []string
	tracing    bool
	branches   int // how many conditions the current command hangs on
	forks      int // how many pipelines and background jobs it lies within
	calls      *call
	inherited  []string // the variables that the current command took from outside the line
}

// A call is a function that is running.
type call struct {
	name            string
	branches, forks int
	caller          *call
}

func (sh *Shell) child() *Shell {
	child := *sh
	child.parent, child.variables, child.functions, child.inherited = sh, nil, nil, nil
	child.dirStack = sh.dirStack[:len(sh.dirStack):len(sh.dirStack)]
	return &child
}

// Conditional reports whether the current command runs only if some test came out one way.
func (sh *Shell) Conditional() bool { return sh.branches > 0 }

// Tracing reports whether set -x is on.
func (sh *Shell) Tracing() bool { return sh.tracing }

// Lookup returns a variable that the line has set.
func (sh *Shell) Lookup(name string) (value string, ok bool) {
	values, ok := sh.lookup(name)
	return strings.Join(values, " "), ok
}

func (sh *Shell) lookup(name string) ([]string, bool) {
	for ; sh != nil; sh = sh.parent {
		if values, ok := sh.variables[name]; ok {
			return values, true
		}
	}
	return nil, false
}

// Get returns the value of any variable.
func (sh *Shell) Get(name string) string { return strings.Join(sh.get(name), " ") }

func (sh *Shell) get(name string) []string {
	if values, ok := sh.lookup(name); ok {
		return values
	}
	switch {
	case name == "HOME":
		return []string{sh.walker.home}
	case name == "PWD":
		return []string{sh.Dir}
	case sh.Cleared:
		return nil
	}
	sh.inherited = append(sh.inherited, name)
	return []string{sh.walker.Inherit(sh, name)}
}

// Export sets a variable for the commands that this shell starts.
func (sh *Shell) Export(name, value string) {
	sh.set(name, value)
	if HasSecret(value) {
		sh.Exported = Secrets(sh.Exported, value)
	}
}

func (sh *Shell) set(name string, values ...string) {
	if sh.variables == nil {
		sh.variables = map[string][]string{}
	}
	sh.variables[name] = values
}

func (sh *Shell) function(name string) *syntax.Stmt {
	for ; sh != nil; sh = sh.parent {
		if body, ok := sh.functions[name]; ok {
			return body
		}
	}
	return nil
}

// elsewhere is a folder that could be anywhere. It is deep, so that ".." does not make it the root.
const elsewhere = "/" + Unknown + "/" + Unknown + "/" + Unknown + "/" + Unknown

// maxPath is longer than any path that a system accepts.
const maxPath = 4096

// Path returns the clean, absolute form of a file's name.
func (sh *Shell) Path(name string) string {
	switch {
	case len(name) > maxPath || len(sh.Dir) > maxPath:
		return elsewhere
	case strings.HasPrefix(name, holePrefix):
		return path.Join(elsewhere, name)
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(sh.Dir, name)
}

// In returns a child of the shell that works in another folder.
func (sh *Shell) In(dir string) *Shell {
	child := sh.child()
	child.Dir = sh.Path(dir)
	return child
}
