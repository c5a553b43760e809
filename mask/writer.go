package mask

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// silence is how long a Writer waits before it takes the input to have gone quiet.
const silence = 20 * time.Millisecond

// A Writer masks a stream on its way to another writer. It holds back the tail
// that could still become a match, until more input, 20 ms of silence or Close.
// After a silence it writes from a goroutine of its own, never during another write.
type Writer struct {
	matcher *Matcher

	mu     sync.Mutex
	stream stream
	out    io.Writer
	// pending gathers the pieces round markers, so that they make one write.
	pending []byte
	names   map[string]bool
	timer   *time.Timer
	// quietAt is when the silence will be long enough, or zero if none is awaited.
	quietAt time.Time
	// putOff says that the first output waits for a silence's length, and then for the values
	// to be compiled. If the stream has ended by then, only those that it may hold need to be.
	putOff bool
	// unwritten counts the blocks that ReadFrom has read and is still searching.
	unwritten atomic.Int32
	err       error
}

// NewWriter returns a Writer that masks what m finds and writes the rest to out.
func NewWriter(out io.Writer, m *Matcher) *Writer {
	m.Prepare()
	return &Writer{matcher: m, stream: stream{matcher: m}, out: out, names: map[string]bool{}, putOff: m.costly()}
}

// Write masks p.
func (w *Writer) Write(p []byte) (n int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.write(p)
}

func (w *Writer) write(p []byte) (n int, err error) {
	for n < len(p) && w.err == nil {
		copied := copy(w.stream.room(min(len(p)-n, readSize)), p[n:])
		w.stream.grow(copied)
		if w.advance(Flowing) == nil {
			n += copied
		}
	}
	return n, w.err
}

// Flush writes the held tail as if the input had gone quiet: all of it, unless it
// is 4 bytes or more from the start of a secret, or 8 from anywhere in one.
// The rest of a value is masked even if its first bytes were flushed.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.advance(Idle)
}

// Close ends the stream and writes what is left. It does not close the underlying writer.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.advance(Ended)
}

// Names returns the names of what has been masked so far, sorted.
func (w *Writer) Names() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.names))
}

type suspended struct {
	Window               []byte
	Live, Passed, Masked int
}

// Suspend flushes, and returns the state from which another Writer, perhaps in
// another process, can Resume the stream. The state holds unmasked text.
func (w *Writer) Suspend() (state []byte, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.advance(Idle); err != nil {
		return nil, err
	}
	s := &w.stream
	s.room(0)
	defer func() { *s = stream{matcher: s.matcher} }()
	return json.Marshal(suspended{s.window, s.live, s.passed, s.masked})
}

// Resume makes a new Writer go on where one with an equal Matcher was suspended.
func (w *Writer) Resume(state []byte) error {
	var s suspended
	if err := json.Unmarshal(state, &s); err != nil {
		return err
	}
	w.stream = stream{matcher: w.matcher, window: s.Window, live: s.Live, passed: s.Passed, masked: s.Masked}
	return nil
}

func (w *Writer) advance(flow Flow) error {
	if w.err != nil || !w.stream.holding() {
		w.quietAt = time.Time{}
		return w.err
	}
	if flow != Flowing || !w.matcher.sparesCompiling(len(w.stream.window)) {
		w.putOff = false
	}
	if w.putOff {
		if w.quietAt.IsZero() {
			w.awaitSilence()
		}
		return nil
	}
	return w.emit(flow, w.stream.settleIfDue(flow))
}

// emit writes the stream up to settled, in one write.
func (w *Writer) emit(flow Flow, settled int) error {
	// Text with no marker is written from the window, with no copy.
	var clean []byte
	w.pending, w.quietAt = w.pending[:0], time.Time{}
	_ = w.stream.handOn(settled, func(text []byte, name string, continued bool) error {
		switch {
		case name == "" && clean == nil && len(w.pending) == 0:
			clean = text
		case name == "":
			w.pending, clean = append(append(w.pending, clean...), text...), nil
		case !continued:
			w.pending, clean = appendMarker(append(w.pending, clean...), name), nil
			w.names[name] = true
		}
		return nil
	})
	if clean == nil {
		clean = w.pending
	}
	if len(clean) > 0 {
		_, w.err = w.out.Write(clean)
	}
	if flow == Flowing && w.stream.holding() {
		w.awaitSilence()
	}
	return w.err
}

func (w *Writer) awaitSilence() {
	w.quietAt = time.Now().Add(silence)
	if w.timer != nil {
		w.timer.Reset(silence)
		return
	}
	w.timer = time.AfterFunc(silence, w.onSilence)
}

func (w *Writer) onSilence() {
	w.mu.Lock()
	defer w.mu.Unlock()
	// Errors are kept in w.err.
	switch {
	case w.quietAt.IsZero():
	case w.putOff:
		w.mu.Unlock()
		w.matcher.wholeIndex(true)
		w.mu.Lock()
		if w.putOff {
			_ = w.advance(Flowing)
		}
	case w.unwritten.Load() > 0, time.Now().Before(w.quietAt):
		// Input came while this waited for the lock.
	default:
		_ = w.advance(Idle)
	}
}
