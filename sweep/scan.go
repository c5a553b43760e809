package sweep

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/sec/sec/mask/scrub"
)

const (
	// segment is how much of a large file one core takes at a time.
	segment = 16 << 20
	// overlap is read on either side of a segment. It is well over what the matcher holds back.
	overlap = 128 << 10
)

var errShrank = errors.New("it shrank while it was being read")

// A tally is what one file holds, and what became of it.
type tally struct {
	hits   map[string]*hit
	bytes  int64
	layout layout
	fixed  bool
	kept   string
}

// A layout is how a file holds its text, as far as mending goes.
type layout int

const (
	textual layout = iota // or a database, which is mended through SQLite
	binary                // it has zeros, and may have a checksum
	sealed                // a marker is known to damage it
	encoded               // a finding shows only once it is decoded from UTF-16
	packed                // the text is not the file's bytes
)

func layoutOf(head []byte) layout {
	switch {
	case scrub.Sealed(head):
		return sealed
	case bytes.IndexByte(head, 0) >= 0 && !isMarkedUTF16(head):
		return binary
	}
	return textual
}

type hit struct {
	count        int
	offset, line int64 // of the first
}

func (t *tally) add(name string, h hit) {
	switch known := t.hits[name]; {
	case known != nil:
		known.count += h.count
		known.offset = min(known.offset, h.offset)
	case t.hits == nil:
		t.hits = map[string]*hit{name: new(h)}
	default:
		t.hits[name] = new(h)
	}
}

func (t *tally) dropShapes() {
	maps.DeleteFunc(t.hits, func(name string, _ *hit) bool { return isShape(name) })
}

// A visitor gets a match, and the line on which it starts.
type visitor func(name string, text []byte, line int64)

// count is a visitor.
func (t *tally) count(name string, _ []byte, line int64) { t.add(name, hit{count: 1, line: line}) }

// scan reads a whole file. With an error, it still returns what it found.
func (r *run) scan(f *os.File, size int64, advance func(int64)) (found tally, err error) {
	head := scrub.Head(f)
	if !scrub.IsDatabase(head) && formatOf(head) == plain {
		return r.scanPlain(f, size, head, advance)
	}
	r.cores <- struct{}{}
	defer func() { <-r.cores }()
	defer advance(size)
	if scrub.IsDatabase(head) {
		counts, err := scrub.SearchDatabase(f.Name(), r.Matcher)
		for name, count := range counts {
			found.add(name, hit{count: count, line: 1})
		}
		found.bytes = size
		return found, err
	}
	found.layout = packed
	found.bytes, err = r.scanStream(io.NewSectionReader(f, 0, size), found.count)
	return found, err
}

func (r *run) scanPlain(f io.ReaderAt, size int64, head []byte, advance func(int64)) (found tally, err error) {
	found, err = r.scanSegments(f, size, advance)
	found.layout = layoutOf(head)
	if err = cmp.Or(err, numberLines(f, found.hits)); err != nil || !isMarkedUTF16(head) {
		return found, err
	}
	err = r.scanUTF16Shapes(io.NewSectionReader(f, 0, size), func(name string, text []byte, line int64) {
		found.layout = encoded
		found.count(name, text, line)
	})
	return found, err
}

func (r *run) scanSegments(f io.ReaderAt, size int64, advance func(int64)) (found tally, err error) {
	var mu sync.Mutex
	var group sync.WaitGroup
	for start := int64(0); ; start += segment {
		// The last segment runs to the end, whatever the size was: the file may have grown.
		end, last := start+segment, size-start < 2*segment
		if last {
			end = math.MaxInt64 - overlap
		}
		work := func() {
			part, partErr := r.scanSegment(f, start, end)
			<-r.cores
			advance(part.bytes)
			mu.Lock()
			defer mu.Unlock()
			for name, h := range part.hits {
				found.add(name, *h)
			}
			found.bytes += part.bytes
			err = cmp.Or(err, partErr)
		}
		r.cores <- struct{}{}
		if last {
			work()
			group.Wait()
			return found, err
		}
		group.Go(work)
	}
}

// scanSegment tallies the matches that begin from start up to end.
func (r *run) scanSegment(f io.ReaderAt, start, end int64) (found tally, err error) {
	at := max(0, start-overlap)
	err = r.Matcher.Scan(io.NewSectionReader(f, at, end+overlap-at), func(text []byte, name string) error {
		if name != "" && at >= start && at < end {
			found.add(name, hit{count: 1, offset: at})
		}
		at += int64(len(text))
		return nil
	})
	found.bytes = max(0, min(at, end)-start)
	return found, err
}

// numberLines turns offsets into lines with a second read, which clean files are spared.
func numberLines(f io.ReaderAt, hits map[string]*hit) error {
	if len(hits) == 0 {
		return nil
	}
	buffer := make([]byte, 64<<10)
	at, line := int64(0), int64(1)
	byOffset := func(a, b *hit) int { return cmp.Compare(a.offset, b.offset) }
	for _, h := range slices.SortedFunc(maps.Values(hits), byOffset) {
		for at < h.offset {
			n, err := f.ReadAt(buffer[:min(int64(len(buffer)), h.offset-at)], at)
			if err != nil {
				return errShrank
			}
			at, line = at+int64(n), line+int64(bytes.Count(buffer[:n], []byte{'\n'}))
		}
		h.line = line
	}
	return nil
}

// scanStream visits the matches in a source that can be read only once, through every layer
// of packing. It returns the size of the unpacked text, in which lines are counted too.
func (r *run) scanStream(source io.Reader, visit visitor) (size int64, err error) {
	var at position
	err = eachText(source, 0, func(text *bufio.Reader) error {
		if head, _ := text.Peek(2); !isMarkedUTF16(head) {
			return r.scanText(text, &at, visit)
		}
		start, err := io.ReadAll(io.LimitReader(text, maxKeptUTF16))
		return cmp.Or(err,
			r.scanText(io.MultiReader(bytes.NewReader(start), text), &at, visit),
			r.scanUTF16Shapes(bytes.NewReader(start), visit))
	})
	return at.offset, err
}

// A position is how far a reading has come.
type position struct{ offset, lineBreaks int64 }

func (r *run) scanText(text io.Reader, at *position, visit visitor) error {
	return r.Matcher.Scan(text, func(piece []byte, name string) error {
		if name != "" {
			visit(name, piece, at.lineBreaks+1)
		}
		at.offset += int64(len(piece))
		at.lineBreaks += int64(bytes.Count(piece, []byte{'\n'}))
		return nil
	})
}
