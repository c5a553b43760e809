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
	// maxAhead is how many blocks may have been read and not yet written.
	maxAhead = 2 * maxReaders
)

// A feed shares one io.Reader among readers, and keeps their blocks in order.
type feed struct {
	w       *Writer
	helpers sync.WaitGroup
	helping atomic.Int32
	failed  atomic.Bool
	// ahead has a token for each block that is being read, searched or written.
	ahead chan struct{}

	reading sync.Mutex
	source  io.Reader
	total   int64
	err     error
	// size starts small: most commands print little, and never pay for large buffers or helpers.
	size int

	ordering sync.Mutex
	// unwritten are the blocks that have been read, in order. writing says that a reader is at work on those before.
	unwritten []*block
	writing   bool
}

// A block is what one read gave.
type block struct {
	stream
	// settled is how far it has been searched ahead, once it is ready to be written.
	settled int
	ready   bool
}

// ReadFrom masks all of r, on several cores if r is fast. It must not run beside
// a Write. io.Copy prefers the source's WriteTo, so call it directly.
func (w *Writer) ReadFrom(r io.Reader) (total int64, err error) {
	f := &feed{w: w, source: r, size: 2 * minBlock, ahead: make(chan struct{}, maxAhead)}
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
	for busy := true; busy || !helper; {
		f.ahead <- struct{}{}
		b := &block{stream: stream{matcher: f.w.matcher, window: spareWindow()}}
		total, ok := f.read(b)
		if !ok {
			f.release(b)
			return
		}
		busy = len(b.window) == readSize
		if len(b.window) >= minBlock && !b.matcher.sparesCompiling(int(total)) {
			b.settled = b.settle(Flowing)
		}
		f.write(b)
	}
}

func (f *feed) release(b *block) {
	windows.Put(&b.window)
	<-f.ahead
}

// read fills b and gives it its place in the order, unless the source has ended. total is all that has been read.
func (f *feed) read(b *block) (total int64, ok bool) {
	f.reading.Lock()
	defer f.reading.Unlock()
	if f.err != nil || f.failed.Load() {
		return f.total, false
	}
	var n int
	n, f.err = f.source.Read(b.room(f.size))
	b.grow(n)
	f.w.unwritten.Add(1)
	if f.total += int64(n); n == f.size {
		f.size = readSize
		f.addHelper()
	}
	f.ordering.Lock()
	defer f.ordering.Unlock()
	f.unwritten = append(f.unwritten, b)
	return f.total, true
}

// write writes b and the ready blocks after it. If it is not b's turn the reader does
// not wait, which would leave a core idle, but leaves b to whoever writes the block before.
func (f *feed) write(b *block) {
	f.ordering.Lock()
	defer f.ordering.Unlock()
	b.ready = true
	for !f.writing && len(f.unwritten) > 0 && f.unwritten[0].ready {
		first := f.unwritten[0]
		f.unwritten, f.writing = slices.Delete(f.unwritten, 0, 1), true
		f.ordering.Unlock()
		if f.w.take(&first.stream, first.settled) != nil {
			f.failed.Store(true)
		}
		f.release(first)
		f.ordering.Lock()
		f.writing = false
	}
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
	// As much is likely to be pending in the joint as at the block's end.
	pending := min(len(block.window)-settled, settled/jointGrowth)
	for length := joint + pending; length < settled/2; length *= jointGrowth {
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
