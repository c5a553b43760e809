package remote

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sec/sec/mask"
)

// Withheld names the marker that takes the place of a whole text which the server could not be asked about.
const Withheld = "withheld"

const (
	// batchSize is how much text goes into a request, as base64. A longer text goes in parts that overlap.
	batchSize = MaxRequest / 2
	overlap   = 256 << 10
	// MaxTexts is how many texts a request may have.
	MaxTexts = 50_000
	// retryAfter spares each of a result's many strings the wait for a server that has just failed.
	retryAfter = 2 * time.Second
)

// A Finder is a [mask.Detector] for the values that a server knows. It is safe for concurrent use.
type Finder struct {
	*Client
	// Lenient makes a failure find nothing, where it would otherwise withhold everything. That
	// is for callers which overwrite files with markers, and they must ask Err when they are done.
	Lenient bool
	// Typing says that a person is typing, who must see each key at once, so that a pause holds nothing back.
	Typing bool

	mu       sync.Mutex
	err      error
	failedAt time.Time
	// ahead has the answers that Rehearse has fetched.
	ahead map[string][]mask.Match
}

// Server returns the one that f asks.
func (f *Finder) Server() Server { return f.server }

// Err returns the last failure to ask the server, if there has ever been one.
func (f *Finder) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// Detect implements [mask.Detector].
func (f *Finder) Detect(found []mask.Match, window []byte, from int, flow mask.Flow) ([]mask.Match, int) {
	if f.Typing && flow == mask.Idle {
		flow = mask.Ended
	}
	return WholeTexts(func(text []byte) []mask.Match {
		matches, err := f.find(text)
		if err != nil && !f.Lenient {
			return []mask.Match{{Start: 0, End: len(text), Name: Withheld}}
		}
		return matches
	}).Detect(found, window, from, flow)
}

func (f *Finder) find(text []byte) (matches []mask.Match, err error) {
	f.mu.Lock()
	matches, isAnswered := f.ahead[string(text)]
	f.mu.Unlock()
	if isAnswered {
		return matches, nil
	}
	for start := 0; ; start += batchSize - overlap {
		end := min(start+batchSize, len(text))
		found, err := f.ask(Texts{text[start:end]})
		if err != nil {
			return nil, err
		}
		for _, match := range found[0] {
			matches = append(matches, mask.Match{Start: start + match.Start, End: start + match.End, Name: match.Name})
		}
		if end == len(text) {
			return mask.Merge(matches), nil
		}
	}
}

func (f *Finder) ask(texts Texts) (found Found, err error) {
	f.mu.Lock()
	if time.Since(f.failedAt) < retryAfter {
		err = f.err
	}
	f.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if err = f.call(FindPath, texts, &found); err == nil && !found.fits(texts) {
		err = f.failure(errors.New("its answer does not fit the question"))
	}
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.err, f.failedAt = err, time.Now()
	}
	return found, err
}

func (found Found) fits(texts Texts) bool {
	if len(found) != len(texts) {
		return false
	}
	for i, matches := range found {
		isOutside := func(m mask.Match) bool { return m.Start < 0 || m.End <= m.Start || m.End > len(texts[i]) }
		if slices.ContainsFunc(matches, isOutside) {
			return false
		}
	}
	return true
}

// Rehearse runs work with a matcher that finds nothing, and asks the server about all of its texts
// at once. The same work then needs no round trip for each, which a table's many strings could not afford.
func (f *Finder) Rehearse(work func(*mask.Matcher)) {
	r := &rehearsal{finder: f, answers: map[string][]mask.Match{}}
	work(mask.New(nil).With(r))
	r.flush()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ahead = r.answers
}

// A rehearsal gathers short texts into batches.
type rehearsal struct {
	finder  *Finder
	batch   Texts
	size    int
	answers map[string][]mask.Match
}

func (r *rehearsal) Detect(found []mask.Match, window []byte, _ int, _ mask.Flow) ([]mask.Match, int) {
	if len(window) <= overlap {
		if r.size+len(window) > batchSize || len(r.batch) == MaxTexts {
			r.flush()
		}
		r.batch, r.size = append(r.batch, bytes.Clone(window)), r.size+len(window)
	}
	return found, len(window)
}

func (r *rehearsal) flush() {
	if len(r.batch) == 0 {
		return
	}
	if found, err := r.finder.ask(r.batch); err == nil {
		for i, text := range r.batch {
			r.answers[string(text)] = found[i]
		}
	}
	r.batch, r.size = nil, 0
}
