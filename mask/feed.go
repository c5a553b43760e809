package mask

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A fast stream is searched on several cores. Each reader takes the next block
// and searches it as if it began the stream. When its turn comes, the real stream
// goes over the joint, the block's first bytes. If that leaves nothing pending
// from earlier blocks, the real stream would now find just what the reader found.
const (
	joint = 2 << 10
	// jointGrowth makes the joint longer for another try, as when it ends in a table of numbers.
	jointGrowth = 8
	// minBlock is the shortest read that is worth searching ahead.
	minBlock = 16 << 10
	// maxReaders is where the pipe that feeds them becomes the limit.
	maxReaders = 4
)

// A feed shares one io.Reader among readers, and keeps their blocks in order.
type feed struct {
	w       *Writer
	helpers sync.WaitGroup
	helping atomic.Int32
	failed  atomic.Bool

	mu     sync.Mutex // held during a read
	source io.Reader
	total  int64
	err    error
	// size starts small: most commands print little, and never pay for large buffers or helpers.
	size int
	// written is closed when the latest block has been.
	written chan struct{}
}

// ReadFrom masks all of r, on several cores if r is fast. It must not run beside
// a Write. io.Copy prefers the source's WriteTo, so call it directly.
func (w *Writer) ReadFrom(r io.Reader) (total int64, err error) {
	f := &feed{w: w, source: r, size: 2 * minBlock, written: make(chan struct{})}
	close(f.written)
	f.run(false)
	f.helpers.Wait()
	if errors.Is(f.err, io.EOF) {
		f.err = nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return f.total, cmp.Or(w.err, f.err)
}

// run reads and searches blocks. A helper leaves as soon as the source cannot keep it busy.
func (f *feed) run(helper bool) {
	block := stream{window: spareWindow()}
	defer func() { windows.Put(&block.window) }()
	for busy := true; busy || !helper; {
		block = stream{matcher: f.w.matcher, window: block.window[:0], matches: block.matches[:0]}
		previous, written, total := f.read(&block)
		if written == nil {
			return
		}
		settled := 0
		busy = len(block.window) == readSize
		if len(block.window) >= minBlock && !block.matcher.sparesCompiling(int(total)) {
			settled = block.settle(Flowing)
		}
		<-previous
		if f.w.take(&block, settled) != nil {
			f.failed.Store(true)
		}
		close(written)
	}
}

// read fills block, and returns its place in the order, or nil at the end, and how much has been read in all.
func (f *feed) read(block *stream) (previous, written chan struct{}, total int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil || f.failed.Load() {
		return nil, nil, f.total
	}
	var n int
	n, f.err = f.source.Read(block.room(f.size))
	block.grow(n)
	f.w.unwritten.Add(1)
	if f.total += int64(n); n == f.size {
		f.size = readSize
		f.addHelper()
	}
	previous, f.written = f.written, make(chan struct{})
	return previous, f.written, f.total
}

func (f *feed) addHelper() {
	if int(f.helping.Load())+1 < min(runtime.GOMAXPROCS(0), maxReaders) {
		f.helping.Add(1)
		f.helpers.Go(func() {
			defer f.helping.Add(-1)
			f.run(true)
		})
	}
}

// take writes a block, which has been searched ahead up to settled.
func (w *Writer) take(block *stream, settled int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.unwritten.Add(-1)
	taken := 0
	for length := joint; length < settled/2; length *= jointGrowth {
		if _, err := w.write(block.window[taken:length]); err != nil {
			return err
		}
		if taken = length; w.stream.adopt(block, length) {
			return w.emit(Flowing, settled)
		}
	}
	_, err := w.write(block.window[taken:])
	return err
}

// adopt takes over a block and its findings, if they hold for the stream, which has just taken in the block's start.
func (s *stream) adopt(block *stream, taken int) bool {
	start := len(s.window) - taken
	passed := s.passed - start
	crosses := func(match Match) bool { return match.Start < passed && passed < match.End }
	if s.live != s.passed || slices.ContainsFunc(block.matches, crosses) {
		return false
	}
	if hadContext := passed >= Lookbehind; !hadContext || passed > block.live {
		return false
	}
	block.passed, block.masked = passed, s.masked-start
	*s, *block = *block, *s
	return true
}
