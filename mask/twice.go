package mask

import "slices"

// Base64 of base64 is found by forms of its own. Where the inner text was wrapped, each of its line breaks
// shifts all that follows, and the forms find only a line. So the text round such a match is decoded and searched.

// widenTwice adds hits for the rest of the value of which a, a fragment of base64 of base64, is a line or more.
func (s *search) widenTwice(id int, a alignment) {
	f := a.form
	if a.whole() || f.large || s.inDump {
		return
	}
	if s.widened.start <= a.start.at && a.end.at <= s.widened.end {
		return
	}
	// A line break takes a character or two more in each line, and the rest is for the edges.
	room := func(chars int) int { return chars + chars/16 + 8 }
	before := s.base64DigitsFrom(a.start.at-1, backward, room(a.start.index))
	slices.Reverse(before)
	digitsAt := append(before, s.base64DigitsFrom(a.start.at, forward, room(len(f.text)-a.start.index))...)
	toWholeGroup := (len(before) - int(f.phase) - a.start.index) & 3
	digitsAt = digitsAt[min(len(digitsAt), toWholeGroup):]

	values := make([]byte, len(digitsAt))
	for i, at := range digitsAt {
		values[i] = byte(base64Digit(s.text[at]))
	}
	inner := s.searchOf(base64Runs.appendBytes(newRoom(len(values)), values))
	defer inner.release()
	for _, h := range inner.hits {
		start, end := digitsAt[8*h.Start/6], digitsAt[(8*h.End-1)/6]+1
		if start < a.end.at && a.start.at < end {
			s.hits, s.widened = append(s.hits, hit{Match{start, end, f.name}, id}), span{start, end}
		}
	}
}

// base64DigitsFrom returns the offsets of up to n digits of base64 in a row, across line breaks, going from an offset.
func (s *search) base64DigitsFrom(at, direction, n int) (offsets []int) {
	from := at
	for ; 0 <= at && at < len(s.text) && len(offsets) < n; at += direction {
		if c := s.text[at]; isBase64Digit(c) {
			offsets = append(offsets, at)
		} else if !isBreak(c) {
			break
		}
	}
	if at == len(s.text) && len(offsets) < n {
		s.open = min(s.open, from)
	}
	return offsets
}
