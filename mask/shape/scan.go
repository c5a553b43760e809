package shape

import (
	"cmp"
	"slices"
	"sync"

	"github.com/sec/sec/mask"
)

// An extent is a run of the scan's text.
type extent struct{ start, end int }

// A finding is a value of some kind.
type finding struct {
	extent
	kind  string
	lines []keyLine // only for a value of several lines
	lead  int       // how far before it the stream must be held, if its anchor may be out of reach
}

// pieces yields the runs of text that the finding's marker replaces.
func (f finding) pieces(yield func(extent) bool) {
	start := f.start
	for i, line := range f.lines {
		if line.apart {
			if !yield(extent{start, f.lines[i-1].end}) {
				return
			}
			start = line.start
		}
	}
	yield(extent{start, f.end})
}

// A scan is the work on one window.
type scan struct {
	options *Options
	flow    mask.Flow
	window  extent  // what is to be judged, in the caller's offsets
	colours colours // what was taken out of the window to make text
	text    []byte
	from    int // where the context ends in text

	found     []finding
	undecided int
	coloured  bool // text has colour codes in it after all
	lastName  int  // the end of the name that was read last

	// The state of the rule that is running.
	starved bool // it looked past the end of text
	likely  int  // where the value starts that is worth a wait, or else len(text)

	stripped []byte
	sample   [maxSample]byte
}

// scans keeps the buffers of finished scans.
var scans = sync.Pool{New: func() any { return new(scan) }}

// newScan runs every rule on window. Give the scan back to scans afterwards.
func newScan(window []byte, from int, flow mask.Flow, options *Options) *scan {
	s := scans.Get().(*scan)
	*s = scan{
		options: options, flow: flow, window: extent{from, len(window)}, text: window,
		stripped: s.stripped[:0], colours: s.colours[:0], found: s.found,
	}
	if flow != mask.Ended {
		s.text = window[:len(window)-cutColour(window)]
	}
	if s.run(); s.coloured {
		s.stripColours()
		s.run()
	}
	return s
}

func (s *scan) run() {
	s.from = min(s.colours.strip(s.window.start), len(s.text))
	s.found, s.undecided, s.lastName = s.found[:0], len(s.text), 0
	s.sift()
	if s.options.Email {
		s.emails()
	}
	if s.options.Phone {
		s.phones()
	}
	for _, pattern := range s.options.Patterns {
		s.pattern(pattern)
	}
}

// try runs a rule at an anchor, and holds the anchor back if the rule is starved.
func (s *scan) try(anchor int, rule func(*scan, int)) {
	if anchor < s.from-maxReach {
		return
	}
	s.starved, s.likely = false, len(s.text)
	rule(s, anchor)
	switch {
	case !s.starved:
	case s.flow == mask.Flowing:
		s.undecided = min(s.undecided, anchor)
	case s.flow == mask.Idle:
		s.undecided = min(s.undecided, s.likely)
	}
}

func (s *scan) report(kind string, e extent) {
	s.found = append(s.found, finding{extent: e, kind: kind})
}

// settle leaves in s.found what is final, in order and with no finding inside
// another, and returns the window's offset from which nothing is.
func (s *scan) settle() (undecided int) {
	if s.flow == mask.Flowing {
		// The line at the edge may end in the start of an anchor, or in a value that comes before its anchor.
		limit := max(0, s.undecided-maxLead)
		for s.undecided > limit && s.text[s.undecided-1] != '\n' {
			s.undecided--
		}
	}
	s.dropInner()
	s.undecided = max(s.undecided, s.from)
	for _, f := range slices.Backward(s.found) {
		if f.end > s.undecided {
			s.undecided = max(min(s.undecided, f.start-f.lead), s.from)
		}
	}
	undecided = s.window.end
	if s.undecided < len(s.text) || s.flow == mask.Flowing {
		undecided, _ = s.colours.restore(extent{s.undecided, s.undecided})
		undecided = max(undecided, s.window.start, s.window.end-mask.MaxHold)
	}
	s.found = slices.DeleteFunc(s.found, func(f finding) bool {
		start, end := s.colours.restore(f.extent)
		// A finding that starts too far back to be held is passed on as it stands.
		tooFar := start < undecided && undecided == s.window.end-mask.MaxHold
		if tooFar {
			undecided = max(undecided, end)
		}
		return end <= s.window.start || end > undecided
	})
	return undecided
}

// dropInner sorts the findings, and drops those that another covers. Of two
// that are equal, a named kind wins over a secret known only by its context.
func (s *scan) dropInner() {
	generic := func(f finding) int {
		if f.kind == kindSecret {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(s.found, func(a, b finding) int {
		return cmp.Or(a.start-b.start, b.end-a.end, generic(a)-generic(b))
	})
	covered := 0
	s.found = slices.DeleteFunc(s.found, func(f finding) bool {
		inner := f.end <= covered
		covered = max(covered, f.end)
		return inner
	})
}
