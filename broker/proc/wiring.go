package proc

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/sec/sec/mask"
)

const stdin, stdout, stderr = 0, 1, 2

// wiring is what connects a command to sec's own stdin, stdout and stderr.
type wiring struct {
	stdio     [3]int // as the command gets them
	childEnds []int
	streams   []*stream
	terminals []*terminal
	// session, unless nil, is the terminal that controls the command.
	session *terminal
	end     *ending
}

// An ending tells the streams that the command has exited.
type ending struct {
	happened atomic.Bool
	// Closing alarm makes wake readable, for streams that are waiting for input.
	wake, alarm int
}

func (c Command) wire() (_ *wiring, err error) {
	w := &wiring{stdio: [3]int{stdin, stdout, stderr}, end: &ending{}}
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	if w.end.wake, w.end.alarm, err = newPipe(); err != nil {
		return nil, err
	}
	out, err := w.addStream(stdout, c.Filter == nil)
	if err != nil {
		return nil, err
	}
	out.filter = c.Filter
	if c.Filter == nil && sameFile(stdout, stderr) {
		w.stdio[stderr] = w.stdio[stdout]
	} else {
		out.releases = !out.toTerminal
		if _, err := w.addStream(stderr, true); err != nil {
			return nil, err
		}
	}
	if c.Stdin != nil {
		if err := w.feed([]byte(c.Stdin.Reveal())); err != nil {
			return nil, err
		}
	}
	if w.session = out.sink.terminal; w.session != nil {
		isStdin := c.Stdin == nil && term.IsTerminal(stdin)
		if isStdin {
			w.stdio[stdin] = w.stdio[stdout]
		}
		w.session.attachKeyboard(isStdin)
	}
	return w, nil
}

// addStream gives the command a stand-in for fd: a terminal for a terminal, and a pipe for all else.
func (w *wiring) addStream(fd int, mayBeTerminal bool) (_ *stream, err error) {
	s := &stream{source: source{sink: fd, end: w.end}, sink: sink{fd: fd}, toTerminal: term.IsTerminal(fd)}
	if s.toTerminal && mayBeTerminal {
		// With no terminal to be had, as in some containers, a pipe is better than not running.
		if s.sink.terminal, s.source.fd, w.stdio[fd], err = openTerminal(fd); err == nil {
			w.terminals = append(w.terminals, s.sink.terminal)
		}
	}
	if s.sink.terminal == nil {
		if s.source.fd, w.stdio[fd], err = newPipe(); err != nil {
			return nil, err
		}
	}
	w.childEnds, w.streams = append(w.childEnds, w.stdio[fd]), append(w.streams, s)
	return s, unix.SetNonblock(s.source.fd, true)
}

func (w *wiring) feed(input []byte) error {
	r, fd, err := newPipe()
	if err != nil {
		return err
	}
	w.stdio[stdin], w.childEnds = r, append(w.childEnds, r)
	go func() {
		defer closeAll(fd)
		_, _ = writeAll(fd, input) // the command need not read it all
	}()
	return nil
}

// copy starts the streams. The channel is closed when all are done.
func (w *wiring) copy(m Mask, matcher *mask.Matcher) <-chan struct{} {
	var running sync.WaitGroup
	for _, s := range w.streams {
		running.Go(func() { s.run(m, matcher) })
	}
	if w.session != nil {
		go w.session.relayKeyboard()
	}
	drained := make(chan struct{})
	go func() {
		running.Wait()
		closeAll(w.end.wake)
		close(drained)
	}()
	return drained
}

func (w *wiring) closeChildEnds() {
	closeAll(w.childEnds...)
	w.childEnds = nil
}

func (w *wiring) commandEnded() {
	if !w.end.happened.Swap(true) {
		closeAll(w.end.alarm)
	}
}

func (w *wiring) close() {
	w.closeChildEnds()
	w.commandEnded()
	for _, t := range w.terminals {
		t.close()
	}
}
