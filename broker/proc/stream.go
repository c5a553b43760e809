package proc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sec/sec/mask"
)

const (
	// stragglerGrace is how long a stream may stay open after the command's end before it
	// counts as a daemon's. A process put in the background needs a moment to redirect its output.
	stragglerGrace = 25 * time.Millisecond
	// uncountedBytes is more than a terminal can hold beyond what it reports as unread.
	uncountedBytes = 128 << 10
	// bulk is how much output shows that wide pipes are worth their share of the user's quota.
	bulk = 256 << 10
)

// A stream carries one output of a command through the mask.
type stream struct {
	source     source
	sink       sink
	filter     func(dst io.Writer, src io.Reader) error
	toTerminal bool
	// releases says that the reader is to see the stream end when it does, though the command goes on.
	releases bool
	// leader, unless nil, must stay for as long as the stream is read.
	leader *leader

	masked []string
	err    error
}

// run copies until the stream ends, loses its reader or is handed to a copier.
// Closing the source then shows a writer what it would have seen bare: SIGPIPE, or a hang-up.
func (s *stream) run(m Mask, matcher *mask.Matcher) {
	var err error
	if s.filter != nil {
		err = s.filter(&s.sink, &s.source)
	} else {
		err = s.copyMasked(m, matcher)
	}
	closeAll(s.source.fd)
	s.source.staging.close()
	if s.sink.terminal != nil {
		s.sink.terminal.close()
	}
	if s.releases {
		release(s.sink.fd)
	}
	hungUp := s.toTerminal && errors.Is(err, unix.EIO)
	if err != nil && !readerGone(err) && !hungUp {
		s.err = fmt.Errorf("cannot pass on the command's output: %w", err)
	}
}

func (s *stream) copyMasked(m Mask, matcher *mask.Matcher) error {
	w := mask.NewWriter(&s.sink, matcher)
	defer func() { s.masked = w.Names() }()
	_, err := w.ReadFrom(&s.source)
	if err != nil || !s.source.outlived {
		return cmp.Or(err, w.Close())
	}
	state, err := w.Suspend()
	if err != nil {
		return err
	}
	return s.detach(m, state)
}

// A source reads what a command writes. It ends when the last writer has gone,
// or, once the command has, when all that the command wrote has been read.
type source struct {
	fd   int // non-blocking
	sink int // watched while there is nothing to read
	end  *ending

	// staging takes bulk output, where the system can move it there without a copy.
	staging *stagingPipe

	total    int64
	owed     int       // after the command's end: bytes that may still be its own
	deadline time.Time // zero until the command's end
	// outlived says that the source ended though something still holds its other side.
	outlived bool
}

func (s *source) Read(p []byte) (int, error) {
	for !s.over() {
		n, err := s.staging.read(s.fd, p)
		switch {
		case n > 0:
			s.count(n)
			return n, nil
		case err == nil, errors.Is(err, unix.EIO): // a terminal's end of file
			return 0, io.EOF
		case errors.Is(err, unix.EAGAIN):
			if readable, sinkGone := s.await(); sinkGone && !readable {
				return 0, unix.EPIPE
			}
		case !errors.Is(err, unix.EINTR):
			return 0, err
		}
	}
	s.outlived = true
	return 0, io.EOF
}

// over reports whether whatever is yet to come is a daemon's.
func (s *source) over() bool {
	if s.deadline.IsZero() {
		if !s.end.happened.Load() {
			return false
		}
		unread, _ := unix.IoctlGetInt(s.fd, countUnread)
		s.owed, s.deadline = unread+uncountedBytes, time.Now().Add(stragglerGrace)
	}
	return s.owed <= 0 && time.Now().After(s.deadline)
}

func (s *source) await() (readable, sinkGone bool) {
	if s.deadline.IsZero() {
		return awaitInput(s.fd, s.end.wake, s.sink, forever)
	}
	readable, sinkGone = awaitInput(s.fd, noFD, s.sink, max(time.Until(s.deadline), 0)+time.Millisecond)
	if !readable {
		s.owed = 0
	}
	return readable, sinkGone
}

func (s *source) count(n int) {
	if s.total < bulk && s.total+int64(n) >= bulk {
		widen(s.sink)
		s.staging = newStagingPipe(s.fd)
	}
	s.total += int64(n)
	s.owed -= n
}

// A sink is one of sec's own outputs.
type sink struct {
	fd       int
	terminal *terminal // what the command has in its place, if it is a terminal
	midLine  bool
}

func (s *sink) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	s.midLine = p[len(p)-1] != '\n'
	if s.terminal == nil {
		return writeAll(s.fd, p)
	}
	if err := s.terminal.show(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// MaskStdin copies stdin to stdout through the mask, and returns the status to exit with.
func MaskStdin(m *mask.Matcher) (status int, err error) {
	widen(stdin)
	widen(stdout)
	w := mask.NewWriter(&sink{fd: stdout}, m)
	_, err = w.ReadFrom(os.Stdin)
	switch err = cmp.Or(err, w.Close()); {
	case readerGone(err):
		return signalStatus(unix.SIGPIPE), nil
	case err != nil:
		return 1, fmt.Errorf("cannot copy stdin to stdout: %w", err)
	}
	return 0, nil
}
