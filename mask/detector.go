package mask

// Bounds within which a Detector works on a stream.
const (
	// Lookbehind is how many bytes of context a Detector gets before the text to judge.
	Lookbehind = 512
	// MaxHold is how many bytes at the end of a window may be left undecided.
	MaxHold = 32 << 10
)

// Flow says what may follow a window.
type Flow int

// The states of a stream.
const (
	// Flowing: more input is on its way, so anything that it could turn into a match is held.
	Flowing Flow = iota
	// Idle: the writer has gone quiet, as at a prompt. Only what is very likely a secret is held.
	Idle
	// Ended: nothing follows.
	Ended
)

// A Detector finds secrets that no Value names. It keeps no state between calls
// and is safe for concurrent use.
type Detector interface {
	// Detect appends to found the matches in window that end after from;
	// window[:from] is context that has been passed on already. A match may
	// start in the context. undecided is the offset, from from to len(window),
	// of the first byte whose fate depends on further input: the next window
	// holds it again, and matches that end after it are dropped until then.
	Detect(found []Match, window []byte, from int, flow Flow) (matches []Match, undecided int)
}
