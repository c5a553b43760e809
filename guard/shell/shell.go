// Package shell works out what a command line would do, without running it.
//
// Walk goes through the line as a shell would, taking every branch. It sees
// through wrappers such as sudo, ssh and bash -c, and tells an Observer of each
// command, with its arguments, its folder and its input.
//
// Data is plain text with holes in it. What cannot be known is the rune
// Unknown, and a secret is a mark: a rune that the Observer hands out. So a
// secret flows as any text does, through variables, pipes, substitutions, files
// and scripts within scripts, and the Observer hears if one reaches the
// transcript. This package knows the shell, and nothing of what is secret.
package shell

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on a line. Past one, Walk gives up with an error.
const (
	// MaxDepth is how deeply blocks, substitutions, functions and wrappers may nest.
	MaxDepth = 64
	// MaxSize is the length of the longest line, in bytes.
	MaxSize = 16 << 20
)

// The reasons for which Walk gives up.
var (
	ErrTooDeep = fmt.Errorf("it nests more than %d levels deep", MaxDepth)
	ErrTooLong = fmt.Errorf("it is longer than %d MB", MaxSize>>20)
	ErrTooMuch = errors.New("its loops, functions or variables multiply into too much to follow")
)

// An Observer supplies what Walk cannot know, and judges what it finds.
type Observer interface {
	// Inherit returns the value of a variable that the line has not set.
	Inherit(sh *Shell, name string) string
	// Assign returns what a variable holds once it is set to value.
	Assign(name, value string) string
	// Open returns the content of a file that the line has not written.
	Open(sh *Shell, path string) string
	// Write is told that a file is about to be replaced or appended to.
	Write(sh *Shell, path string, appending bool)
	// Below returns the paths at or below a folder that a search must not be taken
	// to miss, of those that it matches. deletes says that it deletes what it finds.
	Below(folder string, deletes bool, matches func(path string) bool) []string
	// Run is told of each command, and prints through it what that would print.
	Run(c *Command)
	// Load is told that text with a secret in it is run as code, as by `source .env`.
	Load(sh *Shell, text string)
	// Trace returns what a trace shows of text, which has a secret in it.
	Trace(text string) string
	// Show is told that text with a secret in it reaches the transcript.
	Show(text string)
}

// Walk follows line from the absolute folder dir. If it gives up, the Observer
// has seen only a part of the line.
func Walk(line, dir, home string, observer Observer) error {
	if len(line) > MaxSize {
		return ErrTooLong
	}
	w := &walker{Observer: observer, home: home, files: map[string]*sink{}}
	w.budget = baseBudget + budgetPerByte*len(line)
	transcript := &sink{forward: func(text string) {
		if HasSecret(text) {
			observer.Show(text)
		}
	}}
	sh := &Shell{walker: w, Dir: dir, streams: streams{in: Unknown}, transcript: transcript}
	sh.out[1], sh.out[2] = transcript, transcript
	sh.Eval(replaceMarks(strings.ToValidUTF8(line, Unknown), Unknown))
	for i := 0; i < len(w.traps); i++ {
		w.traps[i]()
	}
	return w.err
}

// Work is counted in bytes handled, so that it stays linear in the line's length.
const (
	baseBudget    = 4 << 20
	budgetPerByte = 64
	commandCost   = 128
	parserCost    = 512
)

// walker is what all the shells of one line share.
type walker struct {
	Observer
	home   string
	files  map[string]*sink // what the line has written
	traps  []func()
	reads  int // how often the builtin read has run
	depth  int
	budget int
	err    error
}

// spend reports whether the walk may go on after so much more work.
func (w *walker) spend(work int) bool {
	if w.budget -= work; w.budget < 0 && w.err == nil {
		w.err = ErrTooMuch
	}
	return w.err == nil
}

// nested runs f one level further down.
func (w *walker) nested(f func()) {
	if w.depth >= MaxDepth && w.err == nil {
		w.err = ErrTooDeep
	}
	if w.err == nil {
		w.depth++
		f()
		w.depth--
	}
}
