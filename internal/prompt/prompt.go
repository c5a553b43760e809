// Package prompt asks the user for a secret, or for a yes.
package prompt

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/term"
)

// ErrInterrupted says that the user gave up with Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// pastePause is the longest gap within a paste. A line break with more input
// close behind it is part of the secret, and not its end.
const pastePause = 100 * time.Millisecond

// Secret reads from the terminal on standard input, without echo, up to and including Enter.
//
// term.ReadPassword will not do: it cuts a long line short, leaves echo off after
// Ctrl-C, and leaves all but the first line of a pasted key for the shell to run.
func Secret(question string) ([]byte, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	fd := int(os.Stdin.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	defer fmt.Fprintln(os.Stderr)
	defer term.Restore(fd, state) //nolint:errcheck // a terminal that is gone needs no restoring
	fmt.Fprint(os.Stderr, question)

	var typed editor
	var paused <-chan time.Time
	reads := make(chan []byte, 1)
	for {
		go func() {
			chunk := make([]byte, 4096)
			n, _ := os.Stdin.Read(chunk)
			reads <- chunk[:n]
		}()
		select {
		case <-signals:
			return nil, ErrInterrupted
		case <-paused:
			return typed.result()
		case chunk := <-reads:
			if len(chunk) == 0 || bytes.IndexByte(chunk, ctrlC) >= 0 {
				return nil, ErrInterrupted
			}
			if paused = nil; typed.press(chunk) {
				paused = time.After(pastePause)
			}
		}
	}
}

const ctrlC, ctrlD, ctrlU, backspace, del = 3, 4, 21, 8, 127

// An editor does the line editing that a terminal in raw mode does not.
type editor struct {
	text []byte
	last byte
}

// press takes keys, and reports whether the last one ends the input.
func (e *editor) press(keys []byte) (ended bool) {
	for _, key := range keys {
		switch key {
		case '\r', '\n':
			if key == '\r' || e.last != '\r' {
				e.text = append(e.text, '\n')
			}
		case backspace, del:
			_, size := utf8.DecodeLastRune(e.text)
			e.text = e.text[:len(e.text)-size]
		case ctrlU:
			e.text = e.text[:0]
		case ctrlD:
		default:
			e.text = append(e.text, key)
		}
		e.last = key
	}
	// However slowly a PEM block arrives, it is not over before its last line.
	openBlock := bytes.Count(e.text, []byte("-----BEGIN ")) > bytes.Count(e.text, []byte("-----END "))
	pressedEnter := e.last == '\r' || e.last == '\n'
	return e.last == ctrlD || pressedEnter && !openBlock
}

// result refuses what a stray arrow key or Ctrl-Z has spoiled, which nobody could see.
func (e *editor) result() ([]byte, error) {
	const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	text := []byte(strings.NewReplacer(pasteStart, "", pasteEnd, "").Replace(string(e.text)))
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return nil, errors.New("an arrow or control key was among what was typed")
	}
	return text, nil
}

// Confirm asks on standard error and reads a line of standard input. Anything but yes is no.
func Confirm(question string) bool {
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	answer, err := bufio.NewReader(io.LimitReader(os.Stdin, 4096)).ReadString('\n')
	if err != nil || !term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
