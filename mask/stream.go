package mask

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
)

// readSize makes system calls and wake-ups rare. Larger reads gain nothing more.
const readSize = 512 << 10

// A stream is the part of a long input that has not been settled yet, with some context before it.
type stream struct {
	matcher *Matcher
	window  []byte
	// A match may yet begin at live. Everything before passed has been handed on;
	// that is further than live after a silence.
	live, passed int
	// masked is where the last match handed on ends.
	masked int
	// examined is how long the window was when it was last searched.
	examined int
	matches  []Match
}

// A visitor gets a stream piece by piece: clean text, or a match and its name.
// continued says that the match is more of the one before.
type visitor func(text []byte, name string, continued bool) error

// room returns space for up to n more bytes. It may move the window; grow then takes them in.
func (s *stream) room(n int) []byte {
	if drop := s.live - Lookbehind; drop > 0 {
		s.window = s.window[:copy(s.window, s.window[drop:])]
		s.live, s.passed, s.masked, s.examined = s.live-drop, s.passed-drop, s.masked-drop, s.examined-drop
	}
	s.window = slices.Grow(s.window, n)
	return s.window[len(s.window) : len(s.window)+n]
}

func (s *stream) grow(n int) { s.window = s.window[:len(s.window)+n] }

func (s *stream) holding() bool { return s.passed < len(s.window) }

// advance hands on all that is settled.
func (s *stream) advance(flow Flow, visit visitor) error { return s.handOn(s.settleIfDue(flow), visit) }

// settleIfDue searches a long tail that grows by tiny writes only now and then, or the cost would be quadratic.
func (s *stream) settleIfDue(flow Flow) (settled int) {
	const shortTail = 1 << 10
	if held := s.examined - s.live; flow == Flowing && held > shortTail && len(s.window)-s.examined < held/8 {
		return 0
	}
	return s.settle(flow)
}

func (s *stream) handOn(settled int, visit visitor) error {
	for _, match := range s.matches {
		if match.Start >= settled || match.End <= s.passed {
			continue
		}
		if err := s.pass(match.Start, visit); err != nil {
			return err
		}
		continued := match.Start < s.masked && s.masked == s.passed
		text := s.window[s.passed:match.End]
		s.passed, s.masked = match.End, match.End
		if err := visit(text, match.Name, continued); err != nil {
			return err
		}
	}
	return s.pass(settled, visit)
}

func (s *stream) pass(end int, visit visitor) error {
	if end <= s.passed {
		return nil
	}
	text := s.window[s.passed:end]
	s.passed = end
	return visit(text, "", false)
}

// settle finds the window's matches and returns how much of it can be handed on.
func (s *stream) settle(flow Flow) (settled int) {
	search := newSearch(s.matcher, s.index(flow))
	defer search.release()
	search.run(s.window, s.live)
	s.examined = len(s.window)
	settled, live := len(s.window), s.live
	switch flow {
	case Flowing:
		live = search.undecided(s.live)
		marker := unfinishedMarker(s.window)
		if slices.ContainsFunc(search.hits, func(h hit) bool { return h.Start >= marker }) {
			live = min(live, max(s.live, marker))
		}
		settled = live
	case Idle:
		settled = search.heldInSilence(s.live)
	}
	if d := s.matcher.detector; d != nil {
		settled = min(settled, search.detect(d, s.passed, flow))
	}
	s.matches = merge(s.matches[:0], search.hits)
	if flow == Flowing {
		settled = s.beforeAnyMatch(s.beforeItsLine(settled), search.groups)
	}
	s.live = max(s.live, min(live, settled))
	return settled
}

// index returns one that finds all there is in the window, and in what may follow it.
func (s *stream) index(flow Flow) *index {
	if flow == Ended {
		return s.matcher.indexFor(s.window, uncut)
	}
	return s.matcher.wholeIndex(true)
}

// beforeItsLine moves settled back to the start of a short line that has come whole.
// Cut in two, the line could get another stream's output in its middle.
func (s *stream) beforeItsLine(settled int) int {
	const shortLine = 1 << 10
	if settled <= s.passed || bytes.IndexByte(s.window[settled:], '\n') < 0 {
		return settled
	}
	from := max(s.passed, settled-shortLine)
	if i := bytes.LastIndexByte(s.window[from:settled], '\n'); i >= 0 || from == s.passed {
		return from + i + 1
	}
	return settled
}

// beforeAnyMatch moves settled back out of the matches and the groups of them that it lies in.
// Each is handed on in one piece, unless it is too long to hold.
func (s *stream) beforeAnyMatch(settled int, groups []span) int {
	for before := -1; before != settled; {
		before = settled
		leave := func(start, end int) {
			if start < settled && settled < end && len(s.window)-start < maxCarry {
				settled = start
			}
		}
		for _, match := range s.matches {
			leave(match.Start, match.End)
		}
		for _, group := range groups {
			leave(group.start, group.end)
		}
	}
	return settled
}

// Scan reads r to its end in bounded memory and hands visit the whole stream,
// piece by piece and in order. name is "" for clean text, and otherwise names
// the match that text is. text is valid only during the call.
func (m *Matcher) Scan(r io.Reader, visit func(text []byte, name string) error) error {
	s := stream{matcher: m, window: spareWindow()}
	defer func() { windows.Put(&s.window) }()
	pieces := func(text []byte, name string, _ bool) error { return visit(text, name) }
	for {
		n, readErr := fill(r, s.room(readSize))
		if s.grow(n); readErr == nil {
			if err := s.advance(Flowing, pieces); err != nil {
				return err
			}
			continue
		}
		if err := s.advance(Ended, pieces); err != nil || errors.Is(readErr, io.EOF) {
			return err
		}
		return readErr
	}
}

var windows sync.Pool

// spareWindow returns an empty window that an earlier stream has finished with, or nil.
func spareWindow() []byte {
	if spare, ok := windows.Get().(*[]byte); ok {
		return (*spare)[:0]
	}
	return nil
}

// fill is io.ReadFull but for its error, which could not be told from a truncated archive's.
func fill(r io.Reader, room []byte) (n int, err error) {
	for n < len(room) && err == nil {
		var read int
		read, err = r.Read(room[n:])
		n += read
	}
	return n, err
}
