package sweep

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"sync"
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
	lines  int64 // line breaks so far, where they are counted on the way
	packed bool  // the text is not the file's bytes
	binary bool
	fixed  bool
	kept   string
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

func (t *tally) drop(unwanted func(name string) bool) {
	maps.DeleteFunc(t.hits, func(name string, _ *hit) bool { return unwanted(name) })
}

// scan reads a whole file. With an error, it still returns what it found.
func (r *run) scan(f io.ReaderAt, size int64, advance func(int64)) (found tally, err error) {
	head := make([]byte, headSize)
	n, _ := f.ReadAt(head, 0) // an error comes again below
	if formatOf(head[:n]) != plain {
		r.cores <- struct{}{}
		defer func() { <-r.cores }()
		defer advance(size)
		found.packed = true
		err = r.scanStream(&found, io.NewSectionReader(f, 0, size), 0)
		return found, err
	}
	found, err = r.scanSegments(f, size, advance)
	return found, cmp.Or(err, numberLines(f, found.hits))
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
	for _, h := range slices.SortedFunc(maps.Values(hits), func(a, b *hit) int { return cmp.Compare(a.offset, b.offset) }) {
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

// scanText tallies a stream that can be read only once.
func (r *run) scanText(found *tally, text io.Reader) error {
	return r.Matcher.Scan(text, func(text []byte, name string) error {
		if name != "" {
			found.add(name, hit{count: 1, line: found.lines + 1})
		}
		found.bytes += int64(len(text))
		found.lines += int64(bytes.Count(text, []byte{'\n'}))
		return nil
	})
}
